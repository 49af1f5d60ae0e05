"""The one decorator for compiled kernels, and their cache on disk."""

import os
import stat
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar, cast

_Function = TypeVar("_Function", bound=Callable[..., Any])


@contextmanager
def _coverage_hidden() -> Iterator[None]:
    """numba imports coverage.py if it can, and trips over Ubuntu's 7.4. Only `NUMBA_JIT_COVERAGE` has a use for it."""
    modules: dict[str, Any] = sys.modules
    loaded = modules.get("coverage")
    if os.environ.get("NUMBA_JIT_COVERAGE", "0") == "0":
        modules["coverage"] = None
    try:
        yield
    finally:
        if loaded is not None:
            modules["coverage"] = loaded
        elif modules.get("coverage") is None:
            modules.pop("coverage", None)


with _coverage_hidden():
    import numba
    from numba.core.caching import FunctionCache


def compiled(function: _Function) -> _Function:
    """Compile with numba on first use, and keep the result on disk if there is a place. The call releases the GIL."""
    return _kernel(function)


def inner(function: _Function) -> _Function:
    """As `compiled`, for a kernel that makes no array. It counts no references, and so is cheaper to call."""
    return _kernel(function, _nrt=False)


def _kernel(function: _Function, **options: Any) -> _Function:
    kernel: Any = numba.njit(nogil=True, error_model="numpy", **options)(function)
    if cache := _cache_of(function):
        kernel._cache = cache
    return cast(_Function, kernel)


class _Cache(FunctionCache):
    """What `cache=True` gives, except that a full or unreadable disk costs a compile, and not the run."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        with suppress(OSError):
            return super().load_overload(sig, target_context)

    def save_overload(self, sig: Any, data: Any) -> None:
        try:
            super().save_overload(sig, data)
        except OSError:
            # The index is written first, and may now point at the code of an earlier version.
            with suppress(OSError):
                os.unlink(self._cache_file._index_path)


def _cache_of(function: Callable[..., Any]) -> _Cache | None:
    # numba raises this when it can write neither in NUMBA_CACHE_DIR, nor beside the source, nor under the home.
    with suppress(RuntimeError):
        return _Cache(function)
    config: Any = numba.config
    chosen = config.CACHE_DIR
    try:
        config.CACHE_DIR = str(_private_folder())
        return _Cache(function)
    except (OSError, RuntimeError):
        return None
    finally:
        config.CACHE_DIR = chosen


def _private_folder() -> Path:
    """This user's folder among the temporary files. A cache is code, so no other user may be able to change it."""
    user = os.geteuid()
    folder = Path(tempfile.gettempdir()).resolve() / f"eafg-kernels-{user}"
    for parent in map(Path.stat, folder.parents):
        shared = parent.st_mode & (stat.S_IWGRP | stat.S_IWOTH) and not parent.st_mode & stat.S_ISVTX
        if shared or parent.st_uid not in (0, user):
            raise PermissionError(f"another user could replace {folder}")
    folder.mkdir(mode=0o700, exist_ok=True)
    found = folder.lstat()
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != user or found.st_mode & (stat.S_IRWXG | stat.S_IRWXO):
        raise PermissionError(f"{folder} is not private")
    return folder
