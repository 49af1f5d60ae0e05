"""What the solver refuses, and what the validator catches."""

from typing import Any

import pytest

from eafg_tamp.solver import (
    Action,
    Equal,
    Not,
    PDDLProblem,
    ProblemError,
    UnsupportedFeatureError,
    from_fn,
    solve,
    validate,
)

DOMAIN = """(define (domain door) (:constants home) ; a comment (
  (:action unlock :parameters (?k) :precondition (Key ?k) :effect (and (Open) (increase (total-cost) 2)))
  (:action enter :parameters () :precondition (Open) :effect (and (In home) (increase (total-cost) 0.5))))"""
STREAMS = "(define (stream door) (:stream cut :outputs (?k) :certified (Key ?k)))"
PROBLEM = PDDLProblem(DOMAIN, {"HOME": (1, 2)}, STREAMS, {"Cut": from_fn(lambda: ("k",))}, [], ("In", (1, 2)))


def edited(old: str, new: str) -> PDDLProblem:
    assert old in DOMAIN + STREAMS
    return PROBLEM._replace(domain_pddl=DOMAIN.replace(old, new), stream_pddl=STREAMS.replace(old, new))


def test_a_solution_is_a_triple_of_the_users_values() -> None:
    solution = solve(PROBLEM, verbose=False)
    assert solution.failure is None
    assert solution == ([Action("unlock", ("k",)), Action("enter", ())], 2.5, [("key", "k")])


def test_a_goal_that_holds_has_the_empty_plan() -> None:
    assert solve(PROBLEM._replace(goal=Not(("Open",))))[:2] == ([], 0)


@pytest.mark.parametrize(
    ("problem", "name"),
    [
        (edited("(:action enter", "(:durative-action enter"), ":durative-action"),
        (edited(":parameters (?k)", ":parameters (?k - key)"), ":typing"),
        (edited("(:constants home)", "(:types key)"), ":types"),
        (edited("(increase (total-cost) 2)", "(decrease (fuel) 2)"), "numeric fluents"),
        (edited("(increase (total-cost) 2)", "(when (Open) (increase (total-cost) 2))"), "cost under when"),
        (edited(":precondition (Open)", ":precondition (> (fuel) 2)"), ">"),
        (edited("(:stream cut", "(:optimizer cut"), ":optimizer"),
        (edited(":outputs", ":effort 1 :outputs"), ":effort"),
        (edited(":certified (Key ?k)", ":certified (not (Key ?k))"), "not"),
        (PROBLEM._replace(init=[Not(("Open",))]), "init"),
    ],
)
def test_an_unsupported_feature_is_refused_by_name(problem: PDDLProblem, name: str) -> None:
    with pytest.raises(UnsupportedFeatureError) as caught:
        solve(problem)
    assert name in caught.value.feature


@pytest.mark.parametrize(
    ("problem", "message"),
    [
        (edited("(In home)", "(In home"), "unbalanced"),
        (edited("(In home)", "(In ?where)"), "neither a parameter nor a constant"),
        (edited(":certified (Key ?k)", ":certified (Key ?k ?k)"), "key takes 1 arguments"),
        (edited(":certified (Key ?k)", ":certified (In ?k)"), "not static"),
        (edited(":outputs", ":inputs (?x) :outputs"), "not in its domain"),
        (edited("(:constants home)", "(:constants home) (:derived (Odd) (not (Odd)))"), "its own negation"),
        (PROBLEM._replace(constant_map={}), "home is not in constant_map"),
        (PROBLEM._replace(stream_map={}), "no callable for cut"),
        (PROBLEM._replace(stream_map={"cut": from_fn(lambda: (1, 2))}), "tuples of 1 values"),
        (PROBLEM._replace(stream_map={"cut": lambda: 1}), "from_fn"),
        (PROBLEM._replace(init=[("Key",)]), "key takes 1 arguments"),
        (PROBLEM._replace(init=[Equal(("Fee",), -1)]), "at least 0"),
    ],
)
def test_a_malformed_problem_is_explained(problem: PDDLProblem, message: str) -> None:
    with pytest.raises(ProblemError, match=message):
        solve(problem)


UNLOCK, ENTER, KEY = ("unlock", ("k",)), ("enter", ()), ("key", "k")


@pytest.mark.parametrize(
    ("solution", "complaint"),
    [
        ((None, 0, []), "no plan"),
        (([ENTER, UNLOCK], 2.5, [KEY]), "step 1: the precondition of enter"),
        (([UNLOCK, ENTER], 2.5, []), "step 1: the precondition of unlock"),
        (([ENTER], 0.5, [("open",)]), "step 1: the precondition of enter"),
        (([UNLOCK], 2, [KEY]), "the goal"),
        (([UNLOCK, ENTER], 2, [KEY]), "costs 2.5"),
        (([("unlock", ())], 2, [KEY]), "no action unlock with 0"),
    ],
)
def test_the_validator_catches_a_bad_plan(solution: tuple[Any, ...], complaint: str) -> None:
    assert complaint in (validate(PROBLEM, solution) or "")


class Chance:
    """Its `==` expects its own class, and it hashes like its number."""

    def __init__(self, p):
        self.p = p

    def __hash__(self):
        return hash(self.p)

    def __eq__(self, other):
        return self.p == other.p


LINKS = """(define (domain links) (:predicates (Link ?a ?b) (At ?a) (Done))
  (:action go :parameters (?a) :effect (Done)
    :precondition (and (At ?a) (exists (?x ?y) (and (Link ?a ?x) (Link ?x ?y) (not (= ?a ?x)))))))"""


@pytest.mark.parametrize("start", ["shelf", 0.5, (0.5,), None])
@pytest.mark.parametrize("order", [1, -1])
def test_a_value_whose_equality_expects_its_own_class_is_solved_for_and_validated(start, order):
    init = [("At", start), ("Link", start, Chance(0.5)), ("Link", Chance(0.5), Chance(0.9))]
    problem = PDDLProblem(LINKS, {}, None, {}, init[::order], ("Done",))
    solution = solve(problem)
    assert [(name, *arguments) for name, arguments in solution[0]] == [("go", start)]
    assert validate(problem, solution) is None
    broken = problem._replace(init=[*init[:2], ("Link", Chance(0.7), Chance(0.9))])
    assert validate(broken, solution) == "step 1: the precondition of go does not hold"
