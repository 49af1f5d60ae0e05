"""Whole runs on the real simulator and planner, with the `offline` reasoner."""

import dataclasses
from collections.abc import Mapping

import numpy as np
import pytest

import eafg
from eafg_core import events

SOUP = "make chicken soup"
SEASONED = "make chicken soup with salt and pepper"
WITH_CARROT = "make chicken soup with salt, pepper, and carrot"
FIVE_STEPS = {
    "in(chicken_leg, pot)",
    "sprinkled(salt_shaker, pot)",
    "sprinkled(pepper_shaker, pot)",
    "filled(pot)",
    "heated(pot)",
}


@pytest.fixture
def run(tmp_path_factory):
    def run(goal, overlay="", extends="kitchen", **options):
        folder = tmp_path_factory.mktemp("episode")
        (folder / "scene.yaml").write_text(f"extends: {extends}\n{overlay}")
        result = eafg.run(goal, scene=folder / "scene.yaml", out=folder / "run", **{"seed": 5, **options})
        assert result.truth.collisions == 0
        return result

    return run


@pytest.mark.parametrize(("goal", "gate"), [(SEASONED, "paper"), (SOUP, "paper"), (SOUP, "audited")])
def test_the_soup_is_cooked_with_salt_and_pepper(run, goal, gate):
    result = run(goal, gate=gate)
    assert result.outcome == "completed" and FIVE_STEPS | {"turned_off(faucet_handle)"} <= set(result.truth.facts)


@pytest.mark.parametrize("gate", ["paper", "audited"])
def test_a_missing_carrot_halts_the_run_after_both_stores_were_inspected(run, gate):
    result = run(WITH_CARROT, gate=gate)
    assert (result.outcome, result.missing, result.uninspected) == ("halted", ("carrot",), ())
    assert {"inspected(fridge)", "inspected(cabinet)"} <= set(result.truth.facts)
    assert not [s for s in result.subgoals if s.phase == "task" or "carrot" in s.subgoal]


def test_a_kitchen_never_seen_before_gives_a_soup(run):
    assert set(run(SEASONED, extends="random").truth.facts) >= FIVE_STEPS


def test_the_soup_survives_slips_noise_and_missed_detections(run):
    result = run(SEASONED, "faults: {slip: 0.2, pose_noise: 0.005, missed_detections: 0.1}")
    assert result.outcome == "completed" and set(result.truth.facts) >= FIVE_STEPS


@pytest.mark.parametrize(
    ("extends", "objects"),
    [
        ("kitchen", "{milk: {kind: milk_carton, in: fridge}, carrot: {behind: milk}}"),
        ("kitchen", "{cereal_box: {in: fridge}, carrot: {behind: cereal_box}}"),
        ("pantry", "{carrot: {in: drawer}}"),
        ("kitchen", "{carrot: {in: pot}}"),
    ],
)
def test_a_hidden_carrot_is_found_and_used(run, extends, objects):
    result = run("make carrot soup without salt or pepper", f"objects: {objects}", extends)
    assert result.outcome == "completed" and {"in(carrot, pot)", "heated(pot)"} <= set(result.truth.facts)


@pytest.mark.parametrize(
    "overlay",
    [
        "faults: {jammed: [fridge_door]}",
        "kinds: {crate: {box: [0.1, 0.72, 0.3]}}\nobjects: {crate: {in: fridge_shelf_2, at: [0, 0.07], yaw: 90}}",
    ],
)
def test_a_place_that_cannot_be_seen_leaves_the_run_inconclusive(run, overlay):
    result = run(WITH_CARROT, overlay)
    assert result.outcome == "inconclusive" and "fridge_shelf_2" in result.uninspected and "fridge" in result.reason


def test_a_faucet_that_will_not_turn_is_the_reason(run):
    result = run("make chicken soup without salt or pepper", "faults: {jammed: [faucet_handle]}")
    assert result.outcome == "failed" and "faucet_handle will not turn" in result.reason


def test_an_object_is_fetched(run):
    result = run("put the mug on the left counter", "objects: {mug: {in: fridge}}")
    assert result.outcome == "completed" and "on(mug, left_counter)" in result.truth.facts


def fingerprint(value):
    """All that an event holds, but for times on the wall clock."""
    if dataclasses.is_dataclass(value):
        timed = isinstance(value, events.Answer)
        names = [f.name for f in dataclasses.fields(value) if f.init and not (timed and f.name == "seconds")]
        return type(value).__name__, tuple(fingerprint(getattr(value, name)) for name in names if name != "map")
    if isinstance(value, np.ndarray):
        return value.shape, hash(value.tobytes())
    if isinstance(value, Mapping):
        return tuple((key, fingerprint(item)) for key, item in value.items())
    return tuple(map(fingerprint, value)) if isinstance(value, tuple | list) else value


@pytest.mark.parametrize("gate", ["paper", "audited"])
def test_what_is_behind_a_jammed_door_changes_no_request_and_no_motion(run, gate):
    def stream(overlay):
        heard = []
        run(SEASONED, overlay, gate=gate, listeners=[lambda event: heard.append(fingerprint(event))])
        return heard

    jammed = "faults: {jammed: [fridge_door]}\n"
    other = "objects: {chicken_leg: null, carrot: {in: fridge}, a_milk: {kind: milk_carton, in: fridge}}"
    first, second = stream(jammed), stream(jammed + other)
    assert {"SubgoalsAsked", "GateAsked", "PlanAsked", "ExecutionAsked", "FrameAnswered"} <= {e[0] for e in first}
    assert first == second


def test_a_pot_under_the_wall_cabinet_is_seasoned_all_the_same(run):
    assert set(run(SEASONED, "objects: {pot: {on: left_counter}}").truth.facts) >= FIVE_STEPS
