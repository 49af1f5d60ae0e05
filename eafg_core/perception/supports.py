"""What an unseen thing could lie on, besides a region's floor: believed objects, and others that are unseen too."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from eafg_core.perception.bit_columns import ALL_LAYERS, LAYERS, Columns, between, dilated, inside
from eafg_core.perception.pose_estimation.signed_distance import bulk_of
from eafg_core.perception.voxel_grid import VoxelGrid
from eafg_core.world.map import Map, Region
from eafg_core.world.state import Item, WorldState, region_of, regions
from eafg_core.world.transforms import apply, invert, shift

HIGHEST = 2 * LAYERS - 12
"""The highest layer, of both lattices, on which a thing is looked for."""
_OVER = 10
"""The layers over a top that are all tested."""
_PEDESTAL = 0.03, 48
"""The least width of an unseen object that bears another, in metres, and its greatest height in layers."""
_LEVEL = 0.05
_JUTTING = 0.1
"""Metres around an object within which every layer is tested."""


@dataclass(frozen=True, eq=False)
class Top:
    """A believed object's upper side, on a region's lattice."""

    item: Item
    layers: Columns
    """In each column, the first layer that is over the object. It is 0 beside it."""
    hollow: bool
    """Whether it is an open container, whose top is the plane of its rim."""


def tops_in(world_map: Map, world: WorldState, region: Region, grid: VoxelGrid) -> tuple[Top, ...]:
    """Those of the objects that stand in a region, or reach into it from the next."""
    floor = region.pose.tobytes()
    tops = (
        _top(world_map, item, floor, grid.ruled_out.shape, grid.step)
        for item in _standing(world_map, world).get(region.name, ())
    )
    return tuple(top for top in tops if top)


def layers_over(tops: Sequence[Top], grid: VoxelGrid, base: int) -> Columns:
    """The points on and just over the tops, and all those beside them, in the lattice that starts at layer `base`."""
    if not tops:
        return np.zeros_like(grid.ruled_out)
    over = dilated(_bands(tops, grid, base, _OVER), 3)
    # A slim thing that juts out from a top, or from an object's shadow, would pass between the `TESTED` layers.
    for top in tops if base == 0 else ():
        reach, spans = round(_JUTTING / grid.step[0]), (np.flatnonzero(top.layers.any(axis=axis)) for axis in (1, 0))
        i, j = (slice(max(span[0] - reach, 0), span[-1] + reach + 1) for span in spans)
        over[i, j] |= (1 << min(int(top.layers.max()) + _OVER, LAYERS)) - 1
    return over


def footings(tops: Sequence[Top], grid: VoxelGrid, pile: float) -> tuple[Columns, Columns]:
    """The layers in which a thing's underside could be, by the column of its centre of mass, in both lattices.

    Anything up to `pile` metres over the floor may bear it.
    """
    lower, upper = (dilated(_bands(tops, grid, base, 1), 1) for base in (0, LAYERS))
    lower |= (2 << min(math.ceil(pile / grid.step[2]), LAYERS - 1)) - 1
    roomy = ~dilated(grid.ruled_out, round(_PEDESTAL[0] / grid.step[0]) // 2) & (1 << _PEDESTAL[1]) - 1
    # A carry runs up through the unseen layers over each footing.
    return (lower | ((lower & roomy) + roomy) ^ roomy) & ALL_LAYERS, upper


@lru_cache(maxsize=256)
def _top(
    world_map: Map, item: Item, floor: bytes, shape: tuple[int, int], step: tuple[float, float, float]
) -> Top | None:
    """`floor` is the region's pose."""
    kind, pose = item.shape_in(world_map), invert(np.frombuffer(floor).reshape(4, 4)) @ item.pose
    xs, ys = ((np.arange(count) + 0.5 - count / 2) * spacing for count, spacing in zip(shape, step, strict=False))
    extent, layers = apply(pose, kind.vertices), np.zeros(shape, dtype=np.int64)
    low, high = extent.min(axis=0), extent.max(axis=0)
    i, j = (slice(*np.searchsorted(axis, (low[n], high[n]))) for n, axis in enumerate((xs, ys)))
    for base in range(0, min(math.ceil(high[2] / step[2]), 3 * LAYERS), LAYERS):
        bits = inside(bulk_of(kind), shift(z=-base * step[2]) @ pose, 0.0, xs[i], ys[j], step[2])
        # A float's exponent is the place of the highest bit, once the bits right under it cannot round it up.
        layers[i, j] = np.where(bits, base + np.frexp(bits & ~(bits >> 1))[1], layers[i, j])
    return Top(item, layers, kind.cavity is not None and pose[2, 2] > 0.9) if layers.any() else None


def _bands(tops: Sequence[Top], grid: VoxelGrid, base: int, more: int) -> Columns:
    """From just under each top's surface to `more` layers over its highest point, on which a wide thing lies."""
    bands = np.zeros_like(grid.ruled_out)
    for top in tops:
        if (last := min(int(top.layers.max()), HIGHEST) + more - base) >= 0:
            where = (top.layers > 0) & (top.layers <= HIGHEST)
            bands[where] |= between(top.layers[where] - 1 - base, np.array(last))
    return bands


@lru_cache(maxsize=4)
def _standing(world_map: Map, world: WorldState) -> dict[str, list[Item]]:
    """By region, the objects that stand in it or in another at its level. What is in a container is in both."""
    by_store, standing = dict[str, list[Region]](), dict[str, list[Item]]()
    for region in regions(world_map, world).values():
        by_store.setdefault(region.store, []).append(region)
    homes = {name: region_of(world_map, world, name) for name in world.items}
    for name, item in world.items.items():
        home = homes[name]
        for _ in world.items:
            if home is None or home.role != "container":
                break
            standing.setdefault(home.name, []).append(item)
            home = homes[home.name]
        for region in by_store[home.store] if home else ():
            level = home and abs(region.pose[2, 3] - home.pose[2, 3]) <= _LEVEL
            reach = math.hypot(*region.size) / 2 + item.shape_in(world_map).reach
            if level and math.dist(region.pose[:2, 3], item.pose[:2, 3]) <= reach and region.role != "container":
                standing.setdefault(region.name, []).append(item)
    return standing
