"""Picks that sampled stances miss, and crowds: planned with everything seen, then run and judged in the simulator."""

from dataclasses import replace

import numpy as np
import pytest
from test_planner_in_simulation import ROBOT, actions, request_for

from eafg_core.causes import Cause
from eafg_core.execution.executor import StepExecutor
from eafg_core.world.belief import Belief
from eafg_core.world.kinds import bundled_kinds
from eafg_core.world.literals import literal
from eafg_core.world.plans import Capture, Plan, Unsolved
from eafg_core.world.robot import load_robot
from eafg_core.world.state import with_joint
from eafg_core.world.transforms import invert, shift
from eafg_sim import Simulation, load_scene
from eafg_tamp import TampPlanner
from eafg_tamp.diagnosis.explanation import DeadEnd, Search, diagnosed
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.hulls import Hulls, alone
from eafg_tamp.geometry.model import STRICT, RobotModel, rigid
from eafg_tamp.grasping.sampler import grasps_of
from eafg_tamp.manipulation.base_placement import _while_level
from eafg_tamp.manipulation.tasks import Task
from eafg_tamp.manipulation.workspace import Workspace

PLANNER = TampPlanner(ROBOT)
AISLE = """
floor: [-2.5, -1.8, 2.5, 0.6]
start: {x: -1.6, y: -0.6, heading: 0}
kinds:
  tub: {box: [0.12, 0.12, 0.12]}
  tin: {cylinder: [0.06, 0.15]}
fixtures:
  across: {type: counter, at: [0, -1.2], yaw: 180, size: [3, 0.6, 0.9]}
  beside: {type: counter, at: [-1, 0], size: [1.2, 0.6, 0.9]}
"""
SHELVES = "{type: unit, at: [0, 0], size: [0.6, 0.6, %s], stack: shelves, shelves: %s}"
DRAWER = "{type: unit, at: [0, 0], size: [0.6, 0.6, 0.88], stack: [drawer: 0.18, panel]}"


@pytest.fixture
def aisle(tmp_path):
    def load(store, objects):
        (tmp_path / "scene.yaml").write_text(f"{AISLE}  store: {store}\nobjects: {{{objects}}}")
        scene = load_scene(tmp_path / "scene.yaml", 1)
        for name, joint in scene.map.joints.items():
            scene = replace(scene, world=with_joint(scene.map, scene.world, name, joint.travel))
        return scene

    return load


def diagnosis_of(request, short):
    """After a whole-body search for the tomato that got within `short` of a grasp, and found no way out."""
    workspace = Workspace(RobotModel(ROBOT), request)
    workspace.ledger.tally("reach", literal("pick", "tomato")).short = short
    search = Search(Task(("Holding", "tomato"), ("tomato",)), workspace.ledger, workspace.staying)
    return diagnosed(workspace, DeadEnd(Unsolved(Cause.OUT_OF_REACH, ""), [search]))


def fetched(scene, name):
    """The actions of the plans after which the simulator has the object held, with no collision."""
    done = []
    with Simulation(scene, ROBOT, 1) as simulation:
        for attempt in range(6):
            belief = Belief(simulation.truth().world, simulation.robot.state())
            plan = PLANNER.plan(request_for(scene, f"holding({name})", belief=belief, attempt=attempt))
            assert isinstance(plan, Plan), plan
            motions = Plan(tuple(step for step in plan.steps if not isinstance(step.command, Capture)))
            assert StepExecutor(simulation.robot, ROBOT).execute(motions).setback is None
            done += actions(plan)
            if plan.complete:
                break
        truth = simulation.truth()
    assert truth.world.is_held(name) and not truth.contacts
    return done


@pytest.mark.parametrize(("height", "shelves", "depth"), [(0.88, [0.5], 0.5), (1.8, [1.0, 1.25], 0.45)])
def test_the_back_of_a_shelf_is_reached_in_a_narrow_aisle(aisle, height, shelves, depth):
    shelf = "store_shelf_2" if len(shelves) > 1 else "store_shelf"
    scene = aisle(SHELVES % (height, shelves), f"salt_shaker: {{on: {shelf}, at: [0.05, {depth}]}}")
    assert fetched(scene, "salt_shaker") == ["pick(salt_shaker)"]


def test_a_row_is_cleared_from_the_front(aisle):
    row = ", ".join(f"tin_{n}: {{kind: tin, on: store_shelf_2, at: [0, {0.07 * n}]}}" for n in (1, 2, 3))
    narrow = SHELVES.replace("[0.6,", "[0.3,") % (1.8, [0.9, 1.12])
    done = fetched(aisle(narrow, f"tomato: {{on: store_shelf_2, at: [0, 0.29]}}, {row}"), "tomato")
    assert [action for action in done if "pick" in action] == [
        f"pick({n})" for n in ("tin_1", "tin_2", "tin_3", "tomato")
    ]


def test_the_fingers_open_only_as_far_as_there_is_room_in_a_drawer_s_corner(aisle):
    scene = aisle(DRAWER, "salt_shaker: {in: store, at: [-0.22, 0.068]}")
    assert fetched(scene, "salt_shaker") == ["pick(salt_shaker)"]


def test_what_is_beyond_the_arm_is_lasting_and_its_neighbour_is_not_blamed(aisle):
    objects = "tomato: {on: store_shelf, at: [0, 0.45]}, tin: {on: store_shelf, at: [0, 0.1]}"
    unsolved = PLANNER.plan(request_for(aisle(SHELVES % (1.55, [1.25]), objects), "holding(tomato)"))
    assert isinstance(unsolved, Unsolved)
    assert (unsolved.cause, unsolved.blockers, unsolved.lasting) == (Cause.TOO_DEEP, (), True)


def test_a_pick_from_a_container_under_a_board_is_not_lasting(aisle):
    scene = aisle(SHELVES % (1.55, [0.9, 1.15]), "pot: {on: store_shelf_2, at: [0, 0.3]}, tomato: {in: pot}")
    unsolved = diagnosis_of(request_for(scene, "holding(tomato)"), short=0.1)
    assert (unsolved.cause, unsolved.blockers, unsolved.lasting) == (Cause.BLOCKED, ("store",), False)


def test_a_pick_that_unseen_cells_stop_is_not_lasting(aisle):
    scene = aisle(SHELVES % (1.55, [0.9]), "tomato: {on: store_shelf, at: [0, 0.15]}")
    unsolved = diagnosis_of(request_for(scene, "holding(tomato)", unseen=["store_shelf"]), short=0.0)
    assert (unsolved.cause, unsolved.blockers, unsolved.lasting) == (Cause.BLOCKED, ("store_shelf",), False)


@pytest.mark.parametrize("robot", ["pr2", "tiago_pro"])
def test_no_grasp_of_a_rim_has_a_pad_that_a_small_error_puts_on_a_handle(robot):
    model, pot = RobotModel(load_robot(robot)), bundled_kinds()["pot"]
    handles = alone(Hulls.of([solid for solid in pot.body if not solid.grip]))
    grasps = grasps_of(model, pot)
    for grasp in grasps:
        pads = rigid(model.hand(grasp.width, pads=True), 0.0)
        poses = np.array([invert(grasp.matrix) @ shift(z=error) for error in (-0.001, 0.001)])
        assert free_poses(pads, handles, poses, STRICT) == 2
    assert len(grasps) >= 16


def test_a_push_ends_before_a_step_on_which_the_tool_would_leave_its_height():
    """A whole turn of the forearm ends where it began, but swings the hand up and down on the way."""
    model = RobotModel(ROBOT)
    rows = np.tile(model.rest, (4, 1))
    rows[:, 0] = 0.01 * np.arange(4)
    assert len(_while_level(model.chain, rows)) == 4
    rows[3, model.columns["l_forearm_roll_joint"]] += 2 * np.pi
    assert len(_while_level(model.chain, rows)) == 3
