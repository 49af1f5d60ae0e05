"""`opened(door)`: a door or a drawer has gone most of its travel."""

from collections.abc import Iterator

from eafg_core.domain.predicate import Effects, Predicate, Rule
from eafg_core.world.literals import Literal, literal
from eafg_core.world.map import Map
from eafg_core.world.state import WorldState

predicate = Predicate(
    "opened",
    ("door",),
    "the door or drawer is open",
    evidence=True,
    effects=Effects(lasts=False, opposite="closed", stage=60),
)


def rule() -> Rule:
    return _opened


def _opened(world_map: Map, state: WorldState) -> Iterator[Literal]:
    for name, joint in world_map.joints.items():
        if not joint.is_switch and joint.is_active(state.joints[name]):
            yield literal("opened", name)
