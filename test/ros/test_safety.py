"""Each rule of safety, against the simulator behind a real robot's interfaces. Each test shows the robot at rest."""

import signal
from dataclasses import replace

import numpy as np
import pytest
from control_msgs.action import FollowJointTrajectory
from diagnostic_msgs.msg import DiagnosticArray
from eafg_msgs.action import AchieveGoal, ExecutePlan
from geometry_msgs.msg import TwistStamped
from nav_msgs.msg import Odometry
from ros_graph import FETCH, ROOT, fetch_scene, graph_in, until
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import Bool
from std_srvs.srv import SetBool, Trigger
from tf2_msgs.msg import TFMessage
from trajectory_msgs.msg import JointTrajectoryPoint
from visualization_msgs.msg import MarkerArray

from eafg_core.world.literals import literal
from eafg_core.world.plans import Drive, Effect, Follow, Plan, Step, Trajectory
from eafg_core.world.robot import load_robot
from eafg_ros.conversions.message_builder import build
from eafg_ros.conversions.messages import encode
from eafg_ros.graph.standard_messages import duration, stamped
from eafg_sim import load_scene

ROBOT = ROOT / "examples" / "hardware" / "robot.yaml"
ARM, PAN = "arm_controller/follow_joint_trajectory", "l_shoulder_pan_joint"
ACTIONS = (ARM, "head_controller/follow_joint_trajectory", "torso_controller/follow_joint_trajectory")
ACTIONS += ("gripper_controller/gripper_cmd", "navigate_to_pose")
RELAYED = f"""
extends: {ROBOT}
interfaces:
  joint_states: relay/joint_states
  map_frame: site
  camera: {{color: relay/color, depth: relay/depth, info: relay/info}}
"""
SLOW = 300.0
"""Seconds of a motion that is not to end before its test does."""
Result = ExecutePlan.Result


class Watched:
    """The simulated robot as its own topics show it."""

    def __init__(self, graph):
        self.graph, self.origin = graph, np.array(load_scene("kitchen", 0).start)
        self.joints = graph.listen(JointState, "joint_states")
        self.odometry = graph.listen(Odometry, "base_controller/odom")
        self.velocities = graph.listen(TwistStamped, "base_controller/cmd_vel")
        self.under_way = {name: graph.watch(name) for name in ACTIONS}
        self._beats = graph.listen(DiagnosticArray, "diagnostics")
        self.stop = graph.node.create_publisher(Bool, "stop", 10)

    def start(self, name, action, **own):
        """Start a node, and wait for its own heartbeats: DDS goes on listing one that was killed."""
        before, old = self.graph.processes.get(name), set(self._instances(name))
        self.graph.start(name, **own)
        if self.graph.processes[name] is not before:
            until(lambda: sum(each not in old for each in self._instances(name)) >= 3, name)
            self.graph.forget(action)

    def _instances(self, name):
        return [each.status[0].values[0].value for each in [*self._beats] if each.status[0].name.endswith(name)]

    def pursue(self, **own):
        self.graph.start("feasibility_gate", "tamp_server")
        self.start("evidence_planner", "achieve_goal", **own)
        return self.graph.send(AchieveGoal, "achieve_goal", AchieveGoal.Goal(goal=FETCH))

    def reset(self):
        self.graph.call(Trigger, "reset_simulation")
        self.rests()
        self.first = self.configuration()
        self.velocities.clear()

    def configuration(self):
        pose = self.odometry[-1].pose.pose
        return np.array([pose.position.x, pose.position.y, pose.orientation.z, *self.joints[-1].position])

    def moved(self):
        """How far the base has, and the joints."""
        change = np.abs(self.configuration() - self.first)
        return change[:3].max(), change[3:].max()

    def rests(self):
        """No goal is under way, the last velocity is zero, and nothing moves for a second."""
        until(lambda: not any(test() for test in self.under_way.values()), "every goal to end")
        until(lambda: not self.velocities or self.velocities[-1].twist == TwistStamped().twist, "a zero velocity")
        seen = []
        for wanted in len(self.odometry) + np.array([3, 13]):
            until(lambda wanted=wanted: len(self.odometry) >= wanted and self.joints, "readings")
            seen.append(self.configuration())
        return np.array_equal(*seen)

    def never_moved(self):
        return self.rests() and self.moved() == (0, 0) and not self.velocities

    def execute(self, command, effect=None):
        step = Step(literal("move", "all"), command, effect or Effect())
        return self.graph.send(ExecutePlan, "execute_plan", build(ExecutePlan.Goal, {"plan": encode(Plan((step,)))}))

    def pull(self, seconds=SLOW):
        """Base and arm together, as at a door."""
        pan, base = load_robot("pr2").spec.arm.carry[0], np.array([self.origin, self.origin - (0.0, 0.6, 0.0)])
        return Follow(Trajectory((PAN,), np.array([[pan], [pan + 0.6]]), np.array([0.0, seconds]), base), True)

    def pulling(self):
        sent = self.execute(self.pull())
        until(lambda: min(self.moved()) > 0.001, "base and arm to move")
        return sent

    def stopped_short(self):
        return self.rests() and max(self.moved()) < 0.5


class Relay:
    """Stands between the drivers and the executor, and can hold things back. Its frames are all from time zero."""

    def __init__(self, graph):
        self.joints, self.localised, self._node = "fresh", True, graph.node
        self._first, self._joints = None, graph.node.create_publisher(JointState, "relay/joint_states", 1)
        origin = np.eye(4)
        x, y, heading = load_scene("kitchen", 0).start
        origin[:2] = [[np.cos(heading), -np.sin(heading), 0, x], [np.sin(heading), np.cos(heading), 0, y]]
        messages = {
            "tf": TFMessage(transforms=[stamped(0.0, "site", "odom", origin)]),
            "relay/color": Image(height=1, width=1, step=3, encoding="rgb8", data=[1, 2, 3]),
            "relay/depth": Image(height=1, width=1, step=2, encoding="16UC1", data=[0xDC, 0x05]),
            "relay/info": CameraInfo(k=[500.0, 0.0, 0.0, 0.0, 500.0, 0.0, 0.0, 0.0, 1.0]),
        }
        self._streams = [(graph.node.create_publisher(type(each), name, 1), each) for name, each in messages.items()]
        graph.node.create_subscription(JointState, "joint_states", self._pass_on, 1)

    def _pass_on(self, message):
        self._first = message if self.joints == "fresh" else self._first
        if self.joints != "silent":
            self._joints.publish(self._first)
        for publisher, each in self._streams[not self.localised :]:
            publisher.publish(each)


@pytest.fixture(scope="module")
def watched(tmp_path_factory):
    folder = tmp_path_factory.mktemp("safety")
    (folder / "relayed.yaml").write_text(RELAYED)
    real = {"robot": str(ROBOT), "hardware": True, "locate": False, "map_error": 0.0, "silence_timeout": 6.0}
    with graph_in(folder, scene=fetch_scene(folder), **real) as graph:
        graph.start("simulator", real_time_factor=1.0)
        yield Watched(graph)


@pytest.fixture
def robot(watched):
    watched.start("executor", "execute_plan")
    watched.reset()
    return watched


@pytest.fixture(scope="module")
def relay(watched):
    return Relay(watched.graph)


@pytest.fixture
def relayed(watched, relay):
    relay.joints, relay.localised = "fresh", True
    watched.start("executor", "execute_plan", robot=str(watched.graph.folder / "relayed.yaml"), start_timeout=15.0)
    watched.reset()
    return watched


def captions(arrays):
    return [marker.text for marker in arrays[-1].markers if marker.text] if arrays else []


def confirm(graph, answer=True):
    return graph.call(SetBool, "confirm_plan", SetBool.Request(data=answer))


def test_by_default_base_and_arm_take_four_times_as_long(robot):
    def seconds(stamp):
        return stamp.sec + stamp.nanosec / 1e9

    began, motion = len(robot.joints), robot.pull(0.75).trajectory
    short = replace(motion, positions=motion.positions[:1] + np.array([[0], [0.15]]), base=motion.base.copy())
    short.base[1] = short.base[0] - (0.0, 0.15, 0.0)
    assert robot.execute(Follow(short, True)).result().error_code == Result.NONE and robot.rests()
    states, column = robot.joints[began:], robot.joints[-1].name.index(PAN)
    times, pans = np.array([(seconds(each.header.stamp), each.position[column]) for each in states]).T
    assert np.ptp(pans) == pytest.approx(0.15) and (np.diff(pans) <= 0.0501 * np.diff(times) + 1e-9).all()
    assert max(np.hypot(each.twist.linear.x, each.twist.linear.y) for each in robot.velocities) < 0.1


def test_a_cancel_stops_base_and_arm(robot):
    sent = robot.pulling()
    sent.cancel()
    assert sent.result().error_code == Result.CANCELLED and robot.stopped_short()


def test_nav2_is_slowed_down_too_and_a_cancel_stops_it(robot):
    began = len(robot.odometry)
    sent = robot.execute(Drive(np.array([robot.origin, (4.5, -2.0, robot.origin[2])])))
    until(lambda: robot.under_way["navigate_to_pose"]() and robot.moved()[0] > 0.2, "Nav2 to drive")
    sent.cancel()
    assert sent.result().error_code == Result.CANCELLED and robot.rests() and robot.moved()[0] < 1.5
    speeds = [np.hypot(each.twist.twist.linear.x, each.twist.twist.linear.y) for each in robot.odometry[began:]]
    assert np.median([speed for speed in speeds if speed]) < 0.2


def test_the_stop_topic_stops_base_and_arm_and_holds_them_until_it_is_released(robot):
    sent = robot.pulling()
    robot.stop.publish(Bool(data=True))
    assert sent.result().error_code == Result.CANCELLED and robot.stopped_short()
    robot.reset()
    assert "topic stop" in robot.execute(robot.pull()).result().error_msg and robot.never_moved()
    robot.stop.publish(Bool(data=False))
    until(lambda: "has released" in robot.graph.log("executor"), "the release")
    sent = robot.pulling()
    sent.cancel()
    sent.result()


def test_when_the_arms_controller_aborts_the_base_stops_too(robot):
    sent, usurper = robot.pulling(), FollowJointTrajectory.Goal()
    usurper.trajectory.joint_names = ["l_wrist_roll_joint"]
    usurper.trajectory.points = [JointTrajectoryPoint(positions=[-2.86], time_from_start=duration(0.1))]
    robot.graph.send(FollowJointTrajectory, ARM, usurper).result()
    assert sent.result().error_code == Result.STALLED and robot.stopped_short()


def test_no_plan_runs_before_it_is_shown_and_confirmed(robot):
    graph = robot.graph
    shown = graph.listen(MarkerArray, "markers/path")
    sent = robot.pursue()
    until(lambda: captions(shown), "a plan on show")
    assert captions(shown)[0].startswith("Confirm: ") and robot.never_moved()
    assert confirm(graph, False).success
    assert "was refused" in sent.result().run.reason and robot.never_moved()
    assert not confirm(graph).success

    sent = robot.pursue()
    until(lambda: captions(shown), "a plan on show")
    assert robot.never_moved() and confirm(graph).success
    until(lambda: any(robot.moved()), "the confirmed plan to run")
    robot.stop.publish(Bool(data=True))
    assert sent.result().run.outcome == "cancelled" and robot.rests()
    assert "topic stop" in robot.pursue().result().run.reason
    robot.stop.publish(Bool(data=False))
    until(lambda: "has released" in graph.log("evidence_planner"), "the release")


def test_when_the_planner_dies_base_and_arm_stop_and_the_faucet_is_named(robot):
    graph = robot.graph
    robot.start("evidence_planner", "achieve_goal")
    sent = robot.execute(robot.pull(), Effect(joint=("faucet_handle", 1.0)))
    until(lambda: min(robot.moved()) > 0.001, "base and arm to move")
    graph.end("evidence_planner", by=signal.SIGKILL)
    assert "evidence_planner has died" in sent.result().error_msg and robot.stopped_short()
    until(lambda: "LEFT ON: perhaps faucet_handle" in graph.log("executor"), "the warning")


def test_when_the_executor_dies_the_planner_stops_the_robot(robot):
    graph = robot.graph
    sent = robot.pursue(confirm=False)
    until(lambda: any(robot.moved()), "a motion")
    graph.end("executor", by=signal.SIGKILL)
    assert "executor" in sent.result().run.reason and robot.rests()


@pytest.mark.parametrize("fault", ["silent", "repeated"])
def test_stale_joint_states_stop_base_and_arm_and_nothing_starts_on_them(relayed, relay, fault):
    sent = relayed.pulling()
    relay.joints = fault
    result = sent.result()
    assert result.error_code == Result.DEVICE_FAILED and "joint_states has no news" in result.error_msg
    assert relayed.stopped_short()
    if fault == "repeated":
        relayed.reset()
        assert relayed.execute(relayed.pull()).result().error_code == Result.DEVICE_FAILED and relayed.never_moved()


def test_a_missing_transform_stops_base_and_arm_and_nothing_starts_without_it(relayed, relay):
    sent = relayed.pulling()
    relay.localised = False
    assert "no transform from site to odom" in sent.result().error_msg and relayed.stopped_short()
    relayed.reset()
    assert "no transform" in relayed.execute(relayed.pull()).result().error_msg and relayed.never_moved()


def test_nothing_moves_on_a_stale_frame(relayed):
    run = relayed.pursue(confirm=False).result().run
    assert run.outcome == "failed" and "only stale frames" in run.reason and relayed.never_moved()


def test_a_dry_run_shows_a_plan_and_sends_nothing(watched):
    graph = watched.graph
    watched.start("executor", "execute_plan", dry_run=True)
    watched.reset()
    shown = graph.listen(MarkerArray, "markers/path")
    assert "nothing was sent" in watched.pursue(dry_run=True).result().run.reason
    until(lambda: captions(shown), "the plan on show")
    assert len(shown[-1].markers) > 2 and captions(shown)[0].startswith("Dry run: ")
    assert "dry run" in watched.execute(watched.pull()).result().error_msg and watched.never_moved()
