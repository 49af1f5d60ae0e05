"""Where the fingers may close on a low, long shape that was only measured, such as a fork. Lengths are in metres.

The facets of its noisy hull say little of how its sides run, and its outline from above says more.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from eafg_core.perception.instances.scan import LOW
from eafg_core.world.kinds import Kind
from eafg_core.world.solids import Solid, hull
from eafg_core.world.transforms import Array
from eafg_tamp.grasping.contacts import crossings

_SLENDER, _SHORTEST, _LONG = 1.8, 0.04, 0.13
_STEP, _FROM_THE_END = 0.008, 0.014
_LEAST_HEIGHT, _CRACK = 0.009, 0.003
_LEVELS = np.array([0.3, 0.45, 0.6, 0.75])


def is_long_and_low(kind: Kind) -> bool:
    """Whether a shape was measured, and is of the sort that has blades and necks."""
    return bool(kind.is_measured and kind.size[2] <= LOW and kind.size.max() > _LONG)


def chords_across(kind: Kind, widest: float) -> Iterator[tuple[Array, Array, float]]:
    """The middle, direction and width of level chords, square to a slender part and through what was measured of it."""
    seen = np.array([not solid.guessed for solid in kind.solids])
    for solid in _measured(kind) if kind.size[2] <= LOW else ():
        across = _narrowest_way(solid)
        along, top = np.array([across[1], -across[0], 0.0]), float(solid.vertices[:, 2].max())
        places, own = solid.vertices @ along, [each is solid for each in kind.solids].index(True)
        if np.ptp(places) < max(_SHORTEST, _SLENDER * np.ptp(solid.vertices @ across)):
            continue
        for place in np.arange(places.min() + _FROM_THE_END, places.max() - _FROM_THE_END, _STEP):
            origins = place * along + np.outer(_LEVELS * top, (0.0, 0.0, 1.0))
            enters, leaves, _, _ = crossings(kind, origins, across)
            if not (leaves[:, own] > enters[:, own])[origins[:, 2] >= min(_LEAST_HEIGHT, _LEVELS[-1] * top)].any():
                continue
            level = int(np.argmax(leaves[:, own] - enters[:, own]))
            joined = (enters <= leaves[level, own] + _CRACK) & (leaves >= enters[level, own] - _CRACK)
            near, far = enters[joined & seen].min(), leaves[joined & seen].max()
            joined = (enters <= far) & (leaves >= near)
            first, last = enters[joined].min(), leaves[joined].max()
            # On the middle of what was seen, as far as the guess behind it lets the fingers be.
            if last - first <= widest:
                middle = float(np.clip((near + far) / 2, last - widest / 2, first + widest / 2))
                yield origins[level] + middle * across, across, 2 * float(max(last - middle, middle - first))


@lru_cache(maxsize=128)
def outline_of(kind: Kind) -> Kind:
    """The measured solids with upright sides."""
    ends = ([s.vertices * (1, 1, 0) + (0, 0, z) for z in (0.0, s.vertices[:, 2].max())] for s in _measured(kind))
    return replace(kind, solids=tuple(hull(np.vstack(both), grip=True) for both in ends))


def _measured(kind: Kind) -> list[Solid]:
    return [solid for solid in kind.body if not solid.guessed and solid.vertices[:, 2].max() >= _LEAST_HEIGHT]


def _narrowest_way(solid: Solid) -> Array:
    turns = np.radians(np.arange(0.0, 180.0, 1.0))
    ways = np.column_stack([np.cos(turns), np.sin(turns), np.zeros(len(turns))])
    return np.asarray(ways[np.ptp(solid.vertices @ ways.T, axis=0).argmin()])
