"""An ordinary AirSim script. It runs in the official client's own environment, and prints what it saw as JSON."""

import json
import sys

import airsim
import numpy as np

client = airsim.MultirotorClient(port=int(sys.argv[1]), timeout_value=60)
client.confirmConnection()
seen = {"vehicles": client.listVehicles(), "people": client.simListSceneObjects("Person_.*")}


def position():
    return client.getMultirotorState().kinematics_estimated.position.to_numpy_array().tolist()


client.simPause(True)
before = client.simGetObjectPose("Person_1").position
client.simContinueForTime(1)
client.simContinueForFrames(30)
seen["walked"] = client.simGetObjectPose("Person_1").position.distance_to(before)
seen["paused"] = client.simIsPause()

client.simSetSegmentationObjectID(".*", 0, True)
client.simSetSegmentationObjectID("Person_.*", 9, True)
seen["id"] = client.simGetSegmentationObjectID("person_2")
person = client.simGetObjectPose("Person_1").position
client.simSetVehiclePose(airsim.Pose(airsim.Vector3r(person.x_val, person.y_val, -8)), True)
client.simSetCameraPose("0", airsim.Pose(airsim.Vector3r(), airsim.to_quaternion(-np.pi / 2, 0, 0)))
client.simSetCameraFov("0", 80)
client.simContinueForFrames(1)
kinds = airsim.ImageType
scene, mask, depth, png = client.simGetImages(
    [
        airsim.ImageRequest("0", kinds.Scene, False, False),
        airsim.ImageRequest("0", kinds.Segmentation, False, False),
        airsim.ImageRequest("0", kinds.DepthPlanar, True),
        airsim.ImageRequest("bottom_center", kinds.DepthVis),
    ]
)
people = np.frombuffer(mask.image_data_uint8, np.uint8).reshape(mask.height, mask.width, 3).any(axis=2)
metres = airsim.get_pfm_array(depth)
seen |= {
    "scene": [scene.width, scene.height, len(scene.image_data_uint8)],
    "ground depth": float(np.median(metres[~people])),
    "nearest person": float(metres[people].min()),
    "pngs": [data[1:4].decode() for data in (png.image_data_uint8, client.simGetImage("1", kinds.Scene))],
    "fov": client.simGetCameraInfo("0").fov,
}
client.simPause(False)

client.reset()
client.enableApiControl(True)
client.armDisarm(True)
client.takeoffAsync().join()
seen["after take-off"] = position()
client.moveToPositionAsync(3, 1, -3, 4).join()
seen["after moving"] = position()
client.moveByVelocityAsync(0, 2, 0, 1).join()
client.hoverAsync().join()
client.rotateToYawAsync(90).join()
seen["yaw"] = float(np.degrees(airsim.to_eularian_angles(client.simGetVehiclePose().orientation)[2]))
client.moveOnPathAsync([airsim.Vector3r(3, 3, -2), airsim.Vector3r(4, 3, -1)], 3).join()
client.landAsync().join()
seen["after landing"] = position()
seen["landed"] = client.getMultirotorState().landed_state == airsim.LandedState.Landed
seen["collided"] = client.simGetCollisionInfo().has_collided
client.enableApiControl(False)
print(json.dumps(seen))
