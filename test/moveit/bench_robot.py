"""A PR2's drivers whose faults the tests set, under a real executor and a real MoveIt."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np
from control_msgs.action import FollowJointTrajectory, GripperCommand
from eafg_msgs.action import ExecutePlan
from geometry_msgs.msg import Twist
from nav_msgs.msg import Odometry
from rclpy.action import ActionServer, CancelResponse
from rclpy.callback_groups import ReentrantCallbackGroup
from rclpy.task import Future
from ros_graph import until
from sensor_msgs.msg import JointState

from eafg_core.world.literals import literal
from eafg_core.world.plans import Follow, Plan, Step, Trajectory
from eafg_core.world.robot import load_robot
from eafg_core.world.transforms import upright
from eafg_ros.conversions.basics import decode_seconds
from eafg_ros.conversions.message_builder import build
from eafg_ros.conversions.requests import encode_execution_goal
from eafg_ros.graph.standard_messages import pose

PR2 = load_robot("pr2")
ARM, ACTION = PR2.spec.arm.joints, "arm_controller/follow_joint_trajectory"
BASE = (2.0, -2.0, 0.5)
START = np.array([0.1, 0.0, 0.0, -0.5, 4.0, -0.5, -7.0])
"""Stretched out ahead, with the endless joints beyond half a turn."""
END = START + np.array([1.4, 0.0, 0.0, 0.0, 0.5, 0.0, 0.0])
ROBOT_FILE = f"""
extends: pr2
interfaces:
  controllers:
    trunk_controller/follow_joint_trajectory: [torso_lift_joint, head_pan_joint, head_tilt_joint]
    {ACTION}: []
  velocity: {{topic: cmd_vel}}
  map_frame: odom
  camera: {{color: image}}
"""
_TICK = 0.05


def state_at(arm):
    rest = PR2.at_rest(BASE)
    return replace(rest, joints={**rest.joints, **dict(zip(ARM, arm, strict=True))})


def tool_at(arm):
    return PR2.tool_pose(state_at(arm))[:3, 3]


def sweep(*, constrained=False, seconds=2.0, end=END, base=None):
    motion = Trajectory(ARM, np.array([START, end]), np.array([0.0, seconds]), base)
    return Step(literal("move", "arm"), Follow(motion, constrained))


class Bench:
    """Its time goes in ticks, so a busy machine changes nothing but the wait."""

    def __init__(self, graph, **parameters):
        self.graph, node = graph, graph.node
        self._group, self._ticks = ReentrantCallbackGroup(), 0
        self.reset()
        self.serve()
        ActionServer(node, FollowJointTrajectory, "trunk_controller/follow_joint_trajectory", lambda goal: None)
        ActionServer(node, GripperCommand, "gripper_controller/gripper_cmd", lambda goal: None)
        node.create_subscription(Twist, "cmd_vel", self._steer, 1)
        self._joints = node.create_publisher(JointState, "joint_states", 1)
        self._odometry = node.create_publisher(Odometry, "odom", 1)
        node.create_timer(_TICK, self._tick)
        (graph.folder / "robot.yaml").write_text(ROBOT_FILE)
        self._parameters = {"robot": "robot.yaml", "arm": "moveit", "detector": "markers", **parameters}

    def reset(self, fault="", pace=1.0):
        """`fault` is aborts (half way), lies (success, at once) or freezes. `pace` is of the trajectory's time."""
        self.fault, self.pace, self.arm, self.base = fault, pace, START, np.array(BASE)
        self.trail, self.cancels, self._running, self._velocity = [], 0, None, np.zeros(3)

    def serve(self):
        self.server = ActionServer(
            self.graph.node,
            FollowJointTrajectory,
            ACTION,
            self._follow,
            callback_group=self._group,
            cancel_callback=lambda goal: CancelResponse.ACCEPT,
        )

    def die(self):
        """The controller goes without a word, and the joint states go on."""
        self._running = None
        self.graph.ask(lambda: self.graph.node.executor.create_task(self.server.destroy))

    def send(self, step, known=None):
        executor = self.graph.processes.get("executor")
        self.graph.start("executor", use_sim_time=False, **self._parameters)
        if self.graph.processes["executor"] is not executor:
            self.graph.forget("execute_plan")
        # The executor must have heard where the robot has been put.
        ticks = self._ticks
        until(lambda: self._ticks > ticks + 10, "joint states")
        goal = build(ExecutePlan.Goal, encode_execution_goal(Plan((step,)), known))
        return self.graph.send(ExecutePlan, "execute_plan", goal)

    def run(self, step, known=None):
        return self.send(step, known).result()

    def await_motion(self):
        until(lambda: len(self.trail) > 5, "the arm to move")

    def is_stopped_short(self):
        until(lambda: self._running is None, "the controller to stop")
        return self.cancels == 1 and START[0] < self.arm[0] < END[0]

    def moveit_pid(self):
        threads = Path(f"/proc/{self.graph.processes['executor'].pid}/task")
        (child,) = [pid for path in threads.glob("*/children") for pid in path.read_text().split()]
        return int(child)

    async def _follow(self, goal):
        message, over = goal.request.trajectory, Future()
        rows = np.array([point.positions for point in message.points])[:, [message.joint_names.index(j) for j in ARM]]
        times = np.array([decode_seconds(point.time_from_start) for point in message.points])
        self._seconds, self._running = 0.0, (goal, times, rows, over)
        code = await over
        (goal.canceled if goal.is_cancel_requested else goal.abort if code else goal.succeed)()
        return FollowJointTrajectory.Result(error_code=code)

    def _advance(self, goal, times, rows, over):
        if self.fault not in ("lies", "freezes") and not goal.is_cancel_requested:
            self._seconds += self.pace * _TICK
            self.arm = np.array([np.interp(self._seconds, times, column) for column in rows.T])
            self.trail.append((self.arm, self.base))
        aborted = self.fault == "aborts" and self._seconds > times[-1] / 2
        if aborted or goal.is_cancel_requested or self.fault == "lies" or self._seconds >= times[-1]:
            self.cancels += goal.is_cancel_requested
            self._running = None
            over.set_result(FollowJointTrajectory.Result.PATH_TOLERANCE_VIOLATED if aborted else 0)

    def _steer(self, twist):
        self._velocity = np.array([twist.linear.x, twist.linear.y, twist.angular.z])

    def _tick(self):
        self._ticks += 1
        (forward, left, turn), heading = self._velocity * _TICK, self.base[2]
        cos, sin = math.cos(heading), math.sin(heading)
        self.base = self.base + np.array([cos * forward - sin * left, sin * forward + cos * left, turn])
        if running := self._running:
            self._advance(*running)
        positions = PR2.positions(state_at(self.arm.tolist()))
        joints, odometry = JointState(name=list(positions), position=[*map(float, positions.values())]), Odometry()
        joints.header.stamp.sec, joints.header.stamp.nanosec = divmod(round(self._ticks * _TICK * 1e9), 10**9)
        odometry.header.stamp, odometry.pose.pose = joints.header.stamp, pose(upright(*self.base[:2], 0, self.base[2]))
        self._joints.publish(joints)
        self._odometry.publish(odometry)
