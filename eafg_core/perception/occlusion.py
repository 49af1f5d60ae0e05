"""Occlusion reasoning: the voxels of a region in which an object could rest unobserved.

A kind is turned into stencils: the lattice points that it covers, for each yaw and each offset between points.
"""

import math
from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from eafg_core.jit import compiled
from eafg_core.perception.bit_columns import LAYERS, LAYERS_IN_CELL, Columns, inside
from eafg_core.perception.pose_estimation.signed_distance import bulk_of
from eafg_core.perception.voxel_grid import Mask, VoxelGrid
from eafg_core.world.kinds import Kind
from eafg_core.world.transforms import Array, apply, upright

_BULKY = 0.1
"""Metres. A kind at least this wide is tried at fewer poses."""
_LOW = 2**16 - 1
_COMPASS = np.array([(math.cos(angle), math.sin(angle)) for angle in np.arange(16) * math.tau / 16])


class _Stencils(NamedTuple):
    rows: Columns
    """(i, j, layers) for each column of each stencil, from the stencil's middle column."""
    starts: Columns
    outlines: Array
    """For each stencil, points on the edge of the object's footprint, in metres from that column."""
    play: float
    """How far a true pose may lie from the nearest that is tried."""


def resting_places(grid: VoxelGrid, kind: Kind, pile: float, is_round: bool) -> Mask:
    """The unseen cells that the object could cover, standing on the floor or up to `pile` metres above it."""
    places = np.zeros(grid.seen.shape, dtype=np.bool_)
    if not grid.ruled_out.any() and not grid.free.any():
        places[..., : math.ceil((kind.size[2] + pile) / grid.cell[2])] = True
    elif not grid.seen.all():
        (xs, ys, step), (nx, ny, nz) = grid.lattice, grid.free.shape
        lifts = min(math.ceil(pile / step), LAYERS - 1)
        covered = _cover(grid.ruled_out, xs, ys, is_round, _stencils(kind, grid.step), lifts)
        covered = np.bitwise_or.reduce(covered.reshape(nx, grid.split, ny, grid.split), axis=(1, 3))
        layers = np.arange(min(nz, LAYERS // LAYERS_IN_CELL))
        places[..., layers] = (covered[..., None] >> LAYERS_IN_CELL * layers) % 2**LAYERS_IN_CELL != 0
    return places & ~grid.seen


@lru_cache(maxsize=512)
def _stencils(kind: Kind, step: tuple[float, float, float]) -> _Stencils:
    bulky = kind.size[:2].min() >= _BULKY
    offsets = (0.0,) if bulky else (0.0, 0.5)
    play = 0.007 if bulky else 0.7 * max(step[:2]) / 2
    turn = math.tau / kind.symmetry if kind.symmetry else 0.0
    reach = math.ceil(kind.radius / min(step[:2]))
    span, rows, outlines = np.arange(-reach, reach + 1), [], []
    for yaw in np.linspace(0.0, turn, max(1, math.ceil(turn * kind.radius / (2 * play))), endpoint=False):
        pose = upright(0.0, 0.0, 0.0, yaw)
        footprint = apply(pose, kind.vertices)[:, :2]
        outline = footprint[(footprint @ _COMPASS.T).argmax(axis=0)]
        for a, b in product(offsets, offsets):
            xs, ys = (span + a) * step[0], (span + b) * step[1]
            columns = inside(bulk_of(kind), pose, play, xs, ys, step[2])
            if not columns.any():
                columns[reach, reach] = 1 << 1
            i, j = np.nonzero(columns)
            i0, j0 = i[len(i) // 2], j[len(j) // 2]
            rows.append(np.column_stack([i - i0, j - j0, columns[i, j]]))
            outlines.append(outline - (xs[i0], ys[j0]))
    return _Stencils(np.vstack(rows), np.cumsum([0, *map(len, rows)]), np.array(outlines), play)


@compiled
def _cover(ruled_out: Columns, xs: Array, ys: Array, is_round: bool, stencils: _Stencils, lifts: int) -> Columns:
    rows, starts, outlines, play = stencils
    nx, ny = ruled_out.shape
    half_x, half_y = xs[-1] * nx / (nx - 1) + play, ys[-1] * ny / (ny - 1) + play
    everywhere, shaded = np.argwhere(ruled_out != -1), np.argwhere(ruled_out & _LOW != _LOW)
    covered = np.zeros((nx, ny), dtype=np.int64)
    for s in range(len(starts) - 1):
        first, last = starts[s], starts[s + 1]
        middle, outline = (first + last) // 2, outlines[s]
        left, right = -half_x - outline[:, 0].min(), half_x - outline[:, 0].max()
        front, back = -half_y - outline[:, 1].min(), half_y - outline[:, 1].max()
        i0, i1, j0, j1 = (
            -rows[first, 0],
            nx - rows[last - 1, 0],
            -rows[first:last, 1].min(),
            ny - rows[first:last, 1].max(),
        )
        for lift in range(lifts + 1):
            anchors = shaded if rows[middle, 2] << lift & _LOW else everywhere
            for n in range(len(anchors)):
                i, j = anchors[n, 0], anchors[n, 1]
                if ruled_out[i, j] & rows[middle, 2] << lift or not (i0 <= i < i1 and j0 <= j < j1):
                    continue
                if not (left <= xs[i] <= right and front <= ys[j] <= back):
                    continue
                # Where its ends and its middle are covered already, a stencil would add next to nothing.
                news = 0
                for r in (first, middle, last - 1):
                    layers, ri, rj = rows[r, 2] << lift, i + rows[r, 0], j + rows[r, 1]
                    news |= -1 if layers & ruled_out[ri, rj] else layers & ~covered[ri, rj] & (2**62 - 1)
                if news <= 0 or (is_round and not _within(outline, xs[i], ys[j], half_x)):
                    continue
                r = first
                while r < last and not ruled_out[i + rows[r, 0], j + rows[r, 1]] & rows[r, 2] << lift:
                    r += 1
                if r == last:
                    for r in range(first, last):
                        covered[i + rows[r, 0], j + rows[r, 1]] |= rows[r, 2] << lift
    return covered


@compiled
def _within(outline: Array, x: float, y: float, radius: float) -> bool:
    farthest = 0.0
    for n in range(len(outline)):
        farthest = max(farthest, (outline[n, 0] + x) ** 2 + (outline[n, 1] + y) ** 2)
    return farthest <= radius**2
