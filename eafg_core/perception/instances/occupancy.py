"""What the instances do to a region's voxel grid. A guess is an obstacle, and rules nothing out. In metres."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np

from eafg_core.perception.bit_columns import LAYERS, Columns, between, inside
from eafg_core.perception.instances.track import Track
from eafg_core.perception.pose_estimation.signed_distance import bulk_of, filling_of, measured_of, shape_of
from eafg_core.perception.shape_completion import roof_of
from eafg_core.perception.voxel_grid import Mask, VoxelGrid
from eafg_core.world.map import Region
from eafg_core.world.transforms import Transform, apply, invert, wrap

_BESIDE = 0.01
_SURELY_INSIDE = 0.003
_ROUND = math.radians(30)


@dataclass(eq=False)
class Occupancy:
    _claims: dict[str, Mask] = field(default_factory=dict)
    """By region, the unseen cells that count as taken only while an instance's shape is there."""
    _hollows: dict[tuple[str, str], Columns] = field(default_factory=dict)
    """By region and container, the points that only its cavity has ruled out."""
    _marked: dict[str, tuple[object, ...]] = field(default_factory=dict)
    """By region, what its grid was last marked with."""

    def marked(self, region: Region, grid: VoxelGrid, tracks: Sequence[Track], *, holding: bool) -> VoxelGrid:
        """The grid with the instances in or near its region."""
        key = holding, *((track.item, track.scan) for track in tracks)
        if key == self._marked.get(region.name) or not (tracks or region.name in self._claims):
            return grid
        claims = self._claims.get(region.name, np.zeros_like(grid.taken))
        # The hand that has just lifted a thing is still where that stood.
        taken, ruled_out = grid.taken & ~(claims & (not holding)), grid.ruled_out.copy()
        own, left = grid.own_centres, ~(grid.free | taken)
        near = np.zeros(np.count_nonzero(left), np.bool_)
        for track in tracks:
            pose = invert(region.pose) @ track.item.pose
            near |= bulk_of(track.shape).gaps(own[left], _BESIDE, pose) <= _BESIDE
            self._hand_over(ruled_out, grid, region, track, pose)
            _rule_out(ruled_out, grid, track, pose)
        new = np.zeros_like(taken)
        new[left] = near
        self._claims[region.name] = new | (claims & holding)
        self._marked[region.name] = key
        if np.array_equal(taken | new, grid.taken) and np.array_equal(ruled_out, grid.ruled_out):
            return grid
        return replace(grid, taken=taken | new, ruled_out=ruled_out)

    def _hand_over(self, ruled_out: Columns, grid: VoxelGrid, region: Region, track: Track, pose: Transform) -> None:
        """A cavity's own grid answers for it. If it proves to be none, its space is to be searched again."""
        key = region.name, track.item.name
        if track.shape.cavity:
            bits = inside(shape_of(filling_of(track.shape)), pose, _SURELY_INSIDE, *grid.lattice) & ~ruled_out
            self._hollows[key] = self._hollows.get(key, 0) | bits
            ruled_out |= bits
        elif key in self._hollows:
            ruled_out &= ~self._hollows.pop(key)

    def forget(self, name: str) -> None:
        """For a region whose grid begins anew."""
        self._claims.pop(name, None)
        self._marked.pop(name, None)
        self._hollows = {key: bits for key, bits in self._hollows.items() if key[0] != name}


def _is_seen_round(track: Track) -> bool:
    """Whether it has shown from sides that are far apart, and has been named. The names tell if it may be hollow."""
    bearings = [math.atan2(sight.eye[1], sight.eye[0]) for sight in track.scan.sights if len(sight.points)]
    apart = max((abs(wrap(a - b)) for a, b in combinations(bearings, 2)), default=0.0)
    return apart >= _ROUND and any(view.scores for view in track.item.views)


def _rule_out(ruled_out: Columns, grid: VoxelGrid, track: Track, pose: Transform) -> None:
    """What is in the measured solids, if it is under a seen surface or they were seen round."""
    (xs, ys, step), extent = grid.lattice, apply(pose, track.shape.vertices)
    low, high = extent.min(axis=0), extent.max(axis=0)
    i, j = (slice(*np.searchsorted(axis, (low[n], high[n]))) for n, axis in enumerate((xs, ys)))
    if not ruled_out[i, j].size or high[2] < 0 or low[2] > LAYERS * step:
        return
    cell = 0.005
    shape = tuple(np.ceil((high - low)[:2] / cell).astype(int) + 1)
    roof = roof_of(apply(pose, track.scan.points), low[:2], cell, shape)
    roof = roof[np.ix_(*(((axis - low[n]) / cell).astype(np.intp) for n, axis in enumerate((xs[i], ys[j]))))]
    under = between(np.zeros(roof.shape, np.int64), np.floor(roof / step - 0.5).astype(np.int64))
    if _is_seen_round(track):
        under |= -1
    ruled_out[i, j] |= inside(measured_of(track.shape), pose, _SURELY_INSIDE, xs[i], ys[j], step) & under
