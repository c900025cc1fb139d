"""Poses and the pinhole camera, in AirSim's axes: metres, x forward, y right, z down."""

import math
from dataclasses import dataclass

import numpy as np
import scipy  # its parts load on first use, and annotating a sequence needs none
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Pose:
    """Where something is and how it is turned. A camera looks along its +x."""

    position: Floats
    rotation: "scipy.spatial.transform.Rotation"

    @classmethod
    def from_angles(cls, position: ArrayLike, yaw: float = 0, pitch: float = 0, roll: float = 0) -> "Pose":
        """Angles are radians. Yaw turns right, pitch looks down, and roll lowers the right side."""
        return cls(np.array(position, float), scipy.spatial.transform.Rotation.from_euler("ZYX", [yaw, -pitch, roll]))

    @classmethod
    def from_quaternion(cls, position: ArrayLike, wxyz: ArrayLike) -> "Pose":
        return cls(np.array(position, float), scipy.spatial.transform.Rotation.from_quat(wxyz, scalar_first=True))

    @property
    def quaternion(self) -> Floats:
        """w, x, y, z."""
        return self.rotation.as_quat(canonical=True, scalar_first=True)

    def __matmul__(self, local: "Pose") -> "Pose":
        """The pose in the world of something mounted on this one."""
        return Pose(self.position + self.rotation.apply(local.position), self.rotation * local.rotation)

    def inverse(self) -> "Pose":
        back = self.rotation.inv()
        return Pose(-back.apply(self.position), back)

    def moved(self, offset: ArrayLike) -> "Pose":
        return Pose(self.position + np.asarray(offset), self.rotation)


@dataclass(frozen=True)
class Intrinsics:
    """In pixels. The centre of the top-left pixel is (0.5, 0.5)."""

    fx: float
    fy: float
    cx: float
    cy: float

    @classmethod
    def from_fov(cls, width: int, height: int, horizontal_degrees: float) -> "Intrinsics":
        focal = width / 2 / math.tan(math.radians(horizontal_degrees) / 2)
        return cls(focal, focal, width / 2, height / 2)

    @classmethod
    def from_longer_side(cls, width: int, height: int, degrees: float) -> "Intrinsics":
        """AirSim's field of view spans the longer side of the image."""
        focal = cls.from_fov(max(width, height), 1, degrees).fx
        return cls(focal, focal, width / 2, height / 2)

    def ray_lengths(self, height: int, width: int) -> Floats:
        """For each pixel, the distance along its ray over the depth along the optical axis."""
        rows, columns = np.ogrid[:height, :width]
        return np.sqrt(1 + ((columns + 0.5 - self.cx) / self.fx) ** 2 + ((rows + 0.5 - self.cy) / self.fy) ** 2)

    def to_world(self, camera: Pose, columns: ArrayLike, rows: ArrayLike, depths: ArrayLike) -> Floats:
        """The points that pixels show. Columns and rows count from 0."""
        right, down = (np.add(columns, 0.5) - self.cx) / self.fx, (np.add(rows, 0.5) - self.cy) / self.fy
        local = np.column_stack([np.ones(len(right)), right, down]) * np.reshape(depths, (-1, 1))
        return local @ camera.rotation.as_matrix().T + camera.position

    def projection(self, camera: Pose) -> Floats:
        """The 3x4 matrix from a world point to (column x depth, row x depth, depth)."""
        lens = np.array([[self.cx, self.fx, 0], [self.cy, 0, self.fy], [1, 0, 0]])
        turn = lens @ camera.rotation.as_matrix().T
        return np.column_stack([turn, -turn @ camera.position])

    def shows_within(self, camera: Pose, points: Floats, box: tuple[int, int, int, int]) -> NDArray[np.bool_]:
        """Which points fall in a box of left, top, right, bottom."""
        projection, (left, top, right, bottom) = self.projection(camera), box
        x, y, depth = projection[:, :3] @ points.T + projection[:, 3:]
        return (left * depth <= x) & (x < right * depth) & (top * depth <= y) & (y < bottom * depth)


def shortened(vector: Floats, limit: float) -> Floats:
    """The same direction, at most `limit` long."""
    return vector * min(limit / (float(np.linalg.norm(vector)) + 1e-12), 1)
