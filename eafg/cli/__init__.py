"""The `eafg` command."""

import gc
import os
import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from eafg.cli.parser import parser, with_model_settings
from eafg.interrupts import Interrupts
from eafg.terminal import print_json, say, stdout_to_stderr
from eafg_core.errors import InputError

_COMMANDS = {
    "bench": "eafg.bench.command",
    "doctor": "eafg.doctor.command",
    "eval": "eafg.evaluation.command",
    "markers": "eafg.markers.command",
    "replay": "eafg.replaying.command",
    "report": "eafg.report.command",
    "scene": "eafg.scene.command",
    "schema": "eafg.schemas",
}
"""The module of each command but `run`. It has `command(options, interrupts)`, which gives the exit status."""
_THREAD_COUNTS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM")


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    tune_process()
    interrupts = Interrupts()
    with interrupts.caught():
        try:
            options = vars(parser().parse_args(argv))
            if module := _COMMANDS.get(options["command"]):
                return int(import_module(module).command(options, interrupts))
            return _run(options, interrupts)
        except InputError as error:
            say(sys.stderr, f"eafg: {error}")
            return 2
        except (KeyboardInterrupt, Exception) as error:
            if interrupts.cancel.is_set():
                say(sys.stderr, "eafg: cancelled")
                return 130
            say(sys.stderr, f"eafg: {type(error).__name__}: {error}")
            return 1


def tune_process() -> None:
    """Settings that a command may make for its own process, before the libraries load."""
    # The arrays are small: more threads only cost time.
    for name in _THREAD_COUNTS:
        os.environ.setdefault(name, "1")
    # At its usual pace the collector takes a fifth of the start-up, and finds nothing.
    gc.set_threshold(50_000)


def _run(options: dict[str, Any], interrupts: Interrupts) -> int:
    del options["command"]
    as_json = options.pop("json", False)
    with stdout_to_stderr():
        from eafg import run
        from eafg_core.events import Ended, Event

        def shield(event: Event) -> None:
            if isinstance(event, Ended):
                interrupts.end()

        interrupts.begin()
        result = run(**with_model_settings(options), progress=True, listeners=[shield], cancel=interrupts.cancel)
        interrupts.end()
    if as_json:
        print_json(result.to_json())
    return result.exit_code
