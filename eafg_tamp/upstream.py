"""Upstream PDDLStream, from the user's own checkout. It is under the GPL: only this module imports it, on request."""

import contextlib
import io
import math
import os
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from eafg_core.errors import InputError
from eafg_tamp.solver import Action, Exists, Failure, PDDLProblem, Solution
from eafg_tamp.solver.limits import Budget, LimitError
from eafg_tamp.solver.problem import Expression
from eafg_tamp.solver.solution import Statistics

_HOW = (
    "clone https://github.com/caelan/pddlstream with its submodule `downward`, build that as its README says, "
    "and set PDDLSTREAM_PATH to the clone"
)
_ONE_AT_A_TIME = threading.Lock()
"""Upstream keeps its objects in globals, and its scratch files in the working directory."""


def checkout() -> Path:
    """The checkout that `PDDLSTREAM_PATH` names, made importable."""
    if not (named := os.environ.get("PDDLSTREAM_PATH")):
        raise InputError(f"upstream PDDLStream is needed, and PDDLSTREAM_PATH is not set: {_HOW}")
    root = Path(named).expanduser().resolve()
    if not (root / "pddlstream" / "algorithms" / "meta.py").is_file():
        raise InputError(f"PDDLSTREAM_PATH is {named!r}, which is not a checkout of PDDLStream: {_HOW}")
    if not any(root.glob("downward/builds/*/bin/downward")):
        raise InputError(f"the Fast Downward in {root / 'downward'} has not been built: {_HOW}")
    if str(root) not in sys.path:
        sys.path.append(str(root))
    return root


def example(name: str) -> tuple[PDDLProblem, dict[str, Any]]:
    """The problem and the options that one of upstream's examples hands to its solver, when run without arguments."""
    root = checkout()

    def catch(problem: PDDLProblem, **options: Any) -> None:
        raise _Caught(PDDLProblem(*problem), options)

    with _isolated(), contextlib.ExitStack() as undo:
        undo.callback(setattr, sys, "argv", sys.argv)
        sys.argv = [name]
        try:
            module = import_module(f"examples.{name}.run")
            undo.callback(setattr, module, "solve", module.solve)
            vars(module)["solve"] = catch
            module.main()
        except ImportError as error:
            raise InputError(f"upstream's example {name} cannot be imported: {error}") from error
        except _Caught as caught:
            return caught.args[0], caught.args[1]
    raise InputError(f"upstream's example {name} in {root} solves nothing")


class _Caught(Exception):
    """Ends an example where it would solve its problem."""


@contextlib.contextmanager
def _isolated() -> Iterator[None]:
    """Throw away what upstream prints and the files that it writes."""
    with (
        _ONE_AT_A_TIME,
        tempfile.TemporaryDirectory(prefix="eafg-") as scratch,
        contextlib.chdir(scratch),
        contextlib.redirect_stdout(io.StringIO()),
    ):
        yield


class Upstream:
    """Its adaptive algorithm, behind the signature of our `solve`. `options` are passed on to its own."""

    def __init__(self, **options: Any) -> None:
        root = checkout()
        try:
            from pddlstream.algorithms.meta import solve
            from pddlstream.language.constants import PDDLProblem as Problem
        except Exception as error:
            raise InputError(f"the PDDLStream in {root} cannot be imported: {error}") from error
        self._solve, self._problem, self._options = solve, Problem, {"algorithm": "adaptive", **options}

    def __call__(
        self,
        problem: PDDLProblem,
        *,
        max_evaluations: float = math.inf,
        max_time: float = math.inf,
        cancelled: Callable[[], bool] | None = None,
    ) -> Solution:
        """Upstream has no bound on stream calls and no way to cancel, so the streams themselves see to both."""
        budget = Budget(max_evaluations, math.inf, math.inf, math.inf, math.inf, math.inf, cancelled)
        counts = Statistics({}, {}, 0, 0, 0)
        if not isinstance(problem.stream_map, str):
            metered = {name: _metered(name, each, budget, counts) for name, each in problem.stream_map.items()}
            problem = problem._replace(stream_map=metered)
        if _negates(problem.goal):
            # Fast Downward refuses a negated fact in a plain goal, but takes it under a quantifier.
            problem = problem._replace(goal=Exists([], problem.goal))
        try:
            plan, cost, certificate = self.solve(problem, max_time=max_time)
            limit = "max_time" if budget.elapsed >= max_time else None
        except LimitError as error:
            plan, limit = None, str(error)
        if plan is None:
            solution = Solution(None, math.inf, [])
            solution.failure = Failure("budget" if limit else "exhausted", counts.calls, counts.failures, limit=limit)
        else:
            solution = Solution([Action(name, tuple(args)) for name, args in plan], cost, certificate.all_facts)
        solution.statistics = counts
        return solution

    def solve(self, problem: PDDLProblem, **options: Any) -> Any:
        """Its own answer, with no bounds but those in `options`."""
        with _isolated():
            return self._solve(self._problem(*problem), **(self._options | options | {"verbose": False}))


def _metered(name: str, procedure: Callable[..., Any], budget: Budget, counts: Statistics) -> Callable[..., Any]:
    """Counts the calls to a stream, and ends the run at the budget's limits."""
    counts.calls[name] = counts.failures[name] = 0

    def batches(source: Iterator[Any]) -> Iterator[Any]:
        while True:
            budget.evaluate()
            batch = next(source, None)
            counts.calls[name] += 1
            counts.failures[name] += not batch
            if batch is None:
                return
            yield batch

    def call(*inputs: Any, **state: Any) -> Any:
        # A function or a predicate gives its value at once.
        answer = procedure(*inputs, **state)
        return batches(answer) if isinstance(answer, Iterator) else answer

    return call


def _negates(goal: Expression) -> bool:
    return goal[0] == "not" or (goal[0] == "and" and any(map(_negates, goal[1:])))
