"""Builds a cast's meshes at every level of detail, packed into flat arrays for the kernels."""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.spatial import cKDTree
from threadpoolctl import threadpool_limits

from uuct_sim.compiled import Array
from uuct_sim.randomness import generator
from uuct_sim.scenario import footsteps
from uuct_sim.scenario.cast import Person
from uuct_sim.simulators.builtin.people import gait, skeleton
from uuct_sim.simulators.builtin.people.painting import paint
from uuct_sim.simulators.builtin.people.shapes import face_areas, simplify, vertex_normals
from uuct_sim.simulators.builtin.people.tailoring import Piece, dress
from uuct_sim.simulators.builtin.people.wardrobe import Outfit, draw_outfit, draw_palette

DETAIL_SHARES = (1, 0.4, 0.17, 0.08)  # of the faces, at each level of detail
DETAIL_LIMITS = (160.0, 85.0, 28.0)  # a stature of fewer pixels than each of these takes the next level
FEWEST_FACES = 20  # of a piece
MOST_OUTFITS = 96  # further people wear the cuts of earlier ones, in colours of their own
FEWEST_OUTFITS = 8  # for each sex, for children and for uniforms, before any is worn twice
BONES_PER_VERTEX = 3
SAMPLED_FACES = 120  # about this many stand for the body where it hides the sky from itself

VERTEX = np.dtype(
    [
        ("place", np.float32, 3),
        ("normal", np.float32, 3),
        ("weights", np.float32, BONES_PER_VERTEX),
        ("openness", np.float32),  # the share of the sky that the person's own body leaves it
        ("bones", np.uint8, BONES_PER_VERTEX),
    ],
    align=True,
)


class Mesh(NamedTuple):
    vertices: Array  # of VERTEX
    faces: Array
    cells: Array  # [face][cell]


class Figures(NamedTuple):
    meshes: Mesh  # all of them, end to end
    spans: Array  # [person][detail]: first vertex, end vertex, first face, end face
    palettes: Array  # [person]
    joints: Array  # [person][bone]: at rest
    manners: Array  # [person], of gait.MANNER


def _standing_bones(joints: Array) -> Array:
    walkers = footsteps.new_walkers([1.0])
    footsteps.walk(walkers, np.zeros(1, complex), np.zeros(1), 1 / 30)
    manners = np.zeros(1, gait.MANNER)
    manners["arms_out"] = np.radians(13)
    return gait.pose_people(walkers, 0j, joints[None], manners)[0]


def _openness(vertices: Array, faces: Array, weights: Array, bones: Array) -> Array:
    """From the form factors between each vertex and a sample of the faces, in the pose of `bones`."""
    matrices = (weights @ bones.reshape(skeleton.BONES, 12)).reshape(-1, 3, 4)
    posed = np.einsum("vij,vj->vi", matrices[:, :, :3], vertices) + matrices[:, :, 3]
    every = max(len(faces) // SAMPLED_FACES, 1)
    arrays = (
        posed,
        vertex_normals(posed, faces),
        posed[faces[::every]].mean(axis=1),
        face_areas(posed, faces[::every]),
    )
    posed, normals, centres, areas = (array.astype(np.float32) for array in arrays)
    squared_distances = (posed**2).sum(axis=1)[:, None] + (centres**2).sum(axis=1) - 2 * posed @ centres.T
    squared_distances += 7e-4  # or a face that touches a vertex would hide everything
    seen_from_vertex = (normals @ centres.T - (normals * posed).sum(axis=1)[:, None]).clip(0)
    facing_vertex = (posed @ areas.T - (centres * areas).sum(axis=1)).clip(0)
    hidden = every * (seen_from_vertex * facing_vertex / squared_distances**2).sum(axis=1) / np.pi
    return np.exp(-1.3 * hidden).clip(0.3)


def _coarser(piece: Piece, most_faces: int) -> Piece:
    vertices, faces = simplify(piece.vertices, piece.faces, max(most_faces, FEWEST_FACES))
    return Piece(vertices, faces, piece.weights[cKDTree(piece.vertices).query(vertices)[1]], piece.material)


def _join(outfit: Outfit, pieces: list[Piece], standing: Array) -> Mesh:
    firsts = np.cumsum([0] + [len(piece.vertices) for piece in pieces])
    places = np.vstack([piece.vertices for piece in pieces])
    faces = np.vstack([piece.faces + first for piece, first in zip(pieces, firsts, strict=False)])
    weights = np.vstack([piece.weights for piece in pieces])
    strongest = np.argsort(-weights, axis=1, kind="stable")[:, :BONES_PER_VERTEX]
    kept = np.take_along_axis(weights, strongest, axis=1)

    vertices = np.zeros(len(places), VERTEX)
    vertices["place"], vertices["normal"] = places, vertex_normals(places, faces)
    vertices["bones"], vertices["weights"] = strongest, kept / kept.sum(axis=1, keepdims=True)
    vertices["openness"] = _openness(places, faces, weights, standing)
    return Mesh(vertices, faces.astype(np.uint16), np.vstack([paint(outfit, piece) for piece in pieces]))


@lru_cache(maxsize=2 * MOST_OUTFITS)  # for scripts that capture one seed many times
def make_meshes(outfit: Outfit) -> list[Mesh]:
    """One for each level of detail."""
    finest, standing = list(dress(outfit)), _standing_bones(skeleton.rest_joints(*outfit.build))
    pieces, meshes = finest, []
    for share in DETAIL_SHARES:
        pieces = [_coarser(piece, int(share * len(fine.faces))) for piece, fine in zip(pieces, finest, strict=True)]
        meshes.append(_join(outfit, pieces, standing))
    return meshes


def _hand_out_outfits(seed: int, cast: list[Person], ground: str) -> tuple[list[Outfit], list[int]]:
    """The outfits, and which of them each person wears."""
    outfits, worn, suitable = list[Outfit](), list[int](), defaultdict[tuple[object, ...], list[int]](list)
    for n, person in enumerate(cast):
        choices = suitable[person.female, person.child, person.uniform != "none"]
        if person.double_of is not None:
            worn.append(worn[person.double_of])
        elif n >= MOST_OUTFITS and len(choices) >= FEWEST_OUTFITS:
            worn.append(choices[(n - MOST_OUTFITS) % len(choices)])
        else:
            choices.append(len(outfits))
            worn.append(len(outfits))
            outfits.append(draw_outfit(generator(seed, "outfit", n), person, ground))
    return outfits, worn


def build_figures(seed: int, cast: list[Person], ground: str) -> Figures:
    """Person n looks the same whatever the size of the cast. People dress for the kind of ground."""
    outfits, worn = _hand_out_outfits(seed, cast, ground)
    looks = [n if person.double_of is None else person.double_of for n, person in enumerate(cast)]
    with threadpool_limits(1, "blas"):  # the products are so small that its threads would only spin
        meshes = [mesh for outfit in outfits for mesh in make_meshes(outfit)]
    counts = np.array([(len(mesh.vertices), len(mesh.faces)) for mesh in meshes])
    ends = counts.cumsum(axis=0)
    spans = np.stack([ends - counts, ends], axis=-1).reshape(len(outfits), len(DETAIL_SHARES), 4)
    vertices, faces, cells = zip(*meshes, strict=True)
    return Figures(
        meshes=Mesh(np.concatenate(vertices, dtype=VERTEX), np.vstack(faces), np.ascontiguousarray(np.vstack(cells))),
        spans=spans[worn],
        palettes=np.array([draw_palette(generator(seed, "colours", n), cast[n].uniform) for n in looks]),
        joints=np.array([skeleton.rest_joints(*outfit.build) for outfit in outfits])[worn],
        manners=np.array(
            [gait.draw_manner(generator(seed, "manner", n), one.child) for n, one in enumerate(cast)], gait.MANNER
        ),
    )
