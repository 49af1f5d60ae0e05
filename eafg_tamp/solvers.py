"""The PDDLStream solvers that the planner can hand its problems to, each with its limits for one try."""

from collections.abc import Callable
from functools import partial
from typing import Protocol

from eafg_core.errors import unknown
from eafg_tamp.solver import PDDLProblem, Solution, solve
from eafg_tamp.upstream import Upstream


class Solver(Protocol):
    def __call__(self, problem: PDDLProblem, /, *, cancelled: Callable[[], bool]) -> Solution: ...


builtin = partial(solve, max_evaluations=160, max_skeletons=12, max_states=20_000)


def upstream(max_time: float = 60.0) -> Solver:
    """It spreads its samples over more plans than ours, and may search for long without drawing any."""
    # The options of its own example with a PR2, which plan here several times as fast as its defaults.
    adaptive = Upstream(planner="ff-wastar3", unit_efforts=True, effort_weight=1, search_sample_ratio=2)
    return partial(adaptive, max_evaluations=400, max_time=max_time)


def solver_named(name: str) -> Solver:
    """Raises `InputError` when there is no such solver, or it is not installed."""
    if name not in ("builtin", "pddlstream"):
        raise unknown("solver", name, ["builtin", "pddlstream"])
    return builtin if name == "builtin" else upstream()
