"""Blends one person's samples into the picture, and gives them the pixels at whose centres they are nearest.

The passes are short and have no branches, so that the processor works on many pixels at once.
"""

from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array, clamp, f32, i32, inlined, kernel, u32, u64
from uuct_sim.frame import FARTHEST_DEPTH_CM
from uuct_sim.simulators.builtin import raster
from uuct_sim.simulators.builtin.light import blend, to_pixel
from uuct_sim.simulators.builtin.people.drawing import LIGHT_STEPS
from uuct_sim.simulators.builtin.people.figures import Mesh
from uuct_sim.simulators.builtin.people.wardrobe import ALBEDO_STEPS
from uuct_sim.simulators.builtin.raster import CELLS, CENTRE, SAMPLES, TAG_BITS
from uuct_sim.simulators.builtin.rasteriser import rasterise
from uuct_sim.simulators.builtin.vectors import load, prefetch_all, store

DEPTH_SLACK_CM = 3  # a pixel's outer samples may be this far behind the depth at its centre and still show
COPIED = 8  # samples at once: a pixel's own, and a few that the next pixel's overwrite
FAR = 1 << 30


class Touched(NamedTuple):
    """The pixels that have any of a person's samples."""

    columns: Array  # in the picture
    rows: Array
    pixels: Array  # row x width + column
    samples: Array  # [pixel x SAMPLES + which]
    behind_cm: Array  # the depth of what the picture shows there so far


@kernel
def _touched_pixels(samples: Array, patch: raster.Patch, depth: Array) -> Touched:
    columns, rows = np.empty(patch.height * patch.width + 1, i32), np.empty(patch.height * patch.width + 1, i32)
    count = 0
    for row in range(patch.height):
        for column in range(patch.width):
            any_sample = 0
            for which in range(SAMPLES):
                any_sample |= raster.sample_at(samples, patch, row, column, which)
            columns[u64(count)], rows[u64(count)] = column, row
            count += any_sample != 0  # kept by counting it, since a branch here could not be predicted

    pixels, starts, width = np.empty(count, u32), np.empty(count, u32), depth.shape[1]
    for i in range(count):
        starts[i] = rows[i] * patch.stride + SAMPLES * columns[i]
        columns[i], rows[i] = patch.left + columns[i], patch.top + rows[i]
        pixels[i] = rows[i] * width + columns[i]
    own, behind_cm, depths = np.empty(SAMPLES * count + COPIED, i32), np.empty(count, i32), depth.reshape(-1)
    for i in range(count):
        store(own, SAMPLES * i, load(samples, starts[i], COPIED))
        behind_cm[i] = depths[pixels[i]]
    for i in range(count):
        behind_cm[i] = behind_cm[i] or FAR
    return Touched(columns[:count], rows[:count], pixels, own, behind_cm)


@inlined
def _field(packed: int, which: int) -> float:
    return f32(i32(packed >> 16 * which & 0xFFFF))


@inlined
def _pixel(albedo: int, light: int, count: int) -> int:
    """The colour of `count` samples whose packed albedos and face lights have been summed."""
    per_sample = f32(1) / f32(i32(max(count, 1)))
    light_scale = per_sample * f32(1 / (3 * LIGHT_STEPS))
    scale, sheen = light_scale * per_sample * f32(1 / ALBEDO_STEPS), light_scale * _field(light, 3)
    red = scale * _field(albedo, 0) * _field(light, 0) + sheen
    green = scale * _field(albedo, 1) * _field(light, 1) + sheen
    blue = scale * _field(albedo, 2) * _field(light, 2) + sheen
    return to_pixel(red, green, blue)


@inlined
def _hidden_up_to(depth_cm: float, patch: raster.Patch) -> int:
    """The sample value up to which a sample lies behind a surface at this depth."""
    stored = (f32(100) / (depth_cm + f32(DEPTH_SLACK_CM)) - patch.offset) / patch.scale
    return i32(clamp(stored, f32(0), f32(raster.MOST_NEARNESS + 1))) << TAG_BITS


@kernel
def _shown_tags(touched: Touched, patch: raster.Patch) -> tuple[Array, Array]:
    """Each sample's tag, or 0 if it does not show. And for each pixel, how many show."""
    samples, behind_cm, count = touched.samples, touched.behind_cm, len(touched.pixels)
    tags, counts = np.empty(SAMPLES * count, u32), np.empty(count, i32)
    for i in range(count):
        limit, shown_count = i32(_hidden_up_to(f32(behind_cm[i]), patch)), 0
        for which in range(SAMPLES):
            sample = samples[SAMPLES * i + which]
            tags[SAMPLES * i + which] = sample & raster.TAG_MASK if sample > limit else 0
            shown_count += sample > limit
        counts[i] = shown_count
    return tags, counts


@kernel
def _colour_in(touched: Touched, patch: raster.Patch, mesh: Mesh, lights: Array, palette: Array, colour: Array) -> None:
    faces, cells, pixels, count = mesh.faces.reshape(-1), mesh.cells.reshape(-1), touched.pixels, len(touched.pixels)
    face_lights = np.empty(len(mesh.faces), np.int64)
    for face in range(len(face_lights)):
        face_lights[face] = lights[faces[3 * face]] + lights[faces[3 * face + 1]] + lights[faces[3 * face + 2]]

    tags, counts = _shown_tags(touched, patch)
    colours, albedos, light_sums = np.empty(count, u32), np.empty(count, np.int64), np.empty(count, np.int64)
    for i in range(count):
        albedo = light = 0
        for which in range(SAMPLES):
            tag = tags[SAMPLES * i + which]
            albedo, light = albedo + palette[cells[tag]], light + face_lights[tag // u32(CELLS)]
        albedos[i], light_sums[i] = albedo, light
    for i in range(count):
        colours[i] = colour[pixels[i]]

    stray_albedo, stray_light = palette[cells[0]], face_lights[0]  # what each hidden sample added, by its tag of 0
    for i in range(count):
        hidden = SAMPLES - counts[i]
        own = _pixel(albedos[i] - hidden * stray_albedo, light_sums[i] - hidden * stray_light, counts[i])
        colours[i] = blend(colours[i], own, u32(raster.coverage_weight(counts[i])))
    for i in range(count):
        colour[pixels[i]] = colours[i]


@kernel
def _claim(touched: Touched, patch: raster.Patch, person_id: int, picture: raster.Picture, tallies: Array) -> None:
    """Write the person's id and depth, and count what hides them."""
    columns, rows, pixels, samples, behind_cm = touched
    own_cm, inside = np.empty(len(pixels), i32), 0
    left = top = i32(FAR)
    right = bottom = i32(-FAR)
    for i in range(len(pixels)):
        centre = samples[SAMPLES * i + CENTRE]
        centimetres = i32(min(f32(100) / raster.nearness_of(centre, patch) + f32(0.5), f32(FAR)))
        own_cm[i], inside = centimetres if centre else i32(0), inside + (centre != 0)
        left, right = min(left, columns[i] if centre else i32(FAR)), max(right, columns[i] if centre else i32(-FAR))
        top, bottom = min(top, rows[i] if centre else i32(FAR)), max(bottom, rows[i] if centre else i32(-FAR))

    ids, depth = picture.ids.reshape(-1), picture.depth.reshape(-1)
    won, shown, screened = np.empty(len(pixels) + 1, u32), 0, 0
    for i in range(len(pixels)):
        won[u64(shown)] = i
        shown += (own_cm[i] > 0) & (own_cm[i] <= behind_cm[i])
        screened += (own_cm[i] > behind_cm[i]) & (ids[pixels[i]] == 0)
    for i in won[:shown]:
        tallies[ids[pixels[i]]]["shown"] -= 1
        ids[pixels[i]], depth[pixels[i]] = person_id, own_cm[i] if own_cm[i] <= FARTHEST_DEPTH_CM else 0

    tally = tallies[person_id]
    tally["inside"] = inside
    tally["shown"] = shown
    tally["screened"] = screened
    raster.widen(tally["box"], left, top, right + 1, bottom + 1)


@kernel
def draw(
    screen: Array,
    mesh: Mesh,
    lights: Array,
    palette: Array,
    person_id: int,
    samples: Array,
    picture: raster.Picture,
    tallies: Array,
) -> None:
    prefetch_all(mesh.cells)
    prefetch_all(palette)
    patch = raster.patch_under(screen, screen[2], picture.ids.shape)
    raster.prefetch_patch(picture.colour, patch)
    raster.prefetch_patch(picture.ids, patch)
    raster.prefetch_patch(picture.depth, patch)
    rasterise(screen, screen[2], mesh.faces, patch, samples, tagged=True)
    touched = _touched_pixels(samples, patch, picture.depth)
    _colour_in(touched, patch, mesh, lights, palette, picture.colour.reshape(-1))
    _claim(touched, patch, person_id, picture, tallies)
