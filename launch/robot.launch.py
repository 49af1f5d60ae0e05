"""The graph on a real robot: slowed down, and with each plan to be confirmed. See docs/robot.md.

With `sim:=pybullet` the simulator stands in for the robot, behind the interfaces that its file names.
"""

from dataclasses import replace

from launch import LaunchDescription

from eafg.nodes.launching import GRAPH, Launcher, described
from eafg.nodes.parameters import RUN


def generate_launch_description() -> LaunchDescription:
    parameters = (replace(each, default="none") if each is RUN["sim"] else each.for_hardware() for each in GRAPH)
    return described(tuple(parameters), _nodes)


def _nodes(launcher: Launcher) -> list[object]:
    return launcher.graph(sim=launcher.given.get("sim", "none"), hardware=True)
