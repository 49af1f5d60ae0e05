"""PDDL conditions, read into negation normal form."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from .errors import ProblemError, UnsupportedFeatureError
from .relations import Join, Pattern, Term

_UNSUPPORTED = ("<", ">", "<=", ">=", "preference", "always", "sometime")


class Literal(NamedTuple):
    """An atom or its negation. The predicate "=" is equality."""

    predicate: str
    terms: tuple[Term, ...]
    positive: bool = True


@dataclass(frozen=True, eq=False)
class Junction:
    """A conjunction or a disjunction."""

    conjunctive: bool
    parts: tuple["Formula", ...]


@dataclass(frozen=True, eq=False)
class Quantified:
    """`forall` or `exists`. Only the values that `candidates` finds can decide it."""

    universal: bool
    body: "Formula"
    candidates: Join


Formula = Literal | Junction | Quantified
ALWAYS = Junction(True, ())


def read_definition(text: str) -> list[list[Any]]:
    """The sections of a `(define (kind name) ...)` text, as nested lists of lower-case tokens."""
    stack: list[list[Any]] = [[]]
    for token in re.findall(r"[()]|[^\s()]+", re.sub(r";.*", "", text).lower()):
        if token == "(":
            stack.append([])
        elif token != ")":
            stack[-1].append(token)
        elif len(stack) > 1:
            finished = stack.pop()
            stack[-1].append(finished)
        else:
            raise ProblemError("unbalanced parentheses in PDDL text")
    if len(stack) > 1:
        raise ProblemError("unbalanced parentheses in PDDL text")
    match stack[0]:
        case [["define", [_, _], *sections]] if all(isinstance(section, list) and section for section in sections):
            return sections
    raise ProblemError("PDDL text must be one (define (domain NAME) ...) or (define (stream NAME) ...)")


def read_fields(items: Sequence[Any], allowed: Collection[str], owner: str) -> dict[str, Any]:
    """Alternating keywords and values."""
    if len(items) % 2 or not all(isinstance(key, str) for key in items[::2]):
        raise ProblemError(f"{owner} must alternate keywords and values")
    for key in items[::2]:
        if key not in allowed:
            raise UnsupportedFeatureError(f"{key} in {owner}")
    return dict(zip(items[::2], items[1::2], strict=True))


def read_names(items: Any) -> tuple[str, ...]:
    """A list of variables or constants, of no type but `object`."""
    if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
        raise ProblemError(f"expected a list of names, found {items}")
    names, tokens = [], iter(items)
    for token in tokens:
        if token != "-":
            names.append(token)
        elif (kind := next(tokens, "")) != "object":
            raise UnsupportedFeatureError(f":typing (the type {kind}); use a predicate")
    return tuple(names)


def parts_of(formula: Formula, conjunctive: bool = True) -> tuple[Formula, ...]:
    """The conjuncts, or disjuncts, of `formula`."""
    return formula.parts if isinstance(formula, Junction) and formula.conjunctive == conjunctive else (formula,)


def literals_of(formula: Formula) -> Iterator[Literal]:
    """Every literal in `formula`, at any depth."""
    if isinstance(formula, Literal):
        yield formula
    elif isinstance(formula, Quantified):
        yield from literals_of(formula.body)
    else:
        for part in formula.parts:
            yield from literals_of(part)


def guards_of(formula: Formula, derived: Collection[str], truth: bool = True) -> list[Pattern]:
    """Stored atoms that must be facts for `formula` to have the value `truth`."""
    return [
        (part.predicate, part.terms)
        for part in parts_of(formula, truth)
        if isinstance(part, Literal) and part.positive == truth
        if part.predicate != "=" and part.predicate not in derived
    ]


@dataclass(frozen=True)
class Vocabulary:
    """The names that a formula may use. `arities` learns each predicate's from its first use."""

    constants: Mapping[str, int]
    derived: Collection[str]
    arities: dict[str, int]

    def extension(self) -> "Vocabulary":
        """A copy that can learn more predicates."""
        return Vocabulary(self.constants, self.derived, dict(self.arities))

    def declare(self, predicate: str, arity: int) -> None:
        """Check `arity` against earlier uses of `predicate`."""
        if self.arities.setdefault(predicate, arity) != arity:
            raise ProblemError(f"{predicate} takes {self.arities[predicate]} arguments, not {arity}")

    def atom(self, expression: Any, scope: Collection[str]) -> Pattern:
        """Read `(predicate term ...)`, whose variables must be in `scope`."""
        if not isinstance(expression, list) or not expression or not isinstance(expression[0], str):
            raise ProblemError(f"expected an atom, found {expression}")
        predicate, *terms = expression
        if predicate in _UNSUPPORTED or any(isinstance(term, list) for term in terms):
            raise UnsupportedFeatureError(f"({predicate} ...) over numbers or nested terms")
        self.declare(predicate, len(terms))
        for term in terms:
            if isinstance(term, str) and term not in scope and term not in self.constants:
                raise ProblemError(f"{term} in ({predicate} ...) is neither a parameter nor a constant")
        return predicate, tuple(self.constants.get(term, term) for term in terms)

    def formula(self, expression: Any, scope: Collection[str], positive: bool = True) -> Formula:
        """Read a condition, or its negation."""
        match expression:
            case []:
                return Junction(positive, ())
            case ["not", inner]:
                return self.formula(inner, scope, not positive)
            case ["imply", premise, conclusion]:
                return self.formula(["or", ["not", premise], conclusion], scope, positive)
            case ["and" | "or" as connective, *items]:
                conjunctive = (connective == "and") == positive
                parts = [part for item in items for part in parts_of(self.formula(item, scope, positive), conjunctive)]
                return parts[0] if len(parts) == 1 else Junction(conjunctive, tuple(parts))
            case ["forall" | "exists" as quantifier, names, inner]:
                variables = read_names(names)
                universal = (quantifier == "forall") == positive
                body = self.formula(inner, (*scope, *variables), positive)
                return Quantified(universal, body, Join(guards_of(body, self.derived, not universal), variables))
        return Literal(*self.atom(expression, scope), positive)
