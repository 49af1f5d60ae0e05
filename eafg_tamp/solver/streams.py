"""The stream file: samplers, tests, rules and cost functions."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Literal

from .domain import Domain
from .errors import ProblemError, UnsupportedFeatureError
from .formulas import Vocabulary, read_definition, read_fields, read_names
from .relations import Fact, Join, Pattern, Row, Term, substitute

_SHORT = {":inp": ":inputs", ":dom": ":domain", ":out": ":outputs", ":cert": ":certified"}
_FIELDS = (*_SHORT, *_SHORT.values(), ":fluents")


@dataclass(frozen=True, eq=False)
class Stream:
    """A declaration. A rule is a test that always passes; a predicate or a function has its head as `certified`."""

    kind: Literal["stream", "rule", "predicate", "function"]
    name: str
    inputs: tuple[str, ...]
    domain: tuple[Pattern, ...]
    outputs: tuple[str, ...]
    certified: tuple[Pattern, ...]
    fluents: tuple[str, ...]
    candidates: Join

    def needs(self, inputs: Row) -> list[Fact]:
        """The facts that make `inputs` legal."""
        binding: dict[Term, int] = dict(zip(self.inputs, inputs, strict=True))
        return [(predicate, substitute(terms, binding)) for predicate, terms in self.domain]

    def gives(self, inputs: Row, outputs: Row) -> list[Fact]:
        """The facts that a result certifies."""
        binding: dict[Term, int] = dict(zip(self.inputs + self.outputs, inputs + outputs, strict=True))
        return [(predicate, substitute(terms, binding)) for predicate, terms in self.certified]


@lru_cache(maxsize=32)
def parse_streams(texts: tuple[str, ...], domain: Domain) -> tuple[tuple[Stream, ...], Vocabulary]:
    """Read stream files, and check them against `domain`. The vocabulary has their predicates too."""
    vocabulary = domain.vocabulary.extension()
    declared: dict[str, Stream] = {}
    for section in (section for text in texts for section in read_definition(text)):
        match section:
            case [":stream", str(name), *items]:
                stream = _read("stream", name, items, vocabulary)
            case [":rule", *items]:
                stream = _read("rule", f"rule {len(declared)}", items, vocabulary)
            case [":function" | ":predicate" as keyword, [str(name), *inputs], *rest] if len(rest) <= 1:
                items = [":inputs", inputs, ":domain", ["and", *rest], ":certified", [name, *read_names(inputs)]]
                stream = _read("function" if keyword == ":function" else "predicate", name, items, vocabulary)
            case [":stream" | ":function" | ":predicate" as keyword, *_]:
                raise ProblemError(f"malformed {keyword}: {section[1:2]}")
            case _:
                raise UnsupportedFeatureError(f"{section[0]} in a stream file")
        if declared.setdefault(stream.name, stream) is not stream:
            raise ProblemError(f"{stream.name} is declared twice")
    for stream in declared.values():
        _check(stream, domain, declared, vocabulary)
    return tuple(declared.values()), vocabulary


def _read(
    kind: Literal["stream", "rule", "predicate", "function"], name: str, items: list[Any], vocabulary: Vocabulary
) -> Stream:
    fields = {_SHORT.get(key, key): value for key, value in read_fields(items, _FIELDS, name).items()}
    inputs, outputs, fluents = (read_names(fields.get(key, [])) for key in (":inputs", ":outputs", ":fluents"))
    if len({*inputs, *outputs}) < len(inputs + outputs):
        raise ProblemError(f"{name} repeats a parameter")
    if kind == "rule" and (outputs or fluents):
        raise ProblemError("a rule has no outputs and no fluents")
    domain = _read_atoms(fields.get(":domain", []), inputs, name, vocabulary)
    certified = _read_atoms(fields.get(":certified", []), inputs + outputs, name, vocabulary)
    for variable in inputs:
        if not any(variable in terms for _, terms in domain):
            raise ProblemError(f"the input {variable} of {name} is not in its domain")
    return Stream(kind, name, inputs, domain, outputs, certified, fluents, Join(domain, inputs))


def _read_atoms(expression: Any, scope: tuple[str, ...], name: str, vocabulary: Vocabulary) -> tuple[Pattern, ...]:
    match expression:
        case []:
            return ()
        case ["and", *parts]:
            return tuple(atom for part in parts for atom in _read_atoms(part, scope, name, vocabulary))
        case ["not" | "or" | "imply" | "exists" | "forall" | "=" as connective, *_]:
            raise UnsupportedFeatureError(f"({connective} ...) in the declaration of {name}")
    return (vocabulary.atom(expression, scope),)


def _check(stream: Stream, domain: Domain, declared: Mapping[str, Stream], vocabulary: Vocabulary) -> None:
    for predicate, _ in stream.domain + stream.certified:
        if predicate in domain.fluents or predicate in domain.axioms:
            raise ProblemError(f"{stream.name} uses {predicate}, which is not static; a fluent belongs under :fluents")
    for predicate in stream.fluents:
        if predicate in domain.axioms:
            raise UnsupportedFeatureError(f"the derived predicate {predicate} under :fluents of {stream.name}")
        if predicate not in vocabulary.arities:
            raise ProblemError(f"unknown predicate {predicate} under :fluents of {stream.name}")
    if stream.fluents:
        certified = {predicate for predicate, _ in stream.certified}
        for other in declared.values():
            if other.kind != "function" and any(predicate in certified for predicate, _ in other.domain):
                raise UnsupportedFeatureError(f"a fact of the fluent stream {stream.name} in {other.name}'s domain")
