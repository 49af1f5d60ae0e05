"""Skeleton binding: samples real values for a plan skeleton's optimistic placeholders.

Two searches share the streams' cached results. Repair keeps one assignment, and after a failure resamples only what
the failed request depends on: it is quick, but may pass over a combination. The sweep tries every combination, by
conflict-directed backjumping over ever more results, and so can prove that there is none.
"""

import math
from collections import Counter
from collections.abc import Generator, Sequence
from dataclasses import dataclass

from .instantiation import Nogood
from .knowledge import Instance, Knowledge
from .relations import Fact, Relations, Row, Term, substitute
from .replay import Replay
from .search.task import Step
from .skeleton import Request, Skeleton, rename

_CALLS_IN_A_ROW = 3
"""Fruitless calls to one instance before its suppliers are blamed."""
_PATIENCE = 10
"""Failures of one request that end a skeleton's turn."""
_SWEEP_CALLS = 8
"""The sweep's share of each turn after the first."""


@dataclass(frozen=True)
class BoundPlan:
    """A checked plan. `certified` are the facts that streams gave for it."""

    steps: tuple[Step, ...]
    cost: float
    certified: tuple[Fact, ...]


class Binder:
    """Works on one skeleton, a turn at a time, until it has a `plan` or is `refuted`."""

    def __init__(self, skeleton: Skeleton, knowledge: Knowledge) -> None:
        self._skeleton = skeleton
        self._requests = skeleton.requests
        self._samplers = [request for request in reversed(self._requests) if request.outputs]
        self._knowledge = knowledge
        self._choices: dict[tuple[Request, Instance], int] = {}
        self._blames: Counter[Request | None] = Counter()
        self._met: set[Request] = set()
        self._sweeping = self._sweep()
        self.turns = 0
        self.plan: BoundPlan | None = None
        self.refuted = False

    @property
    def obstacle(self) -> Request | None:
        """Of the requests that have never been met, the one that has failed most."""
        unmet = [request for request in self._requests if request not in self._met] or self._requests[-1:]
        return max(unmet, key=self._blames.__getitem__, default=None)

    @property
    def refuted_by_known_values(self) -> bool:
        """Whether a plain test of known values failed, which only corrects the search's picture of the problem."""
        obstacle = self.obstacle
        if not self.refuted or obstacle is None:
            return False
        return not (obstacle.suppliers or obstacle.outputs or obstacle.nogood.assumption.stream.fluents)

    @property
    def nogoods(self) -> list[Nogood]:
        """What a search must avoid to find a skeleton that is not stuck in the same place."""
        return [self.obstacle.nogood] if self.obstacle else []

    def take_turn(self) -> None:
        """Spend a bounded number of stream calls."""
        stuck = not self._repair()
        if self.plan is None and (stuck or self.turns):
            for _ in range(_SWEEP_CALLS * (4 if stuck else 1)):
                if next(self._sweeping, True):
                    self.refuted = self.plan is None
                    break
        self.turns += 1

    def _instance(self, request: Request, values: dict[int, int]) -> Instance:
        state = tuple(sorted({(name, rename(row, values)) for name, row in request.state})) if request.state else ()
        return self._knowledge.instance(request.nogood.assumption.stream, rename(request.inputs, values), state)

    def _repair(self) -> bool:
        """Say whether repair could go on for as long as it liked."""
        failures: Counter[Request | None] = Counter()
        while True:
            self._knowledge.budget.poll()
            calls = self._knowledge.budget.evaluations
            values: dict[int, int] = {}
            instances: dict[Request, Instance] = {}
            failed = self._assign(values, instances)
            if failed is None and self._accept(values):
                return True
            suppliers = self._samplers if failed is None else failed.suppliers
            changed = self._resample(suppliers, instances, self._blames[failed])
            self._blames[failed] += 1
            failures[failed] += 1
            idle = calls == self._knowledge.budget.evaluations
            if (idle and not changed) or failures[failed] >= _PATIENCE:
                return not idle

    def _assign(self, values: dict[int, int], instances: dict[Request, Instance]) -> Request | None:
        """Give each request its chosen result, and return the first that has none."""
        for request in self._order():
            instance = instances[request] = self._instance(request, values)
            if not instance.results:
                self._extend(instance)
            results = _results(request, instance)
            if not results:
                return request
            values.update(zip(request.outputs, results[self._choices.get((request, instance), 0)], strict=True))
            self._met.add(request)
        return None

    def _order(self) -> Sequence[Request]:
        """Fluent requests that have failed go before the others, whose results would be wasted if they fail again."""
        fluent = [request for request in self._requests if request.nogood.assumption.stream.fluents]
        if any(supplier in fluent for request in fluent for supplier in request.suppliers):
            return self._requests
        fluent.sort(key=self._blames.__getitem__, reverse=True)
        return [*self._requests[: len(self._requests) - len(fluent)], *fluent]

    def _extend(self, instance: Instance) -> bool:
        return any(not instance.exhausted and self._knowledge.call(instance) for _ in range(_CALLS_IN_A_ROW))

    def _resample(self, suppliers: Sequence[Request], instances: dict[Request, Instance], blames: int) -> bool:
        """Change one supplier's result: the nearest twice, then each of the others in turn."""
        free = [s for s in suppliers if not instances[s].exhausted or len(instances[s].results) > 1]
        first = 1 + blames // 3 % (len(free) - 1) if blames % 3 == 2 and len(free) > 1 else 0
        for supplier in free[first:] + free[:first]:
            instance = instances[supplier]
            choice = self._choices.get((supplier, instance), 0) + 1
            if choice == len(instance.results) and not self._extend(instance):
                if choice == 1 or not instance.exhausted:
                    continue
                choice = 0
            self._choices[supplier, instance] = choice
            return True
        return False

    def _sweep(self) -> Generator[bool, None, None]:
        """Yields False after each stream call, and ends once there is a plan or cannot be one."""
        width = 1
        while (yield from self._descend(0, {}, width))[1] and self.plan is None:
            width += 1 + width // 2

    def _descend(
        self, index: int, values: dict[int, int], width: int
    ) -> Generator[bool, None, tuple[set[Request], bool]]:
        """Return the requests whose values caused the failure, and whether a greater `width` might mend it."""
        self._knowledge.budget.poll()
        if index == len(self._requests):
            return set() if self._accept(values) else set(self._samplers), False
        request = self._requests[index]
        instance = self._instance(request, values)
        conflict, narrow, tried = set(request.suppliers), False, 0
        while True:
            results = _results(request, instance)
            if tried < min(len(results), width):
                values.update(zip(request.outputs, results[tried], strict=True))
                tried += 1
                self._met.add(request)
                culprits, cut = yield from self._descend(index + 1, values, width)
                if request not in culprits:
                    return culprits, cut
                conflict |= culprits - {request}
                narrow |= cut
            elif instance.exhausted or instance.calls >= width:
                return conflict, narrow or not instance.exhausted or tried < len(results)
            else:
                self._knowledge.call(instance)
                yield False

    def _accept(self, values: dict[int, int]) -> bool:
        """Replay with real values, since two placeholders may have turned out equal, or a value already known."""
        knowledge = self._knowledge
        certified = [
            fact
            for request in self._requests
            if not request.must_fail
            for fact in request.nogood.assumption.stream.gives(
                rename(request.inputs, values), rename(request.outputs, values)
            )
        ]
        steps = tuple(Step(schema, rename(arguments, values)) for schema, arguments in self._skeleton.steps)
        if knowledge.eager:
            used = {item for step in steps for item in step.arguments} | set(values.values())
            used.update(item for (_, row), level in knowledge.levels.items() if level == 0 for item in row)
            knowledge.closure([fact for fact in knowledge.levels if used.issuperset(fact[1])])
        facts = Relations([*knowledge.levels, *certified])
        replay = Replay(knowledge.domain, facts)
        if any(replay.apply(*step) is None for step in steps) or replay.support(knowledge.goal, {}) is None:
            return False
        cost = 0.0
        for schema, arguments in steps:
            binding: dict[Term, int] = dict(zip(schema.parameters, arguments, strict=True))
            cost += schema.fixed_cost
            cost += sum(knowledge.cost((name, substitute(terms, binding)), facts) for name, terms in schema.cost_terms)
        if cost < math.inf:
            self.plan = BoundPlan(steps, cost, tuple(fact for fact in certified if fact not in knowledge.levels))
        return self.plan is not None


def _results(request: Request, instance: Instance) -> Sequence[Row]:
    if request.must_fail:
        return [()] if instance.exhausted and not instance.results else []
    return instance.results
