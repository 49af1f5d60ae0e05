"""Collision checking of convex hulls: an AABB and OBB broad phase, then GJK."""

import numpy as np

from eafg_core.jit import compiled, inner
from eafg_core.world.kinematics import Chain, blank_poses, forward
from eafg_core.world.transforms import Array
from eafg_tamp.geometry.aabb import aabb_gap, obb_gap, place
from eafg_tamp.geometry.broadphase import Shortlist, blank_shortlist, has_hull, shortlisted
from eafg_tamp.geometry.configuration_space import ExternalObstacles
from eafg_tamp.geometry.gjk import clearance
from eafg_tamp.geometry.hulls import Body, Obstacles
from eafg_tamp.geometry.kinematics import Indices


def free_rows(chain: Chain, body: Body, obstacles: Obstacles, rows: Array, touched: Indices) -> int:
    """How many configurations are free before the first that collides.

    When `touched` has room, an obstacle with an owner does not count, and is only noted there.
    """
    if isinstance(obstacles, ExternalObstacles):
        return obstacles.free_rows(chain, body, rows, touched)
    return _free_rows(chain, body, obstacles, rows, touched)


def first_free(chain: Chain, body: Body, obstacles: Obstacles, rows: Array, touched: Indices) -> int:
    """How many configurations collide before the first that is free. `touched` is left with that one's notes alone."""
    if not isinstance(obstacles, ExternalObstacles):
        return _first_free(chain, body, obstacles, rows, touched)
    for i, row in enumerate(rows):
        touched[:] = 0
        if obstacles.free_rows(chain, body, row[None], touched):
            return i
    return len(rows)


def free_poses(body: Body, obstacles: Obstacles, path: Array, touched: Indices) -> int:
    """As `free_rows`, for a rigid body with the one frame 0 that goes through the poses in `path`."""
    if isinstance(obstacles, ExternalObstacles):
        return obstacles.free_poses(body, path, touched)
    return _free_poses(body, obstacles, path, touched)


@compiled
def _free_rows(chain: Chain, body: Body, obstacles: Obstacles, rows: Array, touched: Indices) -> int:
    poses, boxes = blank_poses(chain), np.zeros((len(body.frame) + 1, 6))
    shortlist = blank_shortlist(len(obstacles.owner))
    for i in range(len(rows)):
        forward(chain, rows[i], poses, len(chain.parent))
        if _collides(body, obstacles, poses, boxes, shortlist, touched):
            return i
    return len(rows)


@compiled
def _first_free(chain: Chain, body: Body, obstacles: Obstacles, rows: Array, touched: Indices) -> int:
    poses, boxes = blank_poses(chain), np.zeros((len(body.frame) + 1, 6))
    shortlist = blank_shortlist(len(obstacles.owner))
    for i in range(len(rows)):
        for n in range(len(touched)):
            touched[n] = 0
        forward(chain, rows[i], poses, len(chain.parent))
        if not _collides(body, obstacles, poses, boxes, shortlist, touched):
            return i
    return len(rows)


@compiled
def _free_poses(body: Body, obstacles: Obstacles, path: Array, touched: Indices) -> int:
    poses, boxes = np.zeros((2, 4, 4)), np.zeros((len(body.frame) + 1, 6))
    shortlist = blank_shortlist(len(obstacles.owner))
    for i in range(len(path)):
        for row in range(3):
            poses[1, row, row] = 1.0
            for column in range(4):
                poses[0, row, column] = path[i, row, column]
        if _collides(body, obstacles, poses, boxes, shortlist, touched):
            return i
    return len(path)


@inner
def _collides(
    body: Body, obstacles: Obstacles, poses: Array, boxes: Array, shortlist: Shortlist, touched: Indices
) -> bool:
    """Whether the body, with its frames at `poses`, is too near an obstacle or itself. `boxes` is scratch space."""
    points, starts, own, frame, margin, pairs, pair_margin, first_load = body
    others, other_starts, other_boxes, padding, owners = obstacles
    count, world = len(frame), len(poses) - 1
    for i in range(count):
        place(own, i, poses, frame[i], boxes)
    for n in range(shortlisted(boxes, margin, other_boxes, padding, shortlist)):
        j, mask = shortlist.numbers[n], shortlist.hulls[n]
        noted = owners[j] >= 0 and len(touched) > 0
        if noted and touched[owners[j]]:
            continue
        for i in range(count):
            if not has_hull(mask, i):
                continue
            gap = margin[i] + padding[j, 1 if i >= first_load else 0]
            if aabb_gap(boxes, i, other_boxes, j) > gap or margin[i] < 0.0 or gap < -0.5:
                continue
            way = (boxes[i, 0] - other_boxes[j, 0], boxes[i, 1] - other_boxes[j, 1], boxes[i, 2] - other_boxes[j, 2])
            apart, axis = obb_gap(own, i, frame[i], other_boxes, j, world, poses, way)
            mine, theirs = (starts[i], starts[i + 1], frame[i]), (other_starts[j], other_starts[j + 1], world)
            if apart <= gap and clearance(points, mine, others, theirs, poses, axis, max(gap, 0.0), 0.0) < 0.0:
                if not noted:
                    return True
                touched[owners[j]] = 1
                break
    for n in range(len(pairs)):
        i, j, gap = pairs[n, 0], pairs[n, 1], pair_margin[n]
        if aabb_gap(boxes, i, boxes, j) <= gap:
            way = (boxes[i, 0] - boxes[j, 0], boxes[i, 1] - boxes[j, 1], boxes[i, 2] - boxes[j, 2])
            apart, axis = obb_gap(own, i, frame[i], own, j, frame[j], poses, way)
            mine, theirs = (starts[i], starts[i + 1], frame[i]), (starts[j], starts[j + 1], frame[j])
            if apart <= gap and clearance(points, mine, points, theirs, poses, axis, gap, 0.0) < 0.0:
                return True
    return False
