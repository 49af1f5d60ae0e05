"""The IDs and poses of the fiducials. They follow from the map, so the printer, simulator and detector agree.

A marker is printed on a flat card. All the cards of one thing bear the same number.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import product

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.errors import InputError
from eafg_core.perception.pose_estimation.kernels import cast_rays
from eafg_core.perception.pose_estimation.signed_distance import Shape, shape_of
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Fixture, Joint, Map
from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Array, Transform, apply, invert, rotation, shift

CELLS = 6
"""Bits along a marker's side, with its black border."""
MARGIN = 7 / 6
"""A card's side over its marker's: half a cell of white goes round it."""
COPIES = 8
"""How many objects of one kind can be told apart."""
_FIRST_JOINT, _FIRST_KIND, _NUMBERS = 32, 96, 1000
_SIDES = (0.084, 0.072, 0.06, 0.048, 0.042, 0.036, 0.03)
_REFERENCE_SIDE = 0.144
_OVERHANG, _FLUSH = 0.012, 0.002
"""How far a card's edge may stand off an object, and off furniture."""
_THICKNESS = 0.0012
_EYE_LEVEL = 1.25
_RIM = np.array([(x, y, 0.0) for x, y in product((-0.5, 0.0, 0.5), repeat=2) if x or y])
_FRONT = rotation((1, 0, 0), math.pi / 2)
"""A card that faces -y, the right way up."""


@dataclass(frozen=True, eq=False)
class Card:
    side: float
    """The side of the black square, in metres."""
    pose: Transform
    """Its middle in its owner's frame, with x to the marker's right, y to its top and z out of it."""

    @property
    def solid(self) -> Solid:
        return Solid("box", (self.side * MARGIN,) * 2 + (_THICKNESS,), self.pose @ shift(z=-_THICKNESS / 2))


@dataclass(frozen=True)
class Bearer:
    """The fixture, joint or object that a marker ID identifies."""

    role: str
    """`fixture`, `joint` or `object`."""
    name: str
    kind: str = ""


@lru_cache(maxsize=8)
def bearers(world_map: Map) -> dict[int, Bearer]:
    """The owner of each marker ID. The second object of a kind is named `kind_2`."""
    if len(world_map.kinds) > (most := (_NUMBERS - _FIRST_KIND) // COPIES):
        raise InputError(f"markers can tell {most} kinds apart, and the scene has {len(world_map.kinds)}")
    doors = [name for name, joint in world_map.joints.items() if not joint.is_switch]
    found = {n: Bearer("fixture", name) for n, name in zip(range(_FIRST_JOINT), world_map.fixtures, strict=False)}
    found |= {n: Bearer("joint", name) for n, name in zip(range(_FIRST_JOINT, _FIRST_KIND), doors, strict=False)}
    taken = {*world_map.fixtures, *world_map.joints, *world_map.regions}
    for number, (kind, copy) in enumerate(product(world_map.kinds, range(COPIES)), start=_FIRST_KIND):
        name = f"{kind}_{copy + 1}" if copy else kind
        while name in taken or (copy and name in world_map.kinds):
            name += "_"
        found[number] = Bearer("object", name, kind)
    return found


def dictionary_of(world_map: Map) -> cv2.aruco.Dictionary:
    """The smallest ArUco dictionary with enough IDs: a smaller one has a larger Hamming distance."""
    few = max(bearers(world_map)) < 250
    return cv2.aruco.getPredefinedDictionary(cv2.aruco.DICT_4X4_250 if few else cv2.aruco.DICT_4X4_1000)


def cells_of(world_map: Map, number: int) -> NDArray[np.bool_]:
    """A marker's bit matrix, rows from the top, true for white."""
    return np.asarray(cv2.aruco.generateImageMarker(dictionary_of(world_map), number, CELLS)) > 0


def cards_of(world_map: Map, bearer: Bearer) -> tuple[Card, ...]:
    """A thing's cards, if any fit: in the object's frame, the joint's moving frame, or for a fixture the world."""
    if bearer.role == "object":
        return _on_object(world_map.kinds[bearer.kind])
    if bearer.role == "joint":
        return _on_joint(world_map, world_map.joints[bearer.name])
    return _on_fixture(world_map, world_map.fixtures[bearer.name])


@lru_cache(maxsize=128)
def _on_object(kind: Kind) -> tuple[Card, ...]:
    """The largest that fit on four sides, then between those, and on a top through which nothing pours."""
    cards: list[Card] = []
    turns = (rotation((0, 0, 1), math.radians(angle)) @ _FRONT for angle in (0, 90, 180, 270, 45, 135, 225, 315))
    # A lid's only side is its knob, which is for the fingers, and which may hide a card of its top.
    pours = kind.cavity or "shaker" in kind.traits
    facings = [np.eye(4)] * 2 if "lid" in kind.traits else [*turns] if pours else [*turns, np.eye(4)]
    for facing in facings:
        wanted = np.array([0.0, 0.0, kind.size[2] * 0.7])
        spots = _spots(kind.body, shape_of(kind.solids), facing, wanted, _SIDES, _OVERHANG)
        if card := next((card for card in spots if not any(_clash(card, other) for other in cards)), None):
            cards.append(card)
    return tuple(cards)


@lru_cache(maxsize=512)
def _on_joint(world_map: Map, joint: Joint) -> tuple[Card, ...]:
    """On the front, and on a door's back too."""
    solids = tuple(solid.at(joint.frame) for solid in joint.solids if not solid.paint)
    panel = max(solids, key=lambda solid: solid.size[0] * solid.size[2])
    wanted = np.append(panel.pose[:2, 3], _EYE_LEVEL)
    cards = []
    for turn in (0.0,) if joint.slides else (0.0, math.pi):
        facing = _facing(world_map.fixtures[joint.fixture], turn)
        if card := next(_spots((panel,), shape_of(solids), facing, wanted, _SIDES, _FLUSH), None):
            cards.append(Card(card.side, invert(joint.frame) @ card.pose))
    return tuple(cards)


@lru_cache(maxsize=512)
def _on_fixture(world_map: Map, fixture: Fixture) -> tuple[Card, ...]:
    """One on the front, where nothing else stands before it."""
    around = [solid for other in world_map.fixtures.values() for solid in other.solids]
    around += [solid.at(joint.frame) for joint in world_map.joints.values() for solid in joint.solids]
    body, wanted = tuple(s for s in fixture.solids if not s.paint), np.append(fixture.pose[:2, 3], _EYE_LEVEL)
    spots = _spots(body, shape_of(tuple(around)), _facing(fixture, 0.0), wanted, (_REFERENCE_SIDE,), _FLUSH)
    # What lies deep in a fixture, such as the back of the space under a table, is no part of its front.
    card = next((each for each in spots if (invert(fixture.pose) @ each.pose)[1, 3] < 0.05), None)
    return (card,) if card else ()


def _facing(fixture: Fixture, turn: float) -> Transform:
    return shift(*-fixture.pose[:3, 3]) @ fixture.pose @ rotation((0, 0, 1), turn) @ _FRONT


def _spots(
    body: tuple[Solid, ...], around: Shape, facing: Transform, wanted: Array, sides: Sequence[float], overhang: float
) -> Iterator[Card]:
    """The cards that are turned like `facing` and rest on the body: the largest first, then the nearest to `wanted`.

    `around` holds the body, and all that may be in the way.
    """
    corners = apply(invert(facing), np.vstack([solid.vertices for solid in body]))
    low, high = corners.min(axis=0), corners.max(axis=0)
    pitch = max(0.003, float((high - low)[:2].max()) / 100)
    middle, counts = (low + high) / 2, (high - low) / 2 // pitch
    xs, ys = (middle[axis] + pitch * np.arange(-counts[axis], counts[axis] + 1) for axis in (0, 1))
    lattice = np.stack(np.meshgrid(xs, ys, [high[2]], indexing="ij"), axis=-1).reshape(-1, 3)
    # Rays from so far off are as good as parallel.
    eye = np.array([middle[0], middle[1], high[2] + 1000.0])
    nearby = _within_reach(around, facing, high[2] + 0.8)
    heights = eye[2] - 1000.0 * cast_rays(nearby, invert(facing), eye, lattice - eye)
    relief = np.nan_to_num(heights, neginf=low[2] - 1.0).astype(np.float32).reshape(len(xs), len(ys))
    # An object's card may stick out a little where it meets neither the floor nor a card round the corner.
    least, most, spare = low[:2] - 0.0005, high[:2] + 0.0005, max(0.0, overhang - _FLUSH) / 2
    least, most = (least - spare, most + spare) if facing[2, 2] > 0.5 else (least, most + np.array([0.0, spare]))
    for side in sides:
        across = side * MARGIN
        window = np.ones((2 * math.ceil(across / 2 / pitch) + 1,) * 2, np.uint8)
        spots = np.column_stack([lattice[:, :2], cv2.dilate(relief, window).ravel()])
        spots = spots[((spots[:, :2] - across / 2 >= least) & (spots[:, :2] + across / 2 <= most)).all(axis=1)]
        rims = apply(facing, (spots[:, None] + _RIM * across).reshape(-1, 3))
        gaps = shape_of(body).gaps(rims, overhang).reshape(-1, len(_RIM)).max(axis=1, initial=0.0)
        spots, gaps = spots[gaps <= overhang], gaps[gaps <= overhang]
        distances = np.linalg.norm((spots - apply(invert(facing), wanted))[:, :2], axis=1)
        for spot in spots[np.argsort((distances + 5 * gaps).round(5), kind="stable")]:
            yield Card(side, facing @ shift(*spot) @ shift(z=_THICKNESS))


def _within_reach(shape: Shape, facing: Transform, farthest: float) -> Shape:
    """Without the solids that lie wholly more than `farthest` along the z of `facing`: those across the room."""
    least = (shape.bounds * facing[:3, 2]).min(axis=1).sum(axis=1)
    return shape.only(np.flatnonzero(least <= farthest).tolist())


def _clash(a: Card, b: Card) -> bool:
    """Whether one card would cut or cover the other."""
    for one, other in ((a, b), (b, a)):
        x, y, z = apply(invert(one.pose) @ other.pose, _RIM * other.side * MARGIN).T
        half = one.side * MARGIN / 2 - 0.002
        if x.min() < half and x.max() > -half and y.min() < half and y.max() > -half and z.max() > -0.0005:
            return True
    return False
