"""Equal messages decode to one object, since the planner and perception cache by identity."""

import hashlib
import pickle
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, TypeVar

_T = TypeVar("_T")


@dataclass(frozen=True)
class _Content:
    digest: bytes
    value: Any = field(compare=False)


def same_map(fresh: _T) -> _T:
    return _first_map(_content(fresh))


def same_grid(fresh: _T) -> _T:
    return _first_grid(_content(fresh))


def _content(fresh: object) -> _Content:
    return _Content(hashlib.sha256(pickle.dumps(fresh)).digest(), fresh)


@lru_cache(maxsize=8)
def _first_map(content: _Content) -> Any:
    return content.value


@lru_cache(maxsize=128)
def _first_grid(content: _Content) -> Any:
    return content.value
