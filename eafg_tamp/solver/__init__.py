"""A PDDLStream solver. It knows no robot; `docs/solver.md` is its manual."""

from .errors import ProblemError, UnsupportedFeatureError
from .generators import from_fn, from_gen_fn, from_list_fn, from_list_gen_fn, from_test
from .problem import DEBUG, TOTAL_COST, And, Equal, Exists, ForAll, Imply, Not, Or, Output, PDDLProblem
from .search.best_first import BestFirstSearch
from .search.fast_downward import FastDownward
from .solution import Action, Failure, Solution
from .solving import solve
from .validation import validate

__all__ = [
    "DEBUG",
    "TOTAL_COST",
    "Action",
    "And",
    "BestFirstSearch",
    "Equal",
    "Exists",
    "Failure",
    "FastDownward",
    "ForAll",
    "Imply",
    "Not",
    "Or",
    "Output",
    "PDDLProblem",
    "ProblemError",
    "Solution",
    "UnsupportedFeatureError",
    "from_fn",
    "from_gen_fn",
    "from_list_fn",
    "from_list_gen_fn",
    "from_test",
    "solve",
    "validate",
]
