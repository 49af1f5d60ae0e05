"""Splits clumps into whole objects: depth places a model's prompts, chooses among its masks and joins the pieces.

SAM's masks for a point are a printed word, a face, the object or the pile, and its own score favours none of them.
The object is the one that ends where the depth has a seam, and has none inside.
"""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

from eafg_core.perception.clustering import clusters, concavity, part_of, seams
from eafg_core.perception.frame import Frame
from eafg_core.perception.point_cloud import points_at
from eafg_core.perception.segments import Segment
from eafg_core.world.transforms import Array
from eafg_core.world.views import Box

Mask: TypeAlias = NDArray[np.bool_]
Propose: TypeAlias = Callable[[NDArray[np.uint8], NDArray[np.intp]], tuple[NDArray[np.float32], NDArray[np.float32]]]
"""From an image and rows of (row, column): masks as logits, of any one size, and the IoU that it expects of each."""

_MARGIN, _LEAST_CROP = 0.12, 96
"""Around the clumps, as a share of their extent, and the least side of the crop in pixels."""
_MOST_PROMPTS, _PROMPT_SPACING = 48, 0.035
_LEAST_SIDE = 0.015
"""Metres: the side of a square as large as the least piece."""
_COARSE = 200
"""Masks are compared in an image of about so many pixels a side."""


class Cues(NamedTuple):
    """What speaks for and against a mask being one whole object. Each is from 0 to 1."""

    quality: float
    """The IoU that the model expects."""
    stability: float
    """How little of it goes at a stricter threshold."""
    spill: float
    """Its share that lies on depth outside the clumps."""
    outline: float
    """The share of its outline that is on a seam or at the clumps' edge."""
    division: float
    """Its share outside its largest smooth patch."""
    concavity: float


_WEIGHTS, _BIAS = Cues(3, 1, -3, 4, -2, -3), -4.0


class Candidate(NamedTuple):
    logits: NDArray[np.float32]
    coarse: Mask
    cues: Cues

    @property
    def merit(self) -> float:
        return float(np.dot(self.cues, _WEIGHTS)) + _BIAS


def split(frame: Frame, clumps: Sequence[Segment], propose: Propose) -> list[Segment]:
    """Segments that share out every pixel of the clumps. One may span clumps, as a bowl's inside and outside do."""
    if not clumps:
        return []
    everything = np.logical_or.reduce([clump.whole(frame.depth.shape) for clump in clumps])
    if not frame.steady.depth[everything].any():
        return list(clumps)
    crop = Crop(frame, everything)
    candidates = crop.candidates(propose)
    labels = crop.painted(_chosen(candidates))
    labels = crop.joined(crop.completed(labels), candidates)
    return [part_of(crop.box, labels == label) for label in np.unique(labels[labels > 0])]


class Crop:
    """The part of a frame around its clumps, which the model sees magnified. Images here have its rows and columns."""

    def __init__(self, frame: Frame, clumps: Mask) -> None:
        self._frame, self.box = frame, _around(Segment.of(clumps).box, clumps.shape)
        self._window = Segment(self.box, clumps).window
        self._mask, self._depth = clumps[self._window], frame.steady.depth[self._window]
        self._read = self._mask & (self._depth > 0)
        self._pixel = float(np.median(self._depth[self._read])) / frame.intrinsics.fx
        self._least = max(12.0, (_LEAST_SIDE / self._pixel) ** 2)
        self._smooth = self._read & ~seams(frame, self._window)
        self._patches = _components(self._smooth)
        self._stride = max(1, round(max(self._mask.shape) / _COARSE))
        self._near_seam = _grown(~self._smooth, max(self._stride + 1, round(0.004 / self._pixel)))

    def candidates(self, propose: Propose) -> list[Candidate]:
        """The model's masks that are large enough, the best first."""
        found = []
        mask, patches, near_seam = (self._coarse(each) for each in (self._mask, self._patches, self._near_seam))
        elsewhere = ~_grown(mask, 1) & (self._coarse(self._depth) > 0)
        for logits, quality in zip(*propose(self._frame.colour[self._window], self._prompts()), strict=True):
            small = _resized(logits, mask.shape)
            own = (small > 0) & mask
            if own.sum() * self._stride**2 < self._least:
                continue
            sizes = np.bincount(patches[own], minlength=2)[1:]
            pixels = self._spread(own)
            cues = Cues(
                float(quality),
                float(((small > 1) & mask).sum() / ((small > -1) & mask).sum()),
                float(((small > 0) & elsewhere).sum() / (small > 0).sum()),
                float(near_seam[own & _grown(~own, 1)].mean()) if not own.all() else 1.0,
                float(1 - sizes.max() / max(sizes.sum(), 1)),
                concavity(self._frame, pixels, pixels),
            )
            found.append(Candidate(logits, own, cues))
        return sorted(found, key=lambda each: -each.merit)

    def painted(self, chosen: Sequence[Candidate]) -> NDArray[np.intp]:
        """A label image. Colour and depth never quite align, so a mask loses its slivers of what is behind it."""
        labels = np.zeros(self._mask.shape, np.intp)
        for label, candidate in enumerate(chosen, 1):
            parts = self._clusters((_resized(candidate.logits, labels.shape) > 0) & self._mask & (labels == 0))
            for part in parts:
                if part is parts[0] or _opened(part, 2).sum() >= self._least / 2:
                    labels[part] = label
        return labels

    def completed(self, labels: NDArray[np.intp]) -> NDArray[np.intp]:
        """What no mask took becomes pieces of its own, or if it is small or thin goes to the nearest piece."""
        labels = labels.copy()
        for part in self._clusters(_opened(self._smooth & (labels == 0), 2)):
            if part.sum() >= self._least:
                labels[part] = labels.max() + 1
        # A clump is never dropped, nor given to a thing that is far from it.
        for part in self._clusters(self._read):
            if not labels[part].any() and not labels[_grown(part, 4)].any():
                labels[part] = labels.max() + 1
        if not labels.any():
            return self._mask.astype(np.intp)
        rest, taken = self._read & (labels == 0), labels > 0
        if rest.any():
            rim = taken & _grown(~taken, 2) if (taken & _grown(~taken, 2)).any() else taken
            labels[rest] = labels[rim][cKDTree(self._points(rim)).query(self._points(rest))[1]]
        if (unread := self._mask & (labels == 0)).any():
            labels[unread] = labels[labels > 0][cKDTree(np.argwhere(labels)).query(np.argwhere(unread))[1]]
        return labels

    def joined(self, labels: NDArray[np.intp], candidates: Sequence[Candidate]) -> NDArray[np.intp]:
        return labels

    def _prompts(self) -> NDArray[np.intp]:
        """One deep inside each smooth patch, and then more, spread over the large ones, which may be several things."""
        inside = cv2.distanceTransform(np.pad(self._smooth, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
        sizes, prompts = np.bincount(self._patches.ravel()), []
        for patch in np.argsort(-sizes, kind="stable")[: _MOST_PROMPTS * 2 // 3]:
            if patch and sizes[patch] >= self._least / 2:
                prompts.append(np.unravel_index(np.where(self._patches == patch, inside, 0).argmax(), inside.shape))
        pixels = np.argwhere(inside >= min(0.006 / self._pixel, inside.max()) if inside.any() else self._read)
        prompts = prompts or [tuple(pixels[len(pixels) // 2])]
        gaps = cKDTree(prompts).query(pixels)[0]
        while len(prompts) < _MOST_PROMPTS and gaps.max() * self._pixel > _PROMPT_SPACING:
            prompts.append(tuple(pixels[gaps.argmax()]))
            gaps = np.minimum(gaps, np.linalg.norm(pixels - prompts[-1], axis=1))
        return np.array(prompts, np.intp)

    def _coarse(self, image: NDArray[Any]) -> NDArray[Any]:
        return image[self._stride // 2 :: self._stride, self._stride // 2 :: self._stride]

    def _spread(self, coarse: Mask) -> NDArray[np.intp]:
        """Pixels of the frame, spread over a coarse mask and off its rim."""
        own = coarse & self._coarse(self._read)
        inner = own & ~_grown(~own, 2)
        pixels = np.argwhere(inner if 3 * inner.sum() > own.sum() else own)
        pixels = pixels[(np.arange(40 if len(pixels) else 0) * 0.6180339887 % 1 * len(pixels)).astype(np.intp)]
        return pixels * self._stride + self._stride // 2 + np.array([self.box.top, self.box.left])

    def _points(self, mask: Mask) -> Array:
        rows, columns = np.nonzero(mask)
        return points_at(self._frame, rows + self.box.top, columns + self.box.left)

    def _clusters(self, mask: Mask) -> list[Mask]:
        size = self._frame.depth.shape
        return [part.whole(size)[self._window] for part in clusters(self._frame, Segment(self.box, mask).whole(size))]


def _chosen(candidates: Sequence[Candidate]) -> list[Candidate]:
    """The best masks that hardly overlap."""
    chosen: list[Candidate] = []
    for each in candidates:
        taken = sum(int((each.coarse & other.coarse).sum()) for other in chosen)
        if each.merit > _LEAST_MERIT and taken < _OVERLAP * each.coarse.sum():
            chosen.append(each)
    return chosen


_LEAST_MERIT, _OVERLAP = -1.0, 0.3


def _around(box: Box, size: tuple[int, ...]) -> Box:
    """With a margin, and at most twice as long as it is wide, since the model stretches it to a square."""
    extent = np.array([box.bottom - box.top + 1, box.right - box.left + 1])
    sides = extent + 2 * _MARGIN * extent.max()
    sides = np.minimum(np.maximum(sides, max(sides.max() / 2, _LEAST_CROP)).astype(int), size[:2])
    top, left = np.clip(np.array([box.top, box.left]) - (sides - extent) // 2, 0, size[:2] - sides).tolist()
    return Box("", left, top, left + int(sides[1]) - 1, top + int(sides[0]) - 1)


def _resized(logits: NDArray[np.float32], size: tuple[int, ...]) -> NDArray[np.float32]:
    return np.asarray(cv2.resize(logits, (size[1], size[0]), interpolation=cv2.INTER_LINEAR), np.float32)


def _components(mask: Mask) -> NDArray[np.intp]:
    return np.asarray(cv2.connectedComponents(mask.astype(np.uint8), connectivity=4)[1], np.intp)


def _grown(mask: Mask, pixels: int) -> Mask:
    return cv2.dilate(mask.astype(np.uint8), np.ones((2 * pixels + 1,) * 2, np.uint8)) > 0


def _opened(mask: Mask, pixels: int) -> Mask:
    return _grown(~_grown(~mask, pixels), pixels)
