"""Each sort of front opens and shuts in an aisle of 1.2 m, as the simulator judges it."""

import math
from dataclasses import replace

import pytest
from test_planner_in_simulation import ROBOT, request_for

from eafg_core.execution.executor import StepExecutor
from eafg_core.world.belief import Belief
from eafg_core.world.plans import Capture, Plan
from eafg_core.world.state import with_joint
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


ISLAND = """floor: [-1.6, -3.4, 4.6, 0.6]
start: {x: 0.2, y: -0.55, heading: 90}
fixtures:
  island: {type: wall, at: [1.5, -1.1], yaw: 180, size: [3.8, 0.9, 0.91]}
  worktop:
    type: run
    from: [0, 0]
    units: {left: {width: 1.2, stack: panel}, unit: {width: 0.9, stack: [panel, {type: drawer, height: 0.45}]}}
"""


def scene_of(tmp_path, text):
    (tmp_path / "scene.yaml").write_text(text)
    return load_scene(tmp_path / "scene.yaml", 1)


def opening_of(scene, joint):
    """How far the plan for `opened` takes a joint."""
    plan = PLANNER.plan(request_for(scene, f"opened({joint})"))
    return [step.effect.joint[1] for step in plan.steps if step.effect.joint][-1]


def carried_out(scene, subgoals):
    """The true facts after each subgoal, which may take a few plans."""
    belief = Belief(scene.world, ROBOT.at_rest(scene.start))
    with Simulation(scene, ROBOT, 1) as simulation:
        for subgoal in subgoals:
            for attempt in range(5):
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
    opened, shut = carried_out(scene_of(tmp_path, AISLE % unit), [f"opened({joint})", f"closed({joint})"])
    assert f"opened({joint})" in opened and f"closed({joint})" in shut


def test_a_door_that_walls_the_robot_in_is_shut_before_its_neighbour_is_opened(tmp_path):
    subgoals = ["opened(unit_door)", "opened(left_door)"]
    _, last = carried_out(scene_of(tmp_path, AISLE % "width: 0.6, height: 2.0, stack: door"), subgoals)
    assert {"closed(unit_door)", "opened(left_door)"} <= last


def test_a_door_that_is_hinged_beside_a_deeper_unit_opens_nearly_square(tmp_path):
    deeper = "  fridge: {type: wall, at: [0.3, -0.1], size: [0.6, 0.1, 1.8]}\n"
    kitchen = AISLE.replace("stack: door", "stack: panel") % "width: 0.45, stack: door"
    scene = scene_of(tmp_path, kitchen + deeper)
    assert opening_of(scene, "unit_door") > math.radians(75)
    opened, shut = carried_out(scene, ["opened(unit_door)", "closed(unit_door)"])
    assert "opened(unit_door)" in opened and "closed(unit_door)" in shut


@pytest.mark.parametrize("hinge", ["left", "right"])
def test_a_fridge_that_fills_the_aisle_is_pushed_well_open_from_inside(tmp_path, hinge):
    scene = scene_of(tmp_path, AISLE % f"width: 0.6, height: 1.85, hinge: {hinge}, stack: fridge, bins: [0.9]")
    assert opening_of(scene, "unit_door") >= math.radians(70)


@pytest.mark.parametrize("x", [0.5, 2.8])
def test_a_drawer_that_closes_the_aisle_is_shut_from_either_side_of_it(tmp_path, x):
    scene = scene_of(tmp_path, ISLAND)
    ((name, joint),) = scene.map.joints.items()
    belief = Belief(with_joint(scene.map, scene.world, name, joint.travel), ROBOT.at_rest((x, -0.56, math.pi / 2)))
    plan = PLANNER.plan(request_for(scene, f"closed({name})", belief=belief))
    assert isinstance(plan, Plan), plan
    assert [step.effect.joint for step in plan.steps if step.effect.joint][-1] == (name, 0.0)


def test_fronts_that_stand_open_together_in_a_galley_are_all_shut_again():
    scene = load_scene("ordinary", 4)
    joints = scene.map.joints
    low = [name for name, j in joints.items() if not j.is_switch and 0.45 < (j.frame @ j.handle.pose)[2, 3] < 1.2]
    names = sorted(low, key=lambda name: math.dist(joints[name].frame[:2, 3], (1.5, -0.6)))[:4]
    *_, last = carried_out(scene, [f"{state}({name})" for state in ("opened", "closed") for name in names])
    assert {f"closed({name})" for name in low} <= last


@pytest.mark.parametrize("end", ["near", "far"])
def test_a_thing_is_carried_from_an_oven_whose_door_closes_the_aisle_to_either_end(tmp_path, end):
    ends = "".join(
        f"  {name}: {{type: counter, at: [{x}, 0], size: [0.6, 0.6, 0.91]}}\n"
        for name, x in (("near", -0.9), ("far", 2.9))
    )
    oven = "width: 0.6, stack: [{type: oven, name: oven, height: 0.6}, panel], shelves: 0.55"
    scene = scene_of(tmp_path, AISLE % oven + ends + "objects: {tomato: {in: oven_shelf, at: [0, 0.1]}}")
    (facts,) = carried_out(scene, [f"on(tomato, {end})"])
    assert f"on(tomato, {end})" in facts
