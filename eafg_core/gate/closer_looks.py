"""Which instances are worth a closer look or a look underneath, and which might still hide something."""

from collections.abc import Sequence
from dataclasses import dataclass

from eafg_core.causes import Cause
from eafg_core.domain.looks import SEEN_CLOSER, SEEN_UNDER
from eafg_core.evidence.bindings import Grounding, kinds_of, labels_of, unmet
from eafg_core.evidence.concealment import lifting_tells, may_cover, may_hold
from eafg_core.evidence.instances import PROMISING, is_scored, may_prove_to_be, promise
from eafg_core.evidence.matching import Match
from eafg_core.evidence.prohibitions import rests_where_unwanted
from eafg_core.evidence.sizes import could_hide, is_seen_whole
from eafg_core.perception.sought_shapes import kinds_named
from eafg_core.reasoning.port import Attempt, Binding, Need, Status
from eafg_core.world.literals import Literal, literal
from eafg_core.world.state import Item

MOOT = "the doubt had gone"
"""The reason of a look that was called off. It has shown nothing, should the doubt come back."""
MOST_LOOKS = 30
"""In a run."""
_TRIES = 2
_PASSING = (Cause.SLIPPED, Cause.STALLED, Cause.BLOCKED, Cause.OUT_OF_BUDGET, Cause.NO_PROGRESS)
"""The causes of a failure after which a look is worth another try."""


@dataclass(frozen=True, eq=False)
class CloserLooks:
    """Its looks are subgoals, in the order in which to try them."""

    grounding: Grounding
    bindings: Sequence[Binding]
    history: Sequence[Attempt]

    def promising(self) -> list[str]:
        """At the instances that may well be what is sought. They come before any other place."""
        return self._due(SEEN_CLOSER, self._unsure(self._sought, PROMISING))

    def deciding(self, needs: Sequence[Need], *, only_to_find: bool = False) -> list[str]:
        """With no place left to search: at all that may be one of the needs, and under all that may hide one.

        `only_to_find` leaves out the looks that could do no more than rule an instance out.
        """
        unsure = self._unsure(needs, 0.0)
        if only_to_find:
            unsure = [item for item in unsure if any(may_prove_to_be(need, item) for need in needs)]
        return (
            self._due(SEEN_CLOSER, unsure)
            or self._due(SEEN_CLOSER, self._vessels(needs))
            or self._due(SEEN_UNDER, [item for need in needs for item in self.covers(need) if lifting_tells(item)])
            # A package may show its front only from the last side that is tried.
            or self._due(SEEN_CLOSER, self._unsure(needs, PROMISING), again=True)
        )

    def for_openings(self) -> list[str]:
        """At the bound instances that something is to go in, and whose opening has not been seen."""
        return self._due(SEEN_CLOSER, self._unopened())

    def undecided(self) -> list[str]:
        """The labels of the instances that a closer look has left unsure. Only a model can settle those."""
        labels = dict.fromkeys(item.name for item in self._unsure(self._sought, 0.0))
        return [label for label in labels if self.tries(SEEN_CLOSER, label)]

    def could_tell(self, look: Literal) -> bool:
        """Whether the doubt that a look is for still stands."""
        if look.predicate == SEEN_UNDER:
            items = [item for need in self._sought for item in self.covers(need)]
        else:
            items = [*self._unsure(self._sought, 0.0), *self._vessels(self._sought), *self._unopened()]
        return any(item.name == look.args[0] for item in items)

    def covers(self, need: Need) -> list[Item]:
        """The instances in or under which one could still lie. One with a cavity is a place, and coverage's matter."""
        contents = kinds_named(self.grounding.map, kinds_of([need]))
        return [
            item
            for item in self.grounding.world.items.values()
            if item.shape and not item.shape.cavity and any(could_hide(item.shape, each) for each in contents)
            if (may_hold(item) or may_cover(item)) and self._matters(need, item)
            if not (lifting_tells(item) and any(map(_went_well, self.tries(SEEN_UNDER, item.name))))
        ]

    def tries(self, look: str, label: str) -> list[Attempt]:
        subgoal = str(literal(look, label))
        return [past for past in self.history if past.subgoal == subgoal and past.reason != MOOT]

    @property
    def watched(self) -> list[Need]:
        """Those of which every one must be accounted for: what is wanted whole, and what is unwanted."""
        requirements = self.grounding.requirements
        return [*(need for need in requirements.needs if need.every), *requirements.unwanted]

    @property
    def _sought(self) -> list[Need]:
        return [*unmet(self.grounding.requirements.needs, self.bindings), *self.watched]

    def _matters(self, need: Need, item: Item) -> bool:
        unwanted = need in self.grounding.requirements.unwanted
        return not unwanted or rests_where_unwanted(self.grounding, self.bindings, need, item.name)

    def _vessels(self, needs: Sequence[Need]) -> list[Item]:
        """A closer look may show the opening of one of these, and then its inside is searched as a place."""
        return [item for need in needs for item in self.covers(need) if may_hold(item)]

    def _unopened(self) -> list[Item]:
        goals = map(Literal.parse, self.grounding.requirements.literals)
        needs = [goal.args[-1] for goal in goals if goal.predicate in ("in", "sprinkled", "filled", "heated")]
        items = [self.grounding.world.items[label] for need in needs for label in labels_of(need, self.bindings)]
        return [item for item in items if item.shape and not item.shape.cavity]

    def _unsure(self, needs: Sequence[Need], least: float) -> list[Item]:
        """The free instances that a view could settle, the likeliest first."""
        rejected = {(each.need, each.label) for each in self.grounding.rejections}
        ranked = [
            (promise(need, item), item)
            for need in needs
            for item in self.grounding.doubles(need, self.bindings)
            if not item.kind and (need.name, item.name) not in rejected and self._could_settle(need, item)
            if self._matters(need, item)
        ]
        return [item for chance, item in sorted(ranked, key=lambda pair: -pair[0]) if chance >= least]

    def _could_settle(self, need: Need, item: Item) -> bool:
        is_one = self.grounding.sort_match(need, item) is Match.YES or self.grounding.stands_in(need, item)
        if is_one and not self.grounding.may_be_excepted(need, item):
            return False
        if any(map(is_scored, self.grounding.world.items.values())):
            return True
        # With no model a look only measures it better.
        return bool(need.kinds or need.least_size) and not is_seen_whole(item.views)

    def _due(self, look: str, items: Sequence[Item], *, again: bool = False) -> list[str]:
        """Each look is taken once, unless it fails or is asked for `again`, and never when no more is to be had."""
        left = MOST_LOOKS - sum(past.subgoal.startswith((f"{SEEN_CLOSER}(", f"{SEEN_UNDER}(")) for past in self.history)
        tries = {item.name: self.tries(look, item.name) for item in items}
        due = [
            label
            for label, pasts in tries.items()
            if len(pasts) < _TRIES and all(past.cause in _PASSING or (again and _went_well(past)) for past in pasts)
        ]
        return [str(literal(look, label)) for label in sorted(due, key=lambda label: len(tries[label]))][: max(left, 0)]


def _went_well(look: Attempt) -> bool:
    return look.status is Status.DONE and look.cause is None
