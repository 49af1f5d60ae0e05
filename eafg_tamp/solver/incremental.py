"""The incremental algorithm: call every stream up to a complexity, search, and raise the complexity."""

import math

from .adaptive import search_within
from .binding import Binder, BoundPlan
from .instantiation import Instantiator
from .knowledge import Knowledge
from .limits import LimitError
from .search.task import TaskSearch
from .skeleton import build_skeleton


def solve_incrementally(knowledge: Knowledge, search: TaskSearch) -> BoundPlan | None:
    """A plan, or None when there is nothing left to try.

    A fluent stream cannot be called before its state is known, so only those get placeholders.
    """
    budget = knowledge.budget
    instantiator = Instantiator(knowledge, [stream for stream in knowledge.streams if stream.fluents])
    binders: list[Binder] = []
    complexity = 0
    while complexity <= budget.max_complexity:
        budget.iterate()
        while due := [i for i in knowledge.open_instances() if i.level + i.calls < complexity]:
            for instance in due:
                knowledge.call(instance)
        sampled = not knowledge.open_instances()
        instantiator.rebase(math.inf)
        instantiator.deepen()
        waiting = [binder for binder in binders if not binder.refuted]
        searched = False
        # Bounded, or the countless ways around one failing fluent stream would starve the sampling.
        for _ in range(complexity + 1):
            if budget.skeletons >= budget.max_skeletons or budget.states_left <= 0:
                break
            optimistic = instantiator.task([nogood for binder in binders for nogood in binder.nogoods])
            outcome = search_within(optimistic.task, search, budget, last=sampled)
            if outcome.plan is None:
                searched = not outcome.gave_up
                break
            budget.skeletons += 1
            binders.append(fresh := Binder(build_skeleton(outcome.plan, optimistic), knowledge))
            fresh.take_turn()
            if fresh.plan is not None:
                return fresh.plan
        for binder in waiting:
            binder.take_turn()
            if binder.plan is not None:
                return binder.plan
        if all(binder.refuted for binder in binders):
            if searched and sampled and not waiting:
                return None
            if budget.skeletons >= budget.max_skeletons:
                raise LimitError("max_skeletons")
            if budget.states_left <= 0:
                raise LimitError("max_states")
        complexity += 1
    raise LimitError("max_complexity")
