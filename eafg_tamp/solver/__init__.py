"""A PDDLStream solver. It knows no robot; `docs/solver.md` is its manual."""

from .errors import ProblemError, UnsupportedFeatureError, UnusedHintWarning
from .generators import from_fn, from_gen_fn, from_list_fn, from_list_gen_fn, from_test
from .options import FunctionInfo, PartialInputs, PlanConstraints, StreamInfo
from .problem import DEBUG, SHARED_DEBUG, TOTAL_COST, And, Equal, Exists, ForAll, Imply, Not, Or, Output, PDDLProblem
from .search.best_first import BestFirstSearch
from .search.fast_downward import FastDownward
from .solution import Action, Failure, Solution, print_solution
from .solving import solve
from .validation import validate

__all__ = [
    "DEBUG",
    "SHARED_DEBUG",
    "TOTAL_COST",
    "Action",
    "And",
    "BestFirstSearch",
    "Equal",
    "Exists",
    "Failure",
    "FastDownward",
    "ForAll",
    "FunctionInfo",
    "Imply",
    "Not",
    "Or",
    "Output",
    "PDDLProblem",
    "PartialInputs",
    "PlanConstraints",
    "ProblemError",
    "Solution",
    "StreamInfo",
    "UnsupportedFeatureError",
    "UnusedHintWarning",
    "from_fn",
    "from_gen_fn",
    "from_list_fn",
    "from_list_gen_fn",
    "from_test",
    "print_solution",
    "solve",
    "validate",
]
