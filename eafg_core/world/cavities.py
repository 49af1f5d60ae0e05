"""A container's inside, and how it is found in a shape: by flooding its height map. Lengths are in metres."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Array

_CELLS, _LEVELS = 128, 64
_LEAST_RADIUS, _LEAST_DEPTH = 0.02, 0.025
"""A lesser hollow is a dent, or a plate's well: things lie on it, and not in it."""


@dataclass(frozen=True)
class Cavity:
    """A container's round inside, in the object's frame."""

    radius: float
    floor: float
    rim: float


def top_of(solids: Sequence[Solid], spots: Array) -> Array:
    """The height of the solids over each x and y, or minus infinity where there is none."""
    tops = np.full(len(spots), -np.inf)
    for solid in solids:
        low, high = solid.vertices[:, :2].min(axis=0), solid.vertices[:, :2].max(axis=0)
        near = np.flatnonzero(((low <= spots) & (spots <= high)).all(axis=1))
        slopes = np.where(np.abs(solid.planes[:, 2]) < 1e-9, 1e-9, solid.planes[:, 2])
        heights = -(spots[near] @ solid.planes[:, :2].T + solid.planes[:, 3]) / slopes
        top, bottom = heights[:, slopes > 0].min(axis=1), heights[:, slopes < 0].max(axis=1)
        tops[near] = np.where(top >= bottom, np.maximum(tops[near], top), tops[near])
    return tops


def find_cavity(solids: Sequence[Solid], axis: Array | None = None) -> tuple[Cavity, Array] | None:
    """The widest round hollow that would hold water, with its axis's x and y. Given an `axis`, the one around that."""
    from scipy import ndimage  # slow to import, and only a mesh needs it

    corners = np.vstack([solid.vertices for solid in solids])
    low, high = corners.min(axis=0), corners.max(axis=0)
    cell = float((high - low)[:2].max()) / (_CELLS - 9)
    spots = low[:2] + (np.indices((_CELLS, _CELLS)).reshape(2, -1).T - 4) * cell
    tops = np.maximum(top_of(solids, spots), low[2] - 1.0).reshape(_CELLS, _CELLS)
    # The pieces of a decomposition have hairline cracks between them.
    tops = ndimage.grey_closing(tops, size=5)
    best, most = None, 0.0
    for level in np.linspace(high[2], low[2], _LEVELS) - 1e-4:
        pools = ndimage.label(tops < level)[0]
        held = (pools > 0) & ~np.isin(pools, pools[tops < low[2]])
        if not held.any():
            continue
        room = ndimage.distance_transform_edt(held).ravel() * cell
        middle = spots[room >= room.max() - cell].mean(axis=0) if axis is None else axis
        apart = np.linalg.norm(spots - middle, axis=1)
        radius = float(apart[~held.ravel()].min()) - cell / 2
        if radius >= _LEAST_RADIUS:
            floor = float(np.median(tops.ravel()[apart <= radius / 3]))
            if level - floor >= _LEAST_DEPTH and (volume := radius**2 * (level - floor)) > most:
                best, most = (Cavity(radius, floor, float(level)), middle), volume
    return best
