"""Time, poses, literals and settings, as standard messages and strings."""

import math
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

from eafg_core.errors import InputError
from eafg_core.world.literals import Literal
from eafg_core.world.transforms import Array, Transform
from eafg_ros.conversions.message_builder import Fields, Message

NANO = 10**9
# The numbers are those of rcl_interfaces/ParameterType.
_VALUES = {1: "bool_value", 2: "integer_value", 3: "double_value", 4: "string_value"}
_ARRAYS = {6: "bool_array_value", 7: "integer_array_value", 8: "double_array_value", 9: "string_array_value"}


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
    turn = _quaternion(*pose[:3, :3].ravel().tolist())
    return {"position": encode_vector(pose[:3, 3].tolist()), "orientation": dict(zip("xyzw", turn, strict=True))}


def decode_pose(pose: Message) -> Transform:
    at, turn = pose.position, pose.orientation
    norm = math.hypot(turn.x, turn.y, turn.z, turn.w)
    if not (math.isfinite(norm * norm + at.x + at.y + at.z) and norm > 1e-6):
        raise InputError("a pose has a number that is not finite, or a quaternion of zeros")
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = _rotation(turn.x, turn.y, turn.z, turn.w), (at.x, at.y, at.z)
    return matrix


# Most rotations recur in every message, and SciPy is slow with one at a time.
@lru_cache(maxsize=4096)
def _quaternion(*matrix: float) -> list[float]:
    """A detector's axes may be left-handed, so y follows from z and x. Senseless ones are the decoder's to refuse."""
    x, _, z = np.reshape(matrix, (3, 3)).T
    y = np.cross(z, x)
    if not 0 < y @ y < math.inf:
        return [math.nan] * 4
    return Rotation.from_matrix(np.column_stack([x, y, z])).as_quat().tolist()


@lru_cache(maxsize=4096)
def _rotation(*quaternion: float) -> Array:
    return Rotation.from_quat(quaternion).as_matrix()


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
