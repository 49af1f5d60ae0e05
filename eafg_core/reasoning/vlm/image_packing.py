"""Packs a mosaic's panels into a request's images.

Providers scale an image down to about a thousand pixels, which would blur a tall mosaic. So it is cut at its panels'
borders into sheets that need no scaling, and is tiled in columns only when too few images are allowed for that.
"""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.annotation import drawable
from eafg_core.reasoning.port import Picture

_STRIP = 26
"""The height of a caption. Captions are drawn after scaling, so they stay legible."""
_GAP = 4
_FONT = cv2.FONT_HERSHEY_SIMPLEX


def sheets(pictures: Sequence[Picture], most: int, edge: int) -> tuple[NDArray[np.uint8], ...]:
    """At most `most` images, none longer than `edge`, with every picture in order under its number and caption."""
    if not pictures or not most:
        return ()
    height = max(picture.image.shape[0] for picture in pictures)
    width = max(picture.image.shape[1] for picture in pictures)

    def scale(count: int, columns: int) -> float:
        row = edge // math.ceil(count / columns)
        return min(1.0, (edge - _GAP * (columns - 1)) // columns / width, (row - min(_STRIP, row // 3)) / height)

    def best_columns(count: int) -> int:
        return max(range(1, count + 1), key=lambda columns: scale(count, columns))

    count = math.ceil(len(pictures) / most)
    while count < len(pictures) and scale(count + 1, best_columns(count + 1)) >= scale(count, best_columns(count)):
        count += 1
    found = []
    for first in range(0, len(pictures), count):
        group = pictures[first : first + count]
        columns = best_columns(len(group))
        rows, factor = math.ceil(len(group) / columns), scale(len(group), columns)
        strip = min(_STRIP, edge // rows // 3)
        across, down = max(1, int(width * factor + 1e-6)), max(1, int(height * factor + 1e-6))
        sheet = np.zeros((rows * (strip + down), columns * (across + _GAP) - _GAP, 3), np.uint8)
        for index, picture in enumerate(group):
            top, left = index // columns * (strip + down), index % columns * (across + _GAP)
            image = _scaled(picture.image, factor)
            sheet[top : top + strip, left : left + across] = _caption(first + index + 1, picture.caption, strip, across)
            sheet[top + strip : top + strip + image.shape[0], left : left + image.shape[1]] = image
        found.append(sheet)
    return tuple(found)


def _scaled(image: NDArray[np.uint8], factor: float) -> NDArray[np.uint8]:
    size = max(1, int(image.shape[1] * factor + 1e-6)), max(1, int(image.shape[0] * factor + 1e-6))
    return np.asarray(cv2.resize(np.ascontiguousarray(image), size, interpolation=cv2.INTER_AREA), np.uint8)


def _caption(number: int, caption: str, height: int, width: int) -> NDArray[np.uint8]:
    text = f"{number}. {drawable(caption)}"
    (length, _), _ = cv2.getTextSize(text, _FONT, 1.0, 1)
    size = min(height / 42, max(0.35, (width - 10) / length))
    strip = np.zeros((height, width, 3), np.uint8)
    if height:
        cv2.putText(strip, text, (4, round(height * 0.72)), _FONT, size, (255, 255, 255), 1, cv2.LINE_AA)
    return strip
