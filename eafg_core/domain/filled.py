"""`filled(container)`: it stood open under a running faucet, and has not been tipped since."""

import math
from collections.abc import Iterator

import numpy as np

from eafg_core.domain.predicate import Effects, Predicate, Rule
from eafg_core.world.literals import Literal, literal
from eafg_core.world.map import Map
from eafg_core.world.state import SPILLING, WorldState, catching, is_running
from eafg_core.world.transforms import tilt_of

predicate = Predicate(
    "filled",
    ("container",),
    "the container has been filled with water at a basin, and the faucet is off",
    effects=Effects(moves=(0,), uncovers=(0,), passive=True, stage=20),
    needs="water",
)

UNDER_SPOUT = 0.28
"""Metres. The spout is at least this far above the basin's rim."""


def rule() -> Rule:
    return _filled


def _filled(world_map: Map, state: WorldState) -> Iterator[Literal]:
    for basin in world_map.regions.values():
        if basin.provides == predicate.needs and is_running(world_map, state, basin):
            outlet = basin.spot_in_world + np.array([0.0, 0.0, basin.size[2] + UNDER_SPOUT])
            yield from (literal("filled", name) for name in catching(world_map, state, outlet, math.inf))


def spilt(state: WorldState) -> set[Literal]:
    """What stops being true: a container that is tipped loses its water."""
    return {literal("filled", item.name) for item in state.items.values() if tilt_of(item.pose) > SPILLING}
