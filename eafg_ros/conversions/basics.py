"""Time, poses, literals and settings, as standard messages and strings."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import StrEnum
from typing import Any, TypeVar

import numpy as np

from eafg_core.errors import InputError, unknown
from eafg_core.world.literals import Literal
from eafg_core.world.transforms import Array, Transform
from eafg_ros.conversions.message_builder import Fields, Message

_T = TypeVar("_T")
_U = TypeVar("_U")
_Word = TypeVar("_Word", bound=StrEnum)

NANO = 10**9
# The numbers are those of rcl_interfaces/ParameterType.
_VALUES = {1: "bool_value", 2: "integer_value", 3: "double_value", 4: "string_value"}
_ARRAYS = {6: "bool_array_value", 7: "integer_array_value", 8: "double_array_value", 9: "string_array_value"}


def maybe(convert: Callable[[_T], _U], value: _T | None) -> list[_U]:
    """The content of a field of type `X[<=1]`."""
    return [] if value is None else [convert(value)]


def optional(convert: Callable[[Any], _U], field: Sequence[Any]) -> _U | None:
    """The value in a field of type `X[<=1]`."""
    return convert(field[0]) if len(field) else None


def named(value: object, names: str) -> Fields:
    """Those attributes of a value which have the same names in its message."""
    return {name: getattr(value, name) for name in names.split()}


def decode_word(words: type[_Word], text: str) -> _Word:
    if text not in list(words):
        raise unknown(words.__name__.lower(), text, words)
    return words(text)


def encode_time(nanoseconds: int) -> Fields:
    """A time or a duration."""
    return {"sec": nanoseconds // NANO, "nanosec": nanoseconds % NANO}


def encode_seconds(seconds: float) -> Fields:
    return encode_time(round(float(seconds) * NANO))


def decode_seconds(time: Message) -> float:
    return time.sec + time.nanosec / NANO


def encode_header(nanoseconds: int, frame: str) -> Fields:
    return {"stamp": encode_time(nanoseconds), "frame_id": frame}


def encode_vector(vector: Iterable[float]) -> Fields:
    return dict(zip("xyz", vector, strict=True))


def decode_vector(vector: Message) -> tuple[float, float, float]:
    x, y, z = finite([vector.x, vector.y, vector.z], "a vector").tolist()
    return x, y, z


def encode_pose(pose: Transform) -> Fields:
    (a, b, c, x), (d, e, f, y), (g, h, i, z) = pose[:3].tolist()
    # Each row is the quaternion times four times one of its parts. The largest part loses the least.
    rows = (
        (1 + a - e - i, b + d, c + g, h - f),
        (b + d, 1 - a + e - i, f + h, c - g),
        (c + g, f + h, 1 - a - e + i, d - b),
        (h - f, c - g, d - b, 1 + a + e + i),
    )
    row = rows[max(range(4), key=lambda part: rows[part][part])]
    norm = math.hypot(*row)
    turn = {name: part / norm for name, part in zip("xyzw", row, strict=True)}
    return {"position": {"x": x, "y": y, "z": z}, "orientation": turn}


def decode_pose(pose: Message) -> Transform:
    at, turn = pose.position, pose.orientation
    x, y, z, w = turn.x, turn.y, turn.z, turn.w
    square = x * x + y * y + z * z + w * w
    if not (math.isfinite(square + at.x + at.y + at.z) and square > 1e-12):
        raise InputError("a pose has a number that is not finite, or a quaternion of zeros")
    s = 2 / square
    return np.array(
        [
            [1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w), at.x],
            [s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w), at.y],
            [s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y), at.z],
            [0.0, 0.0, 0.0, 1.0],
        ]
    )


def finite(values: Any, what: str) -> Array:
    numbers = np.array(values, dtype=np.float64)
    if not np.isfinite(numbers).all():
        raise InputError(f"{what} has a number that is not finite")
    return numbers


def decode_points(values: Any, what: str, each: int = 3) -> Array:
    if len(values) % each:
        raise InputError(f"{what} has {len(values)} numbers, which is not {each} for each point")
    return finite(values, what).reshape(-1, each)


def decode_literal(text: str) -> Literal:
    """An action may have no arguments, which a subgoal may not."""
    return Literal(text[:-2], ()) if text.endswith("()") else Literal.parse(text)


def encode_settings(settings: Mapping[str, Any]) -> list[Fields]:
    """As `rcl_interfaces/Parameter`s. The keys of an inner mapping follow its own, after a dot."""
    flat: dict[str, Any] = {}
    for name, value in settings.items():
        flat |= {f"{name}.{key}": each for key, each in value.items()} if isinstance(value, Mapping) else {name: value}
    return [{"name": name, "value": _encode_value(value)} for name, value in flat.items()]


def decode_settings(parameters: Sequence[Message]) -> dict[str, Any]:
    settings: dict[str, Any] = {}
    for parameter in parameters:
        name, _, key = parameter.name.partition(".")
        home = settings.setdefault(name, {}) if key else settings
        home[key or name] = _decode_value(parameter.value)
    return settings


def _encode_value(value: Any) -> Fields:
    if value is None:
        return {}
    if isinstance(value, list | tuple):
        code = max(map(_type_of, value), default=4) + 5
        return {"type": code, _ARRAYS[code]: value}
    return {"type": _type_of(value), _VALUES[_type_of(value)]: value}


def _type_of(value: object) -> int:
    return 1 if isinstance(value, bool) else 2 if isinstance(value, int) else 3 if isinstance(value, float) else 4


def _decode_value(value: Message) -> Any:
    if value.type in _ARRAYS:
        return np.asarray(getattr(value, _ARRAYS[value.type])).tolist()
    return getattr(value, _VALUES[value.type]) if value.type in _VALUES else None
