"""A depth sensor's noise model: Gaussian noise, holes, and quantization to millimetres."""

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_sim.scenes.scene_spec import Faults

_GRAIN = 2
"""Pixels. A stereo matcher's neighbours share their error."""
_HOLE_SIZES = (3, 10, 30)
"""The sizes of holes, in pixels. Each size loses as many pixels."""
_STEP = 0.03
"""A jump in depth by this share is an edge."""
_AT_EDGES = 6.0
"""How many times likelier a hole is there."""


def sensed(exact: NDArray[np.float32], faults: Faults, rng: np.random.Generator) -> NDArray[np.float32]:
    """A noisy copy of an exact depth image, in metres, with 0 where there is no reading."""
    depth = exact.copy()
    if faults.depth_noise:
        noise = _field(exact.shape, _GRAIN, rng)
        depth += noise * np.float32(faults.depth_noise / noise.std()) * exact**2
    if faults.depth_holes:
        for size in _HOLE_SIZES:
            blots = _field(exact.shape, size, rng)
            depth[blots <= np.quantile(blots[::4, ::4], 1 - (1 - faults.depth_holes) ** (1 / len(_HOLE_SIZES)))] = 0
        behind = exact - cv2.erode(exact, np.ones((3, 3), np.uint8)) > _STEP * exact
        depth[behind] *= rng.random(np.count_nonzero(behind)) >= _AT_EDGES * faults.depth_holes
    if faults.depth_unit == "mm":
        depth[:] = np.rint(depth * 1000) / np.float32(1000)
    return np.maximum(depth, np.float32(0))


def _field(shape: tuple[int, ...], grain: int, rng: np.random.Generator) -> NDArray[np.float32]:
    """Normal noise that is smooth over `grain` pixels."""
    coarse = rng.standard_normal((shape[0] // grain + 1, shape[1] // grain + 1), dtype=np.float32)
    return np.asarray(cv2.resize(coarse, (shape[1], shape[0]), interpolation=cv2.INTER_CUBIC), dtype=np.float32)
