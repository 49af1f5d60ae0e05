"""Where the simulator contradicts the robot. It is added to a result after the episode, which never reads the truth."""

import re
from collections.abc import Iterator, Mapping

from eafg.result import Truth
from eafg_core import events
from eafg_core.evidence.bindings import labels_of
from eafg_core.evidence.phrases import state
from eafg_core.evidence.words import listed
from eafg_core.executive.outcome import Conclusion, Outcome
from eafg_core.reasoning.port import Binding, Requirements
from eafg_core.world.literals import Literal

_MOST_NAMED = 3


class CrossCheck:
    """A listener. With `labelled`, the detector calls objects as the truth does.

    Otherwise the name of an object of a known kind may mean any. An instance is always the one that is in its place.
    """

    def __init__(self, *, labelled: bool) -> None:
        self._labelled, self._on_the_map = labelled, set[str]()
        self._requirements, self._bindings = Requirements(), tuple[Binding, ...]()
        self._identities: Mapping[str, str] = {}

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.Started(map=known):
                self._on_the_map = {*known.fixtures, *known.regions, *known.joints}
            case events.RequirementsFrozen(requirements=requirements):
                self._requirements = requirements
            case events.GateAnswered(decision=decision):
                self._bindings = decision.bindings

    def with_disagreement(
        self, conclusion: Conclusion, truth: Truth, identities: Mapping[str, str] | None = None
    ) -> Conclusion:
        """The conclusion with the simulator's word in its reason, after a collision or an untrue `completed`.

        `identities` has the scene's name for each instance, which is empty where no object is.
        """
        self._identities = identities or {}
        if not (findings := list(self._findings(conclusion, truth))):
            return conclusion
        return conclusion.adding(f"the simulator {' and '.join(findings)}")

    def _findings(self, conclusion: Conclusion, truth: Truth) -> Iterator[str]:
        facts = [Literal.parse(fact) for fact in truth.facts]
        wrong = []
        if conclusion.outcome is Outcome.COMPLETED:
            claims = [Literal.parse(claim) for claim in conclusion.achieved]
            wrong = [state(claim, true=False) for claim in claims if not any(self._bears_out(f, claim) for f in facts)]
            meant = [Literal(claim.predicate, tuple(map(self._true_name, claim.args))) for claim in claims]
            wrong += [state(fact) for fact in facts if fact not in meant and self._is_forbidden(fact)]
        if wrong:
            yield f"disagrees: {listed(wrong)}"
        if truth.collisions:
            pairs = [*truth.contacts[:_MOST_NAMED], *["others"] * bool(truth.contacts[_MOST_NAMED:])]
            count = f"{truth.collisions} collision{'s' * (truth.collisions > 1)}"
            yield f"{'it ' * bool(wrong)}counted {count}{f', of {listed(pairs)}' if pairs else ''}"

    def _true_name(self, name: str) -> str:
        return self._identities.get(name, name)

    def _bears_out(self, fact: Literal, claim: Literal) -> bool:
        return _is_alike(fact, claim) and all(
            self._true_name(ours) == theirs
            or not (self._labelled or ours in self._on_the_map or ours in self._identities)
            for ours, theirs in zip(claim.args, fact.args, strict=True)
        )

    def _is_forbidden(self, fact: Literal) -> bool:
        bans = [ban for ban in map(Literal.parse, self._requirements.forbidden) if _is_alike(fact, ban)]
        return any(all(map(self._stands_for, ban.args, fact.args)) for ban in bans)

    def _stands_for(self, name: str, true_name: str) -> bool:
        """Whether a name in the requirements surely means this thing, which the robot may never have seen."""
        for need in self._requirements.unwanted:
            if need.name == name:
                is_one = re.sub(r"_\d+$", "", true_name) in (name, *need.kinds)
                return is_one and not (need.which or need.at)
        if labels := labels_of(name, self._bindings):
            return true_name in map(self._true_name, labels)
        return name == true_name


def _is_alike(first: Literal, second: Literal) -> bool:
    return (first.predicate, len(first.args)) == (second.predicate, len(second.args))
