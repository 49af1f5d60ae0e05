"""Joins the pieces of clumps into objects, the likeliest pair first, by depth continuity, convexity and masks."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.clustering import concavity, part_of, spread_over
from eafg_core.perception.frame import Frame
from eafg_core.world.views import Box

_SAMPLES = 32
_COVERS = 0.6
"""A mask with this share of a piece holds it."""


class Cues(NamedTuple):
    """What speaks for and against two pieces being of one object. Each is from 0 to 1."""

    contact: float
    """The share of the shorter outline along which the two are one surface."""
    smooth: float
    """The share of their border along which they are."""
    ridge: float
    """The share of their border that is a convex edge."""
    seam: float
    """The share of the shorter outline that is a seam between them."""
    concavity: float
    """The root of the share of the chords between them that cross free space."""
    together: float
    """The best IoU that the model expects of a mask that holds both."""
    union: float
    """How well some mask is just the two."""
    both_whole: float
    """How well each is some mask without the other: the worse of them."""
    one_whole: float
    """The better of them."""
    votes: float
    """Of the masks that hold one, the share that hold the other, for the one that has more."""
    small: float
    """Near 1 if one of them is too small for an object."""
    apart: float


WEIGHTS, BIAS = Cues(1, 2, 0.4, -0.1, -1.3, 0.2, 2.5, -1, -1.2, 1.1, 4.3, 0.4), -1.2
"""Log odds, from a logistic regression on mOSD's `learn` frames, collages of them and generated shelves."""


class Pieces:
    """A label image of a box of a frame, with its borders' kinds and what each of a model's masks has of each piece."""

    def __init__(
        self,
        frame: Frame,
        box: Box,
        labels: NDArray[np.intp],
        seams: NDArray[np.bool_],
        ridges: NDArray[np.bool_],
        masks: Sequence[NDArray[np.bool_]],
        quality: NDArray[np.float32],
    ) -> None:
        self._frame, self._box, self._quality = frame, box, quality
        self._labels = np.searchsorted(np.union1d(labels, [0]), labels)
        count = int(self._labels.max()) + 1
        self._areas = np.bincount(self._labels.ravel())
        self._shares = np.array([np.bincount(self._labels[mask], minlength=count) for mask in masks])
        self._mask_areas = self._shares.sum(axis=1)
        # Lengths by the two labels, and by whether the border is flat, a ridge or a seam.
        self._borders = np.zeros((count, count, 3))
        padded, kinds = np.pad(self._labels, 1), np.pad(np.where(seams, 2, ridges), 1)
        for own, kind in ((padded, kinds), (padded.T, kinds.T)):
            at = own[1:] != own[:-1]
            np.add.at(self._borders, (own[1:][at], own[:-1][at], np.maximum(kind[1:], kind[:-1])[at]), 1)
        self._borders += self._borders.transpose(1, 0, 2).copy()
        self._pixels = {label: self._spread(label) for label in range(1, count)}

    def joined(self) -> NDArray[np.intp]:
        """The label image, with one label for each object."""
        odds = {pair: self._odds(*pair) for pair in combinations(self._pixels, 2)}
        while odds and odds[best := max(odds, key=odds.__getitem__)] > 0:
            self._join(*best)
            odds = {
                pair: self._odds(*pair) if best[0] in pair else old for pair, old in odds.items() if best[1] not in pair
            }
        return self._labels

    def cues(self, a: int, b: int) -> Cues | None:
        """None for two that neither touch nor lie in one mask."""
        areas, shares, (flat, ridge, seam) = self._areas[[a, b]], self._shares[:, [a, b]], self._borders[a, b]
        holds, border = shares > _COVERS * areas, flat + ridge + seam
        both, quality = holds.all(axis=1), self._quality
        if not border and not both.any():
            return None
        outline = min(self._borders[a].sum(), self._borders[b].sum())
        union = shares.sum(axis=1) / (self._mask_areas + areas.sum() - shares.sum(axis=1))
        alone = shares / (self._mask_areas[:, None] + areas - shares) * ~holds[:, ::-1]
        whole = (quality[:, None] * alone**2).max(axis=0)
        smaller = (a, b)[int(areas.argmin())]
        depths = self._frame.steady.depth[tuple(self._pixels[smaller].T)]
        side = math.sqrt(areas.min()) * float(depths.mean()) / self._frame.intrinsics.fx
        return Cues(
            contact=(flat + ridge) / outline,
            smooth=(flat + ridge) / (border + 4),
            ridge=ridge / (border + 4),
            seam=seam / outline,
            concavity=math.sqrt(concavity(self._frame, self._pixels[a], self._pixels[b])),
            together=float((quality * both).max()),
            union=float((quality * both * union**2).max()),
            both_whole=float(whole.min()),
            one_whole=float(whole.max()),
            votes=float((quality @ both / (quality @ holds + 0.2)).max()),
            small=math.exp(-side / 0.03),
            apart=float(not border),
        )

    def _odds(self, a: int, b: int) -> float:
        cues = self.cues(a, b)
        return -math.inf if cues is None else float(np.dot(cues, WEIGHTS)) + BIAS

    def _join(self, kept: int, gone: int) -> None:
        self._labels[self._labels == gone] = kept
        for table in (self._areas, self._shares.T, self._borders, self._borders.transpose(1, 0, 2)):
            table[kept] += table[gone]
            table[gone] = 0
        self._borders[kept, kept] = 0
        del self._pixels[gone]
        self._pixels[kept] = self._spread(kept)

    def _spread(self, label: int) -> NDArray[np.intp]:
        return spread_over(self._frame, part_of(self._box, self._labels == label), _SAMPLES)
