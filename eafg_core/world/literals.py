"""Literals: the words of subgoals and facts, such as `in(onion, bowl)`. Predicates are names, so the set is open."""

import re
from dataclasses import dataclass

from eafg_core.errors import InputError

_FORM = re.compile(r"\s*(\w+)\s*\(([^()]*)\)\s*")


@dataclass(frozen=True, order=True)
class Literal:
    predicate: str
    args: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.predicate}({', '.join(self.args)})"

    @staticmethod
    def parse(text: str) -> "Literal":
        """The literal that `str` would print as `text`."""
        match = _FORM.fullmatch(text)
        args = tuple(arg.strip() for arg in match[2].split(",")) if match else ("",)
        if not match or not all(args):
            raise InputError(f"{text!r} is not a literal such as on(object, surface)")
        return Literal(match[1].lower(), args)


def literal(predicate: str, *args: str) -> Literal:
    return Literal(predicate, args)
