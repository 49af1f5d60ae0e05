"""A task is a goal, and the things that may change on the way to it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

from eafg_core.causes import Cause
from eafg_core.world.map import Region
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


Goal: TypeAlias = Callable[..., Iterator[Task]]
"""Takes the workspace and a subgoal's arguments, and gives tasks to try in turn."""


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
    return sorted(surfaces, key=lambda region: distance_to(workspace, name, region))


def distance_to(workspace: Workspace, name: str, region: Region) -> float:
    return math.dist(workspace.world.items[name].pose[:2, 3], region.pose[:2, 3])
