"""The adaptive algorithm: plan with placeholders first, then call only the streams that a plan needs."""

import math

from .binding import Binder, BoundPlan
from .diagnosis import hopeless
from .instantiation import Instantiator, Nogood, OptimisticTask
from .knowledge import Knowledge
from .lazy_streams import preplan
from .limits import Budget, LimitError
from .search.grounding import Grounding
from .search.task import Outcome, Step, Task, TaskSearch
from .skeleton import build_skeleton

_FIRST_EFFORT, _EFFORT_PER_CALL = 500, 2
"""While there are skeletons to work on, a search's states and assumptions are bounded by the stream calls so far."""
_SMALL_LEVELS, _SMALL_ASSUMPTIONS = 7, 500
"""An optimistic problem of at most this size is searched at all levels at once."""
_FIRST_REBASE = 64
"""Stream calls before sampled values enter the search, if the skeletons in hand are neither bound nor refuted."""


def search_within(task: Task, search: TaskSearch, budget: Budget, effort: float = math.inf, *, last: bool) -> Outcome:
    """One search, paid for from the budget. Unless it is the `last`, half is kept back for the deeper levels."""
    if Grounding(task).condition(task.goal, {}) is None:
        return Outcome(None)
    outcome = search.search(task, min(effort, budget.states_left if last else budget.states_left / 2), budget.poll)
    budget.searches += 1
    budget.states += outcome.visited
    return outcome


class Adaptive:
    """Alternates between looking for a new skeleton and giving a turn to the one that has had the fewest.

    The assumption on which a skeleton is stuck becomes a nogood, so that the next one differs there. Searches see
    only initial facts and placeholders, which keeps them small, until that gives no more skeletons.
    """

    def __init__(self, knowledge: Knowledge, search: TaskSearch) -> None:
        self._knowledge = knowledge
        self._budget = knowledge.budget
        self._search = search
        self._instantiator = Instantiator(knowledge, knowledge.streams, lazy=True)
        self._binders: dict[tuple[tuple[Step, ...], tuple[Nogood, ...]], Binder] = {}
        self._constraining: list[Binder] = []
        self._lasting: list[Nogood] = []
        self._fruitless: tuple[list[Nogood], float] | None = None
        self._complexity = 0
        self._next_rebase = _FIRST_REBASE

    def run(self) -> BoundPlan | None:
        """A plan, or None when there is nothing left to try."""
        budget = self._budget
        self._rebase(0)
        while True:
            budget.iterate()
            waiting = self._live()
            searching = budget.skeletons < budget.max_skeletons and budget.states_left > 0
            fresh = self._propose(bool(waiting)) if searching else None
            if fresh is None and not waiting:
                if not self._widen():
                    return None
                continue
            for binder in ([fresh] if fresh else []) + sorted(waiting, key=lambda binder: binder.turns)[:1]:
                binder.take_turn()
                if binder.plan is not None:
                    return binder.plan
            if fresh is not None:
                budget.skeletons -= fresh.refuted_by_known_values
            elif searching and budget.evaluations >= self._next_rebase:
                self._next_rebase = 2 * budget.evaluations
                self._complexity += 1 + self._complexity // 2
                self._rebase(self._complexity)

    def _live(self) -> list[Binder]:
        return [binder for binder in self._binders.values() if not binder.refuted]

    def _propose(self, busy: bool) -> Binder | None:
        """Search for a new skeleton, deepening as needed. `busy` says that there are others to work on."""
        instantiator, budget = self._instantiator, self._budget
        effort = _FIRST_EFFORT + _EFFORT_PER_CALL * budget.evaluations if busy else math.inf
        while True:
            nogoods = self._lasting + [nogood for binder in self._constraining for nogood in binder.nogoods]
            if self._fruitless is not None and self._fruitless[0] == nogoods and effort < 2 * self._fruitless[1]:
                return None
            optimistic, outcome = self._plan(nogoods, effort)
            if outcome.plan is not None:
                skeleton = build_skeleton(outcome.plan, optimistic)
                key = (skeleton.steps, tuple(request.nogood for request in skeleton.requests))
                if key not in self._binders:
                    binder = self._binders[key] = Binder(skeleton, self._knowledge)
                    self._constraining.append(binder)
                    budget.skeletons += 1
                    return binder
                if repeated := [nogood for nogood in self._binders[key].nogoods if nogood not in nogoods]:
                    self._lasting += repeated
                    continue
            postponed = len(instantiator) > min(effort, budget.states_left)
            if postponed or instantiator.level >= budget.max_complexity or not instantiator.deepen():
                self._fruitless = (nogoods, effort if postponed or outcome.gave_up else math.inf)
                return None
            budget.iterate()

    def _plan(self, nogoods: list[Nogood], effort: float) -> tuple[OptimisticTask, Outcome]:
        """Search one level. A lazy pre-plan picks the deferred streams' inputs; if that fails, all are instantiated."""
        instantiator, budget = self._instantiator, self._budget
        if instantiator.waiting:
            optimistic, limit = instantiator.task(nogoods), min(effort, budget.states_left / 2)
            outcome, calls = preplan(optimistic.task, instantiator.waiting, limit, budget.poll)
            budget.states += outcome.visited + len(instantiator)
            if outcome.plan is None and not instantiator.saturated:
                return optimistic, outcome
            instantiator.assume(calls)
            optimistic, outcome = self._search_level(nogoods, effort)
            if outcome.plan is not None:
                return optimistic, outcome
            instantiator.instantiate_all()
        return self._search_level(nogoods, effort)

    def _search_level(self, nogoods: list[Nogood], effort: float) -> tuple[OptimisticTask, Outcome]:
        instantiator, budget = self._instantiator, self._budget
        repeated = len({nogood.assumption for nogood in nogoods}) < len(set(nogoods))
        for bold in (True, False) if repeated else (False,):
            optimistic = instantiator.task(nogoods, bold=bold)
            budget.states += len(instantiator)
            outcome = search_within(optimistic.task, self._search, budget, effort, last=instantiator.saturated)
            if outcome.plan is not None:
                break
        return optimistic, outcome

    def _widen(self) -> bool:
        """With no skeleton in hand or in sight, give the search more to work with, and say whether there is more."""
        instantiator, budget = self._instantiator, self._budget
        instantiator.instantiate_all()
        if instantiator.saturated and hopeless(instantiator.task(), self._knowledge):
            return False
        if budget.skeletons >= budget.max_skeletons:
            raise LimitError("max_skeletons")
        if budget.states_left < max(len(instantiator), 1):
            raise LimitError("max_states")
        if instantiator.complete and not self._constraining:
            # A plan may need two values where there is one placeholder, so sample without a skeleton.
            instances = self._knowledge.open_instances()
            allowed = [instance for instance in instances if instance.level + instance.calls < budget.max_complexity]
            if not allowed:
                if instances or not instantiator.saturated:
                    raise LimitError("max_complexity")
                return False
            for instance in allowed:
                self._knowledge.call(instance)
        self._rebase(math.inf)
        return True

    def _rebase(self, complexity: float) -> None:
        instantiator = self._instantiator
        instantiator.rebase(complexity)
        # If all levels together are few and small, one search of them all is quicker, and sees the cheapest plan.
        if not instantiator.saturate(min(_SMALL_LEVELS, self._budget.max_complexity), _SMALL_ASSUMPTIONS):
            instantiator.restart()
        self._constraining = self._live()
        self._fruitless = None
