"""Render and compare: whether a frame shows a kind at a pose, in depth and in colour."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.frame import Frame
from eafg_core.perception.point_cloud import points_at, rays, slack_of
from eafg_core.perception.pose_estimation.kernels import cast_rays
from eafg_core.perception.pose_estimation.signed_distance import Shape, shape_of
from eafg_core.world.kinds import Kind
from eafg_core.world.solids import GREY
from eafg_core.world.transforms import Array, Transform

_SAMPLES = 400
_ON_SURFACE = 0.002
_HUE = 0.12
"""How far apart two colours of unit length may lie."""
_SHADING = 1.7
"""The factor by which a pixel may be lit more or less than the object as a whole."""
_DIMMEST, _BRIGHTEST = 0.2, 1.5
"""The light on an object, where 1 shows its colours as described."""
_GLOW = 0.04
"""Added to every channel, since the hue of black is only noise."""


class Agreement(NamedTuple):
    depth: float
    """The share of the mask whose depth lies on the shape."""
    colour: float | None
    """The share of that which has the shape's colours. None for a kind that was given none."""


def agreement(frame: Frame, mask: NDArray[np.bool_], kind: Kind, pose: Transform) -> Agreement:
    """Of a mask of the whole frame, without its rim, where pixels are mixed."""
    inner = cv2.erode(mask.astype(np.uint8), np.ones((3, 3), np.uint8)).view(np.bool_)
    rows, columns = np.nonzero((inner if inner.any() else mask) & (frame.steady.depth > 0))
    some = np.arange(min(len(rows), _SAMPLES)) * len(rows) // min(len(rows), _SAMPLES)
    rows, columns = rows[some], columns[some]
    points = points_at(frame, rows, columns)
    on = np.abs(shape_of(kind.solids).gaps(points, 0.02, pose)) <= _ON_SURFACE + slack_of(frame, points) / 2
    if all(tuple(solid.colour) == GREY for solid in kind.solids):
        return Agreement(float(on.mean()), None)
    eye, beams = frame.pose[:3, 3].copy(), rays(frame, rows[on], columns[on])
    depths = np.array([cast_rays(part, pose, eye, beams) for part in _parts(kind)])
    met = np.isfinite(depths).any(axis=0)
    expected = np.array([solid.colour for solid in kind.solids])[depths.argmin(axis=0)[met]]
    return Agreement(float(on.mean()), _alike(frame.colour[rows[on][met], columns[on][met]] / 255, expected))


@lru_cache(maxsize=128)
def _parts(kind: Kind) -> list[Shape]:
    return [shape_of((replace(solid, paint=False),)) for solid in kind.solids]


def _alike(seen: Array, expected: Array) -> float:
    """The share of rows of RGB that agree, under one white light of unknown strength."""
    if not len(seen):
        return 0.0
    light = np.median(np.linalg.norm(seen, axis=1) / np.maximum(np.linalg.norm(expected, axis=1), _GLOW))
    seen, expected = seen + _GLOW, expected * np.clip(light, _DIMMEST, _BRIGHTEST) + _GLOW
    a, b = np.linalg.norm(seen, axis=1), np.linalg.norm(expected, axis=1)
    hue = np.linalg.norm(seen / a[:, None] - expected / b[:, None], axis=1)
    return float(np.mean((hue <= _HUE) & (np.abs(np.log(a / b)) <= np.log(_SHADING))))
