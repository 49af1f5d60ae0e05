"""`on(object, surface)`: it, or its stack, rests on a region's floor or the ground; or it lies on another object."""

from collections.abc import Iterator

from eafg_core.domain.predicate import Effects, Predicate, Rule
from eafg_core.world.literals import Literal, literal
from eafg_core.world.map import FLOOR, Map
from eafg_core.world.state import WorldState, cover_of, is_on_floor, region_under, stack_under

predicate = Predicate(
    "on",
    ("object", "surface"),
    "the object rests on a region, or a lid on a container",
    effects=Effects(moves=(0,), opens=(1,), uncovers=(1,), places=True, lasts=False),
)


def rule() -> Rule:
    return _on


def _on(world_map: Map, state: WorldState) -> Iterator[Literal]:
    for name, item in state.items.items():
        if not state.is_held(name) and (cover := cover_of(world_map, state, name)):
            yield literal("on", cover, name)
        *stacked, lowest = stack = stack_under(world_map, state, name)
        if stacked:
            yield literal("on", name, stack[1])
            # A lid on its container is not on what that stands on.
            if "lid" in item.shape_in(world_map).traits and cover_of(world_map, state, stack[1]) == name:
                continue
        if region := region_under(world_map, state, lowest):
            yield literal("on", name, region.name)
        elif is_on_floor(world_map, state, lowest):
            yield literal("on", name, FLOOR)
