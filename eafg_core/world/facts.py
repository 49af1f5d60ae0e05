"""The rules by which facts follow from geometry. The judge applies them to the truth, and the robot to its belief."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from eafg_core.world.literals import Literal, literal
from eafg_core.world.map import Map, Region
from eafg_core.world.state import RESTING, Item, WorldState, cover_of, region_of
from eafg_core.world.transforms import Array, apply, tilt_of

Rule: TypeAlias = Callable[[Map, WorldState], Iterable[Literal]]
"""The lasting effects that take place in this instant."""

POURING = math.radians(100)
"""A shaker gives seasoning when tipped this far."""
SPILLING = math.radians(35)
"""A container loses its water when tipped this far."""
_LONGEST_FALL = 0.3
"""Seasoning from higher above the rim misses."""
_OFF_CENTRE = 0.08
"""The farthest that a container may stand from a flame's middle."""


def facts(world_map: Map, state: WorldState) -> frozenset[Literal]:
    """All that is true in a state, but for `inspected`, which takes a camera."""
    found = set(state.marks)
    for name, joint in world_map.joints.items():
        if joint.is_active(state.joints[name]):
            found.add(literal("turned_on" if joint.is_switch else "opened", name))
        elif joint.is_at_rest(state.joints[name]):
            found.add(literal("turned_off" if joint.is_switch else "closed", name))
    for item in state.items.values():
        found.update(_whereabouts(world_map, state, item))
    return frozenset(found)


def filling(world_map: Map, state: WorldState) -> Iterator[Literal]:
    """An open container under a running faucet fills."""
    for basin in world_map.regions.values():
        if basin.role == "basin" and _is_on(world_map, state, basin):
            # The spout is at least this far above the basin's floor.
            outlet = basin.spot_in_world + np.array([0.0, 0.0, basin.size[2] + 0.28])
            yield from (literal("filled", name) for name in _catching(world_map, state, outlet, math.inf))


def sprinkling(world_map: Map, state: WorldState) -> Iterator[Literal]:
    """A shaker tipped over an open container seasons it."""
    for item in state.items.values():
        kind = world_map.kinds[item.kind]
        if "shaker" in kind.traits and state.is_held(item.name) and tilt_of(item.pose) >= POURING:
            holes = apply(item.pose, np.array([0.0, 0.0, kind.size[2]]))
            for name in _catching(world_map, state, holes, _LONGEST_FALL):
                yield literal("sprinkled", item.name, name)


RULES: tuple[Rule, ...] = (filling, sprinkling)


def with_effects(world_map: Map, state: WorldState, rules: Sequence[Rule] = RULES) -> WorldState:
    """The state with the lasting effects of this instant marked, and spilt water unmarked."""
    spilt = {literal("filled", item.name) for item in state.items.values() if tilt_of(item.pose) > SPILLING}
    marks = (state.marks - spilt).union(*(rule(world_map, state) for rule in rules))
    return state if marks == state.marks else replace(state, marks=marks)


def _whereabouts(world_map: Map, state: WorldState, item: Item) -> Iterator[Literal]:
    if state.is_held(item.name):
        yield literal("holding", item.name)
        return
    kind = world_map.kinds[item.kind]
    if cover := cover_of(world_map, state, item.name):
        yield literal("on", cover, item.name)
    region = region_of(world_map, state, item.name)
    if region is None:
        return
    if region.role not in ("surface", "burner"):
        yield literal("in", item.name, region.name)
    if region.store:
        yield literal("in", item.name, region.store)
    lowest = apply(item.pose, kind.vertices)[:, 2].min()
    if region.role != "container" and abs(lowest - region.pose[2, 3]) <= RESTING:
        yield literal("on", item.name, region.name)
        centred = math.dist(item.pose[:2, 3], region.spot_in_world[:2]) <= _OFF_CENTRE
        if kind.cavity and region.role == "burner" and centred and _is_on(world_map, state, region):
            yield literal("heated", item.name)


def _is_on(world_map: Map, state: WorldState, region: Region) -> bool:
    return world_map.joints[region.control].is_active(state.joints[region.control])


def _catching(world_map: Map, state: WorldState, source: Array, longest_fall: float) -> Iterator[str]:
    """The open, upright containers that catch what falls from a point."""
    for item in state.items.values():
        cavity = world_map.kinds[item.kind].cavity
        if cavity is None or tilt_of(item.pose) > SPILLING or math.dist(source[:2], item.pose[:2, 3]) > cavity.radius:
            continue
        fall = source[2] - item.pose[2, 3] - cavity.rim
        if -cavity.rim < fall <= longest_fall and cover_of(world_map, state, item.name) is None:
            yield item.name
