"""Path search in joint space: RRT-Connect, then shortcuts."""

import math
from itertools import pairwise

import numpy as np

from eafg_core.jit import compiled, inner
from eafg_core.world.transforms import Array
from eafg_tamp.geometry.configuration_space import STEP, ExternalObstacles, Space
from eafg_tamp.geometry.edge_checking import no_hits, step_is_free, sweep_is_free
from eafg_tamp.geometry.kinematics import Indices, level

__all__ = ["Space", "find_path", "is_proven", "line_is_free", "shorten"]


def line_is_free(space: Space, a: Array, b: Array) -> bool:
    """Whether the straight line from a free `a` to `b` is free."""
    if isinstance(space.obstacles, ExternalObstacles):
        return space.obstacles.line_is_free(space, a, b)
    return sweep_is_free(space, a, b)


@inner
def _distance(levers: Array, a: Array, b: Array) -> float:
    total = 0.0
    for k in range(len(a)):
        total += (levers[k] * (a[k] - b[k])) ** 2
    return math.sqrt(total)


@inner
def _nearest(levers: Array, nodes: Array, size: int, target: Array) -> int:
    near, least = 0, 1e30
    for i in range(size):
        total = 0.0
        for k in range(len(target)):
            total += (levers[k] * (nodes[i, k] - target[k])) ** 2
            if k == 2 and total >= least:
                break
        if total < least:
            near, least = i, total
    return near


@inner
def _blend(a: Array, b: Array, t: float, out: Array) -> None:
    for k in range(len(a)):
        out[k] = a[k] + t * (b[k] - a[k])


@compiled
def _grow(
    space: Space, nodes: Array, parents: Array, size: int, target: Array, steps: int, hits: Indices
) -> tuple[int, bool]:
    """Grow a tree toward `target`. Gives its new size, and whether its last node is the target."""
    near = _nearest(space.levers, nodes, size, target)
    gap = _distance(space.levers, nodes[near], target)
    for _ in range(min(steps, len(nodes) - size)):
        arrives = gap <= STEP
        _blend(nodes[near], target, 1.0 if arrives else STEP / gap, nodes[size])
        if not arrives and abs(space.up[0]) + abs(space.up[1]) + abs(space.up[2]) > 0.0:
            level(space.chain, nodes[size], space.up)
        left = _distance(space.levers, nodes[size], target)
        if (not arrives and left > gap - 0.02) or not step_is_free(space, nodes[near], nodes[size], hits):
            break
        parents[size] = near
        near, gap, size = size, left, size + 1
        if arrives:
            return size, True
    return size, False


@compiled
def _connect(space: Space, start: Array, goal: Array, samples: Array) -> Array:
    """A path through the free space, grown toward each of `samples` in turn. Empty when they run out."""
    room = 3 * len(samples) + 2
    nodes, parents, sizes = np.zeros((2, room, len(start))), np.zeros((2, room)), np.ones(2, np.int64)
    hits = no_hits(), no_hits()
    _blend(start, start, 0.0, nodes[0, 0])
    _blend(goal, goal, 0.0, nodes[1, 0])
    for i in range(len(samples)):
        a, b = i % 2, 1 - i % 2
        grown = _grow(space, nodes[a], parents[a], sizes[a], samples[i], len(start) // 6, hits[a])[0]
        if grown == sizes[a]:
            continue
        sizes[a] = grown
        sizes[b], joined = _grow(space, nodes[b], parents[b], sizes[b], nodes[a, grown - 1], room, hits[b])
        if joined:
            path = np.zeros((2 * room, len(start)))
            ends = np.full(2, room)
            for side in range(2):
                node = sizes[side] - 1
                while True:
                    _blend(nodes[side, node], nodes[side, node], 0.0, path[ends[side]])
                    if node == 0:
                        break
                    node, ends[side] = int(parents[side, node]), ends[side] + 2 * side - 1
            return path[ends[0] : ends[1] + 1]
    return np.zeros((0, len(start)))


def shorten(space: Space, path: Array, rng: np.random.Generator, tries: int = 12) -> Array:
    """The path without the corners that it can do without, and with those that remain cut."""
    corners = _straightened(space, list(path))
    for _ in range(tries):
        if len(corners) < 3:
            break
        i = int(rng.integers(1, len(corners) - 1))
        before, corner, after = corners[i - 1 : i + 2]
        # Pulling a corner toward the chord shortens the path without adding a stop to it.
        pulled = corner + rng.uniform(0.2, 0.7) * (before + rng.uniform(0.2, 0.8) * (after - before) - corner)
        if line_is_free(space, before, pulled) and line_is_free(space, pulled, after):
            corners[i] = pulled
    return np.array(_straightened(space, corners))


def _straightened(space: Space, path: list[Array]) -> list[Array]:
    kept, i = [path[0]], 0
    while i < len(path) - 1:
        i = next((j for j in range(len(path) - 1, i + 1, -1) if line_is_free(space, path[i], path[j])), i + 1)
        kept.append(path[i])
    return kept


def find_path(
    space: Space, start: Array, goal: Array, bounds: Array, rng: np.random.Generator, samples: int
) -> Array | None:
    """A short path between two free configurations, within `bounds` (the least and the greatest configuration).

    The search keeps the whole margins at a coarse resolution. Its result must then pass `is_proven`.
    """
    for search in (space, space._replace(resolution=2 * _fine_resolution(space))):
        if line_is_free(search, start, goal):
            path = np.array([start, goal])
        else:
            targets = rng.uniform(bounds[0], bounds[1], (samples, len(start)))
            # Half of the samples stay near an end, where the room is tight.
            ends = np.where(rng.random((samples, 1)) < 0.5, start, goal)
            targets = ends + (targets - ends) * np.where(rng.random((samples, 1)) < 0.5, rng.random((samples, 1)), 1.0)
            connect = space.obstacles.connect if isinstance(space.obstacles, ExternalObstacles) else _connect
            path = connect(search, start, goal, targets)
            if not len(path):
                return None
            path = shorten(search, path, rng)
        if is_proven(space, path):
            return path
    return None


def is_proven(space: Space, path: Array) -> bool:
    """Whether a path keeps half the margins, checked so finely that nothing can come between two checks."""
    halved = space.body._replace(margin=space.body.margin / 2, pair_margin=space.body.pair_margin / 2)
    proof = space._replace(body=halved, resolution=_fine_resolution(space))
    return all(line_is_free(proof, a, b) for a, b in pairwise(path))


def _fine_resolution(space: Space) -> float:
    margins = space.body.margin
    return max(float(margins[margins >= 0].min()), 0.006)
