"""Declaring an option once, as a dataclass field from which its flag, parameter and suite key are derived.

Only the standard library is imported, since `--help` and the launch files read the declarations.
"""

import dataclasses
import functools
import math
import typing
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from eafg_core.errors import InputError

EVERY_COMPONENT = ("gate", "planner", "executor", "simulator")

_T = TypeVar("_T")


@dataclass(frozen=True)
class Option:
    """One option. `name` and `kind` come from its field, and the rest from the call of `option`."""

    default: Any
    help: str
    """A phrase in lower case, without the default."""
    metavar: str | None = None
    """What stands for its value in `--help`."""
    least: float = -math.inf
    most: float = math.inf
    choices: tuple[str, ...] = ()
    plugin: bool = False
    """Whether a user's `module:Class` is a value too."""
    alias: str = ""
    """The name of its flag and its ROS parameter, where that is not the field's."""
    called: str = ""
    """How an error names it, where the field's name is not enough."""
    group: str = ""
    """Its heading in `--help`."""
    read_by: tuple[str, ...] = ()
    """Those of `EVERY_COMPONENT` that read it. Under ROS it is a parameter of their nodes, and of the loop's."""
    recorded: bool = True
    secret: bool = False
    """Whether its value may hold an API key."""
    name: str = ""
    kind: type = str
    """`bool`, `int`, `float`, `str`, `list` (of names) or `dict` (of JSON). A path or a component counts as text."""

    def check(self, value: Any) -> None:
        """Raise `InputError` for a bad number or switch. A name is checked by whatever loads it."""
        if value is None and self.default is None:
            return
        if self.kind is bool and value not in (True, False):
            raise InputError(f"{self.called or self.name} must be true or false, not {value!r}")
        if self.kind in (int, float):
            typed = isinstance(value, int | self.kind) and not isinstance(value, bool)
            if not (typed and self.least <= value <= self.most and abs(value) < math.inf):
                number = "a whole number" if self.kind is int else "a number"
                limits = f"from {self.least} to {self.most}" if self.most < math.inf else f"of at least {self.least}"
                raise InputError(f"{self.called or self.name} must be {number} {limits}, not {value!r}")


def option(default: _T, help: str, **traits: Any) -> _T:
    """A dataclass field that is an option. `traits` are fields of `Option`."""
    declaration = Option(default, help, **traits)
    value: dict[str, Any] = {"default_factory": default.copy} if isinstance(default, dict) else {"default": default}
    return typing.cast(_T, dataclasses.field(**value, repr=not declaration.secret, metadata={Option: declaration}))


@functools.cache
def options_of(cls: type) -> dict[str, Option]:
    """The options of a dataclass by name, its own before those that it inherits."""
    fields = sorted(dataclasses.fields(cls), key=lambda each: each.name not in cls.__annotations__)
    return {
        each.name: dataclasses.replace(each.metadata[Option], name=each.name, kind=_kind(each.type))
        for each in fields
        if Option in each.metadata
    }


def check_options(instance: Any) -> None:
    cls: type = type(instance)
    for name, declaration in options_of(cls).items():
        declaration.check(getattr(instance, name))


def _kind(annotation: Any) -> type:
    if container := {Sequence: list, Mapping: dict}.get(typing.get_origin(annotation)):
        return container
    first = (typing.get_args(annotation) or (annotation,))[0]
    return first if first in (bool, int, float) else str
