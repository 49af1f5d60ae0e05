"""`in(object, space)`: it is within a hollow region, and so within that region's store."""

from collections.abc import Iterator

from eafg_core.domain.predicate import Effects, Predicate, Rule
from eafg_core.world.literals import Literal, literal
from eafg_core.world.map import Map
from eafg_core.world.state import WorldState, region_of

predicate = Predicate(
    "in",
    ("object", "space"),
    "the object is in a store, a basin or a container",
    effects=Effects(moves=(0,), opens=(1,), uncovers=(1,), places=True, adds=True, lasts=False),
)


def rule() -> Rule:
    return _in


def _in(world_map: Map, state: WorldState) -> Iterator[Literal]:
    for name in state.items:
        if region := region_of(world_map, state, name):
            yield from (literal("in", name, space) for space in region.spaces)
