"""How AirSim and its forks differ on the wire, and how to tell them apart."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from uuct_sim.errors import UuctError
from uuct_sim.simulators.airsim.rpc import Client
from uuct_sim.simulators.airsim.wire import QUATERNION_KEYS, VECTOR_KEYS


class Dialect(NamedTuple):
    name: str
    versions: tuple[int, ...]  # as getServerVersion gives them
    structs_as_arrays: bool
    after_vehicle: tuple[bool, ...]  # what camera calls end with: "is it an external camera"
    after_object: tuple[bool, ...]  # what simGetObjectPose ends with: "in the world's frame"
    request_extras: Mapping[str, str]  # more fields of an ImageRequest
    rgb: bool  # the order of raw bytes, where the picture is too grey to show it
    instance_colours: bool  # every mesh component has a colour of its own, in place of stencil ids


DIALECTS = (
    Dialect("AirSim 1.8", (1,), False, (False,), (), {}, rgb=False, instance_colours=False),
    Dialect("Colosseum", (1,), True, (False,), (), {}, rgb=False, instance_colours=False),
    Dialect("Cosys-AirSim", (3, 4), False, (), (True,), {"annotation_name": ""}, rgb=True, instance_colours=True),
)
SUPPORTED = "AirSim 1.8, Colosseum and Cosys-AirSim 3 are supported."

# The fields of the structs that we read, in their order on the wire, as far as we need them.
Fields = Mapping[str, Any]
_VECTOR, _QUATERNION = dict.fromkeys(VECTOR_KEYS), dict.fromkeys(QUATERNION_KEYS)
POSE = {"position": _VECTOR, "orientation": _QUATERNION}
CAMERA_INFO = {"pose": POSE, "fov": None, "proj_mat": {"matrix": None}}
MULTIROTOR_STATE = {
    "collision": None,
    "kinematics_estimated": {**POSE, "linear_velocity": _VECTOR},
    **dict.fromkeys(("gps_location", "timestamp", "landed_state")),
}
IMAGE_RESPONSE = {
    **dict.fromkeys(("image_data_uint8", "image_data_float")),
    "camera_position": _VECTOR,
    "camera_name": None,
    "camera_orientation": _QUATERNION,
    **dict.fromkeys(("time_stamp", "message", "pixels_as_float", "compress", "width", "height", "image_type")),
}


def detect(client: Client) -> Dialect:
    version = client.call("getServerVersion")
    if any(version in dialect.versions for dialect in DIALECTS):
        as_arrays = isinstance(client.call("simGetVehiclePose", ""), list)
        for dialect in DIALECTS:
            if version in dialect.versions and dialect.structs_as_arrays == as_arrays:
                return dialect
    raise UuctError(f"The simulator at {client.url} is an unknown kind, with server version {version}. {SUPPORTED}")


def as_arrays(value: Any) -> Any:
    """Structs, which we write as dicts with their fields in order, as Colosseum wants them."""
    if isinstance(value, dict):
        value = list(value.values())
    return [as_arrays(item) for item in value] if isinstance(value, list) else value


def named(struct: Any, fields: Fields) -> dict[str, Any]:
    """A struct as a dict, whether it came as a map or as an array."""
    values = dict(zip(fields, struct, strict=False)) if isinstance(struct, list) else struct
    if not isinstance(values, dict) or not set(fields) <= set(values):
        raise UuctError(f"The simulator sent something else in place of {', '.join(fields)}. {SUPPORTED}")
    return {key: named(values[key], inner) if inner else values[key] for key, inner in fields.items()}
