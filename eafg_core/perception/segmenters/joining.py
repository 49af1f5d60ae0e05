"""Joins the pieces of clumps into objects, the likeliest pair first, by depth continuity, convexity and masks."""

import math
from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.clustering import concavity, part_of, spread_over
from eafg_core.perception.frame import Frame
from eafg_core.perception.point_cloud import points_at
from eafg_core.world.views import Box

_SAMPLES = 32
_LEVEL = 0.015
"""Metres: the scale on which two heights count as one."""
_UNLIKE = 80.0
"""Between two 8-bit RGB colours."""
_COVERS = 0.6
"""A mask with this share of a piece holds it."""


class Cues(NamedTuple):
    """What speaks for and against two pieces being of one object. Each is from 0 to 1."""

    contact: float
    """The share of the shorter outline along which the two are one surface."""
    smooth: float
    """The share of their border along which they are."""
    concavity: float
    """The root of the share of the chords between them that cross free space."""
    hollow: float
    """Whether one may be the inside of the other: it is concave, as high and as wide, and a mask holds both."""
    level: float
    """Near 1 if their tops are at one height."""
    union: float
    """How well some mask is just the two."""
    one_whole: float
    """How well some mask is one of them without the other."""
    votes: float
    """Of the masks that hold one, the share that hold the other, for the one that has more."""
    unlike: float
    """How far their colours differ, where they are not one surface. On one, that is print."""
    small: float
    """Near 1 if one of them is too small for an object."""
    rivals: float
    """Near 1 only if each is such a mask, and the model is sure of both."""


WEIGHTS = Cues(
    contact=1.1,
    smooth=0.8,
    concavity=-2.4,
    hollow=6.4,
    level=1.4,
    union=2.2,
    one_whole=-1.8,
    votes=1.3,
    unlike=-1.8,
    small=3.4,
    rivals=-3.0,
)
"""Log odds, by logistic regression on mOSD's `learn` frames, collages of them, and rendered shelves."""
BIAS = -0.15
"""A little under the fitted one: a thing in two pieces does less harm than one that is lost in its neighbour."""


class _Surface(NamedTuple):
    """A piece by itself. Lengths are in metres."""

    box: Box
    colour: NDArray[np.float64]
    pixels: NDArray[np.intp]
    side: float
    """Of a square that looks as large."""
    top: float
    concavity: float


class Pieces:
    """A label image of a box of a frame, with its seams and what each of a model's masks has of each piece."""

    def __init__(
        self,
        frame: Frame,
        box: Box,
        labels: NDArray[np.intp],
        seams: NDArray[np.bool_],
        masks: Sequence[NDArray[np.bool_]],
        quality: NDArray[np.float32],
    ) -> None:
        self._frame, self._box, self._quality = frame, box, quality
        self._labels = np.searchsorted(np.union1d(labels, [0]), labels)
        count = int(self._labels.max()) + 1
        self._areas = np.bincount(self._labels.ravel())
        self._shares = np.array([np.bincount(self._labels[mask], minlength=count) for mask in masks])
        self._mask_areas = self._shares.sum(axis=1)
        # Lengths by the two labels, and by whether the border is a seam.
        self._borders = np.zeros((count, count, 2))
        padded, kinds = np.pad(self._labels, 1), np.pad(seams.astype(np.intp), 1)
        for own, kind in ((padded, kinds), (padded.T, kinds.T)):
            at = own[1:] != own[:-1]
            np.add.at(self._borders, (own[1:][at], own[:-1][at], np.maximum(kind[1:], kind[:-1])[at]), 1)
        self._borders += self._borders.transpose(1, 0, 2).copy()
        self._surfaces = {label: self._surface(label) for label in range(1, count)}

    def joined(self) -> NDArray[np.intp]:
        """The label image, with one label for each object."""
        odds = {pair: self._odds(*pair) for pair in combinations(self._surfaces, 2)}
        while odds and odds[best := max(odds, key=odds.__getitem__)] > 0:
            self._join(*best)
            odds = {
                pair: self._odds(*pair) if best[0] in pair else old for pair, old in odds.items() if best[1] not in pair
            }
        return self._labels

    def cues(self, a: int, b: int) -> Cues | None:
        """None for two that neither touch nor lie in one mask."""
        areas, shares, (flat, seam) = self._areas[[a, b]], self._shares[:, [a, b]], self._borders[a, b]
        holds, border = shares > _COVERS * areas, flat + seam
        both, quality = holds.all(axis=1), self._quality
        if not border and not both.any():
            return None
        outline = min(self._borders[a].sum(), self._borders[b].sum())
        union = shares.sum(axis=1) / (self._mask_areas + areas.sum() - shares.sum(axis=1))
        alone = shares / (self._mask_areas[:, None] + areas - shares) * ~holds[:, ::-1]
        whole = (quality[:, None] * alone**2).max(axis=0)
        first, second = self._surfaces[a], self._surfaces[b]
        level = math.exp(-abs(first.top - second.top) / _LEVEL)
        lefts, rights = zip(*((each.box.left, each.box.right + 1) for each in (first, second)), strict=True)
        abreast = max(0, min(rights) - max(lefts)) / (max(rights) - min(lefts))
        smooth = flat / (border + 4)
        return Cues(
            contact=flat / outline,
            smooth=smooth,
            concavity=math.sqrt(concavity(self._frame, first.pixels, second.pixels)),
            hollow=math.sqrt(max(first.concavity, second.concavity) * level) * abreast * float((quality * both).max()),
            level=level,
            union=float((quality * both * union**2).max()),
            one_whole=float(whole.max()),
            votes=float((quality @ both / (quality @ holds + 0.2)).max()),
            unlike=(1 - smooth) * min(1.0, math.dist(first.colour, second.colour) / _UNLIKE),
            small=math.exp(-min(first.side, second.side) / 0.03),
            rivals=float(whole.min() ** 4),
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
        del self._surfaces[gone]
        self._surfaces[kept] = self._surface(kept)

    def _surface(self, label: int) -> _Surface:
        frame, piece = self._frame, part_of(self._box, self._labels == label)
        pixels = spread_over(frame, piece, 8 * _SAMPLES)
        top = np.percentile(points_at(frame, *pixels.T)[:, 2], 99)
        side = math.sqrt(self._areas[label]) * frame.steady.depth[tuple(pixels.T)].mean() / frame.intrinsics.fx
        few = spread_over(frame, piece, _SAMPLES)
        return _Surface(
            piece.box,
            frame.colour[tuple(pixels.T)].mean(axis=0),
            few,
            float(side),
            float(top),
            concavity(frame, few, few),
        )
