"""Terminal output: lines with control characters escaped, and standard output kept for the result."""

import contextlib
import ctypes
import os
import sys
from collections.abc import Iterator
from typing import TextIO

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


@contextlib.contextmanager
def stdout_to_stderr() -> Iterator[None]:
    """Keep standard output for the result: the simulator's C code and a user's own parts write there too."""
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
