"""The whole graph. `ros2 launch eafg kitchen.launch.py --show-args` lists the arguments."""

from launch import LaunchDescription

from eafg.nodes.launching import GRAPH, Launcher, described


def generate_launch_description() -> LaunchDescription:
    return described(GRAPH, Launcher.graph)
