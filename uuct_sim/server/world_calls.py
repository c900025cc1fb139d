"""Calls about the connection, time, the map and its objects."""

import json
import math
import re
from dataclasses import dataclass
from typing import Any

from uuct_sim.errors import UuctError
from uuct_sim.geometry import Pose
from uuct_sim.level import levels
from uuct_sim.server.arguments import CallFailed
from uuct_sim.server.calls import check_vehicle, packed, rpc
from uuct_sim.server.world import World
from uuct_sim.simulators.airsim.wire import ImageType, pack_pose

LONGEST_STEP = 3600.0  # seconds
PHYSICS_STEP = 0.003


@dataclass
class MapChange:
    """Answered with true, after which the server plays this world and, like AirSim's, drops its connections."""

    world: World


def _matching(world: World, pattern: str, flags: int = 0) -> list[str]:
    try:
        return list(filter(re.compile(pattern, flags).fullmatch, world.stencils))
    except (re.error, OverflowError, RecursionError) as error:
        raise CallFailed(f"{error} in regular expression") from None


def _step(world: World, call: str, seconds: float) -> None:
    if not world.multirotor:
        raise CallFailed(f"{call} is not implemented by SimMode")
    if not 0 <= seconds <= LONGEST_STEP:
        raise CallFailed(f"a step must last from 0 to {LONGEST_STEP:.0f} s")
    world.paused = True
    if seconds:
        world.run(seconds)


@rpc("ping")
def ping(world: World) -> bool:
    return True


@rpc("getServerVersion")
@rpc("getMinRequiredClientVersion")
def version(world: World) -> int:
    return 1


@rpc("getSettingsString")
def settings(world: World) -> str:
    captures = [{"ImageType": int(kind), "Width": world.width, "Height": world.height} for kind in ImageType]
    return json.dumps(
        {
            "SettingsVersion": 1.2,
            "SimMode": "Multirotor" if world.multirotor else "ComputerVision",
            "LocalHostIp": world.host,
            "CameraDefaults": {"CaptureSettings": captures},
        }
    )


@rpc("simPrintLogMessage")
def print_log_message(world: World, message: str, detail: str, severity: int) -> None:
    """There is no screen to print on."""


@rpc("simLoadLevel")
def load_map(world: World, name: str) -> MapChange | bool:
    """The shipped levels are the other maps. False both for a missing map and for the current one."""
    try:
        return MapChange(world.other_map(name)) if name != world.map_name and name in levels() else False
    except UuctError as error:  # that level does not go with the server's options
        raise CallFailed(str(error).removesuffix(".")) from None


@rpc("reset")
def reset(world: World) -> None:
    """Only the vehicle, as in AirSim."""
    world.drone.reset()
    world.vehicle = world.drone.pose


@rpc("simPause")
def pause(world: World, paused: bool) -> None:
    world.paused = paused


@rpc("simIsPaused")
def is_paused(world: World) -> bool:
    return world.paused


@rpc("simContinueForFrames")
def continue_for_frames(world: World, frames: int) -> None:
    _step(world, "continueForFrames", frames / world.fps)


@rpc("simContinueForTime")
def continue_for_time(world: World, seconds: float) -> None:
    _step(world, "continueForTime", max(round(seconds / PHYSICS_STEP), 1) * PHYSICS_STEP)


@rpc("listVehicles")
def list_vehicles(world: World) -> list[str]:
    return [world.vehicle_name]


@rpc("simSetVehiclePose")
def set_vehicle_pose(world: World, pose: Pose, ignore_collision: bool, vehicle: str) -> None:
    check_vehicle(world, vehicle)
    world.move_vehicle(pose)


@rpc("simGetVehiclePose")
def get_vehicle_pose(world: World, vehicle: str) -> dict[str, Any]:
    check_vehicle(world, vehicle)
    return packed(world.vehicle)


@rpc("simListSceneObjects")
def list_scene_objects(world: World, pattern: str) -> list[str]:
    return _matching(world, pattern)


@rpc("simGetObjectPose")
def get_object_pose(world: World, name: str) -> dict[str, Any]:
    if name in world.people.rows:
        return world.people.pose_of(name)
    if name == world.vehicle_name:
        return packed(world.vehicle.moved(world.vehicle_start))
    return (
        pack_pose(world.origin, [1, 0, 0, 0]) if name in world.stencils else pack_pose([math.nan] * 3, [math.nan] * 4)
    )


@rpc("simSetObjectPose")
def set_object_pose(world: World, name: str, pose: Pose, teleport: bool) -> bool:
    return world.people.move(name, pose)


@rpc("simSetSegmentationObjectID")
def set_segmentation_id(world: World, name: str, number: int, is_regex: bool) -> bool:
    matches = _matching(world, name, re.IGNORECASE) if is_regex else [name] * (name in world.stencils)
    world.stencils.update(dict.fromkeys(matches, number))
    return bool(matches)


@rpc("simGetSegmentationObjectID")
def get_segmentation_id(world: World, name: str) -> int:
    # AirSim lowers the case of the mesh's name only, so a name with capitals is never found.
    return next((number for mesh, number in world.stencils.items() if mesh.lower() == name), -1)
