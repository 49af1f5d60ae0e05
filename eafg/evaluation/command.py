"""The command `eafg eval`."""

import shutil
import sys
from contextlib import suppress
from dataclasses import fields
from pathlib import Path
from typing import Any

from eafg.config import VLM_OPTIONS
from eafg.evaluation.evaluate import evaluate
from eafg.evaluation.outputs import Evaluation
from eafg.evaluation.suite import Choices, Suite, load_suite, slug
from eafg.evaluation.tables import as_lines
from eafg.interrupts import Interrupts
from eafg.terminal import say, stdout_to_stderr
from eafg_core.errors import InputError

_WITH_BAGS = {"suite", "bags", "truth", "scenarios", "gates", "models", "out", "json"}


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    given = {each.name: options[each.name] for each in fields(Choices) if each.name in options}
    choices = Choices(**given, model_keys={key: options[key] for key in VLM_OPTIONS if key in options})
    suite = load_suite(options["suite"], choices)
    with stdout_to_stderr():
        evaluation = _scored(suite, choices, options) if "bags" in options else _swept(suite, options, interrupts)
    if options.get("json"):
        with suppress(BrokenPipeError):
            sys.stdout.write(evaluation.to_json())
            sys.stdout.flush()
    else:
        for line in as_lines(evaluation.rows, suite.metrics, min(400, shutil.get_terminal_size((120, 0)).columns)):
            say(sys.stdout, line)
    return 130 if interrupts.cancel.is_set() else 1 if evaluation.stopped else 0


def _swept(suite: Suite, options: dict[str, Any], interrupts: Interrupts) -> Evaluation:
    if "truth" in options:
        raise InputError("--truth states the facts for bags, so it needs --bags DIR")
    # A signal only sets `cancel` from here on: the sweep has its own deadline, and then writes the tables.
    interrupts.begin()
    interrupts.end()
    out = Path(options.get("out", f"runs/eval-{slug(suite.name)}"))
    jobs, scheduler = options.get("jobs"), options.get("scheduler")
    return evaluate(suite, out, jobs=jobs, scheduler=scheduler, note=_note, cancel=interrupts.cancel)


def _scored(suite: Suite, choices: Choices, options: dict[str, Any]) -> Evaluation:
    from eafg.evaluation.bags import score_bags

    if options.keys() - _WITH_BAGS:
        raise InputError(
            "--bags runs nothing, so it goes only with --truth, --scenario, --gate, --model, --out, --json"
        )
    out = Path(options.get("out", f"runs/eval-{slug(suite.name)}-bags"))
    truth = Path(options["truth"]) if "truth" in options else None
    return score_bags(suite, choices, Path(options["bags"]), truth, out, _note)


def _note(line: str) -> None:
    say(sys.stderr, line)
