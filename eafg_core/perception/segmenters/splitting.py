"""Splits clumps into whole objects. Depth places a model's prompts, and both cut the clumps into pieces to be joined.

SAM's masks for a point are a printed word, a face, the object or the pile, and its own score favours none of them. So
no mask is taken for an object: each is evidence of where one may end, and of what belongs together.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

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

_MARGIN, _LEAST_MARGIN = 0.12, 36
"""Around the clumps: as a share of their extent, and in pixels."""
_MOST_PROMPTS, _PROMPT_SPACING = 48, 0.035
_LEAST_SIDE, _MISALIGNED = 0.015, 0.004
"""Metres: the side of a square as large as the least piece, and how far colour and depth may be apart."""
_AGREES, _BEYOND = 0.75, (0.6, 0.15)
"""The least IoU of a silhouette with its object. A pixel outside the clumps weighs so much, with depth and without."""
_SURE, _OUTLINED = 0.5, 0.4
"""A mask cuts if the model expects this IoU of it, and this share of its outline is one in depth too."""


class Part(NamedTuple):
    segment: Segment
    """Its share of the clumps."""
    silhouette: Segment
    """The same thing in the colour image, to be named by. Depth is ragged, and misses what is black or shiny."""


def split(frame: Frame, clumps: Sequence[Segment], propose: Propose) -> list[Part]:
    """Objects that share out every pixel of the clumps. One may span clumps, as a bowl's inside and outside do."""
    everything = np.zeros(frame.depth.shape, np.bool_)
    for clump in clumps:
        everything[clump.window] |= clump.mask
    if not frame.steady.depth[everything].any():
        return [Part(clump, clump) for clump in clumps]
    crop = Crop(frame, everything)
    masks, quality = crop.masks(propose)
    return crop.parts(crop.pieces(masks, quality).joined(), masks, quality)


class Crop:
    """The part of a frame around its clumps, which the model sees magnified. Images here have its rows and columns."""

    def __init__(self, frame: Frame, clumps: Mask) -> None:
        self._frame, self.box = frame, _around(Segment.of(clumps).box, clumps.shape)
        self._window = Segment(self.box, clumps).window
        self._clumps, depth = clumps[self._window], frame.steady.depth[self._window]
        self._read = self._clumps & (depth > 0)
        self._pixel = float(np.median(depth[self._read])) / frame.intrinsics.fx
        self._least = max(12.0, (_LEAST_SIDE / self._pixel) ** 2)
        self._slop = max(1, round(_MISALIGNED / self._pixel))
        # A small hole in the depth is no edge of anything.
        holes = (depth == 0) & ~_grown(~_grown(self._read, 2 * self._slop), 2 * self._slop)
        self._mask = self._clumps | holes
        self._smooth = self._mask & (frame.steady.bridged[self._window] > 0) & ~seams(frame, self._window)

    def masks(self, propose: Propose) -> tuple[list[Mask], NDArray[np.float32]]:
        logits, quality = propose(self._frame.colour[self._window], self._prompts())
        # Where the model is in doubt its logits are a chequerboard.
        return [cv2.resize(cv2.GaussianBlur(each, (3, 3), 0), self._mask.shape[::-1]) > 0 for each in logits], quality

    def pieces(self, masks: Sequence[Mask], quality: NDArray[np.float32]) -> Pieces:
        """The clumps, cut along their seams and along the outline of every mask that may be an object."""
        masks = [mask & self._mask for mask in masks]
        outline, whole = _grown(~self._smooth, self._slop + 1), self._smooth.copy()
        for mask, expected in zip(masks, quality, strict=True):
            rim = mask & _grown(~mask, 1)
            if expected > _SURE and mask.sum() > 2 * self._least and rim.any() and outline[rim].mean() > _OUTLINED:
                whole &= ~(rim & _grown(rim & ~outline, self._slop + 2))
        # Opened, so that a small gap in a seam does not let two things run together.
        labels = self._large(_components(_opened(whole)))
        # What the cuts have shredded is a piece of its own, if it is more than a strip.
        shreds = self._large(_components(_opened(self._smooth & ~_grown(labels > 0, self._slop + 1))))
        labels = self._completed(np.where(shreds > 0, shreds + labels.max(), labels))
        return Pieces(self._frame, self.box, labels, _grown(~self._smooth, 1), masks, quality)

    def parts(self, labels: NDArray[np.intp], masks: Sequence[Mask], quality: NDArray[np.float32]) -> list[Part]:
        """An object's silhouette is the mask that agrees best with its depth, if one agrees well."""
        areas, parts = np.bincount(labels.ravel()), []
        shares = np.array([np.bincount(labels[mask], minlength=len(areas)) for mask in masks])
        beyond = np.where(self._frame.steady.depth[self._window] > 0, *_BEYOND) * (labels == 0)
        claimed = shares[:, 1:].sum(axis=1) + [beyond[mask].sum() for mask in masks]
        for label in np.unique(labels[self._clumps]):
            own = labels == label
            agreement = shares[:, label] / (claimed + areas[label] - shares[:, label])
            best = int((agreement + 0.2 * quality).argmax())
            islands = _components(masks[best])
            shown = masks[best] & np.isin(islands, islands[own]) if agreement[best] > _AGREES else own
            parts.append(Part(part_of(self.box, own & self._clumps), part_of(self.box, shown)))
        return parts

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

    def _large(self, labels: NDArray[np.intp]) -> NDArray[np.intp]:
        return labels * (np.bincount(labels[self._read], minlength=labels.max() + 1) >= self._least)[labels]

    def _completed(self, labels: NDArray[np.intp]) -> NDArray[np.intp]:
        """Each pixel of no piece goes to the nearest in space. A cluster that has no piece becomes one."""
        size = self._frame.depth.shape
        for cluster in clusters(self._frame, Segment(self.box, self._read).whole(size), least_pixels=1):
            own = cluster.whole(size)[self._window]
            if not labels[own].any() and (own.sum() >= self._least or not labels[_grown(own, 4)].any()):
                labels[own] = labels.max() + 1
        if (rest := self._read & (labels == 0)).any():
            rim = (labels > 0) & self._read & _grown((labels == 0) | ~self._read, 2)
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
    sides = extent + 2 * max(_MARGIN * extent.max(), _LEAST_MARGIN)
    sides = np.minimum(np.maximum(sides, sides.max() / 2).astype(int), size[:2])
    top, left = np.clip(np.array([box.top, box.left]) - (sides - extent) // 2, 0, size[:2] - sides).tolist()
    return Box("", left, top, left + int(sides[1]) - 1, top + int(sides[0]) - 1)


def _components(mask: Mask) -> NDArray[np.intp]:
    return np.asarray(cv2.connectedComponents(mask.astype(np.uint8), connectivity=4)[1], np.intp)


def _opened(mask: Mask) -> Mask:
    return _grown(~_grown(~mask, 1), 1)


def _grown(mask: Mask, pixels: int) -> Mask:
    return cv2.dilate(mask.astype(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)) > 0
