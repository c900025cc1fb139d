"""How the camera and the target move, and what hides the target, from `camera.csv` and `positions.csv`."""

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


def _among(ids: Array, sorted_ids: Array) -> Array:
    """As `np.isin`, which takes several times as long for a few dozen."""
    return sorted_ids.searchsorted(ids, "right") > sorted_ids.searchsorted(ids)


class Motion:
    """`observe` each frame in turn, and `speeds` then holds the target's median speed, or NaN.

    Where the simulator gave extents, `screened` holds the mean share of its members in view that scenery hides.
    """

    def __init__(self, sequence: Sequence) -> None:
        self._info = info = sequence.info
        camera, positions = sequence.path / files.CAMERA, sequence.path / files.POSITIONS
        self.places = self.quaternions = None
        self._times = np.arange(info.frames) / info.fps
        if camera.exists():
            self._times, self.places, self.quaternions = tables.read_camera(camera, info.frames)
        self.speeds = np.full(info.frames, np.nan)
        self.screened = np.zeros(info.frames) if info.has_whole_people and positions.exists() else None
        more = ("truncated", "screened") * info.has_whole_people
        self._positions = tables.read_positions(positions, info.frames, more) if positions.exists() else iter(())
        self._crowd = np.array([person.id for person in info.people if person.role == "crowd"])
        self.why_unseen = "unknown"  # if the target is absent in the frame last observed
        span = max(round(NOISY_SPAN * info.fps), 1) if info.positions == "depth" else 1
        self._recent: deque[Array] = deque(maxlen=span + 1)

    def observe(self, index: int, labels: FrameLabels) -> None:
        rows = next(self._positions, np.zeros((0, 4)))
        if self.screened is not None:
            self.screened[index] = self._observe_hiding(rows, labels)
        self._recent.append(rows[:, :4])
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
            members = _among(now[:, 0], labels.target_ids)
        else:
            members = self._within(labels.target, now[:, 1:], index)
        if members.any():
            steps = (now - before)[members]
            self.speeds[index] = statistics.median(np.hypot(steps[:, 1], steps[:, 2]).tolist()) / seconds

    def _observe_hiding(self, rows: Array, labels: FrameLabels) -> float:
        # Until somebody has been seen there is no target, and any of the crowd could become it.
        members = labels.target_ids if len(labels.target_ids) else self._crowd
        screened = rows[_among(rows[:, 0], members) & (rows[:, 4] != 1), 5]
        self.why_unseen = "hidden" if len(screened) else "out of view"
        return float(screened.sum()) / max(len(screened), 1)

    def _within(self, box: Box | None, positions: Array, index: int) -> Array:
        """Without ids, the target's members are those who project into its box."""
        if box is None or self.places is None or self.quaternions is None or self._info.intrinsics is None:
            return np.zeros(len(positions), bool)
        camera = Pose.from_quaternion(self.places[index], self.quaternions[index])
        return self._info.intrinsics.shows_within(camera, chests(positions), box)
