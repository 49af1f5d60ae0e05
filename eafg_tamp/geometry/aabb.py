"""AABB and OBB tests, the broad phase of collision checking. A box is a row: its centre, then its half extents."""

from eafg_core.jit import inner
from eafg_core.world.transforms import Array
from eafg_tamp.geometry.gjk import Point


@inner
def place(own: Array, i: int, poses: Array, frame: int, boxes: Array) -> None:
    """Write into `boxes[i]` the world's axis-aligned box around `own[i]`, which moves with a frame."""
    for k in range(3):
        x, y, z = poses[frame, k, 0], poses[frame, k, 1], poses[frame, k, 2]
        boxes[i, k] = x * own[i, 0] + y * own[i, 1] + z * own[i, 2] + poses[frame, k, 3]
        boxes[i, 3 + k] = abs(x) * own[i, 3] + abs(y) * own[i, 4] + abs(z) * own[i, 5]


@inner
def enclose(boxes: Array, room: Array) -> None:
    """Make the last box hold the others, each with its room around it. One with negative room is left out."""
    last = len(room)
    for k in range(3):
        low, high = 1e9, -1e9
        for i in range(last):
            if room[i] >= 0.0:
                low = min(low, boxes[i, k] - boxes[i, 3 + k] - room[i])
                high = max(high, boxes[i, k] + boxes[i, 3 + k] + room[i])
        boxes[last, k], boxes[last, 3 + k] = (low + high) / 2, (high - low) / 2


@inner
def aabb_gap(a: Array, i: int, b: Array, j: int) -> float:
    """A lower bound on the distance between two AABBs."""
    return max(
        abs(a[i, 0] - b[j, 0]) - a[i, 3] - b[j, 3],
        abs(a[i, 1] - b[j, 1]) - a[i, 4] - b[j, 4],
        abs(a[i, 2] - b[j, 2]) - a[i, 5] - b[j, 5],
    )


@inner
def obb_gap(a: Array, i: int, f: int, b: Array, j: int, g: int, poses: Array, way: Point) -> tuple[float, Point]:
    """A separating axis test of two OBBs in the frames `f` and `g`: the widest gap along a face axis, and that axis.

    `way` goes from the middle of `b[j]` to that of `a[i]`, and so does the axis.
    """
    widest, best = -1e9, way
    for k in range(6):
        frame, column = (f, k) if k < 3 else (g, k - 3)
        x, y, z = poses[frame, 0, column], poses[frame, 1, column], poses[frame, 2, column]
        along = x * way[0] + y * way[1] + z * way[2]
        gap = abs(along)
        for n in range(3):
            gap -= a[i, 3 + n] * abs(x * poses[f, 0, n] + y * poses[f, 1, n] + z * poses[f, 2, n])
            gap -= b[j, 3 + n] * abs(x * poses[g, 0, n] + y * poses[g, 1, n] + z * poses[g, 2, n])
        if gap > widest:
            widest, best = gap, (x, y, z) if along >= 0.0 else (-x, -y, -z)
    return widest, best
