"""Who is a member. Tracks break and swap, so it is a belief, which those who walk with a person keep revising."""

import numpy as np
from scipy.spatial.distance import cdist

from uuct_sim.compiled import Array
from uuct_sim.trackers.members.people import People
from uuct_sim.trackers.members.tracks import ESTABLISHED, LOST_AFTER, Tracks, closeness

# Lengths are in person sizes, and times in seconds.
CERTAIN, LIKELY = 4.0, 1.0  # beliefs
BESIDE, AMONG = 0.8, 1.5
IN_STEP = 0.35  # a difference of velocities
JOIN_RATE, LEAVE_RATE = 1.0, 3.0
STRANGER = 0.05  # the weight of the vote that a newcomer is an outsider


def first_beliefs(people: People, tracks: Tracks, side: float) -> Array:
    """Somebody who appears among members was most likely hidden behind them. Far from all, they are an outsider."""
    votes = closeness(people.boxes, tracks.boxes, BESIDE * side) * (tracks.unseen < 3 * LOST_AFTER)
    votes *= np.exp(2 * (people.looks @ tracks.looks.T).clip(0))
    return 2 * LIKELY * (votes @ np.tanh(tracks.beliefs) - STRANGER) / (votes.sum(axis=1) + STRANGER)


def revise(tracks: Tracks, side: float, seconds: float) -> None:
    """People take on the belief of those they keep step with. Passing among members out of step counts against."""
    rows = np.flatnonzero((tracks.unseen == 0) & (tracks.seen > ESTABLISHED))
    seen = tracks.only(rows)
    near = closeness(seen.boxes, seen.boxes, AMONG * side) * (1 - np.eye(len(rows)))
    in_step = np.exp(-0.5 * cdist(seen.velocities, seen.velocities, "sqeuclidean") / (IN_STEP * side) ** 2)
    company, members = near * in_step, seen.beliefs > 0
    pull = company @ np.tanh(seen.beliefs) / (company.sum(axis=1) + 0.5)
    # In a crowd that mills about, nobody keeps step, and being out of it means nothing.
    agreement = company @ members / (near @ members + 1e-6)
    usual = np.median(agreement[members]) if members.any() else 0
    astray = (near @ members > 0.5) & (agreement < 0.15 * usual) & (usual > 0.5)
    tracks.beliefs[rows] = (seen.beliefs + seconds * (JOIN_RATE * pull - LEAVE_RATE * astray)).clip(-CERTAIN, CERTAIN)
