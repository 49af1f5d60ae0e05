"""The typed causes that the upgrade derives from the sentences of format 1, and that scoring reads."""

import copy

import pytest

from eafg.evaluation.run_result import RunResult
from eafg_core.migrations import FORMAT, upgrade_result

MODEL = "The model failed: openai:m at http://127.0.0.1/v1: "


def stored(outcome, reason, **more):
    return {"format": 1, "outcome": outcome, "reason": reason, **more}


@pytest.mark.parametrize(
    ("outcome", "reason", "cause"),
    [
        ("completed", "The goal holds, but sprinkled(salt, pot) failed: salt is out of reach.", "achieved"),
        ("halted", "There is no carrot: every place that could hold any was cleared.", "object_absent"),
        ("halted", "The goal needs oven, which the map does not have.", "fixture_absent"),
        ("halted", "I see no carrot.", "gate_verdict"),
        ("inconclusive", "No carrot was found, but cabinet could not be seen in full.", "place_unseen"),
        ("inconclusive", "No red mug was found, but blue_mug may or may not be one.", "unsure_match"),
        ("inconclusive", "All that is required was seen, but the lid is no container.", "goal_unreachable"),
        ("inconclusive", "The model still wanted evidence after the last of 5 rounds. More.", "out_of_rounds"),
        ("failed", "holding(mug) failed: mug is out of reach", "out_of_reach"),
        ("failed", "holding(mug) failed: no plan for holding(mug) was found in 160 samples", "out_of_budget"),
        ("failed", "holding(mug) failed: pick(mug) slipped", "slipped"),
        ("failed", "on(mug, table) did not hold at the end.", "no_progress"),
        ("failed", "The model gave no subgoal that does anything.", "model_gave_up"),
        ("failed", "The model failed: its requirements were still faulty after 3 tries: x", "invalid_requirements"),
        ("failed", MODEL + "no reply came within 120 s. Raise --model-timeout.", "model_unavailable"),
        ("failed", MODEL + "the server answered HTTP 503 (busy). Try again later.", "model_unavailable"),
        ("failed", MODEL + "the server answered HTTP 400 (no images). Check the model.", "model_failed"),
        ("failed", MODEL + "the model refused to answer (no reply came). Reword the goal.", "model_failed"),
        ("failed", "A device failed: the camera took no frame", "device_failed"),
        ("failed", "A device failed: the node executor (/observe) has died or stopped answering", "node_failed"),
        ("failed", "A device failed: the folder cannot be written: No space left on device", "disk_full"),
        ("failed", "The run broke, as error.txt shows: KeyError: 'pot'", "internal_error"),
        ("cancelled", "The run was cancelled.", "cancelled"),
        ("cancelled", "The plan for holding(mug) by pick(mug) was refused.", "withheld"),
    ],
)
def test_a_result_of_format_1_gets_its_cause(outcome, reason, cause):
    upgraded = upgrade_result(stored(outcome, reason))
    assert (upgraded["format"], upgraded["cause"], upgraded["reason"]) == (FORMAT, cause, reason)


def test_with_no_gate_a_halt_is_the_models_own():
    assert upgrade_result(stored("halted", "I see no carrot.", options={"gate": "off"}))["cause"] == "model_gave_up"


def test_subgoals_get_their_causes_and_the_stored_result_is_untouched():
    endings = [("done", ""), ("done", "the depth was too poor to show the rest"), ("refused", "no such object")]
    endings += [("failed", "pull(fridge_door) stalled"), ("failed", "the hand is full")]
    result = stored("completed", "", subgoals=[{"status": status, "reason": reason} for status, reason in endings])
    before = copy.deepcopy(result)
    causes = [each["cause"] for each in upgrade_result(result)["subgoals"]]
    assert causes == [None, "poor_depth", "invalid_subgoal", "stalled", "unmet_precondition"]
    assert result == before


def test_what_was_left_on_becomes_a_list():
    reason = "The run was cancelled. LEFT ON: left_knob, perhaps faucet_handle. Turn them off by hand."
    assert upgrade_result(stored("cancelled", reason))["side_effects"] == [
        "turned_on(faucet_handle)",
        "turned_on(left_knob)",
    ]


@pytest.mark.parametrize("cause", ["model_unavailable", "internal_error", "model_failed"])
def test_a_result_of_today_is_scored_by_its_cause_whatever_its_sentence(cause):
    misleading = MODEL + "no reply came. The run broke, as error.txt shows"
    result = RunResult.model_validate(stored("failed", misleading, format=FORMAT, cause=cause))
    assert (result.outage, result.crashed) == (cause == "model_unavailable", cause == "internal_error")
