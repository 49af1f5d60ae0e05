"""An option is declared once, and arrives everywhere."""

import inspect
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import eafg
from eafg.assemble import Assembly
from eafg.cli import main
from eafg.cli.parser import parser
from eafg.config import RunConfig
from eafg.nodes.parameters import PARAMETERS, RUN, config_of
from eafg.version import version
from eafg_ros.bags import open_record

HERE = Path(__file__).parent
NO_OVEN = "put the pot in the oven"


def of_the_node(**given):
    parameters = PARAMETERS["evidence_planner"]
    return config_of({each.name: each.checked(given.get(each.name, each.default)) for each in parameters})


def test_a_new_option_is_one_line(tmp_path):
    older = shutil.copytree(HERE.parent / "records" / "sweep_format_1", tmp_path / "older")
    settings = json.loads((older / "sweep/settings.json").read_text())
    settings["suite"]["version"] = version()
    (older / "sweep/settings.json").write_text(json.dumps(settings))
    subprocess.run([sys.executable, HERE / "with_new_options.py", older], cwd=tmp_path, check=True)
    assert json.loads((tmp_path / "arrivals.json").read_text()) == {
        "keyword": 2,
        "result": [7, 2.5],
        "bag": 7,
        "suite": [4, 9],
        "schema": True,
        "nodes": ["evidence_planner", "executor"],
        "parameter": [5, 3, 1.0],
        "refused": 2,
        "resumed": 0,
    }


def test_every_option_is_in_the_manual():
    manual = "".join((HERE.parents[1] / "docs" / page).read_text() for page in ("usage.md", "models.md"))
    flags = [each.name.replace("_", "-").removesuffix("s") for each in RUN.values()]
    assert [flag for flag in flags if f"`--{flag}" not in manual and f"`--no-{flag}" not in manual] == []


def test_the_declarations_load_no_library():
    code = "import sys, eafg.cli, eafg.nodes.parameters; sys.exit(bool({'numpy', 'pydantic'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_run_shows_its_keywords_and_refuses_others():
    shown = inspect.signature(eafg.run).parameters
    assert (next(iter(shown)), shown["rounds"].default, shown["cancel"].default) == ("goal", 5, None)
    with pytest.raises(TypeError, match="round"):
        eafg.run(NO_OVEN, round=2)


@pytest.mark.parametrize(
    ("given", "cause"),
    [({"recovery": "auto"}, "true or false"), ({"rounds": 101}, "from 1 to 100"), ({"seed": 1.5}, "whole number")],
)
def test_a_bad_value_is_refused(given, cause):
    with pytest.raises(eafg.InputError, match=cause):
        eafg.run(NO_OVEN, **given)


@pytest.mark.parametrize(
    ("given", "in_effect"),
    [
        ({}, (True, True)),
        ({"gate": "paper"}, (False, False)),
        ({"gate": "off", "recovery": True}, (True, False)),
        ({"tidying": False}, (True, False)),
    ],
)
def test_recovery_and_tidying_follow_the_audit_unless_they_are_set(given, in_effect):
    for config in (RunConfig(**given), of_the_node(**given)):
        assembly = Assembly(config)
        assert (assembly.options.recovery, assembly.options.tidying) == in_effect
        assert (assembly.record["recovery"], assembly.record["tidying"]) == in_effect


def test_a_bag_keeps_its_options_and_is_scored_under_their_name(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    assert main(["run", NO_OVEN, "--no-recovery", "--out", "bags/a"]) == main(["run", NO_OVEN, "--out", "bags/b"]) == 3
    options = open_record("bags/a").options
    assert (options.audit, options.recovery, options.tidying) == (True, False, True)
    scenarios = f"scenarios: {{oven: {{goal: {NO_OVEN}, outcome: halted}}}}"
    Path("suite.yaml").write_text(f"options: {{full: {{}}, once: {{recovery: false}}}}\n{scenarios}")
    assert main(["eval", "suite.yaml", "--bags", "bags", "--json"]) == 0
    runs = json.loads(capfd.readouterr().out)["runs"]
    assert {Path(run["folder"]).name: run["options"] for run in runs} == {"a": "once", "b": "full"}


def test_only_the_flags_that_are_given_are_passed_on():
    given = vars(parser().parse_args(["run", "g", "--tidying", "--no-mosaic", "--action", "a:A", "--action", "b:B"]))
    assert given == {"command": "run", "goal": "g", "tidying": True, "mosaic": False, "actions": ["a:A", "b:B"]}


def test_a_nodes_defaults_are_a_runs():
    assert of_the_node() == RunConfig()


def test_a_nodes_parameters_spell_the_models_settings():
    settings = of_the_node(temperature=0, max_tokens=9, model_timeout=5, model_extra='{"seed": 1}').model_settings
    assert settings == eafg.ModelSettings(temperature=0, max_tokens=9, timeout=5, extra={"seed": 1})
    assert of_the_node(temperature=-0.5).model_settings is None
    with pytest.raises(eafg.InputError, match="token cap"):
        of_the_node(max_tokens=-5)
