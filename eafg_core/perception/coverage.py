"""Coverage: a voxel grid of the observed space in each region, and queries for where an object could be hidden."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from eafg_core.errors import unknown
from eafg_core.perception.bit_columns import LAYERS, inside
from eafg_core.perception.hiding_places import HidingPlaces
from eafg_core.perception.pose_estimation.signed_distance import furniture_of
from eafg_core.perception.sought_shapes import kinds_named
from eafg_core.perception.voxel_grid import Mask, VoxelGrid
from eafg_core.world.map import Map, Region
from eafg_core.world.state import WorldState, regions
from eafg_core.world.transforms import Array, apply, invert

__all__ = ["Coverage", "VoxelGrid"]

_FAIR_SHARE = 0.2
_ON_THE_FLOOR = 3
"""Layers of cells."""


@dataclass(frozen=True, eq=False)
class Coverage:
    """The regions' voxel grids. In the methods, `world` is the believed state, and `kinds` are for `kinds_named`."""

    grids: Mapping[str, VoxelGrid]
    """By region. A container has one from the frame in which it was first seen."""

    @staticmethod
    def empty(world_map: Map) -> "Coverage":
        """Before the first frame."""
        return Coverage({name: _unseen(world_map, region) for name, region in world_map.regions.items()})

    def hiding(self, world_map: Map, world: WorldState, region_name: str, kinds: Sequence[str]) -> Mask:
        """Voxels in which an object of one of the kinds could rest unseen, and the unexplained voxels."""
        search = self._search(world_map, world, region_name)
        cells = search.grid.unexplained.copy()
        for kind in kinds_named(world_map, kinds):
            cells.flat[search.grid.cells_of(search.hidden(kind))] = True
        return cells

    def share_hiding(self, world_map: Map, world: WorldState, region_name: str, kinds: Sequence[str]) -> float:
        """The share of the region's floor on which one could. It orders a search, and never ends one."""
        if region_name not in self.grids or not self.grids[region_name].free.any():
            return 1.0
        return float(self.hiding(world_map, world, region_name, kinds)[:, :, :_ON_THE_FLOOR].any(axis=2).mean())

    def worth_a_look(self, world_map: Map, world: WorldState, region_name: str, kinds: Sequence[str]) -> Array:
        """Points of those places that a view could still rule out, and the unexplained ones: in the region's frame."""
        search = self._search(world_map, world, region_name)
        return np.vstack([search.grid.strays[:, :3], *map(search.unviewed, kinds_named(world_map, kinds))])

    def cleared(self, world_map: Map, world: WorldState, region_name: str, kinds: Sequence[str]) -> bool:
        """Whether the region can hold no object of those kinds but the believed ones, in any pose."""
        search = self._search(world_map, world, region_name)
        return not self.is_unexplained(region_name) and not any(map(search.could_hold, kinds_named(world_map, kinds)))

    def is_unexplained(self, region_name: str) -> bool:
        """Whether depth has shown something in the region that is not believed in."""
        return region_name in self.grids and len(self.grids[region_name].strays) > 0

    def share_seen(self, region_name: str) -> float:
        """Of the cells that could be seen, the share that has been. It is for people: no decision rests on it."""
        return self.grids[region_name].share_seen if region_name in self.grids else 0.0

    def glimpsed(self, region_name: str) -> bool:
        """Whether the camera has shown a fair part of the region's inside."""
        return self.share_seen(region_name) >= _FAIR_SHARE

    def _search(self, world_map: Map, world: WorldState, region_name: str) -> HidingPlaces:
        now = regions(world_map, world)
        if region_name not in now:
            raise unknown("region", region_name, now)
        region = now[region_name]
        return HidingPlaces.of(world_map, world, region, self.grids.get(region_name) or VoxelGrid.blank(region))


def _unseen(world_map: Map, region: Region) -> VoxelGrid:
    grid = VoxelGrid.blank(region)
    centres = grid.centres(region)
    centres, corners = centres.reshape(-1, 3), centres[np.ix_((0, -1), (0, -1), (0, -1))].reshape(-1, 3)
    height = max(region.size[2], LAYERS * grid.step[2])
    furniture = furniture_of(world_map).around(region.pose[:3, 3], max(math.hypot(*region.size[:2]) / 2, height) + 0.01)
    taken = furniture.gaps(centres, 0.0) <= 0.0
    # The space over a counter may reach into a wall cabinet, which answers for its own inside.
    for other in (other for other in world_map.regions.values() if other.store and not region.store):
        inward, half, middle = invert(other.pose), np.array(other.size) / 2, np.array([0.0, 0.0, other.size[2] / 2])
        if _may_meet(apply(inward, corners), middle - half, middle + half):
            taken |= (np.abs(apply(inward, centres) - middle) <= half).all(axis=1)
    if region.role == "surface":
        taken |= _under_doors(world_map, region, centres, corners, float(grid.step[0]))
    ruled_out = inside(furniture, invert(region.pose), 0.0, *grid.lattice)
    return replace(grid, taken=taken.reshape(grid.taken.shape), ruled_out=ruled_out)


def _may_meet(corners: Array, low: Array, high: Array) -> bool:
    """False when the convex hull of some points is surely clear of the box between two corners."""
    return bool((corners.min(axis=0) <= high + 1e-9).all() and (corners.max(axis=0) >= low - 1e-9).all())


def _under_doors(world_map: Map, region: Region, centres: Array, corners: Array, cell: float) -> Mask:
    """The cells that touch the shut door of a store that stands on a surface. No camera sees through them."""
    found = np.zeros(len(centres), bool)
    for joint in (joint for joint in world_map.joints.values() if joint.role == "door"):
        for vertices in (apply(joint.frame, solid.vertices) for solid in joint.solids if not solid.grip):
            if abs(vertices[:, 2].min() - region.pose[2, 3]) < cell:
                inward = invert(world_map.fixtures[joint.fixture].pose)
                leaf = apply(inward, vertices)
                low, high = leaf.min(axis=0) - cell / 2, leaf.max(axis=0) + cell / 2
                if _may_meet(apply(inward, corners), low, high):
                    own = apply(inward, centres)
                    found |= ((own > low) & (own < high)).all(axis=1)
    return found
