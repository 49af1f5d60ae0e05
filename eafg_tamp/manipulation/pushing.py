"""Quasi-static pushing with the shut fingertips: where they meet an object, and how it then moves. Metres."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.world.decomposition import points_on
from eafg_core.world.kinds import Kind
from eafg_core.world.resting import UP, centre_of_mass, radius_of_gyration
from eafg_core.world.solids import hull, triangles_of
from eafg_core.world.transforms import Array, Transform, apply, invert, rotation, shift
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.hulls import alone
from eafg_tamp.geometry.model import STRICT, RobotModel, rigid
from eafg_tamp.manipulation.workspace import hulls_of

RUN_UP = 0.016
"""Between the fingers and the object, before and after the push."""
PACE = 0.06
_SQUARE, _LEVEL = 0.78, 0.45
"""The contact normal's least cosine to a push and greatest sine to the level, or the fingers slip off or ride up."""
_CENTRED, OFF_CENTRE = 0.013, 0.028
"""A push whose line is this near the centre of mass slides an object, and one that is this far from it turns it."""
_FINGER, _TIP, _NEAR = 0.07, 0.03, 0.025
_DOUBT, _ALIKE = 0.005, math.cos(math.radians(15))
_FLUSH = 0.001
_TURN_STEP = math.radians(3)


class Contact(NamedTuple):
    """Shut fingers that touch an object, in the world."""

    tool: Transform
    point: Array
    normal: Array
    """Into the object."""
    near: Array
    """The points of the hand against which the object might come to lie."""


def contact_of(
    model: RobotModel, kind: Kind, pose: Transform, turn: Transform, aim: Array, direction: Array
) -> Contact | None:
    """Where a hand so turned, whose tip goes over `aim` and whose lowest point is that high, meets an object."""
    hand = model.hand(0.0)
    body, shape = rigid(hand, 0.0), alone(hulls_of(kind).at(pose))
    start = shift(*aim - _tip(model, turn) - direction * (2 * kind.reach + 0.15)) @ turn

    def travel(aside: Array) -> float:
        gone = 0.0
        for step, count in ((0.005, int(400 * kind.reach) + 40), (0.0002, 26)):
            path = np.tile(start, (count, 1, 1))
            path[:, :3, 3] += aside + np.outer(gone + step * np.arange(count), direction)
            if not 0 < (free := free_poses(body, shape, path, STRICT)) < count:
                return math.nan
            gone += step * (free - 1)
        return gone

    if math.isnan(straight := travel(np.zeros(3))):
        return None
    tool = shift(*direction * straight) @ start
    gaps = shape_of(kind.solids).gaps(_skin(model), 0.05, invert(tool) @ pose)
    if gaps[_skin(model)[:, 0] < hand.points[:, 0].max() - _TIP].min() < gaps.min() + 0.002:
        return None
    # The slopes of the travel, as the hand is moved across its way, give the contact normal.
    ways = (UP, np.cross(UP, direction))
    normal = direction - sum(way * (travel(way * 0.002) - travel(way * -0.002)) / 0.004 for way in ways)
    normal = normal / np.linalg.norm(normal)
    point = apply(tool, _skin(model)[gaps <= gaps.min() + 0.0005].mean(axis=0))
    near = apply(tool, _skin(model)[gaps < _NEAR])
    return Contact(tool, point, normal, near) if normal @ direction >= _SQUARE and abs(normal[2]) <= _LEVEL else None


def is_robust(model: RobotModel, kind: Kind, pose: Transform, contact: Contact) -> bool:
    """Whether the fingers meet much the same face, were the object a little to either side of where it is believed."""
    direction, turn = np.append(contact.normal[:2], 0.0) / math.hypot(*contact.normal[:2]), contact.tool.copy()
    turn[:3, 3] = 0.0
    aim = contact.tool[:3, 3] + _tip(model, turn)
    others = (
        contact_of(model, kind, pose, turn, aim + np.cross(UP, direction) * by, direction) for by in (-_DOUBT, _DOUBT)
    )
    return all(other is not None and other.normal @ contact.normal >= _ALIKE for other in others)


def is_centred(kind: Kind, pose: Transform, point: Array, direction: Array) -> bool:
    """Whether a level push at a point slides an object without turning it."""
    return abs(_lever(kind, pose, point, direction)) <= _CENTRED


def turning(kind: Kind, pose: Transform, contact: Contact, angle: float) -> Array | None:
    """The motions in the world, step by step, of an object that is pushed along the contact normal until so turned.

    Under an ellipsoidal limit surface it turns about a fixed point, across its centre of mass from the contact.
    """
    force = np.append(contact.normal[:2], 0.0) / math.hypot(*contact.normal[:2])
    if abs(lever := _lever(kind, pose, contact.point, force)) < OFF_CENTRE:
        return None
    middle = apply(pose, centre_of_mass(kind))
    if (np.cross(contact.near - middle, force)[:, 2] / lever).min() <= 0:
        return None
    pivot = middle + np.cross(UP, force) * radius_of_gyration(kind, pose) ** 2 / lever
    heading = np.cross(UP, contact.tool[:3, 3] - pivot) * lever
    if heading @ contact.normal < _SQUARE * np.linalg.norm(heading):
        return None
    turns = np.linspace(0.0, math.copysign(angle, lever), 1 + math.ceil(angle / _TURN_STEP))[1:]
    return np.array([shift(*pivot) @ rotation(UP, turn) @ invert(shift(*pivot)) for turn in turns])


def reaches_the_centre(model: RobotModel, kind: Kind, pose: Transform, contact: Contact, direction: Array) -> bool:
    """As `is_centred`, for a finger that lies flat along a side: the object turns only until that end of it bears."""
    gaps = shape_of(kind.solids).gaps(_skin(model), 0.05, invert(contact.tool) @ pose)
    touching = apply(contact.tool, _skin(model)[gaps <= gaps.min() + _FLUSH])
    return any(is_centred(kind, pose, point, direction) for point in touching)


def _tip(model: RobotModel, turn: Transform) -> Array:
    """From the tool of a shut hand so turned: x and y to its tip, and z to its lowest point."""
    points = model.hand(0.0).points
    corners = apply(turn, points)
    return np.append(corners[points[:, 0] > points[:, 0].max() - 0.002, :2].mean(axis=0), corners[:, 2].min())


def _lever(kind: Kind, pose: Transform, point: Array, direction: Array) -> float:
    return float(np.cross(point - apply(pose, centre_of_mass(kind)), direction)[2])


@lru_cache(maxsize=8)
def _skin(model: RobotModel) -> Array:
    """Points on the shut hand in the tool's frame, dense on its fingers."""
    hand = model.hand(0.0)
    parts = np.split(hand.points, hand.starts[1:-1])
    points = points_on(np.vstack([triangles_of(hull(part)) for part in parts]), 40_000)
    return np.vstack([points[points[:, 0] > hand.points[:, 0].max() - _FINGER][:4000], points[:1500]])
