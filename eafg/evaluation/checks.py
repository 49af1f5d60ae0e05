"""All that can be found wrong with a suite before its first run, and the settings by which it is known again."""

import hashlib
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from importlib import metadata
from pathlib import Path
from typing import Any

from eafg.evaluation.format import Model, Scenario
from eafg.evaluation.suite import Suite, beside, slug
from eafg.loading import names_code, source_of
from eafg.parts import checked_goal, detector_for, gate_for, is_vlm, reasoner_for, seen_by
from eafg.repertoire import Repertoire
from eafg_core.errors import InputError, unknown
from eafg_core.evidence.vocabulary import Refusal, Vocabulary
from eafg_core.files import Mistake, error_at, path_from, read_yaml
from eafg_core.reasoning.vlm import ModelSettings, public_url
from eafg_core.world.robot import load_robot
from eafg_sim import load_scene
from eafg_sim.scenes.layers import merged_layers

Settings = dict[str, dict[str, Any]]
"""For each entry of each axis, all that its runs depend on."""


def checked_settings(suite: Suite) -> Settings:
    """Raise `InputError` for what `eafg.run` would refuse, and for a fact that no run could make true."""
    settings: Settings = {"suite": {"first_seed": suite.seeds.start, "version": _version()}}
    for name, variant in suite.options.items():
        with _blamed_on(suite, "options", name, "robot"):
            description = load_robot(variant.robot)
        robot = _digest(description.spec.model_dump(mode="json")) if Path(variant.robot).is_file() else variant.robot
        settings[f"options {name}"] = variant.model_dump() | {
            "robot": robot,
            "code": _code("detector", variant.detector),
        }
    detectors = list(dict.fromkeys(variant.detector for variant in suite.options.values()))
    for name, scenario in suite.scenarios.items():
        with tempfile.TemporaryDirectory() as scratch, _blamed_on(suite, "scenarios", name, "scene", hide=scratch):
            source = scene_of(suite, name, Path(scratch))
            scene, content = load_scene(source, suite.seeds.start), merged_layers(source, suite.seeds.start)[0]
            for detector in detectors:
                seen_by(detector, scene)
        predicates = Repertoire(suite.actions, scene.map, description).predicates
        _check_success(suite, name, scenario, Vocabulary.of(scene.map, scene.world, predicates))
        with _blamed_on(suite, "scenarios", name, "goal"):
            goal = checked_goal(scenario.goal)
            for book in (model.cookbook for model in suite.models.values() if model.model == "offline"):
                reasoner_for(
                    "offline", goal, scene.map, None, None, None, lambda: False, cookbook=book, predicates=predicates
                )
        settings[f"scenario {name}"] = scenario.model_dump(mode="json") | {"goal": goal, "scene": _digest(content)}
    for label, model in suite.models.items():
        own = model_settings(model)
        reasoner = reasoner_for(
            model.model, None, scene.map, model.base_url, own, model.prompts, lambda: False, cookbook=model.cookbook
        )
        settings[f"model {slug(label)}"] = _model_record(model, own or ModelSettings())
        for detector in detectors:
            detector_for(detector, scene.map, description, reasoner)
    for gate in suite.gates:
        gate_for(gate, reasoner)
        if code := _code("gate", gate):
            settings[f"gate {slug(gate)}"] = {"code": code}
    settings["suite"]["actions"] = {name: _code("action", name) for name in suite.actions}
    return settings


def scene_of(suite: Suite, name: str, folder: Path) -> str:
    """What `eafg.run` takes for a scenario's scene. One that the suite spells out is written into `folder`."""
    scene = suite.scenarios[name].scene
    if isinstance(scene, str):
        return beside(suite.path, scene)
    folder.mkdir(exist_ok=True)
    path = folder / f"{name}.yaml"
    path.write_text(json.dumps(_anchored(scene, suite.path), indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    return str(path)


def model_settings(model: Model) -> ModelSettings | None:
    given = model.model_dump(exclude={"model", "name", "base_url", "prompts", "cookbook"}, exclude_none=True)
    return ModelSettings(**given) if given else None


def _anchored(value: Any, suite: Path, key: str = "") -> Any:
    """A scene's content, with the files that it names found from the suite's folder."""
    if isinstance(value, dict):
        return {name: _anchored(item, suite, name.lower()) for name, item in value.items()}
    if isinstance(value, list):
        return [_anchored(item, suite) for item in value]
    return beside(suite, value) if isinstance(value, str) and key in ("extends", "mesh") else value


def _check_success(suite: Suite, name: str, scenario: Scenario, words: Vocabulary) -> None:
    stated = [(("steps", step), fact) for step, fact in scenario.steps.items()]
    for keys, fact in (*stated, *((("facts",), fact) for fact in scenario.facts)):
        read = words.read(fact)
        if isinstance(read, Refusal) or str(read) != fact:
            why = read.reason if isinstance(read, Refusal) else f"write {read}"
            why = why.replace("has not been seen", "is not in the scene")
            raise error_at(["scenarios", name, *keys], f"{fact} can never hold: {why}", suite.path)
    regions = [*words.map.regions, *words.of_type("container")]
    for region in scenario.uninspected:
        if region not in regions:
            raise error_at(["scenarios", name, "uninspected"], unknown("region", region, regions), suite.path)


@contextmanager
def _blamed_on(suite: Suite, *keys: str, hide: str = "\0") -> Iterator[None]:
    """Give an error the line of the suite that caused it, in place of that of a scratch file under `hide`."""
    try:
        yield
    except InputError as error:
        if isinstance(error, Mistake) and str(error).startswith(hide):
            raise error_at([*keys, *error.keys], error.cause, suite.path) from error
        raise error_at(keys, error, suite.path) from error


def _model_record(model: Model, settings: ModelSettings) -> dict[str, Any]:
    # The timeout and the retries change no answer, and raising them is how one gets past an outage.
    record = {key: value for key, value in asdict(settings).items() if key not in ("timeout", "retries")}
    prompts = sorted(Path(model.prompts).glob("*.md")) if model.prompts else []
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


def _version() -> str:
    try:
        return metadata.version("eafg")
    except metadata.PackageNotFoundError:
        return ""
