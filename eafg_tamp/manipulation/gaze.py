"""Aiming the head."""

import math
from functools import lru_cache

import numpy as np

from eafg_core.world.plans import Capture
from eafg_core.world.transforms import Array
from eafg_tamp.geometry.kinematics import HEAD
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.manipulation.stances import Check
from eafg_tamp.manipulation.values import Motion, Piece


def aimed(model: RobotModel, q: Array, target: Array) -> Array:
    """The configuration with the camera turned to a point, as far as the head's limits allow."""
    q, (low, high) = q.copy(), model.chain.limits[:, HEAD]
    for _ in range(3):
        camera = model.camera(q)
        error = _bearings(target - camera[:3, 3]) - _bearings(camera[:3, 2])
        q[HEAD] = np.clip(q[HEAD] + _senses(model) * ((error + math.pi) % math.tau - math.pi), low, high)
    return q


def glance(check: Check, q: Array, looking: Array, capture: Capture) -> tuple[Piece, ...] | None:
    """Turn the head, take a frame and turn it back. None when the head would hit something."""
    if not check.passes(np.linspace(q, looking, 2 + int(np.abs(looking - q).max() / 0.05))):
        return None
    return Piece(Motion(np.array([q, looking]))), Piece(capture), Piece(Motion(np.array([looking, q])))


def _bearings(direction: Array) -> Array:
    x, y, z = direction
    return np.array([math.atan2(y, x), math.atan2(z, math.hypot(x, y))])


@lru_cache(maxsize=4)
def _senses(model: RobotModel) -> Array:
    """Whether the pan joint turns the camera to the left, and the tilt joint up."""
    nudged = model.rest.copy()
    nudged[HEAD] += 0.05
    return np.sign(_bearings(model.camera(nudged)[:3, 2]) - _bearings(model.camera(model.rest)[:3, 2]))
