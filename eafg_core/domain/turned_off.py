"""`turned_off(switch)`: a knob or a faucet is at rest."""

from eafg_core.domain.predicate import Effects, Predicate, Rule, joint_rule
from eafg_core.world.map import Joint

predicate = Predicate(
    "turned_off", ("switch",), "the knob or faucet is off", effects=Effects(lasts=False, opposite="turned_on", stage=50)
)


def rule() -> Rule:
    return joint_rule(predicate, Joint.is_at_rest)
