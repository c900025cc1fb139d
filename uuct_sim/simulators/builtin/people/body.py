"""The undressed body of each build."""

from functools import cache
from typing import NamedTuple

import numpy as np

from uuct_sim.compiled import Array
from uuct_sim.simulators.builtin.people import skeleton as bone
from uuct_sim.simulators.builtin.people.shapes import Points, blob, fuse, loft, ramp, surface, tube

FACES = 2600
SKULL = np.array([0.003, 0, 0.948])

# Sections of the trunk: z, then half width, front and back, then what a woman's and a unit of fat add to those.
_TRUNK = np.array(
    [
        [0.475, 0.040, 0.020, -0.030, 0.000, 0.000, 0.000, 0.010, 0.005, -0.005],
        [0.510, 0.092, 0.048, -0.068, 0.011, 0.000, -0.007, 0.016, 0.016, -0.014],
        [0.560, 0.092, 0.056, -0.064, 0.007, -0.002, -0.004, 0.022, 0.034, -0.012],
        [0.620, 0.082, 0.058, -0.048, -0.008, -0.006, 0.004, 0.028, 0.044, -0.012],
        [0.680, 0.089, 0.064, -0.056, -0.010, -0.004, 0.005, 0.022, 0.030, -0.012],
        [0.735, 0.098, 0.068, -0.066, -0.011, 0.013, 0.008, 0.016, 0.020, -0.010],
        [0.790, 0.100, 0.048, -0.064, -0.010, -0.002, 0.006, 0.010, 0.008, -0.008],
        [0.822, 0.078, 0.024, -0.052, -0.008, 0.000, 0.004, 0.006, 0.004, -0.006],
        [0.850, 0.034, 0.012, -0.040, -0.003, 0.000, 0.003, 0.004, 0.002, -0.003],
    ]
)


class Build(NamedTuple):
    female: bool
    fat: float  # about -0.2 (lean) to 1


class Body(NamedTuple):
    vertices: Array
    faces: Array
    weights: Array  # [vertex][bone]
    joints: Array


class _Parts(NamedTuple):
    """Signed distances to each part. Limbs are the left ones, mirrored onto the right."""

    trunk: Array
    head: Array
    arm: Array
    forearm: Array
    hand: Array
    thigh: Array
    shank: Array


def _parts(points: Points, build: Build, joints: Array) -> _Parts:
    points = points[0], np.abs(points[1]), points[2]
    female, fat = build
    sections = np.column_stack([_TRUNK[:, 0], _TRUNK[:, 1:4] + female * _TRUNK[:, 4:7] + fat * _TRUNK[:, 7:]])
    arm_girth, leg_girth = 1 + 0.28 * fat - 0.09 * female, 1 + 0.2 * fat + 0.04 * female

    skull, jaw = (blob(points, SKULL, (0.056, 0.044, 0.052)), blob(points, (0.02, 0, 0.912), (0.037, 0.035, 0.044)))
    nose = blob(points, (0.058, 0, 0.918), (0.009, 0.007, 0.013))
    neck = tube(points, (-0.016, 0, 0.84), (-0.004, 0, 0.91), [0.031 * arm_girth**0.6])
    shoulder, elbow, wrist = joints[bone.LEFT_ARM : bone.LEFT_HAND + 1]
    hip, knee, ankle = joints[bone.LEFT_THIGH : bone.LEFT_FOOT + 1]
    fingertips = wrist + 0.082 * bone.ARM_DIRECTION + [0.006, -0.008, 0]
    return _Parts(
        trunk=loft(points, sections),
        head=fuse(fuse(fuse(skull, jaw, 0.015), nose, 0.008), neck, 0.012),
        arm=tube(points, shoulder, elbow, arm_girth * np.array([0.028, 0.027, 0.025, 0.021])),
        forearm=tube(points, elbow, wrist, arm_girth * np.array([0.022, 0.024, 0.019, 0.0145])),
        hand=tube(points, wrist, fingertips, [0.014, 0.02, 0.019, 0.011]),
        thigh=tube(points, hip, knee, leg_girth * np.array([0.049, 0.049, 0.044, 0.036, 0.031])),
        shank=tube(points, knee, ankle, leg_girth**0.7 * np.array([0.031, 0.034, 0.030, 0.022, 0.019])),
    )


def _skin_weights(vertices: Array, build: Build, joints: Array) -> Array:
    """A vertex follows the parts that it is nearest to."""
    distances = np.array(_parts(list(vertices.T), build, joints))
    pull = _Parts(*np.exp((distances.min(axis=0) - distances) / 0.006))
    left = ramp(-0.01, 0.01, vertices[:, 1])
    above_waist, above_ribs = ramp(0.54, 0.63, vertices[:, 2]), ramp(0.64, 0.73, vertices[:, 2])
    weights = np.zeros((bone.BONES, len(vertices)))
    weights[bone.PELVIS] = pull.trunk * (1 - above_waist)
    weights[bone.SPINE] = pull.trunk * (above_waist - above_ribs)
    weights[bone.CHEST] = pull.trunk * above_ribs
    weights[bone.HEAD] = pull.head
    limbs = {
        bone.LEFT_ARM: pull.arm,
        bone.LEFT_FOREARM: pull.forearm,
        bone.LEFT_HAND: pull.hand,
        bone.LEFT_THIGH: pull.thigh,
        bone.LEFT_SHANK: pull.shank,
    }
    for limb, strength in limbs.items():
        weights[limb], weights[limb + bone.TO_RIGHT] = strength * left, strength * (1 - left)
    return (weights / weights.sum(axis=0)).T


@cache
def make_body(build: Build) -> Body:
    joints = bone.rest_joints(*build)

    def solid(points: Points) -> Array:
        parts = _parts(points, build, joints)
        arms = np.minimum(np.minimum(parts.arm, parts.forearm), parts.hand)
        upper_body = fuse(fuse(parts.trunk, parts.head, 0.015), arms, 0.014)
        return fuse(upper_body, np.minimum(parts.thigh, parts.shank), 0.015)

    vertices, faces = surface(solid, (-0.11, -0.39, 0.01), (0.13, 0.39, 1.02), 0.008, FACES)
    return Body(vertices, faces, _skin_weights(vertices, build, joints), joints)
