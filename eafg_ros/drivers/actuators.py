"""Clients of the trajectory controllers, the gripper, Nav2 and cmd_vel, with one speed scale and one stop."""

import threading
import time
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

import numpy as np
from control_msgs.action import FollowJointTrajectory, GripperCommand, ParallelGripperCommand
from nav2_msgs.action import NavigateToPose
from nav2_msgs.msg import SpeedLimit
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from eafg_core.errors import DeviceError
from eafg_core.execution.path_tracking import PathTracker, progress, timed
from eafg_core.execution.se2 import lifted
from eafg_core.world.plans import Trajectory
from eafg_core.world.robot import RobotDescription
from eafg_core.world.transforms import Array
from eafg_ros.drivers.state_monitor import Reading, StateMonitor
from eafg_ros.drivers.velocity_base import Progress, VelocityBase
from eafg_ros.graph import standard_messages
from eafg_ros.graph.calls import Action, CancelCheck, Goal
from eafg_ros.graph.watchdog import Watchdog

GRIPPERS = {"GripperCommand": GripperCommand, "ParallelGripperCommand": ParallelGripperCommand}
_DRIVERS = "simulator, or the robot's driver"
_LEAD = 0.3
"""Seconds from now at which several controllers start together."""
_OVERDUE = 10.0
"""Seconds, beyond twice a motion's own time, after which it is given up."""
_NAVIGATING = 60.0
"""Seconds that Nav2 may take for its recoveries."""
_STOPPING = 2.0
"""Wall seconds for a controller to confirm a stop."""
_SAME, _STILL = 1e-9, 0.0005
_Result = FollowJointTrajectory.Result


class ActiveGoal(Protocol):
    """A goal that has been sent."""

    over: threading.Event
    failed: bool

    def cancel(self) -> None: ...

    def result(self, check_cancel: CancelCheck) -> Any: ...


Via = Callable[[Any], ActiveGoal]
"""Takes the arm's `FollowJointTrajectory` goal in place of its controller."""


class Actuators:
    """All poses are in the odometry frame. `check` raises when nothing may move, and is polled throughout."""

    def __init__(
        self, watchdog: Watchdog, robot: RobotDescription, readings: StateMonitor, speed: float, check: CancelCheck
    ) -> None:
        self._robot, self._readings, self._speed, self._check = robot, readings, speed, check
        self._names, self._shares, self._host = robot.spec.interfaces, robot.controllers(), watchdog.host
        self._controllers = {name: Action(watchdog, FollowJointTrajectory, name, _DRIVERS) for name in self._shares}
        self._gripper = Action(watchdog, GRIPPERS[self._names.gripper.type], self._names.gripper.action, _DRIVERS)
        self.actions = [*self._controllers.values(), self._gripper]
        self.wheels = VelocityBase(self._host, robot) if self._names.wheels else None
        if navigation := self._names.navigation:
            self._navigator = Action(watchdog, NavigateToPose, navigation.action, "simulator, or Nav2")
            self._speed_limit = self._host.publisher(SpeedLimit, navigation.speed_limit, 10)
            self.actions.append(self._navigator)
        self._goals: list[ActiveGoal] = []
        self._stopped_at: float | None = None
        self._check_cancel: CancelCheck = lambda: None

    @property
    def stopped(self) -> bool:
        """Whether a stop has come since `release`. Until then, nothing more is sent."""
        return self._stopped_at is not None

    def lack(self) -> str:
        """What would not get our messages, if anything."""
        if self._names.navigation and self._speed < 1 and not self._speed_limit.get_subscription_count():
            return f"nothing takes a SpeedLimit on {self._speed_limit.topic_name}, so Nav2 cannot be slowed down"
        return self.wheels.lack() if self.wheels else ""

    def release(self, check_cancel: CancelCheck = lambda: None) -> None:
        """Take commands again. `check_cancel` may end them, until the next release."""
        self._stopped_at, self._check_cancel = None, check_cancel

    def stop(self) -> None:
        self._stopped_at = self._stopped_at or time.monotonic()
        for goal in self._goals:
            goal.cancel()
        if self.wheels:
            self.wheels.stop()

    def follow(self, trajectory: Trajectory, via: Via | None = None) -> None:
        times, before = trajectory.times / self._speed, self._readings.latest
        columns, tracker = dict(zip(trajectory.joints, trajectory.positions.T, strict=True)), None
        if trajectory.base is not None and self.wheels:
            tracker = PathTracker(self._robot.spec.base, min(1.0, 1.25 * self._speed), trajectory.base, times)
        elif trajectory.base is not None:
            columns |= dict(zip(self._names.base_joints, trajectory.base.T, strict=True))
        shares = {name: joints for name, joints in self._shares.items() if columns.keys() & joints}
        start = before.stamp + _LEAD if len(shares) + bool(tracker) > 1 else 0.0
        goals = []
        for name, joints in shares.items():
            # Most controllers take no goal that leaves out one of their joints.
            rows = np.column_stack([columns.get(j, np.full(len(times), before.positions[j])) for j in joints])
            send = via if via and self._robot.spec.arm.joints[0] in joints else self._controllers[name].send
            goals.append((send, _goal(joints, rows, times, start)))
        pacing = self._pacing(trajectory, times, start) if columns else None
        results = self._run(goals, float(times[-1]), tracker, pacing)
        for name, result in zip(shares, results, strict=False):
            if result.error_code in (_Result.INVALID_GOAL, _Result.INVALID_JOINTS, _Result.OLD_HEADER_TIMESTAMP):
                raise DeviceError(f"{self._controllers[name].peer} refused a trajectory: {result.error_string}")
        self._settle({name: column[-1] for name, column in columns.items()}, before.stamp + float(times[-1]))

    def drive(self, path: Array) -> None:
        """Drive along rows (x, y, heading), exactly."""
        if (wheels := self._names.wheels) is None:
            self.follow(Trajectory((), np.empty((len(path), 0)), self._robot.drive_times(path), path))
            return
        rows, times = timed(path, self._robot.spec.base, wheels.acceleration / self._speed)
        tracker = PathTracker(self._robot.spec.base, self._speed, rows, times / self._speed)
        self._run([], tracker.duration, tracker)
        self._come_to_rest()

    def navigate(self, pose: Array, seconds: float) -> None:
        """Have Nav2 take the base to about a pose of the map, which is so far off at the speed limits."""
        goal = NavigateToPose.Goal()
        goal.pose.header.frame_id, goal.pose.pose = self._names.map_frame, standard_messages.pose(lifted(pose))
        self._check()
        self._speed_limit.publish(SpeedLimit(percentage=True, speed_limit=100 * self._speed))
        self._run([(self._navigator.send, goal)], seconds / self._speed + _NAVIGATING)
        self._come_to_rest()
        # The limit is lifted only once the base is known to stand. To Nav2, 0 is none.
        self._speed_limit.publish(SpeedLimit(percentage=True, speed_limit=0.0))

    def grip(self, width: float) -> None:
        gripper, names = self._robot.spec.gripper, self._names.gripper
        goal, position = GRIPPERS[names.type].Goal(), float(self._robot.finger_position(width))
        if parallel := names.type == "ParallelGripperCommand":
            goal.command.name, goal.command.position = [gripper.joint], [position]
            goal.command.effort = [names.effort] if names.effort else []
        else:
            goal.command.position, goal.command.max_effort = position, names.effort
        for result in self._run([(self._gripper.send, goal)], gripper.width / gripper.speed):
            ends = result.state.position[:1] if parallel else [result.position]
            self._settle({gripper.joint: ends[0] if len(ends) else np.inf}, 0.0)

    def _run(
        self,
        goals: Sequence[tuple[Via, Any]],
        seconds: float,
        tracker: PathTracker | None = None,
        pacing: Progress | None = None,
    ) -> list[Any]:
        """The results, or none if a stop came first. Whatever fails stops the rest."""
        overdue, began = self._readings.latest.stamp + 2 * seconds + _OVERDUE, time.monotonic()

        def check_cancel() -> None:
            self._check()
            # A simulator's clock may race, so the wall's has a say too.
            late = self._readings.latest.stamp > overdue and time.monotonic() - began > _OVERDUE
            if self.stopped or late or any(goal.failed for goal in self._goals):
                self.stop()
            if self._stopped_at and time.monotonic() - self._stopped_at > _STOPPING + self._readings.timeout:
                raise DeviceError("a controller did not confirm a stop")

        self._check()
        if self.stopped:
            return []
        try:
            self._goals = []
            for send, goal in goals:
                self._goals.append(send(goal))
            if tracker and self.wheels:
                while not (
                    self.stopped or all(goal.handle is not None for goal in self._goals if isinstance(goal, Goal))
                ):
                    check_cancel()
                    time.sleep(0.005)
                if not self.wheels.track(tracker, self._readings, check_cancel, pacing) and not self.stopped:
                    self._host.log("the base has strayed from its path, so the robot stops")
                    self.stop()
            results = [goal.result(check_cancel) for goal in self._goals]
        except BaseException:
            self.stop()
            raise
        for goal, result in zip(self._goals, results, strict=True):
            if goal.failed:
                self.stop()
                if why := getattr(result, "error_string", "") or getattr(result, "error_msg", ""):
                    self._host.log(f"a driver has given up its goal: {why}")
        return results

    def _pacing(self, trajectory: Trajectory, times: Array, start: float) -> Progress:
        """The base keeps step with the joints, however late their controller is."""
        begun = False

        def reached(expected: float, stamp: float) -> float:
            nonlocal begun
            if not begun:
                begun, expected = stamp >= start, stamp - start
            if all(goal.over.is_set() for goal in self._goals):
                return expected
            joints = self._readings.latest
            measured, age = np.array([joints.positions[name] for name in trajectory.joints]), stamp - joints.stamp
            return progress(times, trajectory.positions, measured, expected - age) + age

        return reached

    def _come_to_rest(self) -> None:
        """A base rolls on after its last command."""
        base = self._readings.base
        until = base.stamp + _STOPPING
        while base.stamp < until:
            before, base = base, self._readings.base_after(base.stamp + 0.045, self._check)
            if np.abs(base.pose - before.pose).max() < _STILL:
                return

    def _settle(self, ends: Mapping[str, float], due: float) -> None:
        def is_final(reading: Reading) -> bool:
            return reading.stamp >= due - 1e-6 and all(abs(reading.positions[j] - at) < _SAME for j, at in ends.items())

        self._readings.settle(is_final, self._check)


def _goal(joints: Sequence[str], rows: Array, times: Array, start: float) -> Any:
    # Controllers refuse times that do not rise. Of waypoints at one time, the last is kept.
    kept = np.append(np.diff(np.round(times, 9)) > 0, True)
    points = [
        JointTrajectoryPoint(positions=row, time_from_start=standard_messages.duration(seconds))
        for row, seconds in zip(rows[kept].tolist(), times[kept].tolist(), strict=True)
    ]
    trajectory = JointTrajectory(header=standard_messages.header(start), joint_names=list(joints), points=points)
    return FollowJointTrajectory.Goal(trajectory=trajectory)
