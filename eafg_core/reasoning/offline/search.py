"""Where the offline reasoner has yet to look, going by the history alone."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

from eafg_core.evidence.storage_prior import unlikely
from eafg_core.reasoning.port import Situation, Status

TRIES = 2
_OVERLOOKED = 0.1
"""What a second look promises beside a first, for the same room left: it must move things, and may not manage to."""


def places_left(
    situation: Situation, vessels: Sequence[str], *, in_the_open: bool, named: Collection[str] = ()
) -> list[str]:
    """The places not yet inspected, likeliest first, and last of all those where a look has failed.

    An exempt place is among them only if the goal has `named` it.
    """
    layout = situation.layout
    surfaces = [region.name for region in layout.regions if region.role == "surface"]
    others = [region.name for region in layout.regions if not region.store and region.role != "surface"]
    if in_the_open:
        places = [*surfaces, *others, *layout.stores, *vessels]
    else:
        places = [*layout.stores, *surfaces, *vessels, *others]
    left = [place for place in places if place in named or place not in layout.exempt]
    left, failed = [place for place in left if not is_done(situation, look_at(place))], failures(situation)
    return sorted(left, key=lambda place: failed[look_at(place)])


def by_promise(situation: Situation, chances: Mapping[str, float], *, required: bool) -> list[str]:
    """The places that are still worth a look, by chance for each second: the quickest order on average.

    While a `required` thing may yet be shown to be absent, every sliver is.
    """
    history, failed, promise = situation.evidence.history, failures(situation), {}
    unseeable = any(past.lasting and past.subgoal in map(look_at, situation.unsearched) for past in history)
    slivers = () if required and not unseeable else unlikely(situation.unsearched, situation.room_left)
    for place, seconds in zip(situation.unsearched, situation.look_seconds, strict=True):
        looks = [past for past in history if past.subgoal == look_at(place)]
        if len(looks) < (1 if place in slivers else TRIES) and not any(look.lasting for look in looks):
            promise[place] = chances[place] * _OVERLOOKED ** len(looks) / max(seconds, 1.0)
    return sorted(promise, key=lambda place: (failed[look_at(place)], -promise[place]))


def is_done(situation: Situation, subgoal: str) -> bool:
    """Whether it has been done, or as much of it as this robot ever can."""
    tries = (past for past in situation.evidence.history if past.subgoal == subgoal)
    return any(past.status is Status.DONE or past.lasting for past in tries)


def unopened(situation: Situation) -> list[str]:
    """Why each place that this robot cannot look into at all is so."""
    looks = (past for past in situation.evidence.history if past.subgoal.startswith("inspected("))
    return list(dict.fromkeys(past.why for past in looks if past.lasting and past.status is Status.FAILED))


def failures(situation: Situation) -> Counter[str]:
    """How often each subgoal has failed or been refused."""
    return Counter(attempt.subgoal for attempt in situation.evidence.history if attempt.status is not Status.DONE)


def look_at(place: str) -> str:
    return f"inspected({place})"
