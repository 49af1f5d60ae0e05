"""The `eafg` command."""

import ctypes
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any

from eafg.arguments import MODEL_SETTINGS, parser
from eafg.interrupts import Interrupts
from eafg.terminal import say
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
    # The arrays are small: more threads only cost time.
    for name in _THREAD_COUNTS:
        os.environ.setdefault(name, "1")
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
    with _stdout_to_stderr():
        from eafg import ModelSettings, run
        from eafg_core.events import Ended, Event

        def shield(event: Event) -> None:
            if isinstance(event, Ended):
                interrupts.end()

        if settings := {name: options.pop(name) for name in MODEL_SETTINGS if name in options}:
            options["model_settings"] = ModelSettings(**settings)
        interrupts.begin()
        result = run(**options, progress=True, listeners=[shield], cancel=interrupts.cancel)
        interrupts.end()
    if as_json:
        with suppress(BrokenPipeError), open(os.dup(sys.stdout.fileno()), "w") as stdout:
            stdout.write(result.to_json() + "\n")
    return result.exit_code


@contextmanager
def _stdout_to_stderr() -> Iterator[None]:
    """Keep standard output for the result: the simulator's C code writes there too."""
    sys.stdout.flush()
    saved = os.dup(1)
    os.dup2(2, 1)
    try:
        yield
    finally:
        sys.stdout.flush()
        ctypes.CDLL(None).fflush(None)
        os.dup2(saved, 1)
        os.close(saved)
