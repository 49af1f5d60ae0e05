"""`heated(container)`: it stands over a flame."""

import math
from collections.abc import Iterator

from eafg_core.domain.predicate import Effects, Predicate, Rule
from eafg_core.world.literals import Literal, literal
from eafg_core.world.map import Map
from eafg_core.world.state import SPILLING, WorldState, is_running, region_under
from eafg_core.world.transforms import tilt_of

predicate = Predicate(
    "heated",
    ("container",),
    "the container stands on a burner whose knob is on",
    effects=Effects(moves=(0,), passive=True, lasts=False, stage=30),
    needs="heat",
)

_OFF_CENTRE = 0.08
"""Metres. The farthest that a container may stand from a flame's middle."""


def rule() -> Rule:
    return _heated


def _heated(world_map: Map, state: WorldState) -> Iterator[Literal]:
    for name, item in state.items.items():
        holds_water = item.shape_in(world_map).cavity and tilt_of(item.pose) <= SPILLING
        region = region_under(world_map, state, name) if holds_water else None
        lit = region and region.provides == predicate.needs and is_running(world_map, state, region)
        if region and lit and math.dist(item.pose[:2, 3], region.spot_in_world[:2]) <= _OFF_CENTRE:
            yield literal("heated", name)
