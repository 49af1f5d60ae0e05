"""The boundary between the user's Python values and the solver's integers."""

from collections.abc import Collection, Mapping
from typing import Any

from .errors import ProblemError
from .problem import Expression
from .relations import Fact, Row


class Values:
    """Numbers values in order of appearance: hashable ones by value, others by identity."""

    def __init__(self, constants: Collection[str], constant_map: Mapping[str, Any]) -> None:
        self._values: list[Any] = []
        self._by_value: dict[Any, int] = {}
        self._by_class: dict[tuple[type, Any], int] = {}
        self._by_identity: dict[int, int] = {}
        given = {name.lower(): value for name, value in constant_map.items()}
        for index, name in enumerate(constants):
            if name not in given:
                raise ProblemError(f"the constant {name} is not in constant_map")
            if self.number(given[name]) != index:
                raise ProblemError(f"the constant {name} has the same value as another")

    def __len__(self) -> int:
        return len(self._values)

    def number(self, value: Any) -> int:
        """The object that stands for `value`."""
        fresh = len(self._values)
        try:
            number = self._by_value.setdefault(value, fresh)
        except (AttributeError, TypeError):
            number = self._number_apart(value, fresh)
        if number == fresh:
            self._values.append(value)
        return number

    def _number_apart(self, value: Any, fresh: int) -> int:
        """For a value with no hash, or with the hash of one of another class, on which `==` has raised."""
        try:
            return self._by_class.setdefault((type(value), value), fresh)
        except (AttributeError, TypeError):
            return self._by_identity.setdefault(id(value), fresh)

    def of(self, row: Row) -> tuple[Any, ...]:
        """The values of objects, with "?" for a placeholder."""
        return tuple([self._values[number] if number >= 0 else "?" for number in row])

    def expression(self, fact: Fact) -> Expression:
        """`fact` as the user would write it."""
        return (fact[0], *self.of(fact[1]))

    def fact(self, expression: Any) -> Fact:
        """Read `(predicate, value, ...)`."""
        return _head(expression), tuple(map(self.number, expression[1:]))

    def condition(self, expression: Any, scope: tuple[str, ...] = ()) -> list[Any]:
        """A goal as PDDL tokens, with objects in the place of values."""
        head = _head(expression)
        if head in ("and", "or", "not", "imply"):
            return [head, *(self.condition(part, scope) for part in expression[1:])]
        if head in ("exists", "forall") and len(expression) == 3:
            return [head, list(expression[1]), self.condition(expression[2], (*scope, *expression[1]))]
        return [
            head,
            *(item if isinstance(item, str) and item in scope else self.number(item) for item in expression[1:]),
        ]


def _head(expression: Any) -> str:
    if not isinstance(expression, tuple | list) or not expression or not isinstance(expression[0], str):
        raise ProblemError(f"a fact is a tuple that starts with a predicate's name, not {expression!r}")
    return expression[0].lower()
