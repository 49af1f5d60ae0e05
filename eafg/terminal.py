"""Terminal output: lines with control characters escaped, and standard output kept for the result."""

import contextlib
import os
import sys
from typing import TextIO

from eafg_core.redirection import redirected

_LONGEST = 1000


def say(stream: TextIO, line: str) -> None:
    """Write one line, with control characters spelt out. A reader that has gone away does not stop the run."""
    text = "".join(c if c.isprintable() else " " if c.isspace() else ascii(c)[1:-1] for c in line[:_LONGEST])
    with contextlib.suppress(OSError):
        stream.write(text + "..." * (len(line) > _LONGEST) + "\n")
        stream.flush()


def print_json(text: str) -> None:
    """On a descriptor of its own, so that a closed pipe leaves nothing for Python to flush at exit."""
    with contextlib.suppress(BrokenPipeError), open(os.dup(sys.stdout.fileno()), "w") as stdout:
        stdout.write(text + "\n")


def stdout_to_stderr() -> contextlib.AbstractContextManager[None]:
    """Keep standard output for the result: the simulator's C code and a user's own parts write there too."""
    return redirected(1, to=2)
