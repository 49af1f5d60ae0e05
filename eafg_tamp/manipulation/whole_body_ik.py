"""Whole-body IK for a tight place, by continuation: the target starts out in the open, and is moved in by steps.

Random stances miss the few from which the arm fits deep into a shelf. So the best configuration of each kind of
posture is kept and mutated, as in MAP-Elites. Lengths are in metres.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from eafg_core.world.transforms import Array
from eafg_tamp.geometry.kinematics import ARM, TORSO, Indices, solve
from eafg_tamp.geometry.lattice import Lattice
from eafg_tamp.manipulation.base_placement import (
    Checker,
    is_on_the_floor,
    lowest_torso,
    seconds_to,
    torso_levels,
)
from eafg_tamp.manipulation.carry_pose import empty_handed, random_arm
from eafg_tamp.manipulation.cartesian import CLOSE
from eafg_tamp.manipulation.workspace import Workspace

_FIRST_SEEDS, _SEEDS, _CHILDREN = 700, 50, 110
_GENERATIONS, _STALLED = 40, 14
"""For each unit of patience. The search ends after so many in all, or so many in a row that get no nearer."""
NEARLY = 0.03
"""A search that is this near goes on to its last generation."""
_PER_EFFORT, _PER_FAILURE = 0.03, 0.015
"""What a blocker counts for, and a posture from which there was no way out, against the distance left."""
_ALIKE = 16
"""A child may change to one of so many targets that are most like its parent's."""
_TUCKED, _FARTHER = 0.1, 0.25
_ROOMY, _CRAMPED = CLOSE._replace(arm=0.025, hand=-1.0), 0.02
"""An arm with these margins can move every way, and so much is added to the cost of one without."""
_POSTURE = math.pi / 4


class Reached(NamedTuple):
    """A configuration that is clear of the furniture, with the tool `short` of one of the targets."""

    q: Array
    target: int
    short: float
    touched: Indices
    cost: float
    """The distance left, and more for its blockers and for having no room to move."""


class WholeBodyIk:
    def __init__(
        self,
        workspace: Workspace,
        check: Checker,
        room: Lattice,
        targets: Array,
        way_out: Array,
        met: Indices,
        effort: Callable[[Indices], float],
    ) -> None:
        """`targets` are tool poses, and `way_out` takes them into the open. `met` has the hand's blockers at each.

        `room` is where the base can drive, and `effort` that of moving some blockers, in picks.
        """
        model = workspace.model
        self._workspace, self._targets, self._met, self._effort = workspace, targets, met, effort
        self._check = check._replace(body=model.body(CLOSE._replace(hand=-1.0)))
        self._room = room
        self._roomy = check._replace(body=model.body(_ROOMY))
        self._far = float(np.linalg.norm(way_out))
        self._out, self._rng = way_out / self._far, workspace.rng("whole body")
        self._torso = lowest_torso(model, empty_handed(model)), float(model.chain.limits[1, TORSO])
        features = np.hstack([targets[:, :3, 0], targets[:, :3, 1], 10 * targets[:, :3, 3]])
        self._alike = np.argsort(np.linalg.norm(features[:, None] - features, axis=2), axis=1)[:, :_ALIKE]
        self._bearings = np.arctan2(targets[:, 1, 0], targets[:, 0, 0])
        self._pitches = np.arcsin(-targets[:, 2, 0].clip(-1.0, 1.0))
        self._best: dict[tuple[int, ...], Reached] = {}
        self._failures: Counter[tuple[int, ...]] = Counter()
        self.short = math.inf
        """The least distance from a target that any configuration had."""

    def generations(self, patience: int) -> Iterator[list[Reached]]:
        """The configurations of each that get all the way, those with the least in their way and the quickest first."""
        nearest, stalled = math.inf, 0
        for number in range(patience * _GENERATIONS):
            trials = [
                *self._children(),
                *self._seeds(_FIRST_SEEDS if not number else _SEEDS if self._best else _SEEDS + _CHILDREN),
            ]
            there = [found for trial in trials if (found := self._tried(*trial)) and found.short == 0.0]
            if there:
                seconds = seconds_to(self._workspace, np.array([found.q[:4] for found in there]))
                costs = [self._cost(found) for found in there] + 0.0005 * seconds
                yield [there[i] for i in np.argsort(costs)]
            nearest, stalled = (self.short, 0) if self.short < nearest - 0.005 else (nearest, stalled + 1)
            if stalled >= patience * _STALLED and self.short > NEARLY:
                return

    def discourage(self, found: Reached) -> None:
        """Make the posture and the target of a configuration less likely."""
        self._failures.update([self._posture(found), (found.target,)])

    def _cost(self, found: Reached) -> float:
        failures = self._failures[self._posture(found)] + self._failures[found.target,]
        return found.cost + _PER_FAILURE * failures

    def _posture(self, found: Reached) -> tuple[int, ...]:
        """The base's heading, the hand's and its pitch, and the third joint's angle, which sets most arms' elbow."""
        angles = found.q[2], self._bearings[found.target], self._pitches[found.target], found.q[ARM][2] / 2
        return tuple(round(angle / _POSTURE) % 8 for angle in angles)

    def _tried(self, q: Array, target: int, short: float) -> Reached | None:
        tool, touched = self._targets[target].copy(), self._met[target].copy()
        tool[:3, 3] += short * self._out
        if not solve(self._check.chain, q, tool, 36) or not self._check.passes(q[None], touched):
            return None
        if math.isinf(effort := self._effort(touched)):
            return None
        cramped = short > 0.0 or not self._roomy.passes(q[None], touched.copy())
        cost = short + _PER_EFFORT * effort + _CRAMPED * cramped
        found, self.short = Reached(q, target, short, touched, cost), min(self.short, short)
        old = self._best.get(posture := self._posture(found))
        if (
            old is None
            or cost + _PER_FAILURE * self._failures[target,] <= old.cost + _PER_FAILURE * self._failures[old.target,]
        ):
            self._best[posture] = found
        return found

    def _seeds(self, count: int) -> Iterator[tuple[Array, int, float]]:
        """Stances anywhere in reach. Half are square to the furniture, since a base gets nearest to it so."""
        workspace, model, rng, draws = self._workspace, self._workspace.model, self._rng, 12 * count
        rows, targets = np.tile(model.rest, (draws, 1)), rng.integers(len(self._targets), size=draws)
        shorts = np.maximum(rng.uniform(-0.4, 1.0, draws), 0.0) * (self._far + _FARTHER * (not self._best))
        reach = model.description.spec.arm.reach
        rows[:, :2] = (
            self._targets[targets, :2, 3] + np.outer(shorts, self._out[:2]) + rng.uniform(-1.3, 1.3, (draws, 2)) * reach
        )
        turns = np.where(rng.random(draws) < 0.5, rng.integers(-1, 2, draws) * math.pi / 2, rng.uniform(-2, 2, draws))
        rows[:, 2] = math.atan2(-self._out[1], -self._out[0]) + turns
        rows[:, TORSO] = torso_levels(workspace, rng, draws).clip(*self._torso)
        rows[::2, ARM] = random_arm(model, rng, len(rows[::2]))
        cos, sin, (x, y, z) = np.cos(rows[:, 2]), np.sin(rows[:, 2]), model.shoulder
        shoulders = rows[:, [0, 1, TORSO]] + np.column_stack([cos * x - sin * y, sin * x + cos * y, np.full(draws, z)])
        points = self._targets[targets, :3, 3] + np.outer(shorts, self._out)
        near = np.linalg.norm(points - shoulders, axis=1) < reach
        # With the arm stretched, the base gets a little nearer to the furniture than it can drive.
        folded = rows[:, :3] + np.outer(rng.uniform(0.0, _TUCKED, draws), (*self._out[:2], 0.0))
        chosen = np.flatnonzero(near & self._room.holds(folded) & is_on_the_floor(workspace, rows))[:count]
        return ((rows[i], int(targets[i]), float(shorts[i])) for i in chosen)

    def _children(self) -> Iterator[tuple[Array, int, float]]:
        """Mutations, small and large, mostly of the best. Each tries to get a little further in."""
        if not self._best:
            return iter(())
        rng, count, ranked = self._rng, _CHILDREN, sorted(self._best.values(), key=self._cost)
        parents = [ranked[i] for i in (len(ranked) * rng.random(count) ** 3).astype(int)]
        rows, sizes = np.array([parent.q for parent in parents]), np.exp(rng.uniform(-2.5, 0.0, (count, 1)))
        was = np.array([parent.short for parent in parents])
        shorts = np.maximum(was - 0.1 * sizes[:, 0] * rng.random(count), 0.0)
        rows[:, :2] += np.outer((shorts - was) * (rng.random(count) < 0.3), self._out[:2])
        rows[:, :4] += sizes * rng.normal(0.0, (0.08, 0.08, 0.25, 0.12), (count, 4)) * (rng.random((count, 4)) < 0.6)
        rows[:, TORSO] = rows[:, TORSO].clip(*self._torso)
        rows[:, ARM] += sizes * rng.normal(0.0, 0.4, rows[:, ARM].shape)
        rows[:, ARM] = rows[:, ARM].clip(*self._workspace.model.chain.limits[:, ARM])
        others = rng.integers(self._alike.shape[1], size=count) * (rng.random(count) < 0.45)
        targets = self._alike[[parent.target for parent in parents], others]
        return (
            (rows[i], int(targets[i]), float(shorts[i])) for i in np.flatnonzero(is_on_the_floor(self._workspace, rows))
        )
