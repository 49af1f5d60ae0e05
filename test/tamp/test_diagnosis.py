"""Each failure to plan names its cause. That it is the true one is checked by planning again without it."""

import re
from dataclasses import replace

import pytest
from test_planner_in_simulation import ROBOT, request_for

from eafg_core.causes import Cause
from eafg_core.world.plans import Plan
from eafg_sim import load_scene
from eafg_tamp import TampPlanner

PLANNER = TampPlanner(ROBOT)
DOORS = ("cabinet_left_door", "cabinet_right_door")


@pytest.fixture
def plan(tmp_path):
    def plan(overlay, subgoal, opened=()):
        (tmp_path / "scene.yaml").write_text(f"extends: kitchen\n{overlay}")
        scene = load_scene(tmp_path / "scene.yaml", 1)
        joints = {**scene.world.joints, **{door: scene.map.joints[door].travel for door in opened}}
        return PLANNER.plan(request_for(replace(scene, world=replace(scene.world, joints=joints)), subgoal))

    return plan


def thing(shape):
    return f"kinds: {{thing: {{{shape}}}}}\nobjects: {{thing: {{on: left_counter, at: [0, 0.15]}}}}"


def shelf_at(height, neighbour=""):
    cabinet = f"{{bottom: {height - 0.02}, shelves: [{height}], size: [0.76, 0.33, 0.5]}}"
    salt = "salt_shaker: {in: cabinet_shelf, at: [0, 0.1]}"
    return f"fixtures: {{cabinet: {cabinet}}}\nobjects: {{{salt}, {neighbour or 'pepper_shaker: {on: left_counter}'}}}"


@pytest.mark.parametrize(
    ("shape", "cause", "words", "mended"),
    [
        ("cylinder: [0.24, 0.12]", Cause.TOO_WIDE, "24 cm where the fingers take 7.1 cm", "cylinder: [0.068, 0.12]"),
        ("box: [0.08, 0.05, 0.002]", Cause.TOO_FLAT, "too flat to grip, at 2 mm high", "box: [0.08, 0.05, 0.02]"),
        ("box: [0.04, 0.04, 0.05], grip: false", Cause.NO_GRASP, "no part that may be", "box: [0.04, 0.04, 0.05]"),
    ],
)
def test_an_object_with_no_grasp_is_measured_against_the_hand(plan, shape, cause, words, mended):
    unsolved = plan(thing(shape), "holding(thing)")
    assert (unsolved.cause, unsolved.code, words in unsolved.message) == (cause, Cause.PRECONDITION, True), unsolved
    assert isinstance(plan(thing(mended), "holding(thing)"), Plan)


def test_too_high_gives_a_limit_that_parts_the_shelves_that_are_reached_from_the_others(plan):
    unsolved = plan(shelf_at(1.9), "holding(salt_shaker)", DOORS)
    assert (unsolved.cause, unsolved.code) == (Cause.TOO_HIGH, Cause.OUT_OF_REACH)
    limit = float(re.search(r"salt_shaker is too high for the arm, at 1.90 m .* about (.*) m", unsolved.message)[1])
    assert isinstance(plan(shelf_at(limit - 0.1), "holding(salt_shaker)", DOORS), Plan)
    assert plan(shelf_at(limit + 0.2), "holding(salt_shaker)", DOORS).cause is Cause.TOO_HIGH


def test_a_neighbour_is_not_blamed_for_what_is_too_high_anyway(plan):
    unsolved = plan(shelf_at(1.9, "pepper_shaker: {in: cabinet_shelf, at: [0.06, 0.1]}"), "holding(salt_shaker)", DOORS)
    assert (unsolved.cause, unsolved.blockers) == (Cause.TOO_HIGH, ())


DRAWER = "d: {type: drawer, at: [4.8, 0], size: [0.6, 0.6, 0.85]}"
POST = "post: {type: wall, at: [5.05, -0.35], size: [0.1, 0.1, 2]}"
TOMATO = "objects: {tomato: {in: fridge_shelf, at: [0, %s]}}"
CARROT = "objects: {carrot: {in: fridge_shelf, at: [0, 0.2], yaw: %s}}"
SCREEN = "start: {x: 2, y: -2.2}\nfixtures: {screen: {type: wall, at: [2, -1.3], size: [%s, 0.1, 2]}}"
ROOF = "fixtures: {cabinet: {bottom: %s, at: [2.2, 0], size: [1.2, 0.6, 0.6]}}\nobjects: {tomato: {on: right_counter}}"
PROUD = "fixtures: {sink: null, unit: {type: cabinet, at: [1.1, %s], size: [0.6, 0.55, 1.3], shelves: [0.7]}}"


@pytest.mark.parametrize(
    ("overlay", "mended", "subgoal", "cause", "words", "blockers"),
    [
        (TOMATO % 0.56, TOMATO % 0.1, "holding(tomato)", Cause.TOO_DEEP, "56 cm behind the front of fridge_shelf", ()),
        (CARROT % 0, CARROT % 90, "holding(carrot)", Cause.TOO_HIGH, "carrot lies crosswise", ()),
        (
            f"fixtures: {{{DRAWER}, {POST}}}",
            f"fixtures: {{{DRAWER}}}",
            "opened(d_slide)",
            Cause.BLOCKED,
            "22 cm open",
            ("post",),
        ),
        (
            PROUD % 0.03,
            PROUD % -0.05,
            "opened(unit_door)",
            Cause.BLOCKED,
            "unit_door is blocked by fridge",
            ("fridge",),
        ),
        (SCREEN % 6.8, SCREEN % 2, "holding(pot_lid)", Cause.NO_ROOM, "no room to pass by screen", ("screen",)),
        (ROOF % 0.93, ROOF % 1.4, "on(tomato, left_counter)", Cause.BLOCKED, "no room for", ("cabinet",)),
        ("fixtures: {cabinet: {bottom: 2.1}}", "", "opened(cabinet_left_door)", Cause.TOO_HIGH, "too high", ()),
    ],
    ids=["deep", "crosswise", "post", "proud_fridge", "walled_off", "low_roof", "high_handle"],
)
def test_the_cause_that_is_named_is_the_one_without_which_there_is_a_plan(
    plan, overlay, mended, subgoal, cause, words, blockers
):
    # A shut door is first opened as far as it goes, which is a plan.
    unsolved = plan(overlay, subgoal, ["fridge_door"] * ("fridge_shelf" in overlay))
    assert (unsolved.cause, unsolved.blockers, words in unsolved.message) == (cause, blockers, True), unsolved
    assert isinstance(plan(mended, subgoal), Plan)


def test_a_plan_that_is_found_costs_no_diagnosis(plan, monkeypatch):
    monkeypatch.setattr("eafg_tamp.manipulation.planner.diagnosed", None)
    assert isinstance(plan("", "holding(salt_shaker)"), Plan)
