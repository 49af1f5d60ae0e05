"""The port between the stream algorithms and a classical planner."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol

from ..domain import Domain, Schema
from ..formulas import Formula
from ..relations import Fact, Relations, Row
from .reachability import reachable_facts


class Step(NamedTuple):
    """An action with its arguments."""

    schema: Schema
    arguments: Row


class Veto(NamedTuple):
    """The states in which all of `facts` hold, and no other fact of `predicates`."""

    predicates: tuple[str, ...]
    facts: tuple[Fact, ...]


@dataclass(frozen=True)
class Task:
    """A finite planning problem.

    `cost` gives a function's value, infinite where it has none. A static fact fails in the states of its `vetoes`.
    """

    domain: Domain
    facts: Relations
    goal: Formula
    cost: Callable[[Fact], float]
    vetoes: Mapping[Fact, Sequence[Veto]]

    @cached_property
    def reachable(self) -> Relations:
        """At least every fact that can ever hold, other than derived ones."""
        return reachable_facts(self.domain, self.facts)


class Outcome(NamedTuple):
    """A plan, or None. `gave_up` means that there may be one all the same. `visited` counts states."""

    plan: Sequence[Step] | None
    gave_up: bool = False
    visited: int = 0


class TaskSearch(Protocol):
    """A classical planner."""

    def search(self, task: Task, effort: float, poll: Callable[[], None]) -> Outcome:
        """Solve `task`. The search may give up after `effort` states, and must call `poll`, which may raise."""
