"""Where people keep what they use, by height alone. It orders a search, and never ends one."""

from collections.abc import Sequence

import numpy as np

from eafg_core.perception.coverage import Coverage
from eafg_core.world.map import Map, Region
from eafg_core.world.state import WorldState

_HEIGHTS, _WEIGHTS = (0.1, 0.3, 0.55, 1.3, 1.5, 1.8), (0.08, 0.2, 1.0, 1.0, 0.2, 0.05)
"""Metres, and the weight of a floor that high: most between knee and shoulder, where nobody stoops or stretches."""
_WORTH_A_SECOND_LOOK = 0.06
"""The least `room_left` for which a place is likely enough to be opened again."""
_SLIVER, _STRANGE = 0.002, 0.5
"""The least share that a region counts for while it is not cleared, and while it holds something unexplained."""


def height_prior(region: Region) -> float:
    """A region's weight, from 0 to 1."""
    return float(np.interp(region.pose[2, 3], _HEIGHTS, _WEIGHTS))


def room_left(
    world_map: Map, world: WorldState, coverage: Coverage, left: Sequence[Region], kinds: Sequence[str]
) -> dict[str, float]:
    """For each place that the regions belong to, the floor that could still hide one of the kinds.

    A whole region at a handy height counts 1.
    """
    room = dict.fromkeys((region.store or region.name for region in left), 0.0)
    for region in left:
        least = _STRANGE if coverage.is_unexplained(region.name) else _SLIVER
        share = max(coverage.share_hiding(world_map, world, region.name, kinds), least)
        room[region.store or region.name] += height_prior(region) * share
    return room


def unlikely(places: Sequence[str], rooms: Sequence[float]) -> set[str]:
    """The places, each with its `room_left`, that are worth a second look only for the sake of a halt."""
    return {place for place, room in zip(places, rooms, strict=False) if room < _WORTH_A_SECOND_LOOK}
