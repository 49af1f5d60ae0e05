"""`eafg replay`."""

import os
import sys
from contextlib import suppress
from typing import Any

from eafg.arguments import MODEL_SETTINGS
from eafg.interrupts import Interrupts
from eafg.replaying.again import replay
from eafg.terminal import say
from eafg_core.reasoning.vlm import ModelSettings


def command(options: dict[str, Any], interrupts: Interrupts) -> int:
    del options["command"]
    as_json = options.pop("json", False)
    if settings := {name: options.pop(name) for name in MODEL_SETTINGS if name in options}:
        options["model_settings"] = ModelSettings(**settings)
    interrupts.begin()
    result = replay(**options, progress=True, cancel=interrupts.cancel)
    interrupts.end()
    same = sum(each.replayed is each.recorded for each in result.comparison)
    say(sys.stderr, f"{result.outcome}: {result.reason}")
    say(sys.stderr, f"recorded outcome: {result.recorded_outcome or 'none, since the run was cut short'}")
    say(sys.stderr, f"verdicts that agree with the record: {same} of {len(result.comparison)}")
    if as_json:
        with suppress(BrokenPipeError), open(os.dup(sys.stdout.fileno()), "w") as stdout:
            stdout.write(result.to_json() + "\n")
    return result.exit_code
