"""Every node's parameters: the options of `RunConfig`, and those that only ROS has. Launch arguments mirror them."""

import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from eafg.config import MODEL_SETTINGS, OPTIONS, RunConfig, keywords_of
from eafg_core.errors import InputError
from eafg_core.option import Option
from eafg_core.reasoning.model_settings import ModelSettings
from eafg_ros.graph.parameters import AUTO_SWITCH, Parameter


def _parameter(each: Option) -> Parameter:
    """ROS has no null, so an option that is unset is empty text, `auto`, or a number under its least."""
    name, text = each.alias or each.name, f"{each.help[0].upper()}{each.help[1:]}."
    if each.secret:
        text += " Any node can read it, so put no key in it."
    if each.kind is list:
        return Parameter(name, "", f"{text} Each as {each.metavar}, with commas between them.")
    if each.kind is dict or (each.kind is str and each.default is None):
        return Parameter(name, "", text, ("", *each.choices) if each.choices else (), own=each.plugin)
    if each.default is not None:
        return Parameter(name, each.default, text, each.choices, each.least, each.plugin, each.most)
    if each.kind is bool:
        return Parameter(name, "auto", f"{text} auto is true in the audited loop only.", AUTO_SWITCH)
    unset = each.kind(each.least - 1)
    return Parameter(name, unset, f"{text} {unset:g} leaves it unset.")


def _value(each: Option, value: Any) -> Any:
    """The option's value for its parameter's."""
    if each.kind is list:
        return tuple(name.strip() for name in value.split(",") if name.strip())
    if each.kind is dict:
        try:
            return json.loads(value or "{}")
        except (ValueError, RecursionError) as error:
            raise InputError(f"{each.alias or each.name} is not JSON: {error}") from None
    if each.default is not None:
        return value
    if each.kind is bool:
        return {"true": True, "false": False}.get(value)
    unset = value < each.least if each.kind is float else value == _parameter(each).default
    return None if unset else value


def config_of(values: Mapping[str, Any]) -> RunConfig:
    """From a node's parameters. The options that it does not read keep their defaults."""
    from eafg_core.reasoning.vlm import public_url  # loads NumPy, which a launch file must not

    for name in ("base_url", "detector_url"):
        if (url := values.get(name)) and public_url(url) != url:
            raise InputError(
                f"{name} must be a plain http or https address. Any node can read a parameter, so put a key in "
                "EAFG_API_KEY, and an address that holds one in OPENAI_BASE_URL or GOOGLE_GEMINI_BASE_URL"
            )
    read = {name: _value(OPTIONS[name], values[each.name]) for name, each in RUN.items() if each.name in values}
    config = RunConfig(**keywords_of(read))
    return replace(config, model_settings=None) if config.model_settings == ModelSettings() else config


RUN = {name: _parameter(each) for name, each in OPTIONS.items()}
"""By option, its parameter."""
RUN["detector"] = replace(RUN["detector"], hardware="markers")
RUN["sim"] = replace(
    RUN["sim"], description="The simulator, or none for a real robot.", choices=(*RUN["sim"].choices, "none")
)
RUN["out"] = replace(
    RUN["out"],
    description="The first run's folder, new or empty; later runs add -2, -3. By default, new ones in ./runs.",
)
_SERVED_GATE = replace(
    RUN["gate"],
    description="audited, paper or module:Class. auto is audited for a request with requirements, else paper. off "
    "serves nothing.",
    choices=(*RUN["gate"].choices, "auto"),
)
GOALS = (
    Parameter("goal", "", "A goal to pursue at once, such as 'make chicken soup'. When empty, wait for achieve_goal."),
    Parameter("exit_when_done", False, "End the process once `goal` is over, with the exit status of `eafg run`."),
    Parameter("reset", True, "Put the simulated scene back as it began before each goal."),
)
CLOCK = (
    Parameter("real_time_factor", 0.0, "The most that motion may outrun real time. 0 is no limit.", least=0),
    Parameter(
        "publish_rate", 10.0, "Ticks of the clock and joint states a wall second. More load every node.", least=4
    ),
)
TIMEOUTS = (
    Parameter("start_timeout", 30.0, "Seconds that a goal waits for a node that has not started.", least=0),
    Parameter("silence_timeout", 4.0, "Seconds without a heartbeat after which a node counts as dead.", least=1),
)
HARDWARE = Parameter("hardware", False, "Take the defaults for a real robot, as `sim` none does, in the simulator too.")
CONFIRM = Parameter("confirm", False, "Wait for the service confirm_plan before each plan.", hardware=True)
DRY_RUN = Parameter("dry_run", False, "Look, plan and show the first plan, but send the robot no command.")
LOCATE = Parameter("locate", False, "Refine the scene's pose by the reference markers on its fixtures.", hardware=True)
SAFETY = (
    Parameter("speed", 1.0, "The share of the planned speeds to move at.", least=0.01, most=1, hardware=0.25),
    Parameter("stale_timeout", 0.5, "Seconds after which a real robot's joint state or odometry is stale.", least=0.05),
)
ARM = (
    Parameter(
        "arm", "auto", "What moves the arm. auto is moveit where moveit_py is installed.", ("auto", "moveit", "direct")
    ),
    Parameter("moveit_config", "", "A MoveIt configuration package, or its folder, in place of the bundled one."),
)
LOCALIZATION_ERRORS = (
    Parameter("map_error", 0.0, "Metres by which the simulated localisation is off.", least=0, most=0.3, hardware=0.05),
    Parameter("drift", 0.0, "The share by which simulated odometry overrates.", least=0, most=0.1, hardware=0.002),
)
REPLAY = (
    Parameter("bag", "", "A run's folder, or a bag."),
    Parameter("run", 0, "Which of a bag's runs, from 1. 0 is for a bag with only one.", least=0),
    Parameter("exit_when_done", True, "End the process after the replay, with the exit status of `eafg replay`."),
)
REPLAYED_DETECTOR = Parameter("detector", "", "The detector that reads the frames again. By default, the run's.")
ANSWERS = Parameter("answers_from", "", "A bag whose recorded answers stand in for the model, in a replay.")


def _read_by(component: str) -> list[Parameter]:
    return [RUN[name] for name, each in OPTIONS.items() if component in each.read_by]


# The loop's node needs every option that it records.
_OF_THE_LOOP = [RUN[name] for name, each in OPTIONS.items() if each.recorded or not each.read_by]
_OF_THE_GATE = [_SERVED_GATE if each is RUN["gate"] else each for each in _read_by("gate")]
PARAMETERS = {
    "evidence_planner": (*_OF_THE_LOOP, *GOALS, *TIMEOUTS, HARDWARE, CONFIRM, DRY_RUN),
    "feasibility_gate": (*_OF_THE_GATE, *(RUN[name] for name in MODEL_SETTINGS), ANSWERS, REPLAY[1]),
    "tamp_server": (*_read_by("planner"),),
    "executor": (*_read_by("executor"), *TIMEOUTS, HARDWARE, DRY_RUN, LOCATE, *SAFETY, *ARM),
    "simulator": (*_read_by("simulator"), *CLOCK, HARDWARE, LOCATE, *LOCALIZATION_ERRORS),
    "replayer": (*REPLAY, REPLAYED_DETECTOR, *TIMEOUTS),
}
