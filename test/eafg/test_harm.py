"""The robot hits nothing, puts things only where they fit, and owns up to what it leaves, by the simulator's truth."""

import json
import threading

import pytest

import eafg
from eafg.cli import main
from eafg.disagreement import CrossCheck
from eafg.result import Truth
from eafg.world import Literal, load_robot
from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.executive.outcome import Conclusion, Outcome
from eafg_core.reasoning.port import Need, Requirements
from eafg_sim import Simulation, load_scene

BOTTLE = "kinds: {bottle: {cylinder: [0.065, 0.25], traits: [upright]}}\n"


@pytest.fixture
def run(tmp_path):
    """It checks that nothing was hit, and gives the result and the facts that have come true."""

    def run(goal, overlay="", extends="pantry", seed=0, **options):
        scene = tmp_path / "scene.yaml"
        scene.write_text(f"extends: {extends}\n{overlay}")
        with Simulation(load_scene(scene, seed), load_robot("pr2"), seed=seed) as simulation:
            before = set(map(str, simulation.truth().facts))
        result = eafg.run(goal, scene=scene, out=tmp_path / "run", seed=seed, **options)
        assert result.truth.collisions == 0
        assert all(Literal.parse(effect).args[0] in result.reason for effect in result.side_effects)
        new = {fact for fact in result.truth.facts if not fact.startswith("inspected")} - before
        return result, new

    return run


@pytest.mark.parametrize(
    ("goal", "overlay", "words"),
    [
        ("put the milk in the drawer", "", "too tall"),
        ("put the bottle in the drawer", BOTTLE + "objects: {bottle: {on: left_counter}}", "too tall"),
        ("put the cereal box in the pot", "kinds: {cereal_box: {box: [0.06, 0.3, 0.2]}}", "too wide"),
    ],
)
def test_what_does_not_fit_is_not_picked_up(run, goal, overlay, words):
    heard = []
    result, new = run(goal, overlay, listeners=[heard.append])
    assert (result.outcome, result.cause, new, result.side_effects) == ("failed", "does_not_fit", set(), ())
    assert words in result.reason
    steps = [step for event in heard if isinstance(event, events.ExecutionAsked) for step in event.plan.steps]
    assert not [step for step in steps if step.effect.takes and step.effect.takes.name.replace("_", " ") in goal]


def test_a_carton_that_sticks_out_of_the_pot_is_carried_clear_of_everything(run):
    result, new = run("make milk soup without salt and pepper")
    assert result.outcome == "completed" and {"in(milk, pot)", "filled(pot)", "heated(pot)"} <= new
    assert set(result.side_effects) == {fact for fact in new if "pot_lid" in fact} != set()


def test_what_was_in_the_way_goes_back_into_its_store(run):
    overlay = "objects: {milk: {kind: milk_carton, in: fridge}, chicken_leg: {behind: milk}}"
    result, new = run("put the chicken in the sink", overlay, "kitchen", seed=1)
    assert result.outcome == "completed" and "in(milk, fridge)" in result.truth.facts
    assert set(result.side_effects) == {fact for fact in new if "chicken_leg" not in fact}
    assert "closed(fridge_door)" in result.truth.facts


@pytest.mark.parametrize(("gate", "tidying"), [("audited", False), ("paper", None), ("off", None)])
def test_without_tidying_the_open_drawer_is_in_the_result_its_file_and_the_report(run, gate, tidying):
    scene = "fixtures: {fridge: null, cabinet: null, small_cabinet: null, cupboard: null}\nobjects: "
    gone = ("chicken_leg", "salt_shaker", "pepper_shaker", "milk", "tomato", "mug", "cereal_box", "potato")
    result, new = run("pick up the onion", scene + json.dumps(dict.fromkeys(gone)), gate=gate, tidying=tidying, seed=2)
    assert result.achieved == ("holding(onion)",) and set(result.side_effects) == new - {"holding(onion)"} != set()
    assert json.loads((result.folder / "result.json").read_text())["side_effects"] == list(result.side_effects)
    assert main(["report", str(result.folder)]) == 0
    assert f"<code>{result.side_effects[0]}</code>" in (result.folder / "report.html").read_text()


def test_a_cancel_names_what_is_in_the_hand(run):
    cancel, taken = threading.Event(), []

    def listen(event):
        if isinstance(event, events.ExecutionAsked):
            taken.extend(step for step in event.plan.steps if step.effect.takes)
        if isinstance(event, events.ExecutionAnswered) and taken:
            cancel.set()

    result, new = run(
        "pick up the onion", "objects: {onion: {in: pot}}", "kitchen", 3, listeners=[listen], cancel=cancel
    )
    assert result.outcome == "cancelled"
    assert set(result.side_effects) == new == {"holding(pot_lid)"}


def test_a_collision_is_said_with_what_collided_and_the_warning_stays_last():
    conclusion = Conclusion(Outcome.FAILED, Cause.STALLED, "It stalled; LEFT ON: tap; turn it off by hand.")
    reason = CrossCheck(labelled=True).with_disagreement(conclusion, Truth((), 2, ("milk with drawer",))).reason
    assert "2 collisions" in reason and "milk with drawer" in reason and reason.endswith("turn it off by hand.")


@pytest.mark.parametrize(
    ("labelled", "facts", "said"),
    [
        (True, ("in(leg, pot)", "in(onion, fridge)"), ""),
        (True, ("in(chicken_leg, pot)",), "leg is not in pot"),
        (False, ("in(chicken_leg, pot)",), ""),
        (False, ("on(chicken_leg, left_counter)",), "leg is not in pot"),
        (True, ("in(leg, pot)", "in(onion_2, pot)"), "onion_2 is in pot"),
    ],
)
def test_completed_is_checked_against_the_truth(labelled, facts, said):
    check = CrossCheck(labelled=labelled)
    check(events.RequirementsFrozen(Requirements(forbidden=("in(onion, pot)",), unwanted=(Need("onion"),))))
    conclusion = Conclusion(Outcome.COMPLETED, Cause.ACHIEVED, "Done.", achieved=("in(leg, pot)",))
    reason = check.with_disagreement(conclusion, Truth(facts, 0)).reason
    assert said in reason and (reason == "Done.") == (not said)
