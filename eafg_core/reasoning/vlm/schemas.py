"""JSON schemas for the replies, in the subset that OpenAI's strict mode and Gemini share."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from eafg_core.domain.predicate import Predicate
from eafg_core.reasoning.port import Layout
from eafg_core.reasoning.vlm.replies import Reply

Schema = dict[str, Any]

ANY_NAME = "[a-z][a-z0-9_]{0,23}"
_LONGEST_TEXT = {"summary": 200, "reason": 120, "findings": 80, "steps": 60}
_LONGEST_NAME = 32
_LONGEST_LIST = {
    "findings": 3,
    "missing": 3,
    "fixtures": 3,
    "kinds": 2,
    "which": 2,
    "at": 2,
    "least_size_mm": 3,
    "unwanted": 3,
    "forbidden": 3,
}
_LONGEST_OTHER_LIST = 8


def schema_of(shape: type[Reply]) -> Schema:
    """A strict schema: all fields required, no others, no `$ref`."""
    whole = shape.model_json_schema()

    def plain(node: Schema) -> Schema:
        if "$ref" in node:
            return plain(whole["$defs"][node["$ref"].rpartition("/")[2]])
        if node["type"] == "object":
            fields = {name: plain(field) for name, field in node["properties"].items()}
            return {"type": "object", "properties": fields, "required": list(fields), "additionalProperties": False}
        kept: Schema = {key: node[key] for key in ("type", "enum", "minItems") if key in node}
        return kept | {"items": plain(node["items"])} if "items" in node else kept

    return plain(whole)


def constrained(node: Schema, patterns: Mapping[str, str], field: str = "") -> Schema:
    """The schema with every length bounded and the named fields held to patterns. Gemini does not take this."""
    if node["type"] == "object":
        return node | {"properties": {name: constrained(n, patterns, name) for name, n in node["properties"].items()}}
    if node["type"] == "array":
        longest = _LONGEST_LIST.get(field, _LONGEST_OTHER_LIST)
        return node | {"items": constrained(node["items"], patterns, field), "maxItems": longest}
    if node["type"] != "string" or "enum" in node:
        return node
    if patterns.get(field):
        return node | {"pattern": f"^({patterns[field]})$"}
    return node | {"maxLength": _LONGEST_TEXT.get(field, _LONGEST_NAME)}


def one_of(names: Iterable[str]) -> str:
    return "|".join(re.escape(name) for name in dict.fromkeys(names))


def literal_pattern(predicates: Sequence[Predicate], layout: Layout, objects: str) -> str:
    """A regex for well-formed literals over the map's names and `objects`, a regex or empty."""
    places = one_of((*layout.stores, *(region.name for region in layout.regions)))
    anywhere = "|".join(filter(None, (places, objects)))
    switches = one_of(joint.name for joint in layout.joints if joint.role in ("knob", "faucet"))
    doors = one_of(joint.name for joint in layout.joints if joint.role not in ("knob", "faucet"))
    by_type = {"joint": one_of(joint.name for joint in layout.joints), "door": doors, "switch": switches}
    by_type |= dict.fromkeys(("region", "place", "surface", "space"), anywhere)
    forms = []
    for predicate in predicates:
        choices = [by_type.get(parameter, objects) for parameter in predicate.parameters]
        if all(choices):
            forms.append(re.escape(predicate.name) + r"\(" + ", ".join(f"({choice})" for choice in choices) + r"\)")
    return "|".join(forms)
