"""Keeps slow results between processes, in the user's cache folder. A folder that cannot be used only costs time."""

import hashlib
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray

Arrays = list[NDArray[np.float64]]


def cached_arrays(purpose: str, key: bytes, compute: Callable[[], Arrays]) -> Arrays:
    """What `compute` gives, which must depend on `key` alone."""
    home = os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")
    path = Path(home, "eafg", purpose, f"{hashlib.sha256(key).hexdigest()}.npz")
    with suppress(OSError, ValueError, EOFError, BadZipFile), path.open("rb") as file, np.load(file) as stored:
        return list(stored.values())
    arrays = compute()
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        # The workers of a sweep may all get here at once.
        with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
            np.savez(whole := Path(scratch, path.name), *arrays)
            whole.replace(path)
    return arrays
