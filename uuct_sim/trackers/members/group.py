"""From each frame's detections to the group's box."""

import numpy as np

from annotation import Rule
from uuct_sim.compiled import Array
from uuct_sim.trackers.members import belonging, tracks
from uuct_sim.trackers.members.people import People, centres, inside
from uuct_sim.trackers.members.target import Target

# Seconds unseen, for which somebody...
STILL_DRAWN = 0.1  # ...was more likely missed than hidden
HOLDS_GROUP = 3.0  # ...holds their group together, or is kept as an outsider

DRAWN = 0.75  # of the threshold: the running score under which a track counts as hidden
MOST_LOST = 100  # members who are kept in case they return


class Group:
    def __init__(
        self, people: People, box: Array, side: float, shape: tuple[int, int], rule: Rule, threshold: float, fps: float
    ) -> None:
        """Members are those who lie within the first box. `side` is the size of a person."""
        self.box, self.threshold, self.seconds = box, threshold, 1 / fps
        people = people.only(people.scores >= threshold)
        within = inside(centres(people.boxes), box)
        self.tracks = tracks.begin(people, 0, np.where(within, 2 * belonging.LIKELY, -belonging.CERTAIN))
        self._next_id, self._target = len(people.boxes), Target(rule, shape)
        self._founders = belonging.Founders()
        self._answer(side)

    def advance(self, people: People, homography: Array, side: float) -> None:
        """`homography` carries the ground from the last frame to this one."""
        known = tracks.predict(self.tracks, homography, self.seconds, side)
        rows, columns, by_looks = tracks.match(known, people, side, self.threshold)
        tracks.correct(known, rows, people.only(columns), self.seconds)
        known.beliefs[rows[by_looks]] = known.beliefs[rows[by_looks]].clip(-belonging.LIKELY, belonging.LIKELY)
        belonging.revise(known, self._founders, side, self.seconds)

        newcomers = people.only(np.setdiff1d(np.flatnonzero(people.scores >= self.threshold), columns))
        born = tracks.begin(newcomers, self._next_id, belonging.first_beliefs(newcomers, known, side))
        self.tracks, self._next_id = _worth_keeping(known).joined(born), self._next_id + len(born.ids)
        if (box := self._answer(side)) is not None:
            self.box = box

    def _answer(self, side: float) -> Array | None:
        members = self.tracks.only((self.tracks.beliefs > 0) & (self.tracks.unseen < HOLDS_GROUP))
        visible = (members.unseen <= STILL_DRAWN) & (members.scores >= DRAWN * self.threshold)
        return self._target.see(members.ids, members.boxes, visible, side, self.seconds)


def _worth_keeping(known: tracks.Tracks) -> tracks.Tracks:
    missed = (known.seen < tracks.ESTABLISHED) & (known.unseen > STILL_DRAWN)
    lost = known.unseen >= HOLDS_GROUP
    awaited = np.flatnonzero(lost & (known.beliefs > belonging.LIKELY))
    lost[awaited[np.argsort(-known.seen[awaited])[:MOST_LOST]]] = False
    return known.only(~missed & ~lost)
