"""An object's segmented point cloud and the depth rays around it, subsampled for pose estimation."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.frame import Box, Frame
from eafg_core.perception.point_cloud import points_at, rays
from eafg_core.perception.pose_estimation.kernels import cast_rays, farthest_points
from eafg_core.perception.pose_estimation.signed_distance import Shape
from eafg_core.world.transforms import Array, Transform

FEWEST_PIXELS, FEWEST_OF_TINY = 25, 3
_POINTS, _EMPTY, _RAYS, _POOL = 100, 24, 500, 900
_TOLERANCE = 0.006


@dataclass(frozen=True, eq=False)
class Patch:
    eye: Array
    pixels: int
    pitch: float
    """The metres that a pixel spans at the object."""
    cloud: Array
    """The object's point cloud, in the world frame."""
    points: Array
    """A farthest point sample of the cloud, so that any prefix is well spread."""
    empty: Array
    """Free-space points just outside its silhouette."""
    rays: Array
    depths: Array
    own: NDArray[np.bool_]
    """For each ray, whether it ends on the object."""
    tolerance: float
    """The depth error, in metres, at which a ray's loss saturates."""

    def residual(self, shape: Shape, pose: Transform) -> float:
        """Render and compare: the truncated squared depth error of a pose, over the object's pixel count."""
        error = cast_rays(shape, pose, self.eye, self.rays) - self.depths
        wrong = np.minimum(np.where(self.own, np.abs(error), np.maximum(-error, 0.0)) / self.tolerance, 1.0) ** 2
        return float(wrong.sum() / max(1, np.count_nonzero(self.own)))


def pixels_of(
    frame: Frame, mask: NDArray[np.bool_], box: Box, most: int = _POOL, stride: int | None = None
) -> tuple[Array, int]:
    """Up to `most` depth points of a mask, and about how many it has."""
    stride = stride or max(1, round(math.sqrt((box.bottom - box.top) * (box.right - box.left) / (8 * most))))
    window = np.s_[box.top : box.bottom + 1 : stride, box.left : box.right + 1 : stride]
    rows, columns = np.nonzero(mask[window] & (frame.steady.depth[window] > 0))
    some = _evenly(len(rows), most)
    return points_at(frame, rows[some] * stride + box.top, columns[some] * stride + box.left), len(rows) * stride**2


def patch_of(frame: Frame, mask: NDArray[np.bool_], box: Box, size: Array) -> Patch | None:
    """The patch of an object of these extents, or None when too few of its pixels have depth.

    A few pixels say little about a large object, but are all that a tiny one has.
    """
    points, pixels = pixels_of(frame, mask, box)
    if pixels < FEWEST_OF_TINY:
        return None
    span, distance = float(np.linalg.norm(size)), float((points[0] - frame.pose[:3, 3]) @ frame.pose[:3, 2])
    if pixels < min(FEWEST_PIXELS, 0.3 * np.sort(size)[:2].prod() * (frame.intrinsics.fx / distance) ** 2):
        return None
    # A mask that is a pixel too large takes in points far behind.
    offsets = np.linalg.norm(points - np.median(points, axis=0), axis=1)
    points = points[offsets <= max(span, offsets.min())]
    eye = frame.pose[:3, 3].copy()
    pitch = float((points.mean(axis=0) - eye) @ frame.pose[:3, 2]) / frame.intrinsics.fx
    slack = frame.steady.doubt * (pitch * frame.intrinsics.fx) ** 2
    margin = math.ceil(min(span / 2, 0.06) / pitch)
    top, left = max(0, box.top - margin), max(0, box.left - margin)
    window = np.s_[top : box.bottom + 1 + margin, left : box.right + 1 + margin]
    depth = frame.steady.depth[window]
    own = mask[window] & (depth > 0)

    nearby = cv2.dilate(np.where(own, depth, np.float32(0)), np.ones((3, 3), np.uint8))
    rows, columns = np.nonzero((nearby > 0) & ~own & (depth > nearby + 0.012 + slack))
    some = _evenly(len(rows), _EMPTY)
    rows, columns = rows[some], columns[some]
    outline, near = rays(frame, rows + top, columns + left), nearby[rows, columns, None]
    far = np.minimum(near + 0.025, depth[rows, columns, None] - 0.004)
    empty = eye + np.stack([outline * (near + 0.008), outline * far], axis=1).reshape(-1, 3)

    stride = max(1, min(round(math.sqrt(depth.size / _RAYS)), int(math.sqrt(pixels / 80))))
    rows, columns = (index * stride for index in np.nonzero(depth[::stride, ::stride]))
    beams, depths = rays(frame, rows + top, columns + left), depth[rows, columns].astype(np.float64)
    few = points[farthest_points(points, _POINTS)]
    return Patch(eye, pixels, pitch, points, few, empty, beams, depths, own[rows, columns], _TOLERANCE + slack)


def _evenly(count: int, most: int) -> NDArray[np.intp]:
    return np.arange(min(count, most)) * count // max(1, min(count, most))
