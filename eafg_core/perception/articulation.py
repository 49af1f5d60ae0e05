"""Joint positions of doors (radians) and drawers (metres), estimated from depth."""

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.frame import Box, Frame
from eafg_core.perception.point_cloud import off_shape, points_at, space_behind
from eafg_core.perception.pose_estimation.kernels import farthest_points, icp_loss, refine
from eafg_core.perception.pose_estimation.patch import pixels_of
from eafg_core.perception.pose_estimation.signed_distance import furniture_of, shape_of
from eafg_core.world.map import Joint, Map
from eafg_core.world.transforms import invert, yaw_of

_FEWEST_JOINT_PIXELS = 300
_TRIES = 16
_SLIDING, _TURNING = np.eye(6)[2], np.eye(6)[5]
_STRIDE = 8
_SWEEP, _NEAR = 31, 0.02
"""Joint positions tried when there is no mask, and the distance in metres within which a point is an inlier."""


def moved_joints(world_map: Map, frame: Frame, believed: Mapping[str, float]) -> dict[str, float]:
    """The new positions of the doors and drawers that have moved, from a frame with no label image."""
    rows, columns = (index * _STRIDE for index in np.nonzero(frame.steady.depth[::_STRIDE, ::_STRIDE]))
    points = points_at(frame, rows, columns)
    bare = off_shape(frame, furniture_of(world_map), points, 0.008)
    doors = [joint for joint in world_map.joints.values() if not joint.is_switch]
    on = {j.name: shape_of(j.solids).gaps(points, _NEAR, j.pose(believed[j.name])) <= _NEAR for j in doors}
    moved = {}
    for joint in doors:
        # Two open doors may stand back to back.
        own = bare & ~np.any([bare & False, *(theirs for name, theirs in on.items() if name != joint.name)], axis=0)
        sweep = (joint.pose(position) for position in np.linspace(0.0, joint.travel, _SWEEP))
        near = max((shape_of(joint.solids).gaps(points[own], _NEAR, pose) <= _NEAR for pose in sweep), key=np.sum)
        if near.sum() <= max(2 * np.count_nonzero(own & on[joint.name]), _FEWEST_JOINT_PIXELS / 8):
            continue
        coarse = np.zeros(frame.depth.shape, np.bool_)
        coarse[rows[own][near], columns[own][near]] = True
        position = position_of(joint, frame, coarse, Box(joint.name, 0, 0, *frame.depth.shape[::-1]), _STRIDE)
        if position is not None and is_there(joint, position, frame):
            moved[joint.name] = position
    return moved


def is_there(joint: Joint, position: float, frame: Frame) -> bool:
    """Reject a fit if the camera sees through the panel: a flat object may pass for a part of a door."""
    panel = max(joint.solids, key=lambda solid: math.prod(sorted(solid.size)[1:]))
    inner = (np.indices((4, 4, 4)).reshape(3, -1).T - 1.5) / 4 * panel.size
    return bool(np.mean(space_behind(frame, inner, joint.pose(position) @ panel.pose) > _NEAR) < 0.1)


def position_of(
    joint: Joint, frame: Frame, mask: NDArray[np.bool_], box: Box, stride: int | None = None
) -> float | None:
    """Fit a door's or a drawer's joint position to depth. None if the fit is poor or ambiguous.

    `mask` holds its pixels, or those at a `stride`.
    """
    if joint.is_switch:
        return None
    points, pixels = pixels_of(frame, mask, box, 400, stride)
    if pixels < _FEWEST_JOINT_PIXELS:
        return None
    points, shape, eye = points[farthest_points(points, 60)], shape_of(joint.solids), frame.pose[:3, 3].copy()
    free, margin = (_SLIDING, 0.01) if joint.slides else (_TURNING, math.radians(2))
    fits = []
    for start in np.linspace(0.0, joint.travel, _TRIES if joint.slides else 4):
        pose = refine(shape, joint.pose(start), eye, points, np.empty((0, 3)), free, 8, 0.05)
        motion = invert(joint.frame) @ pose
        fits.append((icp_loss(shape, pose, eye, points), motion[2, 3] if joint.slides else yaw_of(motion)))
    least, position = min(fits)
    rivals = [loss for loss, other in fits if abs(other - position) > margin]
    rivals += [icp_loss(shape, joint.pose(position + step), eye, points) for step in (-margin, margin)]
    if least > 0.3 or min(rivals) < least + 0.1 or not -margin <= position <= joint.travel + margin:
        return None
    return float(np.clip(position, 0.0, joint.travel))
