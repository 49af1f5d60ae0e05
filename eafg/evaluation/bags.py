"""Scoring a folder of bags, with nothing run."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import pydantic

from eafg.config import OPTIONS
from eafg.evaluation.attempts import result_in, run_of
from eafg.evaluation.condition import DEFAULT, Condition
from eafg.evaluation.folder import claimed
from eafg.evaluation.outputs import Evaluation
from eafg.evaluation.run_result import RunResult, Truth, crash
from eafg.evaluation.suite import Choices, Suite
from eafg.evaluation.suite_spec import Variant
from eafg.plugins.loader import from_anywhere
from eafg.replaying import result_of
from eafg_core.errors import InputError, unknown
from eafg_core.files import Spec, canonical, error_at, path_from, read_yaml, validate
from eafg_core.files.fields import Facts
from eafg_ros.bags import Record, open_record
from eafg_ros.bags.index import SUFFIXES, catalogue_of


class Stated(Spec):
    """What a person found when a run had ended."""

    facts: Facts
    collisions: Annotated[int, pydantic.Field(ge=0)] | None = None
    scenario: str | None = None


class TruthFile(Spec):
    bags: dict[str, Stated]


def score_bags(
    suite: Suite, choices: Choices, folder: Path, truth: Path | None, out: Path, note: Callable[[str], None]
) -> Evaluation:
    """Each bag goes to the scenario with its goal and scene. `choices` leave out other gates and models."""
    bags = {run: (path, number) for name, path in _bags_in(folder) for run, number in _runs_in(name, path).items()}
    if not bags:
        raise InputError(f"there is no bag (.mcap or .db3) in {folder}")
    stated = _stated(truth, bags) if truth else {}
    tries: defaultdict[tuple[Condition, int, str], list[tuple[Path, RunResult]]] = defaultdict(list)
    unread, lost = [], set()
    for name, (path, number) in bags.items():
        if (stored := result_in(path)) and stored.lost:
            note(f"{name}: not scored, as the machine failed to store it")
            lost.add(re.sub(r"\.\d+$", "", name))
            continue
        try:
            record = open_record(path, number)
            run_result = RunResult.model_validate_json(result_of(record).to_json())
        except InputError as error:
            note(f"{name}: not scored. {error}")
            unread.append(name)
            continue
        condition, seed = _condition(suite, name, record, stated.get(name)), record.options.seed
        if condition is None or not (_among(condition.gate, choices.gates) and _among(condition.model, choices.models)):
            note(f"{name}: left out, as it is of no scenario, gate and model that is asked for")
            continue
        # A sweep keeps the tries of one run in folders named 1000, 1000.2 and so on.
        run = re.sub(rf"(^|/)({seed})\.\d+$", r"\1\2", name)
        tries[condition, seed, run].append((path.absolute(), _judged(name, record, run_result, stated.get(name))))
    if not tries:
        raise InputError(f"no bag in {folder} could be scored as a scenario of {suite.name}")
    order = list(suite.scenarios)
    keys = sorted(tries, key=lambda key: (order.index(key[0].scenario), key[0].gate, key[0].model, key[1]))
    runs = [run_of(*key[:2], [t for t in tries[key] if t[1].outcome != "crashed"] or tries[key]) for key in keys]
    left = len(unread) + len(lost - {key[2] for key in keys}) + sum(not run.counts for run in runs)
    evaluation = Evaluation(suite, out.absolute(), runs, f"{left} of the bags could not be scored" if left else "")
    with claimed(out, {"suite": {"made_from": "bags"}}):
        note(evaluation.write())
    return evaluation


def _bags_in(folder: Path) -> Iterator[tuple[str, Path]]:
    """Each bag under its path from `folder`. A run's bag goes by the run's folder."""
    for parent, children, files in os.walk(folder):
        children.sort()
        here, stored = Path(parent), sorted(file for file in files if file.endswith(SUFFIXES))
        if stored and (here.name == "bag" or "metadata.yaml" in files):
            named = here.parent if here.name == "bag" and here != folder else here
            yield named.relative_to(folder).as_posix(), named
        else:
            yield from (((here / file).relative_to(folder).as_posix(), here / file) for file in stored)


def _runs_in(name: str, path: Path) -> dict[str, int | None]:
    """A recorder that is left on gets several runs, which go by `NAME#1`, `NAME#2` and so on."""
    with suppress(InputError):
        if not (path / "bag").is_dir() and (count := len(catalogue_of(path).runs)) > 1:
            return {f"{name}#{number}": number for number in range(1, count + 1)}
    return {name: None}


def _stated(truth: Path, bags: Collection[str]) -> dict[str, Stated]:
    found = {}
    for written, entry in validate(TruthFile, read_yaml(truth), truth).bags.items():
        name = path_from(Path(), written).as_posix().removesuffix("/bag")
        if name not in bags:
            raise error_at(["bags", written], unknown("bag", name, bags), truth)
        found[name] = entry
    return found


def _judged(name: str, record: Record, run_result: RunResult, stated: Stated | None) -> RunResult:
    if not record.whole:
        return crash("The bag ends before the run did.")
    if stated:
        return run_result.model_copy(update={"truth": Truth(facts=stated.facts, collisions=stated.collisions)})
    if run_result.truth is None and run_result.counts:
        raise InputError(f"the bag {name} holds no simulator's judgement: state its true facts in a --truth file")
    return run_result


def _condition(suite: Suite, name: str, record: Record, stated: Stated | None) -> Condition | None:
    settings = record.settings
    goal, scene = canonical(record.goal), _stem(settings.get("scene", ""))
    alike = {key: each for key, each in suite.scenarios.items() if canonical(each.goal) == goal}
    # A sweep names the file of a scene that the suite spells out after its scenario.
    matches = [key for key, each in alike.items() if scene == _stem(each.scene if isinstance(each.scene, str) else key)]
    if stated and stated.scenario:
        matches = [key for key in suite.scenarios if key.casefold() == stated.scenario.casefold()]
    elif not matches and (stated or not (record.result or {}).get("truth")):
        matches = list(alike)
    if len(matches) > 1:
        raise InputError(f"the bag {name} fits {' and '.join(matches)}: choose with --scenario or in a --truth file")
    if not matches:
        return None
    condition = Condition(matches[0], str(settings.get("gate", "unknown")), str(settings.get("model", "unknown")))
    return replace(condition, options=_options(suite, record))


def _options(suite: Suite, record: Record) -> str:
    """The suite's name for a bag's options, or else how they differ from the defaults."""

    def in_effect(values: Mapping[str, Any]) -> dict[str, Any]:
        """A switch that is left unset follows the audit, and an older bag lacks the newer options."""
        given = {key: values.get(key, default) for key, default in Variant().model_dump().items()}
        unset = {key: record.options.audit for key in given if given[key] is None and OPTIONS[key].kind is bool}
        return {**given, **unset, "robot": _stem(given["robot"])}

    own, defaults = in_effect(record.settings), in_effect({})
    for name, variant in suite.options.items():
        if in_effect(variant.model_dump()) == own:
            return name
    return " ".join(f"{key}={value}".lower() for key, value in own.items() if value != defaults[key]) or DEFAULT


def _among(name: str, chosen: Sequence[str]) -> bool:
    return not chosen or from_anywhere(name) in map(from_anywhere, chosen)


def _stem(name: object) -> str:
    return canonical(re.sub(r"\.ya?ml$", "", Path(str(name)).name))
