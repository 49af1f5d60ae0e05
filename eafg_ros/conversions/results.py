"""A run's result, to and from the content of `result.json`."""

from collections.abc import Mapping
from typing import Any

from eafg_ros.conversions.basics import decode_settings, encode_settings, maybe, optional
from eafg_ros.conversions.message_builder import Fields, Message

_ATTEMPT = dict.fromkeys(("phase", "subgoal", "status", "reason", "blockers", "cause"))
_SEARCHED = dict.fromkeys(("region", "share_seen", "cleared"))
_GROUND = {**dict.fromkeys(("need", "optional", "label", "frame")), "regions": _SEARCHED}
_RESULT: dict[str, Any] = {
    **dict.fromkeys(("format", "goal", "outcome", "cause", "left_on", "reason", "missing", "uninspected", "verdicts")),
    "subgoals": _ATTEMPT,
    "tidying": _ATTEMPT,
    **dict.fromkeys(("refused", "sent_back", "folder")),
    "rounds": {**dict.fromkeys(("verdict", "model_verdict", "reason", "summary", "findings")), "grounds": _GROUND},
    "seconds": dict.fromkeys(("model", "tamp", "perception", "simulation", "robot_motion")),
    "tokens": dict.fromkeys(("input", "output", "requests")),
}
"""The names that the document and the message share. A field that only the document has is left out."""
_OPTIONAL: dict[str, Any] = {
    "requirements": {"needs": dict.fromkeys(("name", "kinds", "optional")), "literals": None, "fixtures": None},
    "truth": dict.fromkeys(("facts", "collisions")),
}


def encode_result(document: Mapping[str, Any]) -> Fields:
    fields = {**_picked(document, _RESULT), "options": encode_settings(document["options"])}
    for each in (*fields["subgoals"], *fields["tidying"]):
        each["cause"] = each["cause"] or ""
    for each in fields["rounds"]:
        each["model_verdict"] = each["model_verdict"] or ""
    return fields | {name: _picked(maybe(dict, document[name]), names) for name, names in _OPTIONAL.items()}


def decode_result(m: Message) -> dict[str, Any]:
    document = {**_picked(m, _RESULT), "options": decode_settings(m.options)}
    for each in (*document["subgoals"], *document["tidying"]):
        each["cause"] = each["cause"] or None
    for each in document["rounds"]:
        each["model_verdict"] = each["model_verdict"] or None
    return document | {name: optional(dict, _picked(getattr(m, name), names)) for name, names in _OPTIONAL.items()}


def _picked(value: Any, names: Mapping[str, Any] | None) -> Any:
    """Plain lists and dictionaries with only those names, from a document or a message."""
    if isinstance(value, list | tuple):
        return [_picked(each, names) for each in value]
    if names is None:
        return value
    return {
        name: _picked(value[name] if isinstance(value, Mapping) else getattr(value, name), inner)
        for name, inner in names.items()
    }
