"""Tests an object's pose against a scene's fixtures, with everything shut."""

import numpy as np

from eafg_core.world.kinds import Kind
from eafg_core.world.map import Map
from eafg_core.world.state import WorldState, solids_by_name
from eafg_core.world.transforms import Array, Transform, apply, invert


class Furniture:
    def __init__(self, world_map: Map) -> None:
        solids = [solid for body in solids_by_name(world_map, WorldState.closed(world_map)).values() for solid in body]
        self._into_solids = np.array([invert(solid.pose) for solid in solids]).reshape(-1, 4, 4)
        self._halves = np.array([solid.size for solid in solids]).reshape(-1, 3) / 2 - 1e-6

    def meets(self, kind: Kind, pose: Transform) -> bool:
        origins = self._into_solids[:, :3] @ pose[:, 3]
        near = (np.abs(origins) < self._halves + kind.reach).all(axis=1)
        into, halves = self._into_solids[near], self._halves[near]
        # Part by part: a lid's knob may stand before a wall cabinet while its rim lies under it.
        return any(_bounds_overlap(apply(pose, solid.vertices), into, halves) for solid in kind.body)


def _bounds_overlap(points: Array, into_solids: Array, halves: Array) -> bool:
    own = into_solids[:, :3, :3] @ points.T + into_solids[:, :3, 3:]
    return bool(((own.min(axis=2) < halves) & (own.max(axis=2) > -halves)).all(axis=1).any())
