"""What a goal's words come to on the real simulator, by its truth, and what is refused before anything moves."""

import pytest

import eafg
from eafg.cli import main

CUP = "kinds: {cup: {cylinder: [0.06, 0.08], colour: [0.9, 0.9, 0.2]}}\nobjects: {cup: {on: left_counter}}"
BREAST = """
kinds: {chicken_breast: {ellipsoid: [0.12, 0.06, 0.04], colour: [0.9, 0.7, 0.6]}}
objects: {chicken_leg: null, chicken_breast: {in: fridge_shelf}}
"""
RED_MUG = "objects: {mug: {on: left_counter}, red_mug: {kind: mug, in: cabinet}, pepper_shaker: null}"
TWO_MUGS = "objects: {mug: {on: left_counter}, mug_2: {kind: mug, on: right_counter}}"


@pytest.fixture
def run(tmp_path):
    def run(goal, overlay=""):
        (tmp_path / "scene.yaml").write_text(f"extends: kitchen\n{overlay}")
        result = eafg.run(goal, scene=tmp_path / "scene.yaml", out=tmp_path / "run")
        assert result.truth.collisions == 0
        return result

    return run


def facts_about(result, place):
    return {fact for fact in result.truth.facts if fact.endswith(f", {place})") and not fact.startswith("on(")}


@pytest.mark.parametrize(
    ("what", "overlay", "moved"),
    [("the cup", CUP, ["cup"]), ("the red mug", RED_MUG, ["red_mug"]), ("both mugs", TWO_MUGS, ["mug", "mug_2"])],
    ids=["cup", "red_mug", "two_mugs"],
)
def test_what_is_named_ends_in_the_sink(run, what, overlay, moved):
    result = run(f"put {what} in the sink", overlay)
    assert (result.outcome, facts_about(result, "sink")) == ("completed", {f"in({name}, sink)" for name in moved})


def test_orange_juice_is_no_orange(run):
    result = run("put the orange in the sink", "objects: {orange_juice: {kind: milk_carton, on: left_counter}}")
    assert (result.outcome, result.missing) == ("halted", ("orange",))
    assert "on(orange_juice, left_counter)" in result.truth.facts


def test_a_chicken_breast_is_chicken_and_sea_salt_is_salt(run):
    result = run("make a healthy chicken soup from scratch, with sea salt and no pepper", BREAST)
    assert result.outcome == "completed"
    assert facts_about(result, "pot") == {"in(chicken_breast, pot)", "sprinkled(salt_shaker, pot)"}


def test_an_unwanted_onion_comes_out_of_the_pot_first(run):
    result = run("make chicken soup without onion, and without adding salt", "objects: {onion: {in: pot}}")
    assert result.outcome == "completed"
    assert facts_about(result, "pot") == {"in(chicken_leg, pot)", "sprinkled(pepper_shaker, pot)"}
    assert "onion" in next(each.subgoal for each in result.subgoals if each.phase == "task")


def test_an_object_s_own_name_is_a_word(run):
    result = run("pick up the gizmo", "objects: {gizmo: {kind: mug, on: left_counter}}")
    assert result.outcome == "completed" and "holding(gizmo)" in result.truth.facts


@pytest.mark.parametrize(
    ("goal", "cookbook", "said"),
    [
        ("make chiken soup", "", "Did you mean 'chicken'?"),
        ("make chicken soup with zanahoria", "", "does not understand 'zanahoria'"),
        ("put the pot in the frige", "", "Did you mean 'fridge'?"),
        ("make chicken soup", "things: {chicken: {kinds: chiken_leg}}", "Did you mean 'chicken_leg'?"),
        ("make bird soup", "things: {chicken: {words: bird, hen}}", "text with a comma needs quotes"),
        ("put the pot in the chiller", "places: {chiller: frige}", "Did you mean 'fridge'?"),
    ],
)
def test_a_strange_word_is_exit_2_before_anything_moves(tmp_path, capsys, goal, cookbook, said):
    (tmp_path / "book.yaml").write_text(cookbook)
    flags = ["--cookbook", str(tmp_path / "book.yaml")] if cookbook else []
    assert main(["run", goal, "--out", str(tmp_path / "run"), *flags]) == 2
    assert said in capsys.readouterr().err and not (tmp_path / "run").exists()
