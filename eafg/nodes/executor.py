"""Wires the `executor` node to a robot's drivers."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from typing import Any

import numpy as np

from eafg_core.errors import InputError
from eafg_core.execution.executor import StepExecutor
from eafg_core.ports import Arm
from eafg_core.world.robot import RobotDescription, load_robot
from eafg_ros.clients.robot import Care, RosRobot
from eafg_ros.graph.host import Host
from eafg_ros.graph.presence import Presence
from eafg_ros.moveit import chosen_arm
from eafg_ros.nodes.executor import ExecutorNode
from eafg_sim.scenes.scene import Scene, load_scene


@contextmanager
def wired(host: Host, values: Mapping[str, Any]) -> Iterator[None]:
    description, presence = load_robot(values["robot"]), Presence(host, values["silence_timeout"])
    scene = load_scene(values["scene"], values["seed"])
    robot = RosRobot(presence, description, scene.map, np.array(scene.pose), _care(values, description, scene))
    with _arm(values, presence, robot, description) as arm:
        ExecutorNode(
            presence,
            lambda cancelled: StepExecutor(robot, description, arm(cancelled), cancelled=cancelled),
            lambda heed: robot.connect(values["start_timeout"], heed),
            robot.locate,
            description,
            scene.map,
            dry_run=values["dry_run"],
        )
        yield


def _arm(
    values: Mapping[str, Any], presence: Presence, robot: RosRobot, description: RobotDescription
) -> AbstractContextManager[Callable[[Callable[[], bool]], Arm | None]]:
    # A configuration that is named must not be passed over in silence.
    asked = "moveit" if values["arm"] == "auto" and values["moveit_config"] else values["arm"]
    if chosen_arm(asked) == "direct":
        return nullcontext(lambda cancelled: None)
    from eafg_ros.moveit.node import moveit_arm

    return moveit_arm(presence, robot, description, values["moveit_config"])


def _care(values: Mapping[str, Any], description: RobotDescription, scene: Scene) -> Care:
    real, detector = values["sim"] == "none", values["detector"]
    if detector == "labels" and not description.spec.interfaces.camera.labels:
        raise InputError("the robot's file names no interfaces.camera.labels: use the detector markers or vlm")
    labelled = detector not in ("markers", "vlm") and (real or scene.faults.labels)
    # A simulator's readings pause whenever the machine is busy, and so does its robot.
    stale = values["stale_timeout"] if real else max(values["stale_timeout"], values["silence_timeout"])
    return Care(values["speed"], stale, dated=real, locates=values["locate"], labelled=labelled)
