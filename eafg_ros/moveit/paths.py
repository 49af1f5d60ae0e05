"""Trajectory post-processing around MoveIt: interpolation, joint and velocity limits, unwrapping continuous joints."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from eafg_core.world.plans import Trajectory
from eafg_core.world.transforms import Array
from eafg_ros.moveit.protocol import Found, Limit

_STEP = 0.01
"""Radians or metres between checked rows, in any joint: a centimetre or so at the hand."""
_SLACK = 1e-4


def densified(rows: Array) -> Array:
    lines = (np.linspace(a, b, 1 + math.ceil(np.abs(b - a).max() / _STEP))[1:] for a, b in pairwise(rows))
    return np.vstack([rows[:1], *lines])


def beyond_limits(trajectory: Trajectory, limits: Mapping[str, Limit]) -> str:
    """The first joint that passes a limit, if any. One that has sagged beyond its limit may come back."""
    for name, column in zip(trajectory.joints, trajectory.positions.T, strict=True):
        lower, upper = min(limits[name].lower, column[0]), max(limits[name].upper, column[0])
        if column.min() < lower - _SLACK or column.max() > upper + _SLACK:
            return name
    return ""


def slowed(trajectory: Trajectory, limits: Mapping[str, Limit]) -> Trajectory:
    """The same path, at a pace that no joint's velocity limit forbids."""
    least = np.abs(np.diff(trajectory.positions, axis=0)) / [limits[name].velocity for name in trajectory.joints]
    haste = least.max(axis=1, initial=0.0) / np.maximum(np.diff(trajectory.times), 1e-6)
    return replace(trajectory, times=trajectory.times * haste.max(initial=1.0))


def unwound(found: Found, joints: Sequence[str], start: Array, limits: Mapping[str, Limit]) -> Trajectory:
    """MoveIt's path, with the whole turns put back at which the endless joints stand."""
    rows = np.array(found.rows)
    for column, name in enumerate(joints):
        if math.isinf(limits[name].upper):
            turns = round((start[column] - rows[0, column]) / math.tau)
            rows[:, column] = np.unwrap(rows[:, column]) + turns * math.tau
    return Trajectory(tuple(joints), rows, np.array(found.times))
