"""Sets of facts, and conjunctive queries over them.

Inside the solver an object is an integer, and a negative one is a placeholder for a value not yet sampled.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple

Row = tuple[int, ...]
Fact = tuple[str, Row]
Term = str | int
Pattern = tuple[str, tuple[Term, ...]]
Binding = Mapping[Term, int]

OBJECT = "(object)"
"""The relation of all objects, over which a variable ranges when no atom restricts it. No PDDL name looks like it."""


def substitute(terms: tuple[Term, ...], binding: Binding) -> Row:
    """Replace variables by their objects; constants stay."""
    return tuple(map(binding.get, terms, terms))  # type: ignore[arg-type]


def picker(positions: Sequence[int]) -> Callable[[Row], Row]:
    """A fast function from a row to the tuple of its items at `positions`."""
    if len(positions) > 1:
        return itemgetter(*positions)
    return itemgetter(slice(positions[0], positions[0] + 1) if positions else slice(0))


class _Lookup(NamedTuple):
    predicate: str
    known: tuple[int, ...]
    wanted: tuple[int, ...]
    repeated: tuple[tuple[int, int], ...]


class Relations:
    """A growing set of facts. It keeps their order, so that nothing depends on Python's hash seed."""

    def __init__(self, facts: Iterable[Fact] = ()) -> None:
        self.facts = dict.fromkeys(facts)
        self._rows: dict[str, list[Row]] = {}
        self._indexes: dict[_Lookup, tuple[int, dict[Row, list[Row]]]] = {}
        for predicate, row in self.facts:
            self._rows.setdefault(predicate, []).append(row)

    def __iter__(self) -> Iterator[Fact]:
        return iter(self.facts)

    def add(self, fact: Fact) -> bool:
        """Add `fact`, and say whether it is new."""
        if fact in self.facts:
            return False
        self.facts[fact] = None
        self._rows.setdefault(fact[0], []).append(fact[1])
        return True

    def rows(self, predicate: str) -> Sequence[Row]:
        """The arguments of every fact of `predicate`."""
        if predicate == OBJECT:
            return [(item,) for item in dict.fromkeys(item for _, row in self.facts for item in row)]
        return self._rows.get(predicate, ())

    def size(self, predicate: str) -> int:
        """A number that grows whenever `rows(predicate)` does."""
        return len(self.facts if predicate == OBJECT else self._rows.get(predicate, ()))

    def replace(self, predicate: str, rows: Iterable[Row]) -> None:
        """Make `rows` the only facts of `predicate`."""
        for row in self._rows.pop(predicate, ()):
            del self.facts[predicate, row]
        for lookup in [lookup for lookup in self._indexes if lookup.predicate == predicate]:
            del self._indexes[lookup]
        for row in rows:
            self.add((predicate, row))

    def index(self, lookup: _Lookup) -> dict[Row, list[Row]]:
        """A map from the known arguments of a predicate's facts to the wanted ones."""
        size = self.size(lookup.predicate)
        done, index = self._indexes.get(lookup) or (0, {})
        if done != size:
            if lookup.predicate == OBJECT:
                done, index = 0, {}
            known, wanted = picker(lookup.known), picker(lookup.wanted)
            for row in self.rows(lookup.predicate)[done:]:
                if not lookup.repeated or all(row[i] == row[j] for i, j in lookup.repeated):
                    index.setdefault(known(row), []).append(wanted(row))
            self._indexes[lookup] = (size, index)
        return index


class Join:
    """A compiled query: the values of `variables` that make every pattern a fact. Other variables are given."""

    def __init__(self, patterns: Iterable[Pattern], variables: Sequence[str]) -> None:
        pending = list(patterns)
        mentioned = dict.fromkeys(term for _, terms in pending for term in terms)
        pending += [(OBJECT, (variable,)) for variable in variables if variable not in mentioned]
        self.variables = tuple(variables)
        self.predicates = tuple(predicate for predicate, _ in pending)
        self._given = tuple(term for term in mentioned if term not in variables)
        self._steps: list[tuple[_Lookup, Callable[[Row], Row]]] = []
        columns = list(self._given)
        while pending:
            predicate, terms = pattern = max(pending, key=lambda pattern: _selectivity(pattern[1], columns))
            pending.remove(pattern)
            known = tuple(i for i, term in enumerate(terms) if term in columns)
            fresh = [(terms.index(term), i) for i, term in enumerate(terms) if term not in columns]
            wanted = tuple(i for first, i in fresh if first == i)
            repeated = tuple((first, i) for first, i in fresh if first != i)
            key = picker([columns.index(terms[i]) for i in known])
            self._steps.append((_Lookup(predicate, known, wanted, repeated), key))
            columns += [terms[i] for i in wanted]
        self._project = picker([columns.index(variable) for variable in variables])

    def rows(self, relations: Relations, given: Binding | None = None) -> list[Row]:
        """Every answer, as the values of `variables` in their order."""
        rows = [substitute(self._given, given or {})]
        for lookup, key in self._steps:
            matches = relations.index(lookup).get
            rows = [row + rest for row in rows for rest in matches(key(row), ())]
            if not rows:
                break
        return list(map(self._project, rows))

    def bindings(self, relations: Relations, given: Binding) -> Iterator[Binding]:
        """Every answer, as an extension of `given`."""
        for row in self.rows(relations, given):
            binding = dict(given)
            binding.update(zip(self.variables, row, strict=True))
            yield binding

    def stamp(self, relations: Relations) -> int:
        """A number that stays the same only while the answers do."""
        return sum(map(relations.size, self.predicates))


def _selectivity(terms: tuple[Term, ...], columns: list[Term]) -> tuple[bool, int, int]:
    known = sum(term in columns for term in terms)
    return known == len(terms), known, len(terms)
