"""Step 1 of the rule: one box for each person in a mask, or for each contour where people share a colour."""

from dataclasses import dataclass

import cv2
import numpy as np

from annotation.boxes import Array, kernel, lean_kernel

COLUMNS = 7
_ID, _LEFT, _TOP, _RIGHT, _BOTTOM, _PIXELS, _OUTLINE = range(COLUMNS)


@dataclass(frozen=True, eq=False)
class Sightings:
    """What one frame shows, by rising id."""

    table: Array  # int32, COLUMNS wide

    @classmethod
    def from_bytes(cls, data: bytes) -> "Sightings":
        """The inverse of `table.tobytes()`."""
        return cls(np.frombuffer(data, np.int32).reshape(-1, COLUMNS))

    @property
    def ids(self) -> Array:
        return self.table[:, _ID]

    @property
    def boxes(self) -> Array:
        return self.table[:, _LEFT : _BOTTOM + 1]

    @property
    def pixels(self) -> Array:
        return self.table[:, _PIXELS]

    @property
    def outlines(self) -> Array:
        """Pixels on each contour's boundary. Not measured for people with ids."""
        return self.table[:, _OUTLINE]

    def __len__(self) -> int:
        return len(self.table)


def find_people(ids: Array) -> Sightings:
    """One sighting for each non-zero id, however many pieces it is in."""
    if ids.ndim != 2 or ids.dtype.kind not in "iu" or (ids.dtype.kind == "i" and ids.min() < 0):
        raise ValueError("A mask of ids must be a 2-D array of whole numbers, none of them negative.")
    table = _measure(np.ascontiguousarray(ids), int(ids.max()))
    return Sightings(table[table[:, _PIXELS] > 0])


def find_contours(mask: Array) -> Sightings:
    """One sighting for each outer contour of the non-zero pixels. Ids only number them within the frame."""
    people = (mask != 0).view(np.uint8)
    left, top, width, height = cv2.boundingRect(people)
    if width == 0:
        return Sightings(np.zeros((0, COLUMNS), np.int32))
    people = people[top : top + height, left : left + width]
    count, numbers = cv2.connectedComponents(people, connectivity=8)
    interior = cv2.erode(people, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)), borderValue=0)
    table = _measure(numbers, count - 1)
    table[:, _OUTLINE] = np.bincount(numbers[people > interior], minlength=count)[1:]
    table[:, _LEFT : _BOTTOM + 1] += np.array([left, top, left, top], np.int32)
    return Sightings(table)


def find_sightings(mask: Array, has_ids: bool) -> Sightings:
    return find_people(mask) if has_ids else find_contours(mask)


@lean_kernel
def _find_runs(row: Array, changes: Array, starts: Array) -> int:
    """Fills `starts` with each place where the value changes, and then the row's end. Returns how many change.

    `changes` is room for a flag a pixel, in whole words. Unsigned indices spare numba a test for negative ones.
    """
    changes[0] = row[0] != 0
    for x in range(len(row) - 1):
        changes[x + 1] = row[x + 1] != row[x]
    count, words = np.uint64(0), changes.view(np.uint64)
    for word in range(len(words)):
        if words[word]:
            for x in range(8 * word, 8 * word + 8):  # with no branch, since it would often be mispredicted
                starts[count] = x
                count += changes[np.uint64(x)]
    starts[count] = len(row)
    return int(np.int64(count))


@kernel
def _measure(ids: Array, highest: int) -> Array:
    """A row for each id from 1 to `highest`."""
    height, width = ids.shape
    table = np.zeros((highest + 1, COLUMNS), np.int32)
    for person in range(highest + 1):
        table[person, _ID], table[person, _LEFT], table[person, _TOP] = person, width, height
    _add_runs(ids, np.zeros(width // 8 * 8 + 8, np.uint8), np.empty(width + 1, np.int32), table)
    return table[1:]


@lean_kernel
def _add_runs(ids: Array, changes: Array, starts: Array, table: Array) -> None:
    height, width = ids.shape
    for y in range(height):
        bits = ids.dtype.type(0)
        for x in range(width):  # with no early exit, so that it vectorises
            bits |= ids[y, x]
        for run in range(_find_runs(ids[y], changes, starts) if bits else 0):
            left, right = starts[run], starts[run + 1]
            person = np.uint64(ids[y, np.uint64(left)])
            table[person, _LEFT] = min(table[person, _LEFT], left)
            table[person, _TOP] = min(table[person, _TOP], y)
            table[person, _RIGHT] = max(table[person, _RIGHT], right)
            table[person, _BOTTOM] = y + 1
            table[person, _PIXELS] += right - left
