"""Occlusion reasoning: the points of a region's lattice that a thing could cover without having been seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from eafg_core.jit import compiled
from eafg_core.perception.bit_columns import ALL_LAYERS, LAYERS, Columns, window
from eafg_core.perception.stencils import Runs, Stencils, core_of, stencils_of
from eafg_core.perception.voxel_grid import VoxelGrid
from eafg_core.world.kinds import Kind
from eafg_core.world.transforms import Array

Lattices: TypeAlias = tuple[Columns, Columns]
"""The lower lattice, and the one on top of it."""

_STOREY = LAYERS // 2
"""The footings of this many layers are tried at once, so that as many more show what is over them."""
_FROM_EDGE = 0.025
"""Metres. How far within an open edge a thing's centre of mass is taken to be, when the rest of it hangs over."""


@dataclass(frozen=True)
class Room:
    """What bounds a thing in a region."""

    headroom: float
    """Metres, or infinity."""
    is_round: bool
    open_sides: tuple[bool, ...]
    """Whether a thing may hang over the edge toward +x, +y, -x and -y."""
    seams: tuple[bool, ...] = (False,) * 4
    """Whether at such an edge the floor goes on as another region's, so that a thing may lie right across it."""


def resting_places(
    grid: VoxelGrid, room: Room, shapes: Sequence[Kind], footings: Lattices, *, first: bool = False
) -> Lattices:
    """Points that the shapes could cover, standing on the footings: none only if there is no such place.

    A place that others overlap is left out, and with `first` all but one are.
    """
    blocked, (lower, upper) = (
        (grid.ruled_out, grid.or_blank(grid.aloft)),
        np.zeros((2, *grid.ruled_out.shape), np.int64),
    )
    for base in range(0, 2 * LAYERS, _STOREY):
        lifts = window(*footings, base) & (1 << _STOREY) - 1
        if lifts.any():
            covered = placed(grid, room, shapes, window(*blocked, base), lifts, base, first=first)
            if base < LAYERS:
                lower |= (covered & ALL_LAYERS >> base) << base
                upper |= covered >> LAYERS - base
            else:
                upper |= (covered & ALL_LAYERS >> base - LAYERS) << base - LAYERS
            if first and covered.any():
                break
    return lower, upper


def placed(
    grid: VoxelGrid, room: Room, shapes: Sequence[Kind], blocked: Columns, lifts: Columns, base: int, *, first: bool
) -> Columns:
    """The same in one lattice, which starts at the layer `base`. `lifts` are the footings in it."""
    (xs, ys, step), covered = grid.lattice, np.zeros_like(blocked)
    reaches = np.select([room.seams, room.open_sides], [0.0, _FROM_EDGE], np.inf)
    for shape in shapes:
        layers = int(np.clip((room.headroom - shape.size[2]) / step + 2 - base, 0, LAYERS))
        height = min(int(shape.size[2] / step), LAYERS - 1)
        # Few places have room even for the core, and stencils take time to make.
        left = _candidates(blocked, lifts & (1 << layers) - 1, covered, core_of(shape, grid.step), height, not base)
        if left.any():
            stencils = stencils_of(shape, grid.step)
            _cover(blocked, left, covered, stencils, height, not base, xs, ys, reaches, room.is_round, first)
            if first and covered.any():
                break
    return covered


@compiled
def _candidates(blocked: Columns, lifts: Columns, covered: Columns, core: Runs, height: int, floor: bool) -> Columns:
    left = np.zeros_like(lifts)
    for i in range(lifts.shape[0]):
        for j in range(lifts.shape[1]):
            if lifts[i, j]:
                left[i, j] = _free(blocked, i, j, core, lifts[i, j] & _under(covered[i, j], height), floor)
    return left


@compiled
def _cover(
    blocked: Columns,
    lifts: Columns,
    covered: Columns,
    stencils: Stencils,
    height: int,
    floor: bool,
    xs: Array,
    ys: Array,
    reaches: Array,
    is_round: bool,
    first: bool,
) -> None:
    rows, starts, outlines, play = stencils
    nx, ny = blocked.shape
    half_x, half_y, quarter = xs[-1] * nx / (nx - 1) + play, ys[-1] * ny / (ny - 1) + play, outlines.shape[1] // 4
    for i in range(nx):
        for j in range(ny):
            left, x, y = lifts[i, j] & _under(covered[i, j], height), xs[i], ys[j]
            for n in range(len(outlines)):
                if not left:
                    break
                # Each column starts with another yaw, or the places would all be turned alike.
                s = (n + 7 * i + 13 * j) % len(outlines)
                if (
                    x + min(outlines[s, 0, 0], reaches[0]) > half_x
                    or y + min(outlines[s, quarter, 1], reaches[1]) > half_y
                ):
                    continue
                if (
                    min(-outlines[s, 2 * quarter, 0], reaches[2]) - x > half_x
                    or min(-outlines[s, 3 * quarter, 1], reaches[3]) - y > half_y
                ):
                    continue
                own = rows[starts[s] : starts[s + 1]]
                free = _free(blocked, i, j, own, left, floor)
                if not free or (is_round and not _within(outlines[s], x, y, half_x)):
                    continue
                lowest = free & -free
                for r in range(len(own)):
                    if 0 <= i + own[r, 0] < nx and 0 <= j + own[r, 1] < ny:
                        covered[i + own[r, 0], j + own[r, 1]] |= (
                            (2 << own[r, 3]) - (1 << own[r, 2])
                        ) * lowest & ALL_LAYERS
                # A ring has no point over its centre, and its rim may all hang over the edge.
                covered[i, j] |= lowest << height // 2 & ALL_LAYERS
                if first:
                    return
                left &= lowest - 1


@compiled
def _free(blocked: Columns, i: int, j: int, rows: Runs, lifts: int, floor: bool) -> int:
    """The `lifts` by which a stencil at a column covers no blocked point. With `floor`, lift 0 is exact."""
    exact = lifts & 1 if floor else 0
    lifts &= ~exact
    for r in range(len(rows)):
        if not lifts and not exact:
            break
        a, b, first, last = i + rows[r, 0], j + rows[r, 1], rows[r, 2], rows[r, 3]
        if 0 <= a < blocked.shape[0] and 0 <= b < blocked.shape[1]:
            if blocked[a, b] & (2 << last) - (1 << first):
                exact = 0
            # A support ends between two layers, so what it bears may be up to a layer higher.
            if lifts and last > first:
                lifts &= ~_lowered(blocked[a, b], first + 1, last)
    return lifts | exact


@compiled
def _under(covered: int, height: int) -> int:
    """The lifts at which a thing that is `height` layers high stays under all that is covered in a column."""
    return max(((covered & -covered) >> height) - 1, 0) if covered else -1


@compiled
def _lowered(bits: int, first: int, last: int) -> int:
    """Bit k is set if one of the bits from k + `first` to k + `last` is."""
    bits, span = (bits & ALL_LAYERS) >> first, 1
    while span <= last - first:
        more = min(span, last - first + 1 - span)
        bits |= bits >> more
        span += more
    return bits


@compiled
def _within(outline: Array, x: float, y: float, radius: float) -> bool:
    farthest = 0.0
    for n in range(len(outline)):
        farthest = max(farthest, (outline[n, 0] + x) ** 2 + (outline[n, 1] + y) ** 2)
    return farthest <= radius**2
