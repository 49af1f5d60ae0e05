"""How near two convex hulls come to each other, by the GJK distance algorithm."""

import math
from typing import TypeAlias

import numpy as np

from eafg_core.jit import compiled, inner
from eafg_core.world.transforms import Array

Point: TypeAlias = tuple[float, float, float]
Simplex: TypeAlias = tuple[Point, int, Point, Point, Point]
"""The point nearest the origin, how many corners carry it, and those corners."""
Range: TypeAlias = tuple[int, int, int]
"""A hull's first row of points, its end, and the index of its pose."""


@compiled
def _sub(a: Point, b: Point) -> Point:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@compiled
def _dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@compiled
def _cross(a: Point, b: Point) -> Point:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@inner
def _support(points: Array, first: int, end: int, poses: Array, i: int, d: Point) -> Point:
    """Of `points[first:end]` moved by `poses[i]`, the one farthest along `d`."""
    x = poses[i, 0, 0] * d[0] + poses[i, 1, 0] * d[1] + poses[i, 2, 0] * d[2]
    y = poses[i, 0, 1] * d[0] + poses[i, 1, 1] * d[1] + poses[i, 2, 1] * d[2]
    z = poses[i, 0, 2] * d[0] + poses[i, 1, 2] * d[1] + poses[i, 2, 2] * d[2]
    # Unsigned, so that numba tests no index for being negative.
    best, farthest = np.uint64(first), -1e30
    for k in range(np.uint64(first), np.uint64(end)):
        along = points[k, 0] * x + points[k, 1] * y + points[k, 2] * z
        if along > farthest:
            best, farthest = np.uint64(k), along
    x, y, z = points[best, 0], points[best, 1], points[best, 2]
    return (
        poses[i, 0, 0] * x + poses[i, 0, 1] * y + poses[i, 0, 2] * z + poses[i, 0, 3],
        poses[i, 1, 0] * x + poses[i, 1, 1] * y + poses[i, 1, 2] * z + poses[i, 1, 3],
        poses[i, 2, 0] * x + poses[i, 2, 1] * y + poses[i, 2, 2] * z + poses[i, 2, 3],
    )


@compiled
def _nearer(a: Simplex, b: Simplex) -> Simplex:
    return a if _dot(a[0], a[0]) <= _dot(b[0], b[0]) else b


@compiled
def _segment(a: Point, b: Point) -> Simplex:
    edge = _sub(b, a)
    along, length = -_dot(a, edge), _dot(edge, edge)
    if along <= 0.0:
        return a, 1, a, a, a
    if along >= length:
        return b, 1, b, b, b
    t = along / length
    return (a[0] + t * edge[0], a[1] + t * edge[1], a[2] + t * edge[2]), 2, a, b, b


@compiled
def _triangle(a: Point, b: Point, c: Point) -> Simplex:
    """`a` is the newest corner, so the edge opposite it cannot be the nearest."""
    normal = _cross(_sub(b, a), _sub(c, a))
    area = _dot(normal, normal)
    if area > 1e-24 and min(_dot(_cross(a, b), normal), _dot(_cross(b, c), normal), _dot(_cross(c, a), normal)) >= 0.0:
        t = _dot(a, normal) / area
        return (t * normal[0], t * normal[1], t * normal[2]), 3, a, b, c
    return _nearer(_segment(a, b), _segment(a, c))


@compiled
def _encloses_origin(a: Point, b: Point, c: Point, d: Point) -> bool:
    p, q, r, s = _dot(b, _cross(c, d)), -_dot(a, _cross(c, d)), _dot(a, _cross(b, d)), -_dot(a, _cross(b, c))
    return abs(p + q + r + s) > 1e-15 and (min(p, q, r, s) >= 0.0 or max(p, q, r, s) <= 0.0)


@inner
def clearance(
    a: Array, a_range: Range, b: Array, b_range: Range, poses: Array, v: Point, gap: float, wanted: float
) -> float:
    """At most the distance between two hulls, or -1 if they are nearer than `gap`.

    It is refined only while it may still reach `wanted`. `v` guesses the way from b to a.
    """
    count = 0
    least = -1.0
    p = q = r = v
    for _ in range(48):
        w = _sub(
            _support(a, a_range[0], a_range[1], poses, a_range[2], (-v[0], -v[1], -v[2])),
            _support(b, b_range[0], b_range[1], poses, b_range[2], v),
        )
        apart, length = _dot(v, w), math.sqrt(_dot(v, v))
        if apart > 0.0 and apart >= gap * length:
            least = max(least, apart / length)
            if least >= wanted or (count > 0 and length < max(wanted, least + 0.001)):
                return least
        if count == 0:
            v, count, p = w, 1, w
        elif count == 1:
            v, count, p, q, r = _segment(w, p)
        elif count == 2:
            v, count, p, q, r = _triangle(w, p, q)
        elif _encloses_origin(w, p, q, r):
            break
        else:
            v, count, p, q, r = _nearer(_triangle(w, p, q), _nearer(_triangle(w, q, r), _triangle(w, r, p)))
        if _dot(v, v) <= gap * gap + 1e-14:
            break
    return least
