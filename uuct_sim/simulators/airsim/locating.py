"""Where people and the ground are, from segmentation and depth alone."""

from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from uuct_sim.compiled import Array
from uuct_sim.geometry import Floats, Intrinsics, Pose

GROUND_SAMPLES = 3000
GROUND_NEIGHBOURS = 12
ABOVE_HIPS = 0.8  # metres; legs swing, so positions are taken from what is higher
HEAD_ROOM = 0.45  # metres; no two heads are closer than this
MEMORY_SECONDS = 0.5  # that a person without an id may stay hidden and keep their number


class Picture(NamedTuple):
    """One checked and decoded reply."""

    camera: Pose
    intrinsics: Intrinsics
    colour: Array
    ids: Array
    depth_cm: Array

    def points(self, mask: Array) -> Floats:
        """What the pixels of a mask show, in the order of `np.nonzero`. They must have depth."""
        rows, columns = np.divmod(np.flatnonzero(mask), mask.shape[1])
        return self.intrinsics.to_world(self.camera, columns, rows, self.depth_cm[rows, columns] / 100)

    @property
    def people(self) -> Array:
        return (self.ids > 0) & (self.depth_cm > 0)


def ground_under(picture: Picture, places: Floats) -> Floats:
    """The ground's z at each x, y, from the nearest scenery around the people in view. NaN if there is none."""
    rows, columns = (np.flatnonzero(picture.ids.any(axis=axis)) for axis in (1, 0))
    stride = max(round(((np.ptp(rows) + 1) * (np.ptp(columns) + 1) / GROUND_SAMPLES) ** 0.5), 1)
    around = tuple(slice(max(span[0] - 3 * stride, 0), span[-1] + 4 * stride, stride) for span in (rows, columns))
    scenery = np.zeros(picture.ids.shape, bool)
    scenery[around] = (picture.ids[around] == 0) & (picture.depth_cm[around] > 0)
    points = picture.points(scenery)
    if len(points) < GROUND_NEIGHBOURS:
        return np.full(len(places), np.nan)
    nearest = cKDTree(points[:, :2]).query(places[:, :2], GROUND_NEIGHBOURS)[1]
    return np.percentile(points[nearest, 2], 75, axis=1)  # the lower of them, not benches or branches


def _means(points: Floats, owners: Array, weights: Array) -> Floats:
    sums = [np.bincount(owners, weights * points[:, axis]) for axis in range(3)]
    return np.column_stack(sums) / np.bincount(owners, weights)[:, None]


def _heads(points: Floats) -> Floats:
    """x and y of each point that is the highest around it."""
    highest_first = points[np.argsort(points[:, 2], kind="stable")]
    cells = np.floor(highest_first[:, :2] / 0.12)
    tops = highest_first[np.sort(np.unique(cells[:, 0] + 1j * cells[:, 1], return_index=True)[1]), :2]
    lower_ones = cKDTree(tops).query_pairs(HEAD_ROOM, output_type="ndarray")[:, 1]
    return np.delete(tops, lower_ones, axis=0)


class Locator:
    """Gives rows of id, x, y, z for the people in view. People who share a colour get numbers of our own."""

    def __init__(self, has_ids: bool) -> None:
        self._has_ids = has_ids
        self._tracks = np.zeros((0, 4))  # number, x, y, time last seen
        self._highest_number = 0

    def locate(self, picture: Picture, time: float) -> Floats:
        people = picture.people
        if not people.any():
            return np.zeros((0, 4))
        points = picture.points(people)
        if self._has_ids:
            ids, owners = np.unique(picture.ids[people], return_inverse=True)
        else:
            nearest_heads = cKDTree(_heads(points)).query(points[:, :2])[1]
            owners = np.unique(nearest_heads, return_inverse=True)[1]
        ground = ground_under(picture, _means(points, owners, np.ones(len(points))))
        ground[np.isnan(ground)] = points[:, 2].max()
        upper_body = ground[owners] - points[:, 2] > ABOVE_HIPS
        places = _means(points, owners, upper_body + 1e-6)[:, :2]
        if not self._has_ids:
            whole = np.bincount(owners, upper_body) > 0  # or else a stray foot
            places, ground = places[whole], ground[whole]
            ids = self._follow(places, time)
        return np.column_stack([ids, places, ground])[np.argsort(ids)]

    def _follow(self, places: Floats, time: float) -> Array:
        """Each place takes the number of the track that it is nearest to, if it is also that track's nearest."""
        tracks, numbers = self._tracks[self._tracks[:, 3] > time - MEMORY_SECONDS], np.zeros(len(places))
        if len(tracks) and len(places):
            distances, nearest = cKDTree(tracks[:, 1:3]).query(places)
            mutual = cKDTree(places).query(tracks[:, 1:3])[1][nearest] == np.arange(len(places))
            matched = mutual & (distances < HEAD_ROOM)
            numbers[matched] = tracks[nearest[matched], 0]
        new = np.flatnonzero(numbers == 0)
        numbers[new] = self._highest_number + 1 + np.arange(len(new))
        self._highest_number += len(new)
        seen = np.column_stack([numbers, places, np.full(len(places), time)])
        self._tracks = np.vstack([seen, tracks[~np.isin(tracks[:, 0], numbers)]])
        return numbers
