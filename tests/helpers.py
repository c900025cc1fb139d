import json
from pathlib import Path

import msgpack
import numpy as np

WIRE = Path(__file__).parent / "fixtures" / "airsim-wire"


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def recorded(number):
    """The request and the reply of one call to a real AirSim server."""
    call = json.loads(next(WIRE.glob(f"{number:02d}-*.json")).read_text())
    return bytes.fromhex(call["request_hex"]), bytes.fromhex(call["response_hex"])


def recorded_reply(number):
    """Its error and its result."""
    return msgpack.unpackb(recorded(number)[1])[2:]


def form(value):
    """Keys in order, and types, without the values."""
    if isinstance(value, dict):
        return [(key, form(item)) for key, item in value.items()]
    return {repr(form(item)) for item in value} if isinstance(value, list) else type(value)


def back_project(depth, intrinsics, camera):
    """The world point of every pixel, worked out from the documented conventions alone."""
    rows, columns = np.indices(depth.shape) + 0.5
    right, down = (columns - intrinsics.cx) / intrinsics.fx, (rows - intrinsics.cy) / intrinsics.fy
    local = np.stack([depth, depth * right, depth * down], axis=-1)
    return local @ camera.rotation.as_matrix().T + camera.position
