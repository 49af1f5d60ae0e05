"""Imports PyBullet with its console output suppressed."""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def quiet() -> Iterator[None]:
    """Discard what C code writes to standard output and standard error."""
    _flush()
    saved = {}
    with open(os.devnull, "wb") as nowhere:
        try:
            for descriptor in (1, 2):
                with suppress(OSError):
                    saved[descriptor] = os.dup(descriptor)
                    os.dup2(nowhere.fileno(), descriptor)
            yield
        finally:
            _flush()
            for descriptor, original in saved.items():
                os.dup2(original, descriptor)
                os.close(original)


def _flush() -> None:
    for stream in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            stream.flush()
    if os.name == "posix":
        ctypes.CDLL(None).fflush(None)


with quiet():
    import pybullet

__all__ = ["pybullet", "quiet"]
