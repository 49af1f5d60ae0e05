"""Localization: the odometry frame's pose in the scene, from the robot's own map at first, then from fiducials."""

import math

import numpy as np

from eafg_core.execution.se2 import compose, inverse, near
from eafg_core.world.transforms import Array, Vector

_JITTER = 0.05
"""The most that a localization wanders under a robot at rest, in metres or radians."""
_LOST = 0.5
"""A marker and the localization that differ by more cannot both be right."""
_FIDUCIAL = 0.004**2
"""The variance of a pose from a marker."""
_DRIFT = 0.005**2
"""The variance that a metre or a radian of odometry adds."""


class SceneLocalizer:
    """`origin` is the odometry frame's pose in the scene. Only a call changes it, so it never shifts under an arm."""

    def __init__(self, scene_in_map: Vector) -> None:
        self._map_in_scene = inverse(scene_in_map)
        self.origin: Array = np.zeros(3)
        self._placed = False
        self._variance = math.inf

    @property
    def is_measured(self) -> bool:
        return self._variance < math.inf

    def update(self, odometry_in_map: Vector, base: Vector, *, driven: float = 0.0) -> None:
        """Take in tf's map to odom, with `base` by odometry, after a drive of so many metres and radians."""
        origin = near(compose(self._map_in_scene, odometry_in_map), self.origin)
        self._variance += _DRIFT * driven
        gap = _gap(compose(origin, base), compose(self.origin, base))
        if not self._placed or (gap > _LOST if self.is_measured else driven or gap > _JITTER):
            self.origin, self._placed, self._variance = origin, True, math.inf

    def refine(self, seen: Vector, base: Vector) -> bool:
        """A Kalman update: a fiducial puts the scene's origin at `seen`, not at zero. False for an outlier."""
        before = compose(self.origin, base)
        measured = compose(inverse(seen), before)
        if not _gap(measured, before) <= _LOST:
            return False
        gain = self._variance / (self._variance + _FIDUCIAL) if self.is_measured else 1.0
        self.origin = compose(before + gain * (measured - before), inverse(base))
        self._variance = gain * _FIDUCIAL
        return True


def _gap(a: Array, b: Array) -> float:
    return max(math.dist(a[:2], b[:2]), abs(a[2] - b[2]))
