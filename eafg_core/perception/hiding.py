"""Where in a grid an object could rest without having been seen.

A kind is turned into stencils: the cell centres that it covers, for each yaw and each offset within a cell.
A column of cells is one integer, with a bit for each layer.
"""

import math
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from eafg_core.compiled import compiled
from eafg_core.perception.grid import Grid, Mask
from eafg_core.perception.shapes import bulk_of
from eafg_core.world.kinds import Kind
from eafg_core.world.transforms import Array

Integers: TypeAlias = NDArray[np.int64]

_LAYERS = 62
_FINEST, _COARSEST = 0.007, 0.02
"""The spacing of the poses that are tried, for the thinnest kinds and for the bulkiest."""


def resting_places(grid: Grid, kind: Kind, lifts: int) -> Mask:
    """The unseen cells that the object could cover, standing on the floor or up to `lifts` layers above it."""
    layers = min(grid.seen.shape[2], _LAYERS)
    bits = 1 << np.arange(layers, dtype=np.int64)
    # A cell beside a believed object counts as seen, yet something that touches that object may reach into it.
    ruled_out = ((grid.free | grid.taken) & ~grid.unexplained)[..., :layers] @ bits
    unseen = ~grid.seen[..., :layers] @ bits
    places = np.zeros(grid.seen.shape, dtype=np.bool_)
    if unseen.any():
        covered = _cover(ruled_out, unseen, *_stencils(kind, grid.cell), min(lifts, layers - 1))
        places[..., :layers] = covered[..., None] & bits != 0
    return places


@lru_cache(maxsize=1024)
def _stencils(kind: Kind, cell: tuple[float, float, float]) -> tuple[Integers, Integers]:
    """Rows (i, j, layers) of all the stencils, and where each stencil starts."""
    spacing = float(np.clip(kind.size[:2].min() / 6, _FINEST, _COARSEST))
    turn = math.tau / kind.symmetry if kind.symmetry else 0.0
    yaws = np.linspace(0.0, turn, max(1, math.ceil(turn * kind.radius / (2 * spacing))), endpoint=False)
    steps = math.ceil(_COARSEST / spacing)
    # The true pose lies between those tried, so the sides are drawn in by half the spacing.
    shape = bulk_of(kind)
    planes = shape.planes.copy()
    planes[:, 3] += np.hypot(planes[:, 0], planes[:, 1]) * spacing / 2
    masks = _columns(planes, shape.starts, np.array(cell), yaws, steps, math.ceil(kind.radius / min(cell[:2])) + 1)
    distinct: dict[bytes, Integers] = {}
    for mask in masks:
        i, j = np.nonzero(mask)
        rows = np.column_stack([i - i[0], j - j.min(), mask[i, j]]) if len(i) else np.array([[0, 0, 1]])
        distinct[rows.tobytes()] = rows
    return np.vstack(list(distinct.values())), np.cumsum([0, *map(len, distinct.values())])


@compiled
def _columns(planes: Array, starts: Integers, cell: Array, yaws: Array, steps: int, reach: int) -> Integers:
    masks = np.zeros((len(yaws) * steps * steps, 2 * reach + 1, 2 * reach + 1), dtype=np.int64)
    for n in range(len(masks)):
        cos, sin = math.cos(yaws[n // steps**2]), math.sin(yaws[n // steps**2])
        for i in range(2 * reach + 1):
            for j in range(2 * reach + 1):
                a, b = (i - reach + n % steps / steps) * cell[0], (j - reach + n // steps % steps / steps) * cell[1]
                x, y = cos * a + sin * b, cos * b - sin * a
                for s in range(len(starts) - 1):
                    low, high = 0.0, _LAYERS * cell[2]
                    for p in range(starts[s], starts[s + 1]):
                        height, slope = planes[p, 0] * x + planes[p, 1] * y + planes[p, 3], planes[p, 2]
                        if slope > 1e-6:
                            high = min(high, -height / slope)
                        elif slope < -1e-6:
                            low = max(low, -height / slope)
                        elif height > 0:
                            high = -1.0
                        if low > high:
                            break
                    if low <= high:
                        for k in range(math.ceil(low / cell[2] - 0.5), math.ceil(high / cell[2] - 0.55)):
                            masks[n, i, j] |= 1 << k
    return masks


@compiled
def _cover(ruled_out: Integers, unseen: Integers, rows: Integers, starts: Integers, lifts: int) -> Integers:
    nx, ny = unseen.shape
    covered = np.zeros((nx, ny), dtype=np.int64)
    for s in range(len(starts) - 1):
        first, last = starts[s], starts[s + 1]
        across = 0
        for r in range(first, last):
            across = max(across, rows[r, 1])
        for lift in range(lifts + 1):
            for i in range(nx - rows[last - 1, 0]):
                for j in range(ny - across):
                    fits = True
                    for r in range(first, last):
                        if ruled_out[i + rows[r, 0], j + rows[r, 1]] & (rows[r, 2] << lift):
                            fits = False
                            break
                    if fits:
                        for r in range(first, last):
                            covered[i + rows[r, 0], j + rows[r, 1]] |= rows[r, 2] << lift
    return covered & unseen
