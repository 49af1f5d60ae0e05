"""The one decorator for compiled kernels."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])


def compiled(function: _Function) -> _Function:
    """Compile with numba on first use and keep the result on disk. The call releases the GIL."""
    return cast(_Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))
