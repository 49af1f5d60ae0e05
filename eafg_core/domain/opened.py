"""`opened(door)`: a door or a drawer has gone most of its travel."""

from eafg_core.domain.predicate import Effects, Predicate, Rule, joint_rule
from eafg_core.world.map import Joint

predicate = Predicate(
    "opened",
    ("door",),
    "the door or drawer is open",
    evidence=True,
    effects=Effects(lasts=False, opposite="closed", stage=60),
)


def rule() -> Rule:
    return joint_rule(predicate, Joint.is_active)
