"""Deserialises an event of any format by its own definitions, and upgrades it to today's message type."""

import struct
from collections.abc import Callable
from functools import cache
from typing import Any

from rosbags.interfaces import Nodetype

from eafg_core.migrations import FORMAT
from eafg_ros.bags.migrations import MIGRATIONS
from eafg_ros.conversions.message_builder import Fields, Message, build
from eafg_ros.conversions.topics import EVENTS
from eafg_ros.conversions.typestore import DEFINITIONS, declared_defaults, definition_of, typestore, typestore_of


def format_of(data: bytes) -> int:
    """The first field of a serialised event, which can be read whatever follows it."""
    encapsulation, number = struct.unpack_from("<2s2xI", data)
    if encapsulation != b"\0\1" or not number:
        raise ValueError("an event does not begin with its format in little-endian CDR")
    return number


@cache
def released_definition(number: int) -> str:
    """The definition of `Event` in a format, for a bag that embeds none."""
    if number == FORMAT:
        return definition_of(EVENTS.type)
    return (DEFINITIONS / "formats" / f"{number}.msg").read_text(encoding="utf-8")


def read_event(data: bytes, definition: str) -> Message:
    """An `Event` of today's type. `definition` is the bag's, or empty. Fields that it lacks have their defaults."""
    number = format_of(data)
    store = typestore_of(EVENTS.type, definition or released_definition(number))
    message = store.deserialize_cdr(data, EVENTS.type)
    if number == FORMAT and store is typestore():
        return message
    event = _plain(message)
    for older, migrate in MIGRATIONS.items():
        if older >= number:
            event = migrate(event)
    return _constructor(EVENTS.type)(event | {"format": FORMAT})


def _plain(value: Any) -> Any:
    """Messages as dictionaries. Arrays of numbers stay NumPy's."""
    if isinstance(value, list):
        return [_plain(each) for each in value]
    if hasattr(value, "__msgtype__"):
        return {name: _plain(each) for name, each in vars(value).items() if name.islower() and name[0] != "_"}
    return value


@cache
def _constructor(kind: str) -> Callable[[Fields], Message]:
    """Makes today's message from plain data: missing fields get their defaults, and unknown ones are dropped."""
    message_type, fields = typestore().types[kind], typestore().fielddefs[kind][1]
    blank = build(message_type, declared_defaults(kind))
    defaults = {name: getattr(blank, name) for name, _ in fields}
    nested: dict[str, Callable[[Any], Any]] = {}
    for name, (node, detail) in fields:
        if node == Nodetype.NAME:
            nested[name] = _constructor(detail)
            defaults[name] = nested[name]({})
        elif node != Nodetype.BASE and detail[0][0] == Nodetype.NAME:
            nested[name] = _constructor(detail[0][1])

    def construct(data: Any) -> Message:
        if isinstance(data, list):
            return [construct(each) for each in data]
        given = {name: nested[name](data[name]) if name in nested else data[name] for name in data if name in defaults}
        return message_type(**(defaults | given))

    return construct
