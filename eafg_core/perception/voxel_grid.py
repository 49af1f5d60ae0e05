"""The voxel grid of one region: free, occupied, unseen and unexplained space. Lengths are in metres."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.bit_columns import LAYERS_IN_CELL, Columns
from eafg_core.world.map import Region
from eafg_core.world.transforms import Array, apply, upright

Mask: TypeAlias = NDArray[np.bool_]

CELL = 0.02


def _no_columns() -> Columns:
    return np.zeros((0, 0), dtype=np.int64)


@dataclass(frozen=True, eq=False)
class VoxelGrid:
    """Voxels (cells) of about 2 cm that fill a region exactly. They are in its frame, and so move with it."""

    cell: tuple[float, float, float]
    free: Mask
    """Voxels whose centre has been observed as free space."""
    taken: Mask
    """The centre is, or was, in furniture or in or beside a believed object; or it is outside a round floor."""
    ruled_out: Columns
    """The points of the fine lattice at which there is no unknown object."""
    strays: Array = field(default_factory=lambda: np.empty((0, 4)))
    """Unexplained depth points, at most one per voxel: x, y, z, and the distance within which a body explains it."""
    aloft: Columns = field(default_factory=_no_columns)
    """The layers above those of `ruled_out`. It is empty until a tall object's top needs it."""
    viewed: Columns = field(default_factory=_no_columns)
    """The floor (bit 0) and the tops of objects (a bit for each 2 cm of height) that were seen from close by.

    It is empty unless the map has a kind that is too thin for depth.
    """
    bare: Columns = field(default_factory=_no_columns)
    """Those of `viewed` that a segmentation showed with nothing on them."""
    answers: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)
    """A cache for `Coverage` and the planner."""

    @staticmethod
    def blank(region: Region) -> "VoxelGrid":
        """A region of which nothing has been seen."""
        nx, ny, nz = (max(1, round(length / CELL)) for length in region.size)
        cell = (region.size[0] / nx, region.size[1] / ny, region.size[2] / nz)
        nothing = np.zeros((nx, ny, nz), dtype=np.bool_)
        # Behind a lip there is a strip that no view shows, and millimetres decide what fits in it.
        split = 4 if region.lip else 2
        grid = VoxelGrid(cell, nothing, nothing, np.zeros((nx * split, ny * split), dtype=np.int64))
        return grid.turned(0.0) if region.role == "container" else grid

    @cached_property
    def unexplained(self) -> Mask:
        """The cells where depth has shown something that is not believed in."""
        cells = np.zeros(self.free.shape, dtype=np.bool_)
        cells.flat[self.cells_of(self.strays[:, :3])] = True
        return _frozen(cells)

    @cached_property
    def seen(self) -> Mask:
        """The cells that are known to hold nothing unknown."""
        return _frozen((self.free | self.taken) & ~self.unexplained)

    @cached_property
    def share_seen(self) -> float:
        """Of the cells that could be seen, the share that has been."""
        shown, left = np.count_nonzero(self.free & self.seen), np.count_nonzero(~self.seen)
        return float(shown / (shown + left)) if left else 1.0

    @property
    def split(self) -> int:
        """The fine lattice's columns along a side of a cell."""
        return len(self.ruled_out) // len(self.free)

    @property
    def step(self) -> tuple[float, float, float]:
        """The spacing of the fine lattice."""
        return self.cell[0] / self.split, self.cell[1] / self.split, self.cell[2] / LAYERS_IN_CELL

    @cached_property
    def lattice(self) -> tuple[Array, Array, float]:
        """The x and the y of the fine lattice's columns, in the region's frame, and the spacing of its layers."""
        (nx, ny), (dx, dy, dz) = self.ruled_out.shape, self.step
        return (np.arange(nx) + 0.5 - nx / 2) * dx, (np.arange(ny) + 0.5 - ny / 2) * dy, dz

    @property
    def own_centres(self) -> Array:
        """The middle of each cell, in the region's frame."""
        return _centres(self.free.shape, self.cell)

    def centres(self, region: Region) -> Array:
        """The middle of each cell in the world, with the region where it is now."""
        return apply(region.pose, self.own_centres)

    def all_seen(self) -> "VoxelGrid":
        """The grid once every point and surface has been seen to hold nothing unknown."""
        every = self.ruled_out | -1
        return VoxelGrid(self.cell, ~self.taken, self.taken, every, aloft=every, viewed=every, bare=every)

    def or_blank(self, columns: Columns) -> Columns:
        """`aloft`, `viewed` or `bare`, with a number for every column."""
        return columns if columns.size else np.zeros_like(self.ruled_out)

    def cells_of(self, points: Array) -> NDArray[np.intp]:
        """The flat index of the cell nearest to each point of the region's frame."""
        nx, ny, nz = self.free.shape
        index = np.floor(points / self.cell + (nx / 2, ny / 2, 0.0)).astype(np.intp)
        return np.asarray(np.ravel_multi_index(tuple(index.T), (nx, ny, nz), mode="clip"))

    def turned(self, angle: float) -> "VoxelGrid":
        """A round region's grid rotated about its axis by `angle` radians."""
        strays = np.column_stack([apply(upright(0.0, 0.0, 0.0, angle), self.strays[:, :3]), self.strays[:, 3]])
        free, taken = _turned(self.free, angle, False), _turned(self.taken, angle, True)
        others = (_turned(each, angle, -1) if each.size else each for each in (self.aloft, self.viewed, self.bare))
        return VoxelGrid(self.cell, free, taken, _turned(self.ruled_out, angle, -1), strays, *others)


def _turned(values: NDArray[Any], angle: float, outside: int) -> NDArray[Any]:
    """A disc of values in the first two axes, turned, with `outside` around it."""
    middle = (len(values) - 1) / 2
    places = np.add.outer(np.arange(len(values)) - middle, 1j * (np.arange(len(values)) - middle))
    # A value just within the edge must not come from just beyond it.
    source = places * np.exp(-1j * angle) * np.minimum(1.0, (middle - 0.25) / np.maximum(np.abs(places), 1e-9))
    i, j = (np.rint(part + middle).astype(np.intp).clip(0, len(values) - 1) for part in (source.real, source.imag))
    turned = values[i, j]
    turned[np.abs(places) > middle + 0.5] = outside
    return turned


@lru_cache(maxsize=128)
def _centres(shape: tuple[int, int, int], cell: tuple[float, float, float]) -> Array:
    index = np.stack(tuple(np.indices(shape)), axis=-1)
    centres = (index + 0.5 - (shape[0] / 2, shape[1] / 2, 0.0)) * cell
    centres.flags.writeable = False
    return centres


def _frozen(mask: Mask) -> Mask:
    mask.flags.writeable = False
    return mask
