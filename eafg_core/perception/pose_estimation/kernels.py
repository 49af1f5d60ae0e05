"""Compiled kernels for pose estimation: point-to-plane ICP against convex solids, and ray casting.

A point that the camera saw lies on a face that is turned to the camera, and inside all the others. Keeping
the two apart stops a fit from settling on the back of a wall.
"""

import math

import numpy as np
from numpy.typing import NDArray

from eafg_core.jit import compiled
from eafg_core.perception.pose_estimation.signed_distance import Shape
from eafg_core.world.transforms import Array, Transform

SCALE = 0.003
"""Metres. A point farther than this from the surface begins to count as an outlier."""


@compiled
def farthest_points(points: Array, count: int) -> NDArray[np.int64]:
    """Farthest point sampling: indices of well spread points, so that corners and thin parts count."""
    chosen = np.zeros(min(count, len(points)), dtype=np.int64)
    distance = np.full(len(points), np.inf)
    for n in range(1, len(chosen)):
        x, y, z = points[chosen[n - 1], 0], points[chosen[n - 1], 1], points[chosen[n - 1], 2]
        for i in range(len(points)):
            distance[i] = min(distance[i], (points[i, 0] - x) ** 2 + (points[i, 1] - y) ** 2 + (points[i, 2] - z) ** 2)
        chosen[n] = distance.argmax()
    return chosen


@compiled
def icp_loss(shape: Shape, pose: Transform, eye: Array, points: Array) -> float:
    """The mean robust loss of the points, from 0 to 1."""
    facing, total, solid = _facing(shape, pose, eye), 0.0, 0
    for i in range(len(points)):
        x, y, z = _inward(pose, points[i, 0], points[i, 1], points[i, 2])
        solid, front, _, back, _ = _nearest(shape, facing, x, y, z, solid)
        squared = front**2 + back**2
        total += squared / (squared + (2 * SCALE) ** 2)
    return total / len(points)


@compiled
def refine(
    shape: Shape, start: Transform, eye: Array, points: Array, empty: Array, free: Array, rounds: int, scale: float
) -> Transform:
    """Point-to-plane ICP: Gauss-Newton steps that bring the surface to `points` and keep `empty` points outside.

    `free` is 1 for each of x, y, z, roll, pitch and yaw of the object's frame that may change, else 0.
    The loss starts as wide as `scale` and narrows.
    """
    pose, planes = start.copy(), shape.planes
    solids = np.zeros(len(points), dtype=np.int64)
    for _ in range(rounds):
        system, facing = np.zeros((6, 7)), _facing(shape, pose, eye)
        for i in range(len(points)):
            x, y, z = _inward(pose, points[i, 0], points[i, 1], points[i, 2])
            solids[i], front, ahead, back, behind = _nearest(shape, facing, x, y, z, solids[i])
            weight = 1 / (1 + (front**2 + back**2) / scale**2)
            if ahead >= 0:
                _add(system, planes, ahead, x, y, z, front, weight)
            if back > 0:
                _add(system, planes, behind, x, y, z, back, weight)
        for i in range(len(empty)):
            x, y, z = _inward(pose, empty[i, 0], empty[i, 1], empty[i, 2])
            depth, plane = _depth_inside(shape, x, y, z)
            if depth < 0:
                _add(system, planes, plane, x, y, z, depth, 1 / (1 + depth**2 / scale**2))
        step = _solve(system, free)
        _move(pose, step)
        if scale <= SCALE and np.abs(step[:3]).max() < 5e-5 and np.abs(step[3:]).max() < 5e-4:
            break
        scale = max(SCALE, scale * 0.6)
    return pose


@compiled
def cast_rays(shape: Shape, pose: Transform, eye: Array, rays: Array) -> Array:
    """Ray casting: the depth at which each ray hits the shape, or infinity."""
    planes, starts, bounds = shape
    origin = _inward(pose, eye[0], eye[1], eye[2])
    heights = planes[:, 0] * origin[0] + planes[:, 1] * origin[1] + planes[:, 2] * origin[2] + planes[:, 3]
    depths = np.full(len(rays), np.inf)
    for i in range(len(rays)):
        step = _inward(pose, rays[i, 0] + pose[0, 3], rays[i, 1] + pose[1, 3], rays[i, 2] + pose[2, 3])
        inverse = (1 / step[0], 1 / step[1], 1 / step[2])
        for s in range(len(bounds)):
            enter, leave = 0.0, depths[i]
            for axis in range(3):
                a, b = (
                    (bounds[s, 0, axis] - origin[axis]) * inverse[axis],
                    (bounds[s, 1, axis] - origin[axis]) * inverse[axis],
                )
                enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
            for p in range(starts[s], starts[s + 1]):
                if enter > leave:
                    break
                slope = planes[p, 0] * step[0] + planes[p, 1] * step[1] + planes[p, 2] * step[2]
                if slope < 0:
                    enter = max(enter, -heights[p] / slope)
                elif slope > 0:
                    leave = min(leave, -heights[p] / slope)
                elif heights[p] > 0:
                    leave = -1.0
            if enter <= leave:
                depths[i] = enter
    return depths


@compiled
def _inward(pose: Transform, x: float, y: float, z: float) -> tuple[float, float, float]:
    x, y, z = x - pose[0, 3], y - pose[1, 3], z - pose[2, 3]
    return (
        pose[0, 0] * x + pose[1, 0] * y + pose[2, 0] * z,
        pose[0, 1] * x + pose[1, 1] * y + pose[2, 1] * z,
        pose[0, 2] * x + pose[1, 2] * y + pose[2, 2] * z,
    )


@compiled
def _facing(shape: Shape, pose: Transform, eye: Array) -> NDArray[np.bool_]:
    x, y, z = _inward(pose, eye[0], eye[1], eye[2])
    return shape.planes[:, 0] * x + shape.planes[:, 1] * y + shape.planes[:, 2] * z + shape.planes[:, 3] > 0


@compiled
def _beyond(bounds: Array, s: int, x: float, y: float, z: float) -> float:
    across = max(bounds[s, 0, 0] - x, x - bounds[s, 1, 0], bounds[s, 0, 1] - y, y - bounds[s, 1, 1])
    return max(across, bounds[s, 0, 2] - z, z - bounds[s, 1, 2], 0.0)


@compiled
def _nearest(
    shape: Shape, facing: NDArray[np.bool_], x: float, y: float, z: float, first: int
) -> tuple[int, float, int, float, int]:
    """The solid that suits a point best: how far the point lies beyond its front and its back, and which faces."""
    planes, starts, bounds = shape
    best, least = (first, 1.0, -1, 0.0, -1), 1.0
    for turn in range(len(bounds)):
        s = (first + turn) % len(bounds)
        if _beyond(bounds, s, x, y, z) ** 2 >= least:
            continue
        front, ahead, back, behind, limit = -1.0, -1, 0.0, -1, math.sqrt(least)
        for p in range(starts[s], starts[s + 1]):
            height = planes[p, 0] * x + planes[p, 1] * y + planes[p, 2] * z + planes[p, 3]
            if facing[p]:
                if height > front:
                    front, ahead = height, p
            elif height > back:
                back, behind = height, p
            if height > limit:
                break
        if front**2 + back**2 < least:
            best, least = (s, front, ahead, back, behind), front**2 + back**2
    return best


@compiled
def _depth_inside(shape: Shape, x: float, y: float, z: float) -> tuple[float, int]:
    planes, starts, bounds = shape
    for s in range(len(bounds)):
        if _beyond(bounds, s, x, y, z) > 0:
            continue
        depth, plane = -1.0, -1
        for p in range(starts[s], starts[s + 1]):
            height = planes[p, 0] * x + planes[p, 1] * y + planes[p, 2] * z + planes[p, 3]
            if height > depth:
                depth, plane = height, p
            if height > 0:
                break
        if depth < 0:
            return depth, plane
    return 0.0, -1


@compiled
def _add(system: Array, planes: Array, p: int, x: float, y: float, z: float, error: float, weight: float) -> None:
    a, b, c = planes[p, 0], planes[p, 1], planes[p, 2]
    row = (a, b, c, y * c - z * b, z * a - x * c, x * b - y * a, error)
    for i in range(6):
        for j in range(7):
            system[i, j] += weight * row[i] * row[j]


@compiled
def _solve(system: Array, free: Array) -> Array:
    """Gaussian elimination on the damped normal equations. The damping fixes unconstrained degrees of freedom."""
    for i in range(6):
        for j in range(7):
            system[i, j] *= free[i] * (free[j] if j < 6 else 1.0)
        system[i, i] += 0.05 if i < 3 else 5e-5
    for i in range(6):
        for k in range(6):
            if k != i:
                ratio = system[k, i] / system[i, i]
                for j in range(7):
                    system[k, j] -= ratio * system[i, j]
    step = np.empty(6)
    for i in range(6):
        limit = 0.05 if i < 3 else 0.5
        step[i] = min(limit, max(-limit, system[i, 6] / system[i, i]))
    return step


@compiled
def _move(pose: Transform, step: Array) -> None:
    for row in range(3):
        pose[row, 3] += pose[row, 0] * step[0] + pose[row, 1] * step[1] + pose[row, 2] * step[2]
        for axis in range(3):
            j, k, cos, sin = (axis + 1) % 3, (axis + 2) % 3, math.cos(step[3 + axis]), math.sin(step[3 + axis])
            pose[row, j], pose[row, k] = (
                cos * pose[row, j] + sin * pose[row, k],
                cos * pose[row, k] - sin * pose[row, j],
            )
