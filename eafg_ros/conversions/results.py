"""A run's result, to and from the content of `result.json`, by the fields of `RunResult`."""

from collections.abc import Mapping
from typing import Any

from eafg_ros.conversions.basics import decode_settings, encode_settings
from eafg_ros.conversions.message_builder import Fields, Message, bag_slots
from eafg_ros.conversions.typestore import typestore

_RESULT = "eafg_msgs/msg/RunResult"
_NULL_IF_EMPTY = {("eafg_msgs/msg/Attempt", "cause"), ("eafg_msgs/msg/Round", "model_verdict")}


def encode_result(document: Mapping[str, Any]) -> Fields:
    """A field that only the document has is left out."""
    return _encode({**document, "options": encode_settings(document["options"])}, typestore().types[_RESULT])


def decode_result(m: Message) -> dict[str, Any]:
    return _decode(m, typestore().types[_RESULT]) | {"options": decode_settings(m.options)}


def _encode(value: Any, kind: Any) -> Any:
    if isinstance(value, list | tuple):
        return [_encode(each, kind) for each in value]
    if not isinstance(value, Mapping):
        return value
    return {
        slot.name: _encode([value[slot.name]] if slot.optional else value[slot.name], slot.type)
        for slot in bag_slots(kind)
        if value.get(slot.name) is not None
    }


def _decode(value: Any, kind: Any) -> Any:
    if isinstance(value, list):
        return [_decode(each, kind) for each in value]
    if isinstance(kind, str):
        return value.tolist() if hasattr(value, "tolist") else value
    document = {}
    for slot in bag_slots(kind):
        content = _decode(getattr(value, slot.name), slot.type)
        if slot.optional:
            content = content[0] if content else None
        document[slot.name] = content or None if (kind.__msgtype__, slot.name) in _NULL_IF_EMPTY else content
    return document
