"""From segments on a plane to objects with shapes and grasps. The frame's world has the plane at z = 0."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np

from eafg_core.perception.clustering import spread_over
from eafg_core.perception.frame import Frame
from eafg_core.perception.point_cloud import points_at
from eafg_core.perception.segments import Segment
from eafg_core.perception.shape_completion import completed
from eafg_core.world.kinds import Kind
from eafg_core.world.transforms import Array, Transform, apply, invert, shift
from eafg_core.world.views import View
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.hulls import alone
from eafg_tamp.geometry.model import STRICT, RobotModel, rigid
from eafg_tamp.grasping.clearance import preshape
from eafg_tamp.grasping.sampler import grasps_of
from eafg_tamp.manipulation.workspace import hulls_of

_POINTS = 6000
_ON, _IN_FRONT = 0.02, 0.015
"""Metres: between a thing's lowest point and what carries it, and between a thing and what hides it."""
_WAY_IN = np.array([shift(x=-back) for back in (0.0, 0.03, 0.06)])


@dataclass(frozen=True, eq=False)
class ToolPose:
    """A grasp in the world: x points out of the hand, and the fingers close along y."""

    pose: Transform
    width: float


@dataclass(frozen=True, eq=False)
class Found:
    segment: Segment
    view: View
    shape: Kind
    pose: Transform
    grasps: tuple[ToolPose, ...] = ()
    """Those at which the hand clears the other objects, the best first."""
    blocked: int = 0
    """How many more there would be without them."""

    @property
    def centre(self) -> Array:
        return apply(self.pose, np.array([0.0, 0.0, self.shape.size[2] / 2]))


def objects_of(frame: Frame, segments: Sequence[Segment], model: RobotModel) -> list[Found]:
    """From left to right in the picture."""
    segments = sorted(segments, key=lambda each: each.box.left + each.box.right)
    clouds = [points_at(frame, *spread_over(frame, each, _POINTS).T) for each in segments]
    found = []
    for segment, cloud in zip(segments, clouds, strict=True):
        support = _support(cloud, [other for other in clouds if other is not cloud])
        shape, pose = completed(np.maximum(cloud, (-np.inf, -np.inf, support)), frame.pose[:3, 3], support)
        found.append(Found(segment, _view(frame, segment), shape, pose))
    return [_with_grasps(frame, model, each, [other for other in found if other is not each]) for each in found]


def _support(cloud: Array, others: Sequence[Array]) -> float:
    """The height of the plane, or else of a thing's lowest point if another reaches just that high under it."""
    lowest = float(np.percentile(cloud[:, 2], 0.5))
    low, high = cloud[:, :2].min(axis=0) - _ON, cloud[:, :2].max(axis=0) + _ON
    for other in others if lowest > _ON else ():
        under = other[((other[:, :2] > low) & (other[:, :2] < high)).all(axis=1), 2]
        if len(under) > 10 and abs(np.percentile(under, 95) - lowest) < _ON:
            return lowest
    return 0.0


def _view(frame: Frame, segment: Segment) -> View:
    depth, own = frame.steady.depth, segment.whole(frame.depth.shape)
    around = np.ones((5, 5), np.uint8)
    outline = own & (cv2.erode(own.astype(np.uint8), around[:3, :3], borderValue=(0,)) == 0)
    # Beyond the picture's edge anything may hide.
    nearest = cv2.erode(np.where(own | (depth == 0), np.float32(1e6), depth), around, borderValue=(0,))
    hidden = float((nearest < depth - _IN_FRONT)[outline].mean())
    pixel_size = float(np.median(depth[own])) / frame.intrinsics.fx
    return View(0, segment.box, int(own.sum()), hidden, pixel_size, 0.0, segment.scores)


def _with_grasps(frame: Frame, model: RobotModel, found: Found, others: Sequence[Found]) -> Found:
    """The best is near the object's middle, and comes from above or from the camera's side, which has been seen."""
    obstacles = [(invert(other.pose), alone(hulls_of(other.shape))) for other in others]
    grasps, free = grasps_of(model, found.shape), []
    for grasp in grasps:
        tool = invert(grasp.matrix)
        hand, pose = rigid(model.hand(preshape(model, found.shape, tool, grasp.width)), 0.0), found.pose @ tool
        if all(free_poses(hand, body, inward @ pose @ _WAY_IN, STRICT) == len(_WAY_IN) for inward, body in obstacles):
            free.append(ToolPose(pose, grasp.width))
    sight = found.centre - frame.pose[:3, 3]
    wanted = 0.3 * sight / np.linalg.norm(sight) - (0.0, 0.0, 1.0)
    free.sort(key=lambda each: float(15 * np.linalg.norm(each.pose[:3, 3] - found.centre) - each.pose[:3, 0] @ wanted))
    return replace(found, grasps=tuple(free), blocked=len(grasps) - len(free))
