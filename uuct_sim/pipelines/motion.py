"""How the camera and the target move, from `camera.csv` and `positions.csv` where they exist."""

import statistics
from collections import deque

import numpy as np

from annotation import Box, FrameLabels
from uuct_sim.compiled import Array
from uuct_sim.frame import chests
from uuct_sim.geometry import Pose
from uuct_sim.storage import files, tables
from uuct_sim.storage.sequence import Sequence

NOISY_SPAN = 0.3  # seconds over which speed is measured where positions come from depth, and so tremble


class Motion:
    """`observe` each frame in turn, and `speeds` then holds the target's median speed, or NaN."""

    def __init__(self, sequence: Sequence) -> None:
        self._info = info = sequence.info
        camera, positions = sequence.path / files.CAMERA, sequence.path / files.POSITIONS
        self.places = self.quaternions = None
        self._times = np.arange(info.frames) / info.fps
        if camera.exists():
            self._times, self.places, self.quaternions = tables.read_camera(camera, info.frames)
        self.speeds = np.full(info.frames, np.nan)
        self._positions = tables.read_positions(positions, info.frames) if positions.exists() else iter(())
        span = max(round(NOISY_SPAN * info.fps), 1) if info.positions == "depth" else 1
        self._recent: deque[Array] = deque(maxlen=span + 1)

    def observe(self, index: int, labels: FrameLabels) -> None:
        self._recent.append(next(self._positions, np.zeros((0, 4))))
        if len(self._recent) != self._recent.maxlen:
            return
        before, now = self._recent[0], self._recent[-1]
        seconds = self._times[index] - self._times[index + 1 - len(self._recent)]
        if seconds <= 0:  # a repeated frame
            self.speeds[index] = self.speeds[index - 1]
            return
        if not np.array_equal(before[:, 0], now[:, 0]):
            _, rows_before, rows_now = np.intersect1d(before[:, 0], now[:, 0], return_indices=True)
            before, now = before[rows_before], now[rows_now]
        if self._info.has_ids:
            in_target = set(labels.target_ids.tolist())
            members = np.array([person in in_target for person in now[:, 0].tolist()], bool)
        else:
            members = self._within(labels.target, now[:, 1:], index)
        if members.any():
            steps = (now - before)[members]
            self.speeds[index] = statistics.median(np.hypot(steps[:, 1], steps[:, 2]).tolist()) / seconds

    def _within(self, box: Box | None, positions: Array, index: int) -> Array:
        """Without ids, the target's members are those who project into its box."""
        if box is None or self.places is None or self.quaternions is None or self._info.intrinsics is None:
            return np.zeros(len(positions), bool)
        camera = Pose.from_quaternion(self.places[index], self.quaternions[index])
        return self._info.intrinsics.shows_within(camera, chests(positions), box)
