"""Converts a dataclass to and from its message by field names and type hints, as docs/interfaces.md tabulates."""

from collections.abc import Callable, Mapping
from dataclasses import fields, is_dataclass
from enum import StrEnum
from functools import cache, partial
from types import NoneType
from typing import Any, NamedTuple, TypeVar, get_args, get_origin, get_type_hints

from eafg_core.errors import InputError, unknown
from eafg_ros.conversions.message_builder import Fields, Message

_T = TypeVar("_T")

INLINE = ""
"""In place of a name: the nested value's fields are among those of the outer message."""
ELSEWHERE = None
"""In place of a name: the message has no such field, so the decoder must be given it, or use its default."""


class Converter(NamedTuple):
    encode: Callable[[Any], Any]
    decode: Callable[[Any], Any]


SAME = Converter(lambda value: value, lambda value: value)


class Codec:
    """Each type's converter is put together once, when it is first needed."""

    def __init__(
        self,
        converters: Mapping[Any, Converter],
        names: Mapping[tuple[type, str], str | None],
        checks: Mapping[type, Callable[[Any], object]],
    ) -> None:
        """`converters` are by type hint, or by dataclass and field. `names` are those that differ in the message."""
        self._converters, self._names, self._checks = converters, names, checks
        self._converter: Callable[[Any], Converter] = cache(self._converter_for)
        self._fields: Callable[..., list[tuple[str, str, Converter]]] = cache(self._fields_of)

    def encode(self, value: object, hint: Any = None) -> Any:
        """The fields of a dataclass's message, or with a type hint the content of one field."""
        return self._converter(hint or type(value)).encode(value)

    def decode(self, hint: type[_T], message: Message) -> _T:
        return self._converter(hint).decode(message)

    def encode_fields(self, value: object, *omitted: str) -> Fields:
        """Field by field, even if the dataclass has a converter of its own."""
        encoded: Fields = {}
        for field, name, converter in self._fields(type(value), omitted):
            content = converter.encode(getattr(value, field))
            encoded |= content if name == INLINE else {name: content}
        return encoded

    def decode_fields(self, kind: type[_T], message: Message, /, **given: Any) -> _T:
        """Field by field, but for those that are given."""
        try:
            for field, name, converter in self._fields(kind, tuple(given)):
                given[field] = converter.decode(message if name == INLINE else getattr(message, name))
            value = kind(**given)
            if kind in self._checks:
                self._checks[kind](value)
        except InputError as error:
            if not hasattr(message, "name"):
                raise
            raise InputError(f"the {kind.__name__.lower()} {message.name!r}: {error}") from error
        return value

    def _fields_of(self, kind: Any, omitted: tuple[str, ...]) -> list[tuple[str, str, Converter]]:
        hints = get_type_hints(kind)
        names = {field.name: self._names.get((kind, field.name), field.name) for field in fields(kind) if field.init}
        return [
            (field, name, self._converters.get((kind, field)) or self._converter(hints[field]))
            for field, name in names.items()
            if name is not ELSEWHERE and field not in omitted
        ]

    def _converter_for(self, hint: Any) -> Converter:
        if hint in self._converters:
            return self._converters[hint]
        if hint in (str, bool, int, float):
            # `build` casts what is encoded.
            return Converter(SAME.encode, hint)
        if _is_word(hint):
            return Converter(str, partial(_decode_word, hint))
        if isinstance(hint, type) and is_dataclass(hint):
            return Converter(self.encode_fields, partial(self.decode_fields, hint))
        container, inner = get_origin(hint), [each for each in get_args(hint) if each not in (NoneType, ...)]
        if container is not Mapping and len(set(inner)) != 1:
            raise TypeError(f"{hint} has no converter")
        encode, decode = self._converter(inner[-1])
        if container is Mapping:
            return Converter(
                lambda values: [{"name": name} | encode(each) for name, each in values.items()],
                lambda messages: {each.name: decode(each) for each in messages},
            )
        if container is tuple:
            return Converter(lambda values: [*map(encode, values)], lambda field: tuple(map(decode, field)))
        if container is frozenset:
            return Converter(lambda values: sorted(map(encode, values)), lambda field: frozenset(map(decode, field)))
        if NoneType not in get_args(hint):
            raise TypeError(f"{hint} has no converter")
        if _is_word(inner[0]):
            return Converter(lambda word: str(word or ""), lambda text: decode(text) if text else None)
        return Converter(
            lambda value: [] if value is None else [encode(value)],
            lambda field: decode(field[0]) if len(field) else None,
        )


def _is_word(hint: Any) -> bool:
    return isinstance(hint, type) and issubclass(hint, StrEnum)


def _decode_word(words: type[StrEnum], text: str) -> StrEnum:
    try:
        return words(text)
    except ValueError:
        raise unknown(words.__name__.lower(), text, words) from None
