"""Where the offline reasoner has yet to look, going by the history alone."""

from collections import Counter
from collections.abc import Sequence

from eafg_core.reasoning.port import Situation, Status

TRIES = 2


def places_left(situation: Situation, vessels: Sequence[str], *, in_the_open: bool) -> list[str]:
    """The places not yet inspected, likeliest first, and last of all those where a look has failed."""
    layout = situation.layout
    surfaces = [region.name for region in layout.regions if region.role == "surface"]
    others = [region.name for region in layout.regions if not region.store and region.role != "surface"]
    if in_the_open:
        places = [*surfaces, *others, *layout.stores, *vessels]
    else:
        places = [*layout.stores, *surfaces, *vessels, *others]
    left = [place for place in places if not is_done(situation, look_at(place))]
    return sorted(left, key=lambda place: failures(situation)[look_at(place)])


def is_done(situation: Situation, subgoal: str) -> bool:
    return any(past.subgoal == subgoal and past.status is Status.DONE for past in situation.evidence.history)


def failures(situation: Situation) -> Counter[str]:
    """How often each subgoal has failed or been refused."""
    return Counter(attempt.subgoal for attempt in situation.evidence.history if attempt.status is not Status.DONE)


def look_at(place: str) -> str:
    return f"inspected({place})"
