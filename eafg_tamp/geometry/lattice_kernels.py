"""The compiled loops of the base's lattice. A cell is a 64-bit word, with a bit for each heading at which it is free.

Shapes are told by their support function: how far they extend in each of the same 64 directions.
"""

import heapq
import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from eafg_core.jit import compiled
from eafg_core.world.transforms import Array
from eafg_tamp.geometry.hulls import Body, Obstacles
from eafg_tamp.geometry.kinematics import Indices

Words: TypeAlias = NDArray[np.uint64]

HEADINGS = 64
_COS, _SIN = np.cos(np.arange(HEADINGS) * math.tau / HEADINGS), np.sin(np.arange(HEADINGS) * math.tau / HEADINGS)
_SLAB, _SLABS = 0.04, 64
_GRAIN = 0.002
"""Metres to which a gap is rounded down."""
_ONE, _LAST = np.uint64(1), np.uint64(HEADINGS - 1)
_MOVES = np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0), (0, 0, 1), (0, 0, -1)])
_TIGHT = 3
"""A move costs this much more for each side on which an obstacle is within as many cells."""
_GREED = 3


@compiled
def outline(body: Body, poses: Array) -> Array:
    """For each level slab of space, the support function of the robot's part in it, with its margins."""
    support = np.full((_SLABS, HEADINGS), -np.inf)
    for i in range(len(body.frame)):
        if body.margin[i] < 0.0:
            continue
        own, pose = body.points[body.starts[i] : body.starts[i + 1]], poses[body.frame[i]]
        points = np.empty((len(own), 3))
        for a in range(len(own)):
            for k in range(3):
                points[a, k] = pose[k, 0] * own[a, 0] + pose[k, 1] * own[a, 1] + pose[k, 2] * own[a, 2] + pose[k, 3]
        for a in range(len(own)):
            x, y, z = points[a, 0], points[a, 1], points[a, 2]
            _extend(support, _slab(z), x, y, body.margin[i])
            for b in range(len(own)):
                for slab in range(_slab(z), _slab(points[b, 2])):
                    share = ((slab + 1) * _SLAB - z) / (points[b, 2] - z)
                    cut_x, cut_y = x + share * (points[b, 0] - x), y + share * (points[b, 1] - y)
                    _extend(support, slab, cut_x, cut_y, body.margin[i])
                    _extend(support, slab + 1, cut_x, cut_y, body.margin[i])
    return support


@compiled
def _slab(height: float) -> int:
    return min(max(int(height / _SLAB), 0), _SLABS - 1)


@compiled
def _extend(support: Array, slab: int, x: float, y: float, margin: float) -> None:
    for k in range(HEADINGS):
        support[slab, k] = max(support[slab, k], x * _COS[k] + y * _SIN[k] + margin)


@compiled
def carve(
    free: Words, low: Array, cell: float, robot: Array, margin: float, obstacles: Obstacles, order: Indices
) -> None:
    """Clear the bits at which no direction separates an obstacle from the `robot`, within `margin` of its height."""
    own, its = np.empty(HEADINGS), np.empty(HEADINGS)
    for j in order:
        box, pad = obstacles.boxes[j], obstacles.padding[j, 0]
        reach = -np.inf
        for k in range(HEADINGS):
            own[k] = its[k] = -np.inf
            for slab in range(_slab(box[2] - box[5] - margin), _slab(box[2] + box[5] + margin) + 1):
                own[k] = max(own[k], robot[slab, k] + pad)
            reach = max(reach, own[k])
        if pad < -0.5 or reach <= 0.0:
            continue
        clear, far = np.zeros(0, np.uint64), reach + _GRAIN
        for x in range(*_span(box[0] - low[0], box[3] + far, cell, free.shape[0])):
            dx = max(abs(low[0] + x * cell - box[0]) - box[3], 0.0)
            for y in range(*_span(box[1] - low[1], box[4] + math.sqrt(max(far**2 - dx**2, 0.0)), cell, free.shape[1])):
                if not free[x, y]:
                    continue
                if not len(clear):
                    clear = _clear_by_gap(own, reach)
                    for n in range(obstacles.starts[j], obstacles.starts[j + 1]):
                        for k in range(HEADINGS):
                            its[k] = max(its[k], obstacles.points[n, 0] * _COS[k] + obstacles.points[n, 1] * _SIN[k])
                free[x, y] = _kept(free[x, y], low[0] + x * cell, low[1] + y * cell, its, clear)


@compiled
def _span(middle: float, half: float, cell: float, count: int) -> tuple[int, int]:
    return max(math.ceil((middle - half) / cell), 0), min(math.floor((middle + half) / cell) + 1, count)


@compiled
def _clear_by_gap(own: Array, reach: float) -> Words:
    """By the gap to a wall at a lesser x, in grains: the headings at which the robot keeps off it."""
    clear = np.zeros(int(reach / _GRAIN) + 2, np.uint64)
    for heading in range(HEADINGS):
        clear[max(int(own[(HEADINGS // 2 - heading) % HEADINGS] / _GRAIN), 0) + 1] |= _ONE << np.uint64(heading)
    for gap in range(1, len(clear)):
        clear[gap] |= clear[gap - 1]
    return clear


@compiled
def _kept(word: np.uint64, x: float, y: float, its: Array, clear: Words) -> np.uint64:
    apart = np.uint64(0)
    for n in range(HEADINGS):
        # The axes come first, since most furniture is square to them.
        k = n // 4 + n % 4 * (HEADINGS // 4)
        gap = x * _COS[k] + y * _SIN[k] - its[k]
        if gap > 0.0:
            headings, turn = clear[min(int(gap / _GRAIN), len(clear) - 1)], np.uint64(k)
            apart |= (headings << turn) | ((headings >> _ONE) >> (_LAST - turn))
            if not word & ~apart:
                break
    return word & apart


@compiled
def flood(free: Words, reached: Words) -> None:
    """Add to `reached` all that is connected to it, by sweeping to and fro. The outermost cells must not be free."""
    nx, ny = free.shape
    grew, step = True, 1
    while grew:
        grew = False
        for x in range(1, nx - 1) if step > 0 else range(nx - 2, 0, -1):
            for first, end, way in ((1, ny - 1, 1), (ny - 2, 0, -1)):
                for y in range(first, end, way):
                    room, before = free[x, y], reached[x, y]
                    if before == room:
                        continue
                    word = room & (before | reached[x - 1, y] | reached[x + 1, y] | reached[x, y - way])
                    word = _turned(word, room)
                    reached[x, y], grew = word, grew or word != before
        step = -step


@compiled
def _turned(word: np.uint64, room: np.uint64) -> np.uint64:
    """The headings of `room` that turning on the spot leads to, from those of `word`."""
    if word and not ~room:
        return room
    before = np.uint64(0)
    while word != before:
        before, word = word, room & (word | word << _ONE | word >> _ONE | word << _LAST | word >> _LAST)
    return word


@compiled
def route(free: Words, start: Indices, goal: Indices) -> Indices:
    """Weighted A* between two connected states (x, y, heading), keeping off obstacles. It is given backwards."""
    (nx, ny), moves = free.shape, _MOVES
    away, came = _distances(free, goal), np.zeros((nx, ny, HEADINGS), np.uint8)
    x, y, h = start[0], start[1], start[2]
    came[x, y, h], waiting = len(moves) + 1, [(0, 0, x, y, h)]
    while waiting and not came[goal[0], goal[1], goal[2]]:
        _, cost, x, y, h = heapq.heappop(waiting)
        for m in range(len(moves)):
            a, b, c = x + moves[m, 0], y + moves[m, 1], (h + moves[m, 2]) % HEADINGS
            bit = _ONE << np.uint64(c)
            if came[a, b, c] or not free[a, b] & bit:
                continue
            came[a, b, c], paid = m + 1, cost + 1 + abs(moves[m, 2])
            for side in range(4):
                near = (
                    min(max(a + _TIGHT * moves[side, 0], 0), nx - 1),
                    min(max(b + _TIGHT * moves[side, 1], 0), ny - 1),
                )
                paid += 0 if free[near] & bit else _TIGHT
            turns = min((c - goal[2]) % HEADINGS, (goal[2] - c) % HEADINGS)
            heapq.heappush(waiting, (paid + _GREED * (away[a, b] + turns), paid, a, b, c))
    states, count = np.empty((nx * ny, 3), np.int64), 0
    x, y, h = goal[0], goal[1], goal[2]
    while came[x, y, h] and count < len(states):
        states[count, 0], states[count, 1], states[count, 2], m = x, y, h, came[x, y, h] - 1
        count += 1
        if m == len(moves):
            break
        x, y, h = x - moves[m, 0], y - moves[m, 1], (h - moves[m, 2]) % HEADINGS
    return states[:count]


@compiled
def _distances(free: Words, goal: Indices) -> Indices:
    """Breadth first: the moves from each cell to the goal's, if turning took none."""
    away, cells = np.zeros(free.shape, np.int64), [(goal[0], goal[1])]
    away[goal[0], goal[1]], done = 1, 0
    while done < len(cells):
        (x, y), done = cells[done], done + 1
        for m in range(4):
            a, b = x + _MOVES[m, 0], y + _MOVES[m, 1]
            if not away[a, b] and free[a, b] & free[x, y]:
                away[a, b] = away[x, y] + 1
                cells.append((a, b))
    return away
