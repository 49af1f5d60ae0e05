"""Messages from plain fields, with every value cast to its declared type: `rclpy` garbles any other in silence."""

import array
import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from importlib import import_module
from typing import Any, NamedTuple, TypeAlias

import numpy as np

Fields: TypeAlias = dict[str, Any]
Message: TypeAlias = Any

_ROS_NAMES = {"boolean": "bool", "double": "float64", "float": "float32", "octet": "byte"}
_ROS_TYPE = re.compile(r"(sequence<)?([\w/]+)(?:.*\[(\d+)\])?")


class Reused(dict[str, Any]):
    """Fields that never change, so that their message is built only once."""

    def __init__(self, **fields: Any) -> None:
        super().__init__(fields)
        self.built: dict[type, Message] = {}


class _Slot(NamedTuple):
    name: str
    type: Any
    """A primitive's name, or a message class."""
    length: int | None
    """None for one value, and 0 for a sequence."""
    optional: bool = False
    """Whether it is an `X[<=1]`. Only `bag_slots` tells."""


def message_class(name: str) -> Any:
    """The `rclpy` class of a type such as `sensor_msgs/msg/Image`."""
    package, *_, kind = name.split("/")
    return getattr(import_module(f"{package}.msg"), kind)


def build(kind: Any, fields: Fields) -> Message:
    """A message of a class of `rclpy` or of `rosbags`. A field that is left out is empty."""
    if isinstance(fields, Reused) and kind in fields.built:
        return fields.built[kind]
    casts, blanks = _recipe(kind)
    message = kind(**(blanks | {name: casts[name](value) for name, value in fields.items()}))
    if isinstance(fields, Reused):
        fields.built[kind] = message
    return message


@cache
def _recipe(kind: Any) -> tuple[dict[str, Callable[[Any], Any]], Fields]:
    if not hasattr(kind, "__msgtype__"):
        return {slot.name: _cast(slot, for_ros=True) for slot in _ros_slots(kind)}, {}
    slots = list(bag_slots(kind))
    casts = {slot.name: _cast(slot, for_ros=False) for slot in slots}
    return casts, {slot.name: casts[slot.name](_blank(slot)) for slot in slots}


def _ros_slots(kind: Any) -> Iterator[_Slot]:
    for name, declared in kind.get_fields_and_field_types().items():
        sequence, base, length = _ROS_TYPE.findall(declared)[0]
        inner = message_class(base) if "/" in base else _ROS_NAMES.get(base, base)
        yield _Slot(name, inner, int(length) if length else 0 if sequence else None)


def bag_slots(kind: Any) -> Iterator[_Slot]:
    """The fields of a `rosbags` class."""
    from rosbags.interfaces import Nodetype

    from eafg_ros.conversions.typestore import typestore

    store = typestore()
    for name, (node, detail) in store.fielddefs[kind.__msgtype__][1]:
        length, optional = None, node == Nodetype.SEQUENCE and detail[1] == 1
        if node in (Nodetype.ARRAY, Nodetype.SEQUENCE):
            length = detail[1] if node == Nodetype.ARRAY else 0
            node, detail = detail[0]
        yield _Slot(name, store.types[detail] if node == Nodetype.NAME else detail[0], length, optional)


def _blank(slot: _Slot) -> Any:
    one: object = "" if slot.type == "string" else 0 if isinstance(slot.type, str) else {}
    return one if slot.length is None else [one] * slot.length


def _cast(slot: _Slot, *, for_ros: bool) -> Callable[[Any], Any]:
    one: Callable[[Any], Any]
    if not isinstance(slot.type, str):
        one = partial(build, slot.type)
    elif slot.type == "string":
        one = _text
    elif slot.length is not None and not (for_ros and slot.type == "bool"):
        return partial(_ros_numbers if for_ros and not slot.length else _numbers, np.dtype(slot.type))
    else:
        one = bool if slot.type == "bool" else float if slot.type.startswith("float") else int
    return one if slot.length is None else lambda values: [one(value) for value in values]


def _numbers(dtype: np.dtype[Any], values: Any) -> Any:
    return np.ascontiguousarray(values, dtype=dtype).reshape(-1)


def _ros_numbers(dtype: np.dtype[Any], values: Any) -> Any:
    # Anything but an array of this type code, rclpy copies one number at a time.
    code = {"int64": "q", "uint64": "Q"}.get(dtype.name, dtype.char)
    return array.array(code, _numbers(dtype, values).tobytes())


def _text(value: object) -> str:
    """A model may write a NUL or half of a surrogate pair, and a message can hold neither."""
    return str(value).replace("\0", "\\x00").encode(errors="backslashreplace").decode()
