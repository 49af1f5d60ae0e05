"""How things stand. The simulator keeps the true `WorldState`, and the belief an estimated one."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from eafg_core.world.literals import Literal
from eafg_core.world.map import Map, Region
from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Array, Transform, apply, invert, shift, tilt_of

RESTING = 0.012
"""The widest gap between an object and what it rests on."""
SPILLING = math.radians(35)
"""A container that is tipped this far neither holds water nor catches anything."""


@dataclass(frozen=True, eq=False)
class Item:
    """A movable object."""

    name: str
    kind: str
    pose: Transform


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
    """Every region where it is now: the map's, with drawers as they stand, and the insides of containers."""
    now = dict(world_map.regions)
    for region in world_map.regions.values():
        if region.role == "drawer":
            slide = world_map.joints[region.doors[0]]
            pose = slide.pose(state.joints[slide.name]) @ invert(slide.frame) @ region.pose
            now[region.name] = replace(region, pose=pose)
    for item in state.items.values():
        if cavity := world_map.kinds[item.kind].cavity:
            size = (2 * cavity.radius, 2 * cavity.radius, cavity.rim - cavity.floor)
            now[item.name] = Region(item.name, item.name, "container", item.pose @ shift(z=cavity.floor), size)
    return now


def regions_named(world_map: Map, state: WorldState, name: str) -> list[Region]:
    """The region of that name, or all those of the store or fixture of that name."""
    now = regions(world_map, state)
    if name in now:
        return [now[name]]
    return [r for r in now.values() if r.store == name] or [r for r in now.values() if r.owner == name]


def centre(world_map: Map, item: Item) -> Array:
    """The middle of an object, in the world."""
    return apply(item.pose, np.array([0.0, 0.0, world_map.kinds[item.kind].size[2] / 2]))


def region_of(world_map: Map, state: WorldState, name: str) -> Region | None:
    """The innermost region that an object is in. A held object is in none."""
    if state.is_held(name):
        return None
    item = state.items[name]
    middle = centre(world_map, item)
    middle[2] = min(middle[2], apply(item.pose, world_map.kinds[item.kind].vertices)[:, 2].min() + RESTING)
    around = [r for r in regions(world_map, state).values() if r.name != name and r.contains(middle)]
    return max(around, key=lambda region: (region.role == "container", region.pose[2, 3]), default=None)


def region_under(world_map: Map, state: WorldState, name: str) -> Region | None:
    """The region of the map on whose floor an object rests."""
    region, item = region_of(world_map, state, name), state.items[name]
    if region is None or region.role == "container":
        return None
    lowest = apply(item.pose, world_map.kinds[item.kind].vertices)[:, 2].min()
    return region if abs(lowest - region.pose[2, 3]) <= RESTING else None


def is_running(world_map: Map, state: WorldState, region: Region) -> bool:
    """Whether a burner's knob, or a basin's faucet, is on."""
    return world_map.joints[region.control].is_active(state.joints[region.control])


def catching(world_map: Map, state: WorldState, source: Array, longest_fall: float) -> Iterator[str]:
    """The open, upright containers that catch what falls from a point."""
    for item in state.items.values():
        cavity = world_map.kinds[item.kind].cavity
        if cavity is None or tilt_of(item.pose) > SPILLING or math.dist(source[:2], item.pose[:2, 3]) > cavity.radius:
            continue
        fall = source[2] - item.pose[2, 3] - cavity.rim
        if -cavity.rim < fall <= longest_fall and cover_of(world_map, state, item.name) is None:
            yield item.name


def cover_of(world_map: Map, state: WorldState, container: str) -> str | None:
    """The object that lies on a container's rim, if any."""
    vessel = state.items[container]
    cavity = world_map.kinds[vessel.kind].cavity
    if cavity is None:
        return None
    for item in state.items.values():
        x, y, z = apply(invert(vessel.pose), item.pose[:3, 3])
        on_rim = abs(z - cavity.rim) <= RESTING and np.hypot(x, y) <= cavity.radius and tilt_of(item.pose) < 0.2
        if on_rim and world_map.kinds[item.kind].radius > cavity.radius and not state.is_held(item.name):
            return item.name
    return None


def riders(world_map: Map, state: WorldState, name: str) -> list[str]:
    """What goes along when an object is carried: its contents and its lid."""
    if world_map.kinds[state.items[name].kind].cavity is None:
        return []
    cover = cover_of(world_map, state, name)
    return [other for other in state.items if other == cover or _rests_in(world_map, state, other, name)]


def with_pose(world_map: Map, state: WorldState, name: str, pose: Transform) -> WorldState:
    """The state after an object is carried to `pose`, with its riders."""
    carried = _carried(state, riders(world_map, state, name), pose @ invert(state.items[name].pose))
    # Set, not composed: composing a pose with its own inverse again and again blows its rounding errors up.
    return replace(carried, items={**carried.items, name: replace(state.items[name], pose=pose)})


def with_joint(world_map: Map, state: WorldState, name: str, position: float) -> WorldState:
    """The state after a joint moves. A drawer takes its contents along."""
    joint = world_map.joints[name]
    if joint.slides:
        tray = next(region.name for region in world_map.regions.values() if region.doors == (name,))
        inside = [item for item in state.items if _rests_in(world_map, state, item, tray)]
        inside += [rider for item in inside for rider in riders(world_map, state, item)]
        state = _carried(state, inside, joint.pose(position) @ invert(joint.pose(state.joints[name])))
    return replace(state, joints={**state.joints, name: position})


def solids_by_name(world_map: Map, state: WorldState) -> dict[str, list[Solid]]:
    """Every solid that collides, in the world frame, under the name of its fixture, joint or object."""
    found = {name: [s for s in fixture.solids if not s.paint] for name, fixture in world_map.fixtures.items()}
    for name, joint in world_map.joints.items():
        pose = joint.pose(state.joints[name])
        found[name] = [solid.at(pose) for solid in joint.solids if not solid.paint]
    for name, item in state.items.items():
        found[name] = [solid.at(item.pose) for solid in world_map.kinds[item.kind].body]
    return found


def _rests_in(world_map: Map, state: WorldState, name: str, region: str) -> bool:
    place = region_of(world_map, state, name)
    return place is not None and place.name == region


def _carried(state: WorldState, names: list[str], motion: Transform) -> WorldState:
    moved = {name: replace(state.items[name], pose=motion @ state.items[name].pose) for name in names}
    return replace(state, items={**state.items, **moved})
