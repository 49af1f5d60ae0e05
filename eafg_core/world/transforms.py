"""Rigid transforms as 4x4 matrices. Metres and radians; the world's z points up."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]
Transform: TypeAlias = NDArray[np.float64]
Vector: TypeAlias = Sequence[float] | Array

_IDENTITY = np.eye(4)
"""To copy it is several times as quick as to make it."""


def transform(xyz: Vector = (0.0, 0.0, 0.0), rpy: Vector = (0.0, 0.0, 0.0)) -> Transform:
    """A pose from a position and fixed-axis roll, pitch and yaw, as in URDF."""
    (cr, sr), (cp, sp), (cy, sy) = ((math.cos(angle), math.sin(angle)) for angle in rpy)
    return np.array(
        [
            [cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr, xyz[0]],
            [sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr, xyz[1]],
            [-sp, cp * sr, cp * cr, xyz[2]],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )


def shift(x: float = 0.0, y: float = 0.0, z: float = 0.0) -> Transform:
    """A pure translation."""
    pose = _IDENTITY.copy()
    pose[0, 3], pose[1, 3], pose[2, 3] = x, y, z
    return pose


def upright(x: float, y: float, z: float, yaw: float) -> Transform:
    """A pose that is turned about the vertical only."""
    pose, cos, sin = shift(x, y, z), math.cos(yaw), math.sin(yaw)
    pose[0, 0], pose[0, 1], pose[1, 0], pose[1, 1] = cos, -sin, sin, cos
    return pose


def rotation(axis: Vector, angle: float) -> Transform:
    """A turn about a unit axis through the origin."""
    x, y, z = axis
    cross = np.array([[0.0, -z, y], [z, 0.0, -x], [-y, x, 0.0]])
    pose = np.eye(4)
    pose[:3, :3] += math.sin(angle) * cross + (1.0 - math.cos(angle)) * (cross @ cross)
    return pose


def invert(pose: Transform) -> Transform:
    """The inverse of a rigid transform."""
    inverse, turn = _IDENTITY.copy(), pose[:3, :3].T
    inverse[:3, :3], inverse[:3, 3] = turn, -turn @ pose[:3, 3]
    return inverse


def apply(pose: Transform, points: Array) -> Array:
    """Points, of shape (..., 3), moved by a pose."""
    return points @ pose[:3, :3].T + pose[:3, 3]


def yaw_of(pose: Transform) -> float:
    """The heading of a pose's x axis."""
    return math.atan2(pose[1, 0], pose[0, 0])


def tilt_of(pose: Transform) -> float:
    """The angle between a pose's z axis and the vertical."""
    return math.acos(min(1.0, max(-1.0, pose[2, 2])))


def wrap(angle: float) -> float:
    """The same angle between -pi and pi."""
    return (angle + math.pi) % math.tau - math.pi


def azimuth_elevation(direction: Array) -> Array:
    x, y, z = direction
    return np.array([math.atan2(y, x), math.atan2(z, math.hypot(x, y))])
