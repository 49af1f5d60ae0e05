"""Stable poses: the ways in which a shape can rest on a level floor."""

import math
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
from scipy.spatial import ConvexHull

from eafg_core.world.kinds import Kind
from eafg_core.world.transforms import Array, Transform, apply, invert, rotation, shift, upright

UP = np.array([0.0, 0.0, 1.0])
GRAVITY = 9.81
_ALIKE = 0.003
"""Metres. Two poses in which a shape takes up the same space, but for so much, are one."""
_NEAR = math.cos(math.radians(2))
_FACET = math.cos(math.radians(17))
"""A curved surface is made of facets, and rolls up to this far onto one of them."""
_MOST_POSES = 24
_SAMPLE = 17


@dataclass(frozen=True, eq=False)
class Rest:
    """A kind with one of its sides down."""

    kind: Kind
    """The shape as if this were upright: its frame is at the middle of what is now its underside, with z up."""
    offset: Transform
    """The object's own frame in that one."""

    @property
    def up(self) -> Array:
        """The vertical, in the object's own frame."""
        return self.offset[2, :3]

    @property
    def is_upright(self) -> bool:
        return bool(self.offset[2, 2] == 1.0)

    def footing(self, pose: Transform) -> Transform:
        """The frame of `kind`, when the object's own is at `pose`."""
        return pose if self.is_upright else pose @ invert(self.offset)


@lru_cache(maxsize=256)
def upright_rest(kind: Kind) -> Rest:
    """A kind as its file gives it, which is taken to be stable."""
    return Rest(kind, np.eye(4))


@lru_cache(maxsize=256)
def resting_poses(kind: Kind) -> tuple[Rest, ...]:
    """Each distinct way in which a kind can rest: upright first, then from the lowest centre of mass upward."""
    normals, heights = _facets(kind)
    squared = [_roll(kind, -axis) for axis in (*np.eye(3)[[1, 0, 2]], *-np.eye(3))]
    stable = [normals[n] for n in np.argsort(heights) if _facet_under(kind, normals[n]) == n]
    found = [upright_rest(kind)]
    for down in (*squared, *stable):
        if len(found) < _MOST_POSES and all(-down @ other.up < _FACET for other in found):
            rest = resting_on(kind, -down)
            if not any(_is_alike(rest.kind, other.kind) for other in found):
                found.append(rest)
    return found[0], *sorted(found[1:], key=lambda rest: apply(rest.offset, centre_of_mass(kind))[2])


def rest_of(kind: Kind, pose: Transform) -> Rest:
    """A kind as it is turned at a pose, to within 2 degrees, whether it is stable so or not."""
    up = pose[2, :3]
    if up[2] >= _NEAR:
        return upright_rest(kind)
    known = next((rest for rest in resting_poses(kind) if rest.up @ up >= _NEAR), None)
    return known or _rounded(kind, tuple((np.round(up * 50) + 0.0).tolist()))


def resting_on(kind: Kind, up: Array) -> Rest:
    """A kind with a unit vector of its own frame pointing up, and its longest level axis along x."""
    if up[2] > 1 - 1e-12:
        return upright_rest(kind)
    level = np.eye(3) - np.outer(up, up)
    along = level[np.argmax(kind.size * np.diag(level))]
    turn = np.eye(4)
    turn[0, :3], turn[2, :3] = along / np.linalg.norm(along), up
    turn[1, :3] = np.cross(up, turn[0, :3])
    corners, upended = apply(turn, kind.vertices), up[2] < 1e-12 - 1
    x, y = (0.0, 0.0) if upended else (corners.min(axis=0) + corners.max(axis=0))[:2] / 2
    offset = shift(-x, -y, -corners[:, 2].min()) @ turn
    shape = replace(kind, solids=tuple(solid.at(offset) for solid in kind.solids), cavity=None)
    if not upended:
        shape = replace(shape, symmetry=2 if _covers(shape, shape, math.pi) else 1)
    return Rest(shape, offset)


def toppled(kind: Kind, pose: Transform) -> Transform:
    """The pose, turned about its origin, in which an object comes to rest when it is put down so turned."""
    up = pose[2, :3]
    if up[2] > 1 - 1e-12:
        return pose
    rested = -_roll(kind, -up)
    axis = np.cross(rested, up)
    if (sine := float(np.linalg.norm(axis))) < 1e-9:
        return pose
    return pose @ rotation(axis / sine, math.atan2(sine, rested @ up))


def lying(kind: Kind) -> Rest:
    """A kind on its broadest side, which for a flat one is its underside."""
    if kind.size[2] <= kind.size.min() + 1e-6:
        return upright_rest(kind)
    thinnest = np.eye(3)[0 if kind.size[0] < kind.size[1] - 1e-6 else 1]
    return resting_on(kind, -_roll(kind, -thinnest))


@lru_cache(maxsize=256)
def centre_of_mass(kind: Kind) -> Array:
    """In the kind's frame, with all its solids equally dense."""
    moment, volume = np.zeros(3), 0.0
    for solid in kind.body:
        apex = solid.vertices.mean(axis=0)
        faces = solid.vertices[ConvexHull(solid.vertices).simplices] - apex
        volumes = np.abs(np.linalg.det(faces))
        moment, volume = moment + volumes @ (apex + faces.sum(axis=1) / 4), volume + volumes.sum()
    return moment / volume


def radius_of_gyration(kind: Kind, pose: Transform) -> float:
    """About the vertical, in metres, of a box as big as the kind."""
    return math.sqrt(kind.size**2 @ (1 - pose[2, :3] ** 2) / 12)


@lru_cache(maxsize=256)
def _rounded(kind: Kind, up: tuple[float, ...]) -> Rest:
    return resting_on(kind, np.array(up) / np.linalg.norm(up))


@lru_cache(maxsize=256)
def _facets(kind: Kind) -> tuple[Array, Array]:
    """The outward normals of the convex hull's faces, and how far each face is from the centre of mass."""
    planes = np.unique(ConvexHull(kind.vertices).equations.round(9) + 0.0, axis=0)
    normals = planes[:, :3] / np.linalg.norm(planes[:, :3], axis=1, keepdims=True)
    return normals, -(normals @ centre_of_mass(kind) + planes[:, 3])


def _facet_under(kind: Kind, down: Array) -> int:
    """The face through which a plumb line from the centre of mass leaves the hull."""
    normals, heights = _facets(kind)
    return int(np.argmax(normals @ down / heights))


def _roll(kind: Kind, down: Array) -> Array:
    """The direction of its own frame that points down once a kind has tipped over as far as it will."""
    normals, _ = _facets(kind)
    facet = _facet_under(kind, down)
    # The centre of mass sinks with each face, so this ends.
    while (further := _facet_under(kind, normals[facet])) != facet:
        facet = further
    touching = max(kind.body, key=lambda solid: (solid.vertices @ down).max())
    curved = touching.shape == "ellipsoid" or (
        touching.shape == "cylinder" and abs((normals[facet] - down) @ touching.pose[:3, 2]) < 1e-3
    )
    return down if curved and normals[facet] @ down >= _FACET else normals[facet]


def _is_alike(a: Kind, b: Kind) -> bool:
    turns = np.arange(4) * math.pi / 2
    same_height = abs(a.size[2] - b.size[2]) <= _ALIKE
    return same_height and any(_covers(a, b, turn) and _covers(b, a, -turn) for turn in turns)


def _covers(outer: Kind, inner: Kind, yaw: float) -> bool:
    """Whether one shape takes in another that is turned about the vertical, when their bounds have one middle."""
    points = apply(upright(0.0, 0.0, 0.0, yaw), inner.vertices[:: 1 + len(inner.vertices) // 1000])
    points += (_middle(outer.vertices) - _middle(points)) * (1, 1, 0)
    # Most shapes differ, and a few of the points show it.
    for some in (points[::_SAMPLE], points):
        for solid in outer.body:
            some = some[solid.outside(some) > _ALIKE]
        if len(some):
            return False
    return True


def _middle(points: Array) -> Array:
    return (points.min(axis=0) + points.max(axis=0)) / 2
