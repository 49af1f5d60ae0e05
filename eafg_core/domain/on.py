"""`on(object, surface)`: it rests on a region's floor, or is a container's lid."""

from collections.abc import Iterator

from eafg_core.domain.predicate import Effects, Predicate, Rule
from eafg_core.world.literals import Literal, literal
from eafg_core.world.map import Map
from eafg_core.world.state import WorldState, cover_of, region_under

predicate = Predicate(
    "on",
    ("object", "surface"),
    "the object rests on a region, or a lid on a container",
    effects=Effects(moves=(0,), opens=(1,), uncovers=(1,), places=True, lasts=False),
)


def rule() -> Rule:
    return _on


def _on(world_map: Map, state: WorldState) -> Iterator[Literal]:
    for name in state.items:
        if not state.is_held(name) and (cover := cover_of(world_map, state, name)):
            yield literal("on", cover, name)
        if region := region_under(world_map, state, name):
            yield literal("on", name, region.name)
