"""Replay a bag through `feasibility_gate`. No node that can command a robot is started."""

from launch import LaunchDescription

from eafg.nodes.launching import Launcher, described
from eafg.nodes.parameters import MODEL, PATIENCE, REPLAY
from eafg_ros.graph.parameters import Parameter

_GATE = Parameter("gate", "auto", "The gate that judges again. auto is the recorded one.", ("auto", "paper"))


def generate_launch_description() -> LaunchDescription:
    return described((*REPLAY, _GATE, *MODEL, *PATIENCE), _nodes)


def _nodes(launcher: Launcher) -> list[object]:
    given = launcher.given
    return [
        launcher.node("replayer", simulated=False, last=given.get("exit_when_done", True)),
        launcher.node("feasibility_gate", simulated=False, gate=given.get("gate", _GATE.default)),
        *launcher.rviz(simulated=False),
    ]
