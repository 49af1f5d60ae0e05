"""A task is a goal, and the things that may change on the way to it. With the belief, it makes a PDDLStream problem."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations
from typing import Any, TypeAlias

from eafg_core.causes import Cause
from eafg_core.world.map import Joint, Region
from eafg_core.world.state import cover_of
from eafg_tamp.manipulation.values import Layout
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.skill import Skill, pddl_files
from eafg_tamp.solver import Equal, PDDLProblem

Fact: TypeAlias = tuple[Any, ...]

_STALLS = 2
"""A joint that has stalled this often is taken to be jammed."""
_PLACES_TO_STOW = 3


@dataclass(frozen=True, eq=False)
class Task:
    goal: Fact
    things: tuple[str, ...] = ()
    """The objects and joints that may change. What is in the hand, and what closes any of them off, may too."""
    places: tuple[tuple[str, str], ...] = ()
    """Pairs of an object and a region that the goal may want it in."""
    containers: tuple[str, ...] = ()
    """Those that must be open."""
    in_the_way: tuple[tuple[str, str], ...] = ()
    """Pairs of a thing, and what cannot be worked on until that thing has moved."""
    facts: tuple[Fact, ...] = ()
    complete: bool = True
    """Whether reaching the goal achieves the subgoal."""


def is_jammed(workspace: Workspace, joint: str) -> bool:
    stalls = [s for s in workspace.request.setbacks if s.reason == Cause.STALLED and s.action.args == (joint,)]
    return len(stalls) >= _STALLS


def ends_of(workspace: Workspace, name: str) -> tuple[float, float]:
    """A joint's positions when closed and when open. Where it stands now serves for an end that it is near."""
    joint, now = workspace.map.joints[name], workspace.world.joints[name]
    return now if now < 0.03 * joint.travel else 0.0, now if now > 0.9 * joint.travel else joint.travel


def shut_doors(workspace: Workspace, region: Region) -> list[str]:
    """The doors of a region that are not open, and could be opened."""
    joints, positions = workspace.map.joints, workspace.world.joints
    return [d for d in region.doors if not joints[d].is_active(positions[d]) and not is_jammed(workspace, d)]


def enclosures(workspace: Workspace, name: str) -> Iterator[Region]:
    """The regions that an object or a region lies in, from the inside out."""
    if name not in workspace.world.items:
        yield workspace.regions[name]
    elif name in workspace.poses and (place := workspace.poses[name].region):
        yield workspace.regions[place]
        if place in workspace.world.items:
            yield from enclosures(workspace, place)


def surfaces_near(workspace: Workspace, name: str) -> list[Region]:
    """The open surfaces, the nearest to an object first."""
    surfaces = [region for region in workspace.regions.values() if region.role == "surface"]
    return sorted(surfaces, key=lambda region: _distance(workspace, name, region))


def problem_of(workspace: Workspace, task: Task, skills: Sequence[Skill]) -> PDDLProblem:
    """The problem, with the workspace made ready for its streams. Only believed objects appear in it."""
    held = workspace.world.held
    things = [*task.things, *([held.name] if held else []), *(thing for thing, _ in task.in_the_way)]
    closers = list(_closers(workspace, [*things, *task.containers, *(place for _, place in task.places)]))
    things = list(dict.fromkeys([*things, *(thing for thing, _ in closers)]))
    opened: Layout = {door: ends_of(workspace, door)[1] for door, _ in closers if door in workspace.map.joints}
    workspace.settle(things, opened, [thing for thing, _ in (*closers, *task.in_the_way)])
    standing = workspace.layout
    init: list[Fact] = [("AtStance", workspace.stance), ("CanMove",), *task.facts]
    init += (
        [("Holding", held.name, workspace.grasp), ("Grasp", held.name, workspace.grasp)] if held else [("HandEmpty",)]
    )
    init += [("Obstructs", thing, standing[thing], x) for thing, x in (*closers, *task.in_the_way) if thing in standing]
    init += [("Obstructs", door, ends_of(workspace, door)[0], x) for door, x in closers if door in opened]
    for name in dict.fromkeys([*things, *task.containers]):
        if name in workspace.map.joints:
            init += _joint_facts(workspace, workspace.map.joints[name])
        elif pose := workspace.poses.get(name):
            init += [("At", name, pose), ("Pose", name, pose)]
        if name in things and name in workspace.world.items:
            init += _object_facts(workspace, task, name)
    domain, stream_file = pddl_files(skills)
    streams = {name: stream for skill in skills for name, stream in skill.streams(workspace).items()}
    return PDDLProblem(domain, {}, stream_file, streams, init, task.goal)


def _closers(workspace: Workspace, names: Sequence[str]) -> Iterator[tuple[str, str]]:
    """The shut doors and the lids that keep the robot from these objects and regions, each with what it closes off."""
    for name in names:
        if name in workspace.map.joints:
            continue
        around = list(enclosures(workspace, name))
        yield from ((door, name) for region in around for door in shut_doors(workspace, region))
        for container in (name, *(region.name for region in around)):
            if container in workspace.poses and (lid := cover_of(workspace.map, workspace.world, container)):
                yield lid, name
                yield from _closers(workspace, [lid])


def _joint_facts(workspace: Workspace, joint: Joint) -> Iterator[Fact]:
    now, ends = workspace.world.joints[joint.name], ends_of(workspace, joint.name)
    yield "At", joint.name, now
    if not is_jammed(workspace, joint.name):
        for a, b in permutations(sorted({now, *ends}), 2):
            if b in ends:
                yield "Turns" if joint.is_switch else "Opens" if b > a else "Closes", joint.name, a, b


def _object_facts(workspace: Workspace, task: Task, name: str) -> Iterator[Fact]:
    yield "Movable", name
    pose, blocks = workspace.poses.get(name), any(thing == name for thing, _ in task.in_the_way)
    if pose:
        yield "Start", name, pose
    if pose and blocks and pose.region and workspace.regions[pose.region].role in ("shelf", "surface"):
        yield "Slidable", name, pose
    seen = [r for r in surfaces_near(workspace, name) if workspace.request.coverage.glimpsed(r.name)]
    wanted = [workspace.regions[place] for thing, place in task.places if thing == name]
    for region in (*wanted, *seen[:_PLACES_TO_STOW]):
        yield "MayGo", name, region.name
        yield Equal(("Detour", name, region.name), 3 + round(_distance(workspace, name, region)))


def _distance(workspace: Workspace, name: str, region: Region) -> float:
    return math.dist(workspace.world.items[name].pose[:2, 3], region.pose[:2, 3])
