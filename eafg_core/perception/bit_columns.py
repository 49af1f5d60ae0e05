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
_BATCH, _PLANES = 256, 8
"""The columns that a plane cuts at a time, in a loop that vectorises, and the planes in a round of cuts."""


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
    columns, batch, numbers = np.zeros(count, dtype=np.int64), np.empty((4, _BATCH)), np.empty(_BATCH, np.int64)
    for s in range(len(starts) - 1):
        i = j = 0
        for first in range(0, count, _BATCH):
            left = min(_BATCH, count - first)
            for n in range(left):
                numbers[n], batch[0, n], batch[1, n], batch[2, n], batch[3, n] = (
                    first + n,
                    xs[i],
                    ys[j],
                    0.0,
                    LAYERS * step,
                )
                i, j = (i, j + 1) if j + 1 < len(ys) else (i + 1, 0)
            # Neighbouring planes face alike. A few from all round cut off most columns, which are then dropped.
            rounds = (starts[s + 1] - starts[s] + _PLANES - 1) // _PLANES
            for turn in range(rounds):
                for p in range(starts[s] + turn, starts[s + 1], rounds):
                    _cut(planes, p, batch, left)
                if turn < 2 or turn == rounds - 1:
                    left = _not_empty(batch, numbers, left)
                if not left:
                    break
            for n in range(left):
                top, bottom = math.ceil(batch[3, n] / step - 0.5), math.ceil(batch[2, n] / step - 0.5)
                columns[numbers[n]] |= (1 << top) - (1 << bottom)
    return columns.reshape(len(xs), len(ys))


@inner
def _cut(planes: Array, p: int, batch: Array, count: int) -> None:
    """Cut the columns (x, y, bottom, top) of a batch down to what is inside a plane."""
    a, b, slope, d = planes[p, 0], planes[p, 1], planes[p, 2], planes[p, 3]
    if slope > 1e-6:
        for n in range(count):
            height = -(a * batch[0, n] + b * batch[1, n] + d) / slope
            batch[3, n] = height if height < batch[3, n] else batch[3, n]
    elif slope < -1e-6:
        for n in range(count):
            height = -(a * batch[0, n] + b * batch[1, n] + d) / slope
            batch[2, n] = height if height > batch[2, n] else batch[2, n]
    else:
        for n in range(count):
            batch[3, n] = -1.0 if a * batch[0, n] + b * batch[1, n] + d > 0 else batch[3, n]


@inner
def _not_empty(batch: Array, numbers: Columns, count: int) -> int:
    """Move the columns of which something is left to the front, and count them."""
    kept = 0
    for n in range(count):
        if batch[2, n] <= batch[3, n]:
            numbers[kept] = numbers[n]
            for k in range(4):
                batch[k, kept] = batch[k, n]
            kept += 1
    return kept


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
