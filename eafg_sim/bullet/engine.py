"""The narrow phase: Bullet's closest point queries, for penetration depths and shape casts, in metres."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from pybullet_utils.transformations import quaternion_from_matrix

from eafg_core.world.transforms import Array, Vector
from eafg_sim.bodies import Bodies, Body
from eafg_sim.bullet.broadphase import Broadphase
from eafg_sim.bullet.client import pybullet
from eafg_sim.judge.collisions import GRAZE, Overlaps

_MARGINS = 0.002
"""Bullet's collision margin of 1 mm, for each of two hulls."""
_TOUCH = 0.0002
"""The gap at which a cast ends. At no gap at all Bullet's normals are noisy."""
_NO_GAP, _ASIDE = 1e-6, _TOUCH * np.array([0.3, 0.5, 0.8])
"""So parts that start out touching get their normal from a little aside, along no face that furniture has."""
_HORIZON = 0.2


@dataclass(frozen=True, eq=False)
class Hit:
    distance: float
    part: int
    """The index of the part that is hit."""
    normal: Array
    """The contact normal, out of that part."""
    point: Array
    """Where that part is touched."""


class NarrowPhase:
    """Collision queries. Each part is a collision shape, posed with each query: Bullet holds no other state."""

    def __init__(self, bodies: Bodies, poses: Array, watched: NDArray[np.bool_]) -> None:
        """`poses` is read anew at each query. `watched` says which pairs of parts can collide."""
        self._bodies, self._poses, self._watched = bodies, poses, watched
        self._owners: list[int] = bodies.owners.tolist()
        self._client = pybullet.connect(pybullet.DIRECT)
        self._shapes = [
            pybullet.createCollisionShape(
                pybullet.GEOM_MESH, vertices=solid.vertices.tolist(), physicsClientId=self._client
            )
            for _, solid in bodies.parts
        ]
        self._broadphase = Broadphase(bodies)
        self._overlapping: set[tuple[int, int]] = set()

    def close(self) -> None:
        pybullet.disconnect(self._client)

    def watch(self, watched: NDArray[np.bool_]) -> None:
        self._watched = watched
        self._overlapping = {pair for pair in self._overlapping if watched[pair]}
        self._broadphase.forget()

    def part(self, some: NDArray[np.bool_], others: NDArray[np.bool_]) -> None:
        """These parts have been moved off those, so an overlap of theirs must again be deeper than `GRAZE`."""
        self._overlapping = {(a, b) for a, b in self._overlapping if not (some[a] and others[b])}

    def overlaps(self) -> Overlaps:
        """The penetration depths of watched bodies that overlap by more than `GRAZE`, or did and still touch."""
        self._broadphase.update(self._poses)
        gaps = {}
        for a, b, slot in self._broadphase.candidates(self._watched):
            gaps[a, b] = self._gap(a, b)[0]
            self._broadphase.remember(slot, gaps[a, b] + GRAZE)
        for pair in self._overlapping - gaps.keys():
            gaps[pair] = self._gap(*pair)[0]
        self._overlapping = {pair for pair, gap in gaps.items() if gap < (0 if pair in self._overlapping else -GRAZE)}
        found: dict[tuple[Body, Body], float] = {}
        for a, b in sorted(self._overlapping):
            bodies = self._bodies.parts[a][0], self._bodies.parts[b][0]
            found[bodies] = max(found.get(bodies, 0.0), -gaps[a, b])
        return found

    def penetrates(self, movers: NDArray[np.bool_], obstacles: NDArray[np.bool_]) -> bool:
        """Whether some of these parts overlap some of those by more than a graze."""
        return any(self._gap(a, b)[0] < -GRAZE for a, b in self._near(movers, obstacles, np.zeros(3), np.zeros(3)))

    def cast(
        self, movers: NDArray[np.bool_], obstacles: NDArray[np.bool_], offset: Array, direction: Array, limit: float
    ) -> list[Hit]:
        """A shape cast: the first hits of parts that start at `offset` and move at most `limit` along `direction`.

        All that is met within a graze of the first is given too, the nearest first.
        """
        hits = []
        for a, b in self._near(movers, obstacles, offset, offset + direction * limit):
            if hit := self._cast(a, b, offset, direction, limit):
                hits.append(hit)
                limit = min(limit, hit.distance + GRAZE)
        return sorted((hit for hit in hits if hit.distance <= limit), key=lambda hit: hit.distance)

    def _near(
        self, movers: NDArray[np.bool_], obstacles: NDArray[np.bool_], start: Array, end: Array
    ) -> list[list[int]]:
        self._broadphase.update(self._poses)
        boxes, mine, theirs = self._broadphase.boxes, np.flatnonzero(movers), np.flatnonzero(obstacles & ~movers)
        low = boxes[mine, None, :3] + np.minimum(start, end) - GRAZE
        high = boxes[mine, None, 3:] + np.maximum(start, end) + GRAZE
        rows, columns = np.nonzero(((low <= boxes[theirs, 3:]) & (high >= boxes[theirs, :3])).all(axis=2))
        return np.column_stack([mine[rows], theirs[columns]]).tolist()

    def _cast(self, a: int, b: int, offset: Array, direction: Array, limit: float) -> Hit | None:
        # Convex parts cannot meet before they cross the plane between their nearest points.
        distance = 0.0
        for _ in range(100):
            gap, normal, point = self._gap(a, b, offset + direction * distance)
            if abs(gap) < _NO_GAP:
                _, normal, point = self._gap(a, b, offset + direction * distance + _ASIDE)
            closing = 1.0 if normal is None else -float(direction @ normal)
            if gap <= 2 * _TOUCH:
                return Hit(distance, b, np.array(normal), np.array(point)) if closing > 0.05 else None
            if closing <= 0 or (distance := distance + (gap - _TOUCH) / closing) > limit:
                break
        return None

    def _gap(self, a: int, b: int, offset: Array | None = None) -> tuple[float, Vector | None, Vector | None]:
        """Two parts' distance, negative when they overlap, the direction from b to a, and b's nearest point."""
        first, second = self._poses[self._owners[a]], self._poses[self._owners[b]]
        position = first[:3, 3] if offset is None else offset + first[:3, 3]
        # PyBullet's own conversion: SciPy's costs more than the query.
        turns = quaternion_from_matrix(first).tolist(), quaternion_from_matrix(second).tolist()
        points = pybullet.getClosestPoints(
            *(-1, -1, _HORIZON, -2, -2, self._shapes[a], self._shapes[b]),
            *(position.tolist(), second[:3, 3].tolist(), *turns, self._client),
        )
        return (points[0][8] + _MARGINS, points[0][7], points[0][6]) if points else (_HORIZON, None, None)
