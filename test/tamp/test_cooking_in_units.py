"""A pot is filled and heated among runs of units, where other furniture is close under each top."""

from dataclasses import replace

import pytest
from test_planner_in_simulation import ROBOT, judged, request_for

import eafg
from eafg_core.world.belief import Belief
from eafg_core.world.plans import Plan
from eafg_core.world.state import with_joint
from eafg_sim import load_scene
from eafg_tamp import TampPlanner
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.manipulation.aisles import ways_round
from eafg_tamp.manipulation.goals import GOALS
from eafg_tamp.manipulation.problem import problem_of
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills import SKILLS
from eafg_tamp.solvers import builtin

PLANNER = TampPlanner(ROBOT)
GALLEY = """floor: [-1.5, -1.8, 3.5, 0.6]
start: {x: -0.8, y: -0.6, heading: 0}
fixtures:
  opposite: {type: wall, at: [1.0, -1.2], yaw: 180, size: [5.0, 0.6, 0.91]}
  worktop:
    type: run
    from: [0, 0]
    units:
      left: {width: 0.8, stack: door, hinge: both}
      sink: {width: 0.6, top: sink, stack: door}
      right: {width: 0.6, stack: [drawer, drawer]}
      stove: {width: 0.6, top: hob, stack: oven}
objects:
  pot: {on: worktop, at: [0, 0.2]}
"""


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    path = tmp_path_factory.mktemp("galley") / "scene.yaml"
    path.write_text(GALLEY)
    return load_scene(path, 1)


def test_a_pot_is_filled_in_a_sink_that_has_a_cupboard_under_it(scene):
    plan = PLANNER.plan(request_for(scene, "filled(pot)"))
    assert isinstance(plan, Plan) and plan.complete, plan
    assert {"filled(pot)", "turned_off(faucet_handle)"} <= judged(scene, plan)


def test_no_plan_lights_a_burner_before_the_pot_is_on_it(scene):
    # The search may try any action that its domain allows, so even a goal that asks only for the flame must wait.
    workspace = Workspace(RobotModel(ROBOT), request_for(scene, "heated(pot)"))
    task = next(GOALS["heated"][1](workspace, "pot"))
    lit = replace(task, goal=("At", "left_knob", scene.map.joints["left_knob"].travel))
    plan = builtin(problem_of(workspace, lit, SKILLS)).plan
    done = [str(action.args[-1].action) for action in plan if action.name != "move"]
    assert done == ["pick(pot)", "place(pot, left_burner)", "turn(left_knob)"]


def test_nothing_is_dropped_on_a_lid_that_the_worktop_hides(tmp_path):
    path = tmp_path / "scene.yaml"
    cupboard = GALLEY.replace("hinge: both", "hinge: both, shelves: 0.5, opens: 110")
    objects = "{in: left_shelf, at: [0, 0.41]}\n  pot_lid: {on: pot}\n  tomato: {on: worktop, at: [0, 0.1]}"
    path.write_text(cupboard.replace("{on: worktop, at: [0, 0.2]}", objects + "\nlocated: [pot, tomato]"))
    result = eafg.run("put the tomato in the pot", scene=path, seed=1, out=tmp_path / "run")
    assert result.truth.collisions == 0
    assert result.outcome == "failed" and "may have a lid" in result.reason


def test_a_pot_comes_out_from_under_the_worktop_by_a_flat_grasp_of_its_rim(tmp_path):
    path = tmp_path / "scene.yaml"
    cupboard = GALLEY.replace("hinge: both", "hinge: both, shelves: 0.5, opens: 110")
    path.write_text(cupboard.replace("{on: worktop, at: [0, 0.2]}", "{in: left_shelf, at: [0, 0.23]}\nlocated: pot"))
    result = eafg.run("pick up the pot", scene=path, seed=1, out=tmp_path / "run")
    assert result.outcome == "completed" and "holding(pot)" in result.truth.facts and result.truth.collisions == 0


def past_an_open_drawer(tmp_path):
    """The task of carrying an onion to the pot, once a search has found the onion's own drawer in the base's way."""
    path = tmp_path / "scene.yaml"
    path.write_text(GALLEY + "  onion: {in: right_drawer}\n")
    scene = load_scene(path, 1)
    world = with_joint(
        scene.map, with_joint(scene.map, scene.world, "right_drawer_slide", 0.45), "stove_oven_door", 1.5
    )
    request = request_for(scene, "in(onion, pot)", belief=Belief(world, ROBOT.at_rest(scene.start)))
    workspace = Workspace(RobotModel(ROBOT), request)
    task = next(GOALS["in"][1](workspace, "onion", "pot"))
    return workspace, replace(task, in_the_way=(("right_drawer_slide", "base"),))


def test_nothing_is_picked_from_where_it_was_before_its_drawer_was_shut(tmp_path):
    workspace, task = past_an_open_drawer(tmp_path)
    plan = builtin(problem_of(workspace, task, SKILLS)).plan or ()
    verbs = [action.name for action in plan if action.name != "move"]
    assert ("Obstructs", "right_drawer_slide", 0.0, "onion") in problem_of(workspace, task, SKILLS).init
    assert verbs[:2] != ["push", "pick"]


def test_where_its_own_drawer_bars_the_way_the_other_doors_are_shut_and_then_the_thing_is_set_down(tmp_path):
    first, *later = (task.goal for task in ways_round(*past_an_open_drawer(tmp_path)))
    assert first == ("At", "stove_oven_door", 0.0) and [goal[:2] for goal in later] == [("On", "onion")] * 2
