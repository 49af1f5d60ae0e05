"""A segmenter that cuts what depth proposes by a model's 2D bounding boxes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.clustering import clusters
from eafg_core.perception.frame import Frame
from eafg_core.perception.segments import Prompts, Segment, Segmentation
from eafg_core.perception.tag_placement import area
from eafg_core.reasoning.port import Exchange
from eafg_core.world.views import Box, Score

_ROUGH = 0.012
"""A model's box is taken to be too small by this share of the picture's width, on each side."""


@dataclass(frozen=True)
class Spotted:
    box: Box
    """Named by a known kind, or with no name."""
    scores: tuple[Score, ...] = ()


BoxModel = Callable[[NDArray[np.uint8], list[Exchange], Sequence[str]], list[Spotted]]
"""A 2D detector: from an RGB image and the phrases to score. It appends its model calls to the list."""


class BoxSegmenter:
    """Its masks may overlap, as a lid's box does a pot's. A box gives one for its kind, and one for its scores."""

    def __init__(self, spot: BoxModel) -> None:
        self._spot = spot

    def segment(self, frame: Frame, prompts: Prompts) -> Segmentation:
        size, record, segments = frame.depth.shape, list[Exchange](), []
        proposed = np.any([each.whole(size) for each in (*prompts.singles, *prompts.clumps)], axis=0)
        spotted = sorted(self._spot(frame.colour, record, prompts.phrases), key=lambda each: -area(each.box))
        for number, each in enumerate(spotted):
            own = np.zeros(size, np.bool_)
            own[_window(each.box, round(_ROUGH * size[1]))] = True
            own &= proposed
            alone = own.copy()
            for smaller in spotted[number + 1 :]:
                alone[_window(smaller.box, 2)] = False
            mask = alone if np.count_nonzero(alone) >= np.count_nonzero(own) / 4 else own
            if each.box.name and mask.any():
                segments.append(replace(Segment.of(mask), kind=each.box.name))
            # A box takes in parts of its neighbours, which its names must not rule out.
            segments += [replace(body, scores=each.scores) for body in clusters(frame, mask)[:1] if each.scores]
        return Segmentation(tuple(segments), tuple(record))


def _window(box: Box, margin: int) -> tuple[slice, slice]:
    rows = slice(max(0, box.top - margin), box.bottom + margin + 1)
    return rows, slice(max(0, box.left - margin), box.right + margin + 1)
