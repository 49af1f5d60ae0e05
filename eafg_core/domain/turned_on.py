"""`turned_on(switch)`: a knob heats its burner, or a faucet runs."""

from collections.abc import Iterator

from eafg_core.domain.predicate import Effects, Predicate, Rule
from eafg_core.world.literals import Literal, literal
from eafg_core.world.map import Map
from eafg_core.world.state import WorldState

predicate = Predicate(
    "turned_on", ("switch",), "the knob or faucet is on", effects=Effects(lasts=False, opposite="turned_off", stage=40)
)


def rule() -> Rule:
    return _turned_on


def _turned_on(world_map: Map, state: WorldState) -> Iterator[Literal]:
    for name, joint in world_map.joints.items():
        if joint.is_switch and joint.is_active(state.joints[name]):
            yield literal("turned_on", name)
