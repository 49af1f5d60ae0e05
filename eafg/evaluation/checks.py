"""All that can be found wrong with a suite before its first run."""

import tempfile
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path

from eafg.config import RunConfig
from eafg.evaluation.scenes import scene_of
from eafg.evaluation.suite import Suite
from eafg.evaluation.suite_spec import Scenario
from eafg.goals import check_understood, checked_goal
from eafg.plugins.actions import ActionPlugins
from eafg.plugins.components import (
    SEGMENTERS,
    check_detector_options,
    detector_for,
    gate_for,
    reasoner_for,
    seen_by,
    segmenter_for,
)
from eafg_core.errors import InputError, unknown
from eafg_core.evidence.vocabulary import Refusal, Vocabulary
from eafg_core.files import Mistake, error_at
from eafg_core.perception.segmenters.loading import check_installed
from eafg_core.world.robot import load_robot
from eafg_sim import load_scene
from eafg_sim.gazebo.install import find_gazebo


def check_suite(suite: Suite) -> None:
    """Raise `InputError` for what `eafg.run` would refuse, and for a fact that no run could make true."""
    for name, variant in suite.options.items():
        with _blamed_on(suite, "options", name, "robot"):
            robot = load_robot(variant.robot)
    if any(variant.sim == "gazebo" for variant in suite.options.values()):
        find_gazebo()
    detectors = list(dict.fromkeys(variant.detector for variant in suite.options.values()))
    scenes = {}
    for name in suite.scenarios:
        with tempfile.TemporaryDirectory() as scratch, _blamed_on(suite, "scenarios", name, "scene", hide=scratch):
            scenes[name] = load_scene(scene_of(suite, name, Path(scratch)), suite.seeds.start)
            for detector in detectors:
                seen_by(detector, scenes[name])
    configs = [
        RunConfig(**model.keywords(), **variant.model_dump())
        for model in suite.models.values()
        for variant in suite.options.values()
    ]
    reasoners = [reasoner_for(config) for config in configs]
    names_any = all(detector in SEGMENTERS for detector in detectors)
    for name, scenario in suite.scenarios.items():
        world_map = scenes[name].map
        predicates = ActionPlugins(suite.actions, world_map, robot).predicates
        world = scenes[name].world
        _check_success(suite, name, scenario, Vocabulary.of(scenes[name].true_map, world, predicates), world.items)
        with _blamed_on(suite, "scenarios", name, "goal"):
            for reasoner in reasoners:
                check_understood(
                    reasoner,
                    checked_goal(scenario.goal),
                    world_map,
                    predicates,
                    scenes[name].known_objects,
                    open_vocabulary=names_any,
                )
    for config, reasoner in zip(configs, reasoners, strict=True):
        check_detector_options(config)
        detector_for(config.detector, world_map)
        if config.detector == "open":
            check_installed()  # the workers alone load the models
        else:
            segmenter_for(config, world_map, reasoner)
    for gate in suite.gates:
        gate_for(gate, reasoners[0])


def _check_success(suite: Suite, name: str, scenario: Scenario, words: Vocabulary, objects: Collection[str]) -> None:
    stated = [(("steps", step), fact) for step, fact in scenario.steps.items()]
    for keys, fact in (*stated, *((("facts",), fact) for fact in scenario.facts)):
        read = words.read(fact)
        if isinstance(read, Refusal) or str(read) != fact:
            why = read.reason if isinstance(read, Refusal) else f"write {read}"
            why = why.replace("has not been seen", "is not in the scene")
            raise error_at(["scenarios", name, *keys], f"{fact} can never hold: {why}", suite.path)
    for sought in scenario.sought:
        if sought not in objects:
            raise error_at(["scenarios", name, "sought"], unknown("object", sought, objects), suite.path)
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
