"""Which of the floor the camera has shown, or the base has driven over: a flag for each cell of a 2D grid."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from eafg_core.perception.frame import Frame
from eafg_core.perception.point_cloud import project
from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.map import Map
from eafg_core.world.transforms import Array

CELL = 0.1
FARTHEST = 3.2
"""Metres along the floor from the camera. Beyond it, a small object has too few pixels."""
SWATH = 0.5
"""Metres to either side of its path that a base may run over."""
_SHADOW = 0.3
"""What the depth shows this near a cell lies on the floor there, and is the detector's to find."""


def floor_shape(world_map: Map) -> tuple[int, int]:
    """The cells along x and along y. They are numbered from the map's least corner, with y running fastest."""
    x0, y0, x1, y1 = world_map.bounds
    return math.ceil((x1 - x0) / CELL), math.ceil((y1 - y0) / CELL)


@lru_cache(maxsize=4)
def unseen_floor(world_map: Map) -> Mask:
    """Before the first frame."""
    return np.zeros(math.prod(floor_shape(world_map)), np.bool_)


def cells_near(world_map: Map, points: Array, reach: float) -> tuple[NDArray[np.intp], Array]:
    """The numbers and the world centres of the cells within `reach` metres of some rows (x, y)."""
    corner, shape = np.array(world_map.bounds[:2]), floor_shape(world_map)
    ends = np.array([points.min(axis=0) - reach, points.max(axis=0) + reach + CELL])
    (i0, j0), (i1, j1) = np.clip((ends - corner) // CELL, 0, shape).astype(int)
    indices = np.mgrid[i0:i1, j0:j1].reshape(2, -1).T
    centres = corner + (indices + 0.5) * CELL
    near = KDTree(points).query(centres)[0] <= reach
    return indices[near] @ (shape[1], 1), np.pad(centres[near], ((0, 0), (0, 1)))


def densified(path: Array) -> Array:
    """The same path, of rows that begin with x and y, with none farther than two cells from the next."""
    counts = 1 + (np.linalg.norm(np.diff(path[:, :2], axis=0), axis=1) // (2 * CELL)).astype(int)
    legs = (np.linspace(a, b, n, endpoint=False) for a, b, n in zip(path[:-1], path[1:], counts, strict=True))
    return np.vstack([*legs, path[-1]])


def after_frame(world_map: Map, seen: Mask, frame: Frame) -> Mask:
    """With the cells that are in a frame and behind nothing. A floor that returns no depth still shows."""
    numbers, centres = cells_near(world_map, frame.pose[None, :2, 3], FARTHEST)
    (u, v, z), (height, width) = project(frame, centres).T, frame.depth.shape
    framed = (z > 0) & (u >= 0) & (u < width) & (v >= 0) & (v < height)
    depth = frame.steady.depth[v[framed].astype(int), u[framed].astype(int)]
    return _with(seen, numbers[framed][(depth == 0) | (depth > z[framed] - _SHADOW)])


def after_drive(world_map: Map, seen: Mask, path: Array) -> Mask:
    """With the cells along a path that the base has followed."""
    return _with(seen, cells_near(world_map, densified(path)[:, :2], SWATH)[0])


def _with(seen: Mask, numbers: NDArray[np.intp]) -> Mask:
    seen = seen.copy()
    seen[numbers] = True
    return seen
