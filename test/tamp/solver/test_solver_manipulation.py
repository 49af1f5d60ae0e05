"""The adaptive algorithm on a mobile manipulator's streams."""

import os
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest
from solver_galley import CLEARANCE, GOALS, HOME, Galley

from eafg_tamp.solver import Action, And, BestFirstSearch, FastDownward, Solution, solve, validate

BLOCKED = {"chicken": 11.8, "salt": 31.0, "pepper": 33.0, "pot": 12.0}


def check_paths(galley: Galley, plan: list[Action]) -> None:
    """Each path was planned for the state in which it is followed, and no arm path passes an object."""
    poses, held, stance = dict(galley.poses), dict[str, float](), HOME
    joints = {fact[1]: fact[2] for fact in galley.problem(And()).init if fact[0] == "AtPosition"}
    for name, arguments in plan:
        state: set[tuple[Any, ...]] = {("atpose", *item) for item in poses.items()}
        state |= {("atgrasp", *item) for item in held.items()} | {("atposition", *item) for item in joints.items()}
        path = arguments[-1]
        if name == "move":
            assert (path.end, path.state) == (arguments[1], state | {("atstance", stance)})
            stance = arguments[1]
            continue
        assert (path.end, path.end.stance, path.state) == (arguments[-2], stance, state)
        assert not any(0 < path.end.target - poses[other] < CLEARANCE for other in poses.keys() - {path.end.subject})
        if name == "pick":
            del poses[arguments[0]]
            held = {arguments[0]: arguments[3]}
        elif name == "place":
            poses[arguments[0]], held = arguments[1], {}
        elif name == "pull":
            joints[arguments[0]], stance = arguments[2], arguments[4]


def solved(galley: Galley, goal: tuple[Any, ...], **options: Any) -> Solution:
    problem = galley.problem(goal)
    solution = solve(problem, max_skeletons=12, max_evaluations=2000, **options)
    assert solution.plan is not None, solution.failure
    assert validate(problem, solution) is None
    check_paths(galley, solution.plan)
    return solution


@pytest.mark.parametrize("goal", GOALS)
@pytest.mark.parametrize("seed", range(3))
def test_unreliable_streams_give_valid_plans(goal: str, seed: int) -> None:
    solved(Galley(seed), GOALS[goal])


@pytest.mark.parametrize("goal", ["wash", "fetch", "season", "put back"])
def test_the_first_skeleton_is_near_the_cheapest(goal: str) -> None:
    cheapest = solved(Galley(flakiness=0), GOALS[goal], search=FastDownward(optimal=True))
    assert cheapest.cost - 1e-3 <= solved(Galley(flakiness=0), GOALS[goal]).cost <= 1.1 * cheapest.cost


def test_reliable_streams_are_called_once_each_with_the_fluent_ones_last() -> None:
    galley = Galley(flakiness=0)
    solution = solved(galley, GOALS["fetch"])
    assert sorted(galley.log[:5]) == ["sample-grasp", "sample-placement", "solve-pick", "solve-place", "solve-pull"]
    assert galley.log[5:] == ["plan-drive", "plan-arm"] * 3
    assert (solution.statistics.searches, solution.statistics.skeletons) == (1, 1)


@pytest.mark.parametrize("seed", range(3))
def test_an_object_in_the_way_is_moved(seed: int) -> None:
    plan = solved(Galley(seed, poses=BLOCKED), ("Holding", "pot")).plan or []
    assert [arguments[0] for name, arguments in plan if name == "pick"][-2:] == ["chicken", "pot"]


def test_fast_downward_also_finds_the_way_around_a_failing_fluent_stream() -> None:
    galley = Galley(flakiness=0, poses={"chicken": 11.8, "pot": 12.0})
    plan = solved(galley, ("Holding", "pot"), search=FastDownward()).plan or []
    assert [arguments[0] for name, arguments in plan if name == "pick"] == ["chicken", "pot"]


def test_the_incremental_algorithm_handles_fluent_streams() -> None:
    solution = solved(Galley(flakiness=0.1), GOALS["hold"], algorithm="incremental", search=BestFirstSearch())
    assert [action.name for action in solution.plan or []] == ["move", "pull", "move", "pick"]


def test_an_unreachable_goal_names_the_missing_fact_without_a_call() -> None:
    galley = Galley()
    failure = solve(galley.problem(And(("Sprinkled", "chicken", "pot"), ("Holding", "salt")))).failure
    assert failure is not None
    assert (failure.kind, failure.facts) == ("unreachable", (("sprinkled", "chicken", "pot"),))
    assert failure.causes == (("shaker", "chicken"),)
    assert "('shaker', 'chicken')" in str(failure)
    assert galley.log == []


def test_a_contradictory_goal_ends_at_the_state_limit() -> None:
    failure = solve(Galley().problem(And(("Holding", "pot"), ("Holding", "salt"))), max_states=600).failure
    assert failure is not None
    assert (failure.kind, failure.limit) == ("budget", "max_states")


def test_the_hash_seed_changes_nothing() -> None:
    script = (
        "from solver_galley import Galley; from eafg_tamp.solver import solve; import sys\n"
        f"galley = Galley(1, poses={BLOCKED})\n"
        "plan = solve(galley.problem(('Wet', 'pot')), max_evaluations=2000).plan\n"
        "print([(name, arguments[:-1]) for name, arguments in plan], galley.log)\n"
        "assert not {'numpy', 'fast_downward', 'up_fast_downward'} & sys.modules.keys()"
    )
    here = Path(__file__).parent
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join([str(here), str(here.parents[2])])}
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env={**environment, "PYTHONHASHSEED": seed})
        for seed in ("1", "2", "3")
    }
    assert len(outputs) == 1
