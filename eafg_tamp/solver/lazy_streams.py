"""Lazy instantiation of a stream that joins any two of n values, such as a motion, and so has n * n placeholders.

A pre-plan is a plan in which such a stream's fact is taken to hold wherever the stream's domain does. It tells which
few of the placeholders to make. Only the search that follows, with those, gives a skeleton.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from .domain import Schema, read_action
from .formulas import literals_of
from .knowledge import Knowledge
from .relations import Row, Term, picker, substitute
from .search.best_first import BestFirstSearch
from .search.task import Outcome, Task
from .streams import Stream

_FEW = 4
"""An input with so few values, as the robot that moves, gets an action for each. That leaves the others independent."""


def can_defer(stream: Stream, knowledge: Knowledge) -> bool:
    """Whether only the top of preconditions reads the stream's facts, so that a pre-plan can do without them."""
    if len(stream.inputs) < 2 or not stream.outputs:
        return False
    domain, certified = knowledge.domain, {predicate for predicate, _ in stream.certified}
    formulas = [knowledge.goal, *(axiom.body for axioms in domain.axioms.values() for axiom in axioms)]
    formulas += [effect.condition for action in domain.actions for effect in action.effects]
    read = {literal.predicate for formula in formulas for literal in literals_of(formula)}
    read |= {predicate for other in knowledge.streams for predicate, _ in other.domain}
    users = [a for a in domain.actions if any(part.predicate in certified for part in literals_of(a.precondition))]
    return not read & certified and all(_use(action, stream) for action in users)


def preplan(
    task: Task, waiting: Mapping[Stream, Sequence[Row]], effort: float, poll: Callable[[], None]
) -> tuple[Outcome, list[tuple[Stream, Row]]]:
    """A pre-plan, and the inputs on which it calls the `waiting` streams."""
    calls = {
        schema: (stream, terms)
        for stream, rows in waiting.items()
        for action in task.domain.actions
        for schema, terms in _freed(action, stream, rows, task)
    }
    freed = replace(task, domain=replace(task.domain, actions=(*task.domain.actions, *calls)))
    outcome = BestFirstSearch().search(freed, effort, poll)
    return outcome, [
        (calls[schema][0], substitute(calls[schema][1], dict(zip(schema.parameters, arguments, strict=True))))
        for schema, arguments in outcome.plan or ()
        if schema in calls
    ]


def _use(action: Schema, stream: Stream) -> dict[Term, Any] | None:
    """The action's term for each of the stream's parameters, if one conjunct gives them all and no effect an output."""
    for predicate, terms in stream.certified:
        atoms = [part[1:] for part in _conjuncts(action) if part[:1] == [predicate]]
        if len(atoms) == 1 and set(terms) == {*stream.inputs, *stream.outputs}:
            names = dict(zip(terms, atoms[0], strict=True))
            changed = {term for effect in action.effects for term in effect.atom[1]}
            return names if changed.isdisjoint(names[output] for output in stream.outputs) else None
    return None


def _freed(
    action: Schema, stream: Stream, rows: Sequence[Row], task: Task
) -> Iterator[tuple[Schema, tuple[Term, ...]]]:
    """The action with the stream's domain in place of all that it asks of the outputs, and the stream's inputs."""
    if (names := _use(action, stream)) is None:
        return
    outputs, vocabulary = {names[output] for output in stream.outputs}, task.domain.vocabulary.extension()
    needs = [[predicate, *(names.get(term, term) for term in terms)] for predicate, terms in stream.domain]
    kept = [part for part in _conjuncts(action) if outputs.isdisjoint(_tokens(part))]
    few = [i for i, column in enumerate(zip(*rows, strict=True)) if len(set(column)) <= _FEW]
    for values in dict.fromkeys(map(picker(few), rows)):
        fixed = {names[stream.inputs[i]]: value for i, value in zip(few, values, strict=True)}
        parameters = [name for name in action.parameters if name not in fixed]
        precondition, effect = _with([["and", *needs, *kept], action.source.get(":effect", [])], fixed)
        items = [":parameters", parameters, ":precondition", precondition, ":effect", effect]
        schema = read_action(action.name, items, vocabulary)
        schema = replace(
            schema,
            parameters=tuple(name for name in parameters if name not in outputs),
            fixed_cost=action.fixed_cost,
            cost_terms=(),
        )
        yield schema, tuple(fixed.get(names[i], vocabulary.constants.get(names[i], names[i])) for i in stream.inputs)


def _conjuncts(action: Schema) -> list[Any]:
    precondition = action.source.get(":precondition", [])
    return precondition[1:] if precondition[:1] == ["and"] else [precondition]


def _tokens(tree: Any) -> Iterator[Any]:
    return (token for branch in tree for token in _tokens(branch)) if isinstance(tree, list) else iter([tree])


def _with(tree: Any, values: Mapping[str, int]) -> Any:
    return [_with(branch, values) for branch in tree] if isinstance(tree, list) else values.get(tree, tree)
