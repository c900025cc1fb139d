"""The sixteen bones. Each is named after its body part and starts at that part's upper joint."""

import math

import numpy as np

from uuct_sim.compiled import Array

PELVIS, SPINE, CHEST, HEAD = range(4)
LEFT_ARM, LEFT_FOREARM, LEFT_HAND, RIGHT_ARM, RIGHT_FOREARM, RIGHT_HAND = range(4, 10)
LEFT_THIGH, LEFT_SHANK, LEFT_FOOT, RIGHT_THIGH, RIGHT_SHANK, RIGHT_FOOT = range(10, 16)
BONES = 16
TO_RIGHT = 3  # from a left limb's bone to the right one's
PARENTS = np.array(
    [
        *(-1, PELVIS, SPINE, CHEST),
        *(CHEST, LEFT_ARM, LEFT_FOREARM, CHEST, RIGHT_ARM, RIGHT_FOREARM),
        *(PELVIS, LEFT_THIGH, LEFT_SHANK, PELVIS, RIGHT_THIGH, RIGHT_SHANK),
    ]
)

# Bodies are built with their arms out, or the arms would fuse with the trunk.
ARM_DIRECTION = np.array([0, math.sin(math.radians(35)), -math.cos(math.radians(35))])
ANKLE_HEIGHT = 0.042
HEEL, BALL = -0.035, 0.085  # the points that a foot rolls over, along x from the ankle


def rest_joints(female: bool, fat: float) -> Array:
    shoulder = np.array([-0.006, (0.086 if female else 0.096) + 0.006 * fat, 0.797])
    trunk = [[0, 0, 0.54], [-0.005, 0, 0.61], [-0.008, 0, 0.70], [-0.012, 0, 0.848]]
    arm = shoulder + np.outer([0, 0.172, 0.318], ARM_DIRECTION)
    leg = np.array([[0, 0.05, 0.525], [0.004, 0.06, 0.285], [-0.008, 0.068, ANKLE_HEIGHT]])
    mirror = np.array([1, -1, 1])
    return np.vstack([trunk, arm, arm * mirror, leg, leg * mirror])
