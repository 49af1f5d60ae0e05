"""Placement of name tags and insets on an annotated image, in pixels."""

from collections.abc import Collection, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.frame import Box

_STEP = 2
_MOSTLY = 0.85


def area(box: Box) -> int:
    return (box.right - box.left + 1) * (box.bottom - box.top + 1)


def middle(box: Box) -> tuple[int, int]:
    return (box.left + box.right) // 2, (box.top + box.bottom) // 2


def deepest_pixel(mask: NDArray[np.bool_]) -> tuple[tuple[int, int], float]:
    """The maximum of a mask's distance transform: the pixel, and its distance to the edge."""
    depth = cv2.distanceTransform(np.pad(mask[::_STEP, ::_STEP], 1).astype(np.uint8), cv2.DIST_L2, 3)
    row, column = np.unravel_index(int(np.argmax(depth)), depth.shape)
    return (_STEP * int(column - 1), _STEP * int(row - 1)), _STEP * float(depth.max())


def within(
    name: str,
    size: tuple[int, int],
    mask: NDArray[np.bool_],
    near: tuple[int, int],
    taken: Collection[Box],
    share: float = _MOSTLY,
) -> Box | None:
    """A free place that lies on a mask by at least `share`: as fully as can be, and then as near to a pixel."""
    (width, height), sums = size, cv2.integral(mask.view(np.uint8))
    # Only a place that meets the mask's bounding box can lie on it.
    x, y, wide, high = cv2.boundingRect(mask.view(np.uint8))
    left = np.arange(max(x - width, 0) // 4 * 4, min(x + wide, mask.shape[1] - width), 4)
    top = np.arange(max(y - height, 0) // 4 * 4, min(y + high, mask.shape[0] - height), 4)[:, None]
    on = sums[top + height, left + width] - sums[top, left + width] - sums[top + height, left] + sums[top, left]
    fits = on >= share * width * height
    for other in taken:
        fits &= ~_touching(left, top, size, other)
    if not fits.any():
        return None
    cost = np.hypot(left + width / 2 - near[0], top + height / 2 - near[1]) - 1000 * on / (width * height)
    return _cheapest(name, size, left, top, np.where(fits, cost, np.inf))


def beside(
    name: str, size: tuple[int, int], box: Box, tags: Sequence[Box], keep_clear: Collection[Box], shape: tuple[int, ...]
) -> Box:
    """The place nearest to a box where a tag covers no other tag and none of the `keep_clear` boxes."""
    width, height = size
    left, top = np.arange(0, max(1, shape[1] - width), 6), np.arange(0, max(1, shape[0] - height), 3)[:, None]
    across = np.maximum(0, np.maximum(box.left - left - width, left - box.right))
    down = np.maximum(0, np.maximum(box.top - top - height, top - box.bottom))
    cost = np.hypot(across, down) + np.hypot(left + width / 2 - middle(box)[0], top + height + 4 - box.top) / 4
    for other in tags:
        cost += 1e6 * _touching(left, top, size, other)
    for other in keep_clear:
        # A name may lie on a large object, rather than far from its own.
        cost += (60 if area(other) > 10 * width * height else 1e4) * _touching(left, top, size, other)
    return _cheapest(name, size, left, top, cost)


def _touching(left: NDArray[np.int64], top: NDArray[np.int64], size: tuple[int, int], other: Box) -> NDArray[np.bool_]:
    across = (left <= other.right + 3) & (left + size[0] >= other.left - 3)
    return across & (top <= other.bottom + 3) & (top + size[1] >= other.top - 3)


def _cheapest(
    name: str, size: tuple[int, int], left: NDArray[np.int64], top: NDArray[np.int64], cost: NDArray[np.float64]
) -> Box:
    row, column = np.unravel_index(int(cost.argmin()), cost.shape)
    x, y = int(left[column]), int(top[row, 0])
    return Box(name, x, y, x + size[0], y + size[1])
