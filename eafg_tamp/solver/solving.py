"""`solve`, the solver's entry point."""

import math
from collections.abc import Callable, Mapping
from typing import Any, Literal

from .adaptive import Adaptive
from .binding import BoundPlan
from .diagnosis import explain, hopeless, never_given
from .errors import ProblemError, UnsupportedFeatureError
from .incremental import solve_incrementally
from .instantiation import Instantiator
from .knowledge import Knowledge
from .limits import Budget, LimitError
from .options import StreamInfo, TimedSearch, check_options, search_named
from .problem import PDDLProblem
from .search.best_first import BestFirstSearch
from .search.task import TaskSearch
from .solution import Action, Failure, Solution, Statistics

_DIAGNOSIS_LEVELS = 8
_DIAGNOSIS_ASSUMPTIONS = 2000


def solve(
    problem: PDDLProblem,
    algorithm: Literal["adaptive", "incremental"] = "adaptive",
    *,
    max_evaluations: float = math.inf,
    max_skeletons: float = math.inf,
    max_iterations: float = math.inf,
    max_complexity: float = math.inf,
    max_states: float = 200_000,
    max_time: float = math.inf,
    cancelled: Callable[[], bool] | None = None,
    unit_costs: bool = False,
    search: TaskSearch | None = None,
    planner: str | None = None,
    max_planner_time: float = math.inf,
    stream_info: Mapping[str, StreamInfo] | None = None,
    verbose: bool = False,
    **others: Any,
) -> Solution:
    """Find a plan for `problem`. An exception raised by a stream propagates.

    Args:
        problem: What to solve.
        algorithm: "adaptive" calls only the streams that a candidate plan needs; "incremental" calls them all.
        max_evaluations: Stream calls in all. With an endless stream, this is the limit to set.
        max_skeletons: Candidate plans. Once there are so many, the remaining calls go to those.
        max_iterations: Passes of the main loop.
        max_complexity: Streams chained on known values in one skeleton. When sampling without a skeleton, the length
            of a value's whole chain plus its repeated calls.
        max_states: States and optimistic stream results that the searches may consider, in all.
        max_time: Seconds on the wall clock. A backstop: unlike the counts, it makes a run depend on the machine.
        cancelled: Polled between stream calls and during search; True ends the run.
        unit_costs: Make every action cost 1.
        search: The task search; `BestFirstSearch()` by default.
        planner: In place of `search`, upstream's name for one.
        max_planner_time: Seconds on the wall clock for one search.
        stream_info: By the name of a stream or a function.
        verbose: Write each stream call to standard error.
        others: A hint for upstream's search gets a warning. Any other option is refused by name, unless it is off.
    """
    check_options(others, stream_info or {})
    if search and planner:
        raise ProblemError("give either search or planner")
    if algorithm not in ("adaptive", "incremental"):
        raise UnsupportedFeatureError(f"the algorithm {algorithm!r}; choose 'adaptive' or 'incremental'")
    budget = Budget(max_evaluations, max_skeletons, max_iterations, max_complexity, max_states, max_time, cancelled)
    knowledge = Knowledge(PDDLProblem(*problem), unit_costs, budget, stream_info or {}, verbose)
    search = search or (search_named(planner) if planner else BestFirstSearch())
    if max_planner_time < math.inf:
        search = TimedSearch(search, max_planner_time)
    try:
        if never_given(knowledge):
            return _solution(knowledge, None, _dead_end(knowledge, proven=True))
        plan = Adaptive(knowledge, search).run() if algorithm == "adaptive" else solve_incrementally(knowledge, search)
        return _solution(knowledge, plan, None if plan else _dead_end(knowledge))
    except LimitError as error:
        return _solution(knowledge, None, Failure("budget", knowledge.calls, knowledge.failures, limit=str(error)))


def _dead_end(knowledge: Knowledge, *, proven: bool = False) -> Failure:
    """Judged on the task in which every stream succeeds. Streams that recurse are cut short."""
    instantiator = Instantiator(knowledge, knowledge.streams)
    whole = instantiator.saturate(_DIAGNOSIS_LEVELS, _DIAGNOSIS_ASSUMPTIONS)
    optimistic = instantiator.task(forget_failures=True)
    if proven or ((whole or not knowledge.budget.evaluations) and hopeless(optimistic, knowledge)):
        return Failure("unreachable", knowledge.calls, knowledge.failures, *explain(optimistic, knowledge))
    return Failure("exhausted", knowledge.calls, knowledge.failures)


def _solution(knowledge: Knowledge, plan: BoundPlan | None, failure: Failure | None) -> Solution:
    if plan is None:
        solution = Solution(None, math.inf, knowledge.evaluations(()))
    else:
        actions = [Action(schema.name, knowledge.values.of(arguments)) for schema, arguments in plan.steps]
        solution = Solution(actions, plan.cost, knowledge.evaluations(plan.certified))
    budget = knowledge.budget
    solution.failure = failure
    solution.statistics = Statistics(
        knowledge.calls, knowledge.failures, budget.skeletons, budget.searches, budget.iterations
    )
    return solution
