"""The `eafg` command."""

import sys
from collections.abc import Sequence
from importlib import import_module
from typing import Any

import eafg
from eafg.cli.parser import parser
from eafg.config import OPTIONS, keywords_of
from eafg.interrupts import Interrupts
from eafg.terminal import print_json, say, stdout_to_stderr
from eafg.tuning import tune_process
from eafg_core.errors import InputError, is_disk_full

_MODULES = {"eval": "eafg.evaluation.command", "schema": "eafg.schemas"}
"""Where a command is not in `eafg.<name>.command`. Its `command(options, interrupts)` gives the exit status."""


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    tune_process()
    interrupts = Interrupts()
    with interrupts.caught():
        try:
            options = vars(parser().parse_args(argv))
            if (name := options.pop("command")) in ("run", "replay"):
                return _episode(name, options, interrupts)
            module = _MODULES.get(name, f"eafg.{name}.command")
            if name == "scene" and options["action"] == "import":
                module = "eafg.scene.importing"
            elif name == "scene":
                module = f"eafg.scene.{options['action']}"
                OPTIONS["seed"].check(options["seed"])
            return int(import_module(module).command(options, interrupts))
        except InputError as error:
            say(sys.stderr, f"eafg: {error}")
            return 2
        except (KeyboardInterrupt, Exception) as error:
            if interrupts.cancel.is_set():
                say(sys.stderr, "eafg: cancelled")
                return 130
            say(sys.stderr, f"eafg: {'the disk is full' if is_disk_full(error) else type(error).__name__}: {error}")
            return 1


def _episode(name: str, options: dict[str, Any], interrupts: Interrupts) -> int:
    """`eafg.run` or `eafg.replay`."""
    as_json = options.pop("json", False)
    with stdout_to_stderr():
        from eafg_core.events import Ended, Event

        def shield(event: Event) -> None:
            if isinstance(event, Ended):
                interrupts.end()

        start = getattr(eafg, name)
        interrupts.begin()
        result = start(**keywords_of(options), progress=True, listeners=[shield], cancel=interrupts.cancel)
        interrupts.end()
    for line in result.summary() if name == "replay" else ():
        say(sys.stderr, line)
    if as_json:
        print_json(result.to_json())
    return result.exit_code
