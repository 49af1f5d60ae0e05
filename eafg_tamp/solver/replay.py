"""Simulates a plan, and finds its preimage: the optimistic facts on which each step rests."""

from collections.abc import Collection, Iterable

from .domain import Domain, Schema
from .formulas import Formula, Junction, Literal
from .relations import Binding, Fact, Relations, Row, Term, substitute

Support = tuple[Fact, ...]


class Replay:
    """A state that actions change. A condition's support is the `uncertain` facts whose truth or falsity it uses."""

    def __init__(self, domain: Domain, facts: Iterable[Fact], uncertain: Collection[Fact] = ()) -> None:
        self._domain = domain
        self._uncertain = uncertain
        self._state = Relations(facts)
        self._recursive: dict[str, dict[Row, Support]] = {}
        self._refutations: dict[str, list[Fact]] = {}
        self._derive()

    def facts(self, predicates: Iterable[str]) -> tuple[Fact, ...]:
        """The facts of `predicates` that hold now."""
        return tuple((predicate, row) for predicate in predicates for row in self._state.rows(predicate))

    def apply(self, schema: Schema, arguments: Row) -> Support | None:
        """Take an action and return its support; None if it is not applicable."""
        given: dict[Term, int] = dict(zip(schema.parameters, arguments, strict=True))
        support = self.support(schema.precondition, given)
        if support is None:
            return None
        changes: list[tuple[bool, str, Row]] = []
        for effect in schema.effects:
            for binding in [given] if effect.plain else effect.candidates.bindings(self._state, given):
                fired = () if effect.plain else self.support(effect.condition, binding)
                if fired is None:
                    support += self.support(effect.condition, binding, False) or ()
                else:
                    support += fired
                    changes.append((effect.adds, effect.atom[0], substitute(effect.atom[1], binding)))
        for predicate in dict.fromkeys(predicate for _, predicate, _ in changes):
            rows = [row for row in self._state.rows(predicate) if (False, predicate, row) not in changes]
            self._state.replace(predicate, rows + [row for adds, name, row in changes if adds and name == predicate])
        self._derive()
        return support

    def support(self, formula: Formula, binding: Binding, truth: bool = True) -> Support | None:
        """Why `formula` has the value `truth`; None if it does not."""
        if isinstance(formula, Literal):
            return self._literal(formula.predicate, substitute(formula.terms, binding), formula.positive == truth)
        if isinstance(formula, Junction):
            parts = (self.support(part, binding, truth) for part in formula.parts)
            return _combine(parts, formula.conjunctive == truth)
        cases = formula.candidates.bindings(self._state, binding)
        return _combine((self.support(formula.body, case, truth) for case in cases), formula.universal == truth)

    def _literal(self, predicate: str, row: Row, truth: bool) -> Support | None:
        if predicate == "=":
            return () if (row[0] == row[1]) == truth else None
        if predicate in self._recursive:
            support = self._recursive[predicate].get(row)
            if truth:
                return support
            return tuple(self._refutations[predicate]) if support is None else None
        if predicate in self._domain.axioms:
            return self._by_axioms(predicate, row, truth)
        fact = (predicate, row)
        if (fact in self._state.facts) != truth:
            return None
        return (fact,) if fact in self._uncertain else ()

    def _by_axioms(self, predicate: str, row: Row, truth: bool) -> Support | None:
        axioms = self._domain.axioms[predicate]
        return _combine(
            (self.support(a.body, dict(zip(a.parameters, row, strict=True)), truth) for a in axioms), not truth
        )

    def _derive(self) -> None:
        for stratum in self._domain.strata:
            self._recursive.update({name: {} for name in stratum})
            self._refutations.update({name: [] for name in stratum})
            axioms = [(name, axiom) for name in stratum for axiom in self._domain.axioms[name]]
            pending = [(name, row) for name, axiom in axioms for row in axiom.candidates.rows(self._state)]
            while True:
                for name, row in pending:
                    if (support := self._by_axioms(name, row, True)) is not None:
                        self._recursive[name].setdefault(row, support)
                underived = [(name, row) for name, row in pending if row not in self._recursive[name]]
                if len(underived) == len(pending):
                    break
                pending = underived
            # A recursive fact is false only because all the underived ones are, so they share one support.
            reasons = [fact for name, row in pending for fact in self._by_axioms(name, row, False) or ()]
            self._refutations.update(dict.fromkeys(stratum, reasons))


def _combine(supports: Iterable[Support | None], conjunctive: bool) -> Support | None:
    if conjunctive:
        total: Support = ()
        for support in supports:
            if support is None:
                return None
            total += support
        return total
    best = None
    for support in supports:
        if support is not None and (best is None or len(support) < len(best)):
            best = support
            if not best:
                break
    return best
