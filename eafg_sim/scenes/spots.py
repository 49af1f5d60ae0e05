"""Samples reachable placements for an object, and checks their clearance. All is in a region's frame, in metres."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import ConvexHull

from eafg_core.world.fixtures.compartments import SHELF_SPACE
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Region
from eafg_core.world.transforms import Array, Transform, apply, upright
from eafg_sim.scenes.scene_spec import ObjectSpec

_FROM_WALL = 0.10
_FROM_NEIGHBOUR = 0.12
"""Between centres."""
_HAND = 0.095
"""Half the width of an open hand: so much stays free around an object's centre."""
_FINGER = 0.03
_GRASPABLE = 0.08
_SLIDING_ROOM = (0.25, 0.12)
"""Beside what is too wide to grasp: the way to slide it, and the room for the hand that pushes."""
_DRAWN_OUT = 0.7
"""The share of a drawer that surely comes out."""
_NARROW = ("bin", "sill")
"""The roles of the regions that a thing lies along."""
_ASKEW = math.radians(20)


@dataclass(frozen=True, eq=False)
class Spot:
    kind: Kind
    pose: Transform
    room: tuple[float, float] = (0.0, 0.0)
    """What must stay free on its left and on its right, beyond the room for a hand."""

    @cached_property
    def outline(self) -> Array:
        return apply(self.pose, self.kind.vertices)[:, :2]

    @cached_property
    def box(self) -> Array:
        """The 2D AABB of its footprint, as the least and the greatest corner."""
        return np.array([self.outline.min(axis=0), self.outline.max(axis=0)])

    @cached_property
    def claim(self) -> Array:
        """As `box`, with the room that it takes to handle the object."""
        middle = self.pose[:2, 3]
        low = np.minimum(self.box[0] - (max(self.room[0], _FINGER), _FINGER), middle - _HAND)
        high = np.maximum(self.box[1] + (max(self.room[1], _FINGER), _FINGER), middle + _HAND)
        return np.array([low, high])

    @cached_property
    def span(self) -> list[float]:
        """The least and the greatest x of `claim`."""
        return [float(x) for x in self.claim[:, 0]]

    def is_abreast_of(self, other: "Spot") -> bool:
        """False when the two are too far apart, left and right, to overlap or crowd each other."""
        return self.span[0] < other.span[1] and other.span[0] < self.span[1]

    def overlaps(self, other: "Spot") -> bool:
        if (self.box[0] >= other.box[1]).any() or (other.box[0] >= self.box[1]).any():
            return False
        return not (self._has_edge_before(other) or other._has_edge_before(self))

    def crowds(self, other: "Spot", region: Region, *, tight: bool) -> bool:
        """Whether one is in the way of a hand that comes for the other, or when `tight`, of a finger."""
        if region.role == "container":
            return self.overlaps(other)
        if tight:
            return bool(np.maximum(self.box[0] - other.box[1], other.box[0] - self.box[1]).max() < _FINGER)
        # A hand comes into a drawer from above, and elsewhere from the front.
        axes = slice(2 if region.role in ("drawer", "basin") else 1)
        return math.dist(self.pose[:2, 3], other.pose[:2, 3]) < _FROM_NEIGHBOUR or any(
            (a.claim[0] < b.box[1])[axes].all() and (b.box[0] < a.claim[1])[axes].all()
            for a, b in ((self, other), (other, self))
        )

    def lies_within(self, region: Region) -> bool:
        width, depth, _ = region.size
        if region.role in ("shelf", "sill", "drawer", "bin") and is_too_tall(self.kind, region):
            return False
        if region.role == "container":
            return bool(np.hypot(*self.outline.T).max() <= width / 2 - 0.001)
        extent = self.box + np.array([[-self.room[0], 0.0], [self.room[1], 0.0]])
        if region.role == "burner":
            extent = self.pose[:2, 3]
        return bool((np.abs(extent) <= (width / 2, depth / 2)).all())

    def _has_edge_before(self, other: "Spot") -> bool:
        edges = ConvexHull(self.outline).equations
        return bool(((other.outline @ edges[:, :2].T + edges[:, 2]).min(axis=0) >= 0).any())


def is_too_tall(kind: Kind, region: Region) -> bool:
    """A roomy shelf's region ends below its ceiling, so there the furniture decides."""
    return bool(kind.size[2] > region.size[2]) and not (region.role == "shelf" and region.size[2] >= SHELF_SPACE)


def has_sliding_room(kind: Kind, region: Region) -> bool:
    """Whether an occluder could be got out of the way here."""
    width = max(kind.size[:2])
    return bool(width <= _GRASPABLE or width + sum(_SLIDING_ROOM) + 0.01 <= region.size[0])


def exact_spot(kind: Kind, spec: ObjectSpec, region: Region, occludes: bool) -> Spot:
    x, y = spec.at or (0.0, 0.0)
    front = 0.0 if region.role == "container" else -region.size[1] / 2
    return _spot(kind, x, front + y, _facing(kind, occludes) if spec.yaw is None else math.radians(spec.yaw))


def drawn_spot(
    kind: Kind, spec: ObjectSpec, region: Region, rng: np.random.Generator, *, occludes: bool, spread: float
) -> Spot:
    """A spot in the reachable strip of a region. `spread`, from 0 to 1, widens the choice in a container."""
    width, depth, _ = region.size
    across = occludes or region.role in _NARROW
    askew = math.pi if kind.cavity or region.role == "container" else 0.02 if across else _ASKEW
    yaw = _facing(kind, across) + rng.uniform(-askew, askew) if spec.yaw is None else math.radians(spec.yaw)
    if region.role == "container":
        radius, angle = rng.uniform(0, 0.02 + spread * width / 2), rng.uniform(0, math.tau)
        return _spot(kind, radius * math.cos(angle), radius * math.sin(angle), yaw)
    if region.role == "burner" or (region.role == "basin" and kind.cavity):
        return _spot(kind, *region.spot, yaw)
    (left, front), (right, back) = _spot(kind, 0.0, 0.0, yaw).box
    room = (0.0, 0.0)
    if occludes and max(kind.size[:2]) > _GRASPABLE and has_sliding_room(kind, region):
        room = _SLIDING_ROOM if rng.random() < 0.5 else _SLIDING_ROOM[::-1]
    low = max(_FROM_WALL, max(room[0], _FINGER) - left) - width / 2
    high = width / 2 - max(_FROM_WALL, max(room[1], _FINGER) + right)
    if spec.side:
        off_middle = _FROM_NEIGHBOUR * 0.6
        low, high = (low, max(low, -off_middle)) if spec.side == "left" else (min(high, off_middle), high)
    x = rng.uniform(low, high) if low < high else (low + high) / 2
    near, far = _strip(kind, region, occludes, back)
    near = max(near, 0.005 - front)
    return _spot(kind, x, rng.uniform(near, max(near, far)) - depth / 2, yaw, room)


def spot_behind(kind: Kind, spec: ObjectSpec, occluder: Spot, rng: np.random.Generator) -> Spot:
    yaw = _facing(kind, False) + rng.uniform(-0.08, 0.08) if spec.yaw is None else math.radians(spec.yaw)
    front = _spot(kind, 0.0, 0.0, yaw).box[0, 1]
    x = occluder.pose[0, 3] - math.copysign(rng.uniform(0, 0.005), occluder.pose[0, 3])
    return _spot(kind, x, occluder.box[1, 1] + rng.uniform(0.015, 0.022) - front, yaw)


def _spot(kind: Kind, x: float, y: float, yaw: float, room: tuple[float, float] = (0.0, 0.0)) -> Spot:
    return Spot(kind, upright(x, y, -float(kind.vertices[:, 2].min()), yaw), room)


def _strip(kind: Kind, region: Region, occludes: bool, back: float) -> tuple[float, float]:
    """How far behind the front edge a centre may be."""
    if region.role == "drawer":
        return _FROM_WALL, region.size[1] * _DRAWN_OUT - back
    if region.role in _NARROW:
        return region.size[1] / 2, region.size[1] / 2
    if region.role == "basin":
        return _FROM_WALL, region.size[1] - _FROM_WALL
    if occludes:
        return 0.09, 0.095
    if region.role == "shelf":
        return 0.09, 0.15
    return (0.17, 0.20) if kind.cavity else (0.10, 0.20)


def _facing(kind: Kind, occludes: bool) -> float:
    """The yaw that points an object's thick end at the front, or turns an occluder's broad side to it."""
    if kind.symmetry == 0:
        return 0.0
    if (kind.size[0] >= kind.size[1]) == occludes:
        return 0.0
    held = np.vstack([solid.vertices for solid in kind.body if solid.grip] or [kind.vertices])
    thickest = held[np.abs(held[:, 1]).argmax(), 0]
    return math.pi / 2 if thickest < -1e-6 else -math.pi / 2
