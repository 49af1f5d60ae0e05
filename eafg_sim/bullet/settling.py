"""Quasi-static settling of a released object: it falls straight down, and slides off what cannot support it."""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, QhullError

from eafg_core.world.kinds import Kind
from eafg_core.world.resting import toppled
from eafg_core.world.state import SPILLING
from eafg_core.world.transforms import Array, Transform, apply, shift, tilt_of, upright, yaw_of
from eafg_sim.bodies import Bodies, Body
from eafg_sim.bullet.engine import Hit, NarrowPhase

_DOWN = np.array([0.0, 0.0, -1.0])
_LONGEST_FALL = 5.0
_SIDEWAYS = [np.array([math.cos(angle), math.sin(angle), 0.0]) for angle in np.arange(12) * math.tau / 12]
_SLIDES = (0.01, 0.02, 0.03, 0.045, 0.06, 0.08, 0.11, 0.15, 0.2, 0.3, 0.45)
_HOP = 0.002
"""A sliding object is lifted so much, to clear the facets of what it lies on."""


class Fall:
    """One object's fall among the bodies as they stand in `poses`, which is left as it was."""

    def __init__(self, engine: NarrowPhase, bodies: Bodies, poses: Array, body: Body, ignored: list[Body]) -> None:
        self._engine, self._bodies, self._poses, self._body = engine, bodies, poses, body
        self._kind: Kind = bodies.map.kinds[body.kind]
        self._parts: NDArray[np.bool_] = bodies.mask([body])
        self._obstacles: NDArray[np.bool_] = ~bodies.mask(ignored)

    def resting_pose(self) -> Transform:
        start = self._pose.copy()
        for _ in range(40):
            hits = self._cast(np.zeros(3), _DOWN, _LONGEST_FALL)
            if not hits:
                break
            self._pose[2, 3] -= hits[0].distance
            if not self._lie_flat() and (self._is_carried_by(hits) or not self._slide_off()):
                break
        end = self._pose.copy()
        self._pose[:] = start
        return end

    @property
    def _pose(self) -> Transform:
        return self._poses[self._body.index]

    def _cast(self, offset: Array, direction: Array, limit: float) -> list[Hit]:
        return self._engine.cast(self._parts, self._obstacles, offset, direction, limit)

    def _centre(self, pose: Transform) -> Array:
        return apply(pose, np.array([0.0, 0.0, self._kind.size[2] / 2]))

    def _lie_flat(self) -> bool:
        """Turn a tilted object onto the side that it would come to rest on, if it has the room."""
        tilted, kind = self._pose.copy(), self._kind
        level = upright(0.0, 0.0, 0.0, yaw_of(tilted)) if tilt_of(tilted) <= SPILLING else toppled(kind, tilted)
        if np.abs(level[2, :3] - tilted[2, :3]).max() < 1e-4:
            return False
        x, y, _ = self._centre(tilted) - self._centre(level)
        lowest = apply(tilted, kind.vertices)[:, 2].min() - apply(level, kind.vertices)[:, 2].min()
        for rise in (0.0, 0.005, 0.02):
            self._pose[:] = shift(x, y, lowest + rise) @ level
            if not self._engine.penetrates(self._parts, self._obstacles):
                return True
        self._pose[:] = tilted
        return False

    def _is_carried_by(self, hits: list[Hit]) -> bool:
        """Whether its centre is over the support polygon of the parts that it touches."""
        tops = [np.empty((0, 2))]
        for body, solid in (self._bodies.parts[part] for part in {hit.part for hit in hits}):
            corners = apply(self._poses[body.index], solid.vertices)
            if body.role != "link":
                tops.append(corners[corners[:, 2] > corners[:, 2].max() - 0.001, :2])
        try:
            edges = ConvexHull(np.vstack(tops)).equations
        except (QhullError, ValueError):
            return False
        return bool((edges[:, :2] @ self._centre(self._pose)[:2] + edges[:, 2]).max() <= 0)

    def _slide_off(self) -> bool:
        """Move sideways to the nearest place from which it falls farther, if there is one."""
        lift = -_DOWN * _HOP
        walls = [self._cast(lift, direction, _SLIDES[-1]) for direction in _SIDEWAYS]
        ways = [(d, hits[0].distance if hits else math.inf) for d, hits in zip(_SIDEWAYS, walls, strict=True)]
        for nearer, slide in zip((0.0, *_SLIDES), _SLIDES, strict=False):
            offsets = [lift + direction * min(slide, room) for direction, room in ways if room > nearer]
            falls = [next((h.distance for h in self._cast(o, _DOWN, _LONGEST_FALL)), 0.0) for o in offsets]
            if falls and max(falls) > 2 * _HOP:
                self._pose[:3, 3] += offsets[int(np.argmax(falls))]
                return True
        return False
