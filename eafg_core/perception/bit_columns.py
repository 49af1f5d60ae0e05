"""A fine occupancy lattice over a region, stored as one integer per column with one bit per layer.

The top of a carrot may show over a pot's rim while no cell's centre does, so what can hide is decided here.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from eafg_core.jit import compiled, inner
from eafg_core.perception.depth_filter import Depth
from eafg_core.perception.frame import Frame
from eafg_core.perception.point_cloud import lens_of, seen_past
from eafg_core.perception.pose_estimation.signed_distance import Shape
from eafg_core.world.transforms import Array, Transform, invert

Columns: TypeAlias = NDArray[np.int64]

LAYERS_IN_CELL = 4
LAYERS = 60
THROUGH = 0.002
"""Metres by which the measured depth must exceed a point's for the point to be free space."""
ALL_LAYERS = 2**LAYERS - 1
TESTED = sum(1 << layer for layer in (*range(16), *range(16, LAYERS, 4)))
"""The layers that frames are tested on everywhere. Only tall things reach high, and one in four rules them out."""
_BATCH = 64
"""The columns that are cut by a plane at a time, in a loop that vectorises."""


def inside(shape: Shape, pose: Transform, margin: float, xs: Array, ys: Array, step: float) -> Columns:
    """The points of the columns at `xs` by `ys` that lie in a shape, with its sides drawn in by `margin`."""
    planes = shape.planes @ invert(pose)
    planes[:, 3] += np.hypot(planes[:, 0], planes[:, 1]) * margin + np.abs(planes[:, 2]) * min(0.0005, step / 10)
    return _inside(planes, shape.starts, xs, ys, step)


def between(low: Columns, high: Columns) -> Columns:
    """Columns with the layers from `low` to `high` set, as far as the lattice has them."""
    return ((1 << (high + 1).clip(0, LAYERS)) - 1) & ~((1 << low.clip(0, LAYERS)) - 1)


def window(lower: Columns, upper: Columns, base: int) -> Columns:
    """The layers from `base` on, of two lattices that stand one on the other."""
    if base >= LAYERS:
        return (upper & ALL_LAYERS) >> base - LAYERS
    return (lower & ALL_LAYERS) >> base | (upper & (1 << base) - 1) << LAYERS - base


def dilated(columns: Columns, reach: int) -> Columns:
    """Each layer's points, with those up to `reach` columns away along x and y."""
    for _ in range(2):
        grown = columns.copy()
        for distance in range(1, reach + 1):
            grown[distance:] |= columns[:-distance]
            grown[:-distance] |= columns[distance:]
        columns = grown.T
    return np.ascontiguousarray(columns)


def points_in(columns: Columns, xs: Array, ys: Array, step: float) -> Array:
    """The points whose bits are set."""
    i, j = np.nonzero(columns)
    n, layers = np.nonzero(columns[i, j, None] >> np.arange(LAYERS) & 1)
    return np.column_stack([xs[i[n]], ys[j[n]], (layers + 0.5) * step])


def carve_free(
    columns: Columns, wanted: Columns, lattice: tuple[Array, Array, float], pose: Transform, frame: Frame, depth: Depth
) -> Columns:
    """Free-space carving: set the `wanted` bits that a frame's `depth` sees through, in a lattice at `pose`."""
    return _carve_free(columns, wanted & ~columns, *lattice, invert(frame.pose) @ pose, depth, lens_of(frame))


@compiled
def _inside(planes: Array, starts: Columns, xs: Array, ys: Array, step: float) -> Columns:
    count = len(xs) * len(ys)
    columns, (x, y, low, high) = np.zeros(count, dtype=np.int64), np.zeros((4, _BATCH))
    for first in range(0, count, _BATCH):
        for n in range(_BATCH):
            i, j = divmod(min(first + n, count - 1), len(ys))
            x[n], y[n] = xs[i], ys[j]
        for s in range(len(starts) - 1):
            if _clipped(planes, starts[s], starts[s + 1], x, y, low, high, LAYERS * step):
                for n in range(min(_BATCH, count - first)):
                    if low[n] <= high[n]:
                        top, bottom = math.ceil(high[n] / step - 0.5), math.ceil(low[n] / step - 0.5)
                        columns[first + n] |= (1 << top) - (1 << bottom)
    return columns.reshape(len(xs), len(ys))


@inner
def _clipped(planes: Array, first: int, end: int, x: Array, y: Array, low: Array, high: Array, top: float) -> bool:
    """Cut a batch of columns from 0 to `top` down to what is inside some planes, and say whether any is left."""
    for n in range(len(x)):
        low[n], high[n] = 0.0, top
    for p in range(first, end):
        a, b, slope, d, left = planes[p, 0], planes[p, 1], planes[p, 2], planes[p, 3], False
        if slope > 1e-6:
            for n in range(len(x)):
                cut = -(a * x[n] + b * y[n] + d) / slope
                high[n] = cut if cut < high[n] else high[n]
                left |= low[n] <= high[n]
        elif slope < -1e-6:
            for n in range(len(x)):
                cut = -(a * x[n] + b * y[n] + d) / slope
                low[n] = cut if cut > low[n] else low[n]
                left |= low[n] <= high[n]
        else:
            for n in range(len(x)):
                high[n] = -1.0 if a * x[n] + b * y[n] + d > 0 else high[n]
                left |= low[n] <= high[n]
        if not left:
            return False
    return True


@compiled
def _carve_free(
    before: Columns,
    wanted: Columns,
    xs: Array,
    ys: Array,
    step: float,
    inward: Transform,
    depth: Depth,
    lens: Array,
) -> Columns:
    columns = before.copy()
    for i in range(len(xs)):
        for j in range(len(ys)):
            if not wanted[i, j]:
                continue
            x = inward[0, 0] * xs[i] + inward[0, 1] * ys[j] + inward[0, 3]
            y = inward[1, 0] * xs[i] + inward[1, 1] * ys[j] + inward[1, 3]
            z = inward[2, 0] * xs[i] + inward[2, 1] * ys[j] + inward[2, 3]
            for k in range(LAYERS):
                if wanted[i, j] >> k & 1:
                    up = (k + 0.5) * step
                    past = seen_past(depth, lens, x + inward[0, 2] * up, y + inward[1, 2] * up, z + inward[2, 2] * up)
                    if past > THROUGH:
                        columns[i, j] |= 1 << k
    return columns
