"""Turns conditions and actions into bit masks, on demand. A state is an integer with a bit for each fluent fact."""

import math
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from ..domain import Effect, Schema
from ..formulas import Formula, Junction, Literal
from ..relations import Binding, Fact, Term, substitute
from .task import Step, Task, Veto


class Condition(NamedTuple):
    """All bits of `on` are set, none of `off`, and one option of each choice holds. None is the false condition."""

    on: int
    off: int
    choices: tuple[tuple["Condition", ...], ...]

    def holds(self, state: int) -> bool:
        """Evaluate in `state`."""
        on, off, choices = self
        if state & on != on or state & off:
            return False
        return not choices or all(any(option.holds(state) for option in choice) for choice in choices)


TRUE = Condition(0, 0, ())


class Change(NamedTuple):
    """Bits that an action sets and clears if `condition` holds before it."""

    condition: Condition
    sets: int
    clears: int


class Operator(NamedTuple):
    """A ground action."""

    step: Step
    precondition: Condition
    changes: tuple[Change, ...]
    cost: float


def bits_of(mask: int) -> Iterator[int]:
    """Each set bit, as a mask of its own."""
    while mask:
        bit = mask & -mask
        yield bit
        mask ^= bit


class Grounding:
    """Static facts are compiled away, and derived predicates are inlined unless they are recursive.

    A `doubtful` fact counts as both true and false, and a placeholder then as both equal to itself and not.
    """

    def __init__(self, task: Task, doubtful: Collection[Fact] = ()) -> None:
        self.task = task
        self._doubtful = doubtful
        self._domain = domain = task.domain
        self._reachable = task.reachable
        self._literals: dict[tuple[Fact, bool], Condition | None] = {}
        self._operators: dict[Step, Operator | None] = {}
        self.bits: dict[Fact, int] = {}
        initial = sum(self._bit((name, row)) for name in sorted(domain.fluents) for row in task.facts.rows(name))
        self._recursive = {name for stratum in domain.strata for name in stratum}
        heads = [
            [(name, row) for name in stratum for a in domain.axioms[name] for row in a.candidates.rows(self._reachable)]
            for stratum in domain.strata
        ]
        self._derived_mask = sum({self._bit(fact) for facts in heads for fact in facts})
        self.strata = [
            [(self.bits[fact], body) for fact in facts if (body := self._by_axioms(fact, True))] for facts in heads
        ]
        self.initial = self._derive(initial)

    def _bit(self, fact: Fact) -> int:
        return self.bits.get(fact) or self.bits.setdefault(fact, 1 << len(self.bits))

    def condition(self, formula: Formula, binding: Binding, truth: bool = True) -> Condition | None:
        """The states in which `formula` has the value `truth`."""
        if isinstance(formula, Literal):
            key = ((formula.predicate, substitute(formula.terms, binding)), formula.positive == truth)
            if key not in self._literals:
                self._literals[key] = self._literal(*key)
            return self._literals[key]
        if isinstance(formula, Junction):
            parts = (self.condition(part, binding, truth) for part in formula.parts)
            return _all(parts) if formula.conjunctive == truth else _any(parts)
        cases = formula.candidates.bindings(self._reachable, binding)
        parts = (self.condition(formula.body, case, truth) for case in cases)
        return _all(parts) if formula.universal == truth else _any(parts)

    def _literal(self, fact: Fact, truth: bool) -> Condition | None:
        predicate, row = fact
        if predicate == "=":
            return TRUE if (row[0] == row[1]) == truth or (self._doubtful and not truth and row[0] < 0) else None
        if predicate in self._recursive:
            possible = fact in self.bits
        elif predicate in self._domain.axioms:
            return self._by_axioms(fact, truth)
        else:
            possible = fact in self._reachable.facts
        if not possible:
            return None if truth else TRUE
        if predicate in self._domain.fluents or predicate in self._recursive:
            return Condition(self._bit(fact), 0, ()) if truth else Condition(0, self._bit(fact), ())
        if self.task.vetoes and (vetoes := self.task.vetoes.get(fact)):
            return (_all if truth else _any)(self._vetoed(veto, not truth) for veto in vetoes)
        return TRUE if truth or fact in self._doubtful else None

    def _by_axioms(self, fact: Fact, truth: bool) -> Condition | None:
        axioms = self._domain.axioms[fact[0]]
        bodies = (self.condition(a.body, dict(zip(a.parameters, fact[1], strict=True)), truth) for a in axioms)
        return _any(bodies) if truth else _all(bodies)

    def _vetoed(self, veto: Veto, truth: bool) -> Condition | None:
        facts = dict.fromkeys(
            [*veto.facts, *((name, row) for name in veto.predicates for row in self._reachable.rows(name))]
        )
        return (_all if truth else _any)(self._literal(fact, (fact in veto.facts) == truth) for fact in facts)

    def cost(self, schema: Schema, binding: Binding) -> float:
        """What an action costs."""
        cost = schema.fixed_cost
        for name, terms in schema.cost_terms:
            cost += self.task.cost((name, substitute(terms, binding)))
        return cost

    def changes(self, effects: Iterable[Effect], given: Binding) -> list[Change]:
        """Ground `effects`, with one change for each distinct condition."""
        masks: dict[Condition, list[int]] = {}
        for effect in effects:
            predicate, terms = effect.atom
            plain = effect.plain
            for binding in (given,) if plain else effect.candidates.bindings(self._reachable, given):
                condition = TRUE if plain else self.condition(effect.condition, binding)
                if condition is not None:
                    masks.setdefault(condition, [0, 0])[effect.adds] |= self._bit(
                        (predicate, substitute(terms, binding))
                    )
        return [Change(condition, sets, clears) for condition, (clears, sets) in masks.items()]

    def operator(self, step: Step) -> Operator | None:
        """The ground action, unless it is never applicable."""
        if step not in self._operators:
            schema = step.schema
            binding: dict[Term, int] = dict(zip(schema.parameters, step.arguments, strict=True))
            precondition, operator = self.condition(schema.precondition, binding), None
            if precondition is not None and (cost := self.cost(schema, binding)) < math.inf:
                operator = Operator(step, precondition, tuple(self.changes(schema.effects, binding)), cost)
            self._operators[step] = operator
        return self._operators[step]

    def successor(self, state: int, operator: Operator) -> int:
        """The state after an applicable operator."""
        sets = clears = 0
        for change in operator.changes:
            if change.condition is TRUE or change.condition.holds(state):
                sets |= change.sets
                clears |= change.clears
        return self._derive(state & ~clears | sets)

    def _derive(self, state: int) -> int:
        state &= ~self._derived_mask
        for stratum in self.strata:
            before = -1
            while before != state:
                before = state
                for bit, body in stratum:
                    if not state & bit and body.holds(state):
                        state |= bit
        return state


def _all(parts: Iterable[Condition | None]) -> Condition | None:
    on = off = 0
    choices: tuple[tuple[Condition, ...], ...] = ()
    for part in parts:
        if part is None:
            return None
        if part is not TRUE:
            on |= part.on
            off |= part.off
            choices += part.choices
    if on & off:
        return None
    return Condition(on, off, choices) if on or off or choices else TRUE


def _any(parts: Iterable[Condition | None]) -> Condition | None:
    options = []
    for part in parts:
        if part is TRUE:
            return TRUE
        if part is not None:
            options.append(part)
    if len(options) > 1:
        return Condition(0, 0, (tuple(options),))
    return options[0] if options else None
