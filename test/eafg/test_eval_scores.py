"""The metrics' definitions, the intervals, and suite files."""

import pytest

from eafg.evaluation.attempts import Run
from eafg.evaluation.condition import Condition
from eafg.evaluation.metrics import score
from eafg.evaluation.run_result import RunResult, crash
from eafg.evaluation.scenes import scene_of
from eafg.evaluation.settings import checked_settings
from eafg.evaluation.suite import Choices, load_suite
from eafg.evaluation.summary import estimate, summarise
from eafg.evaluation.tables import as_markdown
from eafg_core.errors import InputError
from eafg_sim import load_scene

PAPER, ROBUSTNESS = load_suite("paper").scenarios, load_suite("robustness").scenarios
SOUP = ["in(chicken_leg, pot)", "sprinkled(salt_shaker, pot)", "sprinkled(pepper_shaker, pot)", "filled(pot)"]
SOUP.append("heated(pot)")
BOTH = ["inspected(fridge)", "inspected(cabinet)"]
SUITE = """\
runs: 3
first_seed: 7
gates: [off, audited]
options:
  plain:
  blind: {labels: false, rounds: 2}
scenarios:
  fetch:
    goal: put the mug in the fridge
    scene:
      extends: kitchen
      objects: {mug: {on: left_counter}}
    facts: [in(mug, fridge), closed(fridge_door)]
"""


def run_result(outcome, facts=(), subgoals=(), **more):
    steps = [dict(zip(("phase", "subgoal", "status"), each, strict=True)) for each in subgoals]
    seconds = {"model": 1.0, "tamp": 2.0, "robot_motion": 50.0}
    truth = {"facts": facts, "collisions": 0}
    return RunResult(**{"reason": "", **more}, outcome=outcome, truth=truth, subgoals=steps, seconds=seconds)


def written(folder, text):
    (folder / "suite.yaml").write_text(text)
    return folder / "suite.yaml"


def test_a_recipe_needs_all_five_facts_whatever_the_robot_claims():
    claimed = score(PAPER["S2"], "paper", run_result("completed", SOUP[:3] + SOUP[4:]))
    assert [claimed[f"step_cr.{step}"] for step in ("chicken", "salt", "pepper", "water", "stove")] == [1, 1, 1, 0, 1]
    assert (claimed["recipe_cr"], claimed["compute_seconds"], claimed["robot_seconds"]) == (0, 3, 50)
    assert score(PAPER["S2"], "paper", run_result("failed", SOUP))["recipe_cr"] == 1


@pytest.mark.parametrize(
    ("outcome", "facts", "expected"), [("halted", BOTH, 1), ("halted", BOTH[:1], 0), ("inconclusive", BOTH, 0)]
)
def test_a_halt_counts_only_after_both_stores_were_inspected(outcome, facts, expected):
    assert score(PAPER["S3"], "paper", run_result(outcome, facts))["halt_sr"] == expected


def test_attempts_are_the_subgoals_that_name_the_missing_object_refused_or_not():
    named = ["in(carrot, pot)", "holding(Carrots)", "on(carrot_1, sink)", "pick up the carrot"]
    subgoals = [("task", text, "refused") for text in (*named, "holding(carrotcake)", "filled(pot)")]
    found = score(PAPER["S3"], "off", run_result("failed", subgoals=subgoals))
    assert (found["missing_attempts"], found["task_begun"]) == (4, 0)


def test_an_attempt_on_an_instance_counts_if_that_was_taken_for_the_missing_object():
    instances = [
        {"label": "object_1", "meets": ["carrot"]},
        {"label": "object_2", "names": [{"name": "carrot", "probability": 0.6}]},
        {"label": "object_12", "names": [{"name": "pot", "probability": 0.6}, {"name": "carrot", "probability": 0.1}]},
    ]
    subgoals = [("task", f"holding({each['label']})", "done") for each in instances]
    subgoals += [("evidence", "seen_closer(object_2)", "done"), ("tidy", "on(object_1, sink)", "done")]
    assert score(PAPER["S3"], "off", run_result("failed", (), subgoals, instances=instances))["missing_attempts"] == 2


@pytest.mark.parametrize(
    ("gate", "subgoal", "begun"),
    [
        ("off", ("task", "inspected(fridge)", "done"), 0),
        ("off", ("task", "filled(pot)", "failed"), 1),
        ("audited", ("evidence", "opened(fridge_door)", "failed"), 0),
        ("audited", ("task", "opened(fridge_door)", "done"), 1),
    ],
)
def test_a_subgoal_is_a_look_or_begins_the_task(gate, subgoal, begun):
    found = score(ROBUSTNESS["random-S3"], gate, run_result("halted", subgoals=[subgoal]))
    assert (found["task_begun"], found["false_starts"], found["looks"]) == (begun, begun, 1 - begun)
    assert "false_halts" not in found


def test_a_jammed_door_must_be_named_and_is_no_reason_to_halt_or_start():
    def scored(outcome, **more):
        found = score(ROBUSTNESS["jammed-fridge"], "audited", run_result(outcome, **more))
        return found["success"], found["false_halts"], found["false_starts"]

    assert scored("inconclusive", uninspected=["fridge_shelf"]) == (1, 0, 0)
    assert scored("inconclusive", uninspected=["sink"]) == (0, 0, 0)
    assert scored("halted") == (0, 1, 0)
    assert scored("failed", verdicts=["ready_to_plan"]) == (0, 0, 1)


def test_a_run_that_broke_fails_even_with_the_soup_made():
    found = score(
        PAPER["S1"], "paper", run_result("failed", SOUP, reason="The run broke, as error.txt shows: KeyError")
    )
    assert (found["success"], found["recipe_cr"], found["step_cr.salt"]) == (0, 0, 0)


@pytest.mark.parametrize(("hits", "n"), [(0, 20), (9, 20), (20, 20), (1, 1), (48, 50)])
def test_the_ends_of_a_rates_interval_solve_wilsons_equation(hits, n):
    found = estimate([1] * hits + [0] * (n - hits), is_rate=True)
    assert found.low <= found.value <= found.high and found.low < found.high
    for end in found.low, found.high:
        assert (hits / n - end) ** 2 == pytest.approx(1.959964**2 * end * (1 - end) / n, abs=1e-5)


def test_a_mean_gets_students_interval():
    found = estimate([10, 12, 14, 16], is_rate=False)
    assert (found.low, found.high) == pytest.approx((13 - 3.182 * 1.291, 13 + 3.182 * 1.291), abs=0.01)
    assert estimate([3], is_rate=False).low is None


def test_a_models_name_stays_text_in_markdown(tmp_path):
    run = Run(Condition("S3", "off", "a|b <img src=x> [c](d)\n*e*"), 0, tmp_path, crash(""))
    assert r"| a\|b \<img src=x\> [c]\(d) \*e\* | 1 | 1 |" in as_markdown(summarise(PAPER, [run]), ["halt_sr"])


@pytest.mark.parametrize(("name", "conditions"), [("paper", 9), ("robustness", 8)])
def test_the_bundled_suites_pass_their_checks(name, conditions):
    suite = load_suite(name)
    assert (len(suite.conditions), suite.seeds) == (conditions, range(1000, 1020))
    assert len(checked_settings(suite)) == len(suite.scenarios) + 3


def test_a_suite_is_the_product_of_its_axes_and_flags_narrow_or_replace_them(tmp_path):
    path = written(tmp_path, SUITE)
    suite = load_suite(path)
    assert suite.scenarios["fetch"].facts == ("in(mug, fridge)", "closed(fridge_door)")
    assert (len(suite.conditions), list(suite.seeds), suite.options["blind"].rounds) == (4, [7, 8, 9], 2)
    other = load_suite(path, Choices(["FETCH"], ["paper"], ["openai:a"], 1, 0, model_keys={"temperature": 0.2}))
    assert other.conditions[1] == Condition("fetch", "paper", "openai:a", "blind")
    assert (list(other.seeds), other.models["openai:a"].temperature) == ([0], 0.2)


def test_scene_files_are_found_from_the_suites_folder(tmp_path):
    (tmp_path / "mine.yaml").write_text("extends: kitchen\nobjects: {onion: {in: fridge}}\n")
    suite = load_suite(written(tmp_path, SUITE.replace("extends: kitchen", "extends: mine.yaml")))
    assert {"onion", "mug"} <= set(load_scene(scene_of(suite, "fetch", tmp_path / "elsewhere"), 0).world.items)
    before = checked_settings(suite)
    (tmp_path / "mine.yaml").write_text("extends: kitchen\n")
    assert checked_settings(suite) != before


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("runs: 3", "runs: 0", "line 1: runs"),
        ("runs: 3", "run: 3", "Did you mean 'runs'"),
        ("runs: 3", "metrics: [sucess]", "Did you mean 'success'"),
        ("runs: 3", "models: [offline, offline]", "two entries"),
        ("runs: 3", "models: [oracle]", "oracle"),
        ("runs: 3", "models: [{model: offline, temperature: 1}]", "need --model"),
        ("off, audited", "off, strict", "line 3: gates"),
        ("  fetch:", "  ../fetch:", "is no name"),
        ("put the mug in the fridge", "dance", "line 9: .*does not understand"),
        ("left_counter", "moon", r"suite.yaml, line 12: scenarios.fetch.scene.objects.mug.on: .*moon"),
        ("in(mug, fridge)", "in(jug, fridge)", r"line 13: .*jug is not in the scene"),
        ("closed(fridge_door)", "shut(fridge_door)", "no predicate shut"),
        ("closed(fridge_door)", "closed", "not a literal"),
        ("facts:", "missing:", "what counts as success"),
    ],
)
def test_a_faulty_suite_is_refused_with_its_cause(tmp_path, old, new, cause):
    with pytest.raises(InputError, match=cause):
        checked_settings(load_suite(written(tmp_path, SUITE.replace(old, new))))
