"""The ground truth of `inspected`: a frame has shown enough of the inside of a region."""

from collections.abc import Iterator
from collections.abc import Set as AbstractSet

import numpy as np

from eafg_core.perception.frame import Frame
from eafg_core.world.literals import Literal, literal
from eafg_core.world.map import Map
from eafg_core.world.state import WorldState, regions
from eafg_core.world.transforms import apply, invert

_SHOWN = 0.25
"""The share of a region's space that one frame must show."""
_LATTICE = np.stack(np.meshgrid(*[np.linspace(-0.4, 0.4, 6)] * 2, [0.15, 0.45, 0.75]), axis=-1).reshape(-1, 3)
_ROUND_LATTICE = _LATTICE[np.hypot(_LATTICE[:, 0], _LATTICE[:, 1]) < 0.45]


def inspected(world_map: Map, world: WorldState, frame: Frame, known: AbstractSet[Literal]) -> Iterator[Literal]:
    """The regions, not yet `known`, that a frame shows, and the stores that they belong to."""
    camera, lens = invert(frame.pose), frame.intrinsics
    height, width = frame.depth.shape
    for region in regions(world_map, world).values():
        if literal("inspected", region.name) in known:
            continue
        lattice = _ROUND_LATTICE if region.role == "container" else _LATTICE
        points = apply(camera @ region.pose, lattice * region.size)
        x, y, z = points[points[:, 2] > 0.01].T
        columns, rows = np.rint(x / z * lens.fx + lens.cx), np.rint(y / z * lens.fy + lens.cy)
        inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
        shown = frame.depth[rows[inside].astype(int), columns[inside].astype(int)] >= z[inside]
        if shown.sum() >= _SHOWN * len(lattice):
            yield from (literal("inspected", name) for name in (region.name, region.store) if name)
