"""A pot is filled and heated among runs of units, where other furniture is close under each top."""

from dataclasses import replace

import pytest
from test_planner_in_simulation import ROBOT, judged, request_for

import eafg
from eafg_core.world.plans import Plan
from eafg_sim import load_scene
from eafg_tamp import TampPlanner
from eafg_tamp.geometry.model import RobotModel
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


def test_a_pot_comes_out_from_under_the_worktop_by_a_flat_grasp_of_its_rim(tmp_path):
    path = tmp_path / "scene.yaml"
    cupboard = GALLEY.replace("hinge: both", "hinge: both, shelves: 0.5, opens: 110")
    path.write_text(cupboard.replace("{on: worktop, at: [0, 0.2]}", "{in: left_shelf, at: [0, 0.23]}\nlocated: pot"))
    result = eafg.run("pick up the pot", scene=path, seed=1, out=tmp_path / "run")
    assert result.outcome == "completed" and "holding(pot)" in result.truth.facts and result.truth.collisions == 0
