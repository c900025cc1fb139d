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
_ID, _X, _Y, _Z, _TRUNCATED, _SCREENED = range(6)  # columns of the positions
_NO_ROWS = np.zeros((0, 6))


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
        self._crowd = np.sort([person.id for person in info.people if person.role == "crowd"])
        self.why_unseen = "unknown"  # if the target is absent in the frame last observed
        span = max(round(NOISY_SPAN * info.fps), 1) if info.positions == "depth" else 1
        self._recent: deque[Array] = deque(maxlen=span + 1)

    def observe(self, index: int, labels: FrameLabels) -> None:
        rows = next(self._positions, _NO_ROWS)
        if self._info.has_ids:
            members = _among(rows[:, _ID], labels.target_ids)
        else:
            members = self._within(labels.target, rows[:, _X : _Z + 1], index)
        if self.screened is not None:
            # Until somebody has been seen there is no target, and any of the crowd could become it.
            candidates = members if len(labels.target_ids) else _among(rows[:, _ID], self._crowd)
            shares = rows[:, _SCREENED][candidates & (rows[:, _TRUNCATED] != 1)].tolist()
            self.why_unseen = "hidden" if shares else "out of view"
            self.screened[index] = sum(shares) / max(len(shares), 1)
        self._recent.append(rows)
        if len(self._recent) == self._recent.maxlen:
            self.speeds[index] = self._speed(index, members)

    def _speed(self, index: int, members: Array) -> float:
        before, now = self._recent[0], self._recent[-1]
        seconds = self._times[index] - self._times[index + 1 - len(self._recent)]
        if seconds <= 0:  # a repeated frame
            return self.speeds[index - 1]
        if before[:, _ID].tobytes() != now[:, _ID].tobytes():
            _, rows_before, rows_now = np.intersect1d(before[:, _ID], now[:, _ID], return_indices=True)
            before, now, members = before[rows_before], now[rows_now], members[rows_now]
        steps = np.hypot(now[:, _X] - before[:, _X], now[:, _Y] - before[:, _Y])[members].tolist()
        return statistics.median(steps) / seconds if steps else np.nan

    def _within(self, box: Box | None, positions: Array, index: int) -> Array:
        """Without ids, the target's members are those who project into its box."""
        if (
            box is None
            or not len(positions)
            or self.places is None
            or self.quaternions is None
            or self._info.intrinsics is None
        ):
            return np.zeros(len(positions), bool)
        camera = Pose.from_quaternion(self.places[index], self.quaternions[index])
        return self._info.intrinsics.shows_within(camera, chests(positions), box)
