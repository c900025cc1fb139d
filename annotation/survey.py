"""Works out what the values in somebody's masks stand for: people, a shared colour, or blended edges."""

from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from annotation.anonymous import THICKNESS_TO_SIZE
from annotation.boxes import Array, areas, kernel, longer_sides
from annotation.fit import cover
from annotation.sightings import Sightings

SCATTERED_FILL = 0.05  # of its box; people fill far more, unless nearly hidden
CROWD_SPAN = 2.5  # a box this many person sizes long holds more than one person
FEWEST_EDGES = 8
FEWEST_SCATTERED = 8
FEWEST_SHADES = 4  # fewer values that are strewn all over are classes of things, not blends


@dataclass
class Survey:
    """Totals over any number of masks. Surveys of different frames add up."""

    totals: Counter[str] = field(default_factory=Counter)
    # By value: frames with it, and those in which it spreads like a crowd or floods the image like a background.
    frames: Counter[int] = field(default_factory=Counter)
    spread: Counter[int] = field(default_factory=Counter)
    flooding: Counter[int] = field(default_factory=Counter)
    pixels: Counter[int] = field(default_factory=Counter)
    interior: Counter[int] = field(default_factory=Counter)  # pixels whose neighbours are all alike

    def see(self, mask: Array, seen: Sightings) -> None:
        """`seen` is `find_people(mask)`."""
        self.totals["frames"] += 1
        if len(seen) == 0:
            return
        left, top, right, bottom = cover(seen.boxes)
        outlines, edges, ramps = _edges(np.pad(mask[top:bottom, left:right], 1), int(seen.ids[-1]))
        outlines, box_areas = outlines[seen.ids], areas(seen.boxes)
        scattered = int(np.count_nonzero(seen.pixels < SCATTERED_FILL * box_areas))
        self.totals.update(edges=edges, ramps=ramps, sightings=len(seen), scattered=scattered)
        self.totals["full"] += int(seen.pixels.sum() > 0.95 * mask.size)
        self.frames.update(seen.ids.tolist())
        # A half-hidden person is thin, so nobody is taken to be thinner than the people in general.
        sizes = THICKNESS_TO_SIZE * np.maximum(seen.pixels / outlines, seen.pixels.sum() / outlines.sum())
        self.spread.update(seen.ids[longer_sides(seen.boxes) > CROWD_SPAN * sizes].tolist())
        self.flooding.update(seen.ids[(seen.pixels > mask.size / 2) & (box_areas == mask.size)].tolist())
        self.pixels.update(dict(zip(seen.ids.tolist(), seen.pixels.tolist(), strict=True)))
        self.interior.update(dict(zip(seen.ids.tolist(), (seen.pixels - outlines).tolist(), strict=True)))

    def __add__(self, other: "Survey") -> "Survey":
        return Survey(**{name: counts + vars(other)[name] for name, counts in vars(self).items()})

    @property
    def blended(self) -> bool:
        """Whether most edges climb through values in between, or most values are strewn all over."""
        ramping = self.totals["ramps"] > max(self.totals["edges"] / 2, FEWEST_EDGES)
        strewn = self.totals["scattered"] > max(self.totals["sightings"] / 2, FEWEST_SCATTERED)
        return (ramping and len(self.frames) > 1) or (strewn and len(self.frames) >= FEWEST_SHADES)

    @property
    def one_solid_value(self) -> bool:
        """Whether only the highest value covers any area, as in a smoothed black and white mask."""
        return self.interior[max(self.frames)] > 0.9 * self.interior.total()

    @property
    def one_person_each(self) -> bool:
        return all(self.spread[value] <= frames / 5 for value, frames in self.frames.items())

    @property
    def crowds(self) -> list[int]:
        """The values that spread like a crowd in most of their frames, largest first."""
        return [value for value, _ in self.pixels.most_common() if self.spread[value] > self.frames[value] / 2]

    @property
    def lacks_background(self) -> bool:
        return self.totals["full"] > self.totals["frames"] / 2

    @property
    def background(self) -> int | None:
        """A value other than 0 that behaves as the background."""
        return next((value for value, frames in self.flooding.items() if frames > self.totals["frames"] / 2), None)


@kernel
def _edges(padded: Array, highest: int) -> tuple[Array, int, int]:
    """Each value's boundary pixels; the steps in from the background; and those that climb on at the next pixel."""
    outlines, edges, ramps = np.zeros(highest + 1, np.int64), 0, 0
    for y in range(1, padded.shape[0] - 1):
        for x in range(1, padded.shape[1] - 1):
            value = padded[y, x]
            if value == 0:
                continue
            left, right, above, below = padded[y, x - 1], padded[y, x + 1], padded[y - 1, x], padded[y + 1, x]
            outlines[value] += left != value or right != value or above != value or below != value
            for outside, inside in ((left, right), (right, left), (above, below), (below, above)):
                if outside == 0 and inside != 0:
                    edges += 1
                    ramps += inside > value
    return outlines, edges, ramps
