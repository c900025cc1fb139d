"""The `settings.json` that a level needs."""

from typing import Any

from uuct_sim.level import Level
from uuct_sim.simulators.airsim.images import ALL_LAYERS
from uuct_sim.simulators.airsim.wire import CAMERA_NAMES

ALL_IMAGE_TYPES = -1


def settings_for(level: Level, port: int) -> dict[str, Any]:
    # Each image type needs its own entry, or it stays 256x144. The last entry is the viewport's, whose
    # post-processing is copied over the others'.
    size = {"Width": level.camera.width, "Height": level.camera.height}
    captures = [{"ImageType": int(kind), **size, "MotionBlurAmount": 0} for kind in sorted(ALL_LAYERS)]
    captures.append({"ImageType": ALL_IMAGE_TYPES, "MotionBlurAmount": 0})
    vehicle: dict[str, Any] = {"VehicleType": "SimpleFlight"}
    if level.unreal.camera not in (*CAMERA_NAMES, *"01234", "", "fpv"):
        mount = {"X": 0.5, "Y": 0, "Z": 0, "Pitch": 0, "Roll": 0, "Yaw": 0}  # any that is missing would be NaN
        vehicle["Cameras"] = {level.unreal.camera: {**mount, "CaptureSettings": captures}}
    return {
        "SettingsVersion": 1.2,
        "SimMode": "Multirotor",
        "LocalHostIp": "127.0.0.1",
        "ApiServerPort": port,
        "ClockSpeed": 1,
        "PhysicsEngineName": "FastPhysicsEngine" if level.uav.flight == "real" else "ExternalPhysicsEngine",
        "CameraDefaults": {"CaptureSettings": captures},
        "Vehicles": {level.unreal.vehicle or "SimpleFlight": vehicle},
    }
