"""What `solve` returns."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from .problem import Expression


class Action(NamedTuple):
    """One step of a plan, with the user's own values as arguments."""

    name: str
    args: tuple[Any, ...]


@dataclass(frozen=True)
class Statistics:
    """The work done. `calls` and `failures` (calls that gave nothing) have an entry for every stream."""

    calls: dict[str, int]
    failures: dict[str, int]
    skeletons: int
    searches: int
    iterations: int


@dataclass(frozen=True)
class Failure:
    """Why there is no plan.

    `facts` are the parts of the goal that no action or stream can give, and `causes` the preconditions at the root of
    that, with "?" for any value. `limit` names the limit that ended a "budget" run, or is "cancelled".
    """

    kind: Literal["unreachable", "exhausted", "budget"]
    calls: Mapping[str, int]
    failures: Mapping[str, int]
    facts: tuple[Expression, ...] = ()
    causes: tuple[Expression, ...] = ()
    limit: str | None = None

    def __str__(self) -> str:
        if self.kind == "unreachable":
            because = f", for want of {', '.join(map(repr, self.causes))}" if self.causes else ""
            return f"no action or stream can give {', '.join(map(repr, self.facts))}{because}"
        failed = ", ".join(f"{name} {count} of {self.calls[name]}" for name, count in self.failures.items() if count)
        reason = f"stopped by {self.limit}" if self.kind == "budget" else "nothing is left to try"
        return f"{reason} (failed calls: {failed})" if failed else reason


class _Triple(NamedTuple):
    plan: list[Action] | None
    cost: float
    evaluations: list[Expression]


class Solution(_Triple):
    """Unpacks to `(plan, cost, evaluations)`. Without a plan, the cost is infinite and `failure` says why."""

    failure: Failure | None = None
    statistics: Statistics


def print_solution(solution: Sequence[Any]) -> None:
    """Write a plan and its cost, or why there is none, to standard output."""
    plan, cost, _ = solution
    if plan is None:
        lines = [f"No plan: {getattr(solution, 'failure', None) or 'none was found'}"]
    else:
        steps = (f"{number:3} {name} {' '.join(map(str, args))}" for number, (name, args) in enumerate(plan, 1))
        lines = [f"A plan of length {len(plan)} and cost {cost:g}", *steps]
    sys.stdout.write("".join(f"{line}\n" for line in lines))
