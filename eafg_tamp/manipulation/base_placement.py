"""Base placement: samples base and torso poses for a Cartesian primitive, solves IK, and checks for collisions."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from eafg_core.world.kinematics import Chain
from eafg_core.world.transforms import Array
from eafg_tamp.geometry.collision import first_free, free_rows
from eafg_tamp.geometry.hulls import Body, Obstacles, ignoring
from eafg_tamp.geometry.kinematics import ARM, BASE, FINGERS, TORSO, Indices, solve, tool_path, track
from eafg_tamp.geometry.model import NO_OBSTACLES, STRICT, RobotModel
from eafg_tamp.manipulation.carry_pose import random_arm
from eafg_tamp.manipulation.cartesian import FREE, IkPath, Primitive, Segment
from eafg_tamp.manipulation.diff_drive import along_arcs
from eafg_tamp.manipulation.floor_sides import floor_sides
from eafg_tamp.manipulation.sampling_log import Tally
from eafg_tamp.manipulation.values import Carry, Layout, Stance
from eafg_tamp.manipulation.workspace import Workspace

_TORSO_LEVELS = 4
_SUBSTEPS, _MOST_SLOPE = 6, 0.15
_LOWERING_STEPS = 16
_ENOUGH_NEAR_MISSES = 6
_STOOPING = 0.65
"""The share of the arm's reach that a target on the floor is below the lowered shoulder, at least."""
_WALLED_OFF = 300.0
"""Seconds added for a stance on a part of the floor that furniture or an open door seems to wall off."""


class Checker(NamedTuple):
    """A collision checker: the robot's kinematic chain, its collision model and the obstacles."""

    chain: Chain
    body: Body
    obstacles: Obstacles

    def count(self, rows: Array, touched: Indices = STRICT) -> int:
        return free_rows(self.chain, self.body, self.obstacles, np.ascontiguousarray(rows), touched)

    def passes(self, rows: Array, touched: Indices = STRICT) -> bool:
        return self.count(rows, touched) == len(rows)

    def each_free(self, rows: Array, touched: Indices = STRICT) -> Iterator[tuple[int, Indices]]:
        """The index of each row that passes by itself, as it is asked for, with its own copy of `touched`."""
        rows, index = np.ascontiguousarray(rows), 0
        while (index := index + first_free(self.chain, self.body, self.obstacles, rows[index:], touched)) < len(rows):
            yield index, touched.copy()
            index += 1

    def without(self, touched: Indices) -> "Checker":
        """The same check, as if the blockers that are noted in `touched` were gone."""
        if not touched.any():
            return self
        gone = (touched[self.obstacles.owner] != 0) & (self.obstacles.owner >= 0)
        return self._replace(obstacles=ignoring(self.obstacles, gone))


class EndCheckers(NamedTuple):
    """The collision checkers of an approach or a retreat."""

    segment: Segment
    carry: Carry
    close: Checker
    outer: Checker
    """For the segment's far end, where free-space motion planning takes over."""
    folded: Checker
    """For the carry pose."""


class Checkers(NamedTuple):
    approach: EndCheckers
    work: Checker | None
    retreat: EndCheckers

    @staticmethod
    def of(workspace: Workspace, primitive: Primitive, layout: Layout) -> "Checkers":
        model = workspace.model

        def close(segment: Segment) -> Checker:
            obstacles = workspace.obstacles(layout, segment.layout, segment.load_ignores)
            return Checker(model.chain, model.body(segment.margins, segment.hand.load), obstacles)

        def end(segment: Segment, carry: Carry) -> EndCheckers:
            obstacles, hands = workspace.obstacles(layout, segment.layout), (segment.hand, carry.hand)
            outer, folded = (Checker(model.chain, model.body(FREE, h.load), obstacles) for h in hands)
            return EndCheckers(segment, carry, close(segment), outer, folded)

        work = close(primitive.work) if primitive.work else None
        return Checkers(end(primitive.approach, primitive.before), work, end(primitive.retreat, primitive.after))

    def without(self, touched: Indices) -> "Checkers":
        """The same checks, as if the blockers that are noted in `touched` were gone."""
        approach, retreat = (
            EndCheckers(
                end.segment, end.carry, *(check.without(touched) for check in (end.close, end.outer, end.folded))
            )
            for end in (self.approach, self.retreat)
        )
        return Checkers(approach, self.work and self.work.without(touched), retreat)

    def allow(self, ik: IkPath, touched: Indices) -> bool:
        """Whether an IK solution collides with nothing but movable blockers, which are noted in `touched`."""
        ends = ((self.approach, ik.approach, ik.start), (self.retreat, ik.retreat, ik.end))
        return (self.work is None or self.work.passes(ik.work, touched)) and all(
            end.folded.passes(end.carry.at(stance)[None], touched)
            and end.close.passes(rows[end.segment.lifts_off :], touched)
            and end.outer.passes(rows[-1:], touched)
            for end, rows, stance in ends
        )


def sample_ik(
    workspace: Workspace, draw: Callable[[Generator], Primitive | None], stances: int, patience: int
) -> Iterator[IkPath | None]:
    """A stream of IK solutions for primitives that `draw` samples. Gives up after `patience` failures in a row."""
    rng, failures, found = workspace.rng("reach"), 0, False

    def drivable(rng: Generator) -> Primitive | None:
        if (drawn := draw(rng)) and drawn.follow and workspace.model.differential:
            return replace(drawn, follow=partial(along_arcs, drawn.follow, drawn.anchor[:3, 3]))
        return drawn

    while failures < patience and (primitive := drivable(rng)):
        tally = workspace.ledger.tally("reach", primitive.action)
        if drivable not in tally.draws:
            tally.draws.append(drivable)
        # Staying put is the quickest, but it is not offered twice.
        sampler = primitive.stances or partial(candidates, workspace, primitive)
        choices = np.vstack([workspace.stance.values, sampler(rng, stances)])[found:]
        ik = _search(workspace, primitive, choices[int(primitive.approach.drive is not None) :], rng, tally)
        found |= ik is not None
        # When only blockers spoil the samples, more of them will tell nothing new.
        blocked = not tally.succeeded and tally.near_misses.total() >= 4 * _ENOUGH_NEAR_MISSES
        failures = 0 if ik else failures + (4 if blocked else 1)
        tally.succeeded |= ik is not None
        if ik or blocked or failures % 2 == 0:
            yield ik


def torso_levels(workspace: Workspace, rng: Generator, count: int) -> Array:
    """Sampled torso heights, in metres. The torso is slow, so they are few, and most often the present one."""
    low, high = workspace.model.chain.limits[:, TORSO]
    levels = np.linspace(low, high, _TORSO_LEVELS)
    return np.where(rng.random(count) < 0.45, workspace.q[TORSO], rng.choice(levels, count, p=(0.15, 0.15, 0.2, 0.5)))


def on_the_floor(workspace: Workspace, stances: Array) -> Array:
    """The stances that lie within the floor's bounds."""
    return stances[is_on_the_floor(workspace, stances)]


def is_on_the_floor(workspace: Workspace, stances: Array) -> NDArray[np.bool_]:
    low, high = workspace.floor
    return np.asarray(((stances[:, :2] >= low) & (stances[:, :2] <= high)).all(axis=1))


def seconds_to(workspace: Workspace, stances: Array) -> Array:
    """The estimated travel time to each stance, in seconds."""
    base, moves = workspace.model.description.spec.base, stances - workspace.stance.values
    turns = np.abs((moves[:, 2] + math.pi) % math.tau - math.pi)
    driving = np.maximum(np.hypot(moves[:, 0], moves[:, 1]) / base.speed, turns / base.turn_rate)
    floor = floor_sides(workspace.model, workspace.map, workspace.world.joints)
    driving += _WALLED_OFF * (floor.of(stances) != floor.of(workspace.q))
    return driving + np.abs(moves[:, TORSO]) / workspace.model.speeds[TORSO]


def candidates(workspace: Workspace, primitive: Primitive, rng: Generator, count: int) -> Array:
    """Sampled stances around a primitive's anchor pose, the quickest to get to first."""
    model, target, ahead = workspace.model, primitive.anchor[:3, 3], primitive.anchor[:3, 0]
    span = model.description.spec.arm.reach
    # The more level the hand, the more the robot stands behind it.
    spread = math.pi - (math.pi - 1.35) * math.hypot(ahead[0], ahead[1]) ** 2
    bearing = math.atan2(ahead[1], ahead[0]) + rng.uniform(-spread, spread, count)
    heading = bearing + rng.uniform(-1.2, 1.2, count)
    distance = rng.uniform(0.4, 0.98, count) * span
    if primitive.approach.drive is not None:
        # Only a stretched arm gets that far in, and a differential base must face the way that it drives.
        inward = math.atan2(*-primitive.approach.drive[-1, ::-1])
        bearing, distance = inward + rng.normal(0.0, 0.25, count), rng.uniform(0.65, 1.0, count) * span
        heading = inward + rng.normal(0.0, 0.0 if model.differential else 0.35, count)
    cos, sin, (x, y, z) = np.cos(heading), np.sin(heading), model.shoulder
    torso = torso_levels(workspace, rng, count)
    if z + model.chain.limits[0, TORSO] - target[2] > _STOOPING * span:
        # So far down the arm reaches only just past the base, and best on the side where its shoulder is.
        torso[:], distance = lowest_torso(model, primitive.before), rng.uniform(0.25, 0.55, count) * span
        heading = bearing - math.copysign(1.0, y) * rng.uniform(0.0, math.pi / 2, count)
        cos, sin = np.cos(heading), np.sin(heading)
    stances = np.column_stack(
        [
            target[0] - distance * np.cos(bearing) - cos * x + sin * y,
            target[1] - distance * np.sin(bearing) - sin * x - cos * y,
            heading,
            torso,
        ]
    )[np.hypot(distance, target[2] - z - torso) < span]
    stances = on_the_floor(workspace, stances)
    if (drive := primitive.approach.drive) is not None:
        stances = on_the_floor(workspace, stances + np.pad(drive[-1], (0, 2))) - np.pad(drive[-1], (0, 2))
    order = np.argsort(seconds_to(workspace, stances) + rng.uniform(0.0, 2.0, len(stances)))
    return stances[order]


def lowest_torso(model: RobotModel, carry: Carry) -> float:
    """The least torso height, in metres, at which the folded arms keep clear of the base."""
    check = Checker(model.chain, model.body(FREE, carry.hand.load), NO_OBSTACLES)
    rows = np.tile(carry.q, (_LOWERING_STEPS, 1))
    rows[:, TORSO] = np.linspace(model.rest[TORSO], model.chain.limits[0, TORSO], _LOWERING_STEPS)
    return float(rows[max(check.count(rows) - 1, 0), TORSO])


def _search(workspace: Workspace, primitive: Primitive, stances: Array, rng: Generator, tally: Tally) -> IkPath | None:
    model, checks = workspace.model, Checkers.of(workspace, primitive, workspace.fixed)
    seeds, anchor = random_arm(model, rng, len(stances)), np.ascontiguousarray(primitive.anchor)
    near_misses = 0
    rows = np.tile(primitive.before.q, (len(stances), 1))
    rows[:, :4] = stances
    for index, at_rest in checks.approach.folded.each_free(primitive.before_driving(rows), workspace.untouched()):
        folded, seed = rows[index], seeds[index]
        if near_misses >= _ENOUGH_NEAR_MISSES and at_rest.any():
            continue
        for start in (primitive.before.q[ARM], seed):
            q, touched = folded.copy(), at_rest.copy() if near_misses < _ENOUGH_NEAR_MISSES else STRICT
            q[ARM] = start
            if solve(model.chain, q, anchor, 48) and (ik := completed(primitive, checks, q, rng, touched)):
                if len(on_the_floor(workspace, ik.work)) < len(ik.work):
                    continue
                if touched.any():
                    tally.note(workspace.blockers(touched), ik)
                    near_misses += 1
                elif primitive.may_end_at is None or primitive.may_end_at(ik.end):
                    return ik
    return None


def completed(primitive: Primitive, checks: Checkers, q: Array, rng: Generator, touched: Indices) -> IkPath | None:
    """A primitive's paths from a configuration at its anchor, if they hit nothing but what is noted in `touched`."""
    approach = _leading_away(checks.approach, q, touched)
    if approach is None:
        return None
    work = q[None]
    if primitive.work and checks.work:
        for bases in primitive.follow(q[BASE], rng) if primitive.follow else [None]:
            work, noted = tracked(checks.work.chain, primitive.work, q, bases), touched.copy()
            if len(work) > len(primitive.work.poses) and checks.work.passes(work[::-1], noted):
                touched[:] = noted
                break
        else:
            return None
        if not checks.retreat.folded.passes(primitive.after.at(Stance(work[-1, :4]))[None], touched):
            return None
    elif not checks.retreat.folded.passes(primitive.after.at(Stance(approach[-1, :4]))[None], touched):
        return None
    retreat = _leading_away(checks.retreat, work[-1], touched)
    return None if retreat is None else IkPath(primitive, approach, work, retreat)


def tracked(chain: Chain, segment: Segment, start: Array, bases: Array | None = None) -> Array:
    """A start, and the configurations along a segment from it as far as the arm's joints allow."""
    q = start.copy()
    q[FINGERS] = segment.hand.width
    bases = q[None, BASE].repeat(len(segment.poses), axis=0) if bases is None else bases
    rows = np.concatenate([q[None], track(chain, q, segment.poses, bases)])
    return _while_level(chain, rows) if segment.level else rows


def _while_level(chain: Chain, rows: Array) -> Array:
    """The rows before the first step on which the tool climbs or dips. It does where the joints turn far for a step."""
    between = np.linspace(rows[:-1], rows[1:], _SUBSTEPS + 1, axis=1)
    path = tool_path(chain, np.ascontiguousarray(between.reshape(-1, rows.shape[1])))
    moves = np.diff(path.reshape(-1, _SUBSTEPS + 1, 3), axis=1)
    steep = (np.abs(moves[..., 2]) > _MOST_SLOPE * np.hypot(moves[..., 0], moves[..., 1])).any(axis=1)
    return rows[: int(steep.argmax()) + 1] if steep.any() else rows


def _leading_away(end: EndCheckers, start: Array, touched: Indices) -> Array | None:
    """The configurations of an approach or a retreat, up to the last that has free-space clearance."""
    segment, q = end.segment, start.copy()
    q[FINGERS] = segment.hand.width
    if not segment.lifts_off and not end.close.passes(q[None], touched):
        return None
    bases = None if segment.drive is None else q[BASE] + np.pad(segment.drive, ((0, 0), (0, 1)))
    rows, needed = tracked(end.close.chain, segment, q, bases), segment.least + 1
    if len(rows) < needed or not end.close.passes(rows[1:needed], touched):
        return None
    # A blocker that is noted already, such as one under the base, must not cut the path short inside the furniture.
    close, outer = end.close.without(touched), end.outer.without(touched)
    for count in range(needed + close.count(rows[needed:]), needed - 1, -1):
        if outer.passes(rows[count - 1 : count]):
            return rows[:count]
    return rows[:needed] if end.outer.passes(rows[needed - 1 : needed], touched) else None
