"""Depth filtering: noise estimation, edge-preserving smoothing and hole filling, from the image itself.

A depth camera's error grows with the square of the distance, so in one over the depth it is the same everywhere. A
plane is linear in that too, and what is left of the second differences is noise.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from eafg_core.jit import compiled

Depth: TypeAlias = NDArray[np.float32]

BRIDGED = 0.01
"""Metres. A hole is bridged where it is no wider than this."""
MOST_SLACK = 0.05
"""Metres. A reading that may be farther off than this counts as none."""
_DEVIATIONS = 4.0
_EXACT = 1e-5
_STRIDE = 9
"""Pixels. Neighbours share their noise, so it is measured between pixels this far apart."""
_RIM = 2
_PAIRS = np.array([(0, 1), (1, 0), (0, 2), (2, 0), (2, 2), (2, -2), (1, 3), (3, -1), (3, 1), (1, -3)])


class FilteredDepth(NamedTuple):
    """A depth image made fit for use: in metres, with 0 where there is no reading."""

    depth: Depth
    """Smoothed within each surface."""
    bridged: Depth
    """The same, with the nearer side's depth across each narrow hole. It tells free space, and holds no surface."""
    doubt: float
    """How far a reading at 1 m may be off. At z metres its slack is z squared times this."""


def steadied(image: Depth, focal: float) -> FilteredDepth:
    """Zero, less, NaN and infinity are all no reading."""
    depth = np.where((image > 0) & (image < np.inf), image, 0).astype(np.float32, order="C")
    noise, doubt = _noise(depth), 0.0
    if noise > _EXACT:
        near = np.pad(np.reciprocal(np.where(depth > 0, depth, np.float32(np.nan))), 3, constant_values=np.nan)
        _smooth(depth, near, _DEVIATIONS * math.sqrt(6) * noise, _PAIRS)
        doubt = _DEVIATIONS * _noise(depth)
        depth[doubt * depth**2 > MOST_SLACK] = 0
    bridged = _bridged(depth, BRIDGED * focal)
    if doubt:
        # At the image's edge a pixel has few pairs of neighbours, and keeps most of its noise.
        depth = np.pad(depth[_RIM:-_RIM, _RIM:-_RIM], _RIM)
    return FilteredDepth(depth, bridged, doubt)


def _noise(depth: Depth) -> float:
    """The standard deviation of one over the depth."""
    near = 1 / np.where(depth[::_STRIDE, ::_STRIDE] > 0, depth[::_STRIDE, ::_STRIDE], np.nan)
    bends = np.abs(np.concatenate([np.diff(near, 2, axis).ravel() for axis in (0, 1)]))
    bends = bends[np.isfinite(bends)]
    # The median of a normal variable's size is 0.6745 deviations.
    return float(np.median(bends)) / 0.6745 / math.sqrt(6) if len(bends) else 0.0


@compiled
def _smooth(depth: Depth, near: Depth, bend: float, pairs: NDArray[np.int64]) -> None:
    """Average each pixel with the pairs of opposite neighbours that are in line with it, so planes and edges stay.

    `near` is one over the depth, with three pixels more on each side, and NaN where there is no reading.
    """
    height, width = depth.shape
    limit = np.float32(bend)
    total, count = np.empty(width, dtype=np.float32), np.empty(width, dtype=np.float32)
    for row in range(height):
        own = near[row + 3, 3:]
        for column in range(width):
            total[column], count[column] = own[column], 1
        for pair in range(len(pairs)):
            down, across = pairs[pair, 0], pairs[pair, 1]
            before, after = near[row + 3 - down, 3 - across :], near[row + 3 + down, 3 + across :]
            for column in range(width):
                both = before[column] + after[column]
                in_line = abs(both - own[column] - own[column]) < limit
                total[column] += both if in_line else np.float32(0)
                count[column] += np.float32(2) if in_line else np.float32(0)
        for column in range(width):
            if depth[row, column] > 0:
                depth[row, column] = count[column] / total[column]


@compiled
def _bridged(depth: Depth, widest: float) -> Depth:
    """`widest` is in pixels at 1 m."""
    bridged = depth.copy()
    above = np.full(depth.shape[1], -1)
    for row in range(depth.shape[0]):
        left = -1
        for column in range(depth.shape[1]):
            here, top = depth[row, column], above[column]
            if here == 0:
                continue
            if 0 <= left < column - 1 and (column - left - 1) * max(here, depth[row, left]) <= widest:
                for between in range(left + 1, column):
                    bridged[row, between] = min(here, depth[row, left])
            if 0 <= top < row - 1 and (row - top - 1) * max(here, depth[top, column]) <= widest:
                for between in range(top + 1, row):
                    if bridged[between, column] == 0:
                        bridged[between, column] = min(here, depth[top, column])
            left, above[column] = column, row
    return bridged
