"""The `simulator` node: a simulated robot behind the interfaces of a real one, and `get_truth` for scoring."""

import math
import time
from collections.abc import Callable
from concurrent.futures import Executor
from typing import Any

from control_msgs.action import FollowJointTrajectory, GripperCommand
from eafg_msgs.srv import GetTruth
from geometry_msgs.msg import Twist
from std_srvs.srv import Trigger

from eafg_core.errors import EafgError
from eafg_core.ports import Robot
from eafg_core.world.robot import RobotDescription
from eafg_ros.convert.basics import decode_seconds
from eafg_ros.graph.host import Host, end_goal
from eafg_ros.graph.presence import Presence
from eafg_ros.graph.standard import BASE_JOINTS
from eafg_ros.simulator.body import Body
from eafg_ros.simulator.commands import step_of, trajectory_of, unknown_joints
from eafg_ros.simulator.sensors import Sensors

_VELOCITY_LIFE = 0.5
_ARRIVED = 0.01
_KEEP_RESULTS = 10
"""Seconds. Every status message lists all the goals that are kept, and a run sends hundreds."""
_Result = FollowJointTrajectory.Result


class SimulatorNode:
    """`restart` makes a fresh simulation, and `truth` gives its facts and its count of collisions.

    Only `thread` may touch the simulation.
    """

    def __init__(
        self,
        host: Host,
        description: RobotDescription,
        restart: Callable[[], Robot],
        truth: Callable[[], tuple[list[str], int]],
        body: Body,
        thread: Executor,
        rate: float,
    ) -> None:
        self._host, self._description, self._restart, self._truth = host, description, restart, truth
        self._body, self._thread, self._used = body, thread, False
        self._robot = thread.submit(restart).result()
        body.place(self._robot)
        self._sensors, self._presence = Sensors(host, description), Presence(host)
        self._newest: dict[str, Any] = {}
        """The goal of each controller, which ends the one before it."""
        self._velocity, self._velocity_heard, self._stepped = Twist(), -math.inf, time.monotonic()
        host.every(1 / rate, self._tick)
        host.node.create_subscription(Twist, "cmd_vel", self._steer, 1)
        host.offer_action(FollowJointTrajectory, "body_controller/follow_joint_trajectory", self._follow, _KEEP_RESULTS)
        host.offer_action(GripperCommand, "gripper_controller/gripper_cmd", self._grip, _KEEP_RESULTS)
        host.offer_service(Trigger, "camera/trigger", self._capture)
        host.offer_service(Trigger, "reset_simulation", self._reset)
        host.offer_service(GetTruth, "get_truth", self._judge)

    async def _follow(self, goal: Any) -> Any:
        message = goal.request.trajectory
        if unknown := unknown_joints(message, self._description):
            goal.abort()
            return _Result(error_code=_Result.INVALID_JOINTS, error_string=f"unknown joints: {', '.join(unknown)}")
        try:
            if goal.request.multi_dof_trajectory.points:
                raise EafgError(f"the base is moved by its joints {', '.join(BASE_JOINTS)}")
            trajectory_of(message, self._body.state())
            self._body.clock.reach(decode_seconds(message.header.stamp))
            whole = await self._move(
                "body", goal, lambda: self._robot.follow(trajectory_of(message, self._robot.state()))
            )
        except EafgError as error:
            goal.abort()
            return _Result(error_code=_Result.INVALID_GOAL, error_string=str(error))
        state = self._body.state()
        now = dict(zip(BASE_JOINTS, state.base, strict=True)) | dict(state.joints)
        ends = zip(message.joint_names, message.points[-1].positions, strict=True)
        short = [name for name, end in ends if abs(now[name] - end) > _ARRIVED]
        end_goal(goal, succeeded=whole and not short, cancelled=True)
        if short:
            why = "blocked" if whole else "stopped"
            return _Result(error_code=_Result.GOAL_TOLERANCE_VIOLATED, error_string=f"{why}: {', '.join(short)}")
        return _Result()

    async def _grip(self, goal: Any) -> Any:
        """The position is that of the gripper's joint, as for ros2_control."""
        description, wanted = self._description, goal.request.command.position
        (closed, opened), widest = description.spec.gripper.positions, description.spec.gripper.width
        width = widest * min(max((wanted - closed) / (opened - closed), 0.0), 1.0)
        whole = math.isfinite(wanted) and await self._move("gripper", goal, lambda: self._robot.grip(width))
        position = float(description.finger_position(self._body.state().width))
        reached = abs(position - wanted) <= _ARRIVED
        end_goal(goal, succeeded=whole, cancelled=True)
        return GripperCommand.Result(position=position, stalled=whole and not reached, reached_goal=reached)

    async def _move(self, controller: str, goal: Any, command: Callable[[], None]) -> bool:
        """Whether nothing cut the motion short."""
        self._newest[controller], self._used = goal, True

        def stopped() -> bool:
            return self._newest[controller] is not goal or self._host.closing.is_set() or goal.is_cancel_requested

        self._presence.report("moving")
        try:
            await self._host.in_thread(lambda: self._body.move(self._robot, command, stopped), self._thread)
        finally:
            self._presence.report("moving" if self._host.jobs else "idle")
        self._sensors.joints(self._body.state())
        return not stopped()

    def _steer(self, twist: Any) -> None:
        if math.isfinite(twist.linear.x + twist.linear.y + twist.angular.z):
            self._velocity, self._velocity_heard = twist, time.monotonic()

    def _tick(self) -> None:
        self._sensors.everything(self._body.state())
        self._roll()

    def _roll(self) -> None:
        """Velocity commands move the base in real time, while no trajectory does."""
        now, twist = time.monotonic(), self._velocity
        seconds, self._stepped = min(now - self._stepped, _VELOCITY_LIFE), now
        if self._host.jobs or now - self._velocity_heard > _VELOCITY_LIFE:
            return

        def step() -> None:
            robot = self._robot
            robot.follow(step_of(twist, seconds, robot.state(), self._description))
            self._body.place(robot)

        self._used = True
        self._thread.submit(step)

    async def _capture(self, request: Any, response: Any) -> Any:
        def capture() -> None:
            self._sensors.frame(self._robot.capture(), self._body.clock.now())

        self._used = True
        await self._host.in_thread(capture, self._thread)
        self._sensors.everything(self._body.state())
        response.success = True
        return response

    async def _reset(self, request: Any, response: Any) -> Any:
        def reset() -> None:
            self._robot = self._restart()
            self._body.place(self._robot)

        if self._used:
            self._newest, self._used = dict.fromkeys(self._newest), False
            await self._host.in_thread(reset, self._thread)
            self._sensors.everything(self._body.state())
        response.success = True
        return response

    async def _judge(self, request: Any, response: Any) -> Any:
        response.truth.facts, response.truth.collisions = await self._host.in_thread(self._truth, self._thread)
        return response
