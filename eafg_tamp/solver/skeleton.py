"""Plan skeletons: a plan with placeholders, and the stream plan that would bind them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count

from .instantiation import Assumption, Nogood, OptimisticTask
from .relations import Fact, Row
from .replay import Replay
from .search.task import Step

# Far below the placeholders of assumptions, which count down from -1.
_FIRST_OWN_PLACEHOLDER = -(1 << 40)


@dataclass(frozen=True, eq=False)
class Request:
    """One stream result that a skeleton needs, or with `must_fail`, a test that must not pass.

    `suppliers` are the requests whose values it depends on: those behind its inputs, nearest first, and then those
    behind its state. `nogood` keeps a search from needing the same again.
    """

    nogood: Nogood
    inputs: Row
    state: tuple[Fact, ...]
    outputs: Row
    must_fail: bool
    suppliers: tuple["Request", ...]


@dataclass(frozen=True)
class Skeleton:
    """`requests` are in the order in which to try them."""

    steps: tuple[Step, ...]
    requests: tuple[Request, ...]


def rename(row: Row, names: Mapping[int, int]) -> Row:
    """Replace the objects that `names` has; others stay."""
    return tuple(map(names.get, row, row))


def build_skeleton(plan: Sequence[Step], optimistic: OptimisticTask) -> Skeleton:
    """Trace an optimistic plan back to the assumptions that it uses."""
    task, tracer = optimistic.task, _Tracer(optimistic)
    replay = Replay(task.domain, task.facts, {**optimistic.assumed, **optimistic.denied})
    watched = tuple(dict.fromkeys(name for a in optimistic.assumed.values() for name in a.stream.fluents))
    steps = []
    for schema, arguments in plan:
        before = replay.facts(watched)
        tracer.require(replay.apply(schema, arguments), before, arguments)
        steps.append(Step(schema, rename(arguments, tracer.names)))
    tracer.require(replay.support(task.goal, {}), replay.facts(watched), ())
    return Skeleton(tuple(steps), _ordered(list(tracer.requests.values())))


class _Tracer:
    def __init__(self, optimistic: OptimisticTask) -> None:
        self._optimistic = optimistic
        self._fresh = count(_FIRST_OWN_PLACEHOLDER, -1)
        self._producers: dict[int, Request] = {}
        self._origins = {item: assumption for assumption in optimistic.assumed.values() for item in assumption.outputs}
        self.requests: dict[Nogood, Request] = {}
        self.names: dict[int, int] = {}

    def require(self, support: Iterable[Fact] | None, state: tuple[Fact, ...], arguments: Row) -> None:
        if support is None:
            raise RuntimeError("the task search returned a plan that is not valid")
        for fact in support:
            assumed = self._optimistic.assumed.get(fact)
            self._request(assumed or self._optimistic.denied[fact], state, must_fail=assumed is None)
        self._produce(arguments, state)

    def _produce(self, row: Iterable[int], state: tuple[Fact, ...]) -> None:
        """Cover the placeholders that no fact led to, such as a parameter that no precondition mentions."""
        for item in row:
            if item < 0 and self.names.get(item, item) not in self._producers:
                self._request(self._origins[item], state)

    def _request(self, assumption: Assumption, state: tuple[Fact, ...], must_fail: bool = False) -> None:
        fluents = assumption.stream.fluents
        nogood = Nogood(assumption, tuple(sorted(fact for fact in state if fact[0] in fluents)) if fluents else ())
        if nogood not in self.requests:
            for fact in assumption.needs:
                if fact in self._optimistic.assumed:
                    self._request(self._optimistic.assumed[fact], state)
            self._produce((item for _, row in nogood.state for item in row if item not in assumption.outputs), ())
            seen = tuple((predicate, rename(row, self.names)) for predicate, row in nogood.state)
            # Each state gets its own result from a fluent stream, and so its own placeholders.
            outputs = tuple(next(self._fresh) if fluents else item for item in assumption.outputs)
            suppliers = (*self._behind(assumption.inputs), *self._behind([item for _, row in seen for item in row]))
            request = Request(nogood, assumption.inputs, seen, outputs, must_fail, tuple(dict.fromkeys(suppliers)))
            self.requests[nogood] = request
            self._producers.update(dict.fromkeys(outputs, request))
        if fluents:
            self.names.update(zip(assumption.outputs, self.requests[nogood].outputs, strict=True))

    def _behind(self, items: Sequence[int]) -> Iterator[Request]:
        direct = [request for request in reversed(self.requests.values()) if any(i in items for i in request.outputs)]
        yield from direct
        for request in direct:
            yield from request.suppliers


def _ordered(requests: Sequence[Request]) -> tuple[Request, ...]:
    """Tests as soon as their inputs exist, since they fail cheaply; the costly fluent streams last."""
    position = {request: index for index, request in enumerate(requests)}
    certifier = {fact: request for request in reversed(requests) for fact in request.nogood.assumption.gives}
    rank: dict[Request, tuple[bool, int]] = {}
    for request in requests:
        stream = request.nogood.assumption.stream
        if stream.outputs or stream.fluents:
            rank[request] = (bool(stream.fluents), position[request])
        else:
            needed = (certifier.get(fact) for fact in request.nogood.assumption.needs)
            rank[request] = max((rank[r] for r in (*request.suppliers, *needed) if r in rank), default=(False, -1))
    return tuple(sorted(requests, key=rank.__getitem__))
