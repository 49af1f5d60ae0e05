"""The verdict that belief and coverage support, whatever a model says."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from eafg_core.causes import Cause
from eafg_core.evidence.bindings import bind, could_meet, kinds_of, unmet
from eafg_core.evidence.places import places_of, uncleared
from eafg_core.evidence.plan_validation import route_to
from eafg_core.evidence.requirements import goals_of, lacking_fixtures
from eafg_core.evidence.vocabulary import Refusal, Vocabulary
from eafg_core.evidence.words import listed
from eafg_core.gate.port import GateRequest, Ground, Searched
from eafg_core.reasoning.port import Attempt, Binding, Need, Requirements, Status, Verdict
from eafg_core.world.facts import facts
from eafg_core.world.state import regions, regions_named

OWN_ROUNDS = 6
"""The rounds that the gate has beyond the model's. One of them looks at every place that is left."""
LOOKS_AT_A_PLACE = 2
"""A place that this many `inspected` subgoals have not cleared cannot be seen."""


@dataclass(frozen=True, eq=False)
class Audit:
    request: GateRequest
    requirements: Requirements
    bindings: tuple[Binding, ...]

    @staticmethod
    def of(request: GateRequest, requirements: Requirements, suggested: Sequence[Binding]) -> "Audit":
        """The audit, with those of the suggested bindings, and of the earlier ones, that the belief bears out."""
        world, earlier = request.belief.world, request.situation.bindings
        sound = [binding for binding in bind(requirements.needs, world, suggested) if binding in suggested]
        kept = unmet(requirements.needs, sound)
        sound += [binding for binding in earlier if any(need.name == binding.need for need in kept)]
        return Audit(request, requirements, bind(requirements.needs, world, sound))

    def verdict(self) -> tuple[Verdict, Cause | None, str]:
        """The verdict, its cause if it ends the run, and a sentence that says why."""
        if fixtures := lacking_fixtures(self.request.map, self.request.predicates, self.requirements):
            reason = f"The goal needs {listed(fixtures)}, which the map does not have."
            return Verdict.HALT, Cause.FIXTURE_ABSENT, reason
        # One thing that is surely absent settles it, wherever the others may be.
        if absent := [need.name for need in self._required if not self._places([need]) and not self._doubles(need)]:
            reason = f"There is no {listed(absent, 'or')}: every place that could hold any was cleared."
            return Verdict.HALT, Cause.OBJECT_ABSENT, reason
        if self.looks:
            sought = listed((need.name for need in self._required or self._unmet), "or")
            return Verdict.MORE, None, f"No {sought} has been seen, and {listed(self.looks)} could still hold some."
        if self._required:
            cause = Cause.PLACE_UNSEEN if self._places(self._required) else Cause.UNSURE_MATCH
            return Verdict.INCONCLUSIVE, cause, self._doubts()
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
        """The places that are still worth a look, those not yet tried first."""
        situation = self.request.situation
        if situation.round >= situation.rounds + OWN_ROUNDS:
            return []
        # Optional things matter only once all that is required is there.
        places = self._places(self._required or self._unmet)
        left = [place for place in places if len(self._tries(place)) < LOOKS_AT_A_PLACE]
        return sorted(left, key=lambda place: (len(self._tries(place)), place not in self.request.map.stores))

    def grounds(self) -> tuple[Ground, ...]:
        labels = {binding.need: binding.label for binding in self.bindings}
        return tuple(self._ground(need, labels.get(need.name, "")) for need in self.requirements.needs)

    @cached_property
    def _unmet(self) -> tuple[Need, ...]:
        return unmet(self.requirements.needs, self.bindings)

    @cached_property
    def _required(self) -> tuple[Need, ...]:
        return tuple(need for need in self._unmet if not need.optional)

    def _places(self, needs: Sequence[Need]) -> list[str]:
        request = self.request
        return (
            places_of(uncleared(request.map, request.belief.world, request.coverage, kinds_of(needs))) if needs else []
        )

    def _tries(self, place: str) -> list[Attempt]:
        """The looks at a place that fell short of clearing it."""
        history = self.request.situation.evidence.history
        looks = [past for past in history if past.subgoal == f"inspected({place})" and past.status != Status.REFUSED]
        return [look for look in looks if look.cause or look.status is Status.FAILED]

    def _doubles(self, need: Need) -> list[str]:
        """The seen objects that might meet a need, though nothing has bound them to it. They forbid a halt."""
        taken = {binding.label for binding in self.bindings}
        items = self.request.belief.world.items.values()
        return [item.name for item in items if item.name not in taken and could_meet(need, item)]

    def _doubts(self) -> str:
        doubts = self._out_of_sight(self._required)
        doubts += [f"{label} may or may not be one" for need in self._required for label in self._doubles(need)]
        return f"No {listed((need.name for need in self._required), 'or')} was found, but {listed(doubts)}."

    def _out_of_sight(self, needs: Sequence[Need]) -> list[str]:
        """A clause on the places where these could still be, if there are any."""
        places = self._places(needs)
        why = "".join(f" ({hindrance})" for hindrance in map(self._hindrance, places) if hindrance)
        return [f"{listed(places)} could not be seen in full{why}"] if places else []

    def _hindrance(self, place: str) -> str:
        """Why the last look at a place fell short, as far as is known."""
        if not (tries := self._tries(place)):
            return ""
        if tries[-1].status is Status.FAILED:
            return tries[-1].reason.rstrip(".")
        world_map, world = self.request.map, self.request.belief.world
        doors = {door for region in regions_named(world_map, world, place) for door in region.doors}
        shut = sorted(door for door in doors if not world_map.joints[door].is_active(world.joints[door]))
        return f"{listed(shut)} stayed shut" if shut else ""

    def _obstacle(self) -> str:
        """Why the required literals cannot be reached symbolically, if they cannot."""
        request, goals = self.request, goals_of(self.requirements, self.bindings, optional=False)
        words = Vocabulary.of(request.map, request.belief.world, request.predicates)
        for goal in goals:
            if isinstance(refusal := words.read(str(goal)), Refusal):
                return f"{goal} cannot come true: {refusal.reason}"
        if route_to(words, facts(request.map, request.belief.world), goals) is None:
            return f"{listed(map(str, goals))} cannot all hold at once"
        return ""

    def _ground(self, need: Need, label: str) -> Ground:
        world_map, belief, coverage = self.request.map, self.request.belief, self.request.coverage
        if label:
            return Ground(need.name, need.optional, label, belief.sightings[label].first_frame)
        left = {region.name for region in uncleared(world_map, belief.world, coverage, kinds_of([need]))}
        searched = (
            Searched(name, round(coverage.share_seen(name), 3), name not in left)
            for name in regions(world_map, belief.world)
        )
        return Ground(need.name, need.optional, regions=tuple(searched))
