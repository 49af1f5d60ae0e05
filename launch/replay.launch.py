"""Replay a bag through `feasibility_gate`. No node that can command a robot is started."""

from launch import LaunchDescription

from eafg.nodes.launching import Launcher, described
from eafg.nodes.parameters import MODEL, PATIENCE, REPLAY
from eafg_ros.graph.parameters import Parameter

_GATE = Parameter("gate", "auto", "The gate that judges again. auto is the recorded one.", ("auto", "paper"))
_MODEL = Parameter("model", "", "offline, openai:ID or gemini:ID, to ask again. By default, the recorded answers.")


def generate_launch_description() -> LaunchDescription:
    return described((*REPLAY, _GATE, _MODEL, *MODEL[1:], *PATIENCE), _nodes)


def _nodes(launcher: Launcher) -> list[object]:
    given = launcher.given
    answers = "" if given.get("model") else given.get("bag", "")
    return [
        launcher.node("replayer", simulated=False, last=given.get("exit_when_done", True)),
        launcher.node("feasibility_gate", simulated=False, gate=given.get("gate", _GATE.default), answers_from=answers),
        *launcher.rviz(simulated=False),
    ]
