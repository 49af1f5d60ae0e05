"""What a segmenter is asked about a frame, and its answer: masks with scored names."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eafg_core.reasoning.port import Exchange
from eafg_core.world.views import Box, Score


@dataclass(frozen=True, eq=False)
class Segment:
    """Pixels of a frame."""

    box: Box
    """Tight around them. Its name is that of the believed object which they show, if any."""
    mask: NDArray[np.bool_]
    """The rows and columns of the box."""
    scores: tuple[Score, ...] = ()
    """As in a `View`."""
    kind: str = ""
    """The map's kind that a model takes it for, if any."""

    @staticmethod
    def of(mask: NDArray[np.bool_], name: str = "") -> "Segment":
        """From a mask of the whole frame, with at least one pixel set."""
        rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
        left, top, right, bottom = int(columns[0]), int(rows[0]), int(columns[-1]), int(rows[-1])
        return Segment(Box(name, left, top, right, bottom), mask[top : bottom + 1, left : right + 1].copy())

    @property
    def window(self) -> tuple[slice, slice]:
        """Indexes the box in an image."""
        return slice(self.box.top, self.box.bottom + 1), slice(self.box.left, self.box.right + 1)

    def whole(self, size: tuple[int, ...]) -> NDArray[np.bool_]:
        """The mask of the whole frame, of so many rows and columns."""
        mask = np.zeros(size[:2], np.bool_)
        mask[self.window] = self.mask
        return mask


@dataclass(frozen=True, eq=False)
class Prompts:
    """What depth proposes in a frame, as far as it is worth a model's time."""

    singles: tuple[Segment, ...] = ()
    """Each is one object, and is only to be named."""
    clumps: tuple[Segment, ...] = ()
    """Each may be several objects, and is to be split first."""
    phrases: tuple[str, ...] = ()
    """The names that every segment must get a score for."""


@dataclass(frozen=True, eq=False)
class Segmentation:
    segments: tuple[Segment, ...] = ()
    exchanges: tuple[Exchange, ...] = ()
    """The segmenter's calls of a VLM, for the record."""
