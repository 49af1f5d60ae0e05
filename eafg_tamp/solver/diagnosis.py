"""Why a goal is out of reach even if every stream succeeds."""

from collections.abc import Iterator, Sequence

from .formulas import Formula, Junction, Literal, Quantified, guards_of, parts_of
from .instantiation import OptimisticTask
from .knowledge import Knowledge
from .problem import Expression
from .relations import Binding, Join, Pattern, Relations, Term
from .search.grounding import Grounding
from .search.relaxation import Relaxation


def hopeless(optimistic: OptimisticTask, knowledge: Knowledge) -> bool:
    """Whether the goal is out of reach even with deletions ignored, however the placeholders turn out."""
    grounding = Grounding(optimistic.task, doubtful=optimistic.assumed)
    return Relaxation(grounding, optimistic.task.goal, knowledge.budget.poll).estimate(grounding.initial) is None


def never_given(knowledge: Knowledge) -> bool:
    """Whether the predicates' names alone show that the goal is out of reach. This ends even if streams recurse."""
    domain = knowledge.domain
    given = {"="} | {predicate for predicate, _ in knowledge.levels}

    def possible(formula: Formula) -> bool:
        if isinstance(formula, Literal):
            return not formula.positive or formula.predicate in given
        if isinstance(formula, Quantified):
            return formula.universal or possible(formula.body)
        return (all if formula.conjunctive else any)(map(possible, formula.parts))

    size = 0
    while size < len(given):
        size = len(given)
        for stream in knowledge.streams:
            if all(predicate in given for predicate, _ in stream.domain):
                given.update(predicate for predicate, _ in stream.certified)
        for action in domain.actions:
            if possible(action.precondition):
                given.update(effect.atom[0] for effect in action.effects if effect.adds and possible(effect.condition))
        given.update(name for name, axioms in domain.axioms.items() if any(possible(a.body) for a in axioms))
    return not possible(knowledge.goal)


def explain(optimistic: OptimisticTask, knowledge: Knowledge) -> tuple[tuple[Expression, ...], tuple[Expression, ...]]:
    """The goal's unreachable conjuncts, and the missing facts behind them."""
    grounding = Grounding(optimistic.task, doubtful=optimistic.assumed)
    unreachable = [
        part
        for part in parts_of(knowledge.goal)
        if Relaxation(grounding, part, lambda: None).estimate(grounding.initial) is None
    ]
    regression = _Regression(knowledge, optimistic.task.reachable)
    causes = dict.fromkeys(cause for part in unreachable for cause in regression.behind(part, {}))
    roots = (_written(Literal(*cause), knowledge) for cause in causes)
    facts = tuple(_written(part, knowledge) for part in unreachable)
    return facts, tuple(roots)


def _written(formula: Formula, knowledge: Knowledge) -> Expression:
    if isinstance(formula, Junction):
        return ("and" if formula.conjunctive else "or", *(_written(part, knowledge) for part in formula.parts))
    if isinstance(formula, Quantified):
        quantifier = "forall" if formula.universal else "exists"
        return (quantifier, formula.candidates.variables, _written(formula.body, knowledge))
    atom = (formula.predicate, *(t if isinstance(t, str) else knowledge.values.of((t,))[0] for t in formula.terms))
    return atom if formula.positive else ("not", atom)


class _Regression:
    """Follows a missing fact back through whatever could give it, to facts that nothing could."""

    def __init__(self, knowledge: Knowledge, reachable: Relations) -> None:
        self._knowledge = knowledge
        self._reachable = reachable
        self._seen: set[Pattern] = set()

    def behind(self, formula: Formula, binding: Binding) -> Iterator[Pattern]:
        if isinstance(formula, Quantified):
            if not formula.universal:
                yield from self.behind(formula.body, binding)
        elif isinstance(formula, Junction) and not formula.conjunctive:
            for part in formula.parts:
                yield from self.behind(part, binding)
        else:
            yield from self._conjunction(guards_of(formula, self._knowledge.domain.axioms), binding)
            for part in parts_of(formula):
                if not isinstance(part, Literal):
                    yield from self.behind(part, binding)
                elif part.positive and part.predicate in self._knowledge.domain.axioms:
                    yield from self._missing(_pattern((part.predicate, part.terms), binding))

    def _conjunction(self, patterns: Sequence[Pattern], binding: Binding) -> Iterator[Pattern]:
        for predicate, terms in patterns:
            free = [term for term in dict.fromkeys(terms) if isinstance(term, str) and term not in binding]
            if not Join([(predicate, terms)], free).rows(self._reachable, binding):
                yield from self._missing(_pattern((predicate, terms), binding))

    def _missing(self, wanted: Pattern) -> Iterator[Pattern]:
        if wanted in self._seen:
            return
        self._seen.add(wanted)
        domain, givers = self._knowledge.domain, 0
        conditions = [((wanted[0], axiom.parameters), axiom.body) for axiom in domain.axioms.get(wanted[0], ())]
        formulas: list[tuple[Pattern, Formula]] = [*conditions]
        for action in domain.actions:
            formulas += [
                (effect.atom, Junction(True, (*parts_of(action.precondition), *parts_of(effect.condition))))
                for effect in action.effects
                if effect.adds
            ]
        for stream in self._knowledge.streams:
            needs = Junction(True, tuple(Literal(*pattern) for pattern in stream.domain))
            formulas += [(atom, needs) for atom in stream.certified]
        for atom, formula in formulas:
            if (binding := _unify(atom, wanted)) is not None:
                givers += 1
                yield from self.behind(formula, binding)
        if not givers:
            yield wanted


def _pattern(atom: Pattern, binding: Binding) -> Pattern:
    return atom[0], tuple(binding.get(term, "?") if isinstance(term, str) else term for term in atom[1])


def _unify(atom: Pattern, wanted: Pattern) -> Binding | None:
    if atom[0] != wanted[0]:
        return None
    binding: dict[Term, int] = {}
    for term, value in zip(atom[1], wanted[1], strict=True):
        if isinstance(value, int) and value != (binding.setdefault(term, value) if isinstance(term, str) else term):
            return None
    return binding
