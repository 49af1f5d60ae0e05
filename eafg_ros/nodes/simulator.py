"""The `simulator` node: a simulated robot behind the interfaces that its file names, and `get_truth` for scoring."""

import math
import time
from collections.abc import Callable, Mapping
from concurrent.futures import Executor
from functools import partial
from typing import Any

import numpy as np
from control_msgs.action import FollowJointTrajectory
from eafg_msgs.msg import ObjectBounds
from eafg_msgs.srv import GetTruth
from nav2_msgs.action import NavigateToPose
from nav2_msgs.msg import SpeedLimit
from std_srvs.srv import Trigger

from eafg_core.errors import EafgError
from eafg_core.ports import Robot
from eafg_core.world.interfaces import VelocityInterface
from eafg_core.world.plans import Trajectory
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array
from eafg_ros.conversions.basics import decode_seconds
from eafg_ros.drivers.actuators import GRIPPERS
from eafg_ros.drivers.velocity_base import VELOCITIES
from eafg_ros.graph.host import Host, end_goal
from eafg_ros.graph.standard_messages import planar
from eafg_ros.graph.watchdog import Watchdog
from eafg_ros.simulator.body import Body
from eafg_ros.simulator.commands import positions_of, trajectory_of
from eafg_ros.simulator.controllers import Controllers, Motion
from eafg_ros.simulator.loopback_nav import LoopbackNav
from eafg_ros.simulator.sensors import Sensors

_ARRIVED = 0.01
_STREAM = 0.25
"""Wall seconds between the frames of a camera that has no trigger."""
_KEEP_RESULTS = 10
"""Seconds. Every status message lists all the goals that are kept, and a run sends hundreds."""
_Result = FollowJointTrajectory.Result


class SimulatorNode:
    """`restart` makes a fresh simulation, and `truth` gives its facts, collisions, contacts and objects' bounds.

    Only `thread` may touch the simulation.
    """

    def __init__(
        self,
        host: Host,
        description: RobotDescription,
        restart: Callable[[], Robot],
        truth: Callable[[], tuple[list[str], int, list[str], Mapping[str, Array]]],
        body: Body,
        navigation: LoopbackNav,
        thread: Executor,
        rate: float,
        *,
        millimetres: bool,
    ) -> None:
        self._host, self._description, self._restart, self._truth = host, description, restart, truth
        self._body, self._navigation, self._thread, self._used = body, navigation, thread, False
        self._robot = thread.submit(restart).result()
        body.place(self._robot)
        self._sensors, self._watchdog = Sensors(host, description, navigation, millimetres=millimetres), Watchdog(host)
        self._controllers = Controllers(description, lambda: self._robot, body, thread, self._sensors.motion)
        self._newest: dict[str, Any] = {}
        """The goal of each action, which ends the one before it."""
        self._speed, self._next_frame = 1.0, 0.0
        host.every(1 / rate, self._tick)
        self._names = names = description.spec.interfaces
        wheels = names.wheels or VelocityInterface()
        host.node.create_subscription(VELOCITIES[wheels.type], wheels.topic, self._steer, 1)
        for name, joints in description.controllers().items():
            host.offer_action(FollowJointTrajectory, name, partial(self._follow, name, joints), _KEEP_RESULTS)
        host.offer_action(GRIPPERS[names.gripper.type], names.gripper.action, self._grip, _KEEP_RESULTS)
        if names.navigation:
            host.offer_action(NavigateToPose, names.navigation.action, self._navigate, _KEEP_RESULTS)
            host.node.create_subscription(SpeedLimit, names.navigation.speed_limit, self._limit, 10)
        if names.camera.trigger:
            host.offer_service(Trigger, names.camera.trigger, self._capture)
        host.offer_service(Trigger, "reset_simulation", self._reset)
        host.offer_service(GetTruth, "get_truth", self._judge)

    async def _follow(self, controller: str, joints: tuple[str, ...], goal: Any) -> Any:
        message = goal.request.trajectory
        if unknown := [joint for joint in message.joint_names if joint not in joints]:
            goal.abort()
            return _Result(error_code=_Result.INVALID_JOINTS, error_string=f"unknown joints: {', '.join(unknown)}")
        try:
            if goal.request.multi_dof_trajectory.points:
                raise EafgError("only the joints of `trajectory` are followed")
            plan = partial(trajectory_of, message, self._description)
            whole = await self._move(controller, goal, plan, decode_seconds(message.header.stamp))
        except EafgError as error:
            goal.abort()
            return _Result(error_code=_Result.INVALID_GOAL, error_string=str(error))
        now = positions_of(self._description, self._body.state())
        ends = zip(message.joint_names, message.points[-1].positions, strict=True)
        short = [name for name, end in ends if abs(now[name] - end) > _ARRIVED]
        end_goal(goal, succeeded=whole and not short, cancelled=True)
        if short:
            why = "blocked" if whole else "stopped"
            return _Result(error_code=_Result.GOAL_TOLERANCE_VIOLATED, error_string=f"{why}: {', '.join(short)}")
        return _Result()

    async def _navigate(self, goal: Any) -> Any:
        pose, plans = goal.request.pose, list[Trajectory]()

        def plan(state: RobotState) -> Trajectory:
            if pose.header.frame_id != self._names.map_frame:
                raise EafgError(f"the goal must be in the frame {self._names.map_frame}")
            wanted = planar(pose.pose.position, pose.pose.orientation)
            plans.append(self._navigation.navigation(state.base, wanted, self._speed))
            return plans[0]

        try:
            whole = await self._move("navigation", goal, plan)
        except EafgError as error:
            goal.abort()
            return NavigateToPose.Result(error_msg=str(error))
        path = plans[0].base
        arrived = whole and path is not None and math.dist(self._body.state().base, path[-1]) <= _ARRIVED
        end_goal(goal, succeeded=arrived, cancelled=True)
        return NavigateToPose.Result(error_msg="" if arrived else "blocked" if whole else "stopped")

    def _limit(self, message: Any) -> None:
        share = message.speed_limit / (100 if message.percentage else self._description.spec.base.speed)
        self._speed = share if 0 < share < 1 else 1.0

    async def _grip(self, goal: Any) -> Any:
        """The position is that of the gripper's joint, as for ros2_control."""
        description, command, kind = self._description, goal.request.command, self._names.gripper.type
        gripper, parallel = description.spec.gripper, kind == "ParallelGripperCommand"
        wanted = next(iter(command.position), math.nan) if parallel else command.position
        (closed, opened), stopped = gripper.positions, self._take_over("gripper", goal)
        width = gripper.width * min(max((wanted - closed) / (opened - closed), 0.0), 1.0)

        def grip() -> None:
            self._body.move(self._robot, lambda: self._robot.grip(width), stopped)

        if whole := math.isfinite(wanted):
            await self._work(grip, self._thread)
            whole = not stopped()
        position = float(description.finger_position(self._body.state().width))
        reached = abs(position - wanted) <= _ARRIVED
        end_goal(goal, succeeded=whole, cancelled=True)
        result = GRIPPERS[kind].Result(stalled=whole and not reached, reached_goal=reached)
        if parallel:
            result.state.name, result.state.position = [gripper.joint], [position]
        else:
            result.position = position
        return result

    async def _move(self, action: str, goal: Any, plan: Callable[[RobotState], Trajectory], start: float = 0) -> bool:
        """Whether nothing cut the motion short."""
        motion = Motion(plan, self._take_over(action, goal), start)
        self._controllers.add(motion)
        await self._work(motion.over.result)
        return not motion.stopped()

    def _take_over(self, action: str, goal: Any) -> Callable[[], bool]:
        """The test of whether this goal is to stop."""
        self._newest[action], self._used = goal, True
        return lambda: self._newest[action] is not goal or self._host.closing.is_set() or goal.is_cancel_requested

    async def _work(self, work: Callable[[], None], pool: Executor | None = None) -> None:
        self._watchdog.report("moving")
        try:
            await self._host.in_thread(work, pool)
        finally:
            self._watchdog.report("moving" if self._host.jobs else "idle")
        self._sensors.joints(self._body.state())

    def _steer(self, message: Any) -> None:
        twist = getattr(message, "twist", message)
        velocity = np.array([twist.linear.x, twist.linear.y, twist.angular.z])
        if np.isfinite(velocity).all() and not self._host.closing.is_set():
            self._used = True
            self._controllers.steer(velocity)

    def _tick(self) -> None:
        self._sensors.everything(self._body.state(), stepping=self._body.clock.is_held)
        idle = not (self._host.jobs or self._controllers.busy)
        if not self._names.camera.trigger and idle and self._sensors.is_watched and time.monotonic() > self._next_frame:
            self._next_frame = math.inf
            self._thread.submit(self._take_frame)

    def _take_frame(self) -> None:
        self._used, stamp = True, self._body.clock.now()
        self._sensors.frame(self._robot.capture(), stamp)
        self._next_frame = time.monotonic() + _STREAM

    async def _capture(self, request: Any, response: Any) -> Any:
        await self._host.in_thread(self._take_frame, self._thread)
        self._sensors.everything(self._body.state())
        response.success = True
        return response

    async def _reset(self, request: Any, response: Any) -> Any:
        def reset() -> None:
            self._robot = self._restart()
            self._navigation.reset()
            self._body.place(self._robot)

        if self._used:
            self._newest, self._used = dict.fromkeys(self._newest), False
            await self._host.in_thread(reset, self._thread)
            self._sensors.everything(self._body.state())
        response.success = True
        return response

    async def _judge(self, request: Any, response: Any) -> Any:
        truth = response.truth
        truth.facts, truth.collisions, truth.contacts, bounds = await self._host.in_thread(self._truth, self._thread)
        response.objects = [ObjectBounds(name=name, low=low, high=high) for name, (low, high) in bounds.items()]
        return response
