"""The incremental algorithm: call every stream up to a complexity, search, and raise the complexity."""

import math
from itertools import count

from .binding import Binder, BoundPlan
from .knowledge import Knowledge
from .limits import LimitError
from .optimism import Ban, Optimism
from .search.grounding import goal_possible
from .search.task import TaskSearch
from .skeleton import build_skeleton


def solve_incrementally(knowledge: Knowledge, search: TaskSearch) -> BoundPlan | None:
    """A plan, or None when there is nothing left to try.

    A fluent stream cannot be called before its state is known, so only those get placeholders.
    """
    budget = knowledge.budget
    optimism = Optimism(knowledge, [stream for stream in knowledge.streams if stream.fluents])
    binders: list[Binder] = []
    for complexity in count():
        budget.iterate()
        while due := [i for i in knowledge.open_instances() if i.level + i.calls < complexity]:
            for instance in due:
                knowledge.call(instance)
        optimism.rebase(math.inf)
        optimism.deepen()
        waiting = [binder for binder in binders if not binder.refuted]
        # Bounded, or the countless ways around one failing fluent stream would starve the sampling.
        more = True
        for _ in range(complexity + 1):
            if budget.skeletons >= budget.max_skeletons:
                break
            fresh = _propose(knowledge, search, optimism, [ban for binder in binders for ban in binder.bans])
            if fresh is None:
                more = False
                break
            binders.append(fresh)
            fresh.take_turn()
            if fresh.plan is not None:
                return fresh.plan
        for binder in waiting:
            binder.take_turn()
            if binder.plan is not None:
                return binder.plan
        if all(binder.refuted for binder in binders):
            if budget.skeletons >= budget.max_skeletons:
                raise LimitError("max_skeletons")
            if not more and not waiting and not knowledge.open_instances():
                return None
        if complexity >= budget.max_complexity:
            break
    raise LimitError("max_complexity")


def _propose(knowledge: Knowledge, search: TaskSearch, optimism: Optimism, bans: list[Ban]) -> Binder | None:
    outlook = optimism.outlook(bans)
    if not goal_possible(outlook.task):
        return None
    knowledge.budget.searches += 1
    plan = search.search(outlook.task, math.inf, knowledge.budget.poll).plan
    if plan is None:
        return None
    knowledge.budget.skeletons += 1
    return Binder(build_skeleton(plan, outlook), knowledge)
