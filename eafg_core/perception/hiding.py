"""Where in a grid an object could rest without having been seen.

A kind is turned into stencils: the lattice points that it covers, for each yaw and each offset between points.
"""

import math
from functools import lru_cache
from itertools import product

import numpy as np

from eafg_core.compiled import compiled
from eafg_core.perception.columns import LAYERS, SPLIT, Columns, inside
from eafg_core.perception.grid import Grid, Mask
from eafg_core.perception.shapes import bulk_of
from eafg_core.world.kinds import Kind
from eafg_core.world.transforms import upright

_BULKY = 0.1
"""A kind at least this wide is tried at fewer poses."""


def resting_places(grid: Grid, kind: Kind, pile: float) -> Mask:
    """The unseen cells that the object could cover, standing on the floor or up to `pile` metres above it."""
    places = np.zeros(grid.seen.shape, dtype=np.bool_)
    if not grid.ruled_out.any() and not grid.free.any():
        places[..., : math.ceil((kind.size[2] + pile) / grid.cell[2])] = True
    elif not grid.seen.all():
        lifts = min(math.ceil(pile / grid.step[2]), LAYERS - 1)
        covered = _cover(grid.ruled_out, *_stencils(kind, grid.step), lifts)
        nx, ny, nz = places.shape
        covered = np.bitwise_or.reduce(covered.reshape(nx, SPLIT[0], ny, SPLIT[1]), axis=(1, 3))
        layers = np.arange(min(nz, LAYERS // SPLIT[2]))
        places[..., layers] = (covered[..., None] >> SPLIT[2] * layers) % 2 ** SPLIT[2] != 0
    return places & ~grid.seen


@lru_cache(maxsize=1024)
def _stencils(kind: Kind, step: tuple[float, float, float]) -> tuple[Columns, Columns]:
    """Rows (i, j, layers) of all the stencils, and where each stencil starts."""
    offsets = (0.0,) if kind.size[:2].min() >= _BULKY else (0.0, 0.5)
    spacing = max(step[:2]) / len(offsets)
    turn = math.tau / kind.symmetry if kind.symmetry else 0.0
    yaws = np.linspace(0.0, turn, max(1, math.ceil(turn * kind.radius / (2 * spacing))), endpoint=False)
    reach = math.ceil(kind.radius / min(step[:2]))
    span = np.arange(-reach, reach + 1)
    distinct: dict[bytes, Columns] = {}
    for yaw, a, b in product(yaws, offsets, offsets):
        # The true pose lies between those tried, so the sides are drawn in by about the most that they differ.
        pose = upright(0.0, 0.0, 0.0, yaw)
        columns = inside(bulk_of(kind), pose, 0.7 * spacing, (span + a) * step[0], (span + b) * step[1], step[2])
        i, j = np.nonzero(columns)
        rows = np.column_stack([i - i[0], j - j.min(), columns[i, j]]) if len(i) else np.array([[0, 0, 2]])
        distinct[rows.tobytes()] = rows
    return np.vstack(list(distinct.values())), np.cumsum([0, *map(len, distinct.values())])


@compiled
def _cover(ruled_out: Columns, rows: Columns, starts: Columns, lifts: int) -> Columns:
    nx, ny = ruled_out.shape
    covered = np.zeros((nx, ny), dtype=np.int64)
    for s in range(len(starts) - 1):
        first, last = starts[s], starts[s + 1]
        middle, across = (first + last) // 2, rows[first:last, 1].max()
        for lift in range(lifts + 1):
            for i in range(nx - rows[last - 1, 0]):
                for j in range(ny - across):
                    if ruled_out[i + rows[middle, 0], j + rows[middle, 1]] & (rows[middle, 2] << lift):
                        continue
                    # Where its ends and its middle are covered already, a stencil would add next to nothing.
                    news = 0
                    for r in (first, middle, last - 1):
                        news |= (rows[r, 2] << lift) & ~covered[i + rows[r, 0], j + rows[r, 1]]
                    r = first
                    while news and r < last and not ruled_out[i + rows[r, 0], j + rows[r, 1]] & (rows[r, 2] << lift):
                        r += 1
                    if r == last:
                        for r in range(first, last):
                            covered[i + rows[r, 0], j + rows[r, 1]] |= rows[r, 2] << lift
    return covered
