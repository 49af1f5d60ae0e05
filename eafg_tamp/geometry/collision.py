"""Exact collision checks between convex hulls, behind a filter of bounding boxes."""

import numpy as np

from eafg_core.compiled import compiled
from eafg_core.world.transforms import Array
from eafg_tamp.geometry.gjk import within
from eafg_tamp.geometry.hulls import Body, Obstacles
from eafg_tamp.geometry.kinematics import Chain, Indices, blank_poses, forward


@compiled
def _bound(body: Body, poses: Array, boxes: Array) -> None:
    """Write the world's axis-aligned box of each hull, and in the last row the corners of a box around all."""
    own, last = body.boxes, len(body.frame)
    for k in range(3):
        low, high = 1e9, -1e9
        for i in range(last):
            f = body.frame[i]
            x, y, z = poses[f, k, 0], poses[f, k, 1], poses[f, k, 2]
            middle = x * own[i, 0] + y * own[i, 1] + z * own[i, 2] + poses[f, k, 3]
            half = abs(x) * own[i, 3] + abs(y) * own[i, 4] + abs(z) * own[i, 5]
            boxes[i, k], boxes[i, 3 + k] = middle, half
            if body.margin[i] >= 0.0:
                low, high = min(low, middle - half - body.margin[i]), max(high, middle + half + body.margin[i])
        boxes[last, k], boxes[last, 3 + k] = (low + high) / 2, (high - low) / 2


@compiled
def _apart(a: Array, i: int, b: Array, j: int, gap: float) -> bool:
    return (
        abs(a[i, 0] - b[j, 0]) > a[i, 3] + b[j, 3] + gap
        or abs(a[i, 1] - b[j, 1]) > a[i, 4] + b[j, 4] + gap
        or abs(a[i, 2] - b[j, 2]) > a[i, 5] + b[j, 5] + gap
    )


@compiled
def collides(body: Body, obstacles: Obstacles, poses: Array, boxes: Array, touched: Indices) -> bool:
    """Whether the body, with its frames at `poses`, is too near an obstacle or itself. `boxes` is scratch space.

    When `touched` has room, an obstacle with an owner does not count, and is only noted there.
    """
    _bound(body, poses, boxes)
    points, starts, frame, margin = body.points, body.starts, body.frame, body.margin
    others, other_starts, other_boxes, padding, owners = obstacles
    count, world = len(frame), len(poses) - 1
    for j in range(len(owners)):
        noted = owners[j] >= 0 and len(touched) > 0
        if _apart(boxes, count, other_boxes, j, 0.01) or (noted and touched[owners[j]]):
            continue
        for i in range(count):
            gap = margin[i] + padding[j, 1 if i >= body.first_load else 0]
            if margin[i] < 0.0 or gap < -0.5 or _apart(boxes, i, other_boxes, j, gap):
                continue
            guess = (boxes[i, 0] - other_boxes[j, 0], boxes[i, 1] - other_boxes[j, 1], boxes[i, 2] - other_boxes[j, 2])
            mine, theirs = (starts[i], starts[i + 1], frame[i]), (other_starts[j], other_starts[j + 1], world)
            if within(points, mine, others, theirs, poses, guess, max(gap, 0.0)):
                if not noted:
                    return True
                touched[owners[j]] = 1
                break
    pairs, pair_margin = body.pairs, body.pair_margin
    for n in range(len(pairs)):
        i, j = pairs[n, 0], pairs[n, 1]
        if not _apart(boxes, i, boxes, j, pair_margin[n]):
            guess = (boxes[i, 0] - boxes[j, 0], boxes[i, 1] - boxes[j, 1], boxes[i, 2] - boxes[j, 2])
            mine, theirs = (starts[i], starts[i + 1], frame[i]), (starts[j], starts[j + 1], frame[j])
            if within(points, mine, points, theirs, poses, guess, pair_margin[n]):
                return True
    return False


@compiled
def free_rows(chain: Chain, body: Body, obstacles: Obstacles, rows: Array, touched: Indices) -> int:
    """How many configurations are free before the first that collides."""
    poses, boxes = blank_poses(chain), np.zeros((len(body.frame) + 1, 6))
    for i in range(len(rows)):
        forward(chain, rows[i], poses, len(chain.parent))
        if collides(body, obstacles, poses, boxes, touched):
            return i
    return len(rows)


@compiled
def free_poses(body: Body, obstacles: Obstacles, path: Array, touched: Indices) -> int:
    """As `free_rows`, for a rigid body with the one frame 0 that goes through the poses in `path`."""
    poses, boxes = np.zeros((2, 4, 4)), np.zeros((len(body.frame) + 1, 6))
    for i in range(len(path)):
        for row in range(3):
            poses[1, row, row] = 1.0
            for column in range(4):
                poses[0, row, column] = path[i, row, column]
        if collides(body, obstacles, poses, boxes, touched):
            return i
    return len(path)
