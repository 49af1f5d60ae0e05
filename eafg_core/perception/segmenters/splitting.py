"""Splits clumps into whole objects. Depth places a model's prompts, and both cut the clumps into pieces to be joined.

SAM's masks for a point are a printed word, a face, the object or the pile, and its own score favours none of them. So
no mask is taken for an object: each is evidence of where one may end, and of what belongs together.
"""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

from eafg_core.perception.clustering import clusters, part_of, seams
from eafg_core.perception.frame import Frame
from eafg_core.perception.point_cloud import points_at
from eafg_core.perception.segmenters.joining import Pieces
from eafg_core.perception.segments import Segment
from eafg_core.world.transforms import Array
from eafg_core.world.views import Box

Mask: TypeAlias = NDArray[np.bool_]
Propose: TypeAlias = Callable[[NDArray[np.uint8], NDArray[np.intp]], tuple[NDArray[np.float32], NDArray[np.float32]]]
"""From an image and rows of (row, column): masks as logits, of any one size, and the IoU that it expects of each."""

_MARGIN, _LEAST_CROP = 0.12, 96
"""Around the clumps, as a share of their extent, and the least side of the crop in pixels."""
_MOST_PROMPTS, _PROMPT_SPACING = 48, 0.035
_LEAST_SIDE, _MISALIGNED = 0.015, 0.004
"""Metres: the side of a square as large as the least piece, and how far colour and depth may be apart."""
_SURE, _OUTLINED = 0.5, 0.4
"""A mask cuts if the model expects this IoU of it, and this share of its outline is one in depth too."""


def split(frame: Frame, clumps: Sequence[Segment], propose: Propose) -> list[Segment]:
    """Segments that share out every pixel of the clumps. One may span clumps, as a bowl's inside and outside do."""
    everything = np.zeros(frame.depth.shape, np.bool_)
    for clump in clumps:
        everything[clump.window] |= clump.mask
    if not frame.steady.depth[everything].any():
        return list(clumps)
    crop = Crop(frame, everything)
    labels = crop.pieces(propose).joined()
    return [part_of(crop.box, labels == label) for label in np.unique(labels[labels > 0])]


class Crop:
    """The part of a frame around its clumps, which the model sees magnified. Images here have its rows and columns."""

    def __init__(self, frame: Frame, clumps: Mask) -> None:
        self._frame, self.box = frame, _around(Segment.of(clumps).box, clumps.shape)
        self._window = Segment(self.box, clumps).window
        self._mask, depth = clumps[self._window], frame.steady.depth[self._window]
        self._read = self._mask & (depth > 0)
        self._pixel = float(np.median(depth[self._read])) / frame.intrinsics.fx
        self._least = max(12.0, (_LEAST_SIDE / self._pixel) ** 2)
        self._slop = max(1, round(_MISALIGNED / self._pixel))
        self._smooth = self._read & ~seams(frame, self._window)

    def pieces(self, propose: Propose) -> Pieces:
        """The clumps, cut along their seams and along the outline of every mask that may be an object."""
        logits, quality = propose(self._frame.colour[self._window], self._prompts())
        masks = [(cv2.resize(each, self._mask.shape[::-1]) > 0) & self._mask for each in logits]
        outline, whole = _grown(~self._smooth, self._slop + 1), self._smooth.copy()
        for mask, expected in zip(masks, quality, strict=True):
            rim = mask & _grown(~mask, 1)
            if expected > _SURE and mask.sum() > 2 * self._least and rim.any() and outline[rim].mean() > _OUTLINED:
                whole &= ~(rim & _grown(rim & ~outline, self._slop + 2))
        # Opened, so that a small gap in a seam does not let two things run together.
        labels = _components(_grown(~_grown(~whole, 1), 1))
        labels[np.bincount(labels.ravel())[labels] < self._least] = 0
        labels = self._completed(labels)
        return Pieces(self._frame, self.box, labels, _grown(~self._smooth, 1), masks, quality)

    def _prompts(self) -> NDArray[np.intp]:
        """One deep inside each smooth patch, and then more, spread over the large ones, which may be several things."""
        inside = cv2.distanceTransform(np.pad(self._smooth, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
        patches = _components(self._smooth)
        sizes, prompts = np.bincount(patches.ravel()), []
        for patch in np.argsort(-sizes, kind="stable")[: _MOST_PROMPTS * 2 // 3]:
            if patch and sizes[patch] >= self._least / 2:
                prompts.append(np.unravel_index(np.where(patches == patch, inside, 0).argmax(), inside.shape))
        pixels = np.argwhere(inside >= min(0.006 / self._pixel, inside.max()) if inside.any() else self._read)
        prompts = prompts or [tuple(pixels[len(pixels) // 2])]
        gaps = cKDTree(prompts).query(pixels)[0]
        while len(prompts) < _MOST_PROMPTS and gaps.max() * self._pixel > _PROMPT_SPACING:
            prompts.append(tuple(pixels[gaps.argmax()]))
            gaps = np.minimum(gaps, np.linalg.norm(pixels - prompts[-1], axis=1))
        return np.array(prompts, np.intp)

    def _completed(self, labels: NDArray[np.intp]) -> NDArray[np.intp]:
        """Each pixel of no piece goes to the nearest in space. A cluster that has no piece becomes one."""
        size = self._frame.depth.shape
        for cluster in clusters(self._frame, Segment(self.box, self._read).whole(size), least_pixels=1):
            own = cluster.whole(size)[self._window]
            if not labels[own].any() and (own.sum() >= self._least or not labels[_grown(own, 4)].any()):
                labels[own] = labels.max() + 1
        if (rest := self._read & (labels == 0)).any():
            rim = (labels > 0) & _grown(labels == 0, 2)
            labels[rest] = labels[rim][cKDTree(self._points(rim)).query(self._points(rest))[1]]
        if (unread := self._mask & (labels == 0)).any():
            labels[unread] = labels[labels > 0][cKDTree(np.argwhere(labels)).query(np.argwhere(unread))[1]]
        return labels

    def _points(self, mask: Mask) -> Array:
        rows, columns = np.nonzero(mask)
        return points_at(self._frame, rows + self.box.top, columns + self.box.left)


def _around(box: Box, size: tuple[int, ...]) -> Box:
    """With a margin, and at most twice as long as it is wide, since the model stretches it to a square."""
    extent = np.array([box.bottom - box.top + 1, box.right - box.left + 1])
    sides = extent + 2 * _MARGIN * extent.max()
    sides = np.minimum(np.maximum(sides, max(sides.max() / 2, _LEAST_CROP)).astype(int), size[:2])
    top, left = np.clip(np.array([box.top, box.left]) - (sides - extent) // 2, 0, size[:2] - sides).tolist()
    return Box("", left, top, left + int(sides[1]) - 1, top + int(sides[0]) - 1)


def _components(mask: Mask) -> NDArray[np.intp]:
    return np.asarray(cv2.connectedComponents(mask.astype(np.uint8), connectivity=4)[1], np.intp)


def _grown(mask: Mask, pixels: int) -> Mask:
    return cv2.dilate(mask.astype(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)) > 0
