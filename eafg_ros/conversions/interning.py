"""Equal messages decode to one object, since the planner and perception cache by identity."""

import hashlib
import pickle
from collections.abc import Callable
from functools import lru_cache
from typing import Any


def _interning(size: int) -> Callable[[Any], Any]:
    """A function that gives the first value that it met with the same content, of the last so many."""
    holder: Callable[[bytes], dict[str, Any]] = lru_cache(size)(lambda digest: {})
    return lambda fresh: holder(hashlib.sha256(pickle.dumps(fresh)).digest()).setdefault("first", fresh)


same_map, same_grid, same_shape = _interning(8), _interning(256), _interning(512)
