"""The table of calls. A call's signature says how its arguments are read, so it is AirSim's argument list."""

from collections.abc import Callable
from typing import Any, TypeVar, get_type_hints

from uuct_sim.geometry import Pose
from uuct_sim.server.arguments import READERS, CallFailed
from uuct_sim.server.world import World
from uuct_sim.simulators.airsim.wire import pack_pose

Handler = TypeVar("Handler", bound=Callable[..., Any])


class Method:
    def __init__(self, handler: Callable[..., Any], multirotor_only: bool) -> None:
        kinds = [kind for parameter, kind in get_type_hints(handler).items() if parameter not in ("world", "return")]
        self.handler, self.multirotor_only, self.readers = handler, multirotor_only, [READERS[kind] for kind in kinds]


METHODS: dict[str, Method] = {}


def rpc(name: str, multirotor_only: bool = False) -> Callable[[Handler], Handler]:
    """Registers a function of the world and a call's arguments."""

    def register(handler: Handler) -> Handler:
        METHODS[name] = Method(handler, multirotor_only)
        return handler

    return register


def packed(pose: Pose) -> dict[str, Any]:
    return pack_pose(pose.position, pose.quaternion)


def check_vehicle(world: World, vehicle: str) -> None:
    if vehicle not in ("", world.vehicle_name):
        raise CallFailed(
            f"Vehicle Sim-API for '{vehicle}' is not available. This could either because this is not a "
            "simulation or this vehicle does not exist"
        )
