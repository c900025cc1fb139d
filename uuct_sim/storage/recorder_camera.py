"""What AirSim's `settings.json` says about a recorded camera: its lens, and how it sits on the vehicle."""

import json
import math
from pathlib import Path
from typing import Any

import numpy as np

from uuct_sim.errors import UuctError
from uuct_sim.geometry import Intrinsics, Pose
from uuct_sim.storage.recorder import Track
from uuct_sim.storage.text import read_text

DEFAULT_SIZE, DEFAULT_FOV = (256, 144), 90.0
_ANGLES = ("Yaw", "Pitch", "Roll")


class RecordedCamera:
    def __init__(self, path: Path, track: Track, image_types: list[int], size: tuple[int, int]) -> None:
        try:
            self._read(json.loads(read_text(path)), track, image_types, size)
        except (ValueError, TypeError, AttributeError, ZeroDivisionError) as error:
            raise UuctError(f"{path} does not describe this recording: {error}.") from None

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

    def _read(self, settings: dict[str, Any], track: Track, image_types: list[int], size: tuple[int, int]) -> None:
        vehicles, defaults = settings.get("Vehicles", {}), settings.get("CameraDefaults", {})
        if vehicles and track.vehicle and track.vehicle not in vehicles:
            raise ValueError(f"it has no vehicle named {track.vehicle}")
        vehicle: dict[str, Any] = vehicles.get(track.vehicle) or next(
            iter(vehicles.values() if not track.vehicle else ()), {}
        )
        own = vehicle.get("Cameras", {}).get(track.camera)

        # A camera's own entry for an image type replaces the default entry whole.
        entries = [*defaults.get("CaptureSettings", []), *(own or {}).get("CaptureSettings", [])]
        captures, fovs = {entry.get("ImageType", 0): entry for entry in entries}, set()
        for kind in image_types:
            entry = captures.get(kind, {})
            stated = entry.get("Width", DEFAULT_SIZE[0]), entry.get("Height", DEFAULT_SIZE[1])
            if stated != size:
                raise ValueError(f"it makes ImageType {kind} {stated[0]}x{stated[1]}, not {size[0]}x{size[1]}")
            fovs.add(float(entry.get("FOV_Degrees", DEFAULT_FOV)))
        if len(fovs) > 1 or not 0 < min(fovs) < 180:
            raise ValueError(f"its layers need one field of view, not {sorted(fovs)}, for boxes to fit the pictures")
        self.intrinsics = Intrinsics.from_longer_side(*size, fovs.pop())

        camera = defaults | (own or {})
        self._mount = None
        if own is not None and all(key in camera for key in ("X", "Y", "Z", *_ANGLES)):
            yaw, pitch, roll = (math.radians(camera[key]) for key in _ANGLES)
            self._mount = Pose.from_angles([camera[key] for key in "XYZ"], yaw, -pitch, roll)
        gimbal = camera.get("Gimbal", {})
        self._steadiness = min(max(gimbal.get("Stabilization", 0), 0), 1)
        self._held = np.radians([gimbal.get(key, math.nan) for key in _ANGLES])
