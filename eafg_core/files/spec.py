"""The base of the models that describe a file's keys."""

import typing
from typing import Any

import pydantic

from eafg_core.files.names import canonical


class Spec(pydantic.BaseModel, use_attribute_docstrings=True):
    """The base of every part of a file: no unknown key, no NaN. Keys and keywords may be in any letter case."""

    model_config = pydantic.ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True)

    @pydantic.model_validator(mode="before")
    @classmethod
    def _in_any_case(cls, content: Any) -> Any:
        if not isinstance(content, dict):
            return content
        fields = {field.alias or name: field for name, field in cls.model_fields.items()}
        found = {}
        for written, value in content.items():
            key = canonical(str(written))
            if key not in fields or key in found or key in content:
                key = written
            found[key] = _as_meant(value, leaves_of(fields[key].annotation)) if key in fields else value
        return found


def one_or_many(item: Any) -> pydantic.BeforeValidator:
    """For a tuple of `item`: one value stands for a list of one, and none for an empty list."""
    return pydantic.BeforeValidator(
        lambda value: value if isinstance(value, list | tuple) else [] if value is None else [value],
        json_schema_input_type=item | list[item],
    )


def leaves_of(annotation: Any) -> tuple[Any, ...]:
    """The types and keywords that an annotation is made of."""
    inner = typing.get_args(annotation)[: 1 if typing.get_origin(annotation) is typing.Annotated else None]
    return tuple(leaf for each in inner for leaf in leaves_of(each)) if inner else (annotation,)


def _as_meant(value: Any, leaves: tuple[Any, ...]) -> Any:
    if Any in leaves or object in leaves:
        return value
    if isinstance(value, list):
        return [_as_meant(item, leaves) for item in value]
    if isinstance(value, bool) and bool not in leaves:
        # As a word it is refused where a number belongs, while pydantic would take it for 0 or 1.
        return str(value).lower()
    if isinstance(value, str) and canonical(value) in leaves:
        return canonical(value)
    if not isinstance(value, dict):
        return value
    members = sum(isinstance(leaf, type) and issubclass(leaf, Spec) for leaf in leaves)
    if not members:
        return {key: _as_meant(item, leaves) for key, item in value.items()}
    # The `type` of a union's member is read before the member gets to spell its own keys.
    tags = {key: item for key, item in value.items() if canonical(str(key)) == "type" and isinstance(item, str)}
    if members > 1 and len(tags) == 1 and str not in leaves:
        return {key: item for key, item in value.items() if key not in tags} | {"type": canonical(*tags.values())}
    return value
