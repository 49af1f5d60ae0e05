"""MoveIt's arm in the executor's node."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from moveit_msgs.srv import GetPlanningScene

from eafg_core.errors import DeviceError, InputError
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_ros.drivers.robot import RosRobot
from eafg_ros.drivers.soft_stop import Brakes
from eafg_ros.graph.calls import CancelCheck, Service
from eafg_ros.graph.watchdog import Watchdog
from eafg_ros.moveit.arm import MoveItArm
from eafg_ros.moveit.configuration import Controller, parameters_of
from eafg_ros.moveit.move_group_scene import COMPONENTS, SERVICE, foreign_of
from eafg_ros.moveit.protocol import Foreign, Start

_ANSWERING = 10.0
"""Seconds for a move_group to give its scene."""


@contextmanager
def moveit_arm(
    watchdog: Watchdog, drivers: RosRobot, robot: RobotDescription, package: str
) -> Iterator[Callable[[Callable[[], bool]], MoveItArm]]:
    """Start MoveIt. What is yielded gives the port, from a test for a cancel."""
    host, (action, joints) = watchdog.host, drivers.arm_controller
    parameters = parameters_of(robot, package, Controller(host.node.resolve_topic_name(action), joints))
    graph = _Graph(watchdog, drivers, robot)
    try:
        arm = MoveItArm(drivers, robot, graph, Start(parameters, host.node.get_namespace()))
    except DeviceError as error:
        raise InputError(f"MoveIt did not start with {package or 'the bundled configuration'}. {error}") from error
    host.log(f"MoveIt drives the arm, with {package or 'the bundled configuration'}")
    try:
        yield arm.heeding
    finally:
        arm.close()


class _Graph:
    def __init__(self, watchdog: Watchdog, drivers: RosRobot, robot: RobotDescription) -> None:
        self._host, self._drivers, self._robot = watchdog.host, drivers, robot
        self._service = Service(watchdog, GetPlanningScene, SERVICE, "move_group")
        self._brakes, self._met = Brakes(watchdog.host, robot), False

    def foreign(self, state: RobotState, check_cancel: CancelCheck) -> Foreign | None:
        peer, deadline = self._service.peer, time.monotonic() + _ANSWERING
        met, self._met = self._met, peer.is_alive()
        if met != self._met:
            self.log(f"respecting the obstacles of {peer}" if self._met else f"{peer} is gone, with its obstacles")
        if not self._met:
            return None

        def wait() -> None:
            check_cancel()
            if time.monotonic() > deadline:
                raise DeviceError(f"{peer} did not give its scene, so the arm stays still")

        request = GetPlanningScene.Request()
        request.components.components = COMPONENTS
        scene = self._service.call(request, wait).scene
        return foreign_of(scene, self._robot.link_poses(state) | self._drivers.frames(), self._robot.root)

    def brake(self) -> None:
        self._host.soon(self._brakes.apply)

    def log(self, line: str) -> None:
        self._host.log(line)
