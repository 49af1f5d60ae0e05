"""What comes before a task in a narrow aisle, where an open door walls the robot in."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from eafg_core.world.map import Region
from eafg_core.world.state import regions_named
from eafg_core.world.transforms import Array, apply
from eafg_tamp.manipulation.carry_pose import present_carry
from eafg_tamp.manipulation.cartesian import FREE
from eafg_tamp.manipulation.door_range import door_range
from eafg_tamp.manipulation.floor_sides import FloorSides, floor_sides
from eafg_tamp.manipulation.handles import door_frame, swings
from eafg_tamp.manipulation.motions import DRIVING
from eafg_tamp.manipulation.stroke_search import has_room_to_move
from eafg_tamp.manipulation.tasks import Task, enclosures, ends_of, is_jammed, open_doors, shutting, surfaces_near
from eafg_tamp.manipulation.ways import lattice_among
from eafg_tamp.manipulation.workspace import Workspace

_SURFACES = 2
_SPOTS = 600
_ALONG = np.linspace(-0.4, 0.4, 5)[:, None] * (1.0, 0.0, 0.0)
"""Points along a surface, as shares of its size."""


def making_way(workspace: Workspace, task: Task) -> Iterator[Task]:
    """Tasks after which no door stands between the robot and the places where it must work."""
    stores = {name: _doors_of(workspace, name) for name in _names(task)}
    own = {door for doors in stores.values() for door in doors} | set(task.things)
    for place in (fact[1][0] for fact in task.facts if fact[0] == "Worth"):
        own |= {door for region in regions_named(workspace.map, workspace.world, place) for door in region.doors}
    yield from _room_to_move(workspace, task, stores, own)
    for door in _in_the_way(workspace, task, stores):
        # The task's own door is shut only to be opened again from the inner side.
        if door not in own or (door not in task.things and _is_shut_out(workspace, door)):
            yield shutting(workspace, door)
    for door in dict.fromkeys(door for doors in stores.values() for door in doors):
        yield from (_relays if swings(workspace.map.joints[door]) else _unloading)(workspace, task, stores, door)


def ways_round(workspace: Workspace, task: Task) -> Iterator[Task]:
    """Where a search found the base barred by a door that must stay open, tasks that clear another way.

    The other doors are shut, the nearest first. Failing that, the object is set down on this side.
    """
    own = {door for name in _names(task) for door in _doors_of(workspace, name)}
    if not (barring := [door for door, what in task.in_the_way if what in DRIVING.args and door in own]):
        return
    others = [door for door in open_doors(workspace) if door not in own and not is_jammed(workspace, door)]
    for door in sorted(others, key=lambda door: math.dist(_point(workspace, door), _point(workspace, barring[0]))):
        yield replace(shutting(workspace, door), optional=True)
    name = next(iter(task.things), "")
    if name in workspace.poses and (task.containers or task.places) and barring[0] in _doors_of(workspace, name):
        yield from (replace(_setting_down(name, r), optional=True) for r in surfaces_near(workspace, name)[:_SURFACES])


def _room_to_move(workspace: Workspace, task: Task, stores: Mapping[str, list[str]], own: set[str]) -> Iterator[Task]:
    """Where open doors leave one of a task's no room to move, tasks that shut those that can be, nearest first."""
    joints, now = workspace.map.joints, workspace.world.joints
    others = [door for door in open_doors(workspace) if door not in own and not is_jammed(workspace, door)]
    if not others:
        return
    doors = [name for name in task.things if name in joints and not joints[name].is_switch]
    for door in dict.fromkeys([*doors, *(door for each in stores.values() for door in each)]):
        shut, opened = ends_of(workspace, door)
        end = shut if task.goal == ("At", door, shut) else max(opened, now[door])
        # To open one leaf by shutting the other would go on for ever.
        leaves = {leaf for region in workspace.regions.values() if door in region.doors for leaf in region.doors}
        rivals = [other for other in others if end == shut or other not in leaves]
        if not rivals or end == now[door] or is_jammed(workspace, door) or has_room_to_move(workspace, door, end):
            continue
        for other in sorted(rivals, key=lambda other: math.dist(_point(workspace, other), _point(workspace, door))):
            if has_room_to_move(workspace, other, ends_of(workspace, other)[0]):
                yield shutting(workspace, other)


def _in_the_way(workspace: Workspace, task: Task, stores: Mapping[str, list[str]]) -> list[str]:
    """The open doors that wall the robot off from some part of a task, the nearest first."""
    doors = [door for door in open_doors(workspace) if not is_jammed(workspace, door)]
    stops = list(_stops(workspace, task, stores)) if doors else []
    now = workspace.world.joints

    def cut_off(opened: list[str]) -> list[Array]:
        floor = _floor(workspace, {door: now[door] for door in opened})
        return [stop for stop in stops if floor.of(workspace.q) not in floor.of(stop)]

    if not stops or len(beyond := cut_off(doors)) <= (anyway := len(cut_off([]))):
        return []
    if all(_gets_to(workspace, stop) for stop in beyond):
        return []
    blamed = [
        d for d in doors if len(cut_off([d])) > anyway or len(cut_off([o for o in doors if o != d])) < len(beyond)
    ]
    return sorted(blamed, key=lambda door: math.dist(workspace.map.joints[door].frame[:2, 3], workspace.q[:2]))


def _relays(workspace: Workspace, task: Task, stores: Mapping[str, list[str]], door: str) -> Iterator[Task]:
    """An object cannot be carried past a door that fills the aisle. It waits on the inner side while the door moves."""
    name, joint = next(iter(task.things), ""), workspace.map.joints[door]
    targets = [*task.containers, *(place for thing, place in task.places if thing == name)]
    if name not in workspace.world.items or not targets or (inside := _inside(workspace, door)) is None:
        return
    floor = _floor(workspace, {door: ends_of(workspace, door)[1]})

    def is_outside(other: str) -> bool:
        return door not in stores[other] and bool(floor.of(_point(workspace, other)) != floor.of(inside))

    fetching = door in stores[name] and all(map(is_outside, targets))
    stowing = is_outside(name) and all(door in stores[target] for target in targets)
    if stowing and not joint.is_at_rest(workspace.world.joints[door]):
        yield shutting(workspace, door)
    elif fetching or stowing:
        near = [r for r in surfaces_near(workspace, name) if floor.of(r.pose[:2, 3]) == floor.of(inside)]
        for region in sorted(near, key=lambda region: math.dist(region.pose[:2, 3], inside[:2]))[:_SURFACES]:
            yield _setting_down(name, region)


def _unloading(workspace: Workspace, task: Task, stores: Mapping[str, list[str]], door: str) -> Iterator[Task]:
    """As `_relays`, for what comes out of a drawer or over a drop-down door. The robot may be on either side."""
    name, joint, opened = next(iter(task.things), ""), workspace.map.joints[door], ends_of(workspace, door)[1]
    targets = [*task.containers, *(place for thing, place in task.places if thing == name)]
    if not targets or door not in stores.get(name, ()) or any(door in stores[target] for target in targets):
        return
    if not door_range(workspace, door).parts_the_floor(opened) or is_jammed(workspace, door):
        return
    if joint.is_at_rest(workspace.world.joints[door]):
        # Only once it is open is the robot's side known.
        yield Task(("At", door, opened), (door,), complete=False)
        return
    floor = _floor(workspace, {door: opened})
    side = floor.of(workspace.q)

    def share(region: Region) -> float:
        """Of a surface's length, how much is on the robot's side."""
        return float(np.mean(floor.of(apply(region.pose, _ALONG * region.size)) == side))

    if side not in floor.of(np.array([_point(workspace, target) for target in targets])):
        near = [region for region in surfaces_near(workspace, name) if share(region) and region.name not in targets]
        yield from (_setting_down(name, r) for r in sorted(near, key=lambda region: share(region) < 0.5)[:_SURFACES])


def _setting_down(name: str, region: Region) -> Task:
    return Task(("On", name, region.name), (name,), ((name, region.name),), complete=False)


def _stops(workspace: Workspace, task: Task, stores: Mapping[str, list[str]]) -> Iterator[Array]:
    """For each thing that the task must get to, the points (x, y) of which any one will do."""

    def point(name: str) -> Array:
        opened = [door for door in stores.get(name, ()) if door in open_doors(workspace)]
        inside = _inside(workspace, opened[0]) if opened else None
        return _point(workspace, name) if inside is None else inside

    joints = [name for name in task.things if name in workspace.map.joints]
    groups = [[name] for name in (*task.things, *task.containers) if name not in joints]
    # An open door can be worked from either side.
    groups += [[name for name in joints if name not in open_doors(workspace)], [place for _, place in task.places]]
    yield from (np.array([point(name) for name in group]) for group in groups if group)
    yield from (np.array([view.stance.values[:2] for view in fact[2]]) for fact in task.facts if fact[0] == "Worth")


def _gets_to(workspace: Workspace, points: Array) -> bool:
    """Whether the base does have a way to the points' part of the floor, with what it carries."""
    floor, carry = _floor(workspace, workspace.world.joints), present_carry(workspace)
    spots = floor.spots(int(floor.of(points[0])))
    spots = spots[np.argsort(np.linalg.norm(spots - points[0], axis=1))[:_SPOTS]]
    body, obstacles = workspace.model.body(FREE, carry.hand.load), workspace.obstacles(workspace.layout)
    lattice = lattice_among(workspace, body, carry.at(workspace.stance), obstacles)
    return lattice.connected_to_points(spots).is_near(workspace.q)


def _is_shut_out(workspace: Workspace, door: str) -> bool:
    inside, floor = _inside(workspace, door), _floor(workspace, {door: workspace.world.joints[door]})
    return inside is not None and floor.of(workspace.q) != floor.of(inside) and not _gets_to(workspace, inside[None])


def _inside(workspace: Workspace, door: str) -> Array | None:
    """A point (x, y) on the inner side of a door that swings open so far as to part the floor."""
    joint = workspace.map.joints[door]
    if not swings(joint) or not door_range(workspace, door).parts_the_floor(ends_of(workspace, door)[1]):
        return None
    handle = joint.frame @ joint.handle.pose
    return (handle[:3, 3] - 0.4 * handle[:3, 0] + 0.2 * door_frame(joint, 0.0)[:3, 0])[:2]


def _names(task: Task) -> list[str]:
    return [*task.things, *task.containers, *(place for _, place in task.places)]


def _doors_of(workspace: Workspace, name: str) -> list[str]:
    return [] if name in workspace.map.joints else [d for region in enclosures(workspace, name) for d in region.doors]


def _point(workspace: Workspace, name: str) -> Array:
    if joint := workspace.map.joints.get(name):
        return (joint.frame @ joint.handle.pose)[:2, 3]
    if workspace.world.is_held(name):
        return workspace.q[:2]
    return (workspace.world.items.get(name) or workspace.regions[name]).pose[:2, 3]


def _floor(workspace: Workspace, positions: Mapping[str, float]) -> FloorSides:
    return floor_sides(workspace.model, workspace.map, positions)
