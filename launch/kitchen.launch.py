"""The whole graph. `ros2 launch eafg kitchen.launch.py --show-args` lists the arguments."""

from launch import LaunchDescription

from eafg.nodes.launching import Launcher, described
from eafg.nodes.parameters import ACTIONS, DETECTOR, EPISODE, GATE, MODEL, PATIENCE, ROBOT, SCENE, SIMULATION, SOLVER


def generate_launch_description() -> LaunchDescription:
    return described((*EPISODE, *SCENE, ROBOT, GATE, DETECTOR, ACTIONS, SOLVER, *SIMULATION, *MODEL, *PATIENCE), _nodes)


def _nodes(launcher: Launcher) -> list[object]:
    given = launcher.given
    simulated = given.get("sim") != "none"
    return [
        launcher.node("evidence_planner", simulated=simulated, last=given.get("exit_when_done", False)),
        launcher.node("feasibility_gate", simulated=simulated),
        launcher.node("tamp_server", simulated=simulated),
        launcher.node("executor", simulated=simulated),
        *([launcher.node("simulator", simulated=False)] if simulated else []),
        *launcher.rviz(simulated=simulated),
    ]
