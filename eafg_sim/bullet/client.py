"""Imports PyBullet with its console output suppressed."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from eafg_core.redirection import redirected


@contextmanager
def quiet() -> Iterator[None]:
    """Discard what C code writes to standard output and standard error."""
    with open(os.devnull, "wb") as nowhere, redirected(1, 2, to=nowhere.fileno()):
        yield


with quiet():
    import pybullet

__all__ = ["pybullet", "quiet"]
