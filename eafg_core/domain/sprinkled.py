"""`sprinkled(shaker, container)`: a shaker was tipped over an open container."""

import math
from collections.abc import Iterator

import numpy as np

from eafg_core.domain.predicate import Effects, Predicate, Rule
from eafg_core.world.literals import Literal, literal
from eafg_core.world.map import Map
from eafg_core.world.state import WorldState, catching
from eafg_core.world.transforms import apply, tilt_of

predicate = Predicate(
    "sprinkled",
    ("shaker", "container"),
    "the container has been seasoned from the shaker",
    effects=Effects(moves=(0,), uncovers=(1,), adds=True, stage=10),
)

POURING = math.radians(100)
"""A shaker gives seasoning when tipped this far."""
_LONGEST_FALL = 0.3
"""Metres. Seasoning from higher above the rim misses."""


def rule() -> Rule:
    return _sprinkled


def _sprinkled(world_map: Map, state: WorldState) -> Iterator[Literal]:
    for item in state.items.values():
        kind = item.shape_in(world_map)
        if "shaker" in kind.traits and state.is_held(item.name) and tilt_of(item.pose) >= POURING:
            holes = apply(item.pose, np.array([0.0, 0.0, kind.size[2]]))
            for name in catching(world_map, state, holes, _LONGEST_FALL):
                yield literal("sprinkled", item.name, name)
