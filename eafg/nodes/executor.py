"""Wires the `executor` node to a robot's drivers."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np

from eafg.assemble import Assembly
from eafg.nodes.parameters import config_of
from eafg.plugins.components import SEGMENTERS
from eafg_core.errors import InputError
from eafg_core.execution.localized_robot import LocalizedRobot
from eafg_core.ports import Arm
from eafg_ros.drivers.robot import RosRobot
from eafg_ros.drivers.state_monitor import StateMonitor
from eafg_ros.graph.host import Host
from eafg_ros.graph.watchdog import Watchdog
from eafg_ros.moveit import chosen_arm
from eafg_ros.nodes.executor import ExecutorNode


@contextmanager
def wired(host: Host, values: Mapping[str, Any]) -> Iterator[None]:
    assembly, watchdog = Assembly(config_of(values)), Watchdog(host, values["silence_timeout"])
    description, scene = assembly.robot, assembly.scene
    real, detector = values["sim"] == "none", values["detector"]
    if detector == "labels" and not description.spec.interfaces.camera.labels:
        raise InputError("the robot's file names no interfaces.camera.labels: use the detector markers, open or vlm")
    labelled = detector not in ("markers", *SEGMENTERS) and (real or scene.faults.labels)
    # A simulator's readings pause whenever the machine is busy, and so does its robot.
    stale = values["stale_timeout"] if real else max(values["stale_timeout"], values["silence_timeout"])
    readings = StateMonitor(watchdog, description, stale, dated=real)
    drivers = RosRobot(watchdog, description, readings, values["speed"], labelled=labelled)
    robot = LocalizedRobot(drivers, description, scene.map, np.array(scene.pose), fiducials=values["locate"])
    drivers.when_idle(robot.update)
    with _arm(values, watchdog, robot) as arm:
        ExecutorNode(
            watchdog,
            lambda cancelled: assembly.executor(robot, cancelled, arm(cancelled)),
            robot,
            start_timeout=values["start_timeout"],
            dry_run=values["dry_run"],
        )
        yield


def _arm(
    values: Mapping[str, Any], watchdog: Watchdog, robot: LocalizedRobot
) -> AbstractContextManager[Callable[[Callable[[], bool]], Arm | None]]:
    # A configuration that is named must not be passed over in silence.
    asked = "moveit" if values["arm"] == "auto" and values["moveit_config"] else values["arm"]
    if chosen_arm(asked) == "direct":
        return nullcontext(lambda cancelled: None)
    from eafg_ros.moveit.arm import moveit_arm

    return moveit_arm(watchdog, robot, values["moveit_config"])
