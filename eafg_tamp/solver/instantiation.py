"""Optimistic facts: what the streams would certify if every call succeeded."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import count, islice
from typing import NamedTuple

from .knowledge import Knowledge
from .lazy_streams import can_defer
from .relations import Fact, Relations, Row
from .search.task import Task, Veto
from .streams import Stream

_MANY = 500
"""The number of a stream's inputs above which they are instantiated lazily."""


@dataclass(frozen=True, eq=False)
class Assumption:
    """An optimistic stream result: `stream` succeeds on `inputs`, with the placeholders `outputs`."""

    stream: Stream
    inputs: Row
    outputs: Row
    needs: list[Fact]
    gives: list[Fact]


class Nogood(NamedTuple):
    """A disabled optimistic result, which the next search must do without; for a fluent stream, only in `state`."""

    assumption: Assumption
    state: tuple[Fact, ...]


@dataclass(frozen=True)
class OptimisticTask:
    """A finite optimistic task, and the assumptions behind it: facts taken as true, and tests taken to fail."""

    task: Task
    assumed: Mapping[Fact, Assumption]
    denied: Mapping[Fact, Assumption]


class Instantiator:
    """Instantiates `streams` optimistically on real facts and on each other's placeholders, level by level.

    While `lazy`, a stream with very many inputs that can do without them has those put in `waiting`.
    """

    def __init__(self, knowledge: Knowledge, streams: Iterable[Stream], *, lazy: bool = False) -> None:
        self._knowledge, self._lazy = knowledge, lazy
        self._streams = tuple(streams)
        self._placeholders = count(-1, -1)
        self._assumptions: dict[tuple[Stream, Row], Assumption] = {}
        # No plan gains by these tests passing, so the hope is that they fail.
        self._feared = {s for s in knowledge.eager if s.kind != "rule" and not knowledge.reads(s, True)}
        self.rebase(0)

    def __len__(self) -> int:
        return len(self._active)

    def rebase(self, complexity: float) -> None:
        """Start again at level 0, from the real facts of at most `complexity`."""
        levels = self._knowledge.levels
        self._base = list(self._knowledge.closure([fact for fact in levels if levels[fact] <= complexity]))
        self.restart()

    def restart(self) -> None:
        """Go back to level 0."""
        self._facts = Relations(self._base)
        self._active: dict[Assumption, None] = {}
        self._stamps: dict[Stream, int] = {}
        self.waiting: dict[Stream, list[Row]] = {}
        self.level = 0
        self.saturated = not self._streams

    @property
    def complete(self) -> bool:
        """Whether every known fact is among the real ones."""
        return len(self._base) == len(self._knowledge.levels)

    def deepen(self) -> bool:
        """Go one level deeper, and say whether there was anything there."""
        self.saturated = not self._apply(self._streams)
        while self._apply([stream for stream in self._streams if stream.kind == "rule"]):
            pass
        self.level += not self.saturated
        return not self.saturated

    def saturate(self, max_level: float, max_assumptions: float) -> bool:
        """Deepen within these bounds, and say whether that reached the end. Streams that recurse have none."""
        while not self.saturated and self.level < max_level and len(self) < max_assumptions:
            self.deepen()
        return self.saturated

    def instantiate_all(self) -> None:
        """Instantiate all deferred inputs, and defer none again."""
        self.assume([(stream, inputs) for stream, rows in self.waiting.items() for inputs in rows])
        self._lazy, self.waiting = False, {}

    def _apply(self, streams: Iterable[Stream]) -> bool:
        calls: list[tuple[Stream, Row]] = []
        grown = False
        for stream in streams:
            stamp = stream.candidates.stamp(self._facts)
            if self._stamps.get(stream) == stamp:
                continue
            self._stamps[stream] = stamp
            rows = stream.candidates.rows(self._facts)
            if self._lazy and len(rows) > _MANY and can_defer(stream, self._knowledge):
                self.waiting[stream], grown = rows, True
            else:
                calls += [(stream, inputs) for inputs in rows]
        return self.assume(calls) or grown

    def assume(self, calls: Iterable[tuple[Stream, Row]]) -> bool:
        """Take it that the streams succeed on these inputs, and say whether that is new."""
        before = len(self._active)
        for stream, inputs in calls:
            assumption = self._assumptions.get((stream, inputs))
            if assumption is None:
                self._knowledge.budget.poll()
                outputs = tuple(islice(self._placeholders, len(stream.outputs)))
                assumption = Assumption(stream, inputs, outputs, stream.needs(inputs), stream.gives(inputs, outputs))
                self._assumptions[stream, inputs] = assumption
            if assumption not in self._active:
                self._active[assumption] = None
                for fact in assumption.gives:
                    self._facts.add(fact)
        return len(self._active) > before

    def task(
        self, nogoods: Collection[Nogood] = (), *, bold: bool = False, forget_failures: bool = False
    ) -> OptimisticTask:
        """The task at this level, without the nogoods and what is already refuted.

        `bold` blames a fluent stream's failures in several states on the facts that those states share.
        """
        excluded = {nogood.assumption for nogood in nogoods if not nogood.assumption.stream.fluents}
        facts = dict.fromkeys(self._base)
        assumed: dict[Fact, Assumption] = {}
        denied: dict[Fact, Assumption] = {}
        pending = [a for a in self._active if forget_failures or not self._spent(a, facts)]
        while pending:
            waiting = []
            for assumption in pending:
                if not all(map(facts.__contains__, assumption.needs)):
                    waiting.append(assumption)
                elif assumption.stream in self._feared and assumption not in excluded:
                    denied.update(dict.fromkeys(assumption.gives, assumption))
                elif assumption.stream in self._feared or assumption not in excluded:
                    for fact in assumption.gives:
                        if fact not in facts:
                            facts[fact] = None
                            assumed[fact] = assumption
            pending = waiting if len(waiting) < len(pending) else []
        vetoes: dict[Fact, list[Veto]] = {}
        for assumption, state in nogoods:
            for fact in assumption.gives if assumption.stream.fluents else ():
                if assumed.get(fact) is assumption:
                    changing = tuple(
                        name for name in assumption.stream.fluents if name in self._knowledge.domain.fluents
                    )
                    veto = Veto(changing, tuple(held for held in state if held[0] in changing))
                    vetoes.setdefault(fact, []).append(veto)
        for known in vetoes.values() if bold else ():
            if len(known) > 1:
                known[:] = [Veto((), tuple(fact for fact in known[0].facts if all(fact in v.facts for v in known)))]
        knowledge, relations = self._knowledge, Relations(facts)
        task = Task(knowledge.domain, relations, knowledge.goal, partial(knowledge.cost, facts=relations), vetoes)
        return OptimisticTask(task, assumed, denied)

    def _spent(self, assumption: Assumption, base: Collection[Fact]) -> bool:
        """Whether the stream has nothing to give beyond the real facts."""
        stream, inputs = assumption.stream, assumption.inputs
        instance = None if stream.fluents else self._knowledge.instances.get((stream, inputs, ()))
        if instance is None or not instance.exhausted:
            return False
        return all(fact in base for outputs in instance.results for fact in stream.gives(inputs, outputs))
