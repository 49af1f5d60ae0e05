"""Whole runs on the real simulator and planner, with the `offline` reasoner. Each case has a seed of its own."""

import dataclasses
from collections.abc import Mapping

import numpy as np
import pytest

import eafg
from eafg_core import events
from eafg_sim.scenes.random_kitchen import random_kitchen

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
    def run(goal, overlay="", extends="kitchen", *, seed, **options):
        folder = tmp_path_factory.mktemp("episode")
        (folder / "scene.yaml").write_text(f"extends: {extends}\n{overlay}")
        result = eafg.run(goal, scene=folder / "scene.yaml", out=folder / "run", seed=seed, **options)
        assert result.truth.collisions == 0
        return result

    return run


@pytest.mark.parametrize(("goal", "gate", "seed"), [(SEASONED, "paper", 1), (SOUP, "paper", 2), (SOUP, "audited", 3)])
def test_the_soup_is_cooked_with_salt_and_pepper(run, goal, gate, seed):
    result = run(goal, gate=gate, seed=seed)
    assert result.outcome == "completed" and FIVE_STEPS | {"turned_off(faucet_handle)"} <= set(result.truth.facts)


@pytest.mark.parametrize(("gate", "seed"), [("paper", 4), ("audited", 5)])
def test_a_missing_carrot_halts_the_run_after_both_stores_were_inspected(run, gate, seed):
    result = run(WITH_CARROT, gate=gate, seed=seed)
    assert (result.outcome, result.missing, result.uninspected) == ("halted", ("carrot",), ())
    assert {"inspected(fridge)", "inspected(cabinet)"} <= set(result.truth.facts)
    assert not [s for s in result.subgoals if s.phase == "task" or "carrot" in s.subgoal]


def test_a_kitchen_never_seen_before_gives_a_soup(run):
    assert set(run(SEASONED, extends="random", seed=6).truth.facts) >= FIVE_STEPS


@pytest.mark.parametrize(
    ("key", "place"), [("behind", "milk"), ("behind", "cereal_box"), ("in", "pot"), ("in", "drawer")]
)
def test_the_robot_gets_at_an_ingredient_wherever_a_random_kitchen_hides_it(run, key, place):
    ingredients = ("chicken_leg", "salt_shaker", "pepper_shaker")
    seed, name = next(
        (seed, name)
        for seed in range(100)
        for name in ingredients
        if random_kitchen(seed)["objects"][name].get(key) == place
    )
    assert f"holding({name})" in run(f"pick up the {name.replace('_', ' ')}", extends="random", seed=seed).truth.facts


def test_the_soup_survives_slips_noise_and_missed_detections(run):
    result = run(SEASONED, "faults: {slip: 0.2, pose_noise: 0.005, missed_detections: 0.1}", seed=7)
    assert result.outcome == "completed" and set(result.truth.facts) >= FIVE_STEPS


@pytest.mark.parametrize(
    ("extends", "objects", "seed"),
    [
        ("kitchen", "{milk: {kind: milk_carton, in: fridge}, carrot: {behind: milk}}", 8),
        ("kitchen", "{cereal_box: {in: fridge}, carrot: {behind: cereal_box}}", 9),
        ("pantry", "{carrot: {in: drawer}}", 10),
        ("kitchen", "{carrot: {in: pot}}", 11),
    ],
)
def test_a_hidden_carrot_is_found_and_used(run, extends, objects, seed):
    result = run("make carrot soup without salt or pepper", f"objects: {objects}", extends, seed=seed)
    assert result.outcome == "completed" and {"in(carrot, pot)", "heated(pot)"} <= set(result.truth.facts)


@pytest.mark.parametrize(
    ("seed", "overlay"),
    [
        (12, "faults: {jammed: [fridge_door]}"),
        (13, "kinds: {crate: {box: [0.1, 0.72, 0.3]}}\nobjects: {crate: {in: fridge_shelf_2, at: [0, 0.07], yaw: 90}}"),
    ],
)
def test_a_place_that_cannot_be_seen_leaves_the_run_inconclusive(run, seed, overlay):
    result = run(WITH_CARROT, overlay, seed=seed)
    assert result.outcome == "inconclusive" and "fridge_shelf_2" in result.uninspected and "fridge" in result.reason


def test_a_faucet_that_will_not_turn_is_the_reason(run):
    result = run("make chicken soup without salt or pepper", "faults: {jammed: [faucet_handle]}", seed=14)
    assert result.outcome == "failed" and "faucet_handle will not turn" in result.reason


def test_an_object_is_fetched(run):
    result = run("put the mug on the left counter", "objects: {mug: {in: fridge}}", seed=15)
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


@pytest.mark.parametrize(("gate", "seed"), [("paper", 16), ("audited", 17)])
def test_what_is_behind_a_jammed_door_changes_no_request_and_no_motion(run, gate, seed):
    def stream(overlay):
        heard = []
        run(SEASONED, overlay, gate=gate, seed=seed, listeners=[lambda event: heard.append(fingerprint(event))])
        return heard

    jammed = "faults: {jammed: [fridge_door]}\n"
    other = "objects: {chicken_leg: null, carrot: {in: fridge}, a_milk: {kind: milk_carton, in: fridge}}"
    first, second = stream(jammed), stream(jammed + other)
    assert {"SubgoalsAsked", "GateAsked", "PlanAsked", "ExecutionAsked", "FrameAnswered"} <= {e[0] for e in first}
    assert first == second


def test_a_pot_under_the_wall_cabinet_is_seasoned_all_the_same(run):
    assert set(run(SEASONED, "objects: {pot: {on: left_counter}}", seed=18).truth.facts) >= FIVE_STEPS
