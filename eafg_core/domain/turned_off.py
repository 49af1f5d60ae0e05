"""`turned_off(switch)`: a knob or a faucet is at rest."""

from collections.abc import Iterator

from eafg_core.domain.predicate import Effects, Predicate, Rule
from eafg_core.world.literals import Literal, literal
from eafg_core.world.map import Map
from eafg_core.world.state import WorldState

predicate = Predicate(
    "turned_off", ("switch",), "the knob or faucet is off", effects=Effects(lasts=False, opposite="turned_on", stage=50)
)


def rule() -> Rule:
    return _turned_off


def _turned_off(world_map: Map, state: WorldState) -> Iterator[Literal]:
    for name, joint in world_map.joints.items():
        if joint.is_switch and joint.is_at_rest(state.joints[name]):
            yield literal("turned_off", name)
