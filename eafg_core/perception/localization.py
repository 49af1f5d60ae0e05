"""Localization from one RGB-D frame: the scene's pose by a fiducial marker, refined by ICP on the furniture."""

import math

import numpy as np

from eafg_core.perception.frame import Frame
from eafg_core.perception.markers.layout import cards_of
from eafg_core.perception.markers.reading import read_markers
from eafg_core.perception.point_cloud import points_at
from eafg_core.perception.pose_estimation.kernels import refine
from eafg_core.perception.pose_estimation.shape_fitting import STANDING
from eafg_core.perception.pose_estimation.signed_distance import furniture_of
from eafg_core.world.map import Map
from eafg_core.world.transforms import Transform, apply, shift, upright

_POINTS = 4000
_REACHES = (0.05, 0.02, 0.01, 0.01)
"""How far from the furniture a point may lie and still be taken for it, in each pass."""
_ASTRAY = 0.05


def locate_scene(world_map: Map, frame: Frame) -> Transform | None:
    """The pose of the scene's origin in the frame that `frame.pose` is given in, or None if no reference is read.

    The pose is upright and on the floor. A marker gives it roughly, and the depth of all the furniture in view finely.
    """
    for reading in read_markers(world_map, frame):
        for card in cards_of(world_map, reading.bearer) if reading.bearer.role == "fixture" else ():
            if not reading.could_be(card.side) or abs(reading.pose[2, 3] - card.pose[2, 3]) > _ASTRAY:
                continue
            turn = upright(0.0, 0.0, 0.0, _heading(reading.pose) - _heading(card.pose))
            x, y, _ = reading.pose[:3, 3] - apply(turn, card.pose[:3, 3])
            return _on_furniture(world_map, frame, shift(x, y) @ turn)
    return None


def _heading(card: Transform) -> float:
    return math.atan2(card[1, 2], card[0, 2])


def _on_furniture(world_map: Map, frame: Frame, pose: Transform) -> Transform:
    stride = max(1, round(math.sqrt(frame.depth.size / _POINTS)))
    rows, columns = np.nonzero(frame.steady.depth[::stride, ::stride])
    points, shape = points_at(frame, rows * stride, columns * stride), furniture_of(world_map)
    # Doors are left out of the furniture, since they may stand ajar. So are their points, which would pull on it.
    for reach in _REACHES:
        kept = np.abs(shape.gaps(points, reach, pose)) <= reach
        pose = refine(shape, pose, frame.pose[:3, 3].copy(), points[kept], np.empty((0, 3)), STANDING, 4, reach / 2)
    return pose
