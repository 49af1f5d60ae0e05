"""Your own robot in an exported kitchen, on the Gazebo that comes with ROS. See docs/gazebo.md.

It starts none of our nodes: follow it with `robot.launch.py use_sim_time:=true`.
"""

import math
import shlex
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from ament_index_python.packages import PackageNotFoundError, get_package_share_directory
from launch import LaunchDescription
from launch.actions import IncludeLaunchDescription
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from eafg.nodes.launching import Launcher, described
from eafg_core.world.urdf import read_xml
from eafg_ros.graph.parameters import Parameter

_ARGUMENTS = (
    Parameter("world", "", "The world.sdf that `eafg scene export` wrote."),
    Parameter("urdf", "", "The robot's URDF or xacro, with its gz_ros2_control plugin and its camera."),
    Parameter("controllers", "", "The controllers to start, with commas between them."),
    Parameter("x", 0.0, "Where the robot starts, in metres."),
    Parameter("y", 0.0, "Likewise."),
    Parameter("heading", 0.0, "The way that it faces, in degrees."),
    Parameter("bridge", "", "A ros_gz_bridge file, in place of config/gazebo_bridge.yaml."),
    Parameter("gui", False, "Watch in Gazebo's window."),
)
_NEEDED = ("ros_gz_sim", "ros_gz_bridge", "gz_ros2_control", "robot_state_publisher", "controller_manager")


def generate_launch_description() -> LaunchDescription:
    return described(_ARGUMENTS, _nodes, graph=False)


def _nodes(launcher: Launcher) -> list[Any]:
    given = {each.name: each.default for each in _ARGUMENTS} | dict(launcher.given)
    bridge = given["bridge"] or Path(get_package_share_directory("eafg")) / "config" / "gazebo_bridge.yaml"
    for name, path in (("world", given["world"]), ("urdf", given["urdf"]), ("bridge", bridge)):
        if not Path(path).is_file():
            raise RuntimeError(f"{name}:= must name a file, and {str(path)!r} is none")
    try:
        shares = {package: Path(get_package_share_directory(package)) for package in _NEEDED}
    except PackageNotFoundError as error:
        packages = " ".join(f"ros-jazzy-{package.replace('_', '-')}" for package in _NEEDED)
        raise RuntimeError(f"a ROS package is missing: sudo apt install {packages}") from error
    # That launch file hands these to a shell.
    server = shlex.join(["-r", *([] if given["gui"] else ["-s", "--headless-rendering"]), str(given["world"])])
    robot = ParameterValue(ElementTree.tostring(read_xml(Path(given["urdf"])), encoding="unicode"), value_type=str)
    start = {"x": given["x"], "y": given["y"], "Y": math.radians(given["heading"])}
    controllers = ["joint_state_broadcaster", *filter(None, map(str.strip, given["controllers"].split(",")))]
    return [
        IncludeLaunchDescription(
            str(shares["ros_gz_sim"] / "launch" / "gz_sim.launch.py"),
            launch_arguments=[("gz_args", server), ("on_exit_shutdown", "true")],
        ),
        _node("robot_state_publisher", "robot_state_publisher", {"robot_description": robot}),
        _node("ros_gz_sim", "create", {"topic": "robot_description", "name": "robot", **start}),
        _node("ros_gz_bridge", "parameter_bridge", {"config_file": str(bridge)}),
        _node("controller_manager", "spawner", {}, *dict.fromkeys(controllers), "--controller-manager-timeout", "60"),
    ]


def _node(package: str, executable: str, values: dict[str, Any], *arguments: str) -> Node:
    parameters = [{**values, "use_sim_time": True}]
    return Node(package=package, executable=executable, parameters=parameters, arguments=arguments, output="screen")
