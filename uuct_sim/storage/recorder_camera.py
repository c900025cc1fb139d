"""What AirSim's `settings.json` says about a recorded camera: its lens, and how it sits on the vehicle."""

import math
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field

from uuct_sim.errors import UuctError
from uuct_sim.geometry import Intrinsics, Pose
from uuct_sim.storage.json_files import read_json
from uuct_sim.storage.recorder import FARTHEST_METRES, Track

Metres = Annotated[float, Field(ge=-FARTHEST_METRES, le=FARTHEST_METRES)]
Degrees = Annotated[float, Field(allow_inf_nan=False)]


# The keys that we need, with AirSim's names and defaults. As in AirSim, NaN stands for a number that is not given.
class _Capture(BaseModel):
    ImageType: int = 0
    Width: int = 256
    Height: int = 144
    FOV_Degrees: float = Field(default=90, ge=1, lt=180)


class _Angles(BaseModel):
    Yaw: Degrees = math.nan
    Pitch: Degrees = math.nan
    Roll: Degrees = math.nan


class _Gimbal(_Angles):
    Stabilization: float = Field(default=0, allow_inf_nan=False)


class _Camera(_Angles):
    X: Metres = math.nan
    Y: Metres = math.nan
    Z: Metres = math.nan
    Gimbal: _Gimbal = _Gimbal()
    CaptureSettings: list[_Capture] = []


class _Vehicle(BaseModel):
    Cameras: dict[str, _Camera] = {}


class _Settings(BaseModel):
    CameraDefaults: _Camera = _Camera()
    Vehicles: dict[str, _Vehicle] = {}


def _own_entry(settings: _Settings, track: Track) -> _Camera | None:
    """Old logs name no vehicle, and then the first is meant."""
    if not settings.Vehicles:
        return None
    if (name := track.vehicle or next(iter(settings.Vehicles))) not in settings.Vehicles:
        raise ValueError(f"it has no vehicle named {name}")
    return settings.Vehicles[name].Cameras.get(track.camera)


def _lens(entries: list[_Capture], image_types: list[int], size: tuple[int, int]) -> Intrinsics:
    """A later entry for an image type replaces an earlier one whole."""
    captures, fovs = {entry.ImageType: entry for entry in entries}, set()
    for kind in image_types:
        entry = captures.get(kind, _Capture())
        if (entry.Width, entry.Height) != size:
            raise ValueError(f"it makes ImageType {kind} {entry.Width}x{entry.Height}, not {size[0]}x{size[1]}")
        fovs.add(entry.FOV_Degrees)
    if len(fovs) > 1:
        raise ValueError(f"its layers need one field of view, not {sorted(fovs)}, for boxes to fit the pictures")
    return Intrinsics.from_longer_side(*size, fovs.pop())


def _radians(angles: _Angles) -> list[float]:
    return [math.radians(degrees) for degrees in (angles.Yaw, angles.Pitch, angles.Roll)]


class RecordedCamera:
    def __init__(self, path: Path, track: Track, image_types: list[int], size: tuple[int, int]) -> None:
        settings = read_json(path, _Settings, "Give the settings.json that AirSim recorded with.")
        defaults = settings.CameraDefaults
        try:
            own = _own_entry(settings, track)
            self.intrinsics = _lens(defaults.CaptureSettings + (own.CaptureSettings if own else []), image_types, size)
        except ValueError as error:
            raise UuctError(f"{path} does not describe this recording: {error}.") from None

        camera = defaults.model_copy(update={key: getattr(own, key) for key in own.model_fields_set} if own else {})
        place, (yaw, pitch, roll) = [camera.X, camera.Y, camera.Z], _radians(camera)
        is_placed = own is not None and not np.isnan([*place, yaw, pitch, roll]).any()
        self._mount = Pose.from_angles(place, yaw, -pitch, roll) if is_placed else None
        self._steadiness = min(max(camera.Gimbal.Stabilization, 0), 1)
        self._held = np.array(_radians(camera.Gimbal))

    def pose_on(self, vehicle: Pose) -> Pose | None:
        """None for one of AirSim's own cameras, whose place on the vehicle no file states."""
        if self._mount is None:
            return None
        camera = vehicle @ self._mount
        if self._steadiness == 0:
            return camera
        # As AirSim's gimbal does: each angle that it holds is blended, by itself, with the free one.
        free = camera.rotation.as_euler("ZYX")
        yaw, pitch, roll = np.where(np.isnan(self._held), free, free + self._steadiness * (self._held - free))
        return Pose.from_angles(camera.position, yaw, -pitch, roll)
