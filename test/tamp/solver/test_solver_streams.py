"""Stream semantics, backtracking and limits, on small problems."""

import random
from collections.abc import Callable, Iterator
from itertools import count, product
from typing import Any, Literal

import numpy as np
import pytest

from eafg_tamp.solver import (
    DEBUG,
    And,
    Failure,
    PDDLProblem,
    from_fn,
    from_gen_fn,
    from_list_fn,
    from_list_gen_fn,
    from_test,
    solve,
    validate,
)

Algorithm = Literal["adaptive", "incremental"]
both = pytest.mark.parametrize("algorithm", ["adaptive", "incremental"])


def arguments_of(problem: PDDLProblem, algorithm: Algorithm = "adaptive", **options: Any) -> list[tuple[Any, ...]]:
    solution = solve(problem, algorithm, max_evaluations=3000, **options)
    assert solution.plan is not None, solution.failure
    assert validate(problem, solution) is None
    return [action.args for action in solution.plan]


def failure_of(problem: PDDLProblem, algorithm: Algorithm = "adaptive", **options: Any) -> Failure:
    solution = solve(problem, algorithm, **options)
    plan, cost, _ = solution
    assert (plan, cost) == (None, float("inf"))
    assert solution.failure is not None
    return solution.failure


def counting(start: int = 0) -> Callable[..., Any]:
    return from_gen_fn(lambda *_: ((number,) for number in count(start)))


def triple(x: Any, y: Any, z: Any, xy: Callable[..., bool], yz: Callable[..., bool] = lambda *_: True) -> PDDLProblem:
    """Three samplers, and tests on two pairs of them."""
    domain = """(define (domain triple) (:action use :parameters (?x ?y ?z)
        :precondition (and (Z ?z) (XY ?x ?y) (YZ ?y ?z)) :effect (Done)))"""
    streams = """(define (stream triple)
        (:stream x :outputs (?x) :certified (X ?x))
        (:stream y :out (?y) :cert (Y ?y))
        (:stream z :outputs (?z) :certified (Z ?z))
        (:stream xy :inp (?x ?y) :dom (and (X ?x) (Y ?y)) :cert (XY ?x ?y))
        (:stream yz :inputs (?y ?z) :domain (and (Y ?y) (Z ?z)) :certified (YZ ?y ?z)))"""
    procedures = {"x": x, "y": y, "z": z, "xy": from_test(xy), "yz": from_test(yz)}
    return PDDLProblem(domain, {}, streams, procedures, [], ("Done",))


@both
def test_finite_streams_are_solved_exactly_when_enumeration_solves_them(algorithm: Algorithm) -> None:
    outcomes = set()
    for seed in range(60):
        rng = random.Random(seed)
        xy, yz = ({pair for pair in product(range(4), repeat=2) if rng.random() < 0.15} for _ in range(2))
        listed = from_list_fn(lambda: [(n,) for n in range(4)])
        gappy = from_gen_fn(lambda: [None, (0,), (1,), None, None, None, None, (2,), (3,)])
        batched = from_list_gen_fn(lambda: [[(0,), (1,)], [], [(2,), (3,)]])
        problem = triple(listed, gappy, batched, lambda *p, xy=xy: p in xy, lambda *p, yz=yz: p in yz)
        answers = [(x, y, z) for x, y in xy for same, z in yz if same == y]
        outcomes.add(bool(answers))
        if answers:
            assert arguments_of(problem, algorithm)[0] in answers
        else:
            assert failure_of(problem, algorithm).kind == "exhausted"
    assert outcomes == {True, False}


@both
def test_an_early_value_of_an_endless_stream_is_not_forgotten(algorithm: Algorithm) -> None:
    problem = triple(counting(), counting(), counting(), lambda x, y: (x, y) == (0, 5))
    assert arguments_of(problem, algorithm, max_skeletons=1)[0][:2] == (0, 5)


def test_a_failure_resamples_only_what_it_depends_on() -> None:
    solution = solve(triple(counting(), counting(), counting(), lambda x, y: x + y >= 6))
    assert solution.statistics.calls["z"] == 1
    assert solution.statistics.failures["xy"] == 6


def test_a_stream_that_is_spent_ends_the_run_although_others_are_endless() -> None:
    failure = failure_of(triple(counting(), from_fn(lambda: None), counting(), lambda *_: True))
    assert (failure.kind, failure.calls["y"], failure.failures["y"]) == ("exhausted", 1, 1)
    assert sum(failure.calls.values()) <= 3
    assert "y 1 of 1" in str(failure)


@both
@pytest.mark.parametrize(("limit", "value"), [("max_evaluations", 50), ("max_iterations", 3), ("max_time", -1)])
def test_a_limit_ends_an_endless_run(algorithm: Algorithm, limit: str, value: int) -> None:
    problem = triple(counting(), counting(), counting(), lambda *_: False)
    options: dict[str, Any] = {limit: value}
    failure = failure_of(problem, algorithm, **options)
    assert (failure.kind, failure.limit) == ("budget", limit)
    assert limit != "max_evaluations" or sum(failure.calls.values()) == value


@both
def test_cancelling_stops_before_the_next_call(algorithm: Algorithm) -> None:
    tested: list[Any] = []

    def test(*pair: int) -> bool:
        tested.append(pair)
        return False

    failure = failure_of(triple(counting(), counting(), counting(), test), algorithm, cancelled=lambda: len(tested) > 4)
    assert (failure.limit, len(tested)) == ("cancelled", 5)


@both
@pytest.mark.parametrize("error", [KeyboardInterrupt, ZeroDivisionError])
def test_an_exception_in_a_stream_propagates(algorithm: Algorithm, error: type[BaseException]) -> None:
    def broken() -> Iterator[None]:
        yield None
        raise error

    with pytest.raises(error):
        solve(triple(counting(), from_gen_fn(broken), counting(), lambda *_: True), algorithm)


def chain(length: int) -> PDDLProblem:
    domain = """(define (domain chain) (:action step :parameters (?a ?b) :precondition (and (At ?a) (Next ?a ?b))
        :effect (and (At ?b) (not (At ?a)))) (:derived (Far) (exists (?a) (and (At ?a) (Big ?a)))))"""
    streams = """(define (stream chain)
        (:stream next :inputs (?a) :domain (Number ?a) :outputs (?b) :certified (Next ?a ?b))
        (:rule :inputs (?a ?b) :domain (Next ?a ?b) :certified (Number ?b))
        (:stream big :inputs (?a) :domain (Number ?a) :certified (Big ?a)))"""
    procedures = {"next": from_fn(lambda a: (a + 1,)), "big": from_test(lambda a: a >= length)}
    return PDDLProblem(domain, {}, streams, procedures, [("Number", 0), ("At", 0)], ("Far",))


@both
def test_streams_that_recurse_are_followed_up_to_max_complexity(algorithm: Algorithm) -> None:
    assert arguments_of(chain(5), algorithm) == [(n, n + 1) for n in range(5)]
    assert failure_of(chain(5), algorithm, max_complexity=1).limit == "max_complexity"


@both
def test_a_predicate_that_nothing_gives_is_reported_although_streams_recurse(algorithm: Algorithm) -> None:
    failure = failure_of(chain(1)._replace(goal=And(("Far",), ("Prime", 0))), algorithm)
    assert (failure.kind, failure.facts) == ("unreachable", (("prime", 0),))


def test_skeletons_are_limited() -> None:
    assert failure_of(chain(50), max_skeletons=2).limit == "max_skeletons"


SHELF = """(define (domain shelf)
  (:action put :parameters (?b ?p) :precondition (and (Loose ?b) (Spot ?p) (not (Unsafe ?p)))
    :effect (and (At ?b ?p) (Stored ?b) (not (Loose ?b)) (increase (total-cost) (Height ?p))))
  (:derived (Unsafe ?p) (exists (?b ?other) (and (At ?b ?other) {clash}))))"""


@both
@pytest.mark.parametrize(
    ("clash", "declaration"),
    [
        ("(not (Apart ?p ?other))", "(:stream apart :inp (?a ?b) :dom (and (Spot ?a) (Spot ?b)) :cert (Apart ?a ?b))"),
        ("(Touch ?p ?other)", "(:predicate (Touch ?a ?b) (and (Spot ?a) (Spot ?b)))"),
    ],
)
def test_one_sampler_gives_several_arrays_that_pass_a_negated_test(
    algorithm: Algorithm, clash: str, declaration: str
) -> None:
    streams = f"""(define (stream shelf) (:stream spot :outputs (?p) :certified (Spot ?p)) {declaration}
        (:function (Height ?p) (Spot ?p)))"""
    spots = [np.array([0.6 * n, 1.0]) for n in range(8)]
    procedures: dict[str, Callable[..., Any]] = {
        "spot": from_gen_fn(lambda: ((spot,) for spot in spots)),
        "apart": from_test(lambda a, b: abs(a[0] - b[0]) >= 1),
        "touch": lambda a, b: abs(a[0] - b[0]) < 1,
        "height": lambda spot: 1 + spot[0],
    }
    init, goal = [("Loose", n) for n in range(3)], And(*(("Stored", n) for n in range(3)))
    problem = PDDLProblem(SHELF.format(clash=clash), {}, streams, procedures, init, goal)
    chosen = [spot for _, spot in arguments_of(problem, algorithm)]
    assert all(any(spot is given for given in spots) for spot in chosen)
    assert np.diff(sorted(spot[0] for spot in chosen)).min() >= 1


@both
def test_two_different_values_of_one_stream(algorithm: Algorithm) -> None:
    domain = """(define (domain pair) (:action use :parameters (?a ?b)
        :precondition (and (Item ?a) (Item ?b) (not (= ?a ?b))) :effect (Done)))"""
    streams = "(define (stream pair) (:stream item :outputs (?a) :certified (Item ?a)))"
    [pair] = arguments_of(PDDLProblem(domain, {}, streams, {"item": counting()}, [], ("Done",)), algorithm)
    assert sorted(pair) == [0, 1]


def test_placeholders_that_turn_out_equal_are_resampled() -> None:
    domain = """(define (domain pair) (:action use :parameters (?a ?b)
        :precondition (and (A ?a) (B ?b) (not (= ?a ?b))) :effect (Done)))"""
    streams = "(define (stream pair) (:stream a :out (?a) :cert (A ?a)) (:stream b :out (?b) :cert (B ?b)))"
    [(a, b)] = arguments_of(PDDLProblem(domain, {}, streams, {"a": counting(), "b": counting()}, [], ("Done",)))
    assert a != b


@both
def test_a_fluent_stream_is_called_for_each_state_in_which_its_input_is_used(algorithm: Algorithm) -> None:
    domain = """(define (domain tour) (:action go :parameters (?from ?to ?t)
        :precondition (and (At ?from) (Road ?from ?to) (Route ?to ?t))
        :effect (and (At ?to) (Seen ?to) (not (At ?from)))))"""
    streams = """(define (stream tour)
        (:stream route :inputs (?to) :domain (Town ?to) :fluents (At) :outputs (?t) :certified (Route ?to ?t)))"""
    init: list[tuple[Any, ...]] = [("At", "a"), *(("Town", town) for town in "hbc")]
    init += [("Road", *road) for road in ("ah", "hb", "bh", "hc")]
    procedures = {"route": from_fn(lambda to, fluents: ((*fluents, to),))}
    plan = arguments_of(PDDLProblem(domain, {}, streams, procedures, init, And(("Seen", "b"), ("At", "c"))), algorithm)
    assert plan == [(start, end, (("at", start), end)) for start, end in ("ah", "hb", "bh", "hc")]


def test_skeletons_are_tried_from_the_cheapest_and_an_endless_failure_starves_none() -> None:
    domain = """(define (domain shop) (:action buy :parameters (?s ?x) :precondition (Offer ?s ?x)
        :effect (and (Done) (increase (total-cost) (Price ?s)))))"""
    streams = """(define (stream shop) (:function (Price ?s) (Shop ?s))
        (:stream offer :inputs (?s) :domain (Shop ?s) :outputs (?x) :certified (Offer ?s ?x)))"""
    asked = []

    def offers(shop: int) -> Iterator[tuple[str] | None]:
        while True:
            asked.append(shop)
            yield ("x",) if shop >= 3 else None

    procedures: dict[str, Callable[..., Any]] = {"offer": from_gen_fn(offers), "price": float}
    problem = PDDLProblem(domain, {}, streams, procedures, [("Shop", n) for n in (4, 2, 3, 1)], ("Done",))
    assert arguments_of(problem) == [(3, "x")]
    assert list(dict.fromkeys(asked)) == [1, 2, 3]
    assert solve(problem, unit_costs=True).cost == 1


def test_the_debug_stream_map_needs_no_samplers() -> None:
    assert len(arguments_of(triple(None, None, None, bool)._replace(stream_map=DEBUG))) == 1
