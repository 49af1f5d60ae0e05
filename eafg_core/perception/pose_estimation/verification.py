"""Render and compare: whether a frame shows a kind at a pose, in depth and in colour."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.frame import Frame
from eafg_core.perception.point_cloud import project, rays
from eafg_core.perception.pose_estimation.kernels import cast_rays
from eafg_core.perception.pose_estimation.signed_distance import Shape, shape_of
from eafg_core.world.kinds import Kind
from eafg_core.world.solids import GREY
from eafg_core.world.transforms import Array, Transform, apply

_SAMPLES, _RAYS = 400, 2500
_ON_SURFACE = 0.002
_HUE = 0.12
"""How far apart two colours of unit length may lie."""
_SHADING = 1.7
"""The factor by which a pixel may be lit more or less than the object as a whole."""
_DIMMEST, _BRIGHTEST = 0.2, 1.5
"""The light on an object, where 1 shows its colours as described."""
_GLOW, _NOISE = 0.04, 0.02
"""Added to every channel, and allowed for in every pixel, since the hue of black is only noise."""


class Agreement(NamedTuple):
    depth: float
    """The share of the mask whose depth lies on the shape."""
    through: float
    """The share of the shape's pixels in which the camera sees past it."""
    colour: float | None
    """The share of the mask's pixels on the shape that have its colours. None for a kind that was given none."""


def agreement(frame: Frame, mask: NDArray[np.bool_], kind: Kind, pose: Transform) -> Agreement:
    """`mask` is of the whole frame, and all its pixels have depth."""
    corners = project(frame, apply(pose, kind.vertices))[:, 1::-1]
    low, high = (
        np.clip(each, 0, mask.shape).astype(int) for each in (corners.min(axis=0) - 3, corners.max(axis=0) + 5)
    )
    stride = max(1, round(np.sqrt(np.prod(high - low) / _RAYS)))
    window = np.s_[low[0] : high[0] : stride, low[1] : high[1] : stride]
    rows, columns = (each.ravel() for each in np.mgrid[window])
    own, measured, beams = mask[window], frame.steady.depth[window], rays(frame, rows, columns)
    if not own.any():
        return Agreement(0.0, 1.0, None)
    eye = frame.pose[:3, 3].copy()
    depths = np.array([cast_rays(part, pose, eye, beams) for part in _parts(kind)]).reshape(-1, *own.shape)
    rendered, points = depths.min(axis=0), eye + beams * measured.reshape(-1, 1)
    tolerance, met = _ON_SURFACE + frame.steady.doubt * measured**2 / 2, np.isfinite(rendered)
    # The distance to the surface, since along a ray a grazing one is far off for the least error.
    near = np.abs(shape_of(kind.solids).gaps(points, 0.02, pose)).reshape(own.shape) <= tolerance
    on, past = own & met & near, met & ~near & (measured > rendered + 2 * tolerance)
    depth = on.sum() / mask[low[0] % stride :: stride, low[1] % stride :: stride].sum()
    through = past.sum() / max(1, (met & (measured > 0)).sum())
    if not is_coloured(kind):
        return Agreement(depth, through, None)
    expected = np.array([solid.colour for solid in kind.solids])[depths.argmin(axis=0)] * met[..., None]
    # A lens mixes the colours along an edge.
    plain = on & ~cv2.morphologyEx(expected, cv2.MORPH_GRADIENT, np.ones((5 if stride == 1 else 3,) * 2)).any(axis=2)
    return Agreement(depth, through, _alike(frame.colour[window][plain] / 255, expected[plain]))


def could_show(kind: Kind, colours: NDArray[np.uint8]) -> bool:
    """A test that needs no pose: whether a good part of some rows of RGB have the hue of a part of the kind."""
    seen = colours[:: 1 + len(colours) // _SAMPLES] / 255 + _GLOW
    own = np.array([solid.colour for solid in kind.solids]) + _GLOW
    seen, own = (each / np.linalg.norm(each, axis=1, keepdims=True) for each in (seen, own))
    near = np.linalg.norm(seen[:, None] - own, axis=2).min(axis=1) <= 1.5 * _HUE
    return not is_coloured(kind) or bool(near.mean() >= 0.4)


def is_coloured(kind: Kind) -> bool:
    return any(tuple(solid.colour) != GREY for solid in kind.solids)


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
    errors = seen / a[:, None] - expected / b[:, None]
    # Noise averages out, and a tint does not.
    if np.linalg.norm(np.median(errors, axis=0)) > _HUE / 2:
        return 0.0
    return float(
        np.mean((np.linalg.norm(errors, axis=1) <= _HUE + _NOISE / a) & (np.abs(np.log(a / b)) <= np.log(_SHADING)))
    )
