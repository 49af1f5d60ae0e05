"""The adaptive algorithm: plan with placeholders first, then call only the streams that a plan needs."""

import math

from .binding import Binder, BoundPlan
from .diagnosis import hopeless
from .knowledge import Knowledge
from .limits import LimitError
from .optimism import Ban, Optimism, Outlook
from .search.grounding import goal_possible
from .search.task import Outcome, Step, TaskSearch
from .skeleton import build_skeleton
from .sketching import sketch

_FIRST_EFFORT, _EFFORT_PER_CALL = 500, 2
"""While there are skeletons to work on, a search's states and assumptions are bounded by the stream calls so far."""
_SMALL_LEVELS, _SMALL_ASSUMPTIONS = 7, 500
"""Optimism of at most this size is searched whole."""
_FIRST_REBASE = 64
"""Stream calls before sampled values enter the search, if the skeletons in hand are neither bound nor refuted."""


class Adaptive:
    """Alternates between looking for a new skeleton and giving a turn to the one that has had the fewest.

    Each skeleton bans the assumption on which it is stuck, so that the next differs where it matters. Searches see
    only initial facts and placeholders, which keeps them small, until that gives no more skeletons.
    """

    def __init__(self, knowledge: Knowledge, search: TaskSearch) -> None:
        self._knowledge = knowledge
        self._budget = knowledge.budget
        self._search = search
        self._optimism = Optimism(knowledge, knowledge.streams, thrifty=True)
        self._binders: dict[tuple[tuple[Step, ...], tuple[Ban, ...]], Binder] = {}
        self._banning: list[Binder] = []
        self._lasting: list[Ban] = []
        self._fruitless: tuple[list[Ban], float] | None = None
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
        optimism, budget = self._optimism, self._budget
        effort = _FIRST_EFFORT + _EFFORT_PER_CALL * budget.evaluations if busy else math.inf
        while True:
            bans = self._lasting + [ban for binder in self._banning for ban in binder.bans]
            if self._fruitless is not None and self._fruitless[0] == bans and effort < 2 * self._fruitless[1]:
                return None
            outlook, outcome = self._plan(bans, effort)
            if outcome.plan is not None:
                skeleton = build_skeleton(outcome.plan, outlook)
                key = (skeleton.steps, tuple(request.ban for request in skeleton.requests))
                if key not in self._binders:
                    binder = self._binders[key] = Binder(skeleton, self._knowledge)
                    self._banning.append(binder)
                    budget.skeletons += 1
                    return binder
                if repeated := [ban for ban in self._binders[key].bans if ban not in bans]:
                    self._lasting += repeated
                    continue
            postponed = len(optimism) > min(effort, budget.states_left)
            if postponed or optimism.level >= budget.max_complexity or not optimism.deepen():
                self._fruitless = (bans, effort if postponed or outcome.gave_up else math.inf)
                return None
            budget.iterate()

    def _plan(self, bans: list[Ban], effort: float) -> tuple[Outlook, Outcome]:
        """Where streams are waiting, a sketch picks their inputs. If that leads nowhere, all are taken."""
        optimism, budget = self._optimism, self._budget
        if optimism.waiting:
            outlook = optimism.outlook(bans)
            outcome, calls = sketch(outlook.task, optimism.waiting, min(effort, budget.states_left / 2), budget.poll)
            budget.states += outcome.visited + len(optimism)
            if outcome.plan is None and not optimism.saturated:
                return outlook, outcome
            optimism.assume(calls)
            outlook, outcome = self._search_level(bans, effort)
            if outcome.plan is not None:
                return outlook, outcome
            optimism.insist()
        return self._search_level(bans, effort)

    def _search_level(self, bans: list[Ban], effort: float) -> tuple[Outlook, Outcome]:
        optimism, budget = self._optimism, self._budget
        repeated = len({ban.assumption for ban in bans}) < len(set(bans))
        for bold in (True, False) if repeated else (False,):
            outlook, outcome = optimism.outlook(bans, bold=bold), Outcome(None)
            budget.states += len(optimism)
            if goal_possible(outlook.task):
                # Keep some back for the deeper levels.
                share = budget.states_left if optimism.saturated else budget.states_left / 2
                outcome = self._search.search(outlook.task, min(effort, share), budget.poll)
                budget.searches += 1
                budget.states += outcome.visited
            if outcome.plan is not None:
                break
        return outlook, outcome

    def _widen(self) -> bool:
        """With no skeleton in hand or in sight, give the search more to work with, and say whether there is more."""
        optimism, budget = self._optimism, self._budget
        optimism.insist()
        if optimism.saturated and hopeless(optimism.outlook(), self._knowledge):
            return False
        if budget.skeletons >= budget.max_skeletons:
            raise LimitError("max_skeletons")
        if budget.states_left < max(len(optimism), 1):
            raise LimitError("max_states")
        if optimism.complete and not self._banning:
            # A plan may need two values where there is one placeholder, so sample without a skeleton.
            instances = self._knowledge.open_instances()
            allowed = [instance for instance in instances if instance.level + instance.calls < budget.max_complexity]
            if not allowed:
                if instances or not optimism.saturated:
                    raise LimitError("max_complexity")
                return False
            for instance in allowed:
                self._knowledge.call(instance)
        self._rebase(math.inf)
        return True

    def _rebase(self, complexity: float) -> None:
        optimism = self._optimism
        optimism.rebase(complexity)
        # If all levels together are few and small, one search of them all is quicker, and sees the cheapest plan.
        if not optimism.saturate(min(_SMALL_LEVELS, self._budget.max_complexity), _SMALL_ASSUMPTIONS):
            optimism.restart()
        self._banning = self._live()
        self._fruitless = None
