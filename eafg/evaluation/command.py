"""The command `eafg eval`."""

import shutil
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from eafg.arguments import MODEL_SETTINGS
from eafg.evaluation.evaluating import evaluate
from eafg.evaluation.suite import Choices, load_suite, slug
from eafg.evaluation.tables import as_lines
from eafg.interrupts import Interrupts
from eafg.terminal import say


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    choices = Choices(
        options.get("scenario", ()),
        options.get("gate", ()),
        options.get("model", ()),
        options.get("runs"),
        options.get("first_seed"),
        options.get("token_cap"),
        {key: options[key] for key in ("base_url", "prompts", *MODEL_SETTINGS) if key in options},
    )
    suite = load_suite(options["suite"], choices)
    # A signal only sets `cancel` from here on: the sweep has its own deadline, and then writes the tables.
    interrupts.begin()
    interrupts.end()
    evaluation = evaluate(
        suite,
        Path(options.get("out", f"runs/eval-{slug(suite.name)}")),
        jobs=options.get("jobs"),
        scheduler=options.get("scheduler"),
        note=lambda line: say(sys.stderr, line),
        cancel=interrupts.cancel,
    )
    if options.get("json"):
        with suppress(BrokenPipeError):
            sys.stdout.write(evaluation.to_json())
            sys.stdout.flush()
    else:
        for line in as_lines(evaluation.rows, suite.metrics, min(400, shutil.get_terminal_size((120, 0)).columns)):
            say(sys.stdout, line)
    return 130 if interrupts.cancel.is_set() else 1 if evaluation.stopped else 0
