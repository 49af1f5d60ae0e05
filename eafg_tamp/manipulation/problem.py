"""From a task and the belief to a PDDLStream problem."""

from collections.abc import Iterator, Sequence
from itertools import permutations

from eafg_core.evidence.places import to_search
from eafg_core.world.map import Joint
from eafg_core.world.state import cover_of, stacked_on
from eafg_tamp.manipulation.tasks import (
    Fact,
    Task,
    distance_to,
    enclosures,
    ends_of,
    is_jammed,
    open_doors,
    shut_doors,
    surfaces_near,
)
from eafg_tamp.manipulation.values import Layout
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.skill import Skill, pddl_files
from eafg_tamp.skills.slide import EITHER_SIDE
from eafg_tamp.solver import Equal, PDDLProblem

_PLACES_TO_STOW = 3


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
    init += _shut_away(workspace, things, [*things, *task.containers, *(place for _, place in task.places)])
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
    """The shut doors, lids and stacked objects that keep the robot from these things, each with what it closes off."""
    for name in names:
        if name in workspace.map.joints:
            continue
        around = list(enclosures(workspace, name))
        yield from ((door, name) for region in around for door in shut_doors(workspace, region))
        for container in (name, *(region.name for region in around)):
            if container in workspace.poses and (lid := cover_of(workspace.map, workspace.world, container)):
                yield lid, name
                yield from _closers(workspace, [lid])
        # A stack is taken down from the top.
        for upper in stacked_on(workspace.map, workspace.world, name) if name in workspace.poses else ():
            yield upper, name
            yield from _closers(workspace, [upper])


def _shut_away(workspace: Workspace, changing: Sequence[str], names: Sequence[str]) -> Iterator[Fact]:
    """An open door that the plan may shut, as to drive past it, then closes off what is behind it."""
    for name in (name for name in names if name not in workspace.map.joints):
        for region in enclosures(workspace, name):
            if len(region.doors) == 1 and region.doors[0] in changing and region.doors[0] in open_doors(workspace):
                yield "Obstructs", region.doors[0], ends_of(workspace, region.doors[0])[0], name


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
        yield "Slidable", name, pose, EITHER_SIDE
    seen = [r for r in surfaces_near(workspace, name) if workspace.request.coverage.glimpsed(r.name)]
    if workspace.request.evidence and any(r.name == name for r in to_search(workspace.map, workspace.world)):
        # In a place that is left out of the search, a container's inside would be left out too.
        seen = [region for region in seen if not region.exempt]
    wanted = [workspace.regions[place] for thing, place in task.places if thing == name]
    for region in (*wanted, *seen[:_PLACES_TO_STOW]):
        yield "MayGo", name, region.name
        yield Equal(("Detour", name, region.name), 3 + round(distance_to(workspace, name, region)))
