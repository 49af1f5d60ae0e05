"""SPL, and the informed runs that it rests on."""

import json

import pytest
from stand_in_runs import run as stand_in

from eafg.evaluation.evaluate import evaluate
from eafg.evaluation.metrics import score
from eafg.evaluation.run_result import RunResult, crash
from eafg.evaluation.settings import checked_settings
from eafg.evaluation.suite import load_suite
from eafg.evaluation.suite_spec import Scenario
from eafg_core.errors import InputError

SUITE = """\
runs: 1
scenarios:
  fetch:
    goal: pick up the tomato
    scene: {extends: kitchen, objects: {tomato: {in: %s}}}
    facts: holding(tomato)
    sought: tomato
"""


def result(seconds, facts=("holding(tomato)",)):
    return RunResult(outcome="completed", reason="", truth={"facts": facts}, seconds={"robot_motion": seconds})


def suite(folder, text):
    (folder / "suite.yaml").write_text(text)
    return load_suite(folder / "suite.yaml")


@pytest.mark.parametrize(
    ("run", "informed", "spl"),
    [
        (result(200), result(50), 0.25),
        (result(40), result(50), 1),
        (result(0), result(0), 1),
        (result(40, ()), result(50), 0),
        (crash("it broke"), None, 0),
        (result(200), result(5, ()), None),
        (result(200), None, None),
        (result(200, ()), None, None),
        (result(200, ()), result(5, ()), 0),
    ],
)
def test_success_is_weighted_by_the_informed_time_over_the_time_taken(run, informed, spl):
    scenario = Scenario(goal="pick up the tomato", facts="holding(tomato)", sought="tomato")
    assert score(scenario, "audited", run, informed)["spl"] == spl
    assert "spl" not in score(scenario.model_copy(update={"sought": ()}), "audited", run, informed)


def test_the_informed_robot_opens_only_the_right_store(tmp_path):
    text = SUITE.replace("extends: kitchen", "extends: pantry") % "drawer"
    (run,) = (evaluation := evaluate(suite(tmp_path, text), tmp_path / "out")).runs
    looked = [
        {fact for fact in each.truth.facts if fact.startswith("inspected(")} for each in (run.run_result, run.informed)
    ]
    assert "inspected(fridge)" in looked[0] - looked[1] and "inspected(drawer)" in looked[1]
    times = [each.seconds["robot_motion"] for each in (run.run_result, run.informed)]
    assert evaluation.rows[0].measures["spl"].value == pytest.approx(times[1] / times[0], abs=1e-5)
    assert times[1] < times[0] and "| SPL |" in (tmp_path / "out" / "table.md").read_text()


def test_an_informed_run_is_made_once_apart_from_the_runs_and_its_tokens_count(tmp_path):
    for _ in range(2):
        evaluation = evaluate(suite(tmp_path, SUITE % "fridge"), tmp_path / "out", run=stand_in)
    made = {str(path.parent.relative_to(tmp_path / "out")) for path in tmp_path.glob("out/**/result.json")}
    assert made == {"runs/fetch/audited+offline/0", "informed/fetch/audited+offline/0"}
    assert json.loads(evaluation.to_json())["tokens"] == 200


def test_a_sought_object_must_be_in_the_scene(tmp_path):
    with pytest.raises(InputError, match=r"line 7: .*Did you mean 'tomato'"):
        checked_settings(suite(tmp_path, SUITE.replace("sought: tomato", "sought: tomatoe") % "fridge"))


def test_the_suite_kitchens_passes_its_checks():
    kitchens = load_suite("kitchens")
    assert kitchens.metrics == ("success", "false_halts", "collisions", "robot_seconds", "spl")
    assert all(scenario.sought for scenario in kitchens.scenarios.values())
    assert len(checked_settings(kitchens)) == len(kitchens.scenarios) + 3
