"""The offline reasoner. It gets the same requests as a VLM, and reads the labels where a VLM reads the images."""

import math
from dataclasses import dataclass, replace
from pathlib import Path

from eafg_core.errors import InputError, ModelError
from eafg_core.evidence.words import listed, words_of
from eafg_core.reasoning.offline import notes
from eafg_core.reasoning.offline.cookbook import load_cookbook
from eafg_core.reasoning.offline.goals import understand
from eafg_core.reasoning.offline.recipe import Part, Recipe
from eafg_core.reasoning.offline.search import TRIES, failures, look_at, places_left
from eafg_core.reasoning.port import (
    Assessment,
    Binding,
    Layout,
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

    recipe: Recipe
    seen: dict[str, str]
    labels: dict[str, str]
    """For each part that has been seen."""
    vessels: tuple[str, ...]

    @property
    def unseen(self) -> list[Part]:
        return [part for part in self.recipe.parts if part.name not in self.labels]

    @property
    def missing(self) -> tuple[str, ...]:
        return self.recipe.absent or tuple(part.name for part in self.unseen if not part.optional)


class OfflineReasoner:
    def __init__(self, cookbook: str | Path | None = None) -> None:
        """`cookbook` is a file whose things, dishes and recipes are added to the bundled ones."""
        self.cookbook, self._book = cookbook, load_cookbook(cookbook)

    def check_goal(self, goal: str, layout: Layout) -> None:
        """Raise an `InputError` for a goal that it does not understand."""
        understand(goal, layout, self._book)

    def requirements(self, request: RequirementsRequest) -> RequirementsReply:
        recipe = self._recipe(request.goal, request.layout)
        needs = tuple(Need(part.name, _kinds(part, request.kinds), part.optional) for part in recipe.parts)
        return RequirementsReply(Requirements(needs, tuple(map(str, recipe.steps)), recipe.absent))

    def propose(self, situation: Situation) -> Proposal:
        return Proposal(self._looks(situation, self._read(situation)))

    def assess(self, situation: Situation) -> Assessment:
        reading = self._read(situation)
        looks, missing = self._looks(situation, reading), reading.missing
        # An optional thing is not worth the last round, nor a place that keeps failing.
        worthwhile = situation.round < situation.rounds and any(failures(situation)[look] < TRIES for look in looks)
        if looks and (missing or worthwhile):
            verdict, reason = Verdict.MORE, f"Not yet seen: {listed(part.name for part in reading.unseen)}."
        elif missing:
            verdict, reason = Verdict.HALT, f"No {listed(missing, 'or')} was found anywhere."
        else:
            verdict, reason = Verdict.READY, "All that is required has been seen."
        return Assessment(
            verdict,
            reason,
            summary=f"Seen: {listed(reading.seen)}. Not seen: {listed(part.name for part in reading.unseen)}.",
            findings=notes.findings(reading.seen),
            subgoals=looks if verdict is Verdict.MORE else (),
            bindings=tuple(Binding(*pair) for pair in reading.labels.items()),
            missing=missing,
        )

    def plan_task(self, situation: Situation) -> Proposal:
        reading = self._read(situation)
        if not reading.missing:
            return Proposal(_steps(situation, reading))
        named = [part for part in reading.unseen if not part.optional]
        places = [] if situation.rounds or reading.recipe.absent else places_left(situation, named, reading.vessels)
        if places and failures(situation)[look_at(places[0])] < TRIES:
            return Proposal((look_at(places[0]),))
        return Proposal(give_up=True, reason=f"No {listed(reading.missing, 'or')} was found.", missing=reading.missing)

    def _recipe(self, goal: str, layout: Layout) -> Recipe:
        try:
            return understand(goal, layout, self._book)
        except InputError as error:
            raise ModelError(str(error)) from error

    def _read(self, situation: Situation) -> _Reading:
        recipe, seen, book = self._recipe(situation.goal, situation.layout), notes.sightings(situation), self._book
        vessels = [Part(dish.vessel, book.things[dish.vessel]) for dish in book.dishes.values()]
        hollow = tuple(
            label for label in seen if notes.matches(replace(situation, bindings=()), vessels, [label], book)
        )
        return _Reading(recipe, seen, notes.matches(situation, recipe.parts, seen, book), hollow)

    def _looks(self, situation: Situation, reading: _Reading) -> tuple[str, ...]:
        """The next round's share of the places that are left. A round is kept spare for what comes to light."""
        if not reading.unseen or reading.recipe.absent:
            return ()
        places = places_left(situation, reading.unseen, reading.vessels)
        share = math.ceil(len(places) / max(1, situation.rounds - situation.round - 1))
        return tuple(look_at(place) for place in places[: max(2, share)])


def _kinds(part: Part, known: tuple[str, ...]) -> tuple[str, ...]:
    """The part's kinds in the cookbook, or for a thing that it lacks, those whose names end like the part's."""
    words = tuple(word for word in words_of(part.name) if not word.isdigit())
    return part.thing.kinds or tuple(kind for kind in known if words and words_of(kind)[-len(words) :] == words)


def _steps(situation: Situation, reading: _Reading) -> tuple[str, ...]:
    """The recipe's steps that remain, over labels."""
    unseen, failed = {part.name for part in reading.unseen}, failures(situation)
    extras = {reading.labels.get(part.name) for part in reading.recipe.parts if part.optional}
    steps = [
        Literal(step.predicate, tuple(reading.labels.get(name, name) for name in step.args))
        for step in reading.recipe.steps
        if not unseen.intersection(step.args)
    ]
    # A shaker that turned up inside the vessel comes out before anything goes in on top of it.
    surface = next((region.name for region in situation.layout.regions if region.role == "surface"), "")
    inside = [
        s.args[0] for s in steps if s.predicate == "sprinkled" and reading.seen.get(s.args[0]) == look_at(s.args[1])
    ]
    first = [str(step) for shaker in inside for step in steps if step.args[0] == shaker]
    first += [text for shaker in inside if surface and not failed[text := str(literal("on", shaker, surface))]]
    done = {
        past.subgoal for past in situation.evidence.history if past.status is Status.DONE and not situation.feedback
    }
    dropped = {str(step) for step in steps if step.args[0] in extras and failed[str(step)] >= TRIES}
    return tuple(text for text in dict.fromkeys([*first, *map(str, steps)]) if text not in done | dropped)
