"""`holding(object)`: the gripper has it."""

from collections.abc import Iterator

from eafg_core.domain.predicate import Effects, Predicate, Rule
from eafg_core.world.literals import Literal, literal
from eafg_core.world.map import Map
from eafg_core.world.state import WorldState

predicate = Predicate(
    "holding", ("object",), "the object is in the hand", effects=Effects(moves=(0,), lasts=False, stage=80)
)


def rule() -> Rule:
    return _holding


def _holding(world_map: Map, state: WorldState) -> Iterator[Literal]:
    if state.held and state.held.name in state.items:
        yield literal("holding", state.held.name)
