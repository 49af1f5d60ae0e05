"""Whether a frame bears a scan out where it is believed to be, and ICP for one that has shifted. In metres."""

import numpy as np
from scipy.spatial import KDTree

from eafg_core.perception.frame import Frame
from eafg_core.perception.instances.scan import Scan
from eafg_core.perception.point_cloud import space_behind
from eafg_core.perception.pose_estimation.kernels import refine
from eafg_core.perception.pose_estimation.signed_distance import Shape
from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.transforms import Array, Transform, apply, invert, shift, upright

AGREES = 0.06
"""The `conflict` that noise and ragged edges leave."""
_ON_A_SURFACE = np.array([1.0, 1, 0, 0, 0, 1])
_SAMPLE = 300
_PLAY = 0.0035
_ENOUGH = 0.3
"""A conflict over a smaller share of a scan counts for less."""


def seen_through(scan: Scan, pose: Transform, frame: Frame) -> tuple[float, float]:
    """The shares of a scan's points that a frame sees through, and that it shows where they were."""
    through, there = _seen_through(scan, pose, frame)
    return float(through.mean()), float(there.mean())


def _seen_through(scan: Scan, pose: Transform, frame: Frame) -> tuple[Mask, Mask]:
    points, error = scan.points[:: 1 + len(scan.points) // _SAMPLE], scan.best.error
    through = space_behind(frame, points, pose) > 0.002 + error / 2
    return through, ~through & (space_behind(frame, points, pose, sure=False) > -0.006 - error)


def conflict(scan: Scan, pose: Transform, frame: Frame, points: Array, play: float = _PLAY) -> float:
    """The share of a scan that lies in a frame's free space, plus that of the frame's `points` in the scan's.

    What lies within `play` of the other cloud does not count.
    """
    old, new = scan.points[:: 1 + len(scan.points) // _SAMPLE], apply(invert(pose), points)
    through, there = _seen_through(scan, pose, frame)
    shown = max(float(np.mean(through | there)), _ENOUGH)
    if len(new) and through.any():
        through[through] = KDTree(new[:: 1 + len(new) // 2000]).query(old[through])[0] > play
    some = new[:: 1 + len(new) // _SAMPLE]
    strange = np.count_nonzero(scan.tree.query(some[scan.is_free(some)])[0] > play) / max(len(some), _SAMPLE / 3)
    return float(through.mean()) / shown + strange


def aligned(scan: Scan, shape: Shape, pose: Transform, frame: Frame, points: Array) -> tuple[Transform, float]:
    """The pose near `pose`, on the same support, in which a scan conflicts least with some points, and how much."""
    some, eye = np.ascontiguousarray(points[:: 1 + len(points) // 100]), frame.pose[:3, 3].copy()
    toward = shift(*(points.mean(axis=0) - apply(pose, scan.points.mean(axis=0)))[:2]) @ pose
    starts = [pose, *(toward @ upright(0.0, 0.0, 0.0, turn) for turn in (0.0, 0.5, -0.5))]
    fits = [refine(shape, start, eye, some, np.empty((0, 3)), _ON_A_SURFACE, 10, 0.02) for start in starts]
    # A round thing fits at any yaw, and one that shows little fits by hiding: the least motion wins.
    costs = [conflict(scan, fit, frame, points) + 2 * _off(shape, fit, some) for fit in fits]
    best = int(np.argmin([cost + 0.1 * np.abs(fit - pose).max() for cost, fit in zip(costs, fits, strict=True)]))
    return fits[best], costs[best]


def _off(shape: Shape, pose: Transform, points: Array) -> float:
    """The share of points that lie well outside a shape, beyond what a handle would."""
    return max(float(np.mean(shape.gaps(points, 0.01, pose) > 0.01)) - 0.1, 0.0)
