"""Finding where to stand for a stroke: base and torso poses, inverse kinematics, and the stroke's collision checks."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from eafg_core.world.transforms import Array
from eafg_tamp.geometry.collision import free_rows
from eafg_tamp.geometry.hulls import Body, Obstacles
from eafg_tamp.geometry.kinematics import ARM, BASE, FINGERS, TORSO, Chain, Indices, solve, track
from eafg_tamp.geometry.model import STRICT
from eafg_tamp.manipulation.carry_pose import random_arm
from eafg_tamp.manipulation.cartesian import FREE, Leg, Reach, Stroke
from eafg_tamp.manipulation.diff_drive import along_an_arc
from eafg_tamp.manipulation.sampling_log import Tally
from eafg_tamp.manipulation.values import Carry, Layout, Stance
from eafg_tamp.manipulation.workspace import Workspace

_TORSO_LEVELS = 4
_ENOUGH_NEAR_MISSES = 6


class Check(NamedTuple):
    """A collision check, ready to run."""

    chain: Chain
    body: Body
    obstacles: Obstacles

    def count(self, rows: Array, touched: Indices = STRICT) -> int:
        return free_rows(self.chain, self.body, self.obstacles, np.ascontiguousarray(rows), touched)

    def passes(self, rows: Array, touched: Indices = STRICT) -> bool:
        return self.count(rows, touched) == len(rows)


class End(NamedTuple):
    """The checks of an approach or a retreat."""

    leg: Leg
    carry: Carry
    close: Check
    outer: Check
    """For the leg's far end, where a free path takes over."""
    folded: Check
    """For the carrying pose."""


class Checks(NamedTuple):
    approach: End
    work: Check | None
    retreat: End

    @staticmethod
    def of(workspace: Workspace, stroke: Stroke, layout: Layout) -> "Checks":
        model = workspace.model

        def close(leg: Leg) -> Check:
            obstacles = workspace.obstacles(layout, leg.layout, leg.load_ignores)
            return Check(model.chain, model.body(leg.margins, leg.hand.load), obstacles)

        def end(leg: Leg, carry: Carry) -> End:
            obstacles = workspace.obstacles(layout, leg.layout)
            outer, folded = (Check(model.chain, model.body(FREE, h.load), obstacles) for h in (leg.hand, carry.hand))
            return End(leg, carry, close(leg), outer, folded)

        work = close(stroke.work) if stroke.work else None
        return Checks(end(stroke.approach, stroke.before), work, end(stroke.retreat, stroke.after))

    def allow(self, reach: Reach, touched: Indices) -> bool:
        """Whether a reach is free of all but the blockers, which are noted in `touched`."""
        ends = ((self.approach, reach.approach, reach.start), (self.retreat, reach.retreat, reach.end))
        return (self.work is None or self.work.passes(reach.work, touched)) and all(
            end.folded.passes(end.carry.at(stance)[None], touched)
            and end.close.passes(rows[end.leg.lifts_off :], touched)
            and end.outer.passes(rows[-1:], touched)
            for end, rows, stance in ends
        )


def reaches(
    workspace: Workspace, draw: Callable[[np.random.Generator], Stroke | None], stances: int, patience: int
) -> Iterator[Reach | None]:
    """Reaches for strokes that are drawn anew each time. Gives up after `patience` failures in a row."""
    rng, failures, found = workspace.rng("reach"), 0, False
    while failures < patience and (stroke := draw(rng)):
        if stroke.follow and workspace.model.differential:
            stroke = replace(stroke, follow=partial(along_an_arc, stroke.follow, stroke.anchor[:3, 3]))
        tally = workspace.ledger.tally("reach", stroke.action)
        # Staying put is the quickest, but it is not offered twice.
        choices = np.vstack([workspace.stance.values, candidates(workspace, stroke, rng, stances)])[found:]
        reach = _search(workspace, stroke, choices, rng, tally)
        found |= reach is not None
        # When only blockers spoil the samples, more of them will tell nothing new.
        blocked = not tally.succeeded and tally.near_misses.total() >= 4 * _ENOUGH_NEAR_MISSES
        failures = 0 if reach else failures + (4 if blocked else 1)
        tally.succeeded |= reach is not None
        if reach or blocked or failures % 2 == 0:
            yield reach


def torso_levels(workspace: Workspace, rng: np.random.Generator, count: int) -> Array:
    """Heights for the torso. It is slow, so they are few, and most often the one that it has."""
    low, high = workspace.model.chain.limits[:, TORSO]
    levels = np.linspace(low, high, _TORSO_LEVELS)
    return np.where(rng.random(count) < 0.45, workspace.q[TORSO], rng.choice(levels, count, p=(0.15, 0.15, 0.2, 0.5)))


def on_the_floor(workspace: Workspace, stances: Array) -> Array:
    """The stances that lie within the floor's bounds."""
    low, high = workspace.floor
    return stances[((stances[:, :2] >= low) & (stances[:, :2] <= high)).all(axis=1)]


def seconds_to(workspace: Workspace, stances: Array) -> Array:
    """Roughly how long the robot takes to each stance."""
    base, moves = workspace.model.description.spec.base, stances - workspace.stance.values
    turns = np.abs((moves[:, 2] + math.pi) % math.tau - math.pi)
    driving = np.maximum(np.hypot(moves[:, 0], moves[:, 1]) / base.speed, turns / base.turn_rate)
    return driving + np.abs(moves[:, TORSO]) / workspace.model.speeds[TORSO]


def candidates(workspace: Workspace, stroke: Stroke, rng: np.random.Generator, count: int) -> Array:
    """Stances around a stroke's anchor, the quickest to get to first."""
    model, target, ahead = workspace.model, stroke.anchor[:3, 3], stroke.anchor[:3, 0]
    span = model.description.spec.arm.reach
    # The more level the hand, the more the robot stands behind it.
    spread = math.pi - (math.pi - 1.35) * math.hypot(ahead[0], ahead[1]) ** 2
    bearing = math.atan2(ahead[1], ahead[0]) + rng.uniform(-spread, spread, count)
    heading = bearing + rng.uniform(-1.2, 1.2, count)
    distance = rng.uniform(0.4, 0.98, count) * span
    cos, sin, (x, y, z) = np.cos(heading), np.sin(heading), model.shoulder
    torso = torso_levels(workspace, rng, count)
    stances = np.column_stack(
        [
            target[0] - distance * np.cos(bearing) - cos * x + sin * y,
            target[1] - distance * np.sin(bearing) - sin * x - cos * y,
            heading,
            torso,
        ]
    )[np.hypot(distance, target[2] - z - torso) < span]
    stances = on_the_floor(workspace, stances)
    order = np.argsort(seconds_to(workspace, stances) + rng.uniform(0.0, 2.0, len(stances)))
    return stances[order]


def _search(
    workspace: Workspace, stroke: Stroke, stances: Array, rng: np.random.Generator, tally: Tally
) -> Reach | None:
    model, checks = workspace.model, Checks.of(workspace, stroke, workspace.fixed)
    seeds, anchor = random_arm(model, rng, len(stances)), np.ascontiguousarray(stroke.anchor)
    near_misses = 0
    for stance, seed in zip(stances, seeds, strict=True):
        folded, at_rest = stroke.before.at(Stance(stance)), workspace.untouched()
        if not checks.approach.folded.passes(folded[None], at_rest):
            continue
        if near_misses >= _ENOUGH_NEAR_MISSES and at_rest.any():
            continue
        for start in (stroke.before.q[ARM], seed):
            q, touched = folded.copy(), at_rest.copy() if near_misses < _ENOUGH_NEAR_MISSES else STRICT
            q[ARM] = start
            if solve(model.chain, q, anchor, 48) and (reach := _complete(stroke, checks, q, rng, touched)):
                if len(on_the_floor(workspace, reach.work)) < len(reach.work):
                    continue
                if not touched.any():
                    return reach
                tally.note(workspace.blockers(touched))
                near_misses += 1
    return None


def _complete(stroke: Stroke, checks: Checks, q: Array, rng: np.random.Generator, touched: Indices) -> Reach | None:
    approach = _leading_away(checks.approach, q, touched)
    if approach is None:
        return None
    work = q[None]
    if stroke.work and checks.work:
        for _ in range(4 if stroke.follow else 1):
            bases = stroke.follow(q[BASE], rng) if stroke.follow else None
            work, noted = _tracked(checks.work.chain, stroke.work, q, bases), touched.copy()
            if len(work) > len(stroke.work.poses) and checks.work.passes(work[::-1], noted):
                touched[:] = noted
                break
        else:
            return None
        if not checks.retreat.folded.passes(stroke.after.at(Stance(work[-1, :4]))[None], touched):
            return None
    elif not checks.retreat.folded.passes(stroke.after.at(Stance(q[:4]))[None], touched):
        return None
    retreat = _leading_away(checks.retreat, work[-1], touched)
    return None if retreat is None else Reach(stroke, approach, work, retreat)


def _tracked(chain: Chain, leg: Leg, start: Array, bases: Array | None = None) -> Array:
    q = start.copy()
    q[FINGERS] = leg.hand.width
    bases = np.tile(q[BASE], (len(leg.poses), 1)) if bases is None else bases
    return np.vstack([q, track(chain, q, leg.poses, bases)])


def _leading_away(end: End, start: Array, touched: Indices) -> Array | None:
    """The rows of an approach or a retreat, as far as it can go and still hand over to a free path."""
    leg, q = end.leg, start.copy()
    q[FINGERS] = leg.hand.width
    if not leg.lifts_off and not end.close.passes(q[None], touched):
        return None
    rows, needed = _tracked(end.close.chain, leg, q), leg.least + 1
    if len(rows) < needed or not end.close.passes(rows[1:needed], touched):
        return None
    for count in range(needed + end.close.count(rows[needed:]), needed - 1, -1):
        if end.outer.passes(rows[count - 1 : count]):
            return rows[:count]
    return rows[:needed] if end.outer.passes(rows[needed - 1 : needed], touched) else None
