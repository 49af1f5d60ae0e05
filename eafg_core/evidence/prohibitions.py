"""What must not be so: the forbidden literals that hold, and the places that could hide one."""

import itertools
from collections.abc import Collection, Sequence

from eafg_core.evidence.bindings import Grounding, kinds_of, labels_of
from eafg_core.evidence.matching import Match
from eafg_core.evidence.places import uncleared
from eafg_core.perception.coverage import Coverage
from eafg_core.reasoning.port import Binding, Need
from eafg_core.world.literals import Literal, literal

RESTS = ("in", "on")
"""The predicates that can hold of an object which the robot has neither seen nor touched."""


def forbidden_of(grounding: Grounding, bindings: Sequence[Binding]) -> list[Literal]:
    """The forbidden literals over labels. An unwanted thing stands for each seen object that may be one."""
    requirements, taken = grounding.requirements, {binding.label for binding in bindings}
    labels = {need.name: labels_of(need.name, bindings) for need in requirements.needs}
    for need in requirements.unwanted:
        items = sorted(grounding.world.items.items())
        fits = {name: grounding.match(need, item) for name, item in items if not grounding.clashes(need, item)}
        labels[need.name] = [
            name for name, fit in fits.items() if fit >= (Match.YES if name in taken else Match.UNSURE)
        ]
    return [
        Literal(goal.predicate, args)
        for goal in map(Literal.parse, requirements.forbidden)
        for args in itertools.product(*(labels.get(name, [name]) for name in goal.args))
    ]


def violations(grounding: Grounding, bindings: Sequence[Binding], facts: Collection[Literal]) -> list[Literal]:
    return [goal for goal in dict.fromkeys(forbidden_of(grounding, bindings)) if goal in facts]


def rests_where_unwanted(grounding: Grounding, bindings: Sequence[Binding], need: Need, label: str) -> bool:
    """Whether an object is in or on a place where an unwanted thing must not be."""
    goals = (goal for goal in map(Literal.parse, grounding.requirements.forbidden) if goal.predicate in RESTS)
    return any(
        literal(goal.predicate, label, place) in grounding.facts
        for goal in goals
        if goal.args[0] == need.name
        for place in labels_of(goal.args[1], bindings) or goal.args[1:]
    )


def unchecked(grounding: Grounding, bindings: Sequence[Binding], coverage: Coverage) -> dict[str, tuple[str, ...]]:
    """The places where an unwanted thing must not be and could rest unseen, each with the kinds to look for."""
    requirements, needed = grounding.requirements, {need.name for need in grounding.requirements.needs}
    found: dict[str, tuple[str, ...]] = {}
    for goal in (goal for goal in map(Literal.parse, requirements.forbidden) if goal.predicate in RESTS):
        thing, place = goal.args
        kinds = kinds_of([need for need in requirements.unwanted if need.name == thing])
        for name in labels_of(place, bindings) if place in needed else [place]:
            if kinds and uncleared(grounding.map, grounding.world, coverage, kinds, name):
                found[name] = tuple(dict.fromkeys([*found.get(name, ()), *kinds]))
    return found
