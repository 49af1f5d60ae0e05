"""How likely each listed thing is before a crop is read. A crop has no scale, so a blurred apple passes for a berry."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.evidence.household import household
from eafg_core.perception.frame import Frame
from eafg_core.perception.segments import Segment

_SPREAD, _ROUND_SPREAD, _WIDER = 2.7, 2.1, 1.3
"""How many times its least length a thing may be, and how much more its width may vary."""
_MASK_ERROR = 4
"""Pixels across."""
_SOFTNESS = 0.18
"""The standard deviation of the log of a size beyond those bounds."""
_TOO_BIG, _TOO_SMALL = 7.0, 3.0
"""The most that each takes from the log odds. A thing also seems small when a part of it is hidden."""


class Extents(NamedTuple):
    """Of the smallest rectangle around a segment, in metres."""

    length: float
    width: float
    pixel_size: float


def extents_of(frame: Frame, segment: Segment) -> Extents | None:
    """None if it has no depth."""
    depths = frame.depth[segment.window][segment.mask]
    if not (depths > 0).any():
        return None
    pixel_size = float(np.median(depths[depths > 0])) / frame.intrinsics.fx
    width, length = sorted(cv2.minAreaRect(np.argwhere(segment.mask).astype(np.float32))[1])
    return Extents((length + 1) * pixel_size, (width + 1) * pixel_size, pixel_size)


def size_odds(extents: Extents | None) -> NDArray[np.float64]:
    """For each guise of the list: 1 if it could show these extents from some side, and less as it could not."""
    least, spread = _bounds()
    if extents is None:
        return np.ones(len(spread))
    shown, error = np.array([extents.length, extents.width]), _MASK_ERROR * extents.pixel_size
    excess = ((shown - error) / (least[:, :2] * spread[:, None] * (1.0, _WIDER))).max(axis=1)
    # Seen end on, a thing shows its two lesser extents.
    shortfall = (least[:, 1:] / (shown + error)).max(axis=1)
    big, small = ((np.log(np.maximum(ratio, 1.0)) / _SOFTNESS) ** 2 / 2 for ratio in (excess, shortfall))
    return np.exp(-np.minimum(big, _TOO_BIG) - np.minimum(small, _TOO_SMALL))


@cache
def _bounds() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    things = household()
    spread = [
        np.inf if guise.thing in things.any_size else _ROUND_SPREAD if guise.form == "round" else _SPREAD
        for guise in things.guises
    ]
    return np.array([guise.size for guise in things.guises]), np.array(spread)
