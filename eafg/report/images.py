"""Images as data URLs, so that the page needs no other file."""

import base64

import cv2
import numpy as np

from eafg_core.perception.annotation import Image, encode_png
from eafg_core.perception.voxel_grid import Mask, VoxelGrid

_SEEN, _UNSEEN, _HIDING, _SOLID = (214, 236, 227), (58, 70, 88), (230, 126, 20), (255, 255, 255)
"""RGB, as in the legend."""


def photo(image: Image) -> str:
    data = cv2.imencode(".jpg", cv2.cvtColor(image, cv2.COLOR_RGB2BGR), [cv2.IMWRITE_JPEG_QUALITY, 88])[1]
    return _url("jpeg", data.tobytes())


def top_view(grid: VoxelGrid, hiding: Mask | None) -> str:
    """A voxel grid from above: a pixel per column, the region's front at the bottom, darker where unseen."""
    unseen = (~grid.seen).sum(axis=2)
    share = (unseen / np.maximum(1, unseen + (grid.free & grid.seen).sum(axis=2)))[..., None]
    pixels = (1 - share) * _SEEN + share * _UNSEEN
    pixels[(grid.taken & grid.seen & ~grid.free).all(axis=2)] = _SOLID
    if hiding is not None:
        pixels[hiding.any(axis=2)] = _HIDING
    return _url("png", encode_png(np.ascontiguousarray(pixels.transpose(1, 0, 2)[::-1], dtype=np.uint8)))


def _url(kind: str, data: bytes) -> str:
    return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
