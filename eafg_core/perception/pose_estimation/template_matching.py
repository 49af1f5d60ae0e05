"""Pose refinement from initial guesses without a segmentation: ICP, verified by ray casting against depth."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from eafg_core.perception.frame import Box, Frame
from eafg_core.perception.point_cloud import off_shape, points_at, project, rays
from eafg_core.perception.pose_estimation.kernels import SCALE, cast_rays, farthest_points, refine
from eafg_core.perception.pose_estimation.patch import FEWEST_PIXELS, patch_of
from eafg_core.perception.pose_estimation.shape_fitting import LEVEL, LOOSE, SEATED, STANDING, is_level, weight_of
from eafg_core.perception.pose_estimation.signed_distance import Shape, furniture_of
from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Map
from eafg_core.world.transforms import Array, Transform, apply

_RADIUS = 0.02
"""The largest error of an initial guess, in metres."""
_AGREES = 0.006
_RAYS, _POINTS = 1500, 100
_SEEN_THROUGH = 0.2
"""The most rays that may pass through the object, for each that ends on it."""
_NOTHING = np.empty((0, 3))


class Match(NamedTuple):
    pose: Transform
    weight: float
    extent: tuple[int, int, int, int]
    """The left, top, right and bottom of its pixels."""
    share: float
    """The inlier fraction of the pixels with depth that the object would cover."""


class _Window:
    """The valid depth pixels in the image window around some points of the world, at a stride."""

    def __init__(self, world_map: Map, frame: Frame, around: Array, most: int | None) -> None:
        pixels, limits = project(frame, around), np.array(frame.depth.shape[::-1])
        margin = _RADIUS * frame.intrinsics.fx / max(pixels[:, 2].min(), 0.1)
        left, top = np.clip(pixels[:, :2].min(axis=0) - margin, 0, limits).astype(int)
        right, bottom = np.clip(pixels[:, :2].max(axis=0) + margin + 1, 0, limits).astype(int)
        stride = max(1, round(np.sqrt((right - left) * (bottom - top) / most))) if most else 1
        rows, columns = np.nonzero(frame.steady.depth[top:bottom:stride, left:right:stride])
        self.rows, self.columns = rows * stride + top, columns * stride + left
        self.eye, self.points = frame.pose[:3, 3].copy(), points_at(frame, self.rows, self.columns)
        self.bare = off_shape(frame, furniture_of(world_map), self.points, 0.003)
        """Which of them are not furniture."""
        self._rays, self._depths = rays(frame, self.rows, self.columns), frame.steady.depth[self.rows, self.columns]
        self._tolerance = _AGREES + frame.steady.doubt * self._depths**2

    def judged(self, shape: Shape, pose: Transform) -> tuple[Mask, int, int]:
        """Which rays end on the shape, how many pass through it, and how many meet it at all."""
        error = (cast_rays(shape, pose, self.eye, self._rays) - self._depths) / self._tolerance
        return (np.abs(error) <= 1) & self.bare, int((error < -2).sum()), int(np.isfinite(error).sum())


def matched(
    world_map: Map, kind: Kind, shape: Shape, frame: Frame, starts: Sequence[Transform], supports: Sequence[float]
) -> Match | None:
    """The best pose near one of `starts`, or None when the depth supports none.

    `supports` are the heights of what the object might stand on.
    """
    if not starts:
        return None
    window = _Window(world_map, frame, np.vstack([apply(start, kind.vertices) for start in starts]), _RAYS)
    tried = []
    for start in starts:
        pose, free = _seated(start, supports)
        for reach in (_RADIUS, _RADIUS / 2):
            near = window.points[window.bare & (np.abs(shape.gaps(window.points, reach, pose)) <= reach)]
            if len(near):
                sample = near[farthest_points(near, _POINTS)]
                pose = refine(shape, pose, window.eye, sample, _NOTHING, free, 4, reach / 2)
        own, through, _ = window.judged(shape, pose)
        tried.append((np.count_nonzero(own) - 2 * through, pose, free))
    tried.sort(key=lambda each: -each[0])
    _, pose, free = tried[0]
    window = _Window(world_map, frame, apply(pose, kind.vertices), None)
    own, _, _ = window.judged(shape, pose)
    if np.count_nonzero(own) < FEWEST_PIXELS:
        return None
    rows, columns, mask = window.rows[own], window.columns[own], np.zeros(frame.depth.shape, np.bool_)
    mask[rows, columns] = True
    extent = int(columns.min()), int(rows.min()), int(columns.max()), int(rows.max())
    patch = patch_of(frame, mask, Box("", *extent), kind.size)
    if patch is None:
        return None
    # Points that are spread far apart favour the noisiest, so these are taken evenly.
    pose = refine(shape, pose, patch.eye, patch.cloud[::3].copy(), _NOTHING, free, 4, SCALE)
    own, through, met = window.judged(shape, pose)
    if through > _SEEN_THROUGH * np.count_nonzero(own):
        return None
    rivals = sorted(((patch.residual(shape, other), other) for _, other, _ in tried[1:]), key=lambda pair: pair[0])
    residual = patch.residual(shape, pose)
    fits = [(residual, pose), *((max(residual, other), rival) for other, rival in rivals)]
    return Match(pose, weight_of(kind, shape, patch, fits), extent, np.count_nonzero(own) / max(met, 1))


def _seated(start: Transform, supports: Sequence[float]) -> tuple[Transform, Array]:
    """The pose snapped to a nearby support, if there is one, and the degrees of freedom that remain."""
    pose, floor = start.copy(), min(supports, key=lambda z: abs(z - start[2, 3]))
    if not is_level(pose):
        return pose, LOOSE
    if abs(floor - pose[2, 3]) > SEATED:
        return pose, LEVEL
    pose[2, 3] = floor
    return pose, STANDING
