"""`closed(door)`. A door that is ajar is neither open nor closed."""

from collections.abc import Iterator

from eafg_core.domain.predicate import Effects, Predicate, Rule
from eafg_core.world.literals import Literal, literal
from eafg_core.world.map import Map
from eafg_core.world.state import WorldState

predicate = Predicate(
    "closed",
    ("door",),
    "the door or drawer is shut",
    evidence=True,
    effects=Effects(lasts=False, opposite="opened", stage=70),
)


def rule() -> Rule:
    return _closed


def _closed(world_map: Map, state: WorldState) -> Iterator[Literal]:
    for name, joint in world_map.joints.items():
        if not joint.is_switch and joint.is_at_rest(state.joints[name]):
            yield literal("closed", name)
