"""Types of value that several files share: lists of names, and of literals."""

from typing import Annotated, Any

import pydantic

from eafg_core.errors import InputError
from eafg_core.files.names import canonical
from eafg_core.files.spec import one_or_many
from eafg_core.world.literals import Literal


def _fact(text: str) -> str:
    try:
        fact = Literal.parse(text)
    except InputError as error:
        raise ValueError(f"{error}; inside {{ }}, a literal with a comma needs quotes") from None
    return str(Literal(fact.predicate, tuple(map(canonical, fact.args))))


def _whole_literals(value: list[Any]) -> Any:
    """YAML splits `[in(a, b)]` at the comma."""
    whole: list[Any] = []
    for part in value:
        if whole and isinstance(whole[-1], str) and whole[-1].count("(") > whole[-1].count(")"):
            whole[-1] += f", {part}"
        else:
            whole.append(part)
    return whole


Word = Annotated[str, pydantic.AfterValidator(canonical)]
Words = Annotated[tuple[Word, ...], one_or_many(str)]
Fact = Annotated[str, pydantic.AfterValidator(_fact)]
Facts = Annotated[tuple[Fact, ...], pydantic.BeforeValidator(_whole_literals), one_or_many(str)]
