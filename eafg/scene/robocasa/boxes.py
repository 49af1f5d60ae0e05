"""Upright boxes that may be turned, and cutting one by another. Lengths are in metres."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from eafg_core.world.transforms import Array, Vector, apply, upright

X, Y, Z = range(3)
TOUCH = 0.004
"""Boxes that overlap by less only touch."""


@dataclass(frozen=True, eq=False)
class Box:
    """Its corners are in the world's frame turned by `yaw`, where its front is at the least y."""

    low: Array
    high: Array
    yaw: float = 0.0
    """Radians."""

    @staticmethod
    def around(centre: Vector, size: Vector, yaw: float = 0.0) -> "Box":
        """`centre` is in the world."""
        middle, half = apply(upright(0.0, 0.0, 0.0, -yaw), np.array(centre)), np.array(size) / 2
        return Box(middle - half, middle + half, yaw)

    @property
    def size(self) -> Array:
        return self.high - self.low

    @property
    def volume(self) -> float:
        return float(np.maximum(self.size, 0.0).prod())

    @property
    def front(self) -> Array:
        """The middle of its lower front edge, in the world."""
        own = np.array([(self.low[X] + self.high[X]) / 2, self.low[Y], self.low[Z]])
        return apply(upright(0.0, 0.0, 0.0, self.yaw), own)

    @cached_property
    def _turned(self) -> dict[float, "Box"]:
        return {self.yaw: self}

    def seen_at(self, yaw: float) -> "Box":
        """The least box around it that is turned by `yaw`."""
        if yaw not in self._turned:
            corners = np.array(list(product(*zip(self.low, self.high, strict=True))))
            corners = apply(upright(0.0, 0.0, 0.0, self.yaw - yaw), corners)
            self._turned[yaw] = Box(corners.min(axis=0), corners.max(axis=0), yaw)
        return self._turned[yaw]

    def spanning(self, axis: int, low: float | None = None, high: float | None = None) -> "Box":
        """The same, with other limits along one axis."""
        new_low, new_high = self.low.copy(), self.high.copy()
        new_low[axis], new_high[axis] = (
            self.low[axis] if low is None else low,
            self.high[axis] if high is None else high,
        )
        return Box(new_low, new_high, self.yaw)

    def common(self, other: "Box") -> "Box":
        """What it shares with the bounds of another. A size is negative where they are apart."""
        other = other.seen_at(self.yaw)
        return Box(np.maximum(self.low, other.low), np.minimum(self.high, other.high), self.yaw)

    def overlaps(self, other: "Box") -> bool:
        if self.low[Z] + TOUCH >= other.high[Z] or other.low[Z] + TOUCH >= self.high[Z]:
            return False
        return bool(self.common(other).size.min() > TOUCH and other.common(self).size.min() > TOUCH)

    def trimmed(self, other: "Box") -> "Box":
        """The most of it that is clear of another when one face is moved in. That may have no volume."""
        common = self.common(other)
        sides = [self.spanning(axis, high=common.low[axis]) for axis in (X, Y, Z)]
        sides += [self.spanning(axis, low=common.high[axis]) for axis in (X, Y, Z)]
        return max(sides, key=lambda box: box.volume)

    def without(self, other: "Box") -> list["Box"]:
        """What is left when another is cut out: the parts beside it first, then before and behind, under and over."""
        if not self.overlaps(other):
            return [self]
        common, rest, parts = self.common(other), self, list[Box]()
        for axis in X, Y, Z:
            parts += [rest.spanning(axis, high=common.low[axis]), rest.spanning(axis, low=common.high[axis])]
            rest = rest.spanning(axis, common.low[axis], common.high[axis])
        return [part for part in parts if part.size.min() > TOUCH]


def squared(yaw: float) -> float:
    """An angle from -pi to pi. One that is within half a degree of a right angle was meant as that."""
    nearest = round(yaw / (math.pi / 2)) * math.pi / 2
    return math.remainder(nearest if abs(yaw - nearest) < math.radians(0.5) else yaw, math.tau) + 0.0
