"""Getting an occluder out of the way: the row before it first, and nothing again that has failed."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace

import numpy as np

from eafg_core.evidence.look_costs import FEW_STORES
from eafg_core.ports import LOOKING
from eafg_core.world.literals import literal
from eafg_core.world.map import Region
from eafg_tamp.diagnosis.grip import why_ungraspable
from eafg_tamp.manipulation.carry_pose import present_carry
from eafg_tamp.manipulation.looks import GOOD_VIEW, VAIN_LOOKS, plain_look
from eafg_tamp.manipulation.next_best_view import Aim, points_of
from eafg_tamp.manipulation.pockets import pockets_of
from eafg_tamp.manipulation.presenting import second_chances
from eafg_tamp.manipulation.reorientation import grasps_now
from eafg_tamp.manipulation.sampling_log import Tally
from eafg_tamp.manipulation.tasks import Task, is_jammed, shutting
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.slide import EITHER_SIDE
from eafg_tamp.solver import And, Not

_CHANCES, _SEARCHES = 3, 3
"""For the move of one object: in how many requests it is tried, and how often if nothing is in its way.

Among many stores it is tried in one request.
"""
_ROWS, _DEEPEST = 2, 3
"""How many sets of things in the way of one are tried, and how many rows deep."""
_ELBOW_ROOM = 0.35
"""Metres from an object."""


def has_failed(workspace: Workspace, verb: str, name: str) -> bool:
    """Whether this request, or an earlier one for the subgoal, found no plan for a move."""
    return literal(verb, name) in (*workspace.request.in_vain, *workspace.in_vain)


def stays(workspace: Workspace, name: str) -> bool:
    """Whether the last resort for an object, to carry it off or to slide it, has failed just now or too often."""
    last_resort = literal("slide", name)
    chances = 1 if len(workspace.map.stores) > FEW_STORES else _CHANCES
    return last_resort in workspace.in_vain or workspace.request.in_vain.count(last_resort) >= chances


def removals(workspace: Workspace, name: str, sides: tuple[float, ...], crowded: bool) -> Iterator[Task]:
    """Tasks that carry an object off, slide it to one of these sides, or turn it to where it has a grasp."""
    turning = yield from _front_row_first(workspace, name, sides)
    if not has_failed(workspace, "draw", name) and why_ungraspable(workspace, name) is None:
        yield from (replace(task, optional=crowded) for task in turning)
        workspace.in_vain.append(literal("draw", name))


def _front_row_first(
    workspace: Workspace, name: str, sides: tuple[float, ...], behind: tuple[str, ...] = ()
) -> Generator[Task, None, list[Task]]:
    """Put an object aside, or else a thing that is in its way. It returns the turns that are left to try.

    One move a plan is far quicker to find than all at once, and each lets the camera see more of the next.
    """
    task, region = _putting_aside(workspace, name, sides), workspace.regions[workspace.poses[name].region]
    for _ in range(_SEARCHES):
        yield replace(task, optional=True)
        failed = [tally for tally in workspace.ledger.failures() if tally.action.args[0] == name]
        turning, rows = (
            second_chances(workspace, task, workspace.ledger.failures()),
            _rows(workspace, region, failed, (name, *behind)),
        )
        unseen = (each for tally in failed for each in tally.remedies() if all(blocker.unseen for blocker in each))
        for place in dict.fromkeys(blocker.name for blockers in unseen for blocker in blockers):
            yield from _room_for_the_hand(workspace, workspace.regions[place], name)
        if rows:
            break
    for row in rows[:_ROWS] if len(behind) < _DEEPEST else ():
        if doors := [other for other in row if other in workspace.map.joints]:
            yield replace(shutting(workspace, doors[0]), optional=True)
            continue
        first = min(row, key=lambda other: workspace.poses[other].matrix[:3, 3] @ region.pose[:3, 1])
        if not stays(workspace, first):
            # What is only slid along may be in the way again.
            ways = () if grasps_now(workspace, first) else EITHER_SIDE
            yield from _front_row_first(workspace, first, ways, (name, *behind))
    workspace.in_vain.append(literal("slide", name))
    return turning


def _rows(workspace: Workspace, region: Region, failed: Sequence[Tally], kept: Sequence[str]) -> list[list[str]]:
    """The sets of objects and doors that kept the hand from an object and may go themselves, the smallest first."""

    def may_go(name: str) -> bool:
        if name in workspace.map.joints:
            return name not in region.doors and not is_jammed(workspace, name)
        placed = name in workspace.poses and bool(workspace.poses[name].region)
        return placed and name not in kept and not stays(workspace, name)

    remedies = (each for tally in failed if tally.action.predicate != "place" for each in tally.remedies())
    rows = ([blocker.name for blocker in blockers if not blocker.unseen] for blockers in remedies)
    return sorted((row for row in rows if row and all(map(may_go, row))), key=len)


def _room_for_the_hand(workspace: Workspace, region: Region, name: str) -> Iterator[Task]:
    """Looks at the unseen cells by an object, or where it would go. They may hide nothing, and still bar the arm."""
    if workspace.request.in_vain.count(LOOKING) < 2 * VAIN_LOOKS:
        points = points_of(workspace, workspace.world, [region.name], None)
        if (pose := workspace.poses[name]).region == region.name:
            points = points[np.linalg.norm(points[:, :2] - pose.matrix[:2, 3], axis=1) < _ELBOW_ROOM]
        for pocket in pockets_of(region, points):
            look, share = plain_look(workspace, region, pocket.points, Aim.NEAR_THINGS, present_carry(workspace))
            if share >= GOOD_VIEW:
                yield replace(look, optional=True)


def _putting_aside(workspace: Workspace, name: str, sides: tuple[float, ...]) -> Task:
    """Carry an object to a free spot on a surface, or slide it to one of these sides."""
    pose = workspace.poses[name]
    facts = (("Slidable", name, pose, sides),) if sides else ()
    return Task(And(Not(("At", name, pose)), ("HandEmpty",)), (name,), facts=facts, complete=False)
