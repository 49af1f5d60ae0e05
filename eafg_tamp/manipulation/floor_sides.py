"""The connected parts of the floor, on a grid: furniture parts it, and so does an open door in a narrow aisle.

The grid knows only the robot's width. It orders samples and says what to try, and a path search has the last word.
"""

from collections.abc import Mapping
from functools import lru_cache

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


class FloorSides:
    """Numbers the parts of the floor between which the base cannot drive, with some doors open."""

    def __init__(self, model: RobotModel, world_map: Map, doors: tuple[tuple[str, float], ...]) -> None:
        self._low, high = np.reshape(world_map.bounds, (2, 2))
        self._cell = max(_CELL, float((high - self._low).max()) / _MOST_CELLS)
        self._shape = tuple(np.ceil((high - self._low) / self._cell).astype(int) + 1)
        radius, width = _girth(model)
        fixed = [solid.vertices for fixture in world_map.fixtures.values() for solid in fixture.solids]
        walls = self._drawn([points for points in fixed if points[:, 2].min() < _BASE_HEIGHT])
        walls[[0, -1]] = walls[:, [0, -1]] = 1
        free = self._distances(walls) > radius - self._cell
        top = model.shoulder[2] + model.chain.limits[1, TORSO] + _OVERHEAD
        joints = [(world_map.joints[name], position) for name, position in doors]
        leaves = [apply(joint.pose(at), np.vstack([s.vertices for s in joint.solids])) for joint, at in joints]
        if leaves := [points for points in leaves if points[:, 2].min() < top]:
            free &= self._distances(self._drawn(leaves)) > width + _SPARE - radius + self._cell
        self._labels: Indices = ndimage.label(free)[0]
        self._nearest: Indices = self._labels[tuple(ndimage.distance_transform_edt(~free, None, False, True))]

    def of(self, points: Array) -> Indices:
        """For each row that begins with x and y, the part that it is in or nearest to."""
        cells = np.rint((points[..., :2] - self._low) / self._cell).astype(int).clip(0, np.subtract(self._shape, 1))
        return self._nearest[cells[..., 0], cells[..., 1]]

    def spot(self, side: int, near: Array) -> Array:
        """The x and y of the cell of a part that is nearest to a point."""
        spots = self.spots(side)
        return spots[np.linalg.norm(spots - near[:2], axis=1).argmin()]

    def spots(self, side: int) -> Array:
        """The x and y of every cell of a part."""
        return self._low + self._cell * np.argwhere(self._labels == side)

    def _drawn(self, shapes: list[Array]) -> NDArray[np.uint8]:
        image = np.zeros(self._shape, np.uint8)
        for points in shapes:
            corners = np.rint((points[:, 1::-1] - self._low[::-1]) / self._cell * 2**_SUBPIXEL).astype(np.int32)
            cv2.fillConvexPoly(image, cv2.convexHull(np.ascontiguousarray(corners)), (1,), shift=_SUBPIXEL)
        return image

    def _distances(self, image: NDArray[np.uint8]) -> Array:
        return cv2.distanceTransform(1 - image, cv2.DIST_L2, cv2.DIST_MASK_PRECISE).astype(np.float64) * self._cell


def floor_sides(model: RobotModel, world_map: Map, positions: Mapping[str, object]) -> FloorSides:
    """The parts of the floor with the joints at these positions. Other names in `positions` do not count."""
    doors = [
        (name, round(float(at), 2))
        for name, joint in world_map.joints.items()
        if isinstance(at := positions.get(name), float) and not joint.is_switch and not joint.is_at_rest(at)
    ]
    return _cached(model, world_map, tuple(doors))


_cached = lru_cache(maxsize=16)(FloorSides)


@lru_cache(maxsize=4)
def _girth(model: RobotModel) -> tuple[float, float]:
    """The radius of a circle within the base, and the width of the folded robot on its narrower side, in metres."""
    robot = model.description
    poses = robot.link_poses(robot.at_rest((0.0, 0.0, 0.0)))
    solids = [apply(poses[link], solid.vertices) for link, solids in robot.solids.items() for solid in solids]
    base = np.vstack([points for points in solids if points[:, 2].min() < _BASE_HEIGHT] or solids)[:, :2]
    radius = min(*base.max(axis=0), *-base.min(axis=0))
    return float(radius), float(np.ptp(np.vstack(solids)[:, :2], axis=0).min())
