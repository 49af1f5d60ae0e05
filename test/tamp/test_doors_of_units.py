"""Each sort of front opens and shuts in an aisle of 1.2 m, as the simulator judges it."""

from dataclasses import replace

import pytest
from test_planner_in_simulation import ROBOT, request_for

from eafg_core.execution.executor import StepExecutor
from eafg_core.world.belief import Belief
from eafg_core.world.plans import Capture, Plan
from eafg_sim import Simulation, load_scene
from eafg_tamp import TampPlanner

PLANNER = TampPlanner(ROBOT)
AISLE = """floor: [-1.5, -1.8, 3.5, 0.6]
start: {x: -0.8, y: -0.6, heading: 0}
fixtures:
  opposite: {type: wall, at: [1.0, -1.2], yaw: 180, size: [5.0, 0.6, 0.91]}
  worktop:
    type: run
    from: [0, 0]
    opens: 110
    units: {left: {width: 0.6, stack: door}, unit: {%s}, right: {width: 0.6, stack: panel}}
"""


def carried_out(tmp_path, unit, subgoals):
    """The true facts after each subgoal, which may take a few plans."""
    (tmp_path / "scene.yaml").write_text(AISLE % unit)
    scene = load_scene(tmp_path / "scene.yaml", 1)
    belief = Belief(scene.world, ROBOT.at_rest(scene.start))
    with Simulation(scene, ROBOT, 1) as simulation:
        for subgoal in subgoals:
            for attempt in range(4):
                plan = PLANNER.plan(request_for(scene, subgoal, belief=belief, attempt=attempt))
                assert isinstance(plan, Plan), plan
                motions = tuple(step for step in plan.steps if not isinstance(step.command, Capture))
                assert StepExecutor(simulation.robot, ROBOT).execute(Plan(motions)).setback is None
                for step in motions:
                    belief = belief.after(scene.map, step.effect)
                belief = replace(belief, robot=simulation.robot.state())
                if plan.complete:
                    break
            truth = simulation.truth()
            assert truth.collisions == 0, truth.contacts
            yield set(map(str, truth.facts))


@pytest.mark.parametrize(
    ("unit", "joint"),
    [
        ("width: 0.6, height: 1.85, stack: {type: fridge, bins: [0.9, 1.3]}", "unit_door"),
        ("width: 0.6, height: 2.0, stack: door, hinge: right", "unit_door"),
        ("width: 0.5, stack: door, handle: knob", "unit_door"),
        ("width: 0.5, stack: door, handle: {level: true}", "unit_door"),
        ("width: 0.6, top: hob, stack: {type: oven, name: oven}", "oven_door"),
        ("width: 0.6, stack: [{type: drawer, name: top, height: 0.2}, panel], handle: knob", "top_slide"),
    ],
    ids=["bins", "right_hinge", "knob", "level_bar", "drop_down", "drawer"],
)
def test_a_front_opens_and_shuts(tmp_path, unit, joint):
    opened, shut = carried_out(tmp_path, unit, [f"opened({joint})", f"closed({joint})"])
    assert f"opened({joint})" in opened and f"closed({joint})" in shut


def test_a_door_that_walls_the_robot_in_is_shut_before_its_neighbour_is_opened(tmp_path):
    subgoals = ["opened(unit_door)", "opened(left_door)"]
    _, last = carried_out(tmp_path, "width: 0.6, height: 2.0, stack: door", subgoals)
    assert {"closed(unit_door)", "opened(left_door)"} <= last
