"""The in-process task search: weighted A* with the FF heuristic and helpful actions."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import count

from .grounding import Condition, Grounding, Operator
from .relaxation import STEP_COST, Estimate, Move, Relaxation
from .task import Outcome, Task

_STALL = 16
"""Expansions without a better estimate, after which the unpromising successors get every other turn."""


@dataclass(frozen=True)
class BestFirstSearch:
    """Weighted A* on the FF heuristic, whose plans are near the cheapest.

    With `optimal`, a uniform-cost search: it finds the cheapest plan, and suits only small tasks.
    """

    optimal: bool = False
    weight: float = 2.0

    def search(self, task: Task, effort: float, poll: Callable[[], None]) -> Outcome:
        """Solve `task`, giving up after `effort` states."""
        grounding = Grounding(task)
        relaxation = Relaxation(grounding, task.goal, poll)
        if relaxation.goal is None:
            return Outcome(None)
        space = _Space(grounding, relaxation, relaxation.goal)
        visited = 0
        for state in space.cheapest_first() if self.optimal else space.promising_first(self.weight):
            visited += 1
            if relaxation.goal.holds(state):
                return Outcome([operator.step for operator in space.shortened(space.path(state))], visited=visited)
            if visited >= effort:
                return Outcome(None, gave_up=True, visited=visited)
            poll()
        return Outcome(None, visited=visited)


class _Space:
    def __init__(self, grounding: Grounding, relaxation: Relaxation, goal: Condition) -> None:
        self._grounding = grounding
        self._relaxation = relaxation
        self._goal = goal
        self._costs = {grounding.initial: 0.0}
        self._parents: dict[int, tuple[int, Operator]] = {}
        self._order = count()

    def _successors(self, state: int, moves: Iterable[Move]) -> Iterator[int]:
        """The states that `moves` reach more cheaply than was known."""
        for move in moves:
            for step in move.steps(state):
                operator = self._grounding.operator(step)
                if operator is not None and operator.precondition.holds(state):
                    successor = self._grounding.successor(state, operator)
                    cost = self._costs[state] + operator.cost + STEP_COST
                    if cost < self._costs.get(successor, math.inf) - STEP_COST / 2:
                        self._costs[successor] = cost
                        self._parents[successor] = (state, operator)
                        yield successor

    def cheapest_first(self) -> Iterator[int]:
        heap = [(0.0, next(self._order), self._grounding.initial)]
        while heap:
            cost, _, state = heappop(heap)
            if cost == self._costs[state]:
                yield state
                for successor in self._successors(state, self._relaxation.applicable(state)):
                    heappush(heap, (self._costs[successor], next(self._order), successor))

    def promising_first(self, weight: float) -> Iterator[int]:
        """Follow helpful moves. The other successors are generated, and then estimated, only when those stall."""
        estimates: dict[int, Estimate | None] = {}
        expanded: set[int] = set()
        ready: list[tuple[float, float, int, int, list[Move]]] = []
        deferred: list[tuple[float, int, int, float | None]] = []

        def admit(state: int) -> None:
            if state not in estimates:
                estimates[state] = self._relaxation.estimate(state)
            if (estimate := estimates[state]) is not None and state not in expanded:
                priority = self._costs[state] + weight * estimate.cost
                heappush(ready, (priority, estimate.cost, next(self._order), state, estimate.helpful))

        admit(self._grounding.initial)
        best, stalled = math.inf, 0
        while ready or deferred:
            stalled += 1
            if deferred and (not ready or (stalled > _STALL and stalled % 2)):
                _, _, state, remaining = heappop(deferred)
                if remaining is None:
                    admit(state)
                    continue
                for successor in self._successors(state, self._relaxation.applicable(state)):
                    heappush(
                        deferred, (self._costs[successor] + weight * remaining, next(self._order), successor, None)
                    )
                continue
            priority, remaining, _, state, helpful = heappop(ready)
            if state in expanded:
                continue
            expanded.add(state)
            yield state
            if remaining < best:
                best, stalled = remaining, 0
            for successor in self._successors(state, helpful):
                admit(successor)
            heappush(deferred, (priority, next(self._order), state, remaining))

    def path(self, state: int) -> list[Operator]:
        operators = []
        while state in self._parents:
            state, operator = self._parents[state]
            operators.append(operator)
        return operators[::-1]

    def shortened(self, plan: list[Operator]) -> list[Operator]:
        """Drop each action, with those that then fail, if the rest still reaches the goal."""
        start, index = self._grounding.initial, 0
        while index < len(plan):
            state, rest = start, []
            for operator in plan[index + 1 :]:
                if operator.precondition.holds(state):
                    state = self._grounding.successor(state, operator)
                    rest.append(operator)
            if self._goal.holds(state):
                plan = plan[:index] + rest
            else:
                start = self._grounding.successor(start, plan[index])
                index += 1
        return plan
