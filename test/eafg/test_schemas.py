"""The shipped JSON Schemas, held against the models and against the bundled files."""

import json
from pathlib import Path

import pytest
from jsonschema import Draft7Validator

import eafg
from eafg.cli import main
from eafg_core.files import read_yaml

ROOT = Path(eafg.__file__).parent.parent
BUNDLED = {
    "scene": "eafg_sim/data/*.yaml",
    "robot": "eafg_core/data/robots/*.yaml",
    "suite": "eafg/data/*.yaml",
    "cookbook": "eafg_core/data/cookbook.yaml",
}


def shipped(form):
    return json.loads((ROOT / "eafg" / "data" / "schemas" / f"{form}.json").read_text())


@pytest.mark.parametrize("form", BUNDLED)
def test_the_shipped_schema_is_current(form, capsys):
    assert main(["schema", form]) == 0
    assert json.loads(capsys.readouterr().out) == shipped(form), "run `make schemas`"


@pytest.mark.parametrize("form", BUNDLED)
def test_the_bundled_files_keep_to_their_schema(form):
    Draft7Validator.check_schema(shipped(form))
    paths = list(ROOT.glob(BUNDLED[form]))
    assert paths
    for path in paths:
        Draft7Validator(shipped(form)).validate(read_yaml(path))


@pytest.mark.parametrize(
    ("form", "content", "valid"),
    [
        ("scene", {"extends": "kitchen", "fixtures": {"fridge": {"hinge": "right"}}, "objects": {"pot": None}}, True),
        ("scene", {"extends": "kitchen", "start": {"x": 1}, "faults": {"jammed": "fridge_door"}}, True),
        ("scene", {"objects": {"mug": {"in": "fridge"}}}, False),
        ("scene", {"extends": "kitchen", "objects": {"mug": {"inside": "fridge"}}}, False),
        ("scene", {"extends": "kitchen", "fixtures": {"sink": {"size": [80, 60, 85]}}}, False),
        ("scene", {"extends": "kitchen", "fixtures": {"desk": {"type": "table", "hinge": "left"}}}, False),
        ("robot", {"extends": "pr2", "base": {"type": "differential"}, "torso": None}, True),
        ("robot", {"extends": "pr2", "base": {"type": "legs"}}, False),
        ("suite", {"gates": "off", "scenarios": {"a": {"goal": "g", "scene": {"extends": "pantry"}}}}, True),
        ("suite", {"scenarios": {"a": {"goal": "g", "scene": {"extends": "pantry", "object": {}}}}}, False),
    ],
)
def test_an_editor_accepts_an_overlay_and_marks_a_mistake(form, content, valid):
    assert Draft7Validator(shipped(form)).is_valid(content) == valid
