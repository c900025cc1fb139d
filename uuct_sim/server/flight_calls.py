"""Calls that fly the drone and report its state."""

import math
from typing import Any

import numpy as np

from uuct_sim.geometry import Floats, Pose
from uuct_sim.server.arguments import CallFailed, Kinematics, Waypoints
from uuct_sim.server.calls import check_vehicle, packed, rpc
from uuct_sim.server.drone import TAKEOFF_HEIGHT, Command, Drone, Move, YawMode
from uuct_sim.server.messages import Double
from uuct_sim.server.world import World
from uuct_sim.simulators.airsim.weather import DEFAULT_LONGITUDE
from uuct_sim.simulators.airsim.wire import pack_vector

FORWARD_ONLY = 1  # the drivetrain that faces where it goes
HOME = (47.641468, DEFAULT_LONGITUDE, 122.0)  # AirSim's default latitude, longitude and altitude
METRES_PER_DEGREE = 111_320


def _drone(world: World, vehicle: str) -> Drone:
    if vehicle not in ("", world.vehicle_name) or not world.multirotor:
        raise CallFailed(
            f"Vehicle API for '{vehicle}' is not available. This could either because this is simulation-only API "
            "or this vehicle does not exist"
        )
    return world.drone


def _command(velocity: Floats | list[float], drivetrain: int, yaw: YawMode) -> Command:
    return Command(np.array(velocity, float), yaw, face_forward=drivetrain == FORWARD_ONLY and not yaw.is_rate)


def _geo_point(position: Floats) -> dict[str, float]:
    north, east, down = position.tolist()
    longitude = HOME[1] + east / METRES_PER_DEGREE / math.cos(math.radians(HOME[0]))
    latitude = HOME[0] + north / METRES_PER_DEGREE
    return {"latitude": Double(latitude), "longitude": Double(longitude), "altitude": HOME[2] - down}


@rpc("enableApiControl")
def enable_api_control(world: World, enabled: bool, vehicle: str) -> None:
    _drone(world, vehicle).api_control = enabled
    if not enabled:
        world.drone.cancel()


@rpc("isApiControlEnabled")
def is_api_control_enabled(world: World, vehicle: str) -> bool:
    return _drone(world, vehicle).api_control


@rpc("armDisarm")
def arm(world: World, armed: bool, vehicle: str) -> bool:
    _drone(world, vehicle).armed = armed
    if not armed:
        world.drone.cancel()
    return True


@rpc("cancelLastTask")
def cancel_last_task(world: World, vehicle: str) -> None:
    _drone(world, vehicle).cancel()


@rpc("takeoff", multirotor_only=True)
def take_off(world: World, timeout: float, vehicle: str) -> Move:
    drone = _drone(world, vehicle)
    if (speed := np.linalg.norm(drone.velocity)) > 0.05:
        raise CallFailed(f"Cannot perform takeoff because vehicle is already moving with velocity {speed:f} m/s")
    return drone.start(drone.travel([drone.position - [0, 0, TAKEOFF_HEIGHT]], 1.0, timeout, Command(np.zeros(3))))


@rpc("land", multirotor_only=True)
def land(world: World, timeout: float, vehicle: str) -> Move:
    return _drone(world, vehicle).start(world.drone.land(timeout))


@rpc("hover", multirotor_only=True)
def hover(world: World, vehicle: str) -> Move:
    return _drone(world, vehicle).start(world.drone.stop())


@rpc("moveByVelocity", multirotor_only=True)
def move_by_velocity(
    world: World, vx: float, vy: float, vz: float, seconds: float, drivetrain: int, yaw: YawMode, vehicle: str
) -> Move:
    return _drone(world, vehicle).start(world.drone.hold(_command([vx, vy, vz], drivetrain, yaw), seconds))


@rpc("moveByVelocityBodyFrame", multirotor_only=True)
def move_by_body_velocity(
    world: World, vx: float, vy: float, vz: float, seconds: float, drivetrain: int, yaw: YawMode, vehicle: str
) -> Move:
    north, east, _ = Pose.from_angles((0, 0, 0), world.drone.yaw).rotation.apply([vx, vy, 0])
    return move_by_velocity(world, north, east, vz, seconds, drivetrain, yaw, vehicle)


@rpc("moveByVelocityZ", multirotor_only=True)
def move_by_velocity_at_z(
    world: World, vx: float, vy: float, z: float, seconds: float, drivetrain: int, yaw: YawMode, vehicle: str
) -> Move:
    return _drone(world, vehicle).start(world.drone.hold(_command([vx, vy, 0], drivetrain, yaw), seconds, z))


@rpc("moveOnPath", multirotor_only=True)
def move_on_path(
    world: World,
    path: Waypoints,
    speed: float,
    timeout: float,
    drivetrain: int,
    yaw: YawMode,
    lookahead: float,
    adaptive_lookahead: float,
    vehicle: str,
) -> Move:
    steering = _command([0, 0, 0], drivetrain, yaw)
    return _drone(world, vehicle).start(world.drone.travel(path, abs(speed), timeout, steering))


@rpc("moveToPosition", multirotor_only=True)
def move_to_position(
    world: World,
    x: float,
    y: float,
    z: float,
    speed: float,
    timeout: float,
    drivetrain: int,
    yaw: YawMode,
    lookahead: float,
    adaptive_lookahead: float,
    vehicle: str,
) -> Move:
    return move_on_path(world, Waypoints([np.array([x, y, z])]), speed, timeout, drivetrain, yaw, -1, 1, vehicle)


@rpc("moveToZ", multirotor_only=True)
def move_to_z(
    world: World, z: float, speed: float, timeout: float, yaw: YawMode, lookahead: float, adaptive: float, vehicle: str
) -> Move:
    x, y, _ = world.drone.position
    return move_to_position(world, x, y, z, speed, timeout, 0, yaw, lookahead, adaptive, vehicle)


@rpc("rotateToYaw", multirotor_only=True)
def rotate_to_yaw(world: World, degrees: float, timeout: float, margin: float, vehicle: str) -> Move:
    return _drone(world, vehicle).start(world.drone.turn_to(degrees, margin, timeout))


@rpc("rotateByYawRate", multirotor_only=True)
def rotate_by_yaw_rate(world: World, degrees_a_second: float, seconds: float, vehicle: str) -> Move:
    return move_by_velocity(world, 0, 0, 0, seconds, 0, YawMode(True, degrees_a_second), vehicle)


@rpc("simGetGroundTruthKinematics")
def get_kinematics(world: World, vehicle: str) -> dict[str, Any]:
    check_vehicle(world, vehicle)
    drone = world.drone
    return {
        **packed(drone.pose),
        "linear_velocity": pack_vector(drone.velocity),
        "angular_velocity": pack_vector([0, 0, drone.yaw_rate]),
        "linear_acceleration": pack_vector(drone.acceleration),
        "angular_acceleration": pack_vector([0, 0, 0]),
    }


@rpc("simSetKinematics")
def set_kinematics(world: World, state: Kinematics, ignore_collision: bool, vehicle: str) -> None:
    check_vehicle(world, vehicle)
    world.move_vehicle(state.pose)
    world.drone.velocity = state.velocity


@rpc("simGetCollisionInfo")
def get_collision_info(world: World, vehicle: str) -> dict[str, Any]:
    """Nothing collides here."""
    check_vehicle(world, vehicle)
    places = dict.fromkeys(("normal", "impact_point", "position"), pack_vector([0, 0, 0]))
    return {
        "has_collided": False,
        "penetration_depth": 0.0,
        "time_stamp": 0,
        **places,
        "object_name": "",
        "object_id": -1,
    }


@rpc("getHomeGeoPoint")
def get_home(world: World, vehicle: str) -> dict[str, float]:
    _drone(world, vehicle)
    return _geo_point(np.zeros(3))


@rpc("getMultirotorState", multirotor_only=True)
def get_state(world: World, vehicle: str) -> dict[str, Any]:
    drone = _drone(world, vehicle)
    sticks = dict.fromkeys(("pitch", "roll", "throttle", "yaw", "left_z", "right_z"), 0.0)
    return {
        "collision": get_collision_info(world, vehicle),
        "kinematics_estimated": get_kinematics(world, vehicle),
        "gps_location": _geo_point(drone.position),
        "timestamp": world.time_stamp,
        "landed_state": int(drone.flying),
        "rc_data": {
            "timestamp": 0,
            **sticks,
            "switches": 0,
            "vendor_id": "",
            "is_initialized": False,
            "is_valid": False,
        },
    }
