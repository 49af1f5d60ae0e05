"""`RunConfig`: every option of a run, with its default and its help.

The flags, the keywords of `eafg.run`, a suite's `options`, the ROS parameters, the launch arguments and a result's
`options` are all derived from it. A new option is one field: here, in `LoopOptions` if the episode loop reads it, or in
`ModelSettings`. Only the standard library may be loaded, since `--help` and the launch files import this module.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from eafg.plugins.loader import Part
from eafg_core.executive.loop_options import LoopOptions
from eafg_core.option import EVERY_COMPONENT, option, options_of
from eafg_core.reasoning.model_settings import ModelSettings

if TYPE_CHECKING:
    from eafg.actions import Action
    from eafg_core.gate.port import Gate
    from eafg_core.ports import Detector
    from eafg_core.reasoning.port import Reasoner


@dataclass(frozen=True, kw_only=True)
class RunConfig(LoopOptions):
    scene: str | Path = option(
        "kitchen", "a bundled scene or a scene file", metavar="NAME|FILE", read_by=EVERY_COMPONENT
    )
    robot: str | Path = option("pr2", "a bundled robot or a robot file", metavar="NAME|FILE", read_by=EVERY_COMPONENT)
    model: Part["Reasoner"] = option(
        "offline", "offline (rules, not a VLM), openai:ID, gemini:ID or module:Class", plugin=True, read_by=("gate",)
    )
    gate: Part["Gate"] = option(
        "audited",
        "audited, paper, off (the paper's baseline) or module:Class",
        choices=("audited", "paper", "off"),
        plugin=True,
        read_by=("gate",),
    )
    detector: Part["Detector"] = option(
        "labels",
        "labels (a simulator's), markers, open (any object, by colour and depth), vlm or module:Class",
        choices=("labels", "markers", "open", "vlm"),
        plugin=True,
        read_by=("executor", "simulator"),
    )
    segmentation_model: str | Path | None = option(
        None, "for the detector open: SAM 2.1, by its name on the hub or a folder", metavar="NAME|DIR"
    )
    naming_model: str | Path | None = option(
        None, "for the detector open: SigLIP 2, by its name on the hub or a folder", metavar="NAME|DIR"
    )
    detector_model: str | None = option(
        None,
        "for the detector vlm: openai:ID or gemini:ID, if it is not the run's model",
        metavar="MODEL",
        read_by=("gate",),  # which would else refuse the settings that are meant for this model
    )
    detector_url: str | None = option(
        None, "that model's server, if it is not at the base URL", metavar="URL", secret=True
    )
    actions: Sequence[Part["Action"]] = option(
        (), "actions of your own", metavar="module:Class", read_by=("planner", "simulator")
    )
    cookbook: str | Path | None = option(
        None, "a file with recipes of your own, for the offline model", metavar="FILE", read_by=("gate",)
    )
    sim: str = option("pybullet", "the simulator", choices=("pybullet", "gazebo"), read_by=("executor", "simulator"))
    solver: str = option(
        "builtin",
        "our PDDLStream solver, or upstream's from $PDDLSTREAM_PATH",
        choices=("builtin", "pddlstream"),
        read_by=("planner",),
    )
    out: str | Path | None = option(
        None, "the run's folder, new or empty (default: a new one under ./runs)", metavar="DIR", recorded=False
    )
    gui: bool = option(False, "watch in the simulator's window", read_by=("simulator",), recorded=False)
    base_url: str | None = option(
        None, "the model's server, such as http://localhost:8000/v1", metavar="URL", secret=True, read_by=("gate",)
    )
    prompts: str | Path | None = option(
        None, "a folder of prompts to use in place of the bundled ones", metavar="DIR", read_by=("gate",)
    )
    model_settings: ModelSettings | None = None


MODEL_SETTINGS = options_of(ModelSettings)
OPTIONS = options_of(RunConfig) | MODEL_SETTINGS
"""Every option by name, as the flags and the ROS parameters have them: the model's settings stand beside the others."""
VLM_OPTIONS = ("base_url", "prompts", *MODEL_SETTINGS)
"""Those that only `openai:ID` and `gemini:ID` take."""
DETECTOR_OPTIONS = {
    "segmentation_model": "open",
    "naming_model": "open",
    "detector_model": "vlm",
    "detector_url": "vlm",
}
"""Those that only one detector takes, each with that detector."""
NEEDS_A_VLM = "a base URL, prompts and model settings need --model openai:ID or --model gemini:ID"


def keywords_of(flat: Mapping[str, Any]) -> dict[str, Any]:
    """Values named as in `OPTIONS`, as the keywords of `RunConfig`: the model's settings are gathered into one."""
    settings = {name: value for name, value in flat.items() if name in MODEL_SETTINGS}
    rest = {name: value for name, value in flat.items() if name not in settings}
    return rest | {"model_settings": ModelSettings(**settings)} if settings else rest
