"""Keeps people's identities from frame to frame, by where they should be and how they look."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from uuct_sim.compiled import Array
from uuct_sim.trackers.members.camera import carried
from uuct_sim.trackers.members.people import People, centres

# Lengths are in person sizes, and times in seconds.
DOUBT, DOUBT_GROWTH = 0.12, 0.45  # the deviation of a predicted place, at once and for each second unseen
LIKE, LOOK_COST = 0.75, 12.0  # a cosine that is no evidence either way, and the cost of each unit less
ANYWHERE_COST, MOST_COST = 9.5, 6.5  # of a place that says nothing; of a match
LOST_AFTER = 1.0  # then somebody may turn up anywhere
BRIEFLY = 0.4  # a faint detection continues only a track that has been unseen for less
ESTABLISHED = 0.3  # a track seen for less is dropped as soon as it is missed
COMPANY = 1.5  # the reach within which a hidden person is taken to walk with others
VELOCITY_TIME, LOOK_TIME, SCORE_TIME = 0.5, 1.5, 0.15  # over which each is averaged


class Tracks(NamedTuple):
    """A row a person, by rising id. Places are pixels of the current frame."""

    ids: Array
    boxes: Array
    velocities: Array  # over the ground, a second
    looks: Array
    scores: Array
    seen: Array  # for so long in all
    unseen: Array  # since the last sighting
    beliefs: Array  # above 0 for a member

    def only(self, chosen: Array) -> "Tracks":
        return Tracks(*(values[chosen] for values in self))

    def joined(self, others: "Tracks") -> "Tracks":
        return Tracks(*map(np.concatenate, zip(self, others, strict=True)))


def begin(people: People, first_id: int, beliefs: Array) -> Tracks:
    count = len(people.boxes)
    ids, still = first_id + np.arange(count), np.zeros((count, 2))
    return Tracks(ids, people.boxes, still, people.looks, people.scores, np.zeros(count), np.zeros(count), beliefs)


def closeness(boxes: Array, others: Array, reach: float) -> Array:
    return np.exp(-0.5 * cdist(centres(boxes), centres(others), "sqeuclidean") / reach**2)


def predict(tracks: Tracks, homography: Array, seconds: float, side: float) -> Tracks:
    """Everybody walks on, the hidden at the pace of those seen beside them, and the camera moves."""
    members, unseen = tracks.beliefs > 0, tracks.unseen > 0
    guides = ~unseen & (tracks.seen > ESTABLISHED)
    company = closeness(tracks.boxes, tracks.boxes, COMPANY * side) * guides * (members[:, None] == members)
    shared = (company @ tracks.velocities + 0.05 * tracks.velocities) / (company.sum(axis=1, keepdims=True) + 0.05)
    velocities = np.where(unseen[:, None], shared, tracks.velocities)
    walked = seconds * velocities * (tracks.unseen < 10 * LOST_AFTER)[:, None]
    before, halves = centres(tracks.boxes), (tracks.boxes[:, 2:] - tracks.boxes[:, :2]) / 2
    after = carried(before + walked, homography).clip(-1e5, 1e5)
    velocities = (carried(before + velocities / 100, homography) - carried(before, homography)) * 100
    boxes = np.hstack([after - halves, after + halves])
    return tracks._replace(boxes=boxes, velocities=velocities.clip(-5 * side, 5 * side), unseen=tracks.unseen + seconds)


def match(tracks: Tracks, people: People, side: float, threshold: float) -> tuple[Array, Array, Array]:
    """The rows of tracks and of people that are the same person, and which of those were known by looks alone.

    A cost is a negative log likelihood, so a track that could be anywhere pays for being vague.
    """
    doubt = (DOUBT + DOUBT_GROWTH * tracks.unseen)[:, None]
    squares = cdist(centres(tracks.boxes), centres(people.boxes), "sqeuclidean") / (side * doubt) ** 2
    by_place = squares / 2 + 2 * np.log(doubt / DOUBT)
    anywhere = (tracks.unseen > LOST_AFTER)[:, None] & (by_place > ANYWHERE_COST)
    costs = np.where(anywhere, ANYWHERE_COST, by_place) + LOOK_COST * (LIKE - tracks.looks @ people.looks.T)
    costs += 2 * (1 - people.scores) - 0.5 + (tracks.seen < ESTABLISHED)[:, None]
    costs[(tracks.unseen > BRIEFLY)[:, None] & (people.scores < threshold)] = MOST_COST
    rows, columns = linear_sum_assignment(np.minimum(costs, MOST_COST))
    good = costs[rows, columns] < MOST_COST
    return rows[good], columns[good], anywhere[rows[good], columns[good]]


def correct(tracks: Tracks, rows: Array, people: People, seconds: float) -> None:
    """`people` are the sightings of those rows. A young track's averages are plain means."""

    def rate(time: float) -> Array:
        return (seconds / np.minimum(tracks.seen[rows] + seconds, max(time, seconds)))[:, None]

    surprise = (centres(people.boxes) - centres(tracks.boxes[rows])) / tracks.unseen[rows, None]
    tracks.velocities[rows] += rate(VELOCITY_TIME) * surprise * (tracks.unseen[rows, None] <= LOST_AFTER)
    tracks.seen[rows] += seconds
    looks = tracks.looks[rows] + rate(LOOK_TIME) * people.scores[:, None] * (people.looks - tracks.looks[rows])
    tracks.looks[rows] = looks / np.linalg.norm(looks, axis=1, keepdims=True).clip(1e-6)
    tracks.scores[rows] += rate(SCORE_TIME)[:, 0] * (people.scores - tracks.scores[rows])
    tracks.boxes[rows], tracks.unseen[rows] = people.boxes, 0
