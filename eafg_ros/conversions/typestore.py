"""The message types for `rosbags`, which needs no ROS."""

import re
from functools import cache
from pathlib import Path
from typing import Any

_DEFINITIONS = Path(__file__).parent.parent / "definitions" / "msg"


@cache
def typestore() -> Any:
    """Jazzy's standard types, and those of `eafg_msgs`."""
    from rosbags.typesys import Stores, get_types_from_msg, get_typestore

    store = get_typestore(Stores.ROS2_JAZZY)
    types: dict[str, Any] = {}
    for path in sorted(_DEFINITIONS.glob("*.msg")):
        # The parser is slow, and comments are most of the text.
        text = re.sub(r"#.*", "", path.read_text(encoding="utf-8"))
        types |= get_types_from_msg(text, f"eafg_msgs/msg/{path.stem}")
    store.register(types)
    return store


def deserialised(data: bytes | memoryview, kind: str) -> Any:
    """Fast DDS's serialiser may leave spare bytes after a message, which `deserialize_cdr` would refuse."""
    definition = typestore().get_msgdef(kind)
    read = definition.deserialize_cdr_le if data[1] & 1 else definition.deserialize_cdr_be
    return read(data[4:], 0, definition.cls, typestore())[0]
