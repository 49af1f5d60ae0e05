"""Upstream's solver under our planner."""

import json
import os

import pytest

import eafg
from eafg.cli import main
from eafg_tamp.solver import And, Not, PDDLProblem, from_gen_fn
from eafg_tamp.upstream import Upstream

DOMAIN = """(define (domain shelf) (:predicates (At ?p) (Spot ?p) (Held))
  (:action take :parameters (?p) :precondition (and (Spot ?p) (At ?p)) :effect (and (Held) (not (At ?p))))
  (:action put :parameters (?p) :precondition (and (Spot ?p) (Held)) :effect (and (At ?p) (not (Held)))))"""
STREAMS = "(define (stream shelf) (:stream spot :outputs (?p) :certified (Spot ?p)))"


def shelf(spots) -> PDDLProblem:
    goal = And(Not(("Held",)), Not(("At", "left")))
    return PDDLProblem(DOMAIN, {}, STREAMS, {"spot": from_gen_fn(spots)}, [("Spot", "left"), ("At", "left")], goal)


def fruitless():
    while True:
        yield None


def test_a_negated_goal_is_solved_without_a_word_or_a_file(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    solution = Upstream()(shelf(lambda: [("right",)]))
    assert solution.plan == [("take", ("left",)), ("put", ("right",))]
    assert capfd.readouterr().out == "" and os.listdir() == [] and os.getcwd() == str(tmp_path)


@pytest.mark.parametrize(
    ("limits", "limit", "calls"),
    [({"max_evaluations": 7}, "max_evaluations", 7), ({"cancelled": lambda: True}, "cancelled", 0)],
)
def test_it_stops_at_our_limits(limits, limit, calls):
    failure = Upstream()(shelf(fruitless), **limits).failure
    assert (failure.limit, failure.calls, failure.failures) == (limit, {"spot": calls}, {"spot": calls})


def test_it_cooks_the_soup(tmp_path):
    result = eafg.run("make chicken soup", solver="pddlstream", out=tmp_path)
    assert result.outcome == "completed" and result.truth.collisions == 0
    assert {"in(chicken_leg, pot)", "filled(pot)", "heated(pot)"} <= set(result.truth.facts)


def test_the_benchmark_sets_it_beside_ours(capfd):
    assert main(["bench", "--problems", "open", "discrete_tamp", "--seeds", "1", "--json"]) == 0
    parts = json.loads(capfd.readouterr().out)["parts"]
    assert list(parts) == ["stack", "solver", "examples", "growth"]
    assert [row["contender"] for row in parts["stack"]["rows"]] == ["ours", "usual"]
    assert all(trial["solved"] for part in parts.values() for trial in part["trials"])
