"""The command `eafg eval`."""

import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from eafg.cli.parser import MODEL_SETTINGS
from eafg.evaluation.evaluate import evaluate
from eafg.evaluation.outputs import Evaluation
from eafg.evaluation.suite import Choices, Suite, load_suite, slug
from eafg.evaluation.tables import as_lines
from eafg.interrupts import Interrupts
from eafg.terminal import say, stdout_to_stderr
from eafg_core.errors import InputError

_FOR_RUNNING = ("runs", "first_seed", "token_cap", "jobs", "scheduler", "base_url", "prompts", *MODEL_SETTINGS)
_OWN = ("cookbook", "detector", "actions", "sim")


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    choices = Choices(
        options.get("scenario", ()),
        options.get("gate", ()),
        options.get("model", ()),
        options.get("runs"),
        options.get("first_seed"),
        options.get("token_cap"),
        {key: options[key] for key in ("base_url", "prompts", *MODEL_SETTINGS) if key in options},
        **{key: options[key] for key in _OWN if key in options},
    )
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

    if any(key in options for key in (*_FOR_RUNNING, *_OWN)):
        raise InputError(
            "--bags runs nothing, so it goes only with --truth, --scenario, --gate, --model, --out, --json"
        )
    out = Path(options.get("out", f"runs/eval-{slug(suite.name)}-bags"))
    truth = Path(options["truth"]) if "truth" in options else None
    return score_bags(suite, choices, Path(options["bags"]), truth, out, _note)


def _note(line: str) -> None:
    say(sys.stderr, line)
