"""A region's unseen voxels, merged into boxes that are obstacles for the arm."""

from itertools import product

import numpy as np

from eafg_core.jit import compiled
from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.perception.voxel_grid import Mask, VoxelGrid
from eafg_core.world.kinds import Kind
from eafg_core.world.transforms import Array, Transform
from eafg_tamp.geometry.hulls import Hulls
from eafg_tamp.geometry.kinematics import Indices

_CORNERS = np.array(list(product((0, 1), repeat=3)))
_HUGGING = 0.016
"""Metres from a shape to the centre of a cell that its margins reach into."""
_INSET = 0.004
"""Keeps a box off the known surfaces that bound it."""


def off_limits(grid: VoxelGrid) -> Mask:
    """The cells that may hold something unknown. Objects stand on the floor, so unseen cells over seen ones do not."""
    return np.logical_and.accumulate(~grid.seen, axis=2) | grid.unexplained


def unseen_boxes(grid: VoxelGrid) -> Hulls:
    """The cells that are off limits, in the region's frame."""
    if "boxes" not in grid.answers:
        grid.answers["boxes"] = _boxes(grid, off_limits(grid))
    return grid.answers["boxes"]


def boxes_around(grid: VoxelGrid, kind: Kind, pose: Transform) -> tuple[Hulls, Hulls]:
    """As `unseen_boxes`, in two sets: the columns that are apart from a shape at a pose, and those that hug it."""
    cells = off_limits(grid)
    hugging = np.zeros_like(cells)
    hugging[cells] = shape_of(kind.solids).gaps(grid.own_centres[cells], _HUGGING, pose) <= _HUGGING
    columns = hugging.any(axis=2, keepdims=True) & ~grid.unexplained.any(axis=2, keepdims=True)
    return _boxes(grid, cells & ~columns), _boxes(grid, cells & columns)


def _boxes(grid: VoxelGrid, cells: Mask) -> Hulls:
    nx, ny, nz = grid.seen.shape
    heights = (cells * np.arange(1, nz + 1)).max(axis=2)
    levels = np.unique(np.minimum((0, 1, 2, 4, 6, 9, 12, nz), nz))
    ends = (_spans(heights, levels) - (nx / 2, ny / 2, 0.0)) * grid.cell + [[_INSET], [-_INSET]]
    return Hulls(ends[:, _CORNERS, np.arange(3)].reshape(-1, 3), np.full(len(ends), 8, dtype=np.int64))


@compiled
def _spans(heights: Indices, levels: Indices) -> Array:
    """The least and the greatest corner of boxes that cover columns of these heights, in slabs between the levels."""
    nx, ny = heights.shape
    spans, count = np.zeros((nx * ny * len(levels), 2, 3)), 0
    for level in range(1, len(levels)):
        left = heights > levels[level - 1]
        for y in range(ny):
            for x in range(nx):
                if left[x, y]:
                    right, back = x + 1, y + 1
                    while right < nx and left[right, y]:
                        right += 1
                    while back < ny and left[x:right, back].all():
                        back += 1
                    left[x:right, y:back] = False
                    spans[count, 0, 0], spans[count, 0, 1], spans[count, 0, 2] = x, y, levels[level - 1]
                    spans[count, 1, 0], spans[count, 1, 1], spans[count, 1, 2] = right, back, levels[level]
                    count += 1
    return spans[:count]
