"""A region's unseen cells, as boxes that the arm keeps out of."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import product

import numpy as np

from eafg_core.perception.grid import Grid, Mask
from eafg_tamp.geometry.hulls import Hulls

_CORNERS = np.array(list(product((0, 1), repeat=3)))
_INSET = 0.004
"""Keeps a box off the known surfaces that bound it."""


def off_limits(grid: Grid) -> Mask:
    """The cells that may hold something unknown. Objects stand on the floor, so unseen cells over seen ones do not."""
    return np.logical_and.accumulate(~grid.seen, axis=2) | grid.unexplained


@lru_cache(maxsize=64)
def unseen_boxes(grid: Grid) -> Hulls:
    """The cells that are off limits, in the region's frame."""
    nx, ny, nz = grid.seen.shape
    heights = (off_limits(grid) * np.arange(1, nz + 1)).max(axis=2)
    spans, below = [], 0
    for top in sorted({min(level, nz) for level in (1, 2, 4, 6, 9, 12, nz)}):
        spans += [((x0, y0, below), (x1, y1, top)) for x0, x1, y0, y1 in _rectangles(heights > below)]
        below = top
    ends = (np.reshape(spans, (-1, 2, 3)) - (nx / 2, ny / 2, 0.0)) * grid.cell + [[_INSET], [-_INSET]]
    return Hulls(ends[:, _CORNERS, np.arange(3)].reshape(-1, 3), np.full(len(spans), 8, dtype=np.int64))


def _rectangles(mask: Mask) -> Iterator[tuple[int, int, int, int]]:
    """Rectangles that cover the mask exactly: its runs along x, joined where the next row has the same."""
    begun: dict[tuple[int, int], int] = {}
    edges = np.diff(np.pad(mask, ((1, 1), (0, 1))), axis=0)
    for y in range(edges.shape[1]):
        changes = np.flatnonzero(edges[:, y]).tolist()
        runs = list(zip(changes[::2], changes[1::2], strict=True))
        yield from ((*run, first, y) for run, first in begun.items() if run not in runs)
        begun = {run: begun.get(run, y) for run in runs}
