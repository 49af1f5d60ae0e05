"""Whole runs with things that lie, are stacked, covered or thin, or are on the floor, by the simulator's truth."""

import pytest

import eafg
from eafg_core.world.robot import load_robot
from eafg_sim import load_scene
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.grasping.sampler import grasps_of

KINDS = """
kinds:
  can: {cylinder: [0.066, 0.11]}
  jar: {cylinder: [0.06, 0.09]}
  sponge: {box: [0.09, 0.06, 0.03]}
  key: {box: [0.045, 0.02, 0.006]}
  card: {box: [0.085, 0.054, 0.001]}
  crate: {box: [0.3, 0.2, 0.15]}
  bowl: {vessel: {diameter: 0.24, height: 0.07}}
"""


@pytest.fixture
def run(tmp_path):
    """It checks that nothing was hit."""

    def run(goal, objects="", seed=0, more="", **options):
        scene = tmp_path / "scene.yaml"
        scene.write_text(f"extends: kitchen{KINDS}objects: {{{objects}}}\n{more}")
        result = eafg.run(goal, scene=scene, out=tmp_path / "run", seed=seed, **options)
        assert result.truth.collisions == 0
        return result

    return run


@pytest.mark.parametrize("thing", ["kind: crate", "kind: milk_carton, lying: true", "kind: key"])
def test_the_base_drives_round_what_lies_on_the_floor_behind_it(run, thing):
    row = ", ".join(f"it_{n}: {{{thing}, on: floor, at: [2.6, {y}]}}" for n, y in enumerate((-0.8, -1.3)))
    result = run("pick up the chicken leg", row, more="start: {x: 4.2, y: -1.2, heading: 0}")
    assert result.outcome == "completed" and "holding(chicken_leg)" in result.truth.facts


@pytest.mark.parametrize("thing", ["can: {", "tomato: {", "milk: {kind: milk_carton, lying: true, "])
def test_a_thing_is_fetched_from_the_floor(run, thing):
    name = thing.partition(":")[0]
    result = run(f"put the {name} on the left counter", thing + "on: floor, at: [2.3, -0.9]}")
    assert result.outcome == "completed" and f"on({name}, left_counter)" in result.truth.facts


@pytest.mark.parametrize(
    ("name", "objects"),
    [
        ("key", "key: {on: left_counter}, cereal_box: {on: key, lying: true}"),
        ("jar", "jar: {in: pot, lying: true}, can: {on: pot_lid}"),
        ("tomato", "bowl: {in: fridge}, tomato: {in: bowl}"),
    ],
)
def test_a_thing_is_fetched_from_under_or_inside_another(run, name, objects):
    result = run(f"put the {name} in the sink", objects)
    assert result.outcome == "completed" and f"on({name}, sink)" in result.truth.facts


def test_a_stack_in_the_fridge_is_looked_at_and_taken_down(run):
    result = run("grab the jar", "jar: {in: fridge}, sponge: {on: jar}")
    assert result.outcome == "completed" and "holding(jar)" in result.truth.facts


def test_a_crate_where_the_base_must_stand_is_named_as_the_cause(run):
    result = run("pick up the chicken leg", "crate: {on: floor, at: [0.5, -0.8]}", seed=3)
    assert result.outcome == "failed" and "blocked by crate" in result.reason


def test_a_thing_too_thin_for_the_fingers_is_found_and_left(run):
    result = run("pick up the card", "card: {in: fridge}")
    assert result.outcome == "failed" and "card" in result.reason and "in(card, fridge)" in result.truth.facts


def test_a_pot_that_a_sliver_shows_as_overturned_gets_a_second_look(run):
    result = run("make chicken soup", seed=2)
    assert result.outcome == "completed" and "heated(pot)" in result.truth.facts


@pytest.mark.parametrize(
    ("name", "objects"),
    [("can", "can: {on: left_counter, lying: true}"), ("milk", "milk: {kind: milk_carton, in: fridge, lying: true}")],
)
def test_markers_give_the_pose_of_what_lies(run, name, objects):
    result = run(f"put the {name} in the sink", objects, detector="markers")
    assert result.outcome == "completed" and f"on({name}, sink)" in result.truth.facts


@pytest.mark.parametrize("name", ["carrot", "potato", "chicken_leg"])
def test_a_low_thing_keeps_its_grasps_from_above(name):
    grasps = grasps_of(RobotModel(load_robot("pr2")), load_scene("pantry", 0).map.kinds[name])
    assert any(grasp.matrix[0, 2] < -0.99 for grasp in grasps)
