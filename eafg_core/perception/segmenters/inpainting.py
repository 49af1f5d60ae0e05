"""Painting over the fingers that hold a thing. Cut out, they leave a bite that makes a jug of a bottle."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import distance_transform_edt, label

from eafg_core.perception.frame import Frame
from eafg_core.perception.segments import Segment

_WIDEST = 0.1
"""Metres: the disc that does not fit in a bite. It fits in the bend of a banana."""
_IN_FRONT = 0.008
"""Metres by which what fills a bite is nearer than its edge, in the median. A table beside a flat thing is less so."""
_FEWEST_PIXELS = 30


def inpainted(frame: Frame, segments: Sequence[Segment]) -> tuple[NDArray[np.uint8], list[Segment]]:
    """The picture and the segments, with each narrow bite that something nearer takes filled from its surroundings."""
    colour, taken, whole = frame.colour.copy(), np.zeros(frame.depth.shape, np.bool_), []
    for segment in segments:
        taken[segment.window] |= segment.mask
    for segment in segments:
        if (bites := _bites(frame, segment) & ~taken[segment.window]).any():
            own = np.ascontiguousarray(frame.colour[segment.window])
            painted = cv2.inpaint(own, (~segment.mask).view(np.uint8), 3, cv2.INPAINT_TELEA)
            colour[segment.window][bites] = painted[bites]
        whole.append(replace(segment, mask=segment.mask | bites))
    return colour, whole


def _bites(frame: Frame, segment: Segment) -> NDArray[np.bool_]:
    depth, bites = frame.steady.depth[segment.window], np.zeros_like(segment.mask)
    if not (read := segment.mask & (depth > 0)).any():
        return bites
    radius = min(round(_WIDEST / 2 * frame.intrinsics.fx / float(np.median(depth[read]))), max(depth.shape))
    # A closing by a disc, from two distance transforms.
    grown = distance_transform_edt(~np.pad(segment.mask, pad := radius + 1)) <= radius
    notches, count = label((distance_transform_edt(grown) > radius)[pad:-pad, pad:-pad] & ~segment.mask)
    edge = depth[tuple(distance_transform_edt(~read, return_distances=False, return_indices=True))]
    for notch in (notches == number for number in range(1, count + 1)):
        measured = notch & (depth > 0)
        if np.count_nonzero(measured) >= _FEWEST_PIXELS and np.median((edge - depth)[measured]) >= _IN_FRONT:
            bites |= notch
    return bites
