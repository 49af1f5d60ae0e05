"""Where the offline reasoner has yet to look, going by the history alone."""

from collections import Counter
from collections.abc import Sequence

from eafg_core.reasoning.offline.recipe import Part
from eafg_core.reasoning.port import Situation, Status

TRIES = 2


def places_left(situation: Situation, missing: Sequence[Part], vessels: Sequence[str]) -> list[str]:
    """The places not yet inspected, likeliest first, and last of all those where a look has failed."""
    layout, history = situation.layout, situation.evidence.history
    surfaces = [region.name for region in layout.regions if region.role == "surface"]
    others = [region.name for region in layout.regions if not region.store and region.role != "surface"]
    if all(part.thing.out for part in missing):
        places = [*surfaces, *others, *layout.stores, *vessels]
    else:
        places = [*layout.stores, *surfaces, *vessels, *others]
    done = {attempt.subgoal for attempt in history if attempt.status is Status.DONE}
    left = [place for place in places if look_at(place) not in done]
    return sorted(left, key=lambda place: failures(situation)[look_at(place)])


def failures(situation: Situation) -> Counter[str]:
    """How often each subgoal has failed or been refused."""
    return Counter(attempt.subgoal for attempt in situation.evidence.history if attempt.status is not Status.DONE)


def look_at(place: str) -> str:
    return f"inspected({place})"
