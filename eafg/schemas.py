"""The command `eafg schema`: JSON Schemas of the files that users write, made from the models that read them."""

import json
import sys
from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from eafg.evaluation.suite_spec import SuiteFile
from eafg.interrupts import Interrupts
from eafg_core.files import Spec
from eafg_core.reasoning.offline.cookbook import Cookbook
from eafg_core.world.robot_spec import RobotSpec
from eafg_sim.scenes.scene_spec import SceneSpec

_MODELS: dict[str, type[Spec]] = {"scene": SceneSpec, "robot": RobotSpec, "suite": SuiteFile, "cookbook": Cookbook}
_NULL = {"type": "null"}
_EXTENDS = {
    "type": "string",
    "description": "A bundled one, or a file from this one's folder, to merge this file into.",
}


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    sys.stdout.write(schema_text(options["format"]))
    return 0


def schema_text(name: str) -> str:
    """In draft 7, which editors know best."""
    schema = _generated(_MODELS[name])
    if name == "suite":
        scene = _overlay(_generated(SceneSpec))
        schema["definitions"] |= scene.pop("definitions") | {"Scene": scene}
        choices = [{"type": "string"}, {"$ref": "#/definitions/Scene"}]
        schema["definitions"]["Scenario"]["properties"]["scene"]["anyOf"] = choices
    elif name in ("scene", "robot"):
        schema = _overlay(schema)
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": f"EAFG {name} file"}
    return json.dumps(head | schema, indent=1) + "\n"


def _generated(model: type[Spec]) -> JsonSchemaValue:
    schema = model.model_json_schema(ref_template="#/definitions/{model}", schema_generator=_ForEditors)
    definitions = schema.pop("$defs")
    return schema | {"definitions": definitions}


def _overlay(schema: JsonSchemaValue) -> JsonSchemaValue:
    """A file that extends another may leave out any key, and take any away with null."""
    schema["properties"] = {"extends": _EXTENDS} | schema["properties"]
    schema |= {"if": {"required": ["extends"]}, "else": {"required": schema["required"]}}
    for model in (schema, *schema["definitions"].values()):
        model.pop("required", None)
        fields = model.get("properties", {})
        for key, field in fields.items():
            field.pop("minProperties", None)
            if isinstance(field.get("additionalProperties"), dict):
                field["additionalProperties"] = _or_null(field["additionalProperties"])
            fields[key] = _or_null(field)
    return schema


def _or_null(schema: JsonSchemaValue) -> JsonSchemaValue:
    notes = {key: value for key, value in schema.items() if key in ("description", "default")}
    choices = schema.get("anyOf") or [{key: value for key, value in schema.items() if key not in notes}]
    return notes | {"anyOf": [*choices, *[_NULL] * (_NULL not in choices)]}


class _ForEditors(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        return {key: value for key, value in super().model_schema(schema).items() if key != "title"}

    def tuple_schema(self, schema: core_schema.TupleSchema) -> JsonSchemaValue:
        found = super().tuple_schema(schema)
        if "prefixItems" in found:
            found["items"] = found.pop("prefixItems")
        return found

    def tagged_union_schema(self, schema: core_schema.TaggedUnionSchema) -> JsonSchemaValue:
        # An entry that changes an inherited one has no `type`, and so fits several members.
        return {"anyOf": super().tagged_union_schema(schema)["oneOf"]}
