"""Replay a bag through `feasibility_gate`. No node that can command a robot is started."""

from launch import LaunchDescription

from eafg.config import VLM_OPTIONS
from eafg.nodes.launching import Launcher, described
from eafg.nodes.parameters import REPLAY, REPLAYED_DETECTOR, RUN, TIMEOUTS
from eafg_ros.graph.parameters import Parameter

_GATE = Parameter(
    "gate",
    "auto",
    "The gate that judges again: auto for the recorded one, paper or module:Class.",
    ("auto", "paper"),
    own=True,
)
_MODEL = Parameter("model", "", "A model to ask again. By default, the recorded answers.")


def generate_launch_description() -> LaunchDescription:
    of_the_model = (RUN[name] for name in ("cookbook", *VLM_OPTIONS))
    return described((*REPLAY, _GATE, REPLAYED_DETECTOR, _MODEL, *of_the_model, *TIMEOUTS), _nodes)


def _nodes(launcher: Launcher) -> list[object]:
    given = launcher.given
    answers = "" if given.get("model") else given.get("bag", "")
    return [
        launcher.node(
            "replayer", simulated=False, last=given.get("exit_when_done", True), detector=given.get("detector", "")
        ),
        launcher.node("feasibility_gate", simulated=False, gate=given.get("gate", _GATE.default), answers_from=answers),
        *launcher.rviz(simulated=False),
    ]
