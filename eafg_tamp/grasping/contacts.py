"""The planner's contact model: where closing pads meet a shape, and whether friction holds it. Metres and newtons."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from eafg_core.jit import compiled
from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.world.kinds import Kind
from eafg_core.world.resting import GRAVITY, centre_of_mass
from eafg_core.world.transforms import Array, Transform, apply
from eafg_tamp.geometry.kinematics import Indices
from eafg_tamp.geometry.model import RobotModel

_FRICTION, _SQUEEZE = 0.55, 80.0
"""Less friction than rubber has, so that a grasp survives an error in the pose."""
CONE = math.cos(math.atan(_FRICTION))
_PAD_RIM, _PAD_GIVE, _PATCH = 0.002, 0.003, 0.005


class Crossings(NamedTuple):
    """For each line and each solid: how far along it enters and leaves, and by which of the shape's planes."""

    enters: Array
    leaves: Array
    entry_planes: Indices
    exit_planes: Indices


def crossings(kind: Kind, origins: Array, directions: Array) -> Crossings:
    """A line that misses a solid enters it at infinity, and leaves at minus infinity."""
    shape = shape_of(kind.solids)
    directions = np.array(np.broadcast_to(directions, origins.shape), order="C")
    return Crossings(*_crossings(shape.planes, shape.starts, np.ascontiguousarray(origins), directions))


def holds(model: RobotModel, kind: Kind, tool: Transform, width: float) -> bool:
    """Whether pads that close to about `width` pinch opposite faces that may be gripped, and bear the shape's weight.

    `tool` is in the shape's frame, in which z is up.
    """
    origins, across = apply(tool, _pad_points(model, round(width, 3))), tool[:3, 1]
    enters, leaves, entry_planes, exit_planes = crossings(kind, origins, across)
    # What is beyond the fingers, such as a mug's other side, does not count.
    between = (enters < width / 2 + 0.005) & (leaves > -width / 2 - 0.005)
    if not between.any():
        return False
    normals, lines = shape_of(kind.solids).planes[:, :3], np.arange(len(origins))
    grippable, firm = np.array([solid.grip for solid in kind.body]), np.ones(len(origins), np.bool_)
    slack = np.zeros(len(origins))
    for reaches, planes in ((-enters, entry_planes), (leaves, exit_planes)):
        short = reaches[between].max() - np.where(between & grippable, reaches, -np.inf)
        first = short.argmin(axis=1)
        slack += short[lines, first]
        firm &= (np.abs(normals[planes[lines, first]] @ across) >= CONE) & (short.min() < 1e-4)
    if not (firm := firm & (slack <= _PAD_GIVE)).any():
        return False
    weight, lever = GRAVITY * kind.mass, centre_of_mass(kind) - origins[firm].mean(axis=0)
    twist = weight * (lever[0] * across[1] - lever[1] * across[0])
    return math.hypot(weight, twist / _PATCH) <= 2 * _FRICTION * _SQUEEZE and weight * abs(across[2]) < _SQUEEZE


@lru_cache(maxsize=256)
def _pad_points(model: RobotModel, width: float) -> Array:
    """A lattice over a pad's face, in the plane midway between the pads."""
    corners = model.hand(width, pads=True).points
    low, high = corners.min(axis=0) + _PAD_RIM, corners.max(axis=0) - _PAD_RIM
    lattice = np.meshgrid(np.linspace(low[0], high[0], 14), [0.0], np.linspace(low[2], high[2], 3))
    return np.stack(lattice, axis=-1).reshape(-1, 3)


@compiled
def _crossings(planes: Array, starts: Indices, origins: Array, ways: Array) -> tuple[Array, Array, Indices, Indices]:
    size = (len(origins), len(starts) - 1)
    enters, leaves = np.full(size, np.inf), np.full(size, -np.inf)
    entry_planes, exit_planes = np.zeros(size, np.int64), np.zeros(size, np.int64)
    for i in range(size[0]):
        for s in range(size[1]):
            near, far = -np.inf, np.inf
            for p in range(starts[s], starts[s + 1]):
                rate, beyond = 0.0, planes[p, 3]
                for axis in range(3):
                    rate += planes[p, axis] * ways[i, axis]
                    beyond += planes[p, axis] * origins[i, axis]
                if abs(rate) < 1e-9:
                    far = far if beyond <= 0.0 else -np.inf
                elif rate < 0.0 and -beyond / rate > near:
                    near, entry_planes[i, s] = -beyond / rate, p
                elif rate > 0.0 and -beyond / rate < far:
                    far, exit_planes[i, s] = -beyond / rate, p
                if near >= far:
                    break
            if near < far:
                enters[i, s], leaves[i, s] = near, far
    return enters, leaves, entry_planes, exit_planes
