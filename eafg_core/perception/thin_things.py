"""Things too thin for depth. Only a segmentation, from close by, shows that none lies on a surface."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from eafg_core.perception.bit_columns import ALL_LAYERS, LAYERS, LAYERS_IN_CELL, Columns
from eafg_core.perception.frame import Frame
from eafg_core.perception.occlusion import Room, placed
from eafg_core.perception.point_cloud import project, slack_of, space_behind
from eafg_core.perception.supports import HIGHEST, Top
from eafg_core.perception.voxel_grid import Mask, VoxelGrid
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Map, Region
from eafg_core.world.transforms import Array, apply

FINEST = 0.008
"""Metres. A surface is seen from close by where a pixel spans no more of it. A narrower thing is never ruled out."""
_ON_SURFACE = 0.012
"""The metres by which a ray may end before the surface's point."""


def is_resolved(points: Array, eye: Array, focal: float) -> Mask:
    """Whether a camera sees a level surface from close by at each point."""
    offsets = eye - points
    return np.asarray((offsets**2).sum(axis=1) <= FINEST * focal * offsets[:, 2])


def with_surfaces(world_map: Map, frame: Frame, region: Region, tops: Sequence[Top], grid: VoxelGrid) -> VoxelGrid:
    """The grid with what a frame shows of the floor and of the objects' tops."""
    viewed, bare = grid.or_blank(grid.viewed).copy(), grid.or_blank(grid.bare).copy()
    for top, where, bits in _surfaces(tops, grid):
        i, j = np.nonzero(where & (bare & bits == 0))
        points = apply(region.pose, _points(grid, top, i, j))
        shown = is_resolved(points, frame.pose[:3, 3], frame.intrinsics.fx)
        shown &= space_behind(frame, points, np.eye(4), sure=False) > -_ON_SURFACE - slack_of(frame, points)
        i, j, points = i[shown], j[shown], points[shown]
        viewed[i, j] |= bits[i, j]
        if frame.labels is not None:
            names = {top.item.name} if top else {region.owner, *world_map.fixtures, *world_map.joints}
            own = np.isin(np.arange(2**16), [n + 1 for n, label in enumerate(frame.legend) if label.name in names])
            u, v = project(frame, points)[:, :2].astype(np.intp).T
            clean = np.all([own[frame.labels[v + down, u + right]] for down in (0, 1) for right in (0, 1)], axis=0)
            bare[i[clean], j[clean]] |= bits[i[clean], j[clean]]
    if np.array_equal(viewed, grid.or_blank(grid.viewed)) and np.array_equal(bare, grid.or_blank(grid.bare)):
        return grid
    return replace(grid, viewed=viewed, bare=bare)


def flat_places(grid: VoxelGrid, room: Room, shapes: Sequence[Kind], tops: Sequence[Top], seen: Columns) -> Array:
    """Points of the surfaces on which the thin shapes could lie, where `seen` is the grid's `viewed` or its `bare`."""
    found = [np.zeros((0, 3))]
    for top, where, bits in _surfaces(tops, grid) if shapes else ():
        # A top's believed height wavers.
        blocked = grid.or_blank(seen) & ((bits << 1 | bits | bits >> 1) & ALL_LAYERS - 1 if top else bits) != 0
        covered = placed(grid, room, shapes, blocked.astype(np.int64), where.astype(np.int64), 0, first=False)
        found.append(_points(grid, top, *np.nonzero((covered != 0) & where)))
    return np.vstack(found)


def _surfaces(tops: Sequence[Top], grid: VoxelGrid) -> Iterator[tuple[Top | None, Mask, Columns]]:
    """The floor and each top: the columns in which a thing could lie on it, and its bit in each."""
    yield None, grid.ruled_out != -1, np.ones_like(grid.ruled_out)
    for top in tops:
        layers = np.pad(top.layers, 1, mode="edge")
        around = np.array([layers[2:, 1:-1], layers[:-2, 1:-1], layers[1:-1, 2:], layers[1:-1, :-2]])
        level = (around.min(axis=0) > 0) & (np.ptp(around, axis=0) <= 1) & (top.layers <= HIGHEST)
        if level.any() and not top.hollow:
            yield top, level, 2 << np.minimum(top.layers // LAYERS_IN_CELL, LAYERS - 2)


def _points(grid: VoxelGrid, top: Top | None, i: Columns, j: Columns) -> Array:
    """Just over a surface, in the region's frame."""
    xs, ys, step = grid.lattice
    return np.column_stack([xs[i], ys[j], (top.layers[i, j] + 0.5) * step if top else np.full(len(i), 0.001)])
