"""The voxels that a frame sees through. Most of a kitchen is behind doors, so hidden blocks of them are culled."""

import math

import numpy as np

from eafg_core.jit import compiled, inner
from eafg_core.perception.bit_columns import THROUGH
from eafg_core.perception.depth_filter import Depth
from eafg_core.perception.frame import Frame
from eafg_core.perception.point_cloud import lens_of, seen_past
from eafg_core.perception.voxel_grid import Mask, VoxelGrid
from eafg_core.world.transforms import Array, Transform, invert

_BLOCK = 6
"""Cells along a side."""
_NEAREST = 0.02
"""Metres. A block that comes nearer to the camera's plane has no useful outline."""


def visible_cells(grid: VoxelGrid, pose: Transform, frame: Frame, depth: Depth) -> Mask:
    """The cells, of a grid at `pose`, whose centres are before a frame's `depth`, with no allowance for noise."""
    return _visible(grid.own_centres, invert(frame.pose) @ pose, depth, lens_of(frame, sure=False))


@compiled
def _visible(centres: Array, inward: Transform, depth: Depth, lens: Array) -> Mask:
    nx, ny, nz, _ = centres.shape
    visible = np.zeros((nx, ny, nz), np.bool_)
    for a in range(0, nx, _BLOCK):
        for b in range(0, ny, _BLOCK):
            for c in range(0, nz, _BLOCK):
                last = min(a + _BLOCK, nx) - 1, min(b + _BLOCK, ny) - 1, min(c + _BLOCK, nz) - 1
                if _is_hidden(centres, (a, b, c), last, inward, depth, lens):
                    continue
                for i in range(a, last[0] + 1):
                    for j in range(b, last[1] + 1):
                        for k in range(c, last[2] + 1):
                            x, y, z = _optical(centres, i, j, k, inward)
                            visible[i, j, k] = seen_past(depth, lens, x, y, z) > THROUGH
    return visible


@inner
def _optical(centres: Array, i: int, j: int, k: int, inward: Transform) -> tuple[float, float, float]:
    a, b, c = centres[i, j, k, 0], centres[i, j, k, 1], centres[i, j, k, 2]
    return (
        inward[0, 0] * a + inward[0, 1] * b + inward[0, 2] * c + inward[0, 3],
        inward[1, 0] * a + inward[1, 1] * b + inward[1, 2] * c + inward[1, 3],
        inward[2, 0] * a + inward[2, 1] * b + inward[2, 2] * c + inward[2, 3],
    )


@inner
def _is_hidden(
    centres: Array,
    first: tuple[int, int, int],
    last: tuple[int, int, int],
    inward: Transform,
    depth: Depth,
    lens: Array,
) -> bool:
    """Whether no reading within the outline of a block of cells is farther than the block's nearest corner."""
    left = top = nearest = math.inf
    right = bottom = farthest = -math.inf
    for i in (first[0], last[0]):
        for j in (first[1], last[1]):
            for k in (first[2], last[2]):
                x, y, z = _optical(centres, i, j, k, inward)
                u, v = x / z * lens[0] + lens[2], y / z * lens[1] + lens[3]
                left, top, nearest = min(left, u), min(top, v), min(nearest, z)
                right, bottom, farthest = max(right, u), max(bottom, v), max(farthest, z)
    if not nearest > _NEAREST:
        return farthest < 0.0
    limit, (height, width) = np.float32(nearest), depth.shape
    begin, end = np.uint64(min(max(left, 0.0), width)), np.uint64(min(max(right + 2, 0.0), width))
    # A point is seen through only if it is so in two rows, so every other row is enough.
    for row in range(int(min(max(top, 0.0), height)), int(min(max(bottom + 2, 0.0), height)), 2):
        farther = False
        for column in range(begin, end):
            farther |= depth[row, column] > limit
        if farther:
            return False
    return True
