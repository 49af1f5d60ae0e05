"""`turned_on(switch)`: a knob heats its burner, or a faucet runs."""

from eafg_core.domain.predicate import Effects, Predicate, Rule, joint_rule
from eafg_core.world.map import Joint

predicate = Predicate(
    "turned_on", ("switch",), "the knob or faucet is on", effects=Effects(lasts=False, opposite="turned_off", stage=40)
)


def rule() -> Rule:
    return joint_rule(predicate, Joint.is_active)
