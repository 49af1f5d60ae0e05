"""The adaptive algorithm: plan with placeholders first, then call only the streams that a plan needs."""

import math

from .binding import Binder, BoundPlan
from .diagnosis import hopeless
from .knowledge import Knowledge
from .limits import LimitError
from .optimism import Ban, Optimism
from .search.grounding import goal_possible
from .search.task import Outcome, Step, TaskSearch
from .skeleton import build_skeleton

_FIRST_EFFORT = 20_000
"""States that a search may visit while there is no skeleton to work on. It doubles whenever it is not enough."""
_EFFORT_PER_CALL = 10
"""States and assumptions that each stream call earns the search while there are skeletons to work on."""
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
        self.optimism = Optimism(knowledge, knowledge.streams)
        self._binders: dict[tuple[tuple[Step, ...], tuple[Ban, ...]], Binder] = {}
        self._banning: list[Binder] = []
        self._lasting: list[Ban] = []
        self._fruitless: tuple[list[Ban], float] | None = None
        self._effort = _FIRST_EFFORT
        self._complexity = 0
        self._next_rebase = _FIRST_REBASE

    def run(self) -> BoundPlan | None:
        """A plan, or None when there is nothing left to try."""
        while True:
            self._budget.iterate()
            waiting = self._live()
            fresh = self._propose(bool(waiting)) if self._budget.skeletons < self._budget.max_skeletons else None
            if fresh is None and not waiting:
                if not self._widen():
                    return None
                continue
            for binder in ([fresh] if fresh else []) + sorted(waiting, key=lambda binder: binder.turns)[:1]:
                binder.take_turn()
                if binder.plan is not None:
                    return binder.plan
            if fresh is not None:
                self._settle(fresh)
            elif self._budget.evaluations >= self._next_rebase and self._budget.skeletons < self._budget.max_skeletons:
                self._next_rebase = 2 * self._budget.evaluations
                self._complexity += 1 + self._complexity // 2
                self._rebase(self._complexity)

    def _live(self) -> list[Binder]:
        return [binder for binder in self._binders.values() if not binder.refuted]

    def _settle(self, binder: Binder) -> None:
        obstacle = binder.obstacle
        if binder.refuted and obstacle is not None and not obstacle.suppliers and not obstacle.outputs:
            # A test of known values only corrected the search's picture: that was no real skeleton.
            self._budget.skeletons -= not obstacle.ban.assumption.stream.fluents

    def _propose(self, busy: bool) -> Binder | None:
        """Search for a new skeleton, deepening as needed. While `busy`, the effort is tied to the sampling's."""
        optimism, budget = self.optimism, self._budget
        effort = 1000 + _EFFORT_PER_CALL * budget.evaluations if busy else self._effort
        while True:
            bans = self._lasting + [ban for binder in self._banning for ban in binder.bans]
            if self._fruitless is not None and self._fruitless[0] == bans and effort < 2 * self._fruitless[1]:
                return None
            outlook, outcome = optimism.outlook(bans), Outcome(None)
            if goal_possible(outlook.task):
                budget.searches += 1
                outcome = self._search.search(outlook.task, effort, budget.poll)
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
            postponed = busy and len(optimism) > effort
            if postponed or optimism.level >= budget.max_complexity or not optimism.deepen():
                self._fruitless = (bans, effort if postponed or outcome.gave_up else math.inf)
                return None

    def _widen(self) -> bool:
        """With no skeleton in hand or in sight, give the search more to work with, and say whether there is more."""
        optimism, budget = self.optimism, self._budget
        if optimism.saturated and hopeless(optimism.outlook(), self._knowledge):
            return False
        if budget.skeletons >= budget.max_skeletons:
            self._stop_at_last_skeleton()
            return False
        gave_up = self._fruitless is not None and self._fruitless[1] < math.inf
        if gave_up:
            self._effort *= 2
        elif optimism.complete and not any(binder.refuted for binder in self._banning):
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

    def _stop_at_last_skeleton(self) -> None:
        """The limit is to blame unless the goal is out of reach anyway."""
        optimism = self.optimism
        while optimism.level < self._budget.max_complexity and len(optimism) < _FIRST_EFFORT and optimism.deepen():
            pass
        if not (optimism.saturated and hopeless(optimism.outlook(), self._knowledge)):
            raise LimitError("max_skeletons")

    def _rebase(self, complexity: float) -> None:
        level = self.optimism.level
        self.optimism.rebase(complexity)
        # Live skeletons keep the levels below busy; without any, real facts may now do with fewer levels.
        while self._live() and self.optimism.level < level and self.optimism.deepen():
            pass
        self._banning = self._live()
        self._fruitless = None
