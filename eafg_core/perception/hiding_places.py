"""Where in one region a thing of a given kind could be, by all that has been seen of it."""

import math
from dataclasses import dataclass, field
from functools import cached_property, lru_cache

import numpy as np

from eafg_core.perception.bit_columns import ALL_LAYERS, LAYERS, TESTED, points_in
from eafg_core.perception.occlusion import Lattices, Room, resting_places
from eafg_core.perception.pose_estimation.signed_distance import furniture_of
from eafg_core.perception.stencils import THIN, could_fit, shapes_in
from eafg_core.perception.supports import Top, footings, layers_over, tops_in
from eafg_core.perception.thin_things import FINEST, flat_places
from eafg_core.perception.voxel_grid import VoxelGrid
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Map, Region
from eafg_core.world.state import WorldState, cover_of
from eafg_core.world.transforms import Array, apply, shift, tilt_of

_PLAY = 0.015
"""The largest gap between a region's side or top and its wall, ceiling or lid, in metres."""


@dataclass(frozen=True, eq=False)
class HidingPlaces:
    """Points are in the region's frame."""

    region: Region
    grid: VoxelGrid
    room: Room
    tops: tuple[Top, ...]
    pile: float
    """In a container things lie as they fell, so anything up to this many metres over its floor may bear one."""
    _verdicts: dict[Kind, bool] = field(default_factory=dict)
    _covers: dict[Kind, Lattices] = field(default_factory=dict)

    @staticmethod
    def of(world_map: Map, world: WorldState, region: Region, grid: VoxelGrid) -> "HidingPlaces":
        """The answers are kept with the grid, until an object in the region or on its rim moves."""
        tops, pile = tops_in(world_map, world, region, grid), 0.0
        if region.role == "container":
            covered = cover_of(world_map, world, region.name)
            room = Room(region.size[2] + _PLAY if covered else math.inf, True, (False,) * 4)
            heights = [top.layers.max() * grid.step[2] for top in tops]
            pile = region.size[2] if tilt_of(region.pose) > 0.2 else max([0.0, *heights])
        else:
            room = _room_of(world_map, region.name)
        kept: HidingPlaces | None = grid.answers.get("places")
        if kept is None or (kept.room, kept.tops, kept.pile) != (room, tops, pile):
            kept = grid.answers["places"] = HidingPlaces(region, grid, room, tops, pile)
        return kept

    def could_hold(self, kind: Kind) -> bool:
        if kind not in self._verdicts:
            if self._is_unopened:
                self._verdicts[kind] = could_fit(kind, self.region, self.room.headroom)
            else:
                places = resting_places(
                    self.grid, self.room, self._shapes(kind, thin=False), self._footings, first=True
                )
                self._verdicts[kind] = bool(np.any(places) or len(self._flat(kind, vouched=True)))
        return self._verdicts[kind]

    def hidden(self, kind: Kind) -> Array:
        """Points that the kind could cover. There are none only if the region cannot hold it."""
        return np.vstack([self._points(self._cover(kind)), self._flat(kind, vouched=True)])

    def unviewed(self, kind: Kind) -> Array:
        """Those that a view could still rule out, or at least show to the detector."""
        (lower, upper), grid = self._cover(kind), self.grid
        over, aloft = (layers_over(self.tops, grid, base) for base in (0, LAYERS))
        points = self._points((lower & (TESTED | over) & ~grid.ruled_out, upper & aloft & ~grid.or_blank(grid.aloft)))
        # Most points in or beside a believed object would show from nowhere.
        clear = ~grid.taken.flat[grid.cells_of(points)] | (points[:, 2] > self.region.size[2])
        return np.vstack([points[clear] if clear.any() else points, self._flat(kind, vouched=False)])

    @cached_property
    def _is_unopened(self) -> bool:
        """Whether it has walls, and nothing of its inside has shown."""
        return not any(self.room.open_sides) and not self.grid.free.any() and not self.grid.seen.all()

    @cached_property
    def _footings(self) -> Lattices:
        return footings(self.tops, self.grid, self.pile)

    def _shapes(self, kind: Kind, *, thin: bool) -> list[Kind]:
        if not any(self.room.open_sides) and not could_fit(kind, self.region, self.room.headroom):
            return []
        return [shape for shape in shapes_in(kind, self.region, self.room.headroom) if (shape.size[2] < THIN) == thin]

    def _cover(self, kind: Kind) -> Lattices:
        if kind not in self._covers:
            nothing = np.zeros_like(self.grid.ruled_out)
            if not self.could_hold(kind):
                self._covers[kind] = nothing, nothing
            elif self._is_unopened:
                height = min(max(kind.size.min(), THIN) + self.pile, self.region.size[2])
                layers = ALL_LAYERS >> max(0, LAYERS - math.ceil(height / self.grid.step[2]))
                self._covers[kind] = np.where(self.grid.ruled_out == -1, 0, layers), nothing
            else:
                self._covers[kind] = resting_places(
                    self.grid, self.room, self._shapes(kind, thin=False), self._footings
                )
        return self._covers[kind]

    def _flat(self, kind: Kind, *, vouched: bool) -> Array:
        """Where it could lie flat: on surfaces not seen from close by, or with `vouched` not seen to be bare."""
        grid, shapes = self.grid, self._shapes(kind, thin=True)
        resolvable = all(shape.size[:2].min() >= FINEST for shape in shapes)
        seen = grid.viewed if not vouched else grid.bare if resolvable else np.zeros_like(grid.ruled_out)
        return flat_places(grid, self.room, shapes, self.tops, seen)

    def _points(self, lattices: Lattices) -> Array:
        lower, upper = (points_in(columns, *self.grid.lattice) for columns in lattices)
        return np.vstack([lower, apply(shift(z=LAYERS * self.grid.step[2]), upper)])


@lru_cache(maxsize=256)
def _room_of(world_map: Map, name: str) -> Room:
    region, furniture = world_map.regions[name], furniture_of(world_map)
    above = apply(region.pose, np.array([[0.0, 0.0, region.size[2] + _PLAY]]))
    roofed = (region.store or region.role == "shelf") and furniture.gaps(above, 0.0)[0] <= 0.0
    (x, y), along, sides = np.array(region.size[:2]) / 2, np.linspace(-0.9, 0.9, 9), []
    for a, b in ((x + _PLAY, y * along), (x * along, y + _PLAY), (-x - _PLAY, y * along), (x * along, -y - _PLAY)):
        beyond = apply(region.pose, np.column_stack(np.broadcast_arrays(a, b, _PLAY)))
        sides.append(region.role in ("surface", "burner") and bool((furniture.gaps(beyond, 0.0) > 0.0).any()))
    # A thing may stick out over the front of an open shelf, or of one that stops short for a door's bins.
    siblings = [other for other in world_map.regions.values() if other.owner == region.owner]
    sides[3] |= region.role == "shelf" and (any(other.role == "bin" for other in siblings) or not region.doors)
    # A sill and the shelf behind it are one board.
    on_the_board = any(o.role == "sill" and abs(o.pose[2, 3] - region.pose[2, 3]) < _PLAY for o in siblings)
    seams = False, region.role == "sill", False, region.role == "shelf" and on_the_board
    sides[1] |= seams[1]
    return Room(region.size[2] + _PLAY if roofed else math.inf, False, tuple(sides), seams)
