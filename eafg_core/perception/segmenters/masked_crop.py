"""A segment as a picture for a classifier."""

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.segments import Segment

_MARGIN = 1.15
"""A crop's side, over the mask's longer one."""
_MOST_ZOOM = 2
"""Enlarged any more, a camera's noise and blur pass for the thing's own texture."""
_HALO = 2
"""Pixels around the mask that are kept, so that the outline is the picture's and not that of a ragged mask."""
_WHITE, _MOST_GAIN = 220, 3.0


def masked_crop(colour: NDArray[np.uint8], segment: Segment, side: int) -> NDArray[np.uint8]:
    """A square of so many pixels, brightened if dim. All around the segment is the plain colour of its setting."""
    box, (rows, columns) = segment.box, segment.mask.shape
    span = max(round(max(rows, columns) * _MARGIN) + 2 * _HALO + 4, side // _MOST_ZOOM)
    top, left = (span - rows) // 2, (span - columns) // 2
    down = np.clip(np.arange(span) + box.top - top, 0, colour.shape[0] - 1)
    across = np.clip(np.arange(span) + box.left - left, 0, colour.shape[1] - 1)
    window = colour[np.ix_(down, across)].astype(np.float32)
    window *= np.clip(_WHITE / max(float(np.percentile(window.max(axis=2), 99)), 1.0), 1.0, _MOST_GAIN)

    mask = np.zeros((span, span), np.float32)
    mask[top : top + rows, left : left + columns] = segment.mask
    kept = cv2.dilate(mask, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * _HALO + 1, 2 * _HALO + 1)))
    opacity = cv2.GaussianBlur(kept, (0, 0), 1.0)[..., None]
    square = opacity * window + (1 - opacity) * np.median(window[kept == 0], axis=0)
    resized = cv2.resize(square, (side, side), interpolation=cv2.INTER_CUBIC if span < side else cv2.INTER_AREA)
    return np.rint(resized.clip(0, 255)).astype(np.uint8)
