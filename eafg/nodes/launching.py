"""What the launch files share: arguments that mirror the nodes' parameters, and nodes that take them."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ament_index_python.packages import get_package_share_directory
from launch import LaunchDescription
from launch.actions import DeclareLaunchArgument, OpaqueFunction, Shutdown
from launch_ros.actions import Node
from launch_ros.parameter_descriptions import ParameterValue

from eafg.nodes.parameters import HARDWARE, PARAMETERS
from eafg_ros.graph.parameters import AUTO_SWITCH, Parameter

_BAD_INPUT = 2
_NODES = ("evidence_planner", "feasibility_gate", "tamp_server", "executor", "simulator")
# The gate's further parameters are for a replay.
GRAPH = tuple(
    dict.fromkeys(
        each for name in _NODES if name != "feasibility_gate" for each in PARAMETERS[name] if each != HARDWARE
    )
)
"""The arguments of a launch of the five nodes."""
_OWN = (
    Parameter("namespace", "", "The namespace of every node, with its own clock and tf."),
    Parameter("params_file", "", "A parameter file. It overrides config/eafg.yaml, and arguments override it."),
    Parameter("use_sim_time", False, "With sim none, follow the /clock of a simulator of your own."),
    Parameter("rviz", False, "Start RViz with the bundled layout."),
)


class Launcher:
    """Only the arguments that were given become parameters, so that the others come from the files."""

    def __init__(self, given: Mapping[str, Any]) -> None:
        self.given = given
        self._config = Path(get_package_share_directory("eafg")) / "config"
        if given.get("params_file") and not Path(given["params_file"]).is_file():
            raise RuntimeError(f"there is no parameter file {given['params_file']}")

    def node(self, name: str, *, simulated: bool, last: bool = False, **values: Any) -> Any:
        """Bad parameters end the launch, and so does the exit of the `last` node. Other deaths fail only a goal."""
        own = {parameter.name for parameter in PARAMETERS[name]}
        values = {key: value for key, value in (*self.given.items(), *values.items()) if key in own}
        files = [str(self._config / "eafg.yaml"), *filter(None, [self.given.get("params_file")])]
        # Without a type, launch would read a goal such as "soup: hot" as YAML.
        typed = {key: ParameterValue(value, value_type=type(value)) for key, value in values.items()}

        def ended(event: Any, context: Any) -> list[Any]:
            over = (last or event.returncode == _BAD_INPUT) and not context.is_shutdown
            return [Shutdown(reason=f"{name} has ended")] if over else []

        return self._node("eafg", name, simulated, [*files, *filter(None, [typed])], on_exit=ended, output="screen")

    def graph(self, **values: Any) -> list[Any]:
        """The five nodes, or four on a real robot, and RViz if it is wanted."""
        simulated = {**self.given, **values}.get("sim") != "none"
        last = self.given.get("exit_when_done", False)
        return [
            self.node(_NODES[0], simulated=simulated, last=last, **values),
            *(self.node(name, simulated=simulated, **values) for name in _NODES[1:-1]),
            *([self.node(_NODES[-1], simulated=False, **values)] if simulated else []),
            *self.rviz(simulated=simulated),
        ]

    def rviz(self, *, simulated: bool) -> list[Any]:
        if not self.given.get("rviz"):
            return []
        return [self._node("rviz2", "rviz2", simulated, [], arguments=["-d", str(self._config / "eafg.rviz")])]

    def _node(self, package: str, name: str, simulated: bool, parameters: list[Any], **more: Any) -> Any:
        own_clock = self.given.get("use_sim_time", False) and name != "simulator"
        return Node(
            package=package,
            executable=name,
            namespace=self.given.get("namespace") or None,
            parameters=[*parameters, {"use_sim_time": simulated or own_clock}],
            remappings=[("/clock", "clock"), ("/tf", "tf"), ("/tf_static", "tf_static")],
            **more,
        )


def described(parameters: Sequence[Parameter], nodes: Callable[[Launcher], list[Any]], *, graph: bool = True) -> Any:
    """A launch description with an argument for each parameter, and for a `graph` of our nodes a few more."""
    parameters, given = (*parameters, *(_OWN if graph else ())), dict[str, Any]()

    def read(context: Any) -> None:
        texts = context.launch_configurations
        given.update({each.name: each.parsed(texts[each.name]) for each in parameters if each.name in texts})

    return LaunchDescription(
        [
            OpaqueFunction(function=read),
            *map(_argument, parameters),
            OpaqueFunction(function=lambda context: nodes(Launcher(given))),
        ]
    )


def _argument(parameter: Parameter) -> Any:
    default, choices = str(parameter.default), [] if parameter.own else list(parameter.choices)
    if isinstance(parameter.default, bool):
        default, choices = default.lower(), ["true", "false", "True", "False"]
    elif parameter.choices == AUTO_SWITCH:
        choices += ["True", "False"]
    return DeclareLaunchArgument(
        parameter.name, default_value=default, description=parameter.description, choices=choices or None
    )
