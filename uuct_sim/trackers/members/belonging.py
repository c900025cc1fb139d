"""Who is a member. Tracks break and swap, so it is a belief, which a person's company and look keep revising."""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from uuct_sim.compiled import Array
from uuct_sim.trackers.members.people import People
from uuct_sim.trackers.members.tracks import ESTABLISHED, LOST_AFTER, Tracks, closeness

# Lengths are in person sizes, times in seconds, and rates in belief a second.
CERTAIN, LIKELY = 4.0, 1.0  # beliefs
BESIDE, AMONG, AROUND = 0.8, 1.0, 1.5  # the reach of a first guess, of company, and of being out of step
STRANGER = 0.3  # the weight of the vote that a newcomer is an outsider
IN_STEP = 0.35  # a difference of velocities
COMPANY_RATE, ASTRAY_RATE, LOOK_RATE = 0.3, 3.0, 0.5
YOUTH, YOUNG_RATE = 1.5, 1.0  # for about so long, a new track follows its company this much sooner
FAINT, FAINT_RATE = 0.5, 1.5  # a track that scores less is often foliage
FOUNDING, FOUNDER_TIME = 2.0, 8.0  # for so long the founders' looks are gathered, and then averaged over this
SAME_LOOK, LOOK_DOUBT = 0.8, 0.1  # cosines


def first_beliefs(people: People, tracks: Tracks, side: float) -> Array:
    """Somebody who appears among members was most likely hidden behind them. Far from all, they are an outsider."""
    votes = closeness(people.boxes, tracks.boxes, BESIDE * side) * (tracks.unseen < 3 * LOST_AFTER)
    votes *= np.exp(2 * (people.looks @ tracks.looks.T).clip(0))
    return 2 * LIKELY * (votes @ np.tanh(tracks.beliefs) - STRANGER) / (votes.sum(axis=1) + STRANGER)


def by_company(seen: Tracks, side: float) -> Array:
    """People take on the belief of those they keep step with, new tracks soonest. Being out of step counts against."""
    others = 1 - np.eye(len(seen.ids))
    in_step = np.exp(-0.5 * cdist(seen.velocities, seen.velocities, "sqeuclidean") / (IN_STEP * side) ** 2)
    company = closeness(seen.boxes, seen.boxes, AMONG * side) * others * in_step
    pull = company @ np.tanh(seen.beliefs) / (company.sum(axis=1) + 0.5)
    members = seen.beliefs > 0
    near = closeness(seen.boxes, seen.boxes, AROUND * side) * others * members
    agreement = (near * in_step).sum(axis=1) / (near.sum(axis=1) + 1e-6)
    # In a crowd that mills about, nobody keeps step, and being out of it means nothing.
    usual = np.median(agreement[members]) if members.any() else 0
    astray = (near.sum(axis=1) > 0.5) & (agreement < 0.15 * usual) & (usual > 0.5)
    readiness = COMPANY_RATE + YOUNG_RATE * np.exp(-seen.seen / YOUTH)
    return readiness * pull - ASTRAY_RATE * astray


class Founders:
    """The looks of the first members. Each vouches for one person at a time, so a double gains nothing."""

    def __init__(self) -> None:
        self._looks, self._age = np.zeros((0, 0)), 0.0

    def vouch(self, seen: Tracks, seconds: float) -> Array:
        self._age += seconds
        if self._age <= FOUNDING or len(self._looks) == 0:
            if np.count_nonzero(seen.beliefs > 0) >= len(self._looks):
                self._looks = seen.looks[seen.beliefs > 0]
            return np.zeros(len(seen.ids))
        likeness, evidence = seen.looks @ self._looks.T, np.full(len(seen.ids), -1.0)
        rows, founders = linear_sum_assignment(likeness + LOOK_DOUBT * np.tanh(seen.beliefs)[:, None], maximize=True)
        evidence[rows] = np.tanh((likeness[rows, founders] - SAME_LOOK) / LOOK_DOUBT)
        sure = (seen.beliefs[rows] > 2 * LIKELY) & (evidence[rows] > 0)
        self._looks[founders[sure]] += min(seconds / FOUNDER_TIME, 1) * seen.looks[rows[sure]]
        self._looks /= np.linalg.norm(self._looks, axis=1, keepdims=True).clip(1e-6)
        return LOOK_RATE * evidence


def revise(tracks: Tracks, founders: Founders, side: float, seconds: float) -> None:
    rows = np.flatnonzero((tracks.unseen == 0) & (tracks.seen > ESTABLISHED))
    seen = tracks.only(rows)
    rates = by_company(seen, side) + founders.vouch(seen, seconds) - FAINT_RATE * (seen.scores < FAINT)
    tracks.beliefs[rows] = (seen.beliefs + seconds * rates).clip(-CERTAIN, CERTAIN)
