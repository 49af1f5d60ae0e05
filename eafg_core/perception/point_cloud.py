"""Point clouds from a depth image: pinhole projection, back-projection and free-space tests, in metres."""

import math

import numpy as np
from numpy.typing import NDArray

from eafg_core.jit import compiled
from eafg_core.perception.depth_filter import MOST_SLACK
from eafg_core.perception.frame import Frame
from eafg_core.perception.pose_estimation.signed_distance import Shape
from eafg_core.world.transforms import Array, Transform, apply, invert


def lens_of(frame: Frame, *, sure: bool = True) -> Array:
    """The intrinsics fx, fy, cx, cy, and the depth's noise coefficient (0 unless `sure`)."""
    lens = frame.intrinsics
    return np.array([lens.fx, lens.fy, lens.cx, lens.cy, sure * frame.steady.doubt], dtype=np.float64)


def rays(frame: Frame, rows: NDArray[np.intp] | Array, columns: NDArray[np.intp] | Array) -> Array:
    """Each pixel's ray in the world frame, scaled to one metre of depth."""
    lens = frame.intrinsics
    own = np.column_stack([(columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy, np.ones(len(rows))])
    return own @ frame.pose[:3, :3].T


def points_at(frame: Frame, rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Array:
    """Back-project pixels to points in the world frame."""
    return frame.pose[:3, 3] + rays(frame, rows, columns) * frame.steady.depth[rows, columns, None]


def project(frame: Frame, points: Array) -> Array:
    """Project points of the world to rows of (pixel column, pixel row, depth)."""
    own, lens = apply(invert(frame.pose), points), lens_of(frame)
    return np.column_stack([own[:, :2] / np.maximum(own[:, 2:], 1e-6) * lens[:2] + lens[2:4], own[:, 2]])


def may_show(frame: Frame, corners: Array) -> bool:
    """Frustum culling: False when the convex hull of some world points is surely out of view."""
    (x, y, z), (height, width), lens = apply(invert(frame.pose), corners).T, frame.depth.shape, frame.intrinsics
    u, v = x * lens.fx + z * lens.cx, y * lens.fy + z * lens.cy
    return bool(np.array([z, u, v, width * z - u, height * z - v]).max(axis=1).min() > 0)


def space_behind(frame: Frame, points: Array, pose: Transform, *, sure: bool = True) -> Array:
    """The measured depth minus that of each point, given in the frame `pose`: negative if occluded or out of view.

    To be `sure`, the depth's slack is taken off.
    """
    lens, inward = lens_of(frame, sure=sure), invert(frame.pose) @ pose
    return depth_beyond(frame.steady.bridged, lens, np.array(points, order="C"), inward)


def slack_of(frame: Frame, points: Array) -> Array:
    """The depth uncertainty of each point along its ray, in metres."""
    return frame.steady.doubt * ((points - frame.pose[:3, 3]) @ frame.pose[:3, 2]) ** 2


def off_shape(
    frame: Frame, shape: Shape, points: Array, reach: float, pose: Transform | None = None
) -> NDArray[np.bool_]:
    """Which depth points lie more than `reach` metres outside a shape, allowing for depth noise along their rays."""
    off = shape.gaps(points, reach, pose) > reach
    if frame.steady.doubt:
        near = np.flatnonzero(off)
        near = near[shape.gaps(points[near], reach + 2 * MOST_SLACK, pose) < np.inf]
        offsets = points[near] - frame.pose[:3, 3]
        steps = offsets * frame.steady.doubt * (offsets @ frame.pose[:3, 2])[:, None]
        # More than the slack, since one point that is wrongly unexplained keeps a region from being cleared.
        for share in (0.75, 1.5, -0.75, -1.5):
            off[near] = still = shape.gaps(points[near] + share * steps, reach, pose) > reach
            near, steps = near[still], steps[still]
    return off


def points_within(frame: Frame, named: NDArray[np.bool_], bounds: Array) -> tuple[Array, NDArray[np.uint16]]:
    """The point cloud cropped to some AABBs (least and greatest corners), with its label values.

    Pixels whose label value is true in `named` are left out.
    """
    labels = np.zeros(frame.depth.shape, dtype=np.uint16) if frame.labels is None else frame.labels
    return _points_within(frame.steady.depth, labels, named, lens_of(frame), np.ascontiguousarray(frame.pose), bounds)


@compiled
def seen_past(depth: NDArray[np.float32], lens: Array, x: float, y: float, z: float) -> float:
    """The free space behind a point of the optical frame, in metres, less the depth's uncertainty."""
    u, v = x / z * lens[0] + lens[2], y / z * lens[1] + lens[3]
    if not (z > 0.01 and 0 <= u < depth.shape[1] - 1 and 0 <= v < depth.shape[0] - 1):
        return -math.inf
    # The nearest of the four readings around it, so that nothing is seen through an edge.
    i, j = int(v), int(u)
    a, b, c, d = depth[i, j], depth[i, j + 1], depth[i + 1, j], depth[i + 1, j + 1]
    return min(a, b, c, d) - z - lens[4] * z * z


@compiled
def depth_beyond(depth: NDArray[np.float32], lens: Array, points: Array, inward: Transform) -> Array:
    """`seen_past` for each point, with `inward` taking it to the optical frame."""
    space = np.empty(len(points))
    for i in range(len(points)):
        a, b, c = points[i, 0], points[i, 1], points[i, 2]
        x = inward[0, 0] * a + inward[0, 1] * b + inward[0, 2] * c + inward[0, 3]
        y = inward[1, 0] * a + inward[1, 1] * b + inward[1, 2] * c + inward[1, 3]
        space[i] = seen_past(depth, lens, x, y, inward[2, 0] * a + inward[2, 1] * b + inward[2, 2] * c + inward[2, 3])
    return space


@compiled
def _points_within(
    depth: NDArray[np.float32],
    labels: NDArray[np.uint16],
    named: NDArray[np.bool_],
    lens: Array,
    pose: Transform,
    bounds: Array,
) -> tuple[Array, NDArray[np.uint16]]:
    points, values, count = np.empty((depth.size, 3)), np.empty(depth.size, dtype=np.uint16), 0
    lowest = np.inf
    for box in bounds:
        lowest = min(lowest, box[0, 2])
    for v in range(depth.shape[0]):
        down = (v - lens[3]) / lens[1]
        for u in range(depth.shape[1]):
            c, value = depth[v, u], labels[v, u]
            if not c > 0 or (value < len(named) and named[value]):
                continue
            a, b = (u - lens[2]) / lens[0] * c, down * c
            z = pose[2, 0] * a + pose[2, 1] * b + pose[2, 2] * c + pose[2, 3]
            if z < lowest:
                continue
            x = pose[0, 0] * a + pose[0, 1] * b + pose[0, 2] * c + pose[0, 3]
            y = pose[1, 0] * a + pose[1, 1] * b + pose[1, 2] * c + pose[1, 3]
            for n in range(len(bounds)):
                across = bounds[n, 0, 0] <= x <= bounds[n, 1, 0] and bounds[n, 0, 1] <= y <= bounds[n, 1, 1]
                if across and bounds[n, 0, 2] <= z <= bounds[n, 1, 2]:
                    points[count, 0], points[count, 1], points[count, 2], values[count] = x, y, z, value
                    count += 1
                    break
    return points[:count].copy(), values[:count].copy()
