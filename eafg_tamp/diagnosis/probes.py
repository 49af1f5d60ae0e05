"""Trials of a Cartesian primitive that go through obstacles, and tell which ones they met."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from eafg_core.world.transforms import Array, Transform
from eafg_tamp.diagnosis.survey import FLOOR_EDGE, Survey
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.hulls import Hulls
from eafg_tamp.geometry.kinematics import ARM, solve
from eafg_tamp.geometry.model import rigid
from eafg_tamp.manipulation.base_placement import Checkers, candidates, completed
from eafg_tamp.manipulation.carry_pose import random_arm
from eafg_tamp.manipulation.cartesian import Primitive, Segment
from eafg_tamp.manipulation.extraction import drives_for
from eafg_tamp.manipulation.grasp_choice import promising_grasps
from eafg_tamp.manipulation.sampling_log import Blocker
from eafg_tamp.manipulation.values import Layout, Pose, Stance
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.pick import picking

Blockers = frozenset[Blocker]
_STANCES, _MISSES = 250, 20
"""For each primitive."""


class Sweep(NamedTuple):
    """What the hand and its load meet along a primitive, whatever the arm does."""

    hand: Blockers
    load: Blockers
    share: float
    """Of the primitive's work, how much is done before the load meets anything."""


class Miss(NamedTuple):
    """A way to do a primitive that the arm's joints allow, with all that it collides with."""

    everything: Blockers
    base: Blockers
    """Those that the robot meets even with its arm folded."""


def pickings(workspace: Workspace, name: str, pose: Pose) -> list[Primitive]:
    """A way to pick an object up for each of its grasps, the likeliest first."""
    grasps, drives = promising_grasps(workspace, name), drives_for(workspace, name, pose)
    return list(filter(None, (picking(workspace, name, pose, grasp, drive) for grasp in grasps for drive in drives)))


def sweep(survey: Survey, primitive: Primitive, layout: Layout) -> Sweep:
    hand, load, share = survey.untouched(), survey.untouched(), 1.0
    start = primitive.anchor
    for segment in filter(None, (primitive.approach, primitive.work, primitive.retreat)):
        poses = segment.poses if segment is primitive.work else segment.poses[: segment.least]
        path = np.concatenate([start[None], poses])[int(segment.lifts_off) :]
        obstacles = survey.obstacles(layout, segment.layout, segment.load_ignores)
        fingers: Hulls = survey.model.hand(round(segment.hand.width, 3))
        free_poses(rigid(fingers, segment.margins.hand), obstacles, path, hand)
        if len(segment.hand.load.counts):
            body = rigid(segment.hand.load, segment.margins.load, load=True)
            free_poses(body, obstacles, path, load)
            if segment is primitive.work:
                share = free_poses(body, obstacles, path, np.zeros(0, np.int64)) / len(path)
        start = path[-1] if segment is primitive.work else start
    working = primitive.action.args[-1]
    return Sweep(survey.met(hand, layout, working), survey.met(load, layout, working), share)


def misses(
    survey: Survey, primitives: Sequence[Primitive], layout: Layout, spared: Collection[Blocker], floor: Survey
) -> Iterator[Miss]:
    """Sampled ways, from stances where the base meets nothing but what is `spared` in the survey `floor`."""
    model, rng = survey.model, survey.rng("diagnosis")

    def of(primitive: Primitive) -> Iterator[Miss]:
        checks, standing = Checkers.of(survey, primitive, layout), Checkers.of(floor, primitive, layout)
        stances, anchor = candidates(survey, primitive, rng, _STANCES), np.ascontiguousarray(primitive.anchor)
        working = primitive.action.args[-1]
        for stance, seed in zip(rng.permutation(stances), random_arm(model, rng, len(stances)), strict=True):
            folded, by_base, touched = primitive.before.at(Stance(stance)), floor.untouched(), survey.untouched()
            standing.approach.folded.count(primitive.before_driving(folded)[None], by_base)
            if not all(each in spared for each in floor.met(by_base, layout, working) | _off(floor, folded[None])):
                continue
            for arm in (folded[ARM], seed):
                q = folded.copy()
                q[ARM] = arm
                if solve(model.chain, q, anchor, 48) and (ik := completed(primitive, checks, q, rng, touched)):
                    standing.retreat.folded.count(primitive.after.at(ik.end)[None], by_base)
                    base = floor.met(by_base, layout, working) | _off(floor, ik.work)
                    yield Miss(survey.met(touched, layout, working) | base, base)
                    break
                touched[:] = 0

    return (miss for primitive in primitives for miss in islice(of(primitive), _MISSES))


def moved(primitive: Primitive, move: Transform) -> Primitive:
    """The same primitive somewhere else, with the objects that it works on."""

    def along(segment: Segment) -> Segment:
        own = {
            name: Pose(move @ value.matrix, value.region) if isinstance(value, Pose) else value
            for name, value in segment.layout.items()
        }
        return replace(segment, poses=move @ segment.poses, layout=own)

    return replace(
        primitive,
        anchor=move @ primitive.anchor,
        approach=along(primitive.approach),
        retreat=along(primitive.retreat),
        work=primitive.work and along(primitive.work),
    )


def _off(survey: Survey, rows: Array) -> Blockers:
    return frozenset(() if survey.is_on_the_floor(rows) else (FLOOR_EDGE,))
