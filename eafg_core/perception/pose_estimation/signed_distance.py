"""Signed distances from points to unions of convex solids, packed as half-spaces for compiled kernels."""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eafg_core.jit import compiled, inner
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Map
from eafg_core.world.solids import Solid, hull
from eafg_core.world.transforms import Array, Transform, invert, shift

_WALL = 0.012
"""Metres. What is farther from a mesh's cavity, such as a handle, is no part of its wall."""
_BATCH = 256
"""The points that are measured at a time, in loops that vectorise."""


class Shape(NamedTuple):
    """A union of convex solids, in their owner's frame."""

    planes: Array
    starts: NDArray[np.int64]
    """Solid n has the planes from `starts[n]` to `starts[n + 1]`."""
    bounds: Array
    """Each solid's AABB, as its least and its greatest corner."""

    def gaps(self, points: Array, reach: float, pose: Transform | None = None) -> Array:
        """Each point's signed distance in metres to the shape at `pose`: negative inside, infinite beyond `reach`."""
        inward = np.eye(4) if pose is None else invert(pose)
        return _gaps(self.planes, self.starts, self.bounds, np.ascontiguousarray(points), inward, reach)

    def only(self, solids: Sequence[int]) -> "Shape":
        """The shape of the solids with these indices."""
        planes = [self.planes[self.starts[n] : self.starts[n + 1]] for n in solids]
        starts = np.cumsum([0, *map(len, planes)], dtype=np.int64)
        return Shape(np.vstack([np.empty((0, 4)), *planes]), starts, self.bounds[list(solids)])

    def around(self, point: Array, reach: float) -> "Shape":
        """Without the solids that are farther than `reach` from a point, along some axis."""
        near = ((self.bounds[:, 0] - reach <= point) & (point <= self.bounds[:, 1] + reach)).all(axis=1)
        return self.only(np.flatnonzero(near).tolist())


@lru_cache(maxsize=512)
def shape_of(solids: tuple[Solid, ...]) -> Shape:
    """The shape of those solids that are not paint."""
    body = [solid for solid in solids if not solid.paint]
    return Shape(
        np.vstack([np.empty((0, 4)), *(solid.planes for solid in body)]),
        np.cumsum([0, *(len(solid.planes) for solid in body)], dtype=np.int64),
        np.array([(solid.vertices.min(axis=0), solid.vertices.max(axis=0)) for solid in body]).reshape(-1, 2, 3),
    )


@lru_cache(maxsize=128)
def bulk_of(kind: Kind) -> Shape:
    """The volume that an object takes up, with a container's cavity filled."""
    return shape_of((*filling_of(kind), *kind.solids))


@lru_cache(maxsize=128)
def measured_of(kind: Kind) -> Shape:
    """An object without the solids that were only guessed."""
    return shape_of(tuple(solid for solid in kind.solids if not solid.guessed))


def filling_of(kind: Kind) -> tuple[Solid, ...]:
    """The solid that fills a container's cavity, if it has one."""
    if kind.cavity is None:
        return ()
    if any(solid.shape == "hull" for solid in kind.body):
        # A mesh's wall may flare, and leave room under it.
        around = np.hypot(*kind.vertices[:, :2].T) <= kind.cavity.radius + _WALL
        wall = kind.vertices[around & (kind.vertices[:, 2] <= kind.cavity.rim + _WALL)]
        # A square dish may have no corner near its round cavity.
        brim = kind.cavity.radius * np.exp(1j * np.arange(16) * np.pi / 8)
        pool = np.column_stack([brim.real, brim.imag, np.full(len(brim), kind.cavity.rim)])
        return (hull(np.vstack([wall, pool, (0.0, 0.0, kind.cavity.floor)])),)
    # A vessel's wall is as thick as its bottom.
    across, height = 2 * (kind.cavity.radius + kind.cavity.floor), kind.cavity.rim
    return (Solid("cylinder", (across, across, height), shift(z=height / 2)),)


@lru_cache(maxsize=8)
def furniture_of(world_map: Map) -> Shape:
    """The static fixtures as one shape, in the world frame."""
    return shape_of(tuple(solid for fixture in world_map.fixtures.values() for solid in fixture.solids))


def overhang(kind: Kind, a: Transform, b: Transform) -> float:
    """How far an object at one pose sticks out of itself at another, in metres: a symmetry-aware pose distance."""
    return float(shape_of(kind.solids).gaps(kind.vertices, np.inf, invert(a) @ b).max())


@compiled
def _gaps(
    planes: Array, starts: NDArray[np.int64], bounds: Array, points: Array, inward: Transform, reach: float
) -> Array:
    gaps, own, near = np.full(len(points), np.inf), np.empty((3, _BATCH)), np.empty((4, _BATCH))
    numbers, box = np.empty(_BATCH, np.int64), np.empty((2, 3))
    for first in range(0, len(points), _BATCH):
        count = min(_BATCH, len(points) - first)
        _moved(points, first, count, inward, own, box)
        for s in range(len(bounds)):
            apart = False
            for k in range(3):
                apart |= (bounds[s, 0, k] - box[1, k] > reach) | (box[0, k] - bounds[s, 1, k] > reach)
            if apart:
                continue
            kept = 0
            for n in range(count):
                x, y, z = own[0, n], own[1, n], own[2, n]
                gap = max(bounds[s, 0, 0] - x, x - bounds[s, 1, 0], bounds[s, 0, 1] - y, y - bounds[s, 1, 1])
                gap = max(gap, bounds[s, 0, 2] - z, z - bounds[s, 1, 2])
                if gap <= reach and gap <= gaps[first + n]:
                    numbers[kept], near[0, kept], near[1, kept], near[2, kept], near[3, kept] = first + n, x, y, z, gap
                    kept += 1
            _beyond_planes(planes, starts[s], starts[s + 1], near, kept)
            for n in range(kept):
                if near[3, n] <= reach and near[3, n] <= gaps[numbers[n]]:
                    gaps[numbers[n]] = near[3, n]
    return gaps


@inner
def _moved(points: Array, first: int, count: int, pose: Transform, own: Array, box: Array) -> None:
    """Write some points, moved by a pose, into the columns of `own`, and their AABB into `box`."""
    for k in range(3):
        low, high = np.inf, -np.inf
        for n in range(count):
            a, b, c = points[first + n, 0], points[first + n, 1], points[first + n, 2]
            own[k, n] = value = pose[k, 0] * a + pose[k, 1] * b + pose[k, 2] * c + pose[k, 3]
            low, high = value if value < low else low, value if value > high else high
        box[0, k], box[1, k] = low, high


@inner
def _beyond_planes(planes: Array, first: int, end: int, near: Array, count: int) -> None:
    """Raise the gap in each column (x, y, z, gap) to how far the point is beyond any of the planes."""
    for p in range(first, end if count else first):
        a, b, c, d = planes[p, 0], planes[p, 1], planes[p, 2], planes[p, 3]
        for n in range(count):
            beyond = a * near[0, n] + b * near[1, n] + c * near[2, n] + d
            near[3, n] = beyond if beyond > near[3, n] else near[3, n]
