"""A task is a goal, and the things that may change on the way to it."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from eafg_core.causes import Cause
from eafg_core.world.map import Region
from eafg_tamp.manipulation.door_range import door_range
from eafg_tamp.manipulation.workspace import Workspace

Fact: TypeAlias = tuple[Any, ...]

_STALLS = 2
"""A joint that has stalled this often is taken to be jammed."""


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
    optional: bool = False
    """Whether it is only worth one try, and its failure is no reason for the subgoal's."""


Goal: TypeAlias = Callable[..., Iterator[Task]]
"""Takes the workspace and a subgoal's arguments, and gives tasks to try in turn."""


def is_jammed(workspace: Workspace, joint: str) -> bool:
    stalls = [s for s in workspace.request.setbacks if s.reason == Cause.STALLED and s.action.args == (joint,)]
    return len(stalls) >= _STALLS


def ends_of(workspace: Workspace, name: str) -> tuple[float, float]:
    """A joint's positions when closed and when open. Where it stands now serves for an end that it is near."""
    joint, now = workspace.map.joints[name], workspace.world.joints[name]
    top = joint.travel if joint.is_switch else usual.position if (usual := door_range(workspace, name).usual) else 0.0
    near = now > 0.9 * top and (joint.is_active(now) or not joint.is_active(top))
    return now if now < 0.03 * joint.travel and joint.is_at_rest(now) else 0.0, now if near else top


def is_stuck(workspace: Workspace, door: str) -> bool:
    """Whether a door or a drawer is jammed, or is one that this robot cannot open."""
    return is_jammed(workspace, door) or door_range(workspace, door).usual is None


def shut_doors(workspace: Workspace, region: Region) -> list[str]:
    """The doors of a region that are not open, and could be opened further."""
    joints, now = workspace.map.joints, workspace.world.joints
    shut = [door for door in region.doors if not joints[door].is_active(now[door]) and not is_jammed(workspace, door)]
    return [door for door in shut if ends_of(workspace, door)[1] > now[door]]


def open_doors(workspace: Workspace) -> list[str]:
    """The doors and drawers that are open or ajar."""
    now = workspace.world.joints
    return [name for name, j in workspace.map.joints.items() if not j.is_switch and not j.is_at_rest(now[name])]


def shutting(workspace: Workspace, door: str) -> Task:
    return Task(("At", door, ends_of(workspace, door)[0]), (door,), complete=False)


def widening(workspace: Workspace, places: Iterable[Region], *, shut_too: bool = False) -> Iterator[Task]:
    """Tasks that open the open doors of some regions as far as the robot can, where that is further."""
    doors = dict.fromkeys(
        door for region in places for door in region.doors if shut_too or door in open_doors(workspace)
    )
    for door in (door for door in doors if not is_jammed(workspace, door)):
        now, widest = workspace.world.joints[door], door_range(workspace, door).widest
        if widest and now < 0.92 * widest.position:
            facts = (("Opens", door, now, widest.position),)
            yield Task(("At", door, widest.position), (door,), facts=facts, complete=False, optional=True)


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
    return sorted(surfaces, key=lambda region: distance_to(workspace, name, region))


def distance_to(workspace: Workspace, name: str, region: Region) -> float:
    return math.dist(workspace.world.items[name].pose[:2, 3], region.pose[:2, 3])
