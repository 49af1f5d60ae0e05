"""MoveIt's arm in the executor's node."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from moveit_msgs.srv import GetPlanningScene

from eafg_core.errors import DeviceError, InputError
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_ros.clients.robot import RosRobot
from eafg_ros.clients.stopping import Brakes
from eafg_ros.graph.calls import Heed, Service
from eafg_ros.graph.presence import Presence
from eafg_ros.moveit.arm import MoveItArm
from eafg_ros.moveit.configuration import Controller, parameters_of
from eafg_ros.moveit.foreign import COMPONENTS, SERVICE, foreign_of
from eafg_ros.moveit.protocol import Foreign, Start

_ANSWERING = 10.0
"""Seconds for a move_group to give its scene."""


@contextmanager
def moveit_arm(
    presence: Presence, drivers: RosRobot, robot: RobotDescription, package: str
) -> Iterator[Callable[[Callable[[], bool]], MoveItArm]]:
    """Start MoveIt. What is yielded gives the port, from a test for a cancel."""
    host, (action, joints) = presence.host, drivers.arm_controller
    parameters = parameters_of(robot, package, Controller(host.node.resolve_topic_name(action), joints))
    graph = _Graph(presence, drivers, robot)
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
    def __init__(self, presence: Presence, drivers: RosRobot, robot: RobotDescription) -> None:
        self._host, self._drivers, self._robot = presence.host, drivers, robot
        self._service = Service(presence, GetPlanningScene, SERVICE, "move_group")
        self._brakes, self._met = Brakes(presence.host, robot), False

    def foreign(self, state: RobotState, heed: Heed) -> Foreign | None:
        peer, deadline = self._service.peer, time.monotonic() + _ANSWERING
        met, self._met = self._met, peer.is_alive()
        if met != self._met:
            self.log(f"respecting the obstacles of {peer}" if self._met else f"{peer} is gone, with its obstacles")
        if not self._met:
            return None

        def wait() -> None:
            heed()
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
