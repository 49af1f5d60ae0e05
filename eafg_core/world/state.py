"""How things stand. The simulator keeps the true `WorldState`, and the belief an estimated one."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

import numpy as np

from eafg_core.world.kinds import Kind
from eafg_core.world.literals import Literal
from eafg_core.world.map import Joint, Map, Region
from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Array, Transform, apply, invert, shift, tilt_of
from eafg_core.world.views import View

RESTING = 0.012
"""The widest gap between an object and what it rests on."""
SPILLING = math.radians(35)
"""A container that is tipped this far neither holds water nor catches anything."""


@dataclass(frozen=True, eq=False)
class Item:
    """A movable object."""

    name: str
    kind: str
    """One of the map's, or empty for an instance: a thing that the robot was never told about."""
    pose: Transform
    shape: Kind | None = None
    """An instance's, as measured."""
    views: tuple[View, ...] = ()
    """What an instance looks like, in each of its best crops."""

    def shape_in(self, world_map: Map) -> Kind:
        """Its own shape, or else its kind's."""
        return self.shape or world_map.kinds[self.kind]


@dataclass(frozen=True, eq=False)
class Hold:
    """An object in the hand."""

    name: str
    grasp: Transform
    """The object's pose in the tool's frame."""


@dataclass(frozen=True, eq=False)
class RobotState:
    """What a robot's drivers report."""

    base: tuple[float, float, float]
    """x, y and heading in the world."""
    joints: Mapping[str, float]
    """The torso, the arm and the head."""
    width: float
    """Between the fingers."""
    stamp: float = 0.0
    """Seconds on the robot's clock."""

    def with_joints(self, names: tuple[str, ...], positions: Array) -> "RobotState":
        return replace(self, joints={**self.joints, **dict(zip(names, positions.tolist(), strict=True))})


@dataclass(frozen=True, eq=False)
class WorldState:
    items: Mapping[str, Item] = field(default_factory=dict)
    joints: Mapping[str, float] = field(default_factory=dict)
    """A position for every joint of the map."""
    held: Hold | None = None
    marks: frozenset[Literal] = frozenset()
    """Effects that last but do not show in the poses, such as `filled` and `sprinkled`."""

    @staticmethod
    def closed(world_map: Map) -> "WorldState":
        """No objects, and everything closed or off."""
        return WorldState(joints=dict.fromkeys(world_map.joints, 0.0))

    def is_held(self, name: str) -> bool:
        return self.held is not None and self.held.name == name


def regions(world_map: Map, state: WorldState) -> dict[str, Region]:
    """Every region where it is now: the map's, with drawers and bins as they stand, and the insides of containers."""
    now = dict(world_map.regions)
    for region in world_map.trays:
        if position := state.joints[region.carrier]:
            now[region.name] = moved_tray(region, world_map.joints[region.carrier], position)
    for item in state.items.values():
        if cavity := item.shape_in(world_map).cavity:
            size = (2 * cavity.radius, 2 * cavity.radius, cavity.rim - cavity.floor)
            now[item.name] = Region(item.name, item.name, "container", item.pose @ shift(z=cavity.floor), size)
    return now


@lru_cache(maxsize=256)
def moved_tray(region: Region, joint: Joint, position: float) -> Region:
    """One of the map's regions, when the joint that carries it is at a position."""
    return replace(region, pose=joint.pose(position) @ invert(joint.frame) @ region.pose) if position else region


def regions_named(world_map: Map, state: WorldState, name: str) -> list[Region]:
    """The region of that name, or all those of the store or fixture of that name."""
    now = regions(world_map, state)
    if name in now:
        return [now[name]]
    owned = [region for region in now.values() if region.owner == name]
    return [region for region in owned if region.store] or owned


def centre(world_map: Map, item: Item) -> Array:
    """The middle of an object, in the world."""
    return apply(item.pose, np.array([0.0, 0.0, item.shape_in(world_map).size[2] / 2]))


def underside(world_map: Map, item: Item) -> Array:
    """The point of the world under an object's middle, at the height of its lowest."""
    point = centre(world_map, item)
    point[2] = _heights(world_map, item).min()
    return point


@lru_cache(maxsize=256)
def region_of(world_map: Map, state: WorldState, name: str) -> Region | None:
    """The innermost region that an object is in, or that its stack is in. A held object is in none."""
    if state.is_held(name):
        return None
    item = state.items[name]
    middle, lowest = centre(world_map, item), _heights(world_map, item).min()
    middle[2] = min(middle[2], lowest + RESTING)
    around = [r for r in _regions_near(world_map, state, middle) if r.name != name and r.contains(middle)]
    found = max(around, key=lambda region: (region.role == "container", region.pose[2, 3]), default=None)
    if found and (found.role == "container" or lowest - found.pose[2, 3] <= RESTING):
        return found
    support = support_of(world_map, state, name)
    return (support and region_of(world_map, state, support)) or found


def is_on_floor(world_map: Map, state: WorldState, name: str) -> bool:
    """Whether an object, or the stack that it is in, lies on the ground."""
    lowest = stack_under(world_map, state, name)[-1]
    grounded = _heights(world_map, state.items[lowest]).min() <= RESTING
    return bool(grounded and not state.is_held(lowest) and region_of(world_map, state, lowest) is None)


def support_of(world_map: Map, state: WorldState, name: str) -> str | None:
    """The object on whose top another lies, if any. A container bears its cover."""
    return next((other for other in state.items if _lies_on(world_map, state, name, other)), None)


def stack_under(world_map: Map, state: WorldState, name: str) -> list[str]:
    """An object and those that bear it, downward."""
    support = support_of(world_map, state, name)
    return [name, *(stack_under(world_map, state, support) if support else ())]


def stacked_on(world_map: Map, state: WorldState, name: str) -> list[str]:
    """All that an object bears on its top, each before what bears it in turn."""
    direct = [other for other in state.items if _lies_on(world_map, state, other, name)]
    return list(dict.fromkeys(each for other in direct for each in (*stacked_on(world_map, state, other), other)))


def region_under(world_map: Map, state: WorldState, name: str) -> Region | None:
    """The region of the map on whose floor an object itself rests."""
    region = region_of(world_map, state, name)
    if region is None or region.role == "container":
        return None
    return region if abs(_heights(world_map, state.items[name]).min() - region.pose[2, 3]) <= RESTING else None


def is_running(world_map: Map, state: WorldState, region: Region) -> bool:
    """Whether a burner's knob, or a basin's faucet, is on."""
    return world_map.joints[region.control].is_active(state.joints[region.control])


def catching(world_map: Map, state: WorldState, source: Array, longest_fall: float) -> Iterator[str]:
    """The open, upright containers that catch what falls from a point."""
    for item in state.items.values():
        cavity = item.shape_in(world_map).cavity
        if cavity is None or tilt_of(item.pose) > SPILLING or math.dist(source[:2], item.pose[:2, 3]) > cavity.radius:
            continue
        fall = source[2] - item.pose[2, 3] - cavity.rim
        if -cavity.rim < fall <= longest_fall and cover_of(world_map, state, item.name) is None:
            yield item.name


def cover_of(world_map: Map, state: WorldState, container: str) -> str | None:
    """The object that lies on a container's rim, if any."""
    vessel = state.items[container]
    cavity = vessel.shape_in(world_map).cavity
    if cavity is None or (tilt_of(vessel.pose) > 2 * SPILLING and not state.is_held(container)):
        return None
    for item in state.items.values():
        kind, level = item.shape_in(world_map), tilt_of(item.pose) < 0.2
        foot = item.pose[:3, 3] if level else underside(world_map, item)
        x, y, z = apply(invert(vessel.pose), foot)
        if abs(z - cavity.rim) <= RESTING and np.hypot(x, y) <= cavity.radius and not state.is_held(item.name):
            reach = kind.radius if level else np.hypot(*(apply(item.pose, kind.vertices) - foot)[:, :2].T).max()
            if reach > cavity.radius and item.name != container:
                return item.name
    return None


def riders(world_map: Map, state: WorldState, name: str) -> list[str]:
    """What goes along when an object is carried: its contents, its lid and what lies on that."""
    if state.items[name].shape_in(world_map).cavity is None:
        return []
    cover = cover_of(world_map, state, name)
    above = [cover, *stacked_on(world_map, state, cover)] if cover else []
    return [other for other in state.items if other in above or _rests_in(world_map, state, other, name)]


def with_pose(world_map: Map, state: WorldState, name: str, pose: Transform) -> WorldState:
    """The state after an object is carried to `pose`, with its riders."""
    carried = _carried(state, riders(world_map, state, name), pose @ invert(state.items[name].pose))
    # Set, not composed: composing a pose with its own inverse again and again blows its rounding errors up.
    return replace(carried, items={**carried.items, name: replace(state.items[name], pose=pose)})


def with_joint(world_map: Map, state: WorldState, name: str, position: float) -> WorldState:
    """The state after a joint moves. A drawer, or a door with bins, takes its contents along."""
    joint = world_map.joints[name]
    if trays := [region.name for region in world_map.trays if region.carrier == name]:
        inside = [item for item in state.items if any(_rests_in(world_map, state, item, tray) for tray in trays)]
        inside += [rider for item in inside for rider in riders(world_map, state, item)]
        state = _carried(state, inside, joint.pose(position) @ invert(joint.pose(state.joints[name])))
    return replace(state, joints={**state.joints, name: position})


def solids_by_name(world_map: Map, state: WorldState) -> dict[str, list[Solid]]:
    """Every solid that collides, in the world frame, under the name of its fixture, joint or object."""
    found = {name: [s for s in fixture.solids if not s.paint] for name, fixture in world_map.fixtures.items()}
    for name, joint in world_map.joints.items():
        found[name] = list(_joint_solids(joint, state.joints[name]))
    for name, item in state.items.items():
        found[name] = list(_item_solids(item.shape_in(world_map), item))
    return found


# A solid keeps its planes and its corners, so what has not moved is given as the same solids again.
@lru_cache(maxsize=512)
def _joint_solids(joint: Joint, position: float) -> tuple[Solid, ...]:
    pose = joint.pose(position)
    return tuple(solid.at(pose) for solid in joint.solids if not solid.paint)


@lru_cache(maxsize=256)
def _item_solids(kind: Kind, item: Item) -> tuple[Solid, ...]:
    return tuple(solid.at(item.pose) for solid in kind.body)


def _regions_near(world_map: Map, state: WorldState, point: Array) -> list[Region]:
    """At least those that contain a point, in the order of `regions`."""
    now, balls = _balls(world_map, state)
    return [now[n] for n in np.flatnonzero(((balls[:, :3] - point) ** 2).sum(axis=1) <= (balls[:, 3] + RESTING) ** 2)]


@lru_cache(maxsize=8)
def _balls(world_map: Map, state: WorldState) -> tuple[list[Region], Array]:
    now = list(regions(world_map, state).values())
    return now, np.reshape([(*region.ball[0], region.ball[1]) for region in now], (-1, 4))


def _heights(world_map: Map, item: Item) -> Array:
    return item.shape_in(world_map).vertices @ item.pose[2, :3] + item.pose[2, 3]


def _lies_on(world_map: Map, state: WorldState, upper: str, lower: str) -> bool:
    """Whether one's underside is at the other's top, with the middle of either within the other's outline."""
    a, b = state.items[upper], state.items[lower]
    kind, below = a.shape_in(world_map), b.shape_in(world_map)
    if a is b or math.dist(a.pose[:3, 3], b.pose[:3, 3]) > kind.reach + below.reach + RESTING or state.is_held(upper):
        return False
    bottom, heights = _heights(world_map, a).min(), _heights(world_map, b)
    if abs(bottom - heights.max()) > RESTING or bottom <= (heights.min() + heights.max()) / 2:
        return False
    if below.cavity and tilt_of(b.pose) < 0.2:
        return cover_of(world_map, state, lower) == upper
    return _is_in_outline(world_map, a, b) or _is_in_outline(world_map, b, a)


def _is_in_outline(world_map: Map, item: Item, other: Item) -> bool:
    """Whether an object's middle is over or under another: then no gap between the bearings of its corners is wide."""
    x, y, _ = (apply(other.pose, other.shape_in(world_map).vertices) - centre(world_map, item)).T
    bearings = np.sort(np.arctan2(y, x))
    return bool(np.diff(bearings, append=bearings[0] + math.tau).max() < math.pi)


def _rests_in(world_map: Map, state: WorldState, name: str, region: str) -> bool:
    place = region_of(world_map, state, name)
    return place is not None and place.name == region


def _carried(state: WorldState, names: list[str], motion: Transform) -> WorldState:
    moved = {name: replace(state.items[name], pose=motion @ state.items[name].pose) for name in names}
    return replace(state, items={**state.items, **moved})
