"""Turns a place's things into `Scenery`: finds their models, and draws each once as the sun sees it."""

import math

import numpy as np

from uuct_sim.compiled import Array, kernel
from uuct_sim.scenario.places.things import KIND_NAMES, KINDS, THING
from uuct_sim.simulators.builtin.sampling import texel_pairs
from uuct_sim.simulators.builtin.scenery.layout import (
    BATCH,
    FACES,
    PLACED,
    PLOT,
    SPRITE_STEPS,
    SPRITE_TEXEL,
    SPRITE_ZERO,
    Scenery,
)
from uuct_sim.simulators.builtin.scenery.models import DESIGNS, model
from uuct_sim.simulators.builtin.scenery.sketch import SNOW, unit


def build_scenery(plots: list[Array], to_sun: tuple[float, float, float], snowy: bool) -> Scenery:
    across = unit(np.array([-to_sun[1], to_sun[0] + 1e-9, 0]))  # any way will do under a sun that is overhead
    sun_axes = np.array([across, np.cross(to_sun, across), to_sun])
    things = np.concatenate([np.zeros(0, THING), *plots], dtype=THING)
    placed, batches, sprites = np.zeros(len(things), PLACED), [np.zeros(0, FACES)], [np.zeros(3, np.uint16)]
    placed["place"] = np.column_stack([things["place"].real, -things["place"].imag])
    placed["scale"], placed["in_sun"] = things["scale"], placed["place"] @ sun_axes[:, :2].T

    for kind, variant in np.unique(things[["kind", "variant"]]).tolist():
        name, rows = KIND_NAMES[kind], np.flatnonzero((things["kind"] == kind) & (things["variant"] == variant))
        sketch, first = model(name, variant), sum(map(len, batches))
        batches += [_in_batches(_snowed_on(sketch.faces) if snowy else sketch.faces), _in_batches(sketch.leaves)]
        placed["batches"][rows], placed["leaves"][rows] = (first, first + len(batches[-2])), len(sketch.leaves)
        corners = np.concatenate([sketch.faces["corners"], sketch.leaves["corners"]])
        _describe(name, corners, things[rows], placed, rows)
        for turn in np.unique(things["turn"][rows]).tolist():
            turned, angle = rows[things["turn"][rows] == turn], -math.tau * turn / KINDS[name].turns
            cos, sin = placed["facing"][turned] = math.cos(angle), math.sin(angle)
            in_sun = corners @ (sun_axes @ [[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]]).T
            sprites.append(_add_sprite(in_sun, sum(map(len, sprites)), placed, turned))

    return Scenery(
        placed,
        _plots(placed, list(map(len, plots))),
        np.concatenate(batches),
        texel_pairs(np.concatenate(sprites)),
        sun_axes,
    )


def _in_batches(faces: Array) -> Array:
    """The last is filled up with faces of no size."""
    batches = np.zeros(math.ceil(len(faces) / BATCH), FACES)
    number, place = np.divmod(np.arange(len(faces)), BATCH)
    for name in FACES.names or ():
        batches[name][number, ..., place] = faces[name]
    return batches


def _snowed_on(faces: Array) -> Array:
    level = faces["normal"][:, 2] > 0.9
    faces["colour"][level], faces["tinted"][level] = SNOW.colour, False
    return faces


def _describe(name: str, corners: Array, things: Array, placed: Array, rows: Array) -> None:
    design, kind, scales = DESIGNS[name], KINDS[name], things["scale"]
    middle = corners[..., 2].max() / 2
    placed["middle"][rows] = scales * middle
    placed["radius"][rows] = scales * np.linalg.norm(corners - (0, 0, middle), axis=-1).max()
    placed["colour"][rows] = np.array(design.colours)[(things["paint"] * len(design.colours)).astype(int)]
    contact = design.contact
    half_length, half_width = contact.size * kind.half_length, contact.size * kind.half_width
    sizes = half_length, half_width, half_length if contact.is_round else 0.1, contact.reach
    placed["contact"][rows] = np.column_stack([np.outer(scales, sizes), np.full(len(rows), contact.strength)])


def _add_sprite(in_sun: Array, first_texel: int, placed: Array, rows: Array) -> Array:
    """Returns its texels, and a spare one for the last pair. It has an empty border of two."""
    low, high = in_sun.min(axis=(0, 1)) - 2 * SPRITE_TEXEL, in_sun.max(axis=(0, 1)) + 2 * SPRITE_TEXEL
    columns, height = np.ceil((high - low)[:2] / SPRITE_TEXEL).astype(int) + 1
    sprite = np.zeros((height, columns), np.uint16)
    corner = np.array([low[0], low[1], -SPRITE_ZERO])
    _draw_nearest((in_sun - corner) * (1 / SPRITE_TEXEL, 1 / SPRITE_TEXEL, SPRITE_STEPS), sprite)
    placed["sprite"][rows], placed["sprite_corner"][rows] = (first_texel, columns, height), low[:2]
    extent = np.outer(placed["scale"][rows], [low[0], high[0], low[1], high[1], high[2]])
    # The bounds also hold the ground that it darkens, out to the corners of its footprint.
    around = np.outer(placed["contact"][rows, :2].max(axis=1) * 1.5 + placed["contact"][rows, 3], [-1, 1, -1, 1, 1])
    extent = np.where(around < 0, np.minimum(extent, around), np.maximum(extent, around))
    placed["shadow"][rows] = placed["in_sun"][rows][:, [0, 0, 1, 1, 2]] + extent
    return np.append(sprite, np.uint16(0))


@kernel
def _draw_nearest(triangles: Array, sprite: Array) -> None:
    """Corners are a column, a row and a nearness. Texel centres are whole numbers."""
    for index in range(len(triangles)):
        (ax, ay, aw), (bx, by, bw), (cx, cy, cw) = triangles[index, 0], triangles[index, 1], triangles[index, 2]
        area = (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)
        if abs(area) < 1e-6:
            continue
        for row in range(math.ceil(min(ay, by, cy)), int(max(ay, by, cy)) + 1):
            for column in range(math.ceil(min(ax, bx, cx)), int(max(ax, bx, cx)) + 1):
                u = ((column - ax) * (cy - ay) - (row - ay) * (cx - ax)) / area
                v = ((bx - ax) * (row - ay) - (by - ay) * (column - ax)) / area
                if min(u, v, 1 - u - v) >= -1e-6:
                    sprite[row, column] = max(sprite[row, column], int(aw + u * (bw - aw) + v * (cw - aw)))


def _plots(placed: Array, counts: list[int]) -> Array:
    plots, ends = np.zeros(len(counts), PLOT), np.cumsum(counts, dtype=int)
    plots["things"] = np.column_stack([ends - counts, ends])
    for plot, (first, end) in zip(plots, plots["things"], strict=True):
        shadows = placed["shadow"][first:end]
        plot["shadow"] = np.where([True, False, True, False, False], shadows.min(axis=0), shadows.max(axis=0))
    return plots
