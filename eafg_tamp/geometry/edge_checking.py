"""Collision checking of a straight edge in joint space, by bisection with distance bounds.

The line is halved again and again. A pair that is farther apart at the middle of a part than it can close within that
part is not looked at again there, so the answer is that of a check at every step, for a small share of the work.
"""

import math

import numpy as np

from eafg_core.jit import compiled, inner
from eafg_core.world.kinematics import Chain, blank_poses, forward
from eafg_core.world.transforms import Array
from eafg_tamp.geometry.aabb import aabb_gap, obb_gap, place
from eafg_tamp.geometry.broadphase import blank_shortlist, has_hull, shortlisted
from eafg_tamp.geometry.configuration_space import MOST_TILT, Space
from eafg_tamp.geometry.gjk import clearance
from eafg_tamp.geometry.hulls import Body
from eafg_tamp.geometry.kinematics import Indices, rise

_DEPTH = 40
_ITSELF = -1
"""In a candidate's first column: the second is the index of a self-collision pair, not of an obstacle."""
_REMEMBERED = 24


@compiled
def sweep_is_free(space: Space, a: Array, b: Array) -> bool:
    """Whether the straight line from a free `a` to `b` is free at each step of the space's resolution."""
    return _sweep(space, a, b, np.empty((0, 2), np.int64))


@compiled
def no_hits() -> Indices:
    """Room for the pairs that collided last, the latest first, and as much scratch space. An unused row is (-1, -1)."""
    return np.full((2 * _REMEMBERED, 2), -1)


@compiled
def step_is_free(space: Space, a: Array, b: Array, hits: Indices) -> bool:
    """As `sweep_is_free`, for a search's edges. Most end in what an earlier one hit, so that is tried first."""
    chain, body, known = space.chain, space.body, 0
    while known < _REMEMBERED and hits[known, 1] >= 0:
        known += 1
    if known:
        poses, boxes = blank_poses(chain), np.empty((len(body.frame), 6))
        forward(chain, b, poses, len(chain.parent))
        for i in range(len(boxes)):
            place(body.boxes, i, poses, body.frame[i], boxes)
        # With no share of the edge, the motion bounds do not count.
        kept = _narrow_phase(space, poses, boxes, boxes, 0.0, hits, 0, known, _REMEMBERED)
        if kept < 0:
            _put_first(hits, -1 - kept, hits[-1 - kept, 0], hits[-1 - kept, 1])
            return False
    return _sweep(space, a, b, hits)


@inner
def _put_first(hits: Indices, dropped: int, i: int, j: int) -> None:
    for n in range(dropped, 0, -1):
        hits[n, 0], hits[n, 1] = hits[n - 1, 0], hits[n - 1, 1]
    hits[0, 0], hits[0, 1] = i, j


@compiled
def _sweep(space: Space, a: Array, b: Array, hits: Indices) -> bool:
    chain, body, up = space.chain, space.body, space.up
    travel = 0.0
    for k in range(len(a)):
        travel += space.levers[k] * abs(a[k] - b[k])
    count, hulls = int(travel / space.resolution) + 1, len(body.frame)
    moves, tipping = _moves(chain, body, a, b)
    poses, boxes, q = blank_poses(chain), np.empty((hulls + 1, 6)), np.empty(len(a))
    candidates = np.empty((0, 2), np.int64)
    # A part is its first and last step, its rows of `candidates`, and 1 while the load may tip too far in it.
    parts, waiting = np.empty((_DEPTH, 5), np.int64), 1
    parts[0, 0], parts[0, 1], parts[0, 2], parts[0, 3] = 1, count, 0, -1
    parts[0, 4] = abs(up[0]) + abs(up[1]) + abs(up[2]) > 0.0
    while waiting:
        waiting -= 1
        low, high, first = parts[waiting, 0], parts[waiting, 1], parts[waiting, 2]
        end, tips = parts[waiting, 3], parts[waiting, 4]
        middle = (low + high + 1) // 2
        share = (middle - low) / count
        for k in range(len(a)):
            q[k] = a[k] + middle / count * (b[k] - a[k])
        forward(chain, q, poses, len(chain.parent))
        if tips:
            tilt = math.acos(min(1.0, max(-1.0, rise(poses, chain.tool, up, 2))))
            if tilt > MOST_TILT:
                return False
            tips = tilt + share * tipping > MOST_TILT
        for i in range(hulls):
            if end < 0 or moves[i, 0] > 0.0:
                place(body.boxes, i, poses, body.frame[i], boxes)
        if end < 0:
            candidates, end = _broad_phase(space, boxes, moves, share, int(math.log2(count)) + 2)
        kept = _narrow_phase(space, poses, boxes, moves, share, candidates, first, end, end)
        if kept < 0:
            if len(hits):
                _put_first(hits, _REMEMBERED - 1, candidates[-1 - kept, 0], candidates[-1 - kept, 1])
            return False
        # The far half is the likelier to collide, and so goes on top.
        for begin, stop in ((low, middle - 1), (middle + 1, high)):
            if begin <= stop and (kept > end or tips):
                parts[waiting, 0], parts[waiting, 1], parts[waiting, 2] = begin, stop, end
                parts[waiting, 3], parts[waiting, 4] = kept, tips
                waiting += 1
    return True


@compiled
def _moves(chain: Chain, body: Body, a: Array, b: Array) -> tuple[Array, float]:
    """Motion bounds: the most that a point of each hull moves along the edge, in the world and in the base's frame.

    Also the most that the tool tips.
    """
    parent, origin, drive, own = chain.parent, chain.origin, chain.drive, body.boxes
    # For each frame: how far its origin goes, how far it turns about other axes, and how far about its own z.
    frames, moves = np.zeros((len(parent), 3)), np.empty((len(body.frame), 2))
    for view in range(2):
        frames[0, 0] = 0.0 if view else math.hypot(a[0] - b[0], a[1] - b[1])
        frames[0, 2] = 0.0 if view else abs(a[2] - b[2])
        for f in range(1, len(parent)):
            p, k, slides = parent[f], int(drive[f, 0]), drive[f, 3]
            change = abs((a[k] - b[k]) * drive[f, 1])
            out = slides * max(abs(a[k] * drive[f, 1] + drive[f, 2]), abs(b[k] * drive[f, 1] + drive[f, 2]))
            across = origin[f, 0, 3] ** 2 + origin[f, 1, 3] ** 2
            swung = frames[p, 1] * (math.sqrt(across + origin[f, 2, 3] ** 2) + out)
            frames[f, 0] = frames[p, 0] + swung + frames[p, 2] * (math.sqrt(across) + out) + slides * change
            about_z = frames[p, 2] if abs(origin[f, 2, 2]) > 1.0 - 1e-12 else 0.0
            frames[f, 1], frames[f, 2] = frames[p, 1] + (frames[p, 2] - about_z), about_z + (1.0 - slides) * change
        for i in range(len(moves)):
            f = body.frame[i]
            across = (abs(own[i, 0]) + own[i, 3]) ** 2 + (abs(own[i, 1]) + own[i, 4]) ** 2
            radius = math.sqrt(across + (abs(own[i, 2]) + own[i, 5]) ** 2)
            moves[i, view] = frames[f, 0] + frames[f, 1] * radius + frames[f, 2] * math.sqrt(across)
    return moves, frames[chain.tool, 1] + frames[chain.tool, 2]


@compiled
def _broad_phase(space: Space, boxes: Array, moves: Array, share: float, levels: int) -> tuple[Indices, int]:
    """The pairs whose boxes could meet on the line, with room after them for as many at each level, and their count."""
    margin, pairs, pair_margin, first_load = space.body[4:]
    others, padding, hulls = space.obstacles.boxes, space.obstacles.padding, len(margin)
    room = np.empty(hulls)
    for i in range(hulls):
        room[i] = margin[i] + share * moves[i, 0] if margin[i] >= 0.0 and moves[i, 0] > 0.0 else -1.0
    shortlist = blank_shortlist(len(others))
    listed = shortlisted(boxes, room, others, padding, shortlist)
    found, count = np.empty((hulls * listed + len(pairs), 2), np.int64), 0
    for n in range(listed):
        j, mask = shortlist.numbers[n], shortlist.hulls[n]
        for i in range(hulls):
            if has_hull(mask, i):
                pad = padding[j, 1 if i >= first_load else 0]
                if room[i] >= 0.0 and margin[i] + pad >= -0.5 and aabb_gap(boxes, i, others, j) <= room[i] + pad:
                    found[count, 0], found[count, 1] = i, j
                    count += 1
    for n in range(len(pairs)):
        closing = moves[pairs[n, 0], 1] + moves[pairs[n, 1], 1]
        if closing > 0.0 and aabb_gap(boxes, pairs[n, 0], boxes, pairs[n, 1]) <= pair_margin[n] + share * closing:
            found[count, 0], found[count, 1] = _ITSELF, n
            count += 1
    candidates = np.empty(((levels + 1) * count, 2), np.int64)
    for n in range(count):
        candidates[n, 0], candidates[n, 1] = found[n, 0], found[n, 1]
    return candidates, count


@inner
def _narrow_phase(
    space: Space,
    poses: Array,
    boxes: Array,
    moves: Array,
    share: float,
    candidates: Indices,
    first: int,
    end: int,
    kept: int,
) -> int:
    """Copy the pairs that could meet within `share` of the edge to the rows from `kept` on, and give their end.

    If the pair in row n collides, it gives -1 - n.
    """
    points, starts, own, frame, margin, pairs, pair_margin, first_load = space.body
    others, other_starts, other_boxes, padding, _ = space.obstacles
    world = len(poses) - 1
    for n in range(first, end):
        i, j = candidates[n, 0], candidates[n, 1]
        if i == _ITSELF:
            i, j, gap = pairs[j, 0], pairs[j, 1], pair_margin[j]
            wanted, apart = gap + share * (moves[i, 1] + moves[j, 1]), aabb_gap(boxes, i, boxes, j)
            if apart <= gap:
                way = (boxes[i, 0] - boxes[j, 0], boxes[i, 1] - boxes[j, 1], boxes[i, 2] - boxes[j, 2])
                apart, way = obb_gap(own, i, frame[i], own, j, frame[j], poses, way)
                mine, theirs = (starts[i], starts[i + 1], frame[i]), (starts[j], starts[j + 1], frame[j])
                if apart <= gap:
                    apart = clearance(points, mine, points, theirs, poses, way, gap, wanted)
                    if apart < 0.0:
                        return -1 - n
        else:
            gap = margin[i] + padding[j, 1 if i >= first_load else 0]
            wanted, apart = max(gap, 0.0) + share * moves[i, 0], aabb_gap(boxes, i, other_boxes, j)
            if apart <= gap:
                x, y, z = other_boxes[j, 0], other_boxes[j, 1], other_boxes[j, 2]
                way = (boxes[i, 0] - x, boxes[i, 1] - y, boxes[i, 2] - z)
                apart, way = obb_gap(own, i, frame[i], other_boxes, j, world, poses, way)
                mine, theirs = (starts[i], starts[i + 1], frame[i]), (other_starts[j], other_starts[j + 1], world)
                if apart <= gap:
                    apart = clearance(points, mine, others, theirs, poses, way, max(gap, 0.0), wanted)
                    if apart < 0.0:
                        return -1 - n
        if apart <= wanted:
            candidates[kept, 0], candidates[kept, 1] = candidates[n, 0], candidates[n, 1]
            kept += 1
    return kept
