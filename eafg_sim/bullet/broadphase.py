"""The broad phase of collision detection: AABB and OBB tests pick the pairs of parts for Bullet's narrow phase."""

import math

import numpy as np
from numpy.typing import NDArray

from eafg_core.jit import inner
from eafg_core.world.transforms import Array
from eafg_sim.bodies import Bodies

_SLOTS = 8191
_KEY, _GAP = 12, 13


class Broadphase:
    """Keeps each part's AABB, and caches the last distance and relative pose of each near pair."""

    def __init__(self, bodies: Bodies) -> None:
        count = len(bodies.parts)
        self._owners = bodies.owners
        self._locals = np.array([solid.pose for _, solid in bodies.parts])
        self._halves = np.array([solid.size for _, solid in bodies.parts]) / 2
        self._last = np.full((len(bodies.all), 4, 4), np.nan)
        self._frames = np.zeros((count, 3, 4))
        self._moved = np.zeros(count, dtype=np.bool_)
        self._memory = np.full((_SLOTS, 14), -1.0)
        self._pairs = np.zeros((_SLOTS, 3), dtype=np.int64)
        self._relative, self._others = np.empty((3, 4)), np.empty(count, dtype=np.uint32)
        self.boxes = np.zeros((count, 6))
        """Each part's AABB in the world, as its least and its greatest corner."""

    def update(self, poses: Array) -> None:
        _update(poses, self._last, self._owners, self._locals, self._halves, self._frames, self.boxes, self._moved)

    def candidates(self, watched: NDArray[np.bool_]) -> list[list[int]]:
        """Candidate pairs as rows (part, part, cache slot): those that may have come to overlap since the last call."""
        moved, boxes, scratch = self._moved, self.boxes, (self._relative, self._others)
        count = _candidates(moved, watched, boxes, self._frames, self._halves, self._memory, self._pairs, scratch)
        return self._pairs[:count].tolist() if count else []

    def remember(self, slot: int, gap: float) -> None:
        """Cache the relative motion, in metres, that a candidate pair may make before it is checked again."""
        self._memory[slot, _GAP] = gap

    def forget(self) -> None:
        self._memory[:, _KEY] = -1.0
        self._moved[:] = True


@inner
def _update(
    poses: Array,
    last: Array,
    owners: NDArray[np.int64],
    own: Array,
    halves: Array,
    frames: Array,
    boxes: Array,
    moved: NDArray[np.bool_],
) -> None:
    body, changed = -1, False
    for part in range(len(owners)):
        if owners[part] != body:
            body, changed = owners[part], False
            for row in range(3):
                for k in range(4):
                    changed |= poses[body, row, k] != last[body, row, k]
                    last[body, row, k] = poses[body, row, k]
        if not changed:
            continue
        moved[part] = True
        for row in range(3):
            u, v, w, reach = poses[body, row, 0], poses[body, row, 1], poses[body, row, 2], 0.0
            for k in range(4):
                frames[part, row, k] = u * own[part, 0, k] + v * own[part, 1, k] + w * own[part, 2, k]
            frames[part, row, 3] += poses[body, row, 3]
            for k in range(3):
                reach += abs(frames[part, row, k]) * halves[part, k]
            boxes[part, row], boxes[part, row + 3] = frames[part, row, 3] - reach, frames[part, row, 3] + reach


@inner
def _candidates(
    moved: NDArray[np.bool_],
    watched: NDArray[np.bool_],
    boxes: Array,
    frames: Array,
    halves: Array,
    memory: Array,
    pairs: NDArray[np.int64],
    scratch: tuple[Array, NDArray[np.uint32]],
) -> int:
    count, relative, others = 0, scratch[0], scratch[1][: _near_movers(moved, boxes, scratch[1])]
    for mover in range(len(moved)):
        if not moved[mover]:
            continue
        moved[mover] = False
        left, near, low = boxes[mover, 0], boxes[mover, 1], boxes[mover, 2]
        right, far, high = boxes[mover, 3], boxes[mover, 4], boxes[mover, 5]
        for other in others:
            if moved[other] | (not watched[mover, other]):
                continue
            apart = (boxes[other, 0] > right) | (boxes[other, 3] < left) | (boxes[other, 1] > far)
            if apart | (boxes[other, 4] < near) or boxes[other, 2] > high or boxes[other, 5] < low:
                continue
            if count == len(pairs):
                continue
            a, b = min(mover, other), max(mover, other)
            if _boxes_apart(frames[b], halves[b], frames[a], halves[a], relative):
                continue
            key = a * len(moved) + b
            slot = key % len(memory)
            if memory[slot, _KEY] != key or _drift(relative, memory[slot], halves[a]) >= memory[slot, _GAP]:
                for entry in range(12):
                    memory[slot, entry] = relative[entry // 4, entry % 4]
                memory[slot, _KEY], memory[slot, _GAP] = key, -1.0
                pairs[count, 0], pairs[count, 1], pairs[count, 2] = a, b, slot
                count += 1
    return count


@inner
def _near_movers(moved: NDArray[np.bool_], boxes: Array, parts: NDArray[np.uint32]) -> int:
    """List the parts whose boxes meet the one box round all that moved, and count them. Few of a kitchen's do."""
    left = near = math.inf
    right = far = -math.inf
    for part in range(len(moved)):
        if moved[part]:
            left, near = min(left, boxes[part, 0]), min(near, boxes[part, 1])
            right, far = max(right, boxes[part, 3]), max(far, boxes[part, 4])
    count = 0
    for part in range(len(moved)):
        if not ((boxes[part, 0] > right) | (boxes[part, 3] < left) | (boxes[part, 1] > far) | (boxes[part, 4] < near)):
            parts[count] = part
            count += 1
    return count


@inner
def _boxes_apart(a: Array, half_a: Array, b: Array, half_b: Array, relative: Array) -> bool:
    """A separating axis test on the faces of two OBBs. `relative` becomes b in the frame of a."""
    x, y, z = b[0, 3] - a[0, 3], b[1, 3] - a[1, 3], b[2, 3] - a[2, 3]
    for i in range(3):
        reach = half_a[i]
        for k in range(3):
            relative[i, k] = a[0, i] * b[0, k] + a[1, i] * b[1, k] + a[2, i] * b[2, k]
            reach += abs(relative[i, k]) * half_b[k]
        relative[i, 3] = a[0, i] * x + a[1, i] * y + a[2, i] * z
        if abs(relative[i, 3]) > reach:
            return True
    for k in range(3):
        reach = half_b[k]
        for i in range(3):
            reach += abs(relative[i, k]) * half_a[i]
        if abs(b[0, k] * x + b[1, k] * y + b[2, k] * z) > reach:
            return True
    return False


@inner
def _drift(relative: Array, then: Array, half: Array) -> float:
    """An upper bound on how far a point of a box has moved since its pose was `then`."""
    total = 0.0
    for row in range(3):
        along = abs(relative[row, 3] - then[4 * row + 3])
        for k in range(3):
            along += abs(relative[row, k] - then[4 * row + k]) * half[k]
        total += along * along
    return math.sqrt(total)
