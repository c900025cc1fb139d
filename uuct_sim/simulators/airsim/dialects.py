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

# What we read of each call's result. A dict is a struct, with its fields in their order on the wire as far as we
# need them; a list is any number of its item; and anything else is a type.
_VECTOR, _QUATERNION = dict.fromkeys(VECTOR_KEYS, float | int), dict.fromkeys(QUATERNION_KEYS, float | int)
_POSE = {"position": _VECTOR, "orientation": _QUATERNION}
_IMAGE = {
    **dict.fromkeys(("image_data_uint8", "image_data_float"), object),
    "camera_position": _VECTOR,
    "camera_name": object,
    "camera_orientation": _QUATERNION,
    "time_stamp": int,
    **dict.fromkeys(("message", "pixels_as_float", "compress"), object),
    **dict.fromkeys(("width", "height", "image_type"), int),
}
_RESULTS: dict[str, Any] = {
    **dict.fromkeys(("simIsPaused", "simLoadLevel", "simSetObjectPose", "simSetSegmentationObjectID"), bool),
    **dict.fromkeys(("listVehicles", "simListSceneObjects", "simListInstanceSegmentationObjects"), [str]),  # noqa: RUF024
    **dict.fromkeys(("simGetVehiclePose", "simGetObjectPose"), _POSE),
    "getSettingsString": str,
    "simGetImages": [_IMAGE],
    "simGetCameraInfo": {"pose": _POSE, "fov": object, "proj_mat": {"matrix": [[float | int]]}},
    "getMultirotorState": {
        "collision": object,
        "kinematics_estimated": {**_POSE, "linear_velocity": _VECTOR},
        "gps_location": object,
        "timestamp": int,
        "landed_state": int,
    },
}


def detect(client: Client) -> Dialect:
    version = client.call("getServerVersion")
    if isinstance(version, int) and any(version in dialect.versions for dialect in DIALECTS):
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


def read_result(method: str, result: Any) -> Any:
    """With every struct as a dict, whether it came as a map or as an array. Refuses a result of another form."""

    def read(value: Any, form: Any) -> Any:
        if isinstance(form, dict):
            fields = dict(zip(form, value, strict=False)) if isinstance(value, list) else value
            if isinstance(fields, dict) and form.keys() <= fields.keys():
                return {key: read(fields[key], inner) for key, inner in form.items()}
        elif isinstance(form, list):
            if isinstance(value, list):
                return [read(item, form[0]) for item in value]
        elif isinstance(value, form):
            return value
        raise UuctError(f"The simulator's answer to {method} is not of the form that AirSim gives. {SUPPORTED}")

    return read(result, _RESULTS.get(method, object))
