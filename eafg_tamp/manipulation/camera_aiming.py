"""Aiming the camera: by the head, by the base or by the arm."""

import math
from functools import lru_cache

import numpy as np

from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.plans import Capture
from eafg_core.world.robot_description import OPTICAL
from eafg_core.world.transforms import Array, Transform, apply, azimuth_elevation, invert, transform, upright
from eafg_tamp.geometry.kinematics import ARM, BASE, HEAD, solve
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.manipulation.base_placement import Checker
from eafg_tamp.manipulation.carry_pose import random_arm
from eafg_tamp.manipulation.values import Carry, Motion, RawStep, Stance

_TRIES = 8


def aimed(model: RobotModel, q: Array, target: Array) -> Array:
    """The configuration that points the camera at `target`: by the pan-tilt head, or with none by the base."""
    q, (low, high) = q.copy(), model.chain.limits[:, HEAD]
    for _ in range(3):
        camera = model.camera(q)
        turn = azimuth_elevation(target - camera[:3, 3]) - azimuth_elevation(camera[:3, 2])
        error = (turn + math.pi) % math.tau - math.pi
        if model.description.aimed_by == "head":
            q[HEAD] = np.clip(q[HEAD] + _head_signs(model) * error, low, high)
        else:
            q[BASE][2] += error[0]
    return q


def aimed_by_arm(
    model: RobotModel, check: Checker, carry: Carry, stance: Stance, target: Array, rng: np.random.Generator
) -> Array | None:
    """IK for a wrist camera: a collision-free configuration that points it at `target`, if one is found.

    The picture is upright. A load that may not be tipped stays as it is carried, and is only turned.
    """
    folded, reach = carry.at(stance), model.description.spec.arm.reach
    camera = model.camera(folded)
    to_tool = invert(camera) @ model.tool(folded)
    shoulder = model.poses(folded)[model.chain.tool - len(folded[ARM]), :3, 3]
    for seed in random_arm(model, rng, _TRIES):
        bearing = azimuth_elevation(target - shoulder)[0] + rng.uniform(-0.6, 0.6)
        out, up = rng.uniform((0.25, -0.1), (0.7, 0.6)) * reach
        eye = shoulder + np.array([out * math.cos(bearing), out * math.sin(bearing), up])
        yaw, rise = azimuth_elevation(target - eye)
        if carry.hand.up is None:
            pose = transform(rpy=(0.0, -rise, yaw)) @ OPTICAL
        else:
            pose = upright(0.0, 0.0, 0.0, yaw - azimuth_elevation(camera[:3, 2])[0]) @ camera
        pose[:3, 3] = eye
        for start in (folded[ARM], seed):
            q = folded.copy()
            q[ARM] = start
            if solve(model.chain, q, pose @ to_tool, 48) and check.passes(q[None]):
                return q
    return None


def in_frustum(model: RobotModel, pose: Transform, points: Array, farthest: float = math.inf) -> Mask:
    """Which points fall within the image and the depth range of the camera at a pose."""
    camera = model.description.spec.camera
    x, y, z = apply(invert(pose), points).T
    half_width, half_height = (0.49 * pixels / camera.focal for pixels in camera.size)
    in_range = (z > camera.range[0] + 0.02) & (z < min(camera.range[1], farthest))
    return in_range & (np.abs(x) < half_width * z) & (np.abs(y) < half_height * z)


def glance(check: Checker, q: Array, looking: Array, capture: Capture) -> tuple[RawStep, ...] | None:
    """Turn the head or the base, take a frame and turn back. None when that would hit something."""
    turns = np.abs(looking - q)
    if not check.passes(np.linspace(q, looking, 2 + int(max(turns.max() / 0.05, turns[BASE].max() / 0.02)))):
        return None
    return RawStep(Motion(np.array([q, looking]))), RawStep(capture), RawStep(Motion(np.array([looking, q])))


@lru_cache(maxsize=4)
def _head_signs(model: RobotModel) -> Array:
    """The signs of the head's axes: +1 if the pan joint turns the camera left, and if the tilt joint turns it up."""
    nudged = model.rest.copy()
    nudged[HEAD] += 0.05
    return np.sign(azimuth_elevation(model.camera(nudged)[:3, 2]) - azimuth_elevation(model.camera(model.rest)[:3, 2]))
