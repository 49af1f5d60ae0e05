"""The connected parts of the floor, on a grid: furniture parts it, and so does an open door in a narrow aisle.

The grid knows only the robot's width. It says where a load would be hard to carry, and the lattice decides.
"""

from collections.abc import Mapping
from functools import cached_property, lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from eafg_core.world.map import Map
from eafg_core.world.transforms import Array, apply
from eafg_tamp.geometry.kinematics import TORSO, Indices
from eafg_tamp.geometry.model import RobotModel

_CELL = 0.025
_MOST_CELLS = 500
"""Along a side. A larger floor gets larger cells."""
_BASE_HEIGHT = 0.25
_SPARE = 0.12
"""Metres beyond its own width that the robot wants, to get past a door with a load."""
_OVERHEAD = 0.2
"""A door this far above the highest shoulder passes over all but the head."""
_SUBPIXEL = 4


class _Grid:
    """The floor's cells, and those where the base's middle is clear of the furniture."""

    def __init__(self, model: RobotModel, world_map: Map) -> None:
        self.low, high = np.reshape(world_map.bounds, (2, 2))
        self.cell = max(_CELL, float((high - self.low).max()) / _MOST_CELLS)
        self._shape = tuple(np.ceil((high - self.low) / self.cell).astype(int) + 1)
        fixed = [solid.vertices for fixture in world_map.fixtures.values() for solid in fixture.solids]
        walls = self.drawn([points for points in fixed if points[:, 2].min() < _BASE_HEIGHT])
        walls[[0, -1]] = walls[:, [0, -1]] = 1
        self.free = self.distances(walls) > _girth(model)[0] - self.cell

    def cells(self, points: Array) -> tuple[Indices, Indices]:
        cells = np.rint((points[..., :2] - self.low) / self.cell).astype(int).clip(0, np.subtract(self._shape, 1))
        return cells[..., 0], cells[..., 1]

    def drawn(self, shapes: list[Array]) -> NDArray[np.uint8]:
        image = np.zeros(self._shape, np.uint8)
        for points in shapes:
            corners = np.rint((points[:, 1::-1] - self.low[::-1]) / self.cell * 2**_SUBPIXEL).astype(np.int32)
            cv2.fillConvexPoly(image, cv2.convexHull(np.ascontiguousarray(corners)), (1,), shift=_SUBPIXEL)
        return image

    def distances(self, image: NDArray[np.uint8]) -> Array:
        return cv2.distanceTransform(1 - image, cv2.DIST_L2, cv2.DIST_MASK_PRECISE).astype(np.float64) * self.cell


class FloorSides:
    """Numbers the parts of the floor between which the base cannot drive with room to spare, with some doors open."""

    def __init__(self, model: RobotModel, world_map: Map, doors: tuple[tuple[str, float], ...]) -> None:
        self._grid = grid = _grid_of(model, world_map)
        radius, width = _girth(model)
        top = model.shoulder[2] + model.chain.limits[1, TORSO] + _OVERHEAD
        joints = [(world_map.joints[name], position) for name, position in doors]
        leaves = [apply(joint.pose(at), np.vstack([s.vertices for s in joint.solids])) for joint, at in joints]
        roomy = grid.free
        if leaves := [points for points in leaves if points[:, 2].min() < top]:
            spare = grid.distances(grid.drawn(leaves)) - (width - radius)
            roomy = roomy & (spare > _SPARE + grid.cell)
        self._labels: Indices = ndimage.label(roomy)[0].astype(np.int16)

    def of(self, points: Array) -> Indices:
        """For each row that begins with x and y, the part that it is in or nearest to."""
        return self._nearest[self._grid.cells(points)]

    def spots(self, side: int) -> Array:
        """The x and y of every cell of a part."""
        return self._grid.low + self._grid.cell * np.argwhere(self._labels == side)

    @cached_property
    def _nearest(self) -> Indices:
        return self._labels[tuple(ndimage.distance_transform_edt(self._labels == 0, None, False, True))]


def floor_sides(model: RobotModel, world_map: Map, positions: Mapping[str, object]) -> FloorSides:
    """The parts of the floor with the joints at these positions. Other names in `positions` do not count."""
    doors = [
        (name, round(float(at), 2))
        for name, joint in world_map.joints.items()
        if isinstance(at := positions.get(name), float) and not joint.is_switch and not joint.is_at_rest(at)
    ]
    return _cached(model, world_map, tuple(doors))


_cached = lru_cache(maxsize=64)(FloorSides)
_grid_of = lru_cache(maxsize=4)(_Grid)


@lru_cache(maxsize=4)
def _girth(model: RobotModel) -> tuple[float, float]:
    """The radius of a circle within the base, and the width of the folded robot on its narrower side, in metres."""
    robot = model.description
    poses = robot.link_poses(robot.at_rest((0.0, 0.0, 0.0)))
    solids = [apply(poses[link], solid.vertices) for link, solids in robot.solids.items() for solid in solids]
    base = np.vstack([points for points in solids if points[:, 2].min() < _BASE_HEIGHT] or solids)[:, :2]
    radius = min(*base.max(axis=0), *-base.min(axis=0))
    return float(radius), float(np.ptp(np.vstack(solids)[:, :2], axis=0).min())
