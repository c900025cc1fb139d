"""Paints a piece: gives each cell of each face a material and a shade."""

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.simulators.builtin import noise
from uuct_sim.simulators.builtin.people.body import SKULL
from uuct_sim.simulators.builtin.people.shapes import ramp
from uuct_sim.simulators.builtin.people.tailoring import Coverage, Piece, arm_share, coverage
from uuct_sim.simulators.builtin.people.wardrobe import ACCENT_STEPS, Material, Outfit, cell_values
from uuct_sim.simulators.builtin.raster import GRID


def _cell_layout() -> tuple[Array, Array]:
    """Barycentric centres of the cells that touch a face, and for each cell of the grid the nearest of those."""
    u, v = np.divmod(np.arange(GRID * GRID), GRID)
    touching = u + v < GRID
    middles = np.where(u + v == GRID - 1, 1 / 3, 1 / 2)  # cells on the long edge are half outside
    centres = (np.column_stack([u, v]) + middles[:, None])[touching] / GRID
    nearest = np.cumsum(touching)[u * GRID + np.minimum(v, GRID - 1 - u)] - 1
    return np.column_stack([1 - centres.sum(axis=1), centres]), nearest


_CELL_CENTRES, _NEAREST_CELL = _cell_layout()


def _noise_at(u: Array, v: Array) -> Array:
    """[channel][point], in -1..1."""
    rows, columns = ((along * noise.SIZE).astype(int) % noise.SIZE for along in (u, v))
    return noise.general_noise()[rows, columns].T / np.float32(127.5) - 1


def _top_materials(outfit: Outfit, points: Array, folds: Array) -> Array:
    x, y, z = points.T
    side, accent = np.abs(y), np.zeros(len(points))
    if outfit.pattern == "stripes":
        accent = ramp(-0.6, 0.6, np.sin(170 * z))
    elif outfit.pattern == "checks":
        accent = ((np.sin(150 * z) > 0) * 1.0 + (np.sin(150 * (x + y)) > 0)) / 3
    elif outfit.pattern == "print":
        accent = (side < 0.048) & (np.abs(z - 0.73) < 0.04) & (folds[noise.SOFT] > -0.1)
    materials = Material.TOP + np.round(accent * ACCENT_STEPS).astype(int)
    if outfit.pattern == "open":
        materials[(x > 0) & (side < 0.02 + 0.1 * (z - 0.7).clip(0))] = Material.UNDERSHIRT
    if outfit.bag == "backpack":
        materials[(np.abs(side - 0.058) < 0.011) & (z > 0.67)] = Material.BAG
    elif outfit.bag == "side":
        materials[(np.abs(y + 0.56 * (z - 0.71)) < 0.01) & (side < 0.11)] = Material.BAG
    return materials


def _paint_face(points: Array, materials: Array, shades: Array) -> None:
    on_face = np.flatnonzero((points[:, 0] > SKULL[0] + 0.025) & (points[:, 2] > 0.87))
    side, z = np.abs(points[on_face, 1]), points[on_face, 2] - SKULL[2]
    shades[on_face] *= 1 - 0.55 * ramp(0.014, 0.005, np.hypot(0.7 * (side - 0.019), z + 0.006))  # eyes
    materials[on_face[np.hypot(0.4 * side, z + 0.051) < 0.0055]] = Material.LIPS


def paint(outfit: Outfit, piece: Piece) -> Array:
    """[face][cell]: indices into a wearer's palette."""
    corners = np.column_stack([piece.vertices, arm_share(piece.weights)])[piece.faces]
    cells = (_CELL_CENTRES @ corners).reshape(-1, 4).astype(np.float32)
    points, on_arm = cells[:, :3], cells[:, 3]
    x, y, z = points.T
    materials, shades = np.full(len(points), int(piece.material)), np.ones(len(points))
    if piece.material == Material.SKIN:
        covered = coverage(outfit, points, on_arm)
        _paint_face(points, materials, shades)
    else:
        whole = (Material.TOP, Material.BOTTOM, Material.HAIR)
        covered = Coverage(*(np.full(len(points), 1 if piece.material == one else -1) for one in whole))
    in_top, in_bottom, in_hair = (inside > 0 for inside in covered)

    folds = _noise_at((x + 0.7 * y + outfit.creases) / 1.7, (1.8 * z + 0.9 * np.abs(y)) / 1.7)
    materials[in_bottom] = Material.BOTTOM
    materials[in_top] = _top_materials(outfit, points[in_top], folds[:, in_top])
    shades *= 1 + (in_top | in_bottom) * (0.45 * folds[noise.SOFT] + 0.18 * folds[noise.ROUGH])
    shades *= 1 + (in_bottom & ~in_top) * 0.25 * folds[noise.CLOUDY]
    # Hems are darker, and throw a thin shadow on what is under them.
    shades *= np.where(in_top, 0.75 + 0.25 * ramp(0, 0.008, covered.top), 1 - 0.45 * ramp(-0.016, 0, covered.top))

    materials[in_hair] = Material.HAIR
    shades[in_hair] = 1 + 0.7 * _noise_at(3 * y[in_hair], 0.4 * (x + z)[in_hair])[noise.ROUGH]
    return cell_values(materials, shades).reshape(len(piece.faces), -1)[:, _NEAREST_CELL]
