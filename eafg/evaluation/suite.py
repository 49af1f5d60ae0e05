"""A suite: what its file says, narrowed or replaced by the command line."""

import itertools
import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from eafg.config import NEEDS_A_VLM, RunConfig
from eafg.evaluation.condition import DEFAULT, Condition
from eafg.evaluation.metrics import METRICS
from eafg.evaluation.suite_spec import MOST_RUNS, MOST_SEED, Model, Scenario, SuiteFile, Variant
from eafg.plugins.components import is_vlm
from eafg_core.errors import InputError, unknown
from eafg_core.files import canonical, error_at, find_file, path_from, read_yaml, validate

_BUNDLED = Path(__file__).parent.parent / "data"
_MODEL_FOLDERS = ("segmentation_model", "naming_model")


@dataclass(frozen=True)
class Choices:
    """What the command line says. What it leaves out stays as the file has it."""

    scenarios: Sequence[str] = ()
    gates: Sequence[str] = ()
    models: Sequence[str] = ()
    runs: int | None = None
    first_seed: int | None = None
    token_cap: int | None = None
    model_keys: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """For every vendor's model."""
    cookbook: str | None = None
    detector: str | None = None
    detector_keys: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Of `DETECTOR_OPTIONS`."""
    actions: Sequence[str] = ()
    sim: str | None = None


@dataclass(frozen=True)
class Suite:
    path: Path
    scenarios: Mapping[str, Scenario]
    gates: tuple[str, ...]
    models: Mapping[str, Model]
    options: Mapping[str, Variant]
    seeds: range
    token_cap: int | None
    metrics: tuple[str, ...]
    actions: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def conditions(self) -> list[Condition]:
        return [Condition(*each) for each in itertools.product(self.scenarios, self.gates, self.models, self.options)]


def load_suite(source: str | Path, choices: Choices | None = None) -> Suite:
    """A bundled suite, or the one in a file."""
    path = find_file("suite", source, {path.stem: path for path in _BUNDLED.glob("*.yaml")})
    choices = choices or Choices()
    spec = validate(SuiteFile, read_yaml(path), path)
    for metric in spec.metrics:
        if metric not in METRICS:
            raise error_at(["metrics"], unknown("metric", metric, METRICS), path)
    own = [_found_beside(path, each, "prompts", "cookbook") for each in spec.models]
    for axis, names in ("scenarios", spec.scenarios), ("options", spec.options), ("models", [m.label for m in own]):
        if twice := _repeated(names):
            raise error_at([axis], f"two entries are called {twice!r}; give each a name of its own", path)
    first = _within("--first-seed", spec.first_seed if choices.first_seed is None else choices.first_seed, 0, MOST_SEED)
    runs = _within("--runs", spec.runs if choices.runs is None else choices.runs, 1, MOST_RUNS)
    options = spec.options or {DEFAULT: Variant()}
    chosen = {key: value for key in ("detector", "sim") if (value := getattr(choices, key)) is not None}
    # The workers may run in another folder.
    chosen |= {key: beside(Path.cwd() / "suite", name) for key, name in choices.detector_keys.items()}
    options = {
        name: _found_beside(path, each, *_MODEL_FOLDERS).model_copy(update=chosen) for name, each in options.items()
    }
    gates = tuple(dict.fromkeys(choices.gates or spec.gates or [str(RunConfig.gate)]))
    if twice := _repeated(gates):
        raise InputError(f"two gates would share the folder {twice!r}")
    if wrong := [name for name in choices.scenarios if canonical(name) not in map(canonical, spec.scenarios)]:
        raise unknown("scenario", wrong[0], spec.scenarios)
    wanted = {*map(canonical, choices.scenarios or spec.scenarios)}
    return Suite(
        path,
        {name: scenario for name, scenario in spec.scenarios.items() if canonical(name) in wanted},
        gates,
        _models(own or [Model(model=str(RunConfig.model))], choices),
        {name: _found_beside(path, each, "robot") for name, each in options.items()},
        range(first, first + runs),
        spec.token_cap if choices.token_cap is None else _within("--token-cap", choices.token_cap, 1, MOST_SEED),
        spec.metrics or tuple(METRICS),
        tuple(choices.actions),
    )


def beside(suite: Path, name: str) -> str:
    """The path of a file that a suite names, or the name itself when no such file lies there."""
    path = path_from(suite.parent.absolute(), name)
    return str(path) if os.path.exists(path) and (path.is_dir() or path.suffix or "/" in name) else name


def slug(name: str) -> str:
    """A name as a part of a folder's name."""
    return re.sub(r"[^\w.-]+", "-", name)[-80:].lstrip(".")


def _found_beside(suite: Path, entry: Any, *keys: str) -> Any:
    return entry.model_copy(update={key: beside(suite, name) for key in keys if (name := getattr(entry, key))})


def _repeated(names: Iterable[str]) -> str:
    """Some file systems do not tell letter cases apart."""
    return next((name for name, count in Counter(slug(name).casefold() for name in names).items() if count > 1), "")


def _within(flag: str, value: int, least: int, most: int) -> int:
    if not least <= value <= most:
        raise InputError(f"{flag} must be from {least} to {most}, not {value}")
    return value


def _models(own: Sequence[Model], choices: Choices) -> dict[str, Model]:
    by_label = {each.label: each for each in own}
    chosen = [by_label.get(name) or Model.model_construct(model=name) for name in dict.fromkeys(choices.models)] or own
    if twice := _repeated(each.label for each in chosen):
        raise InputError(f"two models would share the folder {twice!r}; name them in a suite file")
    spotted = "detector_model" in choices.detector_keys
    if choices.model_keys and not spotted and not any(is_vlm(each.model) for each in chosen):
        raise InputError(NEEDS_A_VLM)
    keys = dict(choices.model_keys)
    if "prompts" in keys:
        keys["prompts"] = str(Path(keys["prompts"]).absolute())
    if choices.cookbook is not None:
        if all(each.model != "offline" for each in chosen):
            raise InputError("a cookbook is for --model offline")
        book = {"cookbook": str(path_from(Path.cwd(), choices.cookbook))}
        chosen = [each.model_copy(update=book) if each.model == "offline" else each for each in chosen]
    return {each.label: each.model_copy(update=keys) if spotted or is_vlm(each.model) else each for each in chosen}
