"""IK solutions for work on an object that sampled stances do not reach: deep in a shelf, in a drawer or in a crowd."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from eafg_core.world.transforms import Transform
from eafg_tamp.geometry.kinematics import Indices
from eafg_tamp.geometry.lattice import Lattice
from eafg_tamp.grasping.antipodal import closing_lines
from eafg_tamp.grasping.clearance import widest_grip
from eafg_tamp.grasping.low_shapes import is_long_and_low
from eafg_tamp.manipulation.backing_out import backed_out
from eafg_tamp.manipulation.base_placement import Checker, Checkers
from eafg_tamp.manipulation.cartesian import CLOSE, IkPath, Primitive
from eafg_tamp.manipulation.extraction import depth_of, exit_of
from eafg_tamp.manipulation.reorientation import present_rest
from eafg_tamp.manipulation.sampling_log import Blocker, Tally
from eafg_tamp.manipulation.tasks import enclosures
from eafg_tamp.manipulation.values import Pose
from eafg_tamp.manipulation.ways import beside, room_of
from eafg_tamp.manipulation.whole_body_ik import NEARLY, Reached, WholeBodyIk
from eafg_tamp.manipulation.workspace import Workspace

_EACH_GENERATION, _WAYS_OUT = 3, 30
"""From how many configurations a way out is sought, in one generation and since the last solution."""
_ENOUGH_NEAR_MISSES = 12
_FOR_THE_SUBGOAL = 3
"""So many times as long is the search for a pick of what the subgoal names."""


class Option(NamedTuple):
    """One way to do an action, such as with one grasp."""

    anchor: Transform
    touched: Indices
    """The blockers that the hand alone meets."""
    primitive: Callable[[Generator], Primitive | None]
    """With only the first few poses of its approach and its retreat."""


def effort_to_move(workspace: Workspace, blocker: Blocker) -> float:
    """Roughly, in picks. What has no grasp can only be pushed, for which there is seldom room."""
    if blocker.unseen:
        return 0.5
    if blocker.name not in workspace.poses:
        return 1.0
    if is_long_and_low(workspace.kind(blocker.name)):
        return 2.0
    # Far quicker than to sample the grasps of every neighbour.
    lines = closing_lines(present_rest(workspace, blocker.name).kind, widest_grip(workspace.model))
    return 1.0 if any(abs(line.direction[2]) < 0.5 for line in lines) else 2.5


def tight_iks(
    workspace: Workspace, name: str, pose: Pose, options: Sequence[Option], tally: Tally
) -> Iterator[tuple[int, IkPath]]:
    """Solutions, each with the number of its option. Those that meet only blockers are noted in the tally."""
    place = _TightPlace(workspace, name, pose, tally)
    if not (usable := [number for number, option in enumerate(options) if place.effort(option.touched) < math.inf]):
        tally.short = 0.0
        return
    search, tries, noted = place.search([options[number] for number in usable]), 0, tally.near_misses.total()
    # There are other occluders and other ways past a blocker, but nothing stands in for the subgoal's own object.
    own = tally.action.predicate == "pick" and name in workspace.request.subgoal.args and pose is workspace.poses[name]
    patience = _FOR_THE_SUBGOAL if own else 1
    walled_off: list[tuple[int, IkPath]] = []
    for generation in search.generations(patience):
        for found in generation[:_EACH_GENERATION]:
            # One that serves is made less likely too, since the next is asked for only if it was of no use.
            search.discourage(found)
            ik = place.way_out(options[usable[found.target]], found)
            if ik and not place.drivable.is_near(ik.start.values):
                walled_off.append((usable[found.target], ik))
            elif ik:
                tries, noted, tally.succeeded = 0, tally.near_misses.total(), True
                yield usable[found.target], ik
                break
            tries += 1
        if tries >= patience * _WAYS_OUT or tally.near_misses.total() - noted >= _ENOUGH_NEAR_MISSES:
            break
    # The drive to such a stance fails, and so tells which door has to be shut.
    tally.succeeded |= bool(walled_off)
    yield from walled_off[:1]
    tally.short = search.short
    if search.short > NEARLY:
        # Neither a look nor a move of something else would help.
        tally.near_misses.clear()
        tally.blocked_paths.clear()


class _TightPlace:
    """The surroundings of an object. Its own doors, its drawer and its container count as furniture."""

    def __init__(self, workspace: Workspace, name: str, pose: Pose, tally: Tally) -> None:
        self._workspace, self._name, self._pose, self._tally = workspace, name, pose, tally
        self._region, self._exit = workspace.regions[pose.region], exit_of(workspace, name, pose)
        firm = {Blocker(each) for region in enclosures(workspace, name) for each in (region.name, *region.doors)}
        everything = workspace.blockers(workspace.untouched() + 1)
        self._loose = np.array([blocker not in firm for blocker in everything], np.int64)
        self._effort = cache(lambda n: effort_to_move(workspace, everything[n]) if self._loose[n] else math.inf)
        self._rng, self._room = workspace.rng("way out"), room_of(workspace)
        doors = {door: at for door in self._region.doors if isinstance(at := workspace.staying.get(door), float)}
        for door, position in doors.items():
            self._room = beside(self._room, workspace.map.joints[door], position)
        self._is_open = bool(doors) and all(workspace.world.joints[door] == at for door, at in doors.items())

    @cached_property
    def drivable(self) -> Lattice:
        """Where the base can get to. From where, is not known yet while the doors have still to be opened."""
        q = self._workspace.q
        return self._room.connected_to(q) if self._is_open and self._room.is_near(q) else self._room

    def effort(self, touched: Indices) -> float:
        return sum(map(self._effort, touched.nonzero()[0].tolist()))

    def search(self, options: Sequence[Option]) -> WholeBodyIk:
        workspace, model, region = self._workspace, self._workspace.model, self._region
        check = Checker(model.chain, model.body(CLOSE), workspace.obstacles(workspace.staying, {self._name: None}))
        into_the_open = self._exit.front * (max(depth_of(workspace, self._name, self._pose), 0.0) + 0.1)
        into_the_open[2] = region.lip + 0.05 if region.lip else 0.0
        anchors, met = np.array([each.anchor for each in options]), np.array([each.touched for each in options])
        return WholeBodyIk(workspace, check, self._room, anchors, into_the_open, met, self.effort)

    def way_out(self, option: Option, found: Reached) -> IkPath | None:
        """One that meets nothing. Otherwise one is noted that meets no further blockers, or failing that any."""
        workspace = self._workspace
        if (primitive := option.primitive(self._rng)) is None:
            return None
        checks = Checkers.of(workspace, primitive, workspace.staying)
        for gone in (found.touched, self._loose):
            if ik := backed_out(workspace, primitive, checks.without(gone), found.q, self._exit, self._rng):
                checks.allow(ik, touched := workspace.untouched())
                if not touched.any():
                    return ik
                self._tally.note(workspace.blockers(touched), ik)
                break
        return None
