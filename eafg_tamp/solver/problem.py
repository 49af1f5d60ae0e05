"""A problem as its author writes it: PDDL text, Python callables, and facts as tuples of Python values."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

Expression = tuple[Any, ...]

TOTAL_COST = "total-cost"
DEBUG = "debug"
"""As a stream map: every stream gives one made-up result, to try the PDDL before the samplers exist."""
SHARED_DEBUG = "shared_debug"
"""As `DEBUG`, but a stream gives the same result whatever its inputs."""


class PDDLProblem(NamedTuple):
    """Domain and stream declarations, what their names stand for, the initial facts and the goal."""

    domain_pddl: str
    constant_map: Mapping[str, Any]
    stream_pddl: str | Sequence[str] | None
    stream_map: Mapping[str, Callable[..., Any]] | str
    init: Sequence[Expression]
    goal: Expression


# The capitals are PDDLStream's own, so that a problem ports by its imports.
def And(*parts: Expression) -> Expression:
    """All of `parts` hold."""
    return ("and", *parts)


def Or(*parts: Expression) -> Expression:
    """One of `parts` holds."""
    return ("or", *parts)


def Not(part: Expression) -> Expression:
    """`part` does not hold."""
    return ("not", part)


def Imply(premise: Expression, conclusion: Expression) -> Expression:
    """`conclusion` holds if `premise` does."""
    return ("imply", premise, conclusion)


def Exists(variables: Iterable[str], body: Expression) -> Expression:
    """`body` holds for some values of `variables`, which are names such as "?p"."""
    return ("exists", tuple(variables), body)


def ForAll(variables: Iterable[str], body: Expression) -> Expression:
    """`body` holds for all values of `variables`."""
    return ("forall", tuple(variables), body)


def Equal(left: Any, right: Any) -> Expression:
    """In `init`, a function's value: `Equal(("Distance", a, b), 2.5)`. In a goal, two values are the same."""
    return ("=", left, right)


def Output(*values: Any) -> Expression:
    """One result of a stream."""
    return values
