"""`closed(door)`. A door that is ajar is neither open nor closed."""

from eafg_core.domain.predicate import Effects, Predicate, Rule, joint_rule
from eafg_core.world.map import Joint

predicate = Predicate(
    "closed",
    ("door",),
    "the door or drawer is shut",
    evidence=True,
    effects=Effects(lasts=False, opposite="opened", stage=70),
)


def rule() -> Rule:
    return joint_rule(predicate, Joint.is_at_rest)
