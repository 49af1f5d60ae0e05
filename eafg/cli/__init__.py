"""The `eafg` command."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

from eafg.cli.parser import parser
from eafg.config import keywords_of
from eafg.interrupts import Interrupts
from eafg.terminal import print_json, say, stdout_to_stderr
from eafg.tuning import tune_process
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


def _run(options: dict[str, Any], interrupts: Interrupts) -> int:
    del options["command"]
    as_json = options.pop("json", False)
    with stdout_to_stderr():
        from eafg.running import run
        from eafg_core.events import Ended, Event

        def shield(event: Event) -> None:
            if isinstance(event, Ended):
                interrupts.end()

        interrupts.begin()
        result = run(**keywords_of(options), progress=True, listeners=[shield], cancel=interrupts.cancel)
        interrupts.end()
    if as_json:
        print_json(result.to_json())
    return result.exit_code
