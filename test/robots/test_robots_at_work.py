"""Each kind of base and of camera mount, planned for, run and judged."""

import math
from itertools import pairwise

import numpy as np
import pytest

import eafg
from eafg_core import events
from eafg_core.errors import DeviceError, InputError
from eafg_core.execution.executor import StepExecutor
from eafg_core.perception.coverage import Coverage
from eafg_core.ports import PlanRequest
from eafg_core.world.belief import Belief
from eafg_core.world.literals import literal
from eafg_core.world.plans import Capture, Drive, Grip, Plan, Step, Trajectory
from eafg_core.world.robot import load_robot
from eafg_sim import Simulation, load_scene
from eafg_tamp import TampPlanner
from eafg_tamp.geometry.collision import free_rows
from eafg_tamp.geometry.kinematics import ARM
from eafg_tamp.geometry.model import NO_OBSTACLES, STRICT, RobotModel
from eafg_tamp.manipulation.carry_pose import empty_handed
from eafg_tamp.manipulation.cartesian import FREE
from eafg_tamp.manipulation.motions import drive
from eafg_tamp.manipulation.steps import steps_of
from eafg_tamp.manipulation.values import Stance
from eafg_tamp.manipulation.workspace import Workspace

WRIST = "camera: {link: tool, xyz: [-0.1, 0, 0.05], rpy: [0, 0, 0], focal: 400, range: [0.1, 4]}"
FETCH = "put the salt shaker on the right counter"


def run(goal, robot, folder, scene="kitchen", seed=5):
    """The true facts at the end, and the frames that were taken."""
    heard = []
    result = eafg.run(goal, robot=robot, scene=scene, seed=seed, out=folder / "run", listeners=[heard.append])
    assert (result.outcome, result.truth.collisions) == ("completed", 0)
    return set(result.truth.facts), [event.frame for event in heard if isinstance(event, events.FrameAnswered)]


def request_for(scene, robot, start, subgoal=None):
    return PlanRequest(scene.map, Belief(scene.world, robot.at_rest(start)), Coverage.empty(scene.map), subgoal, seed=1)


def samples_of(scene, robot, *plans):
    """The robot's states all along, and the truth at the end."""
    states = [robot.at_rest(scene.start)]
    with Simulation(scene, robot, 1, on_sample=states.append) as simulation:
        for steps in plans:
            motions = tuple(step for step in steps if not isinstance(step.command, Capture))
            assert StepExecutor(simulation.robot, robot).execute(Plan(motions)).setback is None
        assert simulation.truth().collisions == 0
        return states, simulation.truth()


def travel(states):
    """How far the base went along its heading, and how far across it."""
    along = across = 0.0
    for (x, y, heading), (to_x, to_y, _) in pairwise(state.base for state in states):
        along += abs((to_x - x) * math.cos(heading) + (to_y - y) * math.sin(heading))
        across += abs((to_y - y) * math.cos(heading) - (to_x - x) * math.sin(heading))
    return along, across


def test_tiago_pro_cooks_on_a_differential_base(variant, tmp_path):
    robot = variant("base: {type: differential}", extends="tiago_pro")
    facts, _ = run("make chicken soup with salt and pepper", robot, tmp_path)
    assert facts >= {"in(chicken_leg, pot)", "filled(pot)", "heated(pot)"}
    assert facts >= {"sprinkled(salt_shaker, pot)", "sprinkled(pepper_shaker, pot)"}


def test_a_differential_base_rolls_along_while_the_arm_pulls_a_door(variant):
    robot, scene = load_robot(variant()), load_scene("kitchen", 1)
    plan = TampPlanner(robot).plan(request_for(scene, robot, scene.start, literal("opened", "fridge_door")))
    states, truth = samples_of(scene, robot, plan.steps)
    assert literal("opened", "fridge_door") in truth.facts
    along, across = travel([state for state in states if abs(state.width - 0.02) < 0.002])
    assert along > 0.3 and across < 0.015 * along
    assert travel(states)[1] < 0.015 * along


def test_a_differential_base_gets_into_a_place_where_it_cannot_turn(variant):
    robot, scene = load_robot(variant("base: {type: differential}", extends="tiago_pro")), load_scene("kitchen", 1)
    model, beside_the_counter = RobotModel(robot), (2.2, -0.36, 0.0)
    workspace = Workspace(model, request_for(scene, robot, scene.start))
    goal = Stance(np.array([*beside_the_counter, model.rest[3]]))
    pieces = drive(workspace, empty_handed(model), workspace.stance, goal, workspace.layout)
    states, _ = samples_of(scene, robot, steps_of(model, workspace.q, [(literal("move", "base"), pieces)]))
    x, y, heading = states[-1].base
    assert (x, y, math.remainder(heading, math.tau)) == pytest.approx(beside_the_counter, abs=1e-6)
    assert travel(states)[1] < 1e-6


@pytest.mark.parametrize(
    "moves",
    [[(0, 0.1, 0)], [(0, 0.0001, 0)] * 100, [(0.2, 0, 0), (0.1, 0.1, 0)], [(0.2, 0.2, math.pi / 2)]],
    ids=["sideways", "in tiny steps", "after a good start", "a bend as one line"],
)
def test_only_a_holonomic_base_is_moved_sideways(variant, tmp_path, moves):
    (tmp_path / "scene.yaml").write_text("extends: kitchen\nstart: {x: 2, y: -2, heading: 0}")
    scene, robot = load_scene(tmp_path / "scene.yaml", 1), load_robot(variant())
    path = np.cumsum([scene.start, *moves], axis=0)
    steps = tuple(Step(literal("move", "base"), command) for command in (Grip(0.01), Drive(path)))
    with Simulation(scene, robot, 1) as simulation:
        with pytest.raises(DeviceError, match="sideways"):
            simulation.robot.drive(path)
        with pytest.raises(DeviceError, match="sideways"):
            simulation.robot.follow(Trajectory(("pan",), np.zeros((len(path), 1)), np.arange(len(path)), path))
        with pytest.raises(InputError, match="sideways"):
            StepExecutor(simulation.robot, robot).execute(Plan(steps))
        assert (simulation.robot.state().base, simulation.robot.state().width) == (scene.start, 0.09)
    states, _ = samples_of(scene, load_robot(variant("base: {type: holonomic}")), steps)
    assert states[-1].base == pytest.approx(path[-1])


def test_a_fixed_camera_is_aimed_by_the_base(variant, tmp_path):
    facts, frames = run(FETCH, variant(), tmp_path, seed=6)
    assert "on(salt_shaker, right_counter)" in facts
    for frame in frames:
        heading = frame.robot.base[2]
        assert frame.pose[:3, 2] == pytest.approx(
            [math.cos(heading) * math.cos(0.65), math.sin(heading) * math.cos(0.65), -math.sin(0.65)]
        )
    assert np.ptp([frame.robot.base[2] for frame in frames]) > 0.2
    assert eafg.replay(tmp_path / "run").agrees


def test_a_wrist_camera_is_aimed_by_the_arm_even_under_a_lid(variant, tmp_path):
    (tmp_path / "scene.yaml").write_text("extends: kitchen\nobjects: {onion: {in: pot}}")
    robot = load_robot(file := variant(WRIST))
    facts, frames = run("put the onion on the left counter", file, tmp_path, tmp_path / "scene.yaml", seed=7)
    assert "on(onion, left_counter)" in facts
    for frame in frames:
        assert frame.pose[:3, 2] == pytest.approx(robot.tool_pose(frame.robot)[:3, 0])
    arms = np.array([list(frame.robot.joints.values()) for frame in frames[1:]])
    assert (np.abs(arms - robot.spec.arm.carry).max(axis=1) > 0.2).all()


def test_a_carrying_pose_that_collides_is_refused(variant):
    robot = load_robot(variant("arm: {carry: [0, 1.7, 1.0, 0, 0, 0]}"))
    for build in (TampPlanner, lambda robot: Simulation(load_scene("kitchen", 1), robot, 1)):
        with pytest.raises(InputError, match=r"at rest, the robot's column touches its \w+: change arm.carry"):
            build(robot)


def test_the_arm_keeps_off_the_floor(variant):
    model = RobotModel(load_robot(variant("arguments: {shoulder_height: 0.8}")))
    for lift, free in ((0.5, True), (1.0, False)):
        q = model.rest.copy()
        q[ARM] = 0, lift, 0, 0, 0, 0
        assert (model.tool(q)[2, 3] > 0) == free
        assert free_rows(model.chain, model.body(FREE), NO_OBSTACLES, q[None], STRICT) == free
