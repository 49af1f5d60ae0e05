"""Fixtures that stand in one another."""

from itertools import combinations

import numpy as np

from eafg_core.world.map import Fixture, Map
from eafg_core.world.transforms import Array
from eafg_sim.scenes.format import SceneError

_SLACK = 0.015
"""So much overlap is taken for an error of measurement. It is less than the thickness of a board."""


def refuse_overlaps(world_map: Map) -> None:
    """Raise for the first two fixtures that overlap. Walls may, as they do at a corner."""
    for first, second in combinations(world_map.fixtures.values(), 2):
        if (first.type, second.type) != ("wall", "wall") and (depth := _depth(first, second)) > _SLACK:
            raise SceneError(f"{first.name} and {second.name} overlap by {depth:.2f} m", "fixtures")


def _depth(first: Fixture, second: Fixture) -> float:
    """The deepest overlap of two of their solids. These stand square to their fixtures, so those axes suffice."""
    axes = np.hstack([first.pose[:3, :3], second.pose[:3, :2]])
    (low, high), (other_low, other_high) = _spans(first, axes), _spans(second, axes)
    return float(np.minimum(high[:, None] - other_low, other_high - low[:, None]).min(axis=2).max())


def _spans(fixture: Fixture, axes: Array) -> tuple[Array, Array]:
    along = [solid.vertices @ axes for solid in fixture.solids if not solid.paint]
    return np.array([each.min(axis=0) for each in along]), np.array([each.max(axis=0) for each in along])
