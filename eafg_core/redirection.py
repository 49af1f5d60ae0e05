"""Redirecting the process's output, that of C code included."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress


@contextmanager
def redirected(*descriptors: int, to: int) -> Iterator[None]:
    """One that is closed stays so."""
    _flush()
    with ExitStack() as undo:
        for descriptor in descriptors:
            with suppress(OSError):
                undo.callback(os.close, saved := os.dup(descriptor))
                undo.callback(os.dup2, saved, descriptor)
                os.dup2(to, descriptor)
        undo.callback(_flush)
        yield


def _flush() -> None:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            stream.flush()
    if os.name == "posix":
        ctypes.CDLL(None).fflush(None)
