"""Which of a kitchen's many obstacles are near which of the robot's hulls, by AABBs in a form that vectorises."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eafg_core.jit import compiled, inner
from eafg_core.world.transforms import Array
from eafg_tamp.geometry.aabb import enclose
from eafg_tamp.geometry.hulls import IGNORED, MOST_PADDING
from eafg_tamp.geometry.kinematics import Indices

_LANES = 32
"""The bits of a mask, and the number of obstacles that are tested at a time."""
_ROUNDING = 1e-9


class Shortlist(NamedTuple):
    """Scratch space, with a column for each obstacle that is near the robot."""

    numbers: Indices
    hulls: NDArray[np.uint32]
    """A bit for each hull that may be near. Hulls 32 apart share one."""
    corners: NDArray[np.float32]
    """The least x, y and z of the padded AABB, then the greatest."""


@compiled
def blank_shortlist(obstacles: int) -> Shortlist:
    size = obstacles + _LANES
    return Shortlist(np.empty(size, np.int64), np.empty(size, np.uint32), np.empty((6, size), np.float32))


@compiled
def has_hull(mask: int, hull: int) -> bool:
    return mask >> (hull & (_LANES - 1)) & 1 > 0


@inner
def shortlisted(boxes: Array, room: Array, others: Array, padding: Array, shortlist: Shortlist) -> int:
    """List, in order, every obstacle whose padded AABB is within a hull's `room` of that hull's, and count them.

    A few more may be listed. A hull with negative room is left out, and the last row of `boxes` is scratch space.
    """
    numbers, hulls, corners = shortlist
    enclose(boxes, room)
    count = _gather(boxes, others, padding, numbers, corners)
    end = (count + _LANES - 1) // _LANES * _LANES
    for n in range(end):
        hulls[n] = 0
    for n in range(count, end):
        for k in range(6):
            corners[k, n] = 0.0
    for i in range(len(room)):
        if room[i] >= 0.0:
            _mark(boxes, i, room[i] + _ROUNDING, corners, hulls, end)
    kept = 0
    for n in range(count):
        if hulls[n]:
            numbers[kept], hulls[kept] = numbers[n], hulls[n]
            kept += 1
    return kept


@inner
def _gather(boxes: Array, others: Array, padding: Array, numbers: Indices, corners: NDArray[np.float32]) -> int:
    x, y, z, count = boxes[-1, 0], boxes[-1, 1], boxes[-1, 2], 0
    wide, deep, high = boxes[-1, 3] + MOST_PADDING, boxes[-1, 4] + MOST_PADDING, boxes[-1, 5] + MOST_PADDING
    for j in range(len(others)):
        if (abs(others[j, 0] - x) - others[j, 3] > wide) | (abs(others[j, 1] - y) - others[j, 4] > deep):
            continue
        pad = max(padding[j, 0], padding[j, 1])
        if abs(others[j, 2] - z) - others[j, 5] <= high and pad > IGNORED:
            numbers[count] = j
            for k in range(3):
                half = others[j, 3 + k] + pad
                corners[k, count], corners[3 + k, count] = others[j, k] - half, others[j, k] + half
            count += 1
    return count


@inner
def _mark(boxes: Array, i: int, room: float, corners: NDArray[np.float32], hulls: NDArray[np.uint32], end: int) -> None:
    # Rounding to single precision keeps the order of two numbers or makes them equal, so no overlap is lost.
    x, y, z = boxes[i, 0], boxes[i, 1], boxes[i, 2]
    wide, deep, high = boxes[i, 3] + room, boxes[i, 4] + room, boxes[i, 5] + room
    left, near, low = np.float32(x - wide), np.float32(y - deep), np.float32(z - high)
    right, far, top = np.float32(x + wide), np.float32(y + deep), np.float32(z + high)
    bit = np.uint32(1 << (i & (_LANES - 1)))
    for n in range(end):
        meets = (corners[0, n] <= right) & (corners[1, n] <= far) & (corners[2, n] <= top)
        meets &= (corners[3, n] >= left) & (corners[4, n] >= near) & (corners[5, n] >= low)
        hulls[n] |= bit if meets else np.uint32(0)
