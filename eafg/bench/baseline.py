"""The usual stack's geometry: PyBullet's distance queries behind a filter of boxes, and RRT-Connect in Python.

It gets the same hulls, margins, resolution and random samples as ours, and our compiled kinematics. As a careful user
would, it filters with NumPy, keeps its shapes, checks a line coarsely first, and leaves out the links that stand still.
"""

import math
from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from pybullet_utils.transformations import quaternion_from_matrix

from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.kinematics import Chain, blank_poses, forward
from eafg_core.world.transforms import Array
from eafg_sim.bullet.client import pybullet, quiet
from eafg_tamp.geometry.configuration_space import MOST_TILT, STEP, ExternalObstacles, Space
from eafg_tamp.geometry.hulls import MOST_PADDING, Body, Obstacles
from eafg_tamp.geometry.kinematics import Indices, level
from eafg_tamp.geometry.model import STRICT

_SKIN = 0.002
"""Bullet wraps each of two hulls in a millimetre."""
_Placing = tuple[list[float], list[float]]
"""A position and a quaternion."""
_UNMOVED: _Placing = [0.0, 0.0, 0.0], [0.0, 0.0, 0.0, 1.0]


class BulletObstacles(ExternalObstacles):
    def free_rows(self, chain: Chain, body: Body, rows: Array, touched: Indices) -> int:
        check, poses = _Check(body, self), blank_poses(chain)
        for count, q in enumerate(rows):
            forward(chain, q, poses, len(chain.parent))
            if check.collides(poses, touched):
                return count
        return len(rows)

    def free_poses(self, body: Body, path: Array, touched: Indices) -> int:
        check = _Check(body, self)
        return next((count for count, pose in enumerate(path) if check.collides(pose[None], touched)), len(path))

    def line_is_free(self, space: Space, a: Array, b: Array) -> bool:
        return _Lines(space, a != b).is_free(a, b)

    def connect(self, space: Space, start: Array, goal: Array, samples: Array) -> Array:
        lines, room = _Lines(space, (samples != start).any(axis=0) | (goal != start)), 3 * len(samples) + 2
        trees = _Tree(lines, start, room), _Tree(lines, goal, room)
        for i, sample in enumerate(samples):
            own, other = trees[i % 2], trees[1 - i % 2]
            size = own.size
            own.grow(sample, len(start) // 6)
            if own.size > size and other.grow(own.nodes[own.size - 1], room):
                return np.array([*trees[0].branch()[:0:-1], *trees[1].branch()])
        return np.zeros((0, len(start)))


class _Check:
    """One body among some obstacles. Only the `moving` hulls are checked."""

    def __init__(self, body: Body, obstacles: Obstacles, moving: Mask | None = None) -> None:
        moving = np.ones(len(body.frame), bool) if moving is None else moving
        self._body, self._obstacles = body, obstacles
        self._hulls = np.flatnonzero(moving & (body.margin >= 0.0))
        self._margins, self._loaded = body.margin[self._hulls, None], (self._hulls >= body.first_load).astype(int)
        pairs = moving[body.pairs].any(axis=1)
        self._firsts, self._seconds = body.pairs[pairs].T
        self._pair_margins = body.pair_margin[pairs]
        self._lows = (obstacles.boxes[:, :3] - obstacles.boxes[:, 3:]).T.copy()
        self._highs = (obstacles.boxes[:, :3] + obstacles.boxes[:, 3:]).T.copy()
        self._middles, self._halves = body.boxes[:, :3, None].copy(), body.boxes[:, 3:, None].copy()
        self._placings: dict[int, _Placing] = {}
        self._own_shapes, self._other_shapes = cache(partial(_shape, body)), cache(partial(_shape, obstacles))

    def collides(self, poses: Array, touched: Indices) -> bool:
        body, obstacles, frames = self._body, self._obstacles, poses[self._body.frame]
        middles = (frames[:, :3, :3] @ self._middles)[..., 0] + frames[:, :3, 3]
        halves = (np.abs(frames[:, :3, :3]) @ self._halves)[..., 0]
        lows, highs = (middles - halves).T, (middles + halves).T
        self._placings.clear()
        for i, j, gap in self._near_obstacles(lows[:, self._hulls], highs[:, self._hulls]):
            owner = obstacles.owner[j] if len(touched) else -1
            if (owner < 0 or not touched[owner]) and _within(
                self._own(i, poses), (self._other_shapes(j), _UNMOVED), gap
            ):
                if owner < 0:
                    return True
                touched[owner] = 1
        a, b = self._firsts, self._seconds
        apart = np.maximum(lows[:, a] - highs[:, b], lows[:, b] - highs[:, a]).max(axis=0)
        near = np.flatnonzero(apart <= self._pair_margins) if len(body.pairs) else ()
        return any(_within(self._own(a[n], poses), self._own(b[n], poses), self._pair_margins[n]) for n in near)

    def _near_obstacles(self, lows: Array, highs: Array) -> Iterator[tuple[int, int, float]]:
        if not len(self._hulls):
            return iter(())
        room = MOST_PADDING + self._margins.max()
        low, high = lows.min(axis=1, keepdims=True) - room, highs.max(axis=1, keepdims=True) + room
        near = np.flatnonzero(((self._lows <= high) & (self._highs >= low)).all(axis=0))
        if not len(near):
            return iter(())
        gaps = self._margins + self._obstacles.padding[near].T[self._loaded]
        apart = np.maximum(lows[..., None] - self._highs[:, None, near], self._lows[:, None, near] - highs[..., None])
        i, j = np.nonzero((apart.max(axis=0) <= gaps) & (gaps >= -0.5))
        return zip(self._hulls[i].tolist(), near[j].tolist(), gaps[i, j].tolist(), strict=True)

    def _own(self, hull: int, poses: Array) -> tuple[int, _Placing]:
        frame = int(self._body.frame[hull])
        if frame not in self._placings:
            self._placings[frame] = poses[frame, :3, 3].tolist(), quaternion_from_matrix(poses[frame]).tolist()
        return self._own_shapes(hull), self._placings[frame]


class _Lines:
    """Straight lines along which only the `changing` coordinates change."""

    def __init__(self, space: Space, changing: Mask) -> None:
        chain, frames = space.chain, [bool(changing[:3].any())]
        for parent, (index, rate, *_) in zip(chain.parent[1:], chain.drive[1:].tolist(), strict=True):
            frames.append(frames[parent] or bool(rate and changing[int(index)]))
        self.space, self._poses = space, blank_poses(chain)
        self._check = _Check(space.body, space.obstacles, np.array(frames)[space.body.frame])

    def is_free(self, a: Array, b: Array) -> bool:
        chain, _, _, levers, up, resolution = self.space
        count, upright = int(levers @ np.abs(a - b) / resolution) + 1, up.any()
        # The more often a step's number can be halved, the sooner it is checked.
        for back in sorted(range(count), key=lambda back: -(back & -back or math.inf)):
            forward(chain, b + back / count * (a - b), self._poses, len(chain.parent))
            if upright and self._poses[chain.tool, 2, :3] @ up < math.cos(MOST_TILT):
                return False
            if self._check.collides(self._poses, STRICT):
                return False
        return True


class _Tree:
    def __init__(self, lines: _Lines, root: Array, room: int) -> None:
        self._lines, self._parents = lines, [0]
        self.nodes, self.size = np.tile(root, (room, 1)), 1

    def grow(self, target: Array, steps: int) -> bool:
        """Say whether the last node is now the target."""
        space = self._lines.space
        gaps = np.linalg.norm((self.nodes[: self.size] - target) * space.levers, axis=1)
        near, gap = int(gaps.argmin()), float(gaps.min())
        for _ in range(min(steps, len(self.nodes) - self.size)):
            arrives, start = gap <= STEP, self.nodes[near]
            node = target if arrives else start + STEP / gap * (target - start)
            if not arrives and space.up.any():
                level(space.chain, node, space.up)
            left = float(np.linalg.norm((node - target) * space.levers))
            if (not arrives and left > gap - 0.02) or not self._lines.is_free(start, node):
                break
            self.nodes[self.size] = node
            self._parents.append(near)
            near, gap, self.size = self.size, left, self.size + 1
            if arrives:
                return True
        return False

    def branch(self) -> list[Array]:
        """From the last node to the root."""
        numbers = [self.size - 1]
        while numbers[-1]:
            numbers.append(self._parents[numbers[-1]])
        return list(self.nodes[numbers])


@cache
def _client() -> int:
    with quiet():
        return int(pybullet.connect(pybullet.DIRECT))


def _shape(hulls: Body | Obstacles, hull: int) -> int:
    """Bullet's shape for one of some hulls."""
    return _shape_of(hulls.points[hulls.starts[hull] : hulls.starts[hull + 1]].tobytes())


@cache
def _shape_of(points: bytes) -> int:
    vertices = np.frombuffer(points).reshape(-1, 3).tolist()
    return int(pybullet.createCollisionShape(pybullet.GEOM_MESH, vertices=vertices, physicsClientId=_client()))


def _within(a: tuple[int, _Placing], b: tuple[int, _Placing], gap: float) -> bool:
    limit = max(gap, 0.0) - _SKIN
    points = pybullet.getClosestPoints(
        -1,
        -1,
        max(limit, 0.0),
        collisionShapeA=a[0],
        collisionShapePositionA=a[1][0],
        collisionShapeOrientationA=a[1][1],
        collisionShapeB=b[0],
        collisionShapePositionB=b[1][0],
        collisionShapeOrientationB=b[1][1],
        physicsClientId=_client(),
    )
    return any(point[8] <= limit for point in points)
