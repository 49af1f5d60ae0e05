"""The `Robot` port on the standard interfaces of a robot's drivers."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from control_msgs.action import FollowJointTrajectory, GripperCommand
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from eafg_core.errors import Cancelled, DeviceError, InputError
from eafg_core.perception.frame import Frame
from eafg_core.world.plans import Trajectory
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array
from eafg_ros.clients.camera import Camera
from eafg_ros.clients.readings import Reading, Readings
from eafg_ros.graph.calls import Action, Goal, Heed
from eafg_ros.graph.presence import Presence, Watch
from eafg_ros.graph.standard import duration, header

_DRIVERS = "simulator, or the robot's driver"
_LEAD = 0.3
"""Seconds from now at which several controllers start together."""
_OVERDUE = 10.0
"""Seconds on the robot's clock, beyond twice a motion's own time, after which it is given up."""
_STOPPING = 2.0
"""Wall seconds for a controller to confirm a stop."""
_SAME = 1e-9
_Result = FollowJointTrajectory.Result


@dataclass(frozen=True)
class Drivers:
    """What a robot's drivers are called, and how its camera works."""

    controllers: Mapping[str, Sequence[str]]
    """The joints of each `FollowJointTrajectory` action."""
    gripper: str
    base_joints: Sequence[str]
    odometry_frame: str
    triggered: bool
    labelled: bool


class RosRobot:
    def __init__(self, presence: Presence, description: RobotDescription, drivers: Drivers) -> None:
        self._host, self._description, self._drivers = presence.host, description, drivers
        owned = [joint for joints in drivers.controllers.values() for joint in joints]
        if len(drivers.base_joints) != 3:
            raise InputError("the base needs three joints: x, y and heading")
        if wrong := [name for name in (*drivers.base_joints, *description.driven) if owned.count(name) != 1]:
            raise InputError(f"exactly one controller must have the joint {wrong[0]}")
        self._readings = Readings(presence, description, drivers.base_joints, drivers.odometry_frame)
        self._camera = Camera(presence, triggered=drivers.triggered, labelled=drivers.labelled)
        self._controllers = {
            name: Action(presence, FollowJointTrajectory, name, _DRIVERS) for name in drivers.controllers
        }
        self._gripper = Action(presence, GripperCommand, drivers.gripper, _DRIVERS)
        self._watch = Watch(())
        self._goals: list[Goal] = []
        self._stopped_at: float | None = None

    def connect(self, timeout: float, heed: Heed) -> None:
        """Wait for the drivers. From here on, the loss of one is a `DeviceError`."""
        deadline = time.monotonic() + timeout
        servers = [*self._controllers.values(), self._gripper, self._camera.trigger]
        watch = Watch(server.peer for server in servers if server)
        watch.gather(timeout, heed)
        while lack := self._readings.lack():
            heed()
            if time.monotonic() > deadline:
                raise DeviceError(lack)
            time.sleep(0.05)
        self._watch = watch

    def state(self) -> RobotState:
        self._check()
        return self._readings.state()

    def follow(self, trajectory: Trajectory) -> None:
        columns = dict(zip(trajectory.joints, trajectory.positions.T, strict=True))
        if trajectory.base is not None:
            columns |= dict(zip(self._drivers.base_joints, self._readings.in_odometry(trajectory.base).T, strict=True))
        before, seconds = self._readings.latest, float(trajectory.times[-1])
        shares = {name: joints for name, joints in self._drivers.controllers.items() if columns.keys() & joints}
        start = before.stamp + _LEAD if len(shares) > 1 else 0.0
        goals = []
        for name, joints in shares.items():
            # Most controllers take no goal that leaves out one of their joints.
            rows = np.column_stack(
                [columns.get(j, np.full(len(trajectory.times), before.positions[j])) for j in joints]
            )
            goals.append((self._controllers[name], _goal(joints, rows, trajectory.times, start)))
        for (action, _), result in zip(goals, self._run(goals, seconds), strict=True):
            if result.error_code in (_Result.INVALID_GOAL, _Result.INVALID_JOINTS, _Result.OLD_HEADER_TIMESTAMP):
                raise DeviceError(f"{action.peer} refused a trajectory: {result.error_string}")
        self._settle({name: column[-1] for name, column in columns.items()}, before.stamp + seconds)

    def drive(self, path: Array) -> None:
        self.follow(Trajectory((), np.empty((len(path), 0)), self._description.drive_times(path), path))

    def grip(self, width: float) -> None:
        gripper, goal = self._description.spec.gripper, GripperCommand.Goal()
        goal.command.position = float(self._description.finger_position(width))
        (result,) = self._run([(self._gripper, goal)], gripper.width / gripper.speed)
        self._settle({gripper.joint: result.position}, 0.0)

    def capture(self) -> Frame:
        state = self.state()
        return self._camera.capture(state, self._description.camera_pose(state), self._check)

    def stop(self) -> None:
        self._stopped_at = self._stopped_at or time.monotonic()
        for goal in self._goals:
            goal.cancel()

    def _run(self, goals: Sequence[tuple[Action, Any]], seconds: float) -> list[Any]:
        """The results. A controller that fails stops the others."""
        overdue = self._readings.latest.stamp + 2 * seconds + _OVERDUE

        def heed() -> None:
            self._check()
            if self._readings.latest.stamp > overdue or any(goal.failed for goal in self._goals):
                self.stop()
            if self._stopped_at and time.monotonic() - self._stopped_at > _STOPPING:
                raise DeviceError(f"{goals[0][0].peer} did not confirm a stop")

        self._stopped_at = None
        self._goals = [action.send(goal) for action, goal in goals]
        try:
            return [goal.result(heed) for goal in self._goals]
        except BaseException:
            self.stop()
            raise

    def _settle(self, ends: Mapping[str, float], due: float) -> None:
        def is_final(reading: Reading) -> bool:
            return reading.stamp >= due - 1e-6 and all(abs(reading.positions[j] - at) < _SAME for j, at in ends.items())

        self._readings.settle(is_final, self._check)

    def _check(self) -> None:
        if self._host.closing.is_set():
            raise Cancelled("the executor is shutting down")
        self._watch.check()
        if lack := self._readings.lack():
            # A driver that has died is the likelier cause, and the more useful to name.
            time.sleep(1.0)
            self._watch.check()
            raise DeviceError(lack)


def _goal(joints: Sequence[str], rows: Array, times: Array, start: float) -> Any:
    # Controllers refuse times that do not rise. Of waypoints at one time, the last is kept.
    kept = np.append(np.diff(np.round(times, 9)) > 0, True)
    points = [
        JointTrajectoryPoint(positions=row, time_from_start=duration(seconds))
        for row, seconds in zip(rows[kept].tolist(), times[kept].tolist(), strict=True)
    ]
    trajectory = JointTrajectory(header=header(start), joint_names=list(joints), points=points)
    return FollowJointTrajectory.Goal(trajectory=trajectory)
