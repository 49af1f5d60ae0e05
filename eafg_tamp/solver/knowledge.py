"""The stream instances and the certified facts: the initial ones, and those that stream calls have given since."""

import math
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from operator import length_hint
from typing import Any

from .domain import parse_domain
from .errors import ProblemError, UnsupportedFeatureError
from .generators import from_fn, from_test
from .limits import Budget
from .options import StreamInfo
from .problem import DEBUG, SHARED_DEBUG, TOTAL_COST, Expression, PDDLProblem
from .relations import Fact, Relations, Row
from .streams import Stream, parse_streams
from .values import Values

MENTIONED = "(mentioned)"
"""Holds of the constants and of the goal's objects, so that quantifiers range over them too."""


@dataclass(eq=False)
class Instance:
    """A stream with real inputs and, if it has fluents, a real state. `level` is that of its deepest input."""

    stream: Stream
    inputs: Row
    state: tuple[Fact, ...]
    level: int
    results: list[Row] = field(default_factory=list)
    calls: int = 0
    exhausted: bool = False
    batches: Iterator[Any] | None = None


class Knowledge:
    """Calls the streams, never twice for the same answer, and keeps what they certify.

    `levels` maps each fact to its complexity: 0 for an initial one, else its instance's level plus the number of
    calls that it took. Facts of fluent streams hold in one state only, so they are not kept here.
    """

    def __init__(
        self, problem: PDDLProblem, unit_costs: bool, budget: Budget, infos: Mapping[str, StreamInfo], verbose: bool
    ) -> None:
        self.budget, self._verbose = budget, verbose
        self._settings = {name.lower(): info.settings for name, info in infos.items()}
        self.domain = parse_domain(problem.domain_pddl, unit_costs)
        texts = (problem.stream_pddl,) if isinstance(problem.stream_pddl, str) else tuple(problem.stream_pddl or ())
        declared, vocabulary = parse_streams(texts, self.domain)
        self.streams = tuple(stream for stream in declared if stream.kind != "function")
        self._functions = {stream.name: stream for stream in declared if stream.kind == "function"}
        vocabulary = vocabulary.extension()
        self.values = Values(vocabulary.constants, problem.constant_map)
        self.goal = vocabulary.formula(self.values.condition(problem.goal), ())
        self.levels: dict[Fact, int] = {(MENTIONED, (number,)): 0 for number in range(len(self.values))}
        self.costs: dict[Fact, float] = {}
        for expression in problem.init:
            self._read_initial(expression)
        for predicate, row in self.levels:
            vocabulary.declare(predicate, len(row))
        self._procedures = _procedures(problem, (*self.streams, *self._functions.values()))
        self.instances: dict[tuple[Stream, Row, tuple[Fact, ...]], Instance] = {}
        self.calls = {stream.name: 0 for stream in self.streams if stream.kind != "rule"}
        self.failures = dict(self.calls)
        self.polarities = self.domain.polarities_with(self.goal)
        # An untested fact counts as false, which is safe only where no plan can profit from that.
        self.eager = [s for s in self.streams if s.kind == "rule" or (not s.outputs and self.reads(s, False))]
        for stream in self.eager:
            if stream.fluents:
                raise UnsupportedFeatureError(f"a condition that needs the fluent test {stream.name} to fail")

    def _read_initial(self, expression: Expression) -> None:
        if len(expression) == 3 and expression[0] == "=":
            term = self.values.fact(expression[1])
            if term[0] != TOTAL_COST:
                self.costs[term] = _checked_cost(term[0], expression[2])
            elif expression[2] != 0:
                raise UnsupportedFeatureError("an initial total-cost other than 0")
            return
        fact = self.values.fact(expression)
        if fact[0] in ("not", "and", "or") or fact[0] in self.domain.axioms:
            raise UnsupportedFeatureError(f"({fact[0]} ...) in init, which takes only plain facts that hold")
        self.levels[fact] = 0

    def reads(self, stream: Stream, truth: bool) -> bool:
        """Whether some condition may need a fact of `stream` to have the value `truth`."""
        return any((predicate, truth) in self.polarities for predicate, _ in stream.certified)

    def instance(self, stream: Stream, inputs: Row, state: tuple[Fact, ...] = ()) -> Instance:
        """The one instance with these inputs and this state."""
        instance = self.instances.get((stream, inputs, state))
        if instance is None:
            level = max((self.levels.get(fact, 0) for fact in stream.needs(inputs)), default=0)
            instance = self.instances[stream, inputs, state] = Instance(stream, inputs, state, level)
        return instance

    def call(self, instance: Instance) -> bool:
        """Ask `instance` for more, and say whether it gave anything new."""
        stream, before = instance.stream, len(instance.results)
        counted = stream.kind != "rule"
        if counted:
            self.budget.evaluate()
            self.calls[stream.name] += 1
        instance.calls += 1
        batch = self._next_batch(instance)
        if self._verbose and counted and self._settings.get(stream.name, {}).get("verbose", True):
            sys.stderr.write(f"{stream.name}{self.values.of(instance.inputs)} -> {list(batch)}\n")
        for outputs in batch:
            if not isinstance(outputs, tuple | list) or len(outputs) != len(stream.outputs):
                raise ProblemError(f"{stream.name} must give tuples of {len(stream.outputs)} values, not {outputs!r}")
            row = tuple(map(self.values.number, outputs))
            if row not in instance.results:
                instance.results.append(row)
                for fact in () if stream.fluents else stream.gives(instance.inputs, row):
                    self.levels.setdefault(fact, instance.level + instance.calls * counted)
        if instance.results and not stream.outputs:
            instance.exhausted = True
        if not batch:
            self.failures[stream.name] += 1
        return len(instance.results) > before

    def _next_batch(self, instance: Instance) -> Sequence[Any]:
        name = instance.stream.name
        if instance.batches is None:
            state = {"fluents": list(map(self.values.expression, instance.state))} if instance.stream.fluents else {}
            batches = self._procedures[name](*self.values.of(instance.inputs), **state)
            if not isinstance(batches, Iterable):
                raise ProblemError(f"{name} must return an iterator: wrap it in from_fn, from_gen_fn or from_test")
            instance.batches = iter(batches)
        try:
            batch = next(instance.batches)
        except StopIteration:
            instance.exhausted = True
            return ()
        instance.exhausted = length_hint(instance.batches, 1) == 0
        if batch is not None and not isinstance(batch, tuple | list):
            raise ProblemError(f"{name} must yield lists of output tuples, not {batch!r}")
        return batch or ()

    def closure(self, facts: Iterable[Fact]) -> Relations:
        """`facts`, with all that follows from the rules and from the tests that cannot wait."""
        relations = Relations(facts)
        grown = bool(self.eager)
        while grown:
            grown = False
            for stream in self.eager:
                for inputs in stream.candidates.rows(relations):
                    instance = self.instance(stream, inputs)
                    while not instance.exhausted:
                        self.call(instance)
                    for fact in stream.gives(inputs, ()) if instance.results else ():
                        grown |= relations.add(fact)
        return relations

    def open_instances(self) -> list[Instance]:
        """Every instance without fluents that the known facts allow and that may have more to give."""
        relations = self.closure(list(self.levels))
        streams = (stream for stream in self.streams if not stream.fluents)
        instances = (self.instance(stream, row) for stream in streams for row in stream.candidates.rows(relations))
        return [instance for instance in instances if not instance.exhausted]

    def cost(self, term: Fact, facts: Relations) -> float:
        """A function's value: a guess while an argument is a placeholder, infinite where it is not defined."""
        if term not in self.costs:
            name, inputs = term
            function = self._functions.get(name)
            if function is None or not all(fact in facts.facts for fact in function.needs(inputs)):
                return math.inf
            if min(inputs, default=0) < 0 or not all(fact in self.levels for fact in function.needs(inputs)):
                guess = self._settings.get(name, {}).get("opt_fn")
                return _checked_cost(name, guess(*self.values.of(inputs))) if guess else 0.0
            self.costs[term] = _checked_cost(name, self._procedures[name](*self.values.of(inputs)))
        return self.costs[term]

    def evaluations(self, extra: Iterable[Fact]) -> list[Expression]:
        """All known facts and function values, and `extra`, as the user would write them."""
        facts = [self.values.expression(fact) for fact in (*self.levels, *extra) if fact[0] != MENTIONED]
        return facts + [("=", self.values.expression(term), value) for term, value in self.costs.items()]


def _checked_cost(name: str, value: Any) -> float:
    if not hasattr(value, "__float__") or not value >= 0:
        raise ProblemError(f"the function {name} must be a number of at least 0, not {value!r}")
    return float(value)


def _procedures(problem: PDDLProblem, streams: Iterable[Stream]) -> dict[str, Callable[..., Any]]:
    if isinstance(problem.stream_map, str):
        if problem.stream_map not in (DEBUG, SHARED_DEBUG):
            raise UnsupportedFeatureError(f"the stream map {problem.stream_map!r}")
        given = {stream.name: _made_up(stream, problem.stream_map == SHARED_DEBUG) for stream in streams}
    else:
        given = {name.lower(): procedure for name, procedure in problem.stream_map.items()}
    procedures: dict[str, Callable[..., Any]] = {}
    for stream in streams:
        if stream.kind == "rule":
            procedures[stream.name] = from_test(lambda *_: True)
        elif not callable(procedure := given.get(stream.name)):
            raise ProblemError(f"stream_map has no callable for {stream.name}; it has {sorted(given)}")
        else:
            procedures[stream.name] = from_test(procedure) if stream.kind == "predicate" else procedure
    return procedures


@dataclass(frozen=True, eq=False)
class _MadeUp:
    stream: str
    output: str


def _made_up(stream: Stream, shared: bool) -> Callable[..., Any]:
    if stream.kind != "stream":
        return lambda *_: 0

    def made_up() -> tuple[_MadeUp, ...]:
        return tuple(_MadeUp(stream.name, output) for output in stream.outputs)

    first = made_up()
    return from_fn(lambda *_, **__: first if shared else made_up())
