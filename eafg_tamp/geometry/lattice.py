"""A state lattice of the base's collision-free poses (x, y, heading): what is connected, and paths by A*.

A sampling planner finds a way round an island or through a tight gap by luck, and never learns that there is none.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from eafg_core.world.kinematics import Chain, blank_poses, forward
from eafg_core.world.transforms import Array
from eafg_tamp.geometry.configuration_space import Space
from eafg_tamp.geometry.hulls import Body, Obstacles
from eafg_tamp.geometry.kinematics import BASE, Indices
from eafg_tamp.geometry.lattice_kernels import HEADINGS, Words, carve, flood, outline, route
from eafg_tamp.geometry.rrt_connect import is_proven, line_is_free, shorten

_CELL = 0.02
_MOST_CELLS = 600
"""Along a side. A larger floor gets larger cells."""
_TURN = math.tau / HEADINGS
_AROUND = np.array(sorted(product(range(-3, 4), range(-3, 4), range(-2, 3)), key=lambda s: math.hypot(*s, 2 * s[2])))
"""The states about a pose, the nearest first."""
_NEXT = 24
"""How many of those count as next to it."""
_LINKS = 12
"""How many of those are tried, to get from a pose onto the lattice."""


@dataclass(frozen=True, eq=False)
class Lattice:
    free: Words
    low: Array
    """The x and y of the first cell."""
    cell: float
    robot: Array
    """Its outline."""
    margin: float

    @staticmethod
    def empty(chain: Chain, body: Body, q: Array, floor: Array) -> "Lattice":
        """For the robot held as in `q`, with its middle between the least and the greatest x and y of `floor`."""
        poses, at_origin = blank_poses(chain), q.copy()
        at_origin[BASE] = 0.0
        forward(chain, at_origin, poses, len(chain.parent))
        size = np.maximum(floor[1] - floor[0], 0.0)
        cell = max(_CELL, float(size.max()) / _MOST_CELLS)
        free = np.pad(np.full((size / cell).astype(int) + 1, ~np.uint64(0)), 1)
        return Lattice(free, floor[0] - cell, cell, outline(body, poses), float(body.margin.max()))

    def among(self, obstacles: Obstacles) -> "Lattice":
        """Without the poses that are too near some obstacles."""
        free, sizes = self.free.copy(), obstacles.boxes[:, 3:]
        # The large ones leave little to do for what is inside them.
        order = np.argsort(-(sizes[:, 0] + sizes[:, 1]) / (1.0 + np.abs(obstacles.boxes[:, 2])), kind="stable")
        carve(free, self.low, self.cell, self.robot, self.margin, Obstacles(*obstacles), order)
        return replace(self, free=free)

    def holds(self, poses: Array) -> NDArray[np.bool_]:
        """For each row that begins with x, y and heading, whether the nearest state is free."""
        return self._is_free(self._states(poses))

    @property
    def is_empty(self) -> bool:
        return not self.free.any()

    def is_near(self, pose: Array) -> bool:
        """Whether a pose is within a few cells of a free state, as one is that has only just room."""
        return bool(len(self._near(pose)))

    def borders(self, poses: Array) -> NDArray[np.bool_]:
        """For each row, whether the nearest state or one next to that is free."""
        return np.asarray(self._is_free(self._states(poses)[:, None] + _AROUND[:_NEXT]).any(axis=1))

    def without(self, part: "Lattice") -> "Lattice":
        return replace(self, free=self.free & ~part.free)

    def nearest(self, pose: Array) -> Array:
        """The free pose that is nearest to one in x and y, and then in heading. The same if there is none."""
        if not len(cells := np.argwhere(self.free)):
            return pose
        state = self._states(pose)
        cell = cells[np.square(cells - state[:2]).sum(axis=1).argmin()]
        states = np.array([(*cell, state[2] + turn) for turn in sorted(range(-HEADINGS, HEADINGS), key=abs)])
        return self._rows(states[self._is_free(states)], pose)[0]

    def connected_to(self, pose: Array) -> "Lattice":
        """The part that can be reached from near a pose."""
        return self._flooded(self._near(pose))

    def connected_to_points(self, points: Array) -> "Lattice":
        """The part from which the base's middle gets to one of some points (x, y), at any heading."""
        reached, cells = np.zeros_like(self.free), self._cells(self._states(np.pad(points[:, :2], ((0, 0), (0, 1)))))
        reached[cells] = self.free[cells]
        flood(self.free, reached)
        return replace(self, free=reached)

    def connected_to_turning_room(self) -> "Lattice":
        """The parts in which the base can turn right round somewhere."""
        return self.connected_to_points(self._turning_room())

    def rooms(self) -> Iterator["Lattice"]:
        """Those parts, one by one."""
        left = self
        while len(spots := left._turning_room()):
            yield (room := left.connected_to_points(spots[:1]))
            left = left.without(room)

    def _turning_room(self) -> Array:
        return self.low + self.cell * np.argwhere(~self.free == 0)

    def _links(self, space: Space, q: Array) -> Indices:
        """The nearest free states to which there is a straight way from a configuration."""
        states = self._near(q)[:_LINKS]
        return states[np.array([line_is_free(space, q, row) for row in self._rows(states, q)], bool)]

    def _rows(self, states: Indices, q: Array) -> Array:
        """The configurations that are like `q` but for the base."""
        rows = np.tile(q, (len(states), 1))
        rows[:, :2], rows[:, 2] = self.low + self.cell * states[:, :2], _TURN * states[:, 2]
        return rows

    def path(self, space: Space, start: Array, goal: Array, rng: np.random.Generator) -> Array | None:
        """As `find_path`, for configurations that differ in the base alone. It may end whole turns from `goal`."""
        firsts, lasts = self._links(space, start), self._links(space, goal)
        if not len(firsts := firsts[self._flooded(lasts)._is_free(firsts)]):
            return None
        part = self._flooded(firsts[:1])
        last = lasts[part._is_free(lasts)][0]
        states = route(part.free, *(np.array([x, y, heading % HEADINGS]) for x, y, heading in (firsts[0], last)))
        path = np.vstack([start, self._rows(states[::-1], start), goal])
        path[:, 2] = np.unwrap(path[:, 2])
        path = shorten(space, _corners(space, path), rng)
        return path if is_proven(space, path) else None

    def _near(self, pose: Array) -> Indices:
        states = self._states(pose) + _AROUND
        return states[self._is_free(states)]

    def _states(self, poses: Array) -> Indices:
        """Their headings are not wrapped."""
        return np.rint((poses[..., :3] - (*self.low, 0.0)) / (self.cell, self.cell, _TURN)).astype(np.int64)

    def _is_free(self, states: Indices) -> NDArray[np.bool_]:
        return np.asarray(self.free[self._cells(states)] & _bits(states) > 0)

    def _cells(self, states: Indices) -> tuple[Indices, Indices]:
        """Beyond the floor, the outermost, which are never free."""
        cells = np.minimum(np.maximum(states[..., :2], 0), np.subtract(self.free.shape, 1))
        return cells[..., 0], cells[..., 1]

    def _flooded(self, states: Indices) -> "Lattice":
        reached = np.zeros_like(self.free)
        np.bitwise_or.at(reached, (states[:, 0], states[:, 1]), _bits(states))
        flood(self.free, reached)
        return replace(self, free=reached)


def _bits(states: Indices) -> Words:
    return np.uint64(1) << (states[..., 2] % HEADINGS).astype(np.uint64)


def _corners(space: Space, path: Array) -> Array:
    """A few of a dense path's rows, between which the way is free."""
    kept = [0]
    while (first := kept[-1]) < len(path) - 1:
        ends = (min(first + stride, len(path) - 1) for stride in (32, 16, 8, 4, 2))
        kept.append(next((end for end in ends if line_is_free(space, path[first], path[end])), first + 1))
    return path[kept]
