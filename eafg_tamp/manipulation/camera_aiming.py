"""Aiming the camera: by the head, by the base or by the arm."""

import math
from functools import lru_cache

import numpy as np

from eafg_core.world.plans import Capture
from eafg_core.world.robot import OPTICAL
from eafg_core.world.transforms import Array, invert, transform, upright
from eafg_tamp.geometry.kinematics import ARM, BASE, HEAD, solve
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.manipulation.base_placement import Check
from eafg_tamp.manipulation.carry_pose import random_arm
from eafg_tamp.manipulation.values import Carry, Motion, Piece, Stance

_TRIES = 8


def aimed(model: RobotModel, q: Array, target: Array) -> Array:
    """The configuration with the camera turned to a point: as far as the head can, or with none by the base."""
    q, (low, high) = q.copy(), model.chain.limits[:, HEAD]
    for _ in range(3):
        camera = model.camera(q)
        error = (_navigation(target - camera[:3, 3]) - _navigation(camera[:3, 2]) + math.pi) % math.tau - math.pi
        if model.description.aimed_by == "head":
            q[HEAD] = np.clip(q[HEAD] + _estimator(model) * error, low, high)
        else:
            q[BASE][2] += error[0]
    return q


def held_out(
    model: RobotModel, check: Check, carry: Carry, stance: Stance, target: Array, rng: np.random.Generator
) -> Array | None:
    """A free configuration in which the arm holds its camera toward a point, if one is found.

    The picture is upright. A load that may not be tipped stays as it is carried, and is only turned.
    """
    folded, reach = carry.at(stance), model.description.spec.arm.reach
    camera = model.camera(folded)
    to_tool = invert(camera) @ model.tool(folded)
    shoulder = model.poses(folded)[model.chain.tool - len(folded[ARM]), :3, 3]
    for seed in random_arm(model, rng, _TRIES):
        bearing = _navigation(target - shoulder)[0] + rng.uniform(-0.6, 0.6)
        out, up = rng.uniform((0.25, -0.1), (0.7, 0.6)) * reach
        eye = shoulder + np.array([out * math.cos(bearing), out * math.sin(bearing), up])
        yaw, rise = _navigation(target - eye)
        if carry.hand.up is None:
            pose = transform(rpy=(0.0, -rise, yaw)) @ OPTICAL
        else:
            pose = upright(0.0, 0.0, 0.0, yaw - _navigation(camera[:3, 2])[0]) @ camera
        pose[:3, 3] = eye
        for start in (folded[ARM], seed):
            q = folded.copy()
            q[ARM] = start
            if solve(model.chain, q, pose @ to_tool, 48) and check.passes(q[None]):
                return q
    return None


def glance(check: Check, q: Array, looking: Array, capture: Capture) -> tuple[Piece, ...] | None:
    """Turn the head or the base, take a frame and turn back. None when that would hit something."""
    turns = np.abs(looking - q)
    if not check.passes(np.linspace(q, looking, 2 + int(max(turns.max() / 0.05, turns[BASE].max() / 0.02)))):
        return None
    return Piece(Motion(np.array([q, looking]))), Piece(capture), Piece(Motion(np.array([looking, q])))


def _navigation(direction: Array) -> Array:
    x, y, z = direction
    return np.array([math.atan2(y, x), math.atan2(z, math.hypot(x, y))])


@lru_cache(maxsize=4)
def _estimator(model: RobotModel) -> Array:
    """Whether the pan joint turns the camera to the left, and the tilt joint up."""
    nudged = model.rest.copy()
    nudged[HEAD] += 0.05
    return np.sign(_navigation(model.camera(nudged)[:3, 2]) - _navigation(model.camera(model.rest)[:3, 2]))
