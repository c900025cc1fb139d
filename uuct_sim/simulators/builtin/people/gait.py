"""Poses a skeleton over its footprints.

The feet go where `scenario.footsteps` put them, rolling over heel and ball. The pelvis rides above them, the
legs are solved to reach, and trunk and arms swing with the phase of the gait.
"""

import cmath
import math
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from uuct_sim.compiled import Array, clamp, inlined, kernel, lean_kernel, lerp, smoothstep
from uuct_sim.scenario import footsteps
from uuct_sim.simulators.builtin.people import skeleton as bone
from uuct_sim.simulators.builtin.people.rotations import (
    DOWN,
    Quaternion,
    Vector,
    about_x,
    about_y,
    about_z,
    between,
    chain,
    inverse,
    length,
    minus,
    plus,
    rotate,
    times,
    vector_at,
)
from uuct_sim.simulators.builtin.people.wardrobe import choose

CURVE_STEPS = 200


def _sole_curve(degrees: list[float], toe_off: float) -> Array:
    """A cycle given in tenths, retimed so that its first half is the stance and its second half the swing."""
    spline = CubicSpline(np.linspace(0, 1, 11), np.radians(degrees + degrees[:1]), bc_type="periodic")
    return spline(np.interp(np.linspace(0, 1, CURVE_STEPS + 2), [0, 0.5, 1], [0, toe_off, 1]))


# The pitch of the sole, toes up, from the heel strike on. Approximate; after clinical gait curves.
WALKING_SOLE = _sole_curve([18, 1, 0, 0, -3, -18, -55, -62, -28, 6], toe_off=0.6)
JOGGING_SOLE = _sole_curve([10, 0, -3, -24, -56, -78, -82, -60, -24, 8], toe_off=0.35)

# Arms that do not swing, left then right: degrees of shoulder, elbow, twist and lift to the side.
HELD_ARMS = {
    "free": (None, None),
    "phone": (None, (8, 98, 32, 9)),
    "strap": ((-2, 135, 30, 12), None),
    "pockets": ((-17, 48, 38, 17), (-17, 48, 38, 17)),
}

MANNER = np.dtype(
    [
        ("lean", np.float64),  # radians
        ("nod", np.float64),
        ("glance", np.float64),  # how far the head turns
        ("arms_out", np.float64),
        ("swing", np.float64),  # of the arms; 1 is usual
        ("holding", np.float64, 2),  # 1 for an arm that is held still
        ("held", np.float64, (2, 4)),
        ("head_growth", np.float64),  # a child's head is larger for its stature
    ],
    align=True,
)


def draw_manner(rng: np.random.Generator, child: bool) -> tuple[object, ...]:
    """One entry of MANNER."""
    habit = choose(rng, {"free": 0.66, "phone": 0.15, "pockets": 0.12, "strap": 0.07})
    arms = HELD_ARMS[habit]
    return (
        rng.normal(0.02, 0.03),
        0.4 if habit == "phone" else 0.05,
        rng.uniform(0.1, 0.7),
        math.radians(rng.uniform(7, 10)),
        rng.uniform(0.6, 1.4),
        [arm is not None for arm in arms],
        np.radians([arm or (0, 0, 0, 0) for arm in arms]),
        0.25 * child,
    )


class Stride(NamedTuple):
    moving: float  # 0 standing, 1 walking or faster
    running: float  # 0 walking, 1 jogging
    size: float  # 1 for a usual step
    angle: float  # the phase, in radians


class Foot(NamedTuple):
    ankle: Vector
    rotation: Quaternion
    bearing: float  # 1 while on the ground, fading to 0 in mid-swing


@inlined
def _on_curve(curve: Array, share: float) -> float:
    place = share * (CURVE_STEPS + 1)
    index = min(int(place), CURVE_STEPS)
    return lerp(curve[index], curve[index + 1], place - index)


@lean_kernel
def _place_foot(walker: np.void, side: int, stride: Stride) -> Foot:
    """In the walker's own frame and statures."""
    phase, toe_off = footsteps.foot_phase(walker["phase"], side), walker["toe_off"][side]
    swing = footsteps.swing_progress(phase, toe_off)
    share = 0.5 * (min(phase / toe_off, 1.0) + swing)
    walking_pitch = stride.moving * stride.size * _on_curve(WALKING_SOLE, share)
    pitch = lerp(walking_pitch, _on_curve(JOGGING_SOLE, share), stride.running)
    yaw = about_z(walker["heading"] - walker["foot_heading"][side])
    rotation = chain(yaw, about_y(-pitch))

    # The heel or the ball stays where it would be if the foot lay flat on its print.
    pivot = bone.HEEL if pitch > 0 else bone.BALL
    from_print = plus(rotate(yaw, (pivot, 0.0, 0.0)), rotate(rotation, (-pivot, 0.0, bone.ANKLE_HEIGHT)))
    offset = (walker["footprint"][side] - walker["place"]) * cmath.rect(1 / walker["stature"], -walker["heading"])
    clearance = 0.016 * math.sin(math.pi * swing) + 0.1 * stride.running * math.sin(math.pi * swing**0.62) ** 2
    bearing = max(smoothstep(0.25, 0.0, swing), smoothstep(0.6, 1.0, swing))
    return Foot(plus(from_print, (offset.real, -offset.imag, clearance)), rotation, bearing)


@inlined
def _segment(joints: Array, upper: int) -> Vector:
    """A limb's bone at rest, from its joint to the next."""
    return minus(vector_at(joints, upper + 1), vector_at(joints, upper))


@inlined
def _store(rotations: Array, which: int, rotation: Quaternion) -> None:
    for part in range(4):
        rotations[which, part] = rotation[part]


@inlined
def _stored(rotations: Array, which: int) -> Quaternion:
    return rotations[which, 0], rotations[which, 1], rotations[which, 2], rotations[which, 3]


@lean_kernel
def _pose_trunk(walker: np.void, manner: np.void, stride: Stride, rotations: Array) -> float:
    """Returns how far the pelvis sways to the left."""
    moving, running, _, angle = stride
    time, own = walker["clock"], math.tau * walker["quirk"]
    weight_shift = (1 - moving) * math.sin(0.35 * time + own)
    twist = moving * math.radians(5) * math.cos(angle)
    lean = manner["lean"] + 0.03 * moving + 0.12 * running
    tilt = 0.05 * moving * math.sin(angle + 0.6) + 0.04 * weight_shift
    _store(rotations, bone.PELVIS, chain(chain(about_z(-twist), about_x(tilt)), about_y(0.4 * lean)))
    _store(rotations, bone.SPINE, about_y(lean))
    shoulders = chain(about_z(twist * (0.8 + 1.4 * running)), about_y(lean))
    _store(rotations, bone.CHEST, chain(shoulders, about_x(-0.03 * weight_shift)))
    glance = manner["glance"] * (1.3 - moving) * math.sin(0.4 * time + 3 * own)
    _store(rotations, bone.HEAD, chain(about_z(glance), about_y(lerp(manner["nod"], 0.05, running))))
    return 0.0105 * moving * (1 - 0.6 * running) * math.sin(angle) + 0.018 * weight_shift


@lean_kernel
def _pose_arm(manner: np.void, joints: Array, side: int, stride: Stride, rotations: Array) -> None:
    moving, running, size, angle = stride
    left, arm = 1 - 2 * side, bone.LEFT_ARM + bone.TO_RIGHT * side
    forward = -left * math.cos(angle) * moving  # against the leg of the same side
    holding, held = manner["holding"][side] * (1 - running), manner["held"][side]
    swing = forward * lerp(17 * size * manner["swing"], 28.0, running)
    shoulder = lerp(math.radians(swing - 4 - 12 * running), held[0], holding)
    elbow = lerp(math.radians(14 + 9 * moving + 11 * forward + 66 * running), held[1], holding)
    twist = lerp(math.radians(12 + 10 * running), held[2], holding)
    out = lerp(manner["arms_out"] + math.radians(4) * running, held[3], holding)

    upper = chain(chain(_stored(rotations, bone.CHEST), about_x(left * out)), about_y(-shoulder))
    lower = chain(chain(upper, about_z(-left * twist)), about_y(-elbow))
    hanging = between(_segment(joints, arm), DOWN)  # the arm is straight at rest
    _store(rotations, arm, chain(upper, hanging))
    _store(rotations, arm + 1, chain(lower, hanging))
    _store(rotations, arm + 2, chain(lower, hanging))


@lean_kernel
def _pose_leg(joints: Array, side: int, hip: Vector, foot: Foot, rotations: Array) -> None:
    leg = bone.LEFT_THIGH + bone.TO_RIGHT * side
    thigh, shank = _segment(joints, leg), _segment(joints, leg + 1)
    upper, lower, way = length(thigh), length(shank), minus(foot.ankle, hip)
    reach = clamp(length(way), 0.1, upper + lower)
    # The law of cosines gives how far each bone lies from the line between hip and ankle.
    thigh_angle = math.acos(clamp((upper**2 + reach**2 - lower**2) / (2 * upper * reach), -1.0, 1.0))
    shank_angle = math.acos(clamp((lower**2 + reach**2 - upper**2) / (2 * lower * reach), -1.0, 1.0))
    line = between(DOWN, way)
    _store(rotations, leg, chain(chain(line, about_y(-thigh_angle)), between(thigh, DOWN)))
    _store(rotations, leg + 1, chain(chain(line, about_y(shank_angle)), between(shank, DOWN)))
    _store(rotations, leg + 2, foot.rotation)


@lean_kernel
def _pose(walker: np.void, manner: np.void, joints: Array, rotations: Array) -> Vector:
    """Fill in every bone's rotation in the walker's own frame. Returns where the pelvis is."""
    speed, stature = abs(walker["velocity"]), walker["stature"]
    size = min(speed / footsteps.cadence(speed, stature) / (0.8 * stature), 1.15)
    stride = Stride(footsteps.moving_share(speed), footsteps.running_share(speed), size, math.tau * walker["phase"])
    moving, running, _, angle = stride
    sway = _pose_trunk(walker, manner, stride, rotations)

    leg_length = length(_segment(joints, bone.LEFT_THIGH)) + length(_segment(joints, bone.LEFT_SHANK))
    # A walker is highest over the standing leg, and a runner lowest.
    bounce = lerp(
        0.008 * size * math.cos(2 * angle - 1.2 * math.pi), -0.02 * math.cos(2 * angle - 0.68 * math.pi), running
    )
    height = bone.ANKLE_HEIGHT + leg_length * (0.997 - 0.013 * size - 0.02 * running) + moving * bounce
    pelvis_rotation, rest = _stored(rotations, bone.PELVIS), vector_at(joints, bone.PELVIS)
    left_hip = rotate(pelvis_rotation, minus(vector_at(joints, bone.LEFT_THIGH), rest))
    right_hip = rotate(pelvis_rotation, minus(vector_at(joints, bone.RIGHT_THIGH), rest))
    pelvis = minus((0.008, sway, height), times(plus(left_hip, right_hip), 0.5))

    hips, feet = (left_hip, right_hip), (_place_foot(walker, 0, stride), _place_foot(walker, 1, stride))
    for side in range(2):  # the pelvis sinks rather than let a foot leave its print
        x, y, z = minus(feet[side].ankle, plus(pelvis, hips[side]))
        reach_down = math.sqrt(max((0.998 * leg_length) ** 2 - x * x - y * y, 0.0))
        pelvis = plus(pelvis, times(DOWN, feet[side].bearing * clamp(-z - reach_down, 0.0, 0.15)))
    for side in range(2):
        _pose_leg(joints, side, plus(pelvis, hips[side]), feet[side], rotations)
        _pose_arm(manner, joints, side, stride, rotations)
    return pelvis


@kernel
def pose_people(walkers: Array, origin: complex, joints: Array, manners: Array) -> Array:
    """[person][bone]: 3x4 matrices from the mesh at rest to metres from `origin`, with y left and z up."""
    matrices = np.empty((len(walkers), bone.BONES, 3, 4), np.float32)
    rotations, places = np.empty((bone.BONES, 4)), np.empty((bone.BONES, 3))
    for person in range(len(walkers)):
        walker, rest = walkers[person], joints[person]
        place = _pose(walker, manners[person], rest, rotations)
        facing, stature, offset = (inverse(about_z(walker["heading"])), walker["stature"], walker["place"] - origin)
        for which in range(bone.BONES):
            parent = bone.PARENTS[which]
            if which != bone.PELVIS:
                link = minus(vector_at(rest, which), vector_at(rest, parent))
                place = plus(vector_at(places, parent), rotate(_stored(rotations, parent), link))
            places[which, 0], places[which, 1], places[which, 2] = place

            rotation = chain(facing, _stored(rotations, which))
            size = 1 + manners[person]["head_growth"] * (which == bone.HEAD)
            shift = times(minus(rotate(facing, place), rotate(rotation, times(vector_at(rest, which), size))), stature)
            columns = (
                rotate(rotation, (size * stature, 0.0, 0.0)),
                rotate(rotation, (0.0, size * stature, 0.0)),
                rotate(rotation, (0.0, 0.0, size * stature)),
                plus(shift, (offset.real, -offset.imag, walker["lift"])),
            )
            for column in range(4):
                for row in range(3):
                    matrices[person, which, row, column] = columns[column][row]
    return matrices
