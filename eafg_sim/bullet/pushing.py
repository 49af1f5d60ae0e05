"""How a pushed object slides and turns on its support: quasi-statically, with an ellipsoidal limit surface."""

import math
from collections.abc import Sequence

import numpy as np

from eafg_core.world.kinds import Kind
from eafg_core.world.resting import UP, centre_of_mass, radius_of_gyration
from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Array, Transform, apply, rotation, shift
from eafg_sim.judge.friction import FRICTION
from eafg_sim.judge.rays import crossing

_STEADY = 0.02
"""Metres. The fingertips are about so broad."""


def is_steady(kind: Kind, pose: Transform, fingers: Sequence[Solid], point: Array, direction: Array) -> bool:
    """Whether a push cannot turn an object: it touches near the line through the centre of mass, or lies across it."""
    middle = np.append(apply(pose, centre_of_mass(kind))[:2], point[2])
    if abs(np.cross(point - middle, direction)[2]) <= _STEADY:
        return True
    own = [span[0] for solid in kind.body if (span := crossing(solid, pose, middle[None], direction))]
    behind = [span[1] for solid in fingers if (span := crossing(solid, np.eye(4), middle[None], direction))]
    return bool(own and behind) and min(own) - max(behind) <= _STEADY


def turned(kind: Kind, pose: Transform, point: Array, normal: Array, move: Array) -> Transform:
    """An object's motion in the world, when a finger that touches it at a point makes a small level move.

    `normal` points into the object.
    """
    middle = apply(pose, centre_of_mass(kind))
    # How the point moves as the object turns, for each radian.
    swing, radius = np.cross(UP, point - middle), radius_of_gyration(kind, pose)
    response, level = np.eye(3) + np.outer(swing, swing) / radius**2, np.append(normal[:2], 0.0)
    slide = np.linalg.solve(response, move)
    slant, cone = math.atan2(np.cross(level, slide)[2], level @ slide), math.atan(FRICTION)
    if abs(slant) > cone:
        # The finger slips, so the force is on the edge of the friction cone.
        edge = apply(rotation(UP, math.copysign(cone, slant)), level)
        slide = edge * (move @ level) / max(response @ edge @ level, 0.5 * edge @ level)
    turn = float(np.dot(swing, slide)) / radius**2
    return shift(*middle + slide) @ rotation(UP, turn) @ shift(*-middle)
