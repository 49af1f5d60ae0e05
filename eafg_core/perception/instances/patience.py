"""A detector may yet recognise what it has missed, so unexplained depth waits before it becomes an instance."""

import math
from dataclasses import dataclass, field

from eafg_core.perception.frame import Frame
from eafg_core.world.transforms import Array

_SAME_PLACE, _ELSEWHERE, _NEAR = 0.06, 0.1, 1.7
"""Metres: between two sightings of one thing, between two viewpoints, and from a viewpoint that counts."""
_WITH_LABELS, _WITH_MARKERS = 2, 3
_SAME_VIEW = 1 / 3
"""What another look from the same viewpoint counts for."""


@dataclass(eq=False)
class Patience:
    _sightings: list[tuple[Array, Array, float]] = field(default_factory=list)
    """The middle of what was unexplained, the eye, and what that counted for."""

    def has_run_out(self, frame: Frame, points: Array) -> bool:
        """Count a sighting of some points, and tell whether there have been enough."""
        middle, eye = points.mean(axis=0), frame.pose[:3, 3]
        before = [each for each in self._sightings if math.dist(each[0], middle) <= _SAME_PLACE]
        is_new = math.dist(eye, middle) <= _NEAR and all(math.dist(e, eye) >= _ELSEWHERE for _, e, _ in before)
        self._sightings.append((middle, eye, 1.0 if is_new else _SAME_VIEW))
        weight = self._sightings[-1][2] + sum(each[2] for each in before)
        return weight >= (_WITH_MARKERS if frame.labels is None else _WITH_LABELS) - 1e-9
