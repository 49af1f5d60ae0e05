"""Message types for `rosbags`, which serialises CDR with no ROS: today's, and those that a bag was written with."""

import re
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import yaml
from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore

DEFINITIONS = Path(__file__).parent.parent / "definitions"


@cache
def typestore() -> Any:
    """Jazzy's standard types, and today's `eafg_msgs`."""

    store = get_typestore(Stores.ROS2_JAZZY)
    store.register({name: fields for kind, text in _sources().items() for name, fields in _parsed(text, kind).items()})
    return store


@cache
def definition_of(kind: str) -> str:
    """Today's `ros2msg` definition of a type, followed by those of the types in it, as a bag embeds it."""
    return typestore().generate_msgdef(kind, ros_version=2)[0]


@lru_cache(maxsize=8)
def typestore_of(kind: str, definition: str) -> Any:
    """The types in an embedded definition. Raises `ValueError` if it cannot be parsed."""

    if definition == definition_of(kind):
        return typestore()
    store = get_typestore(Stores.EMPTY)
    try:
        store.register(_parsed(definition, kind))
    except TypesysError as error:
        raise ValueError(f"its definition of {kind} cannot be parsed") from error
    return store


def declared_defaults(kind: str) -> dict[str, Any]:
    """The default values in a type's `.msg` file, such as `float64 mass 0.2`. `rosbags` drops them."""
    if kind == "geometry_msgs/msg/Quaternion":
        return {"w": 1.0}
    found = re.findall(r"^\S+ +([a-z]\w*) +([^\s#].*)", _sources().get(kind, ""), re.MULTILINE)
    return {name: yaml.safe_load(value) for name, value in found}


@cache
def _sources() -> dict[str, str]:
    paths = sorted(DEFINITIONS.glob("msg/*.msg"))
    return {f"eafg_msgs/msg/{path.stem}": path.read_text(encoding="utf-8") for path in paths}


def _parsed(text: str, kind: str) -> Any:

    # The parser is slow, and comments are most of the text.
    return get_types_from_msg(re.sub(r"#.*", "", text), kind)
