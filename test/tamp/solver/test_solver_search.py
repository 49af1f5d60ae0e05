"""The in-process search on random classical problems, against Fast Downward and the validator."""

import random
from collections.abc import Iterator, Sequence
from itertools import count, islice
from typing import Any

import pytest

from eafg_tamp.solver import (
    And,
    BestFirstSearch,
    Equal,
    Exists,
    FastDownward,
    ForAll,
    Imply,
    Not,
    PDDLProblem,
    Solution,
    solve,
    validate,
)

OBJECTS = ["a", "b", "c"]
FLUENTS = {"on": 1, "lit": 0, "edge": 2}
STATICS = {"red": 1, "near": 2}
DERIVED = {"odd": 1, "path": 2}


def random_problem(seed: int) -> PDDLProblem:
    rng = random.Random(seed)

    def atom(arities: dict[str, int], scope: Sequence[str]) -> str:
        name = rng.choice(list(arities))
        return f"({name} {' '.join(rng.choices([*scope, *scope, 'a'], k=arities[name]))})"

    def condition(scope: Sequence[str], depth: int, arities: dict[str, int]) -> str:
        kind = rng.choice(["atom", "atom", "not", "and", "or", "imply", "exists", "forall"][: 8 if depth else 3])
        if kind in ("atom", "not"):
            return atom(arities, scope) if kind == "atom" else f"(not {atom(arities, scope)})"
        if kind in ("exists", "forall"):
            return f"({kind} (?z{depth}) {condition([*scope, f'?z{depth}'], depth - 1, arities)})"
        return f"({kind} {condition(scope, depth - 1, arities)} {condition(scope, depth - 1, arities)})"

    def effect(scope: Sequence[str]) -> str:
        quantified = rng.random() < 0.15
        scope = [*scope, "?e"] if quantified else scope
        text = atom(FLUENTS, scope) if rng.random() < 0.6 else f"(not {atom(FLUENTS, scope)})"
        text = f"(when {condition(scope, 1, everything)} {text})" if rng.random() < 0.3 else text
        return f"(forall (?e) {text})" if quantified else text

    everything = FLUENTS | STATICS | DERIVED | {"=": 2}
    scope = ["?x", "?y"]
    actions = [
        f"""(:action act{index} :parameters (?x ?y) :precondition {condition(scope, 2, everything)}
              :effect (and {effect(scope)} {effect(scope)} {effect(scope)}
              (increase (total-cost) {rng.choice(["1", "2", "(toll ?x)"])})))"""
        for index in range(5)
    ]
    domain = f"""(define (domain random) (:constants a) {" ".join(actions)}
        (:derived (odd ?x) {condition(["?x"], 2, FLUENTS | STATICS)})
        (:derived (path ?x ?y) (edge ?x ?y))
        (:derived (path ?x ?y) (exists (?m) (and (edge ?x ?m) (path ?m ?y)))))"""

    def fact(arities: dict[str, int]) -> tuple[Any, ...]:
        name = rng.choice(list(arities))
        return (name, *rng.choices(OBJECTS, k=arities[name]))

    init = [fact(FLUENTS | STATICS) for _ in range(8)] + [("thing", name) for name in OBJECTS]
    init += [Equal(("toll", name), rng.randint(0, 4)) for name in OBJECTS[:2]]
    goal = And(fact(FLUENTS), fact(FLUENTS), fact(DERIVED) if rng.random() < 0.5 else Not(fact(FLUENTS | DERIVED)))
    return PDDLProblem(domain, {"a": "a"}, None, {}, init, goal)


def settled_problems() -> Iterator[tuple[PDDLProblem, Solution]]:
    """Random problems with their cheapest plans, leaving out those that take long to search exhaustively."""
    for problem in map(random_problem, count()):
        best = solve(problem, search=BestFirstSearch(optimal=True), max_states=150)
        if best.failure is None or best.failure.kind != "budget":
            yield problem, best


def test_least_costs_agree_with_fast_downward() -> None:
    solvable = (case for case in settled_problems() if len(case[1].plan or []) >= 2)
    for problem, best in islice(solvable, 12):
        oracle = solve(problem, search=FastDownward(optimal=True))
        assert (oracle.cost, validate(problem, oracle)) == (best.cost, None)


def test_fast_downward_finds_no_plan_where_the_search_finds_none() -> None:
    unsolvable = (problem for problem, best in settled_problems() if best.plan is None and best.statistics.searches)
    for problem in islice(unsolvable, 6):
        assert solve(problem, search=FastDownward()).plan is None


def test_the_heuristic_search_solves_what_the_exhaustive_one_does() -> None:
    for problem, best in islice(settled_problems(), 100):
        quick = solve(problem)
        assert (quick.plan is None) == (best.plan is None)
        if quick.plan is not None:
            assert (validate(problem, quick), validate(problem, best)) == (None, None)
            assert quick.cost >= best.cost


LAMPS = """(define (domain lamps)
  (:action switch :parameters (?l) :precondition (Lamp ?l) :effect (Lit ?l)))"""


@pytest.mark.parametrize("search", [BestFirstSearch(), FastDownward()])
def test_quantified_goals_over_awkward_strings(search: BestFirstSearch | FastDownward) -> None:
    names = ["a) (b", "?l", "A", "a", "; é"]
    init = [("LAMP", name) for name in names] + [("wanted (really)", name) for name in names[:3]]
    goal = And(
        ForAll(["?x"], Imply(("wanted (really)", "?x"), ("lit", "?x"))),
        Exists(["?x"], And(("Lit", "?x"), Equal("?x", "; é"))),
    )
    problem = PDDLProblem(LAMPS, {}, None, {}, init, goal)
    solution = solve(problem, search=search)
    assert sorted(action.args[0] for action in solution.plan or []) == ["; é", "?l", "A", "a) (b"]
    assert validate(problem, solution) is None


@pytest.mark.parametrize("search", [BestFirstSearch(), FastDownward()])
def test_a_search_can_be_cancelled(search: BestFirstSearch | FastDownward) -> None:
    polls = iter(range(100))
    problem = PDDLProblem(LAMPS, {}, None, {}, [("Lamp", n) for n in range(9)], And(*(("Lit", n) for n in range(9))))
    failure = solve(problem, search=search, cancelled=lambda: next(polls) >= 2).failure
    assert failure is not None
    assert (failure.kind, failure.limit) == ("budget", "cancelled")
