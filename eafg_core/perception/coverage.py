"""Coverage: a voxel grid of the observed space in each region, and queries for where an object could be hidden."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from eafg_core.errors import unknown
from eafg_core.perception.bit_columns import inside
from eafg_core.perception.occlusion import resting_places
from eafg_core.perception.pose_estimation.signed_distance import furniture_of
from eafg_core.perception.voxel_grid import Mask, VoxelGrid
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Map, Region
from eafg_core.world.solids import box
from eafg_core.world.state import WorldState, cover_of, regions, riders
from eafg_core.world.transforms import apply, invert

__all__ = ["Coverage", "VoxelGrid"]

UNKNOWN_KIND = Kind("", (box((-0.015, -0.015, 0.0), (0.015, 0.015, 0.03)),), symmetry=4)
_FAIR_SHARE = 0.2
_PLAY = 0.015
"""The largest gap between a region's top and its ceiling or lid, in metres."""


@dataclass(frozen=True, eq=False)
class Coverage:
    """The regions' voxel grids. In the methods, `world` is the believed state, and `kinds` are names of kinds.

    No kinds stands for all of the map's. A name that the map lacks is a 3 cm cube.
    """

    grids: Mapping[str, VoxelGrid]
    """By region. A container has one from the frame in which it was first seen."""

    @staticmethod
    def empty(world_map: Map) -> "Coverage":
        """Before the first frame."""
        return Coverage({name: _unseen(world_map, region) for name, region in world_map.regions.items()})

    def hiding(self, world_map: Map, world: WorldState, region_name: str, kinds: Sequence[str]) -> Mask:
        """The unseen voxels in which an object of one of the kinds could rest whole, and the unexplained voxels."""
        now = regions(world_map, world)
        if region_name not in now:
            raise unknown("region", region_name, now)
        region = now[region_name]
        grid = self.grids.get(region_name) or VoxelGrid.blank(region)
        sought = kinds_named(world_map, kinds)
        headroom, pile = _room(world_map, world, region)
        fitting = frozenset(kind for kind in sought if _fits(kind, region, headroom))
        pile = math.ceil(pile / grid.step[2]) * grid.step[2]
        if (fitting, pile) not in grid.answers:
            cells = grid.unexplained.copy()
            for kind in fitting:
                if (kind, pile) not in grid.answers:
                    grid.answers[kind, pile] = resting_places(grid, kind, pile, region.role == "container")
                cells |= grid.answers[kind, pile]
            cells.flags.writeable = False
            grid.answers[fitting, pile] = cells
        return grid.answers[fitting, pile]

    def cleared(self, world_map: Map, world: WorldState, region_name: str, kinds: Sequence[str]) -> bool:
        """Whether the region can hold no object of those kinds but the believed ones."""
        return not self.hiding(world_map, world, region_name, kinds).any()

    def is_unexplained(self, region_name: str) -> bool:
        """Whether depth has shown something in the region that is not believed in."""
        return region_name in self.grids and len(self.grids[region_name].strays) > 0

    def share_seen(self, region_name: str) -> float:
        """Of the cells that could be seen, the share that has been. It is for people: no decision rests on it."""
        return self.grids[region_name].share_seen if region_name in self.grids else 0.0

    def glimpsed(self, region_name: str) -> bool:
        """Whether the camera has shown a fair part of the region's inside."""
        return self.share_seen(region_name) >= _FAIR_SHARE


def kinds_named(world_map: Map, kinds: Sequence[str]) -> list[Kind]:
    """The shapes that are looked for, as `Coverage` reads a list of names."""
    return list(dict.fromkeys(world_map.kinds.get(name, UNKNOWN_KIND) for name in kinds or world_map.kinds))


def _unseen(world_map: Map, region: Region) -> VoxelGrid:
    grid = VoxelGrid.blank(region)
    centres = grid.centres(region).reshape(-1, 3)
    taken = furniture_of(world_map).gaps(centres, 0.0) <= 0.0
    # The space over a counter may reach into a wall cabinet, which answers for its own inside.
    for other in world_map.regions.values():
        if other.store and not region.store:
            own = apply(invert(other.pose), centres) - (0.0, 0.0, other.size[2] / 2)
            taken |= (np.abs(own) <= np.array(other.size) / 2).all(axis=1)
    ruled_out = inside(furniture_of(world_map), invert(region.pose), 0.0, *grid.lattice)
    return replace(grid, taken=taken.reshape(grid.taken.shape), ruled_out=ruled_out)


def _room(world_map: Map, world: WorldState, region: Region) -> tuple[float, float]:
    """The headroom of a region, and the height of the contents that an object might lie on, in metres."""
    if region.role != "container":
        return _headroom(world_map, region.name), 0.0
    cover = cover_of(world_map, world, region.name)
    contents = [world.items[name] for name in riders(world_map, world, region.name) if name != cover]
    tops = [apply(item.pose, world_map.kinds[item.kind].vertices)[:, 2].max() - region.pose[2, 3] for item in contents]
    return region.size[2] + _PLAY if cover else math.inf, max([0.0, *tops])


@lru_cache(maxsize=256)
def _headroom(world_map: Map, name: str) -> float:
    region = world_map.regions[name]
    above = apply(region.pose, np.array([[0.0, 0.0, region.size[2] + _PLAY]]))
    roofed = region.store and furniture_of(world_map).gaps(above, 0.0)[0] <= 0.0
    return region.size[2] + _PLAY if roofed else math.inf


def _fits(kind: Kind, region: Region, headroom: float) -> bool:
    """False only when the kind is surely too big."""
    longest = region.size[0] if region.role == "container" else math.hypot(*region.size[:2])
    narrow_enough = kind.symmetry != 0 or kind.size[0] <= min(region.size[:2])
    return bool(kind.size[2] <= headroom and kind.size[:2].max() <= longest and narrow_enough)
