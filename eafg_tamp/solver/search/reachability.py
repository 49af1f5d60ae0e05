"""Relaxed reachability analysis: the facts that could ever hold, by the positive atoms of preconditions alone."""

from dataclasses import dataclass
from functools import lru_cache

from ..domain import Domain, Schema
from ..formulas import Formula, Junction, guards_of, literals_of, parts_of
from ..relations import Join, Relations, Term, picker, substitute


@dataclass(frozen=True, eq=False)
class Factor:
    """Some of an action's parameters, with the conjuncts of its precondition that mention no others."""

    candidates: Join
    condition: Formula


@lru_cache(maxsize=512)
def factorise(schema: Schema, domain: Domain, tracked: frozenset[str] = frozenset()) -> tuple[Factor, ...]:
    """Split an action's parameters into independent groups.

    The first group decides what the action adds, what it costs and what it deletes of the `tracked` predicates. The
    others need only have some value, so a move between any two of n places is n + n cases and not n * n.
    """
    guards = guards_of(schema.precondition, domain.axioms)
    decisive: set[Term] = {term for _, terms in schema.cost_terms for term in terms}
    for effect in schema.effects:
        if effect.adds or effect.atom[0] in tracked:
            decisive.update(effect.atom[1], *(literal.terms for literal in literals_of(effect.condition)))
    parameters: set[Term] = set(schema.parameters)
    groups = [decisive & parameters]
    groups += [{name} for name in schema.parameters if name not in decisive]
    for _, terms in guards:
        linked = [group for group in groups if not group.isdisjoint(terms)]
        for group in linked[1:]:
            linked[0].update(group)
            group.clear()
    factors = []
    for group in groups[:1] + [group for group in groups[1:] if group]:
        patterns = [guard for guard in guards if parameters.intersection(guard[1]) <= group]
        parts = [
            part
            for part in parts_of(schema.precondition)
            if parameters.intersection(term for literal in literals_of(part) for term in literal.terms) <= group
        ]
        variables = [name for name in schema.parameters if name in group]
        factors.append(Factor(Join(patterns, variables), Junction(True, tuple(parts))))
    return tuple(factors)


def reachable_facts(domain: Domain, facts: Relations) -> Relations:
    """Apply every action that might be applicable, deleting nothing, until no fact is new."""
    reachable = Relations(facts)
    stamps: dict[Schema, int] = {}
    size = -1
    while size < len(reachable.facts):
        size = len(reachable.facts)
        for schema in domain.actions:
            main, *others = joins = [factor.candidates for factor in factorise(schema, domain)]
            additions = [effect for effect in schema.effects if effect.adds]
            stamp = sum(join.stamp(reachable) for join in (*joins, *(effect.candidates for effect in additions)))
            if stamps.get(schema) == stamp:
                continue
            stamps[schema] = stamp
            rows = main.rows(reachable)
            if not rows or not all(join.rows(reachable) for join in others):
                continue
            for effect in additions:
                predicate, terms = effect.atom
                if effect.plain and all(term in main.variables for term in terms):
                    added = list(map(picker([main.variables.index(term) for term in terms]), rows))
                else:
                    given = (dict[Term, int](zip(main.variables, row, strict=True)) for row in rows)
                    added = [
                        substitute(terms, b) for known in given for b in effect.candidates.bindings(reachable, known)
                    ]
                for row in dict.fromkeys(added):
                    reachable.add((predicate, row))
    return reachable
