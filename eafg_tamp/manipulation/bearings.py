"""From which sides an instance has been seen. Bearings are in radians about the z axis of its frame."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from eafg_core.randomness import keyed
from eafg_core.world.kinds import Kind
from eafg_core.world.transforms import Array, Transform, apply, invert, wrap
from eafg_core.world.views import View

_POINTS = 120
_HIDDEN = 0.1
"""A view with more of the outline hidden does not count as one of that side."""
_OFF_THE_SUPPORT = 0.008


def bearing_of(pose: Transform, eye: Array) -> float:
    x, y, _ = apply(invert(pose), eye)
    return math.atan2(y, x)


def novelty(views: Sequence[View], bearing: float, coarsest: float = math.inf) -> float:
    """The angle to the nearest unhidden view whose pixels span at most `coarsest` metres. A half turn with none."""
    good = (view for view in views if view.hidden <= _HIDDEN and view.pixel_size <= coarsest)
    return min((abs(wrap(bearing - view.bearing)) for view in good), default=math.pi)


@lru_cache(maxsize=64)
def outline_points(kind: Kind) -> Array:
    """Points all through a shape, out to its corners. A view that has them all in sight has its outline unhidden."""
    rng = keyed(0, "outline")
    a, b = kind.vertices[rng.integers(len(kind.vertices), size=(2, _POINTS))]
    points = a + (b - a) * rng.random((_POINTS, 1)) ** 2
    points[:, 2] = np.maximum(points[:, 2], _OFF_THE_SUPPORT)
    return points
