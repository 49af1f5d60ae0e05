"""The offline reasoner. It gets the same requests as a VLM, and reads the labels where a VLM reads the images."""

import math
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from eafg_core.errors import InputError, UnfollowableGoal
from eafg_core.evidence.bindings import labels_of, unmet
from eafg_core.evidence.requirements import goals_of
from eafg_core.evidence.words import listed, spelling_of
from eafg_core.reasoning.offline import notes
from eafg_core.reasoning.offline.cookbook import check_kinds, check_places, load_cookbook
from eafg_core.reasoning.offline.destinations import Places
from eafg_core.reasoning.offline.goals import understand
from eafg_core.reasoning.offline.likelihood import chances
from eafg_core.reasoning.offline.search import TRIES, by_promise, failures, is_done, look_at, places_left, unopened
from eafg_core.reasoning.offline.things import Things
from eafg_core.reasoning.port import (
    Assessment,
    Binding,
    Layout,
    NamedKind,
    Need,
    Proposal,
    Requirements,
    RequirementsReply,
    RequirementsRequest,
    Situation,
    Status,
    Verdict,
)
from eafg_core.world.literals import Literal, literal


@dataclass(frozen=True)
class _Reading:
    """What a request says about a goal."""

    wanted: Requirements
    absent: tuple[str, ...]
    """The places that the goal names and the map does not have."""
    seen: dict[str, str]
    bindings: tuple[Binding, ...]
    vessels: tuple[str, ...]
    names: dict[str, str]
    """What each seen object goes by, which is nothing for an instance that has no sure name."""

    @property
    def unseen(self) -> tuple[Need, ...]:
        return unmet(self.wanted.needs, self.bindings)

    @property
    def sought(self) -> list[Need]:
        return [need for need in self.wanted.needs if need.every or need in self.unseen]

    @property
    def missing(self) -> tuple[str, ...]:
        return self.absent or tuple(need.name for need in self.unseen if not need.optional)

    @property
    def doubts(self) -> list[str]:
        """The labels and the words that forbid a halt."""
        needs = [] if self.absent else [need for need in self.unseen if not need.optional]
        free = [label for label in self.seen if label not in {binding.label for binding in self.bindings}]
        doubts = [
            [label for label in free if notes.may_be(need, self.names[label])] or [need.name] * (not need.understood)
            for need in needs
        ]
        return [doubt for each in doubts for doubt in each] if all(doubts) else []

    @property
    def watched(self) -> list[str]:
        """The containers that must not hold something."""
        places = (goal.args[1] for goal in map(Literal.parse, self.wanted.forbidden) if goal.predicate == "in")
        return list(dict.fromkeys(label for place in places for label in labels_of(place, self.bindings)))


class OfflineReasoner:
    def __init__(self, cookbook: str | Path | None = None) -> None:
        """`cookbook` is a file whose things, dishes and recipes are added to the bundled ones."""
        self.cookbook, self._book = cookbook, load_cookbook(cookbook)

    def check_goal(
        self,
        goal: str,
        layout: Layout,
        kinds: Sequence[NamedKind] = (),
        names: Collection[str] | None = (),
        *,
        open_vocabulary: bool = False,
    ) -> None:
        """Raise an `InputError` for a goal that it does not understand. `names` count as words, and None as any."""
        things = Things(self._book, {kind.name: kind.traits for kind in kinds}, open_vocabulary)
        if self.cookbook is not None:
            fixtures = {name for fixture in layout.fixtures for name in (fixture.name, fixture.type)}
            check_places(self.cookbook, fixtures, Places(layout, self._book).is_meant, goal)
        recipe = understand(goal, layout, things, names)
        if self.cookbook is not None and kinds:
            check_kinds(self.cookbook, things.kinds, [part.name for part in recipe.parts + recipe.unwanted])

    def requirements(self, request: RequirementsRequest) -> RequirementsReply:
        traits = {kind.name: kind.traits for kind in request.traits}
        things = Things(self._book, {kind: traits.get(kind) for kind in request.kinds}, request.open_vocabulary)
        return RequirementsReply(replace(self._understood(request.goal, request.layout, things), verbatim=True))

    def propose(self, situation: Situation) -> Proposal:
        return Proposal(self._looks(situation, self._read(situation)))

    def assess(self, situation: Situation) -> Assessment:
        reading = self._read(situation)
        looks, missing = self._looks(situation, reading), reading.missing
        unseen = listed(need.name for need in reading.unseen)
        # An optional thing is not worth the last round, nor a place that keeps failing.
        worthwhile = situation.round < situation.rounds and any(failures(situation)[look] < TRIES for look in looks)
        if looks and (missing or worthwhile):
            verdict, reason = (
                Verdict.MORE,
                f"Not yet seen: {unseen}." if reading.unseen else "Places are left to check.",
            )
        elif missing and reading.doubts:
            verdict, reason = Verdict.MORE, _unsure(reading)
        elif missing and not reading.absent and (whys := unopened(situation)):
            verdict, reason = Verdict.MORE, f"No {listed(missing, 'or')} was found, but {whys[0]}."
        elif missing:
            verdict, reason = Verdict.HALT, f"No {listed(missing, 'or')} was found anywhere."
        else:
            verdict, reason = Verdict.READY, "All that is required has been seen."
        return Assessment(
            verdict,
            reason,
            summary=f"Seen: {listed(reading.seen)}. Not seen: {unseen}.",
            findings=notes.findings(reading.seen),
            subgoals=looks if verdict is Verdict.MORE else (),
            bindings=reading.bindings,
            missing=missing,
        )

    def plan_task(self, situation: Situation) -> Proposal:
        reading = self._read(situation)
        required = [need for need in reading.sought if not need.optional]
        places = [] if situation.rounds else self._places(situation, reading, required)
        if places and failures(situation)[look_at(places[0])] < TRIES:
            return Proposal((look_at(places[0]),))
        if not reading.missing:
            return Proposal(_steps(situation, reading))
        if reading.doubts:
            return Proposal(reason=_unsure(reading), missing=reading.missing)
        return Proposal(give_up=True, reason=f"No {listed(reading.missing, 'or')} was found.", missing=reading.missing)

    def _understood(self, goal: str, layout: Layout, things: Things) -> Requirements:
        try:
            return understand(goal, layout, things).requirements
        except InputError as error:
            raise UnfollowableGoal(str(error)) from error

    def _read(self, situation: Situation) -> _Reading:
        """Under audit it goes by the frozen requirements and the audit's bindings, and otherwise by the words."""
        things, seen, layout = Things(self._book, {}), notes.sightings(situation), situation.layout
        wanted = situation.requirements or self._understood(situation.goal, layout, things)
        there = {name for each in layout.fixtures for name in (each.name, each.type)}
        vessels = [Need(dish.vessel) for dish in self._book.dishes.values()]
        names, instances = notes.names_of(situation, seen), {each.label for each in situation.instances}
        hollow = tuple(
            label for label in seen if label not in instances and any(notes.is_one(vessel, label) for vessel in vessels)
        )
        left = places_left(situation, hollow, in_the_open=False)
        searched = all(failures(situation)[look_at(place)] >= TRIES for place in left)
        bindings = (
            situation.bindings if situation.requirements else notes.matches(wanted, seen, names, searched=searched)
        )
        return _Reading(
            wanted, tuple(name for name in wanted.fixtures if name not in there), seen, bindings, hollow, names
        )

    def _places(self, situation: Situation, reading: _Reading, sought: list[Need]) -> list[str]:
        """Where to look for those needs, and for what is unwanted."""
        if reading.absent:
            return []
        entries = [self._book.thing_called(spelling_of(need.name)) for need in sought]
        out = all(name and self._book.things[name].out for name in entries)
        named = [place for need in sought for place in need.at]
        places = places_left(situation, reading.vessels, in_the_open=out, named=named) if sought else []
        if situation.look_seconds and sought:
            room = dict.fromkeys(situation.unsearched, 1.0) | dict(
                zip(situation.unsearched, situation.room_left, strict=False)
            )
            places = by_promise(
                situation, chances(self._book, situation.layout, sought, room), required=bool(reading.missing)
            )
        places.sort(key=lambda place: place not in named)
        watched = [place for place in reading.watched if not is_done(situation, look_at(place))]
        return list(dict.fromkeys(places + watched))

    def _looks(self, situation: Situation, reading: _Reading) -> tuple[str, ...]:
        """The next round's share of the places that are left. A round is kept spare for what comes to light."""
        places = self._places(situation, reading, reading.sought)
        share = math.ceil(len(places) / max(1, situation.rounds - situation.round - 1))
        return tuple(look_at(place) for place in places[: max(2, share)])


def _unsure(reading: _Reading) -> str:
    return f"No {listed(reading.missing, 'or')} was found, but {listed(reading.doubts)} leaves a doubt."


def _steps(situation: Situation, reading: _Reading) -> tuple[str, ...]:
    """The recipe's steps that remain, over labels."""
    wanted, failed = reading.wanted, failures(situation)
    extras = {label for need in wanted.needs if need.optional for label in labels_of(need.name, reading.bindings)}
    steps = goals_of(wanted, reading.bindings, optional=None)
    # A shaker that turned up inside the vessel comes out before anything goes in on top of it.
    surface = next((region.name for region in situation.layout.regions if region.role == "surface"), "")
    inside = [
        s.args[0] for s in steps if s.predicate == "sprinkled" and reading.seen.get(s.args[0]) == look_at(s.args[1])
    ]
    first = [str(step) for shaker in inside for step in steps if step.args[0] == shaker]
    first += [text for shaker in inside if surface and not failed[text := str(literal("on", shaker, surface))]]
    if situation.requirements is None:
        strays = (label for label, caption in reading.seen.items() if caption in map(look_at, reading.watched))
        unwanted = (each for each in strays if any(notes.may_be(need, reading.names[each]) for need in wanted.unwanted))
        first += [str(literal("on", each, surface)) for each in unwanted]
    done = {
        past.subgoal for past in situation.evidence.history if past.status is Status.DONE and not situation.feedback
    }
    dropped = {str(step) for step in steps if step.args[0] in extras and failed[str(step)] >= TRIES}
    return tuple(text for text in dict.fromkeys([*first, *map(str, steps)]) if text not in done | dropped)
