"""Convex solids: the one geometry that the simulator, the detector and the planner share."""

import math
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import product
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull

from eafg_core.world.transforms import Array, Transform, Vector, apply, shift

Colour: TypeAlias = tuple[float, float, float]
GREY: Colour = (0.6, 0.6, 0.6)
_SIDES = 20
_FEW_CORNERS = 200
_GROWTH = 0.003


@dataclass(frozen=True, eq=False)
class Solid:
    """A box, a cylinder along z, an ellipsoid, or the convex hull of `points`, centred on `pose`."""

    shape: str
    size: tuple[float, float, float]
    """Full extents along the solid's own axes."""
    pose: Transform = field(default_factory=lambda: np.eye(4))
    """In the frame of whatever owns the solid."""
    colour: Colour = GREY
    taper: float = 1.0
    """A cylinder's top radius over its bottom radius."""
    points: tuple[tuple[float, float, float], ...] = ()
    grip: bool = False
    """Whether a gripper may hold the owner here."""
    paint: bool = False
    """Drawn, but nothing collides with it: a label, a hob ring."""
    guessed: bool = False
    """It closes a measured shape on its unseen side: an obstacle, which never counts as seen space."""

    def at(self, pose: Transform) -> "Solid":
        """The same solid when its owner stands at `pose`."""
        return replace(self, pose=pose @ self.pose)

    @property
    def own_vertices(self) -> Array:
        """The hull's corners, in the solid's own frame."""
        return _hull(self.shape, self.size, self.taper, self.points)[0]

    @property
    def own_planes(self) -> Array:
        """Rows (nx, ny, nz, d) in the solid's own frame: a point p is inside when n.p + d <= 0 for all."""
        return _hull(self.shape, self.size, self.taper, self.points)[1]

    @cached_property
    def vertices(self) -> Array:
        """The hull's corners, in the owner's frame."""
        return apply(self.pose, self.own_vertices)

    @cached_property
    def planes(self) -> Array:
        """As `own_planes`, in the owner's frame."""
        normals = self.own_planes[:, :3] @ self.pose[:3, :3].T
        return np.column_stack([normals, self.own_planes[:, 3] - normals @ self.pose[:3, 3]])

    def outside(self, points: Array) -> Array:
        """How far each point lies beyond the nearest face: negative inside, and a lower bound near an edge."""
        return (points @ self.planes[:, :3].T + self.planes[:, 3]).max(axis=-1)


def box(low: Vector, high: Vector, colour: Colour = GREY, *, grip: bool = False, paint: bool = False) -> Solid:
    """The box between two opposite corners."""
    x, y, z = (abs(float(b - a)) for a, b in zip(low, high, strict=True))
    centre = shift(*((a + b) / 2 for a, b in zip(low, high, strict=True)))
    return Solid("box", (x, y, z), centre, colour, grip=grip, paint=paint)


def hull(points: Array, colour: Colour = GREY, *, grip: bool = False) -> Solid:
    """The convex hull of points."""
    corners = points[ConvexHull(points).vertices]
    centre = (corners.min(axis=0) + corners.max(axis=0)) / 2
    x, y, z = np.ptp(corners, axis=0).tolist()
    own = tuple((a, b, c) for a, b, c in (corners - centre).tolist())
    return Solid("hull", (x, y, z), shift(*centre), colour, points=own, grip=grip)


def coarse_hull(points: Array) -> Solid:
    """The convex hull of points. In place of one with very many corners, a plainer one around it, within 3 mm."""
    corners = points[ConvexHull(points).vertices]
    if len(corners) <= _FEW_CORNERS:
        return hull(points)
    kept = corners[:: len(corners) // 24]
    while True:
        centre, planes = kept.mean(axis=0), ConvexHull(kept, qhull_options="QJ").equations
        # How much the hull of those kept must swell about its centre, for each face to pass each corner.
        swelling = (corners - centre) @ planes[:, :3].T / np.maximum(-(planes @ np.append(centre, 1.0)), 1e-9)
        if (swelling.max() - 1.0) * np.linalg.norm(kept - centre, axis=1).max() <= _GROWTH:
            return hull(centre + swelling.max() * (kept - centre))
        worst = np.argsort(swelling.max(axis=0))[-len(planes) // 8 :]
        kept = np.unique(np.vstack([kept, corners[swelling[:, worst].argmax(axis=0)]]), axis=0)


def triangles_of(solid: Solid) -> Array:
    """A solid's faces in its owner's frame, each with its corners anticlockwise as seen from outside."""
    return solid.vertices[_faces(solid.own_vertices.tobytes())]


@cache
def _faces(vertices: bytes) -> NDArray[np.int64]:
    hull = ConvexHull(np.frombuffer(vertices).reshape(-1, 3))
    a, b, c = hull.points[hull.simplices].transpose(1, 0, 2)
    outward = (np.cross(b - a, c - a) * hull.equations[:, :3]).sum(axis=1) > 0
    return np.where(outward[:, None], hull.simplices, hull.simplices[:, ::-1])


@cache
def _hull(
    shape: str, size: tuple[float, float, float], taper: float, points: tuple[tuple[float, float, float], ...]
) -> tuple[Array, Array]:
    half = np.array(size) / 2
    if shape == "box":
        normals = np.vstack([np.eye(3), -np.eye(3)])
        return np.array(list(product((-1.0, 1.0), repeat=3))) * half, np.column_stack([normals, -np.tile(half, 2)])
    if shape == "cylinder":
        vertices = np.vstack([_ring(1.0, -1.0), _ring(taper, 1.0)]) * half
    elif shape == "ellipsoid":
        rings = [_ring(math.cos(angle), math.sin(angle), 16) for angle in np.radians([-70, -48, -24, 0, 24, 48, 70])]
        vertices = np.vstack([*rings, [[0.0, 0.0, -1.0], [0.0, 0.0, 1.0]]]) * half
    else:
        vertices = np.array(points)
    return vertices, np.unique(ConvexHull(vertices).equations.round(9) + 0.0, axis=0)


def _ring(radius: float, z: float, sides: int = _SIDES) -> Array:
    angles = np.arange(sides) * math.tau / sides
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles), np.full(sides, z)])
