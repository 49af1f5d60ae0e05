"""`in(object, space)`: it is within a hollow region, and so within that region's store."""

from eafg_core.domain.predicate import Effects, Predicate, Rule
from eafg_core.world.literals import literal
from eafg_core.world.state import region_of

predicate = Predicate(
    "in",
    ("object", "space"),
    "the object is in a store, a basin or a container",
    effects=Effects(moves=(0,), opens=(1,), uncovers=(1,), places=True, adds=True, lasts=False),
)


def rule() -> Rule:
    return lambda world_map, state: (
        literal("in", name, space)
        for name in state.items
        if (region := region_of(world_map, state, name))
        for space in region.spaces
    )
