"""The command `eafg eval`."""

import shutil
import sys
from dataclasses import fields
from functools import partial
from pathlib import Path
from typing import Any

from eafg.config import DETECTOR_OPTIONS, VLM_OPTIONS
from eafg.evaluation.bags import score_bags
from eafg.evaluation.evaluate import evaluate
from eafg.evaluation.suite import Choices, load_suite, slug
from eafg.evaluation.tables import as_lines
from eafg.interrupts import Interrupts
from eafg.terminal import print_json, say, stdout_to_stderr
from eafg_core.errors import InputError

_WITH_BAGS = {"suite", "bags", "truth", "scenarios", "gates", "models", "out", "json"}


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    given = {each.name: options[each.name] for each in fields(Choices) if each.name in options}
    model, detector = (
        {key: options[key] for key in keys if key in options} for keys in (VLM_OPTIONS, DETECTOR_OPTIONS)
    )
    choices = Choices(**given, model_keys=model, detector_keys=detector)
    suite = load_suite(options["suite"], choices)
    scoring, note = "bags" in options, partial(say, sys.stderr)
    if scoring and options.keys() - _WITH_BAGS:
        raise InputError(
            "--bags runs nothing, so it goes only with --truth, --scenario, --gate, --model, --out, --json"
        )
    if "truth" in options and not scoring:
        raise InputError("--truth states the facts for bags, so it needs --bags DIR")
    out = Path(options.get("out", f"runs/eval-{slug(suite.name)}{'-bags' * scoring}"))
    with stdout_to_stderr():
        if scoring:
            truth = Path(options["truth"]) if "truth" in options else None
            evaluation = score_bags(suite, choices, Path(options["bags"]), truth, out, note)
        else:
            # A signal only sets `cancel` from here on: the sweep has its own deadline, and then writes the tables.
            interrupts.begin()
            interrupts.end()
            jobs, scheduler = options.get("jobs"), options.get("scheduler")
            evaluation = evaluate(suite, out, jobs=jobs, scheduler=scheduler, note=note, cancel=interrupts.cancel)
    if options.get("json"):
        print_json(evaluation.to_json().rstrip())
    else:
        for line in as_lines(evaluation.rows, suite.metrics, min(400, shutil.get_terminal_size((120, 0)).columns)):
            say(sys.stdout, line)
    return 130 if interrupts.cancel.is_set() else 1 if evaluation.stopped else 0
