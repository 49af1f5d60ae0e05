"""A fine occupancy lattice over a region, stored as one integer per column with one bit per layer.

The top of a carrot may show over a pot's rim while no cell's centre does, so what can hide is decided here.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from eafg_core.jit import compiled
from eafg_core.perception.frame import Frame
from eafg_core.perception.point_cloud import lens_of, seen_past
from eafg_core.perception.pose_estimation.signed_distance import Shape
from eafg_core.world.transforms import Array, Transform, invert

Columns: TypeAlias = NDArray[np.int64]

LAYERS_IN_CELL = 4
LAYERS = 60
THROUGH = 0.002
"""Metres by which the measured depth must exceed a point's for the point to be free space."""
_DENSE = 16
"""Above this many layers only tall things reach, and one layer in four is enough to rule them out."""
TESTED = np.array([*range(_DENSE), *range(_DENSE, LAYERS, 4)])
"""The layers that frames are tested on."""
_TESTED_BITS = int((1 << TESTED).sum())


def inside(shape: Shape, pose: Transform, margin: float, xs: Array, ys: Array, step: float) -> Columns:
    """The points of the columns at `xs` by `ys` that lie in a shape, with its sides drawn in by `margin`."""
    planes = shape.planes @ invert(pose)
    planes[:, 3] += np.hypot(planes[:, 0], planes[:, 1]) * margin + np.abs(planes[:, 2]) * 0.0005
    return _inside(planes, shape.starts, xs, ys, step)


def carve_free(
    columns: Columns, worth: NDArray[np.bool_], xs: Array, ys: Array, step: float, pose: Transform, frame: Frame
) -> Columns:
    """Free-space carving: set the bits that a frame sees through, in the `worth` columns of a region at `pose`."""
    return _carve_free(
        columns,
        worth & (columns & _TESTED_BITS != _TESTED_BITS),
        xs,
        ys,
        step,
        invert(frame.pose) @ pose,
        frame.steady.bridged,
        lens_of(frame),
    )


@compiled
def _inside(planes: Array, starts: Columns, xs: Array, ys: Array, step: float) -> Columns:
    columns = np.zeros((len(xs), len(ys)), dtype=np.int64)
    for s in range(len(starts) - 1):
        last = starts[s]
        for i in range(len(xs)):
            for j in range(len(ys)):
                low, high, p = 0.0, LAYERS * step, last
                for _ in range(starts[s + 1] - starts[s]):
                    height, slope = planes[p, 0] * xs[i] + planes[p, 1] * ys[j] + planes[p, 3], planes[p, 2]
                    if slope > 1e-6:
                        high = min(high, -height / slope)
                    elif slope < -1e-6:
                        low = max(low, -height / slope)
                    elif height > 0:
                        high = -1.0
                    if low > high:
                        # The face that cut this column off is likely to cut off the next.
                        last = p
                        break
                    p = p + 1 if p + 1 < starts[s + 1] else starts[s]
                if low <= high:
                    columns[i, j] |= (1 << math.ceil(high / step - 0.5)) - (1 << math.ceil(low / step - 0.5))
    return columns


@compiled
def _carve_free(
    before: Columns,
    worth: NDArray[np.bool_],
    xs: Array,
    ys: Array,
    step: float,
    inward: Transform,
    depth: NDArray[np.float32],
    lens: Array,
) -> Columns:
    columns = before.copy()
    for i in range(len(xs)):
        for j in range(len(ys)):
            if not worth[i, j]:
                continue
            x = inward[0, 0] * xs[i] + inward[0, 1] * ys[j] + inward[0, 3]
            y = inward[1, 0] * xs[i] + inward[1, 1] * ys[j] + inward[1, 3]
            z = inward[2, 0] * xs[i] + inward[2, 1] * ys[j] + inward[2, 3]
            k = 0
            while k < LAYERS:
                if not columns[i, j] >> k & 1:
                    up = (k + 0.5) * step
                    past = seen_past(depth, lens, x + inward[0, 2] * up, y + inward[1, 2] * up, z + inward[2, 2] * up)
                    if past > THROUGH:
                        columns[i, j] |= 1 << k
                k += 1 if k < _DENSE else 4
    return columns
