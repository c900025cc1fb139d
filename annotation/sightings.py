"""Step 1 of the rule: one box for each person in a mask, or for each contour where people share a colour."""

from dataclasses import dataclass

import cv2
import numpy as np

from annotation.boxes import Array, kernel

COLUMNS = 7
_ID, _LEFT, _TOP, _RIGHT, _BOTTOM, _PIXELS, _OUTLINE = range(COLUMNS)
_RUN = 256  # pixels tested for emptiness at once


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
    table[:, _OUTLINE] = np.bincount(numbers[people > interior], minlength=count)
    table[:, _LEFT : _BOTTOM + 1] += np.array([left, top, left, top], np.int32)
    return Sightings(table[1:])


def find_sightings(mask: Array, has_ids: bool) -> Sightings:
    return find_people(mask) if has_ids else find_contours(mask)


@kernel
def _is_empty(row: Array) -> bool:
    bits = row.dtype.type(0)
    for x in range(len(row)):  # with no early exit, so that it vectorises
        bits |= row[x]
    return bits == 0


@kernel
def _measure(ids: Array, highest: int) -> Array:
    height, width = ids.shape
    table = np.zeros((highest + 1, COLUMNS), np.int32)
    for y in range(height):
        for start in range(0, width, _RUN):
            end = min(start + _RUN, width)
            if _is_empty(ids[y, start:end]):
                continue
            for x in range(start, end):
                person = ids[y, x]
                if person == 0:
                    continue
                if table[person, _PIXELS] == 0:
                    table[person, _ID], table[person, _LEFT], table[person, _TOP] = person, x, y
                table[person, _LEFT] = min(table[person, _LEFT], x)
                table[person, _RIGHT] = max(table[person, _RIGHT], x + 1)
                table[person, _BOTTOM] = y + 1
                table[person, _PIXELS] += 1
    return table
