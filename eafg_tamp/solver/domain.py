"""The domain file: actions and derived predicates."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from .errors import ProblemError, UnsupportedFeatureError
from .formulas import ALWAYS, Formula, Vocabulary, guards_of, literals_of, read_definition, read_fields, read_names
from .problem import TOTAL_COST
from .relations import Join, Pattern

Polarities = frozenset[tuple[str, bool]]


@dataclass(frozen=True, eq=False)
class Effect:
    """Adds or deletes `atom` for each answer of `candidates` that satisfies `condition`."""

    atom: Pattern
    adds: bool
    condition: Formula
    candidates: Join

    @property
    def plain(self) -> bool:
        """Whether the effect is neither conditional nor quantified."""
        return self.condition is ALWAYS and not self.candidates.variables


@dataclass(frozen=True, eq=False)
class Schema:
    """An action with parameters. It costs `fixed_cost` plus the values of `cost_terms`."""

    name: str
    parameters: tuple[str, ...]
    precondition: Formula
    effects: tuple[Effect, ...]
    fixed_cost: float
    cost_terms: tuple[Pattern, ...]
    source: Mapping[str, Any]
    """Its fields, as tokens."""


@dataclass(frozen=True, eq=False)
class Axiom:
    """One way for a derived predicate to hold."""

    parameters: tuple[str, ...]
    body: Formula
    candidates: Join


@dataclass(frozen=True, eq=False)
class Domain:
    """A parsed domain. Its constants are the objects 0, 1, ... in their order.

    `strata` holds the recursive derived predicates, in groups, each after those that it depends on.
    """

    vocabulary: Vocabulary
    actions: tuple[Schema, ...]
    axioms: Mapping[str, tuple[Axiom, ...]]
    fluents: frozenset[str]
    strata: tuple[tuple[str, ...], ...]
    polarities: Polarities

    def polarities_with(self, goal: Formula) -> Polarities:
        """Each predicate that an action or `goal` reads, with True if it may have to hold and False if to fail."""
        return self.polarities | _polarities([(goal, True)], self.axioms)


@lru_cache(maxsize=32)
def parse_domain(text: str, unit_costs: bool = False) -> Domain:
    """Read a domain. If none of its actions has a cost, each costs 1."""
    sections = read_definition(text)
    names = [name for section in sections if section[0] == ":constants" for name in read_names(section[1:])]
    derived = [_head(section) for section in sections if section[0] == ":derived"]
    constants = {name: index for index, name in enumerate(dict.fromkeys(names))}
    vocabulary = Vocabulary(constants, frozenset(name for name, _ in derived), {"=": 2})
    actions: list[Schema] = []
    axioms: dict[str, tuple[Axiom, ...]] = {}
    for section in sections:
        match section:
            case [":action", str(name), *fields]:
                actions.append(read_action(name, fields, vocabulary))
            case [":derived", _, expression]:
                name, parameters = _head(section)
                vocabulary.declare(name, len(parameters))
                body = vocabulary.formula(expression, parameters)
                axiom = Axiom(parameters, body, Join(guards_of(body, vocabulary.derived), parameters))
                axioms[name] = (*axioms.get(name, ()), axiom)
            case [":predicates", *declarations]:
                for declaration in declarations:
                    name, parameters = _head([":predicates", declaration])
                    vocabulary.declare(name, len(parameters))
            case [":requirements" | ":constants" | ":functions", *_] | [":types"]:
                pass
            case [":action" | ":derived" as keyword, *_]:
                raise ProblemError(f"malformed {keyword}: {section[1:2]}")
            case _:
                raise UnsupportedFeatureError(f"{section[0]} in a domain")
    if len({action.name for action in actions}) < len(actions):
        raise ProblemError("two actions have the same name")
    if unit_costs or not any(action.fixed_cost or action.cost_terms for action in actions):
        actions = [replace(action, fixed_cost=1.0, cost_terms=()) for action in actions]
    effects = [effect for action in actions for effect in action.effects]
    fluents = frozenset(effect.atom[0] for effect in effects)
    if clash := sorted(fluents & axioms.keys()):
        raise ProblemError(f"an action changes the derived predicate {clash[0]}")
    conditions = [(action.precondition, True) for action in actions]
    conditions += [(effect.condition, truth) for effect in effects for truth in (True, False)]
    return Domain(vocabulary, tuple(actions), axioms, fluents, _strata(axioms), _polarities(conditions, axioms))


def _head(section: list[Any]) -> tuple[str, tuple[str, ...]]:
    match section:
        case [_, [str(name), *parameters], *_]:
            return name, read_names(parameters)
    raise ProblemError(f"malformed {section[0]}: {section[1:2]}")


def read_action(name: str, items: list[Any], vocabulary: Vocabulary) -> Schema:
    """Read the fields of an `:action`."""
    fields = read_fields(items, (":parameters", ":precondition", ":effect"), f"action {name}")
    parameters = read_names(fields.get(":parameters", []))
    effects, fixed_cost, cost_terms = [], 0.0, []
    for leaf, variables, conditions in _effect_leaves(fields.get(":effect", []), (), ()):
        scope = (*parameters, *variables)
        match leaf:
            case ["increase", target, amount] if target == [TOTAL_COST]:
                if variables or conditions:
                    raise UnsupportedFeatureError(f"a cost under when or forall, in action {name}")
                if isinstance(amount, list):
                    cost_terms.append(vocabulary.atom(amount, scope))
                elif amount.replace(".", "", 1).isdecimal():
                    fixed_cost += float(amount)
                else:
                    raise ProblemError(
                        f"the cost of action {name} must be a function or a number of at least 0, not {amount}"
                    )
            case ["increase" | "decrease" | "assign" | "scale-up" | "scale-down" as operation, [*_], _]:
                raise UnsupportedFeatureError(f"numeric fluents ({operation} in action {name})")
            case _:
                adds = leaf[0] != "not"
                condition = vocabulary.formula(["and", *conditions], scope) if conditions else ALWAYS
                candidates = Join(guards_of(condition, vocabulary.derived), variables)
                effects.append(Effect(vocabulary.atom(leaf if adds else leaf[-1], scope), adds, condition, candidates))
    precondition = vocabulary.formula(fields.get(":precondition", []), parameters)
    return Schema(name, parameters, precondition, tuple(effects), fixed_cost, tuple(cost_terms), fields)


def _effect_leaves(
    expression: Any, variables: tuple[str, ...], conditions: tuple[Any, ...]
) -> Iterator[tuple[Any, tuple[str, ...], tuple[Any, ...]]]:
    match expression:
        case []:
            return
        case ["and", *parts]:
            for part in parts:
                yield from _effect_leaves(part, variables, conditions)
        case ["forall", names, inner]:
            yield from _effect_leaves(inner, (*variables, *read_names(names)), conditions)
        case ["when", condition, inner]:
            yield from _effect_leaves(inner, variables, (*conditions, condition))
        case _:
            yield expression, variables, conditions


def _polarities(conditions: Iterable[tuple[Formula, bool]], axioms: Mapping[str, tuple[Axiom, ...]]) -> Polarities:
    found: set[tuple[str, bool]] = set()
    pending = list(conditions)
    while pending:
        formula, truth = pending.pop()
        for literal in literals_of(formula):
            use = (literal.predicate, literal.positive == truth)
            if use not in found:
                found.add(use)
                pending += [(axiom.body, use[1]) for axiom in axioms.get(literal.predicate, ())]
    return frozenset(found)


def _strata(axioms: Mapping[str, tuple[Axiom, ...]]) -> tuple[tuple[str, ...], ...]:
    below = {}
    for name, definitions in axioms.items():
        uses = _polarities([(axiom.body, True) for axiom in definitions], axioms)
        if (name, False) in uses:
            raise ProblemError(f"the derived predicate {name} depends on its own negation")
        below[name] = {predicate for predicate, _ in uses if predicate in axioms}
    recursive = sorted((name for name in axioms if name in below[name]), key=lambda name: len(below[name]))
    groups = (tuple(other for other in recursive if below[other] == below[name]) for name in recursive)
    return tuple(dict.fromkeys(groups))
