"""Wires the `executor` node to a robot's drivers."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from eafg_core.errors import InputError
from eafg_core.execution.executor import StepExecutor
from eafg_core.world.robot import RobotDescription, load_robot
from eafg_ros.clients.robot import Drivers, RosRobot
from eafg_ros.graph.host import Host
from eafg_ros.graph.presence import Presence
from eafg_ros.nodes.executor import ExecutorNode


@contextmanager
def wired(host: Host, values: Mapping[str, Any]) -> Iterator[None]:
    description, presence = load_robot(values["robot"]), Presence(host, values["silence_timeout"])
    drivers = Drivers(
        _controllers(values, description),
        values["gripper"],
        values["base_joints"],
        values["odom_frame"],
        values["camera_triggered"],
        values["camera_labelled"],
    )
    robot = RosRobot(presence, description, drivers)
    ExecutorNode(
        presence,
        lambda cancelled: StepExecutor(robot, description, cancelled=cancelled),
        lambda heed: robot.connect(values["start_timeout"], heed),
        description,
    )
    yield


def _controllers(values: Mapping[str, Any], description: RobotDescription) -> dict[str, list[str]]:
    names, joints = values["controllers"], [entry.split() for entry in values["controller_joints"]]
    if len(names) != len(joints):
        raise InputError("controller_joints needs one entry for each of controllers")
    rest = [name for name in (*values["base_joints"], *description.driven) if not any(name in own for own in joints)]
    return {name: own or rest for name, own in zip(names, joints, strict=True)}
