"""Free space for navigation: the open floor, where a base may stop short of its goal, turn, and touch nothing."""

import math
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra
from scipy.spatial import ConvexHull, KDTree

from eafg_core.world.map import Map
from eafg_core.world.transforms import Array, Vector

LEAST_CROSSING = 0.6
"""Metres of open floor below which a navigation is not worth its error."""
_CELL = 0.1
_EDGE = 0.35
"""The base's middle stays this far inside the floor's bounds."""
_FINE = 0.02


class FreeSpace:
    """The points that keep a `radius`, and `slack` beyond it, from the furniture and the sweep of every door."""

    def __init__(self, world_map: Map, radius: float, slack: float) -> None:
        self._clearance = radius + slack
        self._low, self._high = np.reshape(world_map.bounds, (2, 2)) + np.array([[1.0], [-1.0]]) * (_EDGE + slack)
        shapes = [np.vstack([s.vertices for s in each.solids]) for each in world_map.fixtures.values() if each.solids]
        for joint in world_map.joints.values():
            poses = [joint.pose(position) for position in np.linspace(0.0, joint.travel, 12)]
            shapes.append(np.vstack([solid.at(pose).vertices for solid in joint.solids for pose in poses]))
        self._hulls = [ConvexHull(points[:, :2]) for points in shapes]
        self._outline = KDTree(np.vstack([_cut(h.points[[*h.vertices, h.vertices[0]]]) for h in self._hulls]))
        axes = (np.arange(low, high + 1e-9, _CELL) for low, high in zip(self._low, self._high, strict=True))
        cells = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
        self._cells = cells[self.contains(cells, _FINE)]

    def contains(self, points: Array, spare: float = 0.0) -> NDArray[np.bool_]:
        """For each row that begins with x and y."""
        points = points[:, :2]
        free: NDArray[np.bool_] = ((points >= self._low - 1e-6) & (points <= self._high + 1e-6)).all(axis=1)
        free &= self._outline.query(points)[0] >= self._clearance + spare
        for hull in self._hulls:
            free &= (points @ hull.equations[:, :2].T + hull.equations[:, 2]).max(axis=1) > 0
        return free

    def route(self, start: Vector, goal: Vector) -> Array | None:
        """Points (x, y) over open floor, from the one nearest to `start` to the one nearest to `goal`."""
        if not len(self._cells):
            return None
        ends, tree = np.array([start[:2], goal[:2]]), KDTree(self._cells)
        first, last = tree.query(ends)[1]
        ends = np.where(self.contains(ends, _FINE)[:, None], ends, self._cells[[first, last]])
        if self.contains(_cut(ends)).all():
            return ends
        # SciPy 1.11's graph searches take only 32-bit indices.
        a, b = tree.query_pairs(1.5 * _CELL, output_type="ndarray").astype(np.int32).T
        steps = coo_array((np.linalg.norm(self._cells[a] - self._cells[b], axis=1), (a, b)), (tree.n, tree.n))
        lengths, following = dijkstra(steps.tocsr(), directed=False, indices=last, return_predecessors=True)
        if math.isinf(lengths[first]):
            return None
        chain = [first]
        while chain[-1] != last:
            chain.append(following[chain[-1]])
        return self._straightened(np.vstack([ends[0], self._cells[chain], ends[1]]))

    def split(self, path: Array) -> tuple[Array, Array] | None:
        """A path of rows (x, y, heading) before and after its longest crossing of open floor, if that is worth it."""
        rows = _cut(path)
        along = np.concatenate([[0.0], np.cumsum(np.linalg.norm(np.diff(rows[:, :2], axis=0), axis=1))])
        changes = np.flatnonzero(np.diff(self.contains(rows), prepend=False, append=False))
        firsts, lasts = changes[::2], changes[1::2] - 1
        if not len(firsts) or (lengths := along[lasts] - along[firsts]).max() < LEAST_CROSSING:
            return None
        return rows[: firsts[lengths.argmax()] + 1], rows[lasts[lengths.argmax()] :]

    def _straightened(self, points: Array) -> Array:
        kept = [0]
        while (here := kept[-1]) < len(points) - 1:
            seen = (to for to in range(len(points) - 1, here, -1) if self.contains(_cut(points[[here, to]])).all())
            kept.append(next(seen, here + 1))
        return points[kept]


open_floor = lru_cache(maxsize=4)(FreeSpace)


def _cut(rows: Array) -> Array:
    """The rows, and more between them, so that no two in a row are far apart on the floor."""
    lines = (np.linspace(a, b, 2 + int(math.dist(a[:2], b[:2]) / _FINE))[1:] for a, b in pairwise(rows))
    return np.vstack([rows[:1], *lines])
