"""Dresses a body: swells it where it is clothed, and adds shoes, hair, hat, bag and skirt."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy import sparse

from uuct_sim.compiled import Array
from uuct_sim.simulators.builtin.people import skeleton as bone
from uuct_sim.simulators.builtin.people.body import SKULL, Body, make_body
from uuct_sim.simulators.builtin.people.shapes import Points, blob, fuse, loft, ramp, surface, tube, vertex_normals
from uuct_sim.simulators.builtin.people.wardrobe import Material, Outfit


class Piece(NamedTuple):
    vertices: Array
    faces: Array
    weights: Array  # [vertex][bone]
    material: Material  # SKIN marks the body itself, on which `coverage` says what is worn where


class Coverage(NamedTuple):
    """How far inside each garment points are; negative outside."""

    top: Array
    bottom: Array
    hair: Array


def arm_share(weights: Array) -> Array:
    return weights[:, bone.LEFT_ARM : bone.RIGHT_HAND + 1].sum(axis=1)


def _skirt_end(outfit: Outfit) -> float:
    return 0.37 - 0.08 * outfit.looseness


def coverage(outfit: Outfit, points: Array, on_arm: Array) -> Coverage:
    joints, (x, y, z) = bone.rest_joints(*outfit.build), points.T
    shoulder, neck = joints[bone.LEFT_ARM], joints[bone.HEAD]
    sleeve = 0.095 if outfit.top == "tee" else np.linalg.norm(joints[bone.LEFT_HAND] - shoulder) - 0.008
    # Legs under a coat or skirt take its colour, so that a knee which pokes through does not show.
    under_skirt = _skirt_end(outfit) + 0.02
    if outfit.top == "coat":
        hem = under_skirt
    elif outfit.bottom == "skirt":
        hem = 0.56
    else:
        hem = 0.505 if outfit.outerwear else 0.56 - 0.045 * outfit.looseness
    cuff = {"trousers": 0.05, "shorts": 0.31 + 0.08 * outfit.build.female, "skirt": under_skirt}[outfit.bottom]

    down_arm = np.linalg.norm(np.column_stack([x, np.abs(y), z]) - shoulder, axis=1) * ramp(0.2, 0.6, on_arm)
    collar = neck[2] + 0.002 + 0.012 * outfit.outerwear - 0.42 * (x - neck[0]).clip(0)
    collar += 0.5 * (np.abs(y) - 0.04).clip(0)
    hairline = np.interp(x - SKULL[0], [-0.05, -0.01, 0.02, 0.04], [0.895, 0.925, 0.955, 0.972])
    return Coverage(
        top=np.min([sleeve - down_arm, z - hem + on_arm, collar - z], axis=0),
        bottom=np.minimum(0.6 - z, z - cuff) - on_arm,
        hair=z - hairline,
    )


def _clothed(outfit: Outfit, body: Body) -> Array:
    vertices, faces, on_arm, z = body.vertices, body.faces, arm_share(body.weights), body.vertices[:, 2]
    covered = coverage(outfit, vertices, on_arm)
    in_top, in_bottom = ramp(-0.008, 0.004, covered.top), ramp(-0.008, 0.004, covered.bottom)

    # Cloth hides anatomy. Smoothing and unsmoothing by turns (Taubin's method) irons it out without shrinking.
    edges = sparse.csr_array((np.ones(faces.size), (faces.ravel(), np.roll(faces, 1, axis=1).ravel())))
    neighbours, cloth = edges.sum(axis=1)[:, None], np.maximum(in_top, in_bottom)[:, None]
    for step in (0.5, -0.4) * 3:
        vertices = vertices + step * cloth * (edges @ vertices - neighbours * vertices) / neighbours.clip(1)

    top_swell = 0.004 + 0.005 * outfit.outerwear + 0.004 * outfit.looseness + 0.006 * ramp(0.72, 0.6, z) * (1 - on_arm)
    if outfit.top == "coat":
        top_swell *= np.maximum(ramp(0.48, 0.58, z), on_arm)  # the coat's tails are a piece of their own
    bottom_swell = 0.002 + outfit.looseness * (0.002 + 0.011 * ramp(0.36, 0.1, z))
    swell = np.maximum(in_top * top_swell, in_bottom * bottom_swell) + 0.006 * ramp(-0.005, 0.012, covered.hair)
    return vertices + vertex_normals(vertices, faces) * swell[:, None]


def _weights(count: int, shares: dict[int, Array | float]) -> Array:
    weights = np.zeros((count, bone.BONES))
    for which, share in shares.items():
        weights[:, which] = share
    return weights


def _rigid(mesh: tuple[Array, Array], which: int, material: Material) -> Piece:
    return Piece(*mesh, _weights(len(mesh[0]), {which: 1.0}), material)


@cache
def _shoe(foot: int) -> Piece:
    under_ankle = bone.rest_joints(False, 0)[foot] * [1, 1, 0]

    def solid(points: Points) -> Array:
        last = blob(points, under_ankle + np.array([0.037, 0, 0.011]), (0.073, 0.025, 0.021), 2.6)
        collar = blob(points, under_ankle + np.array([0.004, 0, 0.03]), (0.033, 0.022, 0.031))
        return np.maximum(fuse(last, collar, 0.015), -points[2])

    low, high = under_ankle + np.array([[-0.06, -0.045, -0.011], [0.14, 0.045, 0.08]])
    return _rigid(surface(solid, low, high, 0.007, 110), foot, Material.SHOES)


@cache
def _hair(style: str) -> Piece:
    end = {"long": 0.79, "bob": 0.885, "ponytail": 0.84}[style]

    def solid(points: Points) -> Array:
        if style == "ponytail":
            return tube(points, (-0.055, 0, 0.96), (-0.082, 0, end), [0.014, 0.021, 0.017, 0.008])
        crown = blob(points, (0, 0, 0.952), (0.063, 0.054, 0.058))
        swept_back = points[0] + 0.35 * (0.9 - points[2]).clip(0), points[1], points[2]
        fall = blob(swept_back, (-0.022, 0, (end + 0.96) / 2), (0.042, 0.056, (0.98 - end) / 2), 2.6)
        face = blob(points, (0.058, 0, 0.903), (0.055, 0.04, 0.068))
        return np.maximum(fuse(crown, fall, 0.02), -face)

    vertices, faces = surface(solid, (-0.147, -0.08, 0.748), (0.093, 0.08, 1.028), 0.007, 260)
    on_head = ramp(0.8, 0.9, vertices[:, 2])
    return Piece(vertices, faces, _weights(len(vertices), {bone.HEAD: on_head, bone.CHEST: 1 - on_head}), Material.HAIR)


@cache
def _hat(style: str) -> Piece:
    def solid(points: Points) -> Array:
        crown = np.maximum(blob(points, (0.003, 0, 0.96), (0.067, 0.057, 0.056)), 0.956 - points[2])
        if style == "cap":
            return np.minimum(crown, blob(points, (0.058, 0, 0.964), (0.052, 0.042, 0.007), 3))
        flat = blob((points[0], points[1], np.zeros(1)), (0.003, 0, 0), (0.095, 0.088, 1))
        return np.minimum(crown, np.maximum(flat, np.abs(points[2] - 0.964) - 0.005))

    return _rigid(surface(solid, (-0.117, -0.11, 0.928), (0.123, 0.11, 1.038), 0.004, 180), bone.HEAD, Material.HAT)


@cache
def _bag(style: str) -> Piece:
    """Around the origin."""

    def solid(points: Points) -> Array:
        if style == "side":
            return blob(points, (0, 0, 0), (0.075, 0.022, 0.06), 4)
        pocket = blob(points, (-0.03, 0, -0.04), (0.028, 0.058, 0.055), 3)
        return fuse(blob(points, (0, 0, 0), (0.04, 0.078, 0.112), 3), pocket, 0.008)

    mesh = surface(solid, [-0.14] * 3, [0.14] * 3, 0.009, 100 if style == "side" else 200)
    return _rigid(mesh, bone.PELVIS if style == "side" else bone.CHEST, Material.BAG)


def _skirt(outfit: Outfit, hips: Array, waist: Array) -> Piece:
    def section(around: Array, z: float, ease: float) -> list[float]:
        return [z, around[:, 1].max() + ease, around[:, 0].max() + ease, around[:, 0].min() - ease]

    is_coat = outfit.top == "coat"
    band = section(waist, 0.61, 0.002) if is_coat else section(hips, 0.57, -0.022)
    sections = np.array([section(hips, _skirt_end(outfit), 0.02), section(hips, 0.5, 0.004), band])

    def solid(points: Points) -> Array:
        pleats = 0.004 * np.sin(9 * np.arctan2(points[1], points[0])) * ramp(0.5, 0.3, points[2])
        return loft(points, sections) + pleats

    vertices, faces = surface(solid, (-0.17, -0.19, 0.22), (0.19, 0.19, 0.64), 0.012, 420)
    on_legs, left = 0.85 * ramp(0.55, 0.33, vertices[:, 2]), ramp(-0.08, 0.08, vertices[:, 1])
    shares: dict[int, Array | float] = {
        bone.PELVIS: 1 - on_legs,
        bone.LEFT_THIGH: on_legs * left,
        bone.RIGHT_THIGH: on_legs * (1 - left),
    }
    return Piece(vertices, faces, _weights(len(vertices), shares), Material.TOP if is_coat else Material.BOTTOM)


def _under_hat(piece: Piece) -> Piece:
    """Presses the crown of the head or hair in, so that it cannot show through a hat."""
    pressed = 0.3 * ramp(0.955, 0.985, piece.vertices[:, 2:])
    return piece._replace(vertices=piece.vertices + pressed * (SKULL - piece.vertices))


def dress(outfit: Outfit) -> Iterator[Piece]:
    body = make_body(outfit.build)
    vertices = _clothed(outfit, body)
    head_and_hair = [Piece(vertices, body.faces, body.weights, Material.SKIN)]
    if outfit.hair != "short":
        head_and_hair.append(_hair(outfit.hair))
    if outfit.hat == "none":
        yield from head_and_hair
    else:
        yield from map(_under_hat, head_and_hair)
        yield _hat(outfit.hat)
    yield _shoe(bone.LEFT_FOOT)
    yield _shoe(bone.RIGHT_FOOT)

    trunk = vertices[arm_share(body.weights) < 0.2]
    hips, waist, chest = (
        trunk[np.abs(trunk[:, 2] - z) < reach] for z, reach in ((0.525, 0.045), (0.6, 0.03), (0.74, 0.06))
    )
    if outfit.bag != "none":
        on_back, on_hip = (chest[:, 0].min() - 0.028, 0, 0.70), (-0.03, hips[:, 1].max() + 0.014, 0.52)
        bag = _bag(outfit.bag)
        yield bag._replace(vertices=bag.vertices + (on_hip if outfit.bag == "side" else on_back))
    if outfit.skirted:
        yield _skirt(outfit, hips, waist)
