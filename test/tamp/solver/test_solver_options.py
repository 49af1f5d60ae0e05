"""Upstream's options, and the problems that need lazy instantiation."""

import math
from typing import Any

import pytest

from eafg_tamp.solver import (
    SHARED_DEBUG,
    FunctionInfo,
    PartialInputs,
    PDDLProblem,
    PlanConstraints,
    StreamInfo,
    UnsupportedFeatureError,
    UnusedHintWarning,
    from_fn,
    instantiation,
    print_solution,
    solve,
    validate,
)

DOMAIN = """(define (domain roads)
  (:action drive :parameters (?r ?a ?b ?t) :precondition (and (Road ?r ?a ?b ?t) (At ?r ?a) (not (Shut ?t)))
    :effect (and (not (At ?r ?a)) (At ?r ?b) (increase (total-cost) 1))))"""
STREAMS = """(define (stream roads)
  (:stream road :inputs (?r ?a ?b) :domain (and (Car ?r) (Town ?a) (Town ?b)) :outputs (?t)
    :certified (Road ?r ?a ?b ?t)))"""


def roads(towns: int, exists: Any = lambda a, b: True) -> PDDLProblem:
    init = [("Car", "van"), ("At", "van", 0), *(("Town", town) for town in range(towns))]
    road = from_fn(lambda _, a, b: (f"{a}-{b}",) if exists(a, b) else None)
    return PDDLProblem(DOMAIN, {}, STREAMS, {"road": road}, init, ("At", "van", towns - 1))


def test_a_stream_between_any_two_of_many_values_gets_few_placeholders(monkeypatch: pytest.MonkeyPatch) -> None:
    made, original = [], instantiation.Assumption
    monkeypatch.setattr(instantiation, "Assumption", lambda *fields: made.append(fields) or original(*fields))
    solution = solve(roads(200))
    assert solution.plan == [("drive", ("van", 0, 199, "0-199"))] and len(made) == 1


def test_a_preplan_that_fails_does_not_hide_the_way_round() -> None:
    problem = roads(25, lambda a, b: (a, b) != (0, 24))
    solution = solve(problem)
    assert validate(problem, solution) is None and solution.cost == 2


def test_a_goal_out_of_reach_is_named_though_a_stream_was_waiting() -> None:
    failure = solve(roads(25)._replace(goal=("At", "van", "moon"))).failure
    assert failure and failure.facts == (("at", "van", "moon"),)


@pytest.mark.parametrize(
    ("options", "name"),
    [
        ({"algorithm": "focused"}, "focused"),
        ({"planner": "cea-wastar1"}, "cea-wastar1"),
        ({"success_cost": 0}, "success_cost"),
        ({"constraints": PlanConstraints(skeletons=[])}, "constraints"),
        ({"constraints": PlanConstraints(max_cost=3)}, "constraints"),
        ({"replan_actions": {"drive"}}, "replan_actions"),
        ({"max_tmie": None}, "max_tmie"),
        ({"stream_info": {"road": StreamInfo(opt_gen_fn=print)}}, "opt_gen_fn in the stream_info of road"),
        ({"stream_info": {"road": object()}}, "stream_info of road"),
    ],
)
def test_an_unsupported_option_is_refused_by_name(options: dict[str, Any], name: str) -> None:
    with pytest.raises(UnsupportedFeatureError, match=name):
        solve(roads(2), **options)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("planner", ["max-astar", "ff-astar", "ff-wastar3", "ff-eager"])
def test_options_that_are_off_or_followed_pass_in_silence(planner: str) -> None:
    off = {"constraints": PlanConstraints(), "hierarchy": [], "success_cost": math.inf, "debug": False}
    assert solve(roads(3), planner=planner, max_planner_time=10, **off).cost == 1


def test_hints_for_upstreams_search_are_named_in_a_warning() -> None:
    info = {"road": StreamInfo(p_success=0.5, opt_gen_fn=PartialInputs(unique=True))}
    with pytest.warns(UnusedHintWarning, match="effort_weight, p_success, opt_gen_fn"):
        assert solve(roads(2), effort_weight=1, stream_info=info).plan


def test_a_search_gives_up_at_max_planner_time() -> None:
    assert solve(roads(3), max_planner_time=0, max_iterations=5).plan is None


def test_opt_fn_prices_what_is_not_sampled_yet() -> None:
    domain = """(define (domain fare)
      (:action walk :parameters () :effect (and (There) (increase (total-cost) 5)))
      (:action ride :parameters (?c) :precondition (Cab ?c) :effect (and (There) (increase (total-cost) (Fare ?c)))))"""
    streams = "(define (stream fare) (:stream hail :outputs (?c) :certified (Cab ?c)) (:function (Fare ?c) (Cab ?c)))"
    problem = PDDLProblem(domain, {}, streams, {"hail": from_fn(lambda: ("cab",)), "fare": lambda _: 9}, [], ("There",))
    assert solve(problem).cost == 9
    assert solve(problem, stream_info={"Fare": FunctionInfo(opt_fn=lambda _: 8)}).cost == 5


def test_shared_debug_gives_one_value_for_all_inputs() -> None:
    problem = roads(3)._replace(stream_map=SHARED_DEBUG)
    facts = solve(problem, "incremental").evaluations
    assert len({fact[-1] for fact in facts if fact[0] == "road"}) == 1


def test_a_verbose_run_tells_each_call_and_a_solution_prints(capsys: pytest.CaptureFixture[str]) -> None:
    print_solution(solve(roads(2), verbose=True))
    assert capsys.readouterr() == (
        "A plan of length 1 and cost 1\n  1 drive van 0 1 0-1\n",
        "road('van', 0, 1) -> [('0-1',)]\n",
    )
