"""Tabletop segmentation with no map: the supporting plane in one frame, and the clusters that stand on it.

All is in the optical frame, in metres.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.clustering import clusters
from eafg_core.perception.frame import Frame
from eafg_core.perception.segments import Segment
from eafg_core.world.transforms import Array, Transform

FARTHEST, LARGEST = 3.0, 0.65
"""The greatest depth that is read, and the greatest height of an object."""
_GRID = 120
"""Planes are sought in an image of about so many rows."""
_PLANES, _DRAWS, _LEAST_SHARE = 6, 200, 0.02
_ON_PLANE, _ALIGNED = 0.012, math.cos(math.radians(25))
_WALL = 0.6
"""A flat face that is longer than this is no object's."""
_LEAST_HEIGHT, _LEAST_SIDE = 0.005, 0.018
"""Of a pixel over the plane if depth is exact, and of a square as large as the smallest object looks."""
_FOOT = 0.08
"""An object reaches at least so near to the plane, unless it is behind or on another."""


@dataclass(frozen=True, eq=False)
class Plane:
    normal: Array
    """Towards the camera's side."""
    distance: float
    """Of the camera."""
    pixels: NDArray[np.bool_]
    """Those that lie on it, in the thinned image."""

    def heights(self, points: Array) -> Array:
        return points @ self.normal + self.distance

    @property
    def camera_pose(self) -> Transform:
        """The optical frame in one with the plane at z = 0, the camera over its origin, and y to the camera's left."""
        ahead = np.cross(self.normal, np.eye(3)[0 if abs(self.normal[0]) < 0.9 else 1])
        ahead /= np.linalg.norm(ahead)
        pose = np.eye(4)
        pose[:3, :3], pose[2, 3] = [ahead, np.cross(self.normal, ahead), self.normal], self.distance
        return pose


@dataclass(frozen=True, eq=False)
class Tabletop:
    plane: Plane
    clusters: tuple[Segment, ...]


def find_tabletop(frame: Frame, random: np.random.Generator) -> Tabletop | None:
    """Of the planes that could be level under an upright camera, the one that carries the most. None if none is."""
    depth, lens = frame.steady.depth, frame.intrinsics
    rows, columns = np.indices(depth.shape)
    points = np.dstack([(columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy, np.ones(depth.shape)])
    points *= np.where((depth > 0) & (depth < FARTHEST), depth, np.nan)[..., None]
    stride = max(1, round(len(depth) / _GRID))
    thinned = points[::stride, ::stride]
    planes = list(_planes(thinned, random)) if min(thinned.shape[:2]) > 4 else []
    walls = [plane for plane in planes if _length(thinned[plane.pixels]) > _WALL]
    found = [
        Tabletop(plane, tuple(_standing(frame, points, thinned, plane, walls)))
        for plane in planes
        # A level plane's normal points up the image, or at a camera that looks straight down.
        if plane.normal[1] < -0.5 or plane.normal[2] < -0.8
    ]

    # A camera is pointed at what matters. A floor carries more than a small table, but farther off and to the sides.
    off_centre = np.hypot(rows / depth.shape[0] - 0.5, columns / depth.shape[1] - 0.5)
    attention = np.nan_to_num(np.exp(-((off_centre / 0.35) ** 2)) / points[..., 2] ** 2)

    def merit(each: Tabletop) -> float:
        carried = sum(attention[cluster.window][cluster.mask].sum() for cluster in each.clusters) / attention.sum()
        bare = attention[::stride, ::stride][each.plane.pixels].sum()
        return float((carried + 0.005) * math.sqrt(bare) * (1.2 - each.plane.normal[1]))

    return max(found, key=merit, default=None)


def _planes(points: Array, random: np.random.Generator) -> Iterator[Plane]:
    """By RANSAC on points with their normals, the largest first."""
    normals = np.full(points.shape, np.nan)
    normals[2:-2, 2:-2] = np.cross(points[4:, 2:-2] - points[:-4, 2:-2], points[2:-2, 4:] - points[2:-2, :-4])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True) + 1e-12
    free = np.isfinite(normals[..., 0] + points[..., 0])
    least = max(30, _LEAST_SHARE * free.sum())
    for _ in range(_PLANES):
        if free.sum() < least:
            return
        sample = random.permutation(np.flatnonzero(free))[:2000]
        at, facing = points.reshape(-1, 3)[sample], normals.reshape(-1, 3)[sample]
        tried, through = facing[:_DRAWS], at[:_DRAWS]
        votes = (np.abs(at @ tried.T - (tried * through).sum(axis=1)) < _ON_PLANE) & (facing @ tried.T > _ALIGNED)
        best = int(votes.sum(axis=0).argmax())
        normal, middle = tried[best], through[best]
        for _ in range(5):
            on = free & (np.abs((points - middle) @ normal) < _ON_PLANE) & (normals @ normal > _ALIGNED)
            if on.sum() < least:
                return
            middle = points[on].mean(axis=0)
            normal = np.linalg.eigh(np.cov(points[on].T))[1][:, 0]
            normal = -normal if normal @ middle > 0 else normal
        free &= ~on
        yield Plane(normal, float(-normal @ middle), _without_specks(on))


def _without_specks(mask: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """A plane also cuts through things that are far from its face."""
    labels = np.asarray(cv2.connectedComponents(mask.astype(np.uint8))[1], np.intp)
    sizes = np.bincount(labels[mask])
    return mask & (sizes[labels] >= 0.05 * sizes.max())


def _length(points: Array) -> float:
    """Of the longer side of the rectangle that flat points would fill evenly."""
    return math.sqrt(12 * np.linalg.eigvalsh(np.cov(points.T))[-1]) if len(points) > 2 else 0.0


def _standing(frame: Frame, points: Array, thinned: Array, plane: Plane, walls: list[Plane]) -> Iterator[Segment]:
    flat = plane.camera_pose[:2, :3].T
    bare = thinned[plane.pixels]
    if len(bare) < 30:
        return
    # A real camera bends a table by a centimetre, which is as high as some things are.
    middle, (low, high) = bare.mean(axis=0), ((bare @ flat).min(axis=0), (bare @ flat).max(axis=0))

    def terms(of: Array) -> Array:
        x, y = np.moveaxis(np.clip(of @ flat, low, high) - middle @ flat, -1, 0)
        return np.stack([np.ones_like(x), x, y, x * x, x * y, y * y], axis=-1)

    bend = np.linalg.lstsq(terms(bare), plane.heights(bare), rcond=1e-4)[0]
    roughness = np.median(np.abs(plane.heights(bare) - terms(bare) @ bend) / bare[:, 2]) / 0.6745
    heights, least = plane.heights(points) - terms(points) @ bend, _LEAST_HEIGHT + 2 * roughness * points[..., 2]
    above = heights > least
    outline = cv2.convexHull((bare @ flat).astype(np.float32))
    for wall in walls:
        # A wall has the table before it. A plane through several things' faces has it on both sides.
        if abs(wall.normal @ plane.normal) < 0.5 and np.mean(wall.heights(bare) < -2 * _ON_PLANE) < 0.02:
            above &= wall.heights(points) > 1.5 * _ON_PLANE
    solid = cv2.morphologyEx(above.astype(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)) > 0
    for cluster in clusters(frame, solid, least_pixels=40):
        own, tall = points[cluster.window][cluster.mask], heights[cluster.window][cluster.mask]
        side = math.sqrt(len(own)) * np.median(own[:, 2]) / frame.intrinsics.fx
        foot, top = np.percentile(tall, (1, 95))
        x, y = np.median(own @ flat, axis=0)
        # The things at a table's far edge hide it there. What leads out of the picture there is furniture.
        leeway = 0.1 if foot < 0.03 and not _is_cut_off(cluster, solid.shape) else 0.0
        on_table = cv2.pointPolygonTest(outline, (float(x), float(y)), True) > -leeway
        stands = foot < _FOOT or _borders_on(cluster, solid)
        stands_out = 1.5 * np.median(least[cluster.window][cluster.mask]) < top < LARGEST
        if side > _LEAST_SIDE and on_table and stands and stands_out:
            yield cluster


def _is_cut_off(cluster: Segment, size: tuple[int, ...]) -> bool:
    """Whether it reaches the picture's edge, along which a camera has a strip with no depth."""
    box = cluster.box
    return min(box.left, box.top, size[1] - box.right, size[0] - box.bottom) < 0.03 * size[0]


def _borders_on(cluster: Segment, others: NDArray[np.bool_]) -> bool:
    own = cluster.whole(others.shape)
    return bool((others & ~own)[cv2.dilate(own.astype(np.uint8), np.ones((15, 15), np.uint8)) > 0].any())
