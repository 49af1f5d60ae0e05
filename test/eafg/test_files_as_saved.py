"""Scene, robot and suite files: what editors do to them changes nothing, and what is wrong has a key and a line."""

import copy
import json
import re
import unicodedata

import pytest

from eafg.evaluation.settings import checked_settings
from eafg.evaluation.suite import Choices, load_suite
from eafg_core.errors import InputError
from eafg_core.files import read_yaml
from eafg_core.world.robot import load_robot
from eafg_sim import load_scene

CLEAN = {
    "scene": """\
extends: kitchen
fixtures:
  petit_îlot: {type: table, at: [4.6, -2.2], size: [1.0, 0.6, 0.75]}
kinds:
  lemon: {ellipsoid: [0.07, 0.05, 0.05], colour: [0.9, 0.8, 0.1]}
objects:
  lemon: {on: petit_îlot, side: left}
faults:
  pose_noise: 0.001
""",
    "robot": """\
extends: pr2
base: {type: differential}
gripper:
  speed: 0.001
""",
    "suite": """\
gates: [off, paper]
models: [offline]
runs: 2
scenarios:
  petit_îlot:
    goal: pick up the pot
    scene: {extends: kitchen, faults: {pose_noise: 0.001}}
    facts: [on(pot, right_counter)]
    outcome: completed
""",
}
KEYWORDS = r"\b(extends|fixtures|type|table|on|side|left|faults|pr2|kitchen|base|differential|gripper|speed|gates|off|offline|outcome|completed|right_counter)\b"  # noqa: E501
SAVED = {
    "BOM and CRLF": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "upper case": lambda text: re.sub(KEYWORDS, lambda word: word[0].upper(), text).encode(),
    "exponents": lambda text: text.replace("0.001", "1e-3").encode(),
    "spaces, and accents apart": lambda text: unicodedata.normalize("NFD", text.replace("t_î", "t î")).encode(),
}


def read(form, path):
    """All that the file means."""
    if form == "robot":
        return load_robot(path).spec
    if form == "scene":
        scene = load_scene(path, 0)
        return list(scene.map.regions), {n: item.pose.tolist() for n, item in scene.world.items.items()}, scene.faults
    suite = load_suite(path)
    return checked_settings(suite), suite.gates, suite.seeds


@pytest.fixture
def path(tmp_path):
    (tmp_path / "my files").mkdir()
    return tmp_path / "my files" / "été 1.yaml"


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", CLEAN)
def test_a_file_means_the_same_however_it_was_saved(path, form, saved):
    path.write_text(CLEAN[form], encoding="utf-8")
    clean = read(form, path)
    path.write_bytes(SAVED[saved](CLEAN[form]))
    assert read(form, path) == clean


@pytest.mark.parametrize(
    ("form", "old", "new", "message"),
    [
        *((form, text, "\n", "the file is empty") for form, text in CLEAN.items()),
        ("scene", "  lemon: {on", "\tlemon: {on", "line 7: lemon: indent with spaces, not tabs"),
        ("scene", "faults:", "objects:", "line 8: objects: this key is given twice, first on line 6"),
        ("scene", "0.001", "0,001", "line 9: faults.pose_noise: .*not a comma"),
        ("scene", "[4.6, -2.2]", "[4,6, -2,2]", "line 3: fixtures.petit_îlot.at: .*not a comma"),
        ("scene", "[1.0, 0.6, 0.75]", "[100, 60, 75]", "line 3: fixtures.petit_îlot.size.0: .*metres"),
        ("scene", "[1.0, 0.6, 0.75]", "[1.0, 0.6, 15]", "size.2: .*metres"),
        ("scene", "[1.0, 0.6, 0.75]", "[1.0, 60 cm, 0.75]", "size.1: expected a number, not '60.cm'. .*metres"),
        ("scene", "[1.0, 0.6, 0.75]", "[1.0, 0.6]", "size: the list is too short, with 2 values"),
        ("scene", "type: table", "type: cabinet, bottom: 108", "line 3: fixtures.petit_îlot.bottom: .*metres"),
        ("scene", "type: table", "type: fridge, shelves: [0,5]", "shelves.0: .*not a comma"),
        ("scene", "type: table", "type: table, hinge: left", "hinge: this key does not belong here"),
        ("scene", "type: table", "type: drawer, hinge: left", "Known here: at, drawer_height, handle, search, size"),
        ("scene", "faults:", "start: {yaw: 90}\nfaults:", "line 8: start.yaw: .*Known here: heading, x, y"),
        ("scene", "side: left", "sise: left", "objects.lemon.sise: unknown key. Did you mean 'side'"),
        ("suite", "outcome: c", "expect: c", "expect: unknown key. Known here: facts, goal, missing, outcome"),
        ("suite", "paper]", "mine.py:Gate]", "line 1: gates.1: .*as --gate 'mine.py:Gate', beside a --gate for each"),
        ("suite", "[offline]", "[mine:Rules]", "line 2: models.0.*as --model 'mine:Rules'"),
        ("scene", "type: table", "type: sink", "line 3: .* both use the name 'faucet_handle'. Give it a faucet"),
        ("scene", "[0.9, 0.8, 0.1]", "[230, 204, 25]", "line 5: kinds.lemon.colour.0: .*colours from 0 to 1"),
        ("scene", "\n  pose_noise: 0.001", " {slip: 0,2}", "line 8: faults: '2' is no key .*not a comma"),
        ("scene", "0.001", "NaN", "line 9: faults.pose_noise: expected a finite number"),
        ("scene", "0.001", "true", "line 9: faults.pose_noise: expected a number, not 'true'"),
        ("scene", "side: left", "side:left", "line 7: .*a space after the colon"),
        ("scene", "side: left", "side: lefft", "line 7: objects.lemon.side: .*Did you mean 'left'"),
        ("scene", "left}", "left", "line 8: not valid YAML: .*bracket or a quote of line 7"),
        ("scene", "kitchen", "été 1.yaml", "line 1: extends: a cycle"),
        ("scene", "kitchen", "été 2.yaml", "line 1: extends: .*Did you mean 'été 1.yaml'"),
        ("scene", "extends", "```yaml\nextends", "line 1: take out the lines of backticks"),
        ("robot", "  speed", "\tspeed", "line 4: speed: indent with spaces, not tabs"),
        ("robot", "speed: 0.001", "speed: 1\n  speed: 2", "line 5: gripper.speed: this key is given twice"),
        ("robot", "0.001", "0,001", "line 4: gripper.speed: .*not a comma"),
        ("robot", "speed: 0.001", "width: 8.8", "line 4: gripper.width: .*metres"),
        ("robot", "0.001", ".nan", "line 4: gripper.speed: .nan is not a finite number"),
        ("robot", "pr2", "été 1.yaml", "line 1: extends: a cycle"),
        ("robot", "base:", "parked: {r_elbow_flex_joint: -120}\nbase:", "line 2: parked.r_elbow_flex_joint: .*radians"),
        ("robot", "base:", "parked: {r_elbow_flex_joint: true}\nbase:", "line 2: .*expected a number"),
        ("suite", "    goal", "\tgoal", "line 6: goal: indent with spaces, not tabs"),
        ("suite", "runs: 2", "runs: 2\nRuns: 3", "runs: this key is given twice"),
        ("suite", "0.001", "0,001", "line 7: scenarios.petit_îlot.scene.faults: .*not a comma"),
        ("suite", "runs: 2", "runs: .NaN", "line 3: runs: .NaN is not a finite number"),
        ("suite", "[offline]", "[ofline]", "line 2: models.0: .*Did you mean 'offline'"),
        ("suite", "[offline]", "\n  - model: openai:m\n    temperature: 20", "line 4: models.0.temperature: .*0 to 2"),
        ("suite", "the pot", "the pot: now", "line 6: .*put text that holds a colon in quotes"),
        ("suite", "the pot", "it " * 1000, "line 6: scenarios.petit_îlot.goal: .*at most 2000"),
        ("suite", "petit_îlot", "../up", "line 5: .*is no name"),
        ("suite", "{extends: kitchen, f", "\n      extends: kitchen\n      objects: {mug: {in: frige}}\n#", "line 9: "),
    ],
    ids=lambda value: value[:16],
)
def test_a_wrong_file_is_refused_with_the_cause_the_key_and_the_line(path, form, old, new, message):
    path.write_text(CLEAN[form].replace(old, new, 1), encoding="utf-8")
    with pytest.raises(InputError, match=f"(?i)été 1.yaml.*{message}"):
        read(form, path)


def ways_into(value):
    for key in value if isinstance(value, dict) else range(1) if isinstance(value, list) else ():
        yield from ((key, *way) for way in ((), *ways_into(value[key])))


@pytest.mark.parametrize("form", CLEAN)
def test_a_value_of_the_wrong_form_is_refused_at_its_line_wherever_it_stands(path, form):
    path.write_text(CLEAN[form], encoding="utf-8")
    clean = read_yaml(path)
    for *way, last in ways_into(clean):
        for odd in ([[1]], {"type": [1]}, "a(\0"):
            holder = content = copy.deepcopy(clean)
            for key in way:
                holder = holder[key]
            holder[last] = odd
            path.write_text(json.dumps(content, indent=1))
            with pytest.raises(InputError, match=r"yaml, line \d+: "):
                read(form, path)


@pytest.mark.parametrize("name", ["चाय का डिब्बा", "醤油", "Bob\N{RIGHT SINGLE QUOTATION MARK}s cup", "7"])
def test_names_may_be_in_any_script(path, name):
    scene = {"extends": "kitchen", "objects": {name: {"kind": "mug", "in": "fridge"}}}
    scenario = {"goal": "pick up the pot", "scene": scene, "facts": f"in({name}, fridge)"}
    path.write_text(json.dumps({"scenarios": {name: scenario, "other": scenario}}))
    suite = load_suite(path, Choices(scenarios=[name.upper()]))
    assert len(suite.scenarios) == 1
    assert checked_settings(suite)
