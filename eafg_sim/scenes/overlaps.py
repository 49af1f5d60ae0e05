"""Finds fixtures that interpenetrate, by a separating axis test."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from eafg_core.world.fixtures.parts import TAPE_ERROR
from eafg_core.world.map import Fixture, Map
from eafg_core.world.transforms import Array


def overlaps(world_map: Map) -> Iterator[tuple[str, str, float]]:
    """Each two fixtures that overlap, and by how much. Walls may, as they do at a corner."""
    corners = {name: np.vstack([s.vertices for s in fixture.solids]) for name, fixture in world_map.fixtures.items()}
    boxes = {name: (points.min(axis=0), points.max(axis=0)) for name, points in corners.items()}
    for first, second in combinations(world_map.fixtures.values(), 2):
        (low, high), (other_low, other_high) = boxes[first.name], boxes[second.name]
        near = (low < other_high).all() and (other_low < high).all()
        if near and (first.type, second.type) != ("wall", "wall") and (depth := _depth(first, second)) > TAPE_ERROR:
            yield first.name, second.name, depth


def _depth(first: Fixture, second: Fixture) -> float:
    """The deepest overlap of two of their solids. These stand square to their fixtures, so those axes suffice."""
    axes = np.hstack([first.pose[:3, :3], second.pose[:3, :2]])
    (low, high), (other_low, other_high) = _spans(first, axes), _spans(second, axes)
    return float(np.minimum(high[:, None] - other_low, other_high - low[:, None]).min(axis=2).max())


def _spans(fixture: Fixture, axes: Array) -> tuple[Array, Array]:
    along = [solid.vertices @ axes for solid in fixture.solids if not solid.paint]
    return np.array([each.min(axis=0) for each in along]), np.array([each.max(axis=0) for each in along])
