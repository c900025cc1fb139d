"""What only the renderer knows of each person: their whole outline, how much of it shows, and their head."""

import numpy as np

from uuct_sim.compiled import Array, f32, kernel
from uuct_sim.frame import EXTENT_COLUMNS
from uuct_sim.simulators.builtin import raster
from uuct_sim.simulators.builtin.rasteriser import rasterise

# Counts are of pixel centres, as in the masks. Entry 0 is for the background's id, and is not read.
TALLY = np.dtype(
    [
        ("inside", np.int32),  # the person's pixels, if nothing hid them
        ("shown", np.int32),
        ("screened", np.int32),  # behind scenery
        ("outside", np.float32),  # beyond the picture's edges; negative if that cannot be told
        ("box", np.int32, 4),  # around those inside and outside
        ("head", np.float32, 3),  # column, row and depth
        ("head_shows", np.bool_),
    ],
    align=True,
)
NO_BOX = (1 << 30, 1 << 30, -(1 << 30), -(1 << 30))


def new_tallies(people: int) -> Array:
    tallies = np.zeros(people + 1, TALLY)
    tallies["box"], tallies["outside"] = NO_BOX, 1
    return tallies


@kernel
def count_outside(screen: Array, faces: Array, shape: tuple[int, int], samples: Array, tally: np.void) -> None:
    """For a person whom the picture's edge may cut, rasterise them whole. One larger than the picture is shrunk."""
    (min_x, max_x), (min_y, max_y) = raster.extent(screen[0]), raster.extent(screen[1])
    left, top = int(np.floor(min_x)), int(np.floor(min_y))
    width, height = int(max_x - left) + 1, int(max_y - top) + 1
    if left >= 0 and top >= 0 and left + width <= shape[1] and top + height <= shape[0]:
        tally["outside"] = 0
        return
    if tally["inside"] == 0:
        return
    if raster.extent(screen[2])[1] >= 1 / raster.NEAR_PLANE:  # partly behind the camera, so the outline has no end
        tally["outside"] = -1
        return
    step = max(-(-width // shape[1]), -(-height // shape[0]))
    whole = screen.copy()
    for i in range(screen.shape[1]):
        whole[0, i], whole[1, i] = (screen[0, i] - f32(left)) / f32(step), (screen[1, i] - f32(top)) / f32(step)
    patch, outside = raster.patch_under(whole, whole[2], shape), 0
    rasterise(whole, whole[2], faces, patch, samples, tagged=False)
    for row in range(patch.height):
        for column in range(patch.width):
            x, y = left + step * (patch.left + column), top + step * (patch.top + row)
            if raster.sample_at(samples, patch, row, column, raster.CENTRE) and not (
                0 <= x < shape[1] and 0 <= y < shape[0]
            ):
                outside += step * step
                raster.widen(tally["box"], x, y, x + step, y + step)
    tally["outside"] = outside


@kernel
def find_heads(tallies: Array, picture: raster.Picture) -> None:
    """A head shows if its middle's pixel shows that person, or something further away."""
    rows, columns = picture.ids.shape
    for person in range(1, len(tallies)):
        column, row, depth = tallies[person]["head"]
        if tallies[person]["shown"] and 0 <= column < columns and 0 <= row < rows:
            pixel = int(row), int(column)
            behind = picture.depth[pixel] == 0 or picture.depth[pixel] > 100 * depth
            tallies[person]["head_shows"] = picture.ids[pixel] == person or behind


def to_extents(tallies: Array) -> Array:
    """`Frame.extents`."""
    tallies, extents = tallies[1:], np.full((len(tallies) - 1, len(EXTENT_COLUMNS)), np.nan)
    inside, outside = np.maximum(tallies["inside"], 1), tallies["outside"]
    in_view = tallies["inside"] > 0
    whole = in_view & (outside >= 0)
    extents[whole, :4] = tallies["box"][whole]
    extents[:, 4], extents[:, 6] = tallies["shown"] / inside, tallies["screened"] / inside
    extents[:, 5] = np.where(outside < 0, np.nan, outside / np.maximum(outside.clip(0) + tallies["inside"], 1))
    extents[whole, 7:9], extents[:, 9] = tallies["head"][whole, :2], tallies["head_shows"] & whole
    return extents
