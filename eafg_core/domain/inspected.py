"""`inspected(place)`: the one predicate that is about what the robot knows."""

from eafg_core.domain.predicate import Effects, Predicate, Rule

predicate = Predicate(
    "inspected",
    ("place",),
    "the robot has looked all over a store, a region or a container's inside; for this it opens doors, and lifts "
    "and puts back lids and whatever blocks the view",
    evidence=True,
    effects=Effects(opens=(0,), frees_hand=False),
)


def rule() -> Rule:
    """No state shows it. The robot goes by its coverage, and the judge by the frames."""
    return lambda world_map, state: ()
