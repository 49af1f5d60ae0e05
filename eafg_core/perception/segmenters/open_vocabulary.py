"""The segmenter of `--detector open`: SAM 2.1 splits clumps, and SigLIP 2 names every segment."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import binary_closing, binary_fill_holes

from eafg_core.perception.frame import Frame
from eafg_core.perception.segmenters.inpainting import inpainted
from eafg_core.perception.segmenters.loading import SAM, SIGLIP
from eafg_core.perception.segmenters.name_prior import extents_of
from eafg_core.perception.segmenters.sam import Sam
from eafg_core.perception.segmenters.siglip import Namer
from eafg_core.perception.segmenters.splitting import Part, split
from eafg_core.perception.segments import Prompts, Segment, Segmentation

_NOTCH = 4
"""Pixels: half the width of the widest."""


class OpenSegmenter:
    """A `Segmenter`. Each model is a name on the hub or a folder, and `InputError` says at once if one is missing."""

    def __init__(self, sam: str | None = None, siglip: str | None = None) -> None:
        self._sam, self._namer = Sam(SAM if sam is None else sam), Namer(SIGLIP if siglip is None else siglip)

    def segment(self, frame: Frame, prompts: Prompts) -> Segmentation:
        """The singles in their order, and then the clumps' pieces."""
        parts = [*(Part(each, each) for each in prompts.singles), *split(frame, prompts.clumps, self._sam.masks)]
        shown = [_without_holes(frame, part.silhouette) for part in parts]
        scores = self._namer.scores(*inpainted(frame, shown), prompts.phrases, [extents_of(frame, s) for s in shown])
        return Segmentation(tuple(replace(part.segment, scores=own) for part, own in zip(parts, scores, strict=True)))


def _without_holes(frame: Frame, segment: Segment) -> Segment:
    """With the holes and notches filled in at which the depth has no reading. They would look like spots on it."""
    closed = binary_closing(np.pad(segment.mask, _NOTCH), iterations=_NOTCH)[_NOTCH:-_NOTCH, _NOTCH:-_NOTCH]
    return replace(segment, mask=segment.mask | (binary_fill_holes(closed) & (frame.steady.depth[segment.window] == 0)))
