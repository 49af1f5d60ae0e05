"""Random generators keyed by purpose, so that one draw more in one place changes no other."""

import hashlib

import numpy as np


def keyed(seed: int, *purpose: str | int) -> np.random.Generator:
    """The generator for a seed and a purpose, such as `keyed(3, "spot", name, attempt)`."""
    key = "\0".join(str(part) for part in (seed, *purpose))
    return np.random.default_rng(int.from_bytes(hashlib.sha256(key.encode()).digest()[:16]))
