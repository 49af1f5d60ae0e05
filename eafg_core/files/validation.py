"""Checking a file's content against its model, and saying in plain words what is wrong."""

import difflib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args, get_origin

import pydantic
from pydantic_core import ErrorDetails

from eafg_core.errors import unknown
from eafg_core.files.document import COMMA, Document, Keys, spelt
from eafg_core.files.errors import Mistake, error_at
from eafg_core.files.names import canonical
from eafg_core.files.spec import Spec, leaves_of

_UNITS = "Lengths are in metres, and chances and colours from 0 to 1."
_MAPPING, _LIST = "expected keys and values", "expected a list"
_EXPECTED = dict.fromkeys(("dict_type", "model_type", "model_attributes_type", "mapping_type"), _MAPPING) | {
    "tuple_type": _LIST,
    "list_type": _LIST,
    "string_type": "expected text",
    "float_type": "expected a number",
    "float_parsing": "expected a number",
    "finite_number": "expected a finite number",
    "int_type": "expected a whole number",
    "int_parsing": "expected a whole number",
    "int_from_float": "expected a whole number",
    "bool_type": "expected true or false",
    "bool_parsing": "expected true or false",
}

_Spec = TypeVar("_Spec", bound=Spec)


def validate(spec: type[_Spec], content: object, path: Path, *bases: Path) -> _Spec:
    """Check what was read from `path`, and from the `bases` that it extends, against `spec`."""
    try:
        return spec.model_validate(content)
    except pydantic.ValidationError as error:
        raise next(mistakes_in(spec, content, path, *bases)) from error


def mistakes_in(spec: type[Spec], content: object, path: Path, *bases: Path) -> Iterator[Mistake]:
    """All that `validate` would refuse, with one mistake for each key."""
    try:
        spec.model_validate(content)
        return
    except pydantic.ValidationError as error:
        problems = error.errors()
    commas = {keys for file in (path, *bases) if file.is_file() for keys in Document(file).commas}
    # A misspelt key also makes one go missing, and the misspelling is the cause.
    problems.sort(key=lambda problem: problem["type"] != "extra_forbidden")
    misspelt = {problem["loc"][:-1] for problem in problems if problem["type"] == "extra_forbidden"}
    told: set[tuple[str, ...]] = set()
    for problem in problems:
        keys = _keys_of(problem, content)
        owner = spelt(keys[:-1] if keys and isinstance(keys[-1], int) else keys)
        if owner in told or (problem["type"] == "missing" and problem["loc"][:-1] in misspelt):
            continue
        told |= {owner[:length] for length in range(len(owner) + 1)}
        message = _explain(problem, spec, content)
        if owner in commas and COMMA not in message:
            message = f"{message.rstrip('.')}. {COMMA}"
        yield error_at(keys, message, path, *bases)


def _keys_of(problem: ErrorDetails, content: Any) -> Keys:
    """Where a problem lies, without the names that pydantic puts in for the members of a union."""
    keys = _descend(problem, content)[0]
    if problem["type"].startswith("union_tag"):
        return [*keys, problem["ctx"]["discriminator"].strip("'")]
    return [*keys, problem["loc"][-1]] if problem["type"] == "missing" and isinstance(problem["loc"][-1], str) else keys


def _descend(problem: ErrorDetails, content: Any) -> tuple[list[str | int], Any]:
    """The keys that lead to a problem, and the mapping that holds the last of them."""
    keys: list[str | int] = []
    holder = content
    for key in problem["loc"]:
        if isinstance(content, dict):
            respelt = {canonical(str(name)): value for name, value in content.items()}
            if canonical(str(key)) in respelt:
                holder, content = content, respelt[canonical(str(key))]
                keys.append(key)
        elif isinstance(content, list) and isinstance(key, int) and key < len(content):
            content = content[key]
            keys.append(key)
    return keys, holder


def _explain(problem: ErrorDetails, spec: type[Spec], content: object) -> str:
    kind, value, context = problem["type"], problem["input"], problem.get("ctx", {})
    if kind == "missing" and isinstance(problem["loc"][-1], int):
        return f"the list is too short, with {len(value)} value{'s' * (len(value) != 1)}"
    if kind in ("missing", "union_tag_not_found"):
        return "this is required"
    if kind == "extra_forbidden":
        return _unknown_key(problem["loc"], spec, _descend(problem, content)[1])
    if kind == "union_tag_invalid":
        return str(unknown("type", context["tag"][:80], re.findall(r"'([^']+)'", context["expected_tags"])))
    if kind == "literal_error" and isinstance(value, str):
        return str(unknown("word", value[:80], re.findall(r"'([^']+)'", context["expected"])))
    if kind == "too_long":
        return f"expected at most {context['max_length']} entries, not {len(value)}"
    if kind == "too_short":
        return f"expected at least {context['min_length']} entr{'y' if context['min_length'] == 1 else 'ies'}"
    message = _EXPECTED.get(kind) or problem["msg"].removeprefix("Value error, ").replace("Input should", "it should")
    if isinstance(value, dict | list) or kind == "value_error":
        return message
    message = f"{message}, not {'nothing' if value is None else repr(value):.60}."
    if isinstance(value, str) and re.search(r"\d,\d", value):
        return f"{message} {COMMA}"
    too_large = kind == "less_than_equal" or (kind == "greater_than_equal" and context["ge"] < 0)
    is_measure = too_large and not isinstance(context.get("le"), int)
    return (
        f"{message} {_UNITS}"
        if is_measure or (isinstance(value, str) and re.search(r"\d[ _]?[cm]?m$", value))
        else message
    )


def _unknown_key(place: Keys, spec: type[Spec], holder: dict[str, Any]) -> str:
    key, fitting = str(place[-1]), sorted(_keys_at(spec, place[:-1]))
    listed = f" Known here: {', '.join(fitting)}." if fitting else ""
    if sum(canonical(str(other)) == canonical(key) for other in holder) > 1:
        return "this key is given twice, in two spellings"
    if canonical(key) in (known := _all_keys(spec)):
        return f"this key does not belong here. Check the line's indentation, and the entry's type.{listed}"
    nearest = difflib.get_close_matches(canonical(key), fitting or known, n=1)
    return f"unknown key. Did you mean {nearest[0]!r}?" if nearest else f"unknown key.{listed}"


def _keys_at(annotation: Any, place: Keys) -> list[str]:
    """The keys that the mapping at one of pydantic's locations may have."""
    origin, members = get_origin(annotation), [each for each in get_args(annotation) if each is not type(None)]
    if origin is None and isinstance(annotation, type) and issubclass(annotation, Spec):
        fields = {field.alias or name: field.annotation for name, field in annotation.model_fields.items()}
        return _keys_at(fields.get(str(place[0])), place[1:]) if place else list(fields)
    if origin in (dict, list, tuple):
        return _keys_at(members[origin is dict], place[1:])
    if origin is Annotated or len(members) == 1:
        return _keys_at(members[0], place)
    # In a union, the location names the member by its `type`.
    for member in members:
        tag = getattr(member, "model_fields", {}).get("type")
        if tag and place and place[0] in get_args(tag.annotation):
            return _keys_at(member, place[1:])
    return []


def _all_keys(spec: type[Spec]) -> set[str]:
    fields = spec.model_fields
    leaves = (leaf for field in fields.values() for leaf in leaves_of(field.annotation))
    inner = (_all_keys(leaf) for leaf in leaves if isinstance(leaf, type) and issubclass(leaf, Spec))
    return {field.alias or name for name, field in fields.items()}.union(*inner)
