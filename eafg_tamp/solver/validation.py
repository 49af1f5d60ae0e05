"""Checks a plan against the PDDL text. With its own reader and evaluator, it shares no fault with the solver."""

import math
import re
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .problem import PDDLProblem

_Scope = dict[str, Hashable]
_Atom = tuple[Any, ...]


@dataclass(frozen=True)
class _Value:
    """A goal's value, which a token could otherwise be taken for."""

    key: Hashable


def validate(problem: PDDLProblem, solution: Sequence[Any], *, unit_costs: bool = False) -> str | None:
    """What is wrong with a `(plan, cost, evaluations)`, or None if it is valid and costs what it says.

    Of the evaluations, only function values and the predicates that streams certify are believed. Whether a stream
    told the truth is not checked.
    """
    plan, claimed, evaluations = solution
    if plan is None:
        return "there is no plan"
    world = _World(problem, evaluations, [value for _, arguments in plan for value in arguments])
    priced = not unit_costs and any("increase" in _tokens(action) for action in world.actions.values())
    total = 0.0
    for number, (name, arguments) in enumerate(plan, 1):
        fields = dict(zip(world.actions.get(name, [])[::2], world.actions.get(name, [])[1::2], strict=True))
        parameters = _variables(fields.get(":parameters", []))
        if name not in world.actions or len(parameters) != len(arguments):
            return f"step {number}: the domain has no action {name} with {len(arguments)} parameters"
        scope = dict(zip(parameters, map(_key, arguments), strict=True))
        if not world.truth(fields.get(":precondition", []), scope):
            return f"step {number}: the precondition of {name} does not hold"
        cost = world.apply(fields.get(":effect", []), scope)
        total += cost if priced else 1
    if not world.truth(world.goal, {}):
        return "the goal does not hold at the end"
    if not math.isclose(total, claimed, abs_tol=1e-9):
        return f"the plan costs {total}, not {claimed}"
    return None


class _Hashed:
    """Compares as a dict's key does, hash first, since a user's `==` may expect its own class."""

    def __init__(self, value: Hashable) -> None:
        self._value, self._hash = value, hash(value)

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, _Hashed) or self._hash != other._hash:
            return False
        try:
            return self._value is other._value or bool(self._value == other._value)
        except (AttributeError, TypeError):
            return False


def _key(value: Any) -> Hashable:
    try:
        return _Hashed(value)
    except TypeError:
        return ("identity", id(value))


def _atom(fact: Sequence[Any]) -> _Atom:
    return (fact[0].lower(), *map(_key, fact[1:]))


def _read(text: str) -> list[Any]:
    def items(tokens: Iterator[str]) -> list[Any]:
        return [items(tokens) if token == "(" else token for token in iter(lambda: next(tokens, ")"), ")")]

    spaced = re.sub(r"([()])", r" \1 ", re.sub(r";[^\n]*", " ", text))
    return list(items(iter(spaced.lower().split()))[0][2:])


def _tokens(tree: Any) -> list[Any]:
    return [token for branch in tree for token in _tokens(branch)] if isinstance(tree, list) else [tree]


def _variables(tokens: Iterable[str]) -> list[str]:
    return [token for token in tokens if token not in ("-", "object")]


class _World:
    def __init__(self, problem: PDDLProblem, evaluations: Iterable[Sequence[Any]], used: Iterable[Any]) -> None:
        domain = _read(problem.domain_pddl)
        self.actions = {section[1]: section[2:] for section in domain if section[0] == ":action"}
        self._axioms = [section[1:] for section in domain if section[0] == ":derived"]
        self._constants = {name.lower(): _key(value) for name, value in problem.constant_map.items()}
        self.goal = self._goal(problem.goal, ())
        self._facts: dict[str, set[_Atom]] = {}
        self._functions: dict[_Atom, float] = {}
        believed = _certifiable(problem) | {"="}
        for fact in [*(fact for fact in evaluations if fact[0].lower() in believed), *problem.init]:
            if fact[0] == "=":
                self._functions[_atom(fact[1])] = fact[2]
            else:
                self._facts.setdefault(fact[0].lower(), set()).add(_atom(fact))
        self._objects = {key for atoms in self._facts.values() for atom in atoms for key in atom[1:]}
        self._objects.update(self._constants.values(), map(_key, used))
        self._objects.update(token.key for token in _tokens(self.goal) if isinstance(token, _Value))
        self._deriving: list[_Atom] = []

    def _goal(self, goal: Sequence[Any], bound: tuple[str, ...]) -> list[Any]:
        head = goal[0].lower()
        if head in ("and", "or", "not", "imply"):
            return [head, *(self._goal(part, bound) for part in goal[1:])]
        if head in ("exists", "forall"):
            return [head, list(goal[1]), self._goal(goal[2], (*bound, *goal[1]))]
        return [head, *(item if isinstance(item, str) and item in bound else _Value(_key(item)) for item in goal[1:])]

    def _ground(self, atom: list[Any], scope: _Scope) -> _Atom:
        """None stands for a variable that has no value yet."""
        keys = (t.key if isinstance(t, _Value) else scope[t] if t in scope else self._constants[t] for t in atom[1:])
        return (atom[0], *keys)

    def truth(self, formula: list[Any], scope: _Scope) -> bool | None:
        """None if it depends on a variable that has no value yet."""
        match formula:
            case []:
                return True
            case ["not", inner]:
                value = self.truth(inner, scope)
                return None if value is None else not value
            case ["imply", premise, conclusion]:
                return self.truth(["or", ["not", premise], conclusion], scope)
            case ["and" | "or" as connective, *parts]:
                decisive, unknown = connective == "or", False
                for part in parts:
                    if (value := self.truth(part, scope)) is decisive:
                        return decisive
                    unknown |= value is None
                return None if unknown else not decisive
            case ["forall", names, body]:
                return self.truth(["not", ["exists", names, ["not", body]]], scope)
            case ["exists", names, body]:
                return None if None in scope.values() else any(True for _ in self._witnesses(names, body, scope))
        return self._holds(self._ground(formula, scope))

    def _witnesses(self, names: list[str], body: list[Any], scope: _Scope) -> Iterator[_Scope]:
        names = _variables(names)
        if self.truth(body, {**scope, **dict.fromkeys(names)}) is False:
            return
        if not names:
            yield scope
            return
        for key in self._objects:
            yield from self._witnesses(names[1:], body, {**scope, names[0]: key})

    def _holds(self, atom: _Atom) -> bool | None:
        axioms = [(head, body) for head, body in self._axioms if head[0] == atom[0]]
        facts = self._facts.get(atom[0], ())
        if None in atom:
            matches = (all(want in (None, have) for want, have in zip(atom, fact, strict=True)) for fact in facts)
            return None if axioms or atom[0] == "=" or any(matches) else False
        if atom[0] == "=":
            return bool(atom[1] == atom[2])
        if not axioms:
            return atom in facts
        # A proof never needs its own conclusion.
        if atom in self._deriving:
            return False
        self._deriving.append(atom)
        value = any(self.truth(body, dict(zip(_variables(head[1:]), atom[1:], strict=True))) for head, body in axioms)
        self._deriving.pop()
        return value

    def apply(self, effect: list[Any], scope: _Scope) -> float:
        """Change the state, and return the cost."""
        outcomes = list(self._outcomes(effect, scope))
        for kind, atom in outcomes:
            if kind == "delete":
                self._facts.get(atom[0], set()).discard(atom)
        for kind, atom in outcomes:
            if kind == "add":
                self._facts.setdefault(atom[0], set()).add(atom)
        return sum(amount for kind, amount in outcomes if kind == "pay")

    def _outcomes(self, effect: list[Any], scope: _Scope) -> Iterator[tuple[str, Any]]:
        match effect:
            case []:
                pass
            case ["and", *parts]:
                for part in parts:
                    yield from self._outcomes(part, scope)
            case ["when", condition, inner]:
                if self.truth(condition, scope):
                    yield from self._outcomes(inner, scope)
            case ["forall", names, inner]:
                for case in self._witnesses(names, inner[1] if inner[:1] == ["when"] else [], scope):
                    yield from self._outcomes(inner, case)
            case ["increase", _, str(number)]:
                yield "pay", float(number)
            case ["increase", _, term]:
                yield "pay", self._functions.get(self._ground(term, scope), math.inf)
            case ["not", atom]:
                yield "delete", self._ground(atom, scope)
            case _:
                yield "add", self._ground(effect, scope)


def _certifiable(problem: PDDLProblem) -> set[str]:
    texts = [problem.stream_pddl] if isinstance(problem.stream_pddl, str) else problem.stream_pddl or []
    names: set[str] = set()
    for section in (section for text in texts for section in _read(text)):
        if section[0] == ":predicate":
            names.add(section[1][0])
        for index, item in enumerate(section):
            if item in (":certified", ":cert"):
                names.update(_tokens(section[index + 1]))
    return names
