"""The executor, on a robot whose faults the tests set."""

import math
import threading
from dataclasses import replace

import numpy as np
import pytest

from eafg_core.causes import Cause
from eafg_core.errors import Cancelled, InputError
from eafg_core.execution.executor import StepExecutor
from eafg_core.perception.coverage import Coverage
from eafg_core.ports import Known
from eafg_core.world.belief import Belief
from eafg_core.world.literals import literal
from eafg_core.world.plans import Capture, Drive, Effect, Follow, Grip, Plan, Setback, Step, Trajectory
from eafg_core.world.robot import load_robot
from eafg_core.world.state import WorldState
from eafg_sim.scenes.scene import load_scene

PR2 = load_robot("pr2")
REST = PR2.at_rest((0.0, 0.0, 0.0))
ELBOW, WRIST, PAN = "l_elbow_flex_joint", "l_wrist_roll_joint", "head_pan_joint"


class ScriptedDrivers:
    """Goes `share` of the way. Its fingers stop at `between`, and it wraps angles as drivers do."""

    def __init__(self, share=1.0, between=0.0, during=lambda robot: None):
        self.now, self.share, self.between, self.during = REST, share, between, during
        self.motions, self.stopped = [], threading.Event()

    def state(self):
        return self.now

    def follow(self, trajectory):
        self.motions.append(trajectory)
        first, last = trajectory.positions[[0, -1]]
        reached = (first + (last - first) * self.share + math.pi) % math.tau - math.pi
        self.now = replace(self.now, joints={**self.now.joints, **dict(zip(trajectory.joints, reached, strict=True))})
        self.during(self)

    def drive(self, path):
        self.motions.append(path)
        self.now = replace(self.now, base=tuple(path[0] + (path[-1] - path[0]) * self.share))
        self.during(self)

    def grip(self, width):
        self.now = replace(self.now, width=max(width, self.between))

    def stop(self):
        self.stopped.set()


def turn(joint, by, offset=0.0):
    start = REST.joints[joint] + offset
    return Follow(Trajectory((joint,), np.array([[start], [start + by]]), np.array([0.0, 2.0])))


def drive(x, heading=0.0):
    return Drive(np.array([[0.0, 0.0, 0.0], [x, 0.0, heading]]))


def plan(*commands):
    return Plan(tuple(Step(literal("step", f"n{n}"), command) for n, command in enumerate(commands)))


def test_seconds_add_up_at_the_speed_limits():
    steps = plan(turn(ELBOW, 0.5), drive(1.0, 0.4), Grip(0.0, 0.048))
    execution = StepExecutor(ScriptedDrivers(between=0.048), PR2).execute(steps)
    assert (execution.done, execution.setback) == (3, None)
    assert execution.seconds == pytest.approx(2.0 + 1.0 / 0.5 + 0.04 / 0.08)
    assert execution.state.base == (1.0, 0.0, 0.4)


@pytest.mark.parametrize("motion", [turn(ELBOW, 0.5), drive(1.0), drive(0.0, 1.0), turn("torso_lift_joint", 0.1)])
@pytest.mark.parametrize("share", [0.8, math.nan])
def test_a_motion_that_does_not_arrive_stalls_and_ends_the_plan(motion, share):
    robot = ScriptedDrivers(share)
    execution = StepExecutor(robot, PR2).execute(plan(Grip(0.05), motion, turn(PAN, 0.3)))
    assert (execution.done, execution.setback) == (1, Setback(literal("step", "n1"), "stalled"))
    assert len(robot.motions) == 1


def test_a_continuous_joint_is_compared_modulo_a_turn_and_never_spun_round():
    robot = ScriptedDrivers()
    assert StepExecutor(robot, PR2).execute(plan(turn(WRIST, -1.0, offset=math.tau))).setback is None
    assert robot.motions[0].positions[0, 0] == pytest.approx(REST.joints[WRIST])


@pytest.mark.parametrize("motion", [turn(ELBOW, 0.5, offset=0.3), Drive(np.array([[0.2, 0, 0], [1.0, 0, 0]]))])
def test_a_motion_that_starts_elsewhere_is_refused(motion):
    robot = ScriptedDrivers()
    execution = StepExecutor(robot, PR2).execute(plan(motion))
    assert (execution.setback.reason, execution.seconds, robot.motions) == ("stalled", 0.0, [])


@pytest.mark.parametrize(
    ("between", "expected", "holds"),
    [(0.05, 0.06, True), (0.008, 0.008, True), (0.0, 0.008, False), (0.03, 0.06, False), (0.08, 0.06, False)],
)
def test_a_grasp_is_judged_by_the_width(between, expected, holds):
    setback = StepExecutor(ScriptedDrivers(between=between), PR2).execute(plan(Grip(0.0, expected))).setback
    assert setback == (None if holds else Setback(literal("step", "n0"), "slipped"))


@pytest.mark.parametrize(("between", "holds"), [(0.02, True), (0.08, True), (0.0, False)])
def test_a_measured_width_may_be_far_off_and_an_empty_hand_is_still_noticed(between, holds):
    setback = StepExecutor(ScriptedDrivers(between=between), PR2).execute(plan(Grip(0.0, 0.06, 0.06))).setback
    assert (setback is None) == holds


def test_fingers_that_do_not_reach_their_opening_stall():
    assert StepExecutor(ScriptedDrivers(between=0.06), PR2).execute(plan(Grip(0.04))).setback.reason == "stalled"


def test_a_grasp_that_is_lost_in_a_later_plan_is_noticed_but_not_after_letting_go():
    robot = ScriptedDrivers(between=0.05, during=lambda robot: setattr(robot, "now", replace(robot.now, width=0.0)))
    executor = StepExecutor(robot, PR2)
    executor.execute(plan(Grip(0.0, 0.05)))
    assert executor.execute(plan(drive(1.0))).setback.reason == "slipped"
    assert executor.execute(plan(Grip(0.0, 0.05), Grip(0.088), turn(PAN, 0.3))).setback is None


def test_only_segments_that_move_the_arm_go_through_the_arm_port():
    robot, segments = ScriptedDrivers(), []

    class Framework:
        def move(self, step, known):
            segments.append(step.command)
            robot.follow(step.command.trajectory)

    steps = plan(turn(PAN, 0.3), replace(turn(ELBOW, 0.5), constrained=True), turn("torso_lift_joint", 0.1))
    assert StepExecutor(robot, PR2, Framework()).execute(steps).done == 3
    assert [(segment.trajectory.joints, segment.constrained) for segment in segments] == [((ELBOW,), True)]


def test_the_arm_knows_the_effects_of_earlier_steps_and_may_refuse():
    kitchen, doors = load_scene("kitchen", 0).map, []
    door = next(iter(kitchen.joints))

    class Refusing:
        def move(self, step, known):
            doors.append(known.belief.world.joints[door])
            return Cause.BLOCKED

    first, second = plan(turn(PAN, 0.3), turn(ELBOW, 0.5)).steps
    known = Known(kitchen, Belief(WorldState.closed(kitchen), REST), Coverage({}))
    steps = Plan((replace(first, effect=Effect(joint=(door, 0.2))), second))
    execution = StepExecutor(ScriptedDrivers(), PR2, Refusing()).execute(steps, known)
    assert (execution.done, execution.setback, doors) == (1, Setback(second.action, Cause.BLOCKED), [0.2])


def test_cancelling_stops_a_motion_under_way():
    cancel = threading.Event()

    def move_until_stopped(robot):
        cancel.set()
        assert robot.stopped.wait(30)

    robot = ScriptedDrivers(share=0.5, during=move_until_stopped)
    with pytest.raises(Cancelled):
        StepExecutor(robot, PR2, cancelled=cancel.is_set).execute(plan(drive(1.0), turn(PAN, 0.3)))
    assert len(robot.motions) == 1


def test_an_interrupt_stops_the_robot_and_goes_on_up():
    def interrupt(robot):
        raise KeyboardInterrupt

    robot = ScriptedDrivers(during=interrupt)
    with pytest.raises(KeyboardInterrupt):
        StepExecutor(robot, PR2).execute(plan(drive(1.0)))
    assert robot.stopped.is_set()


def test_a_capture_is_refused_before_anything_moves():
    robot = ScriptedDrivers()
    with pytest.raises(InputError, match="Capture"):
        StepExecutor(robot, PR2).execute(plan(drive(1.0), Capture()))
    assert not robot.motions


@pytest.mark.parametrize(
    ("drivers", "command", "effect", "words"),
    [
        ({"share": 0.5}, Drive(np.array([[0.0, 0, 0], [0.5, 0, 0]])), Effect(), "the base stopped 25 cm short"),
        ({}, Drive(np.array([[1.0, 0, 0], [2.0, 0, 0]])), Effect(), "the base stood 1.00 m from where the motion"),
        ({"share": 0.1}, Drive(np.array([[0.0, 0, 0], [0.5, 0, 0]])), Effect(joint=("door", 1.0)), "door did not give"),
        ({"between": 0.05}, Grip(0.02), Effect(), "the fingers stopped at 5 cm and not at 2 cm"),
        ({}, Grip(0.0, 0.04), Effect(), "the fingers closed on nothing"),
    ],
)
def test_a_setback_says_what_was_measured(drivers, command, effect, words):
    plan = Plan((Step(literal("pull", "door"), command, effect),))
    assert words in StepExecutor(ScriptedDrivers(**drivers), PR2).execute(plan).setback.measured
