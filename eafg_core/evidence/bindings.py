"""Which seen objects meet which need. A model suggests; an object's kind, name and place decide."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from eafg_core.evidence.appearance import colour_of, outermost
from eafg_core.evidence.instances import (
    instance_match,
    instance_stands_in,
    is_named_otherwise,
    name_match,
    phrases_of,
    promise,
    unshown_by,
)
from eafg_core.evidence.lexicon import lexicon, sense_of
from eafg_core.evidence.matching import (
    Match,
    clashes,
    is_other_colour,
    match,
    sort_match,
    stands_in,
    told_apart,
    unshown,
)
from eafg_core.evidence.words import words_of
from eafg_core.perception.sought_shapes import size_name
from eafg_core.reasoning.port import Binding, Need, Rejection, Requirements
from eafg_core.world.facts import facts
from eafg_core.world.literals import Literal
from eafg_core.world.map import Map
from eafg_core.world.state import Item, WorldState, cover_of, region_of


@dataclass(frozen=True, eq=False)
class Grounding:
    """A goal's needs against the objects that have been seen."""

    map: Map
    requirements: Requirements
    world: WorldState
    rejections: Sequence[Rejection] = ()

    @cached_property
    def facts(self) -> frozenset[Literal]:
        return facts(self.map, self.world)

    def match(self, need: Need, item: Item) -> Match:
        if any(self._named(other, item) is Match.YES for other in self._shunned(need)):
            return Match.NO
        named = self._named(need, item)
        doubtful = named and (self.may_be_excepted(need, item) or not self._is_at(need, item))
        return min(named, Match.UNSURE) if doubtful else named

    def may_be_excepted(self, need: Need, item: Item) -> bool:
        """Whether an instance may be a sort of the need that is unwanted: the apple, in `all fruit but apples`."""
        return not item.kind and any(
            self._named(other, item) and not self.clashes(other, item) and not is_named_otherwise(other, item)
            for other in self._shunned(need)
            if any(name_match(need, phrase) for phrase in phrases_of(other))
        )

    def sort_match(self, need: Need, item: Item) -> Match:
        """Whether it is such a thing, whichever one is meant."""
        return sort_match(need, item.name, item.kind) if item.kind else instance_match(self.map, need, item)

    def stands_in(self, need: Need, item: Item) -> bool:
        return stands_in(need, item.name, item.kind) if item.kind else instance_stands_in(self.map, need, item)

    def clashes(self, need: Need, item: Item) -> bool:
        """Whether its label, or an instance's paint, is plainly of another colour than the one asked for."""
        return clashes(need, item.name) if item.kind else is_other_colour(need, {colour_of(item.shape_in(self.map))})

    def bind(self, suggested: Sequence[Binding] = ()) -> tuple[Binding, ...]:
        """Meet as many needs as can be, the required ones first. An object meets one need, and an unsure match
        counts only if it is suggested."""
        needs, items = self.requirements.needs, self._items
        slots = [need for need in needs for _ in range(min(need.count, len(items)))]
        if not slots:
            return ()
        from scipy.optimize import linear_sum_assignment  # slow to import, so it comes after a run's first line

        merits = {need: [self._merit(need, item, suggested) for item in items] for need in needs}
        pairs = zip(*linear_sum_assignment(np.array([merits[need] for need in slots]), maximize=True), strict=True)
        owners = {items[column].name: slots[row].name for row, column in pairs if merits[slots[row]][column]}
        for need in (need for need in needs if need.every):
            owners = {item.name: need.name for item, merit in zip(items, merits[need], strict=True) if merit} | owners
        return tuple(
            Binding(need.name, label) for need in needs for label in sorted(owners) if owners[label] == need.name
        )

    def doubles(self, need: Need, bindings: Sequence[Binding]) -> list[Item]:
        """The seen objects that might meet a need, though they are bound to none. They forbid a halt."""
        taken = {binding.label for binding in bindings}
        return [item for item in self._items if item.name not in taken and self.match(need, item)]

    def undecided(self, need: Need, bindings: Sequence[Binding]) -> list[Item]:
        """The doubles that nothing shows to be others. With one of them left, `every` is not known to be met."""
        return [
            item
            for item in self.doubles(need, bindings)
            if self._is_at(need, item)
            and not self._told_apart(need, item)
            and (not item.kind or self.sort_match(need, item) is Match.YES or not sense_of(item.name).plain)
        ]

    def last_resorts(self, need: Need, bindings: Sequence[Binding], *, all_seen: bool) -> list[Binding]:
        """The doubles that meet a need once the search has found no better: a mug for a cup, a pot whose kind is red
        for the red pot, and, if `all_seen`, the one furthest left for the left one."""
        items = [
            item
            for item in self.doubles(need, bindings)
            if self._is_at(need, item) and (self.sort_match(need, item) is Match.YES or self.stands_in(need, item))
            if not self.may_be_excepted(need, item)
        ]
        sides = lexicon().qualities(need.which, "side") & {"left", "right"}
        fitting = [item for item in items if self._unseen_in(need, item) <= sides]
        if sides:
            one = outermost(self.map, self.world, fitting, min(sides)) if all_seen else None
            named = one and lexicon().qualities(words_of(one.name), "side") - sides
            return [Binding(need.name, one.name)] if one and not named else []
        return [Binding(need.name, item.name) for item in fitting if not self._told_apart(need, item)]

    @property
    def _items(self) -> list[Item]:
        return sorted(self.world.items.values(), key=lambda item: item.name)

    def _merit(self, need: Need, item: Item, suggested: Collection[Binding]) -> float:
        if any((each.need, each.label) == (need.name, item.name) for each in self.rejections):
            return 0
        chosen = Binding(need.name, item.name) in suggested and not self.clashes(need, item)
        if (fit := self.match(need, item)) < (Match.UNSURE if chosen else Match.YES):
            return 0
        wanted, label = set(words_of(need.name)), set(words_of(item.name) if item.kind else ())
        # The first term outweighs any sum of the others. What is chosen stays so when it has left its place.
        exact = wanted == label and fit is Match.YES and not need.at
        likeness = wanted <= label if item.kind else promise(need, item)
        return (10**4 if need.optional else 10**7) + 16 * exact + 4 * chosen + likeness

    def _named(self, need: Need, item: Item) -> Match:
        """Whether it is the one that is meant, wherever it stands."""
        if item.kind:
            return match(need, item.name, item.kind)
        return min(self.sort_match(need, item), Match.UNSURE if self._unseen_in(need, item) else Match.YES)

    def _told_apart(self, need: Need, item: Item) -> bool:
        return told_apart(need, item.name, item.kind) if item.kind else self.clashes(need, item)

    def _unseen_in(self, need: Need, item: Item) -> set[str]:
        """The words for which one is meant that neither the object's names nor its kind's colour bear out."""
        if not item.kind:
            return unshown_by(need, colour_of(item.shape_in(self.map)))
        coloured = lexicon().qualities(sense_of(item.name).modifiers, "colour")
        return unshown(need, item.name, item.kind) - {"" if coloured else colour_of(item.shape_in(self.map))}

    def _is_at(self, need: Need, item: Item) -> bool:
        if not need.at:
            return True
        home = region_of(self.map, self.world, item.name)
        if home is None:
            return False
        covered = (each for each in self._items if cover_of(self.map, self.world, each.name) == item.name)
        if vessel := self.world.items.get(home.owner) or next(covered, None):
            inside = any(self._named(Need(place), vessel) is Match.YES for place in need.at)
            return inside or self._is_at(need, vessel)
        return not {home.name, home.store if home.owner in self.map.stores else home.owner}.isdisjoint(need.at)

    def _shunned(self, need: Need) -> list[Need]:
        """The unwanted things of which something is forbidden that is required of this need."""
        return [
            other
            for other in self.requirements.unwanted
            for goal in map(Literal.parse, self.requirements.forbidden)
            if other.name in goal.args
            and str(Literal(goal.predicate, tuple(need.name if arg == other.name else arg for arg in goal.args)))
            in self.requirements.literals
        ]


def unmet(needs: Sequence[Need], bindings: Sequence[Binding]) -> tuple[Need, ...]:
    """The needs that have fewer objects than their count."""
    return tuple(need for need in needs if len(labels_of(need.name, bindings)) < need.count)


def labels_of(need: str, bindings: Sequence[Binding]) -> list[str]:
    return [binding.label for binding in bindings if binding.need == need]


def kinds_of(needs: Sequence[Need]) -> tuple[str, ...]:
    """The kinds and the least sizes to search for. A need with neither goes by its name: a small cube, to coverage."""
    sized = ((need, [size_name(need.least_size)] if need.least_size else []) for need in needs)
    return tuple(dict.fromkeys(kind for need, size in sized for kind in (*need.kinds, *size) or (need.name,)))
