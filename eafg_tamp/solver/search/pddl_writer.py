"""A task as PDDL text for another planner. Every name in it is made up here, so no user's string can break it."""

import math
from collections.abc import Iterable

from ..domain import Effect, Schema
from ..formulas import Formula, Junction, Literal
from ..relations import Row, Term, substitute
from .reachability import factorise
from .task import Step, Task

_DEAREST = 100_000
"""Planners want integer costs: the dearest action gets this one."""


class PddlWriter:
    """`domain` and `problem` are the texts; `step` reads a line of the plan."""

    def __init__(self, task: Task) -> None:
        self._task = task
        self._predicates: dict[str, str] = {}
        self._arities: dict[str, int] = {}
        self._variables: dict[str, str] = {}
        self._objects = list(dict.fromkeys(item for _, row in task.facts for item in row))
        self._object_names = {item: f"o{index}" for index, item in enumerate(self._objects)}
        self._vetoed = dict.fromkeys(predicate for predicate, _ in task.vetoes)
        self._init: list[str] = []
        costs = [self._costs(schema) for schema in task.domain.actions]
        scale = _DEAREST / (max((cost for _, table in costs for cost in table.values()), default=0) or 1)
        sections = [self._action(index, *costs[index], scale) for index in range(len(costs))]
        for name, axioms in task.domain.axioms.items():
            sections += [f"(:derived {self._atom(name, a.parameters)} {self._formula(a.body)})" for a in axioms]
        sections += self._veto_axioms()
        goal = self._formula(task.goal)
        self._init += [self._atom(name, row) for name, row in task.facts if name in self._predicates]
        predicates = " ".join(f"({name} {_parameters(arity)})" for name, arity in self._arities.items())
        functions = " ".join(f"(c{index} {_parameters(len(names))})" for index, (names, _) in enumerate(costs))
        self.domain = "\n".join(
            [
                "(define (domain d) (:requirements :adl :derived-predicates :action-costs)",
                f"(:constants {' '.join(self._object_names.values())})",
                f"(:predicates {predicates}) (:functions (total-cost) {functions})",
                *sections,
                ")",
            ]
        )
        init = "\n".join(self._init)
        self.problem = f"(define (problem p) (:domain d) (:init {init}) (:goal {goal}) (:metric minimize (total-cost)))"

    def step(self, line: str) -> Step:
        """Read `(a3 o1 o7)`."""
        action, *arguments = line.strip("() ").split()
        return Step(self._task.domain.actions[int(action[1:])], tuple(self._objects[int(o[1:])] for o in arguments))

    def _terms(self, terms: Iterable[Term]) -> str:
        return " ".join(
            self._variables.setdefault(t, f"?v{len(self._variables)}") if isinstance(t, str) else self._object_names[t]
            for t in terms
        )

    def _atom(self, predicate: str, terms: tuple[Term, ...]) -> str:
        name = predicate
        if predicate != "=":
            name = self._predicates.setdefault(predicate, f"p{len(self._predicates)}")
            self._arities[name] = len(terms)
        return f"({name} {self._terms(terms)})"

    def _formula(self, formula: Formula) -> str:
        if isinstance(formula, Literal):
            atom = self._atom(formula.predicate, formula.terms)
            if formula.predicate in self._vetoed:
                atom = f"(and {atom} (not {self._atom(f'vetoed {formula.predicate}', formula.terms)}))"
            return atom if formula.positive else f"(not {atom})"
        if isinstance(formula, Junction):
            return f"({'and' if formula.conjunctive else 'or'} {' '.join(map(self._formula, formula.parts))})"
        variables = self._terms(formula.candidates.variables)
        return f"({'forall' if formula.universal else 'exists'} ({variables}) {self._formula(formula.body)})"

    def _costs(self, schema: Schema) -> tuple[tuple[str, ...], dict[Row, float]]:
        """The parameters on which an action's cost depends, and the cost wherever it is defined."""
        names = tuple(name for name in schema.parameters if any(name in terms for _, terms in schema.cost_terms))
        table = {}
        for binding in factorise(schema, self._task.domain)[0].candidates.bindings(self._task.reachable, {}):
            terms = ((name, substitute(terms, binding)) for name, terms in schema.cost_terms)
            if (cost := schema.fixed_cost + sum(map(self._task.cost, terms))) < math.inf:
                table[substitute(names, binding)] = cost
        return names, table

    def _action(self, index: int, names: tuple[str, ...], costs: dict[Row, float], scale: float) -> str:
        schema, priced = self._task.domain.actions[index], f"priced {index}"
        for row, cost in costs.items():
            self._init += [self._atom(priced, row), f"(= (c{index} {self._terms(row)}) {round(cost * scale) + 1})"]
        effects = " ".join(map(self._effect, schema.effects))
        return (
            f"(:action a{index} :parameters ({self._terms(schema.parameters)})"
            f" :precondition (and {self._atom(priced, names)} {self._formula(schema.precondition)})"
            f" :effect (and {effects} (increase (total-cost) (c{index} {self._terms(names)}))))"
        )

    def _effect(self, effect: Effect) -> str:
        text = self._atom(*effect.atom) if effect.adds else f"(not {self._atom(*effect.atom)})"
        if not effect.plain:
            text = f"(when {self._formula(effect.condition)} {text})"
        variables = effect.candidates.variables
        return f"(forall ({self._terms(variables)}) {text})" if variables else text

    def _veto_axioms(self) -> list[str]:
        axioms: list[str] = []
        for (predicate, row), vetoes in self._task.vetoes.items():
            names = tuple(f"?{index}" for index in range(len(row)))
            for veto in vetoes:
                others = [(name, other) for name in veto.predicates for other in self._task.reachable.rows(name)]
                parts = [self._atom("=", pair) for pair in zip(names, row, strict=True)]
                # A fact about an object that is not in this task never holds.
                known = all(item in self._object_names for _, held in veto.facts for item in held)
                parts += [self._atom(*fact) for fact in veto.facts] if known else ["(or)"]
                parts += [f"(not {self._atom(*fact)})" for fact in others if fact not in veto.facts]
                axioms.append(f"(:derived {self._atom(f'vetoed {predicate}', names)} (and {' '.join(parts)}))")
        return axioms


def _parameters(count: int) -> str:
    return " ".join(f"?x{index}" for index in range(count))
