"""A fingerprint of a suite's settings, so that a resumed sweep never mixes runs that differ."""

import hashlib
import json
import tempfile
from dataclasses import asdict
from pathlib import Path
from typing import Any

from eafg.evaluation.checks import check_suite
from eafg.evaluation.scenes import scene_of
from eafg.evaluation.suite import Suite, slug
from eafg.evaluation.suite_spec import Model, Variant
from eafg.goals import checked_goal
from eafg.plugins.components import is_vlm
from eafg.plugins.loader import names_code, source_of
from eafg.version import version
from eafg_core.files import path_from, read_yaml
from eafg_core.reasoning.vlm import ModelSettings, public_url
from eafg_core.world.robot import load_robot
from eafg_sim.scenes.inheritance import merged_layers

Settings = dict[str, dict[str, Any]]
"""For each entry of each axis, all that its runs depend on."""
DEFAULTS: dict[str, Any] = Variant().model_dump() | asdict(ModelSettings()) | {"sought": []}
"""A folder that is older than an option does not name it, and its runs were made as its default makes them."""


def checked_settings(suite: Suite) -> Settings:
    check_suite(suite)
    actions = {name: _code("action", name) for name in suite.actions}
    return {
        "suite": {"first_seed": suite.seeds.start, "version": version(), "actions": actions},
        **{f"options {name}": _variant(variant) for name, variant in suite.options.items()},
        **{f"scenario {name}": _scenario(suite, name) for name in suite.scenarios},
        **{f"model {slug(label)}": _model(model) for label, model in suite.models.items()},
        **{f"gate {slug(gate)}": {"code": code} for gate in suite.gates if (code := _code("gate", gate))},
    }


def _variant(variant: Variant) -> dict[str, Any]:
    own = load_robot(variant.robot) if Path(variant.robot).is_file() else None
    robot = _digest([own.spec.model_dump(mode="json"), own.urdf]) if own else variant.robot
    url = variant.detector_url and public_url(variant.detector_url)
    return {**variant.model_dump(), "robot": robot, "detector_url": url, "code": _code("detector", variant.detector)}


def _scenario(suite: Suite, name: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as scratch:
        content = merged_layers(scene_of(suite, name, Path(scratch)), suite.seeds.start)[0]
    scenario = suite.scenarios[name]
    return scenario.model_dump(mode="json") | {"goal": checked_goal(scenario.goal), "scene": _digest(content)}


def _model(model: Model) -> dict[str, Any]:
    settings = model.keywords().get("model_settings", ModelSettings())
    # The timeout and the retries change no answer, and raising them is how one gets past an outage.
    record = {key: value for key, value in asdict(settings).items() if key not in ("timeout", "retries")}
    prompts = sorted(Path(model.prompts).glob("[!.]*")) if model.prompts else []
    return record | {
        "model": model.model,
        "code": _code("model", model.model),
        "cookbook": model.cookbook and _digest(read_yaml(path_from(Path(), model.cookbook))),
        "base_url": model.base_url and public_url(model.base_url),
        "extra": _digest(dict(settings.extra)),
        "prompts": _digest({path.name: path.read_text(errors="replace").splitlines() for path in prompts}),
    }


def _code(what: str, name: str) -> str | None:
    """For a user's own part, a digest of the file that it is in: runs from before an edit must not count."""
    return _digest(source_of(what, name)) if names_code(name) and not is_vlm(name) else None


def _digest(content: object) -> str:
    return "sha256:" + hashlib.sha256(json.dumps(content, default=str).encode()).hexdigest()[:16]
