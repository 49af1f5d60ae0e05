"""What has been seen of one region."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from eafg_core.world.map import Region
from eafg_core.world.transforms import Array, apply, upright

Mask: TypeAlias = NDArray[np.bool_]

CELL = 0.02


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells that fill a region exactly. They lie in the region's own frame, so they move with it."""

    cell: tuple[float, float, float]
    free: Mask
    """Depth has shown free space through the centre."""
    taken: Mask
    """The centre is no room for an unknown object: it is, or was, inside something known, or outside a round floor."""
    beside: Mask
    """The centre is, or was, within a centimetre of a believed object."""
    strays: Array = field(default_factory=lambda: np.empty((0, 3)))
    """Depth points that nothing explains, in the region's frame: at most one in a cell."""
    answers: dict[Hashable, Mask] = field(default_factory=dict, init=False, repr=False)
    """Where things could hide, as far as that has been asked."""

    @staticmethod
    def blank(region: Region) -> "Grid":
        """A region of which nothing has been seen."""
        nx, ny, nz = (max(1, round(length / CELL)) for length in region.size)
        cell = (region.size[0] / nx, region.size[1] / ny, region.size[2] / nz)
        nothing = np.zeros((nx, ny, nz), dtype=np.bool_)
        if region.role != "container":
            return Grid(cell, nothing, nothing, nothing)
        centres = _centres(nothing.shape, cell)
        return Grid(cell, nothing, np.hypot(centres[..., 0], centres[..., 1]) > region.size[0] / 2, nothing)

    @cached_property
    def unexplained(self) -> Mask:
        """The cells where depth has shown something that is not believed in."""
        cells = np.zeros(self.free.shape, dtype=np.bool_)
        cells.flat[self.cells_of(self.strays)] = True
        return _frozen(cells)

    @cached_property
    def seen(self) -> Mask:
        """The cells that are known to hold nothing unknown."""
        return _frozen((self.free | self.taken | self.beside) & ~self.unexplained)

    @cached_property
    def share_seen(self) -> float:
        """Of the cells that could be seen, the share that has been."""
        shown, left = np.count_nonzero(self.free & self.seen), np.count_nonzero(~self.seen)
        return float(shown / (shown + left)) if left else 1.0

    @property
    def own_centres(self) -> Array:
        """The middle of each cell, in the region's frame."""
        return _centres(self.free.shape, self.cell)

    def centres(self, region: Region) -> Array:
        """The middle of each cell in the world, with the region where it is now."""
        return apply(region.pose, self.own_centres)

    def turned(self, angle: float) -> "Grid":
        """A round region's grid with all that it holds turned about the middle."""
        source = self.cells_of(apply(upright(0.0, 0.0, 0.0, -angle), self.own_centres.reshape(-1, 3)))
        centres = self.own_centres
        outside = np.hypot(centres[..., 0], centres[..., 1]) > self.cell[0] * len(centres) / 2
        free, taken, beside = (
            mask.ravel()[source].reshape(mask.shape) for mask in (self.free, self.taken, self.beside)
        )
        return Grid(self.cell, free, taken | outside, beside, apply(upright(0.0, 0.0, 0.0, angle), self.strays))

    def cells_of(self, points: Array) -> NDArray[np.intp]:
        """The flat index of the cell nearest to each point of the region's frame."""
        nx, ny, nz = self.free.shape
        index = np.floor(points / self.cell + (nx / 2, ny / 2, 0.0)).astype(np.intp)
        return np.asarray(np.ravel_multi_index(tuple(index.T), (nx, ny, nz), mode="clip"))


@lru_cache(maxsize=128)
def _centres(shape: tuple[int, int, int], cell: tuple[float, float, float]) -> Array:
    index = np.stack(tuple(np.indices(shape)), axis=-1)
    centres = (index + 0.5 - (shape[0] / 2, shape[1] / 2, 0.0)) * cell
    centres.flags.writeable = False
    return centres


def _frozen(mask: Mask) -> Mask:
    mask.flags.writeable = False
    return mask
