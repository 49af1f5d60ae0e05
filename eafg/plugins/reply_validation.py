"""Run-time type checks on a plugin's replies, so that an error names the method that made it."""

import dataclasses
import functools
import typing
from enum import EnumType
from typing import Any

_hints = functools.cache(typing.get_type_hints)


class Checked:
    """Stands for a part. A reply must be of the type that `port` gives; a list may stand for a tuple in it."""

    def __init__(self, part: object, port: type, name: str) -> None:
        self._part, self._port, self._name = part, port, name

    def __getattr__(self, name: str) -> Any:
        member = getattr(object.__getattribute__(self, "_part"), name)
        if name.startswith("_") or name not in vars(self._port):
            return member
        wanted = _hints(vars(self._port)[name])["return"]
        return lambda *request: _as(wanted, member(*request), f"the reply of {self._name}.{name}")


def _as(wanted: Any, value: Any, where: str) -> Any:
    origin, members = typing.get_origin(wanted), typing.get_args(wanted)
    if type(None) in members:
        return None if value is None else _as(members[0], value, where)
    if origin is tuple and members[1:] == (...,):
        if not isinstance(value, tuple | list):
            raise TypeError(f"{where} must be a tuple or a list, not {value!r:.80}")
        return tuple(_as(members[0], each, f"each of {where}") for each in value)
    if isinstance(wanted, EnumType):
        words: dict[Any, Any] = {each.value: each for each in list[Any](wanted)}
        if not isinstance(value, str) or value not in words:
            raise TypeError(f"{where} must be one of {', '.join(words)}, not {value!r:.80}")
        return words[value]
    has_fields = origin is None and hasattr(wanted, "__dataclass_fields__")
    if (has_fields or wanted is str) and not isinstance(value, wanted):
        raise TypeError(f"{where} must be of the type {wanted.__name__}, not {value!r:.80}")
    if not has_fields:
        return value
    hints = _hints(wanted).items()
    return dataclasses.replace(
        value, **{name: _as(hint, getattr(value, name), f"{name} in {where}") for name, hint in hints}
    )
