"""The verdict that belief and coverage support, whatever a model says."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from eafg_core.causes import Cause
from eafg_core.domain.looks import SEEN_UNDER
from eafg_core.evidence.bindings import Grounding, kinds_of, labels_of, unmet
from eafg_core.evidence.instances import phrases_of, promise, with_scores
from eafg_core.evidence.phrases import deed, state
from eafg_core.evidence.places import exempt_places, places_of, to_search, uncleared, uncleared_for
from eafg_core.evidence.plan_validation import route_to
from eafg_core.evidence.prohibitions import unchecked
from eafg_core.evidence.requirements import ANY_SIZE, goals_of, lacking_fixtures
from eafg_core.evidence.sentences import brief
from eafg_core.evidence.storage_prior import unlikely
from eafg_core.evidence.vocabulary import Refusal, Vocabulary
from eafg_core.evidence.words import listed, some_of
from eafg_core.gate.closer_looks import CloserLooks
from eafg_core.gate.port import GateRequest, Ground, Searched
from eafg_core.perception.stencils import THIN
from eafg_core.reasoning.port import Attempt, Binding, Need, Requirements, Status, Verdict
from eafg_core.world.facts import facts
from eafg_core.world.literals import Literal
from eafg_core.world.state import Item, regions, regions_named

OWN_ROUNDS = 6
"""The rounds that the gate has beyond the model's. One of them looks at every place that is left."""
LOOKS_AT_A_PLACE = 2
"""A place that this many `inspected` subgoals have not cleared cannot be seen."""
_CLOSER_ROUNDS = 6
"""Those that it has beyond its own, for looks at instances."""
_MOST_REASONS = 2
_MOST_DOUBTS = 5


@dataclass(frozen=True, eq=False)
class Audit:
    request: GateRequest
    requirements: Requirements
    bindings: tuple[Binding, ...]

    @staticmethod
    def of(request: GateRequest, requirements: Requirements, suggested: Sequence[Binding]) -> "Audit":
        """The audit, with those of the suggested bindings, and of the earlier ones, that the belief bears out."""
        grounding, earlier = Audit(request, requirements, ())._grounding, request.situation.bindings
        sound = [binding for binding in grounding.bind(suggested) if binding in suggested]
        kept = {need.name for need in requirements.needs if need.every or unmet([need], sound)}
        sound += [binding for binding in earlier if binding.need in kept]
        audit = Audit(request, requirements, grounding.bind(sound))
        for need in requirements.needs:
            if (need.every or unmet([need], audit.bindings)) and not audit._worth_a_look(audit._places([need])):
                resorts = grounding.last_resorts(need, audit.bindings, all_seen=not audit._places([need]))
                audit = Audit(request, requirements, grounding.bind([*audit.bindings, *resorts]))
        return audit

    def verdict(self) -> tuple[Verdict, Cause | None, str]:
        """The verdict, its cause if it ends the run, and a sentence that says why."""
        if fixtures := lacking_fixtures(self.request.map, self.request.predicates, self.requirements):
            reason = f"The goal needs {listed(fixtures)}, which the map does not have."
            return Verdict.HALT, Cause.FIXTURE_ABSENT, reason
        # One thing that is surely absent settles it, wherever the others may be.
        if absent := [need for need in self._required if self._is_absent(need)]:
            but = ", but for those that are not to be searched" * bool(exempt_places(self.request.map))
            reason = (
                f"There is no {self._lacking(absent, at_most=True)}: every place that could hold any was cleared{but}."
            )
            return Verdict.HALT, Cause.OBJECT_ABSENT, reason
        if self.looks and not self._unmet:
            return Verdict.MORE, None, f"{some_of(self.looks)} could still hold some {self._watched}."
        if self.looks:
            sought = self._lacking(self._required or self._unmet)
            return Verdict.MORE, None, f"No {sought} has been seen, and {some_of(self.looks)} could still hold some."
        if self.closer_looks:
            labels = dict.fromkeys(Literal.parse(look).args[0] for look in self.closer_looks)
            return Verdict.MORE, None, f"No place is left to search, and {some_of(labels)} must be seen better."
        if self._required:
            cause = Cause.PLACE_UNSEEN if self._places(self._required) else Cause.UNSURE_MATCH
            return Verdict.INCONCLUSIVE, cause, self._doubts()
        if unsettled := self._unsettled():
            return Verdict.INCONCLUSIVE, *unsettled
        if obstacle := self._obstacle():
            return Verdict.INCONCLUSIVE, Cause.GOAL_UNREACHABLE, f"All that is required was seen, but {obstacle}."
        without = f"; {listed(need.name for need in self._unmet)} (optional) was searched for in vain"
        without += "".join(f", though {doubt}" for doubt in self._out_of_sight(self._unmet))
        return Verdict.READY, None, f"All that is required has been seen{without if self._unmet else ''}."

    @property
    def missing(self) -> tuple[str, ...]:
        """What is required and not found. Objects are not searched for when a fixture is lacking."""
        return tuple(
            lacking_fixtures(self.request.map, self.request.predicates, self.requirements)
            or (need.name for need in self._required)
        )

    @cached_property
    def looks(self) -> list[str]:
        """The places that are still worth a look, those not yet tried first. Of many, the quickest come first."""
        # The rest matters only once all that is required is there.
        places = self._places(self._required) if self._required else [*self._places(self._unmet), *self._unchecked]
        left = self._worth_a_look(list(dict.fromkeys(places)))
        situation, stores = self.request.situation, self.request.map.stores
        seconds = dict(zip(situation.unsearched, situation.look_seconds, strict=False))
        return sorted(left, key=lambda place: (len(self._tries(place)), seconds.get(place, 0.0), place not in stores))

    @cached_property
    def closer_looks(self) -> list[str]:
        """The looks at instances on which the verdict depends, once no place is worth a look."""
        situation = self.request.situation
        if situation.round >= situation.rounds + OWN_ROUNDS + _CLOSER_ROUNDS:
            return []
        looks = self._closer
        if self._required:
            return looks.deciding(self._required, only_to_find=all(map(self._is_past_ruling_out, self._required)))
        return looks.promising() or looks.deciding(looks.watched) or looks.for_openings()

    def grounds(self) -> tuple[Ground, ...]:
        """One for each object that meets a need, and one for each need whose search went through every region."""
        return tuple(
            self._ground(need, label)
            for need in self.requirements.needs
            for label in labels_of(need.name, self.bindings) + [""] * (need.every or need in self._unmet)
        )

    @cached_property
    def _grounding(self) -> Grounding:
        return Grounding(
            self.request.map, self.requirements, self.request.belief.world, self.request.situation.rejections
        )

    @cached_property
    def _closer(self) -> CloserLooks:
        return CloserLooks(self._grounding, self.bindings, self.request.situation.evidence.history)

    @cached_property
    def _unchecked(self) -> list[str]:
        """The places that could hide one more of what is wanted whole, or something unwanted."""
        request, places = self.request, []
        for need in (need for need in self.requirements.needs if need.every):
            spots = need.at if need.at and {*need.at} <= {*request.map.regions, *request.map.fixtures} else [""]
            for spot in spots:
                places += places_of(
                    uncleared(request.map, request.belief.world, request.coverage, kinds_of([need]), spot)
                )
        return list(dict.fromkeys([*places, *unchecked(self._grounding, self.bindings, request.coverage)]))

    @property
    def _watched(self) -> str:
        return listed((need.name for need in self._closer.watched), "or")

    @cached_property
    def _unmet(self) -> tuple[Need, ...]:
        return unmet(self.requirements.needs, self.bindings)

    @cached_property
    def _required(self) -> tuple[Need, ...]:
        return tuple(need for need in self._unmet if not need.optional)

    def _places(self, needs: Sequence[Need]) -> list[str]:
        request = self.request
        return places_of(uncleared_for(request.map, request.belief.world, request.coverage, needs)) if needs else []

    def _worth_a_look(self, places: Sequence[str]) -> list[str]:
        situation = self.request.situation
        if situation.round >= situation.rounds + OWN_ROUNDS:
            return []
        tries = {place: self._tries(place) for place in places}
        lasting = {place for place in places if any(look.lasting for look in tries[place])}
        most = dict.fromkeys(places, LOOKS_AT_A_PLACE) | dict.fromkeys(self._slivers, 1)
        return [place for place in places if len(tries[place]) < most[place] and place not in lasting]

    @cached_property
    def _slivers(self) -> set[str]:
        """Of many stores, those with little room left, once clearing them could bring no halt and rule nothing out."""
        situation = self.request.situation
        if not situation.room_left or self.requirements.unwanted or any(need.every for need in self.requirements.needs):
            return set()
        for need in self._required:
            if not any(look.lasting for place in self._places([need]) for look in self._tries(place)):
                return set()
        return unlikely(situation.unsearched, situation.room_left)

    def _tries(self, place: str) -> list[Attempt]:
        """The looks at a place that fell short of clearing it."""
        history = self.request.situation.evidence.history
        looks = [past for past in history if past.subgoal == f"inspected({place})" and past.status != Status.REFUSED]
        return [look for look in looks if look.cause or look.status is Status.FAILED]

    def _is_absent(self, need: Need) -> bool:
        """Whether there are surely too few, even if all that may be one is counted."""
        found = len(labels_of(need.name, self.bindings)) + len(self._doubles(need))
        return need.understood and found < need.count and not self._places([need]) and not self._closer.covers(need)

    def _is_past_ruling_out(self, need: Need) -> bool:
        """Whether no look at an instance could make for a halt. One may well clear the place behind it."""
        places = self._places([need])
        is_thin = bool(places) and min(need.least_size or (THIN,)) < THIN
        return not need.understood or is_thin or any(look.lasting for place in places for look in self._tries(place))

    def _lacking(self, needs: Sequence[Need], *, at_most: bool = False) -> str:
        """For after `no`: `carrot or more than 1 mug of the 2 needed`. `at_most` counts all that may be one."""

        def shortfall(need: Need) -> str:
            name = need.name + f" from {listed(need.at, 'or')}" * bool(need.at)
            found = len(labels_of(need.name, self.bindings)) + at_most * len(self._doubles(need))
            return f"more than {found} {name} of the {need.count} needed" if found else name

        return listed(map(shortfall, needs), "or")

    def _doubles(self, need: Need) -> list[str]:
        return [item.name for item in self._grounding.doubles(need, self.bindings)]

    def _unsettled(self) -> tuple[Cause, str] | None:
        """Why it is not known that all of a kind were found, or that nothing unwanted is where it must not be."""
        if places := self._unchecked:
            return Cause.PLACE_UNSEEN, f"Some {self._watched} may be out of sight: {self._unseen(places)}."
        for need in (need for need in self.requirements.needs if need.every and not need.optional):
            if others := [item.name for item in self._grounding.undecided(need, self.bindings)]:
                return Cause.UNSURE_MATCH, f"Every {need.name} is wanted, and {listed(others)} may or may not be one."
            if covers := [self._cover(item) for item in self._closer.covers(need)]:
                return Cause.UNSURE_MATCH, f"Every {need.name} is wanted, and {listed(covers)}."
        for need in self.requirements.unwanted:
            if covers := [self._cover(item) for item in self._closer.covers(need)]:
                return Cause.UNSURE_MATCH, f"No {need.name} is wanted, and {listed(covers)}."
        return None

    def _doubts(self) -> str:
        doubles = [(need, item) for need in self._required for item in self._grounding.doubles(need, self.bindings)]
        doubts = [self._doubt(need, item) for need, item in sorted(doubles, key=lambda pair: -promise(*pair))]
        doubts += [self._cover(item) for need in self._required for item in self._closer.covers(need)]
        if len(doubts) > _MOST_DOUBTS:
            doubts[_MOST_DOUBTS - 1 :] = [f"{len(doubts) - _MOST_DOUBTS + 1} more objects leave a doubt"]
        doubts += [f"the word {need.name} was not understood" for need in self._required if not need.understood]
        doubts += self._out_of_sight(self._required)
        return f"No {self._lacking(self._required)} was found, but {listed(doubts)}."

    def _doubt(self, need: Need, item: Item) -> str:
        label = with_scores(item, phrases_of(need))
        for rejection in self.request.situation.rejections:
            if (rejection.need, rejection.label) == (need.name, item.name):
                return f"the model rejected {label}" + f" with {brief(rejection.reason, 100)!r}" * bool(
                    rejection.reason
                )
        return f"{label} may or may not be one"

    def _cover(self, item: Item) -> str:
        failed = [look.why for look in self._closer.tries(SEEN_UNDER, item.name) if look.cause]
        return f"{with_scores(item)} may hold or cover one" + "".join(f", as {why}" for why in failed[-1:])

    def _out_of_sight(self, needs: Sequence[Need]) -> list[str]:
        """A clause on the places where these could still be, if there are any."""
        if not (places := self._places(needs)):
            return []
        thin = [need for need in needs if need.least_size and min(need.least_size) < THIN]
        unsized = [f"the size of {need.name} is not known" for need in thin if need.least_size == ANY_SIZE]
        why = [f"{listed(need.name for need in thin)} may be too thin for depth to rule out"] if thin else []
        return [*unsized, *why, self._unseen(places)]

    def _unseen(self, places: Sequence[str]) -> str:
        """With why the last looks fell short. The result's `subgoals` have the reasons for which there is no room."""
        whys = list(dict.fromkeys(filter(None, map(self._hindrance, places))))
        since = ", and ".join(whys[:_MOST_REASONS]) + ", among other causes" * (len(whys) > _MOST_REASONS)
        return f"{some_of(places)} could not be seen in full{f', since {since}' if since else ''}"

    def _hindrance(self, place: str) -> str:
        """Why the last look at a place fell short, as far as is known."""
        if not (tries := self._tries(place)):
            return ""
        world_map, world = self.request.map, self.request.belief.world
        doors = {door for region in regions_named(world_map, world, place) for door in region.doors}
        shut = sorted(door for door in doors if not world_map.joints[door].is_active(world.joints[door]))
        # With all of them shut, the robot may have shut them itself after the look.
        if tries[-1].status is Status.DONE and 0 < len(shut) < len(doors):
            return f"{listed(shut)} stayed shut"
        return tries[-1].why

    def _obstacle(self) -> str:
        """Why the required literals cannot be reached symbolically, if they cannot."""
        request, goals = self.request, goals_of(self.requirements, self.bindings, optional=False)
        words = Vocabulary.of(request.map, request.belief.world, request.predicates)
        for goal in goals:
            if isinstance(refusal := words.read(str(goal)), Refusal):
                return f"the robot cannot {deed(goal)}, since {refusal.reason}"
        if route_to(words, facts(request.map, request.belief.world), goals) is None:
            return f"it cannot be so at once that {listed(map(state, goals))}"
        return ""

    def _ground(self, need: Need, label: str) -> Ground:
        world_map, belief, coverage = self.request.map, self.request.belief, self.request.coverage
        if label:
            return Ground(need.name, need.optional, label, belief.sightings[label].first_frame)
        left = {region.name for region in uncleared_for(world_map, belief.world, coverage, [need])}
        asked = {region.name for place in ("", *need.at) for region in to_search(world_map, belief.world, place)}
        searched = (
            Searched(name, round(coverage.share_seen(name), 3), name not in left)
            for name in regions(world_map, belief.world)
            if name in asked
        )
        return Ground(need.name, need.optional, regions=tuple(searched))
