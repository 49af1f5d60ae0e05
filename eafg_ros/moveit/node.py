"""What MoveIt's arm needs of the executor's node: a move_group's scene, the brakes and the log."""

import time

import numpy as np
from moveit_msgs.srv import GetPlanningScene

from eafg_core.errors import DeviceError
from eafg_core.execution.localized_robot import LocalizedRobot
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_ros.conversions.topics import SCENE_FRAME
from eafg_ros.drivers.soft_stop import Brakes
from eafg_ros.graph.calls import CancelCheck, Service
from eafg_ros.graph.watchdog import Watchdog
from eafg_ros.moveit.move_group_scene import COMPONENTS, SERVICE, foreign_of
from eafg_ros.moveit.protocol import Foreign

_ANSWERING = 10.0
"""Seconds for a move_group to give its scene."""


class Graph:
    def __init__(self, watchdog: Watchdog, drivers: LocalizedRobot, robot: RobotDescription) -> None:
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
        frames = self._robot.link_poses(state) | {SCENE_FRAME: np.eye(4)} | self._drivers.frames()
        return foreign_of(scene, frames, self._robot.root)

    def brake(self) -> None:
        """Cancel whatever the robot's controllers are doing."""
        self._host.soon(self._brakes.apply)

    def log(self, line: str) -> None:
        self._host.log(line)
