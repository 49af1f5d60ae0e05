"""The room that the hand needs around a shape and over its support. Tool poses are in the shape's frame, with z up."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from eafg_core.world.kinds import Kind
from eafg_core.world.transforms import Array, Transform, shift
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.hulls import Body, Obstacles, alone
from eafg_tamp.geometry.model import STRICT, RobotModel, rigid
from eafg_tamp.manipulation.workspace import hulls_of

LEAST_ROOM, SLACK = 0.0082, 0.0005
"""Metres on each side, between an object and the open fingers."""
THINNEST = 0.004
"""Fingers that close on less cannot tell it from nothing."""
_ABOVE_SUPPORT, _CLOSED_ABOVE_SUPPORT = 0.006, 0.0025
"""Of the open hand, and of the closed one, whose fingers may reach farther out."""
_PRESHAPES = (1.0, 0.65, 0.42)
"""Shares of the gripper's stroke. Half open, a finger goes into a mug, or under a bowl's flare."""
_WAY_IN = np.array([shift(x=-back) for back in (0.0, 0.015, 0.03, 0.05)])


def widest_grip(model: RobotModel) -> float:
    """The width of the widest thing that the open fingers go around."""
    return model.description.spec.gripper.width - 2 * (LEAST_ROOM + SLACK)


def preshapes(model: RobotModel, kind: Kind, tool: Transform, width: float) -> Iterator[float]:
    """The openings, the widest first, at which the hand gets around a part of that width and touches nothing."""
    for share in _PRESHAPES:
        opening = share * model.description.spec.gripper.width
        if share == 1.0 or opening >= width + 2 * LEAST_ROOM:
            body = _body(model, opening, False, LEAST_ROOM)
            if free_poses(body, _obstacle(kind), tool @ _WAY_IN, STRICT) == len(_WAY_IN):
                yield opening


def preshape(model: RobotModel, kind: Kind, tool: Transform, width: float) -> float:
    """The opening at which the hand comes to a grasp, or leaves it: the widest that clears the shape and the floor."""
    widest = model.description.spec.gripper.width
    # A measured shape may have grown round the fingers since they closed.
    others = [share * widest for share in _PRESHAPES if kind.is_measured and share * widest >= width + 2 * LEAST_ROOM]
    openings = list(preshapes(model, kind, tool, width)) or others or [widest]
    high_enough = (each for least in (-1e-4, -0.002) for each in openings if headway(model, tool, each, width) >= least)
    return next(high_enough, openings[0])


def snug_preshape(model: RobotModel, kind: Kind, tool: Transform, width: float) -> float | None:
    """The least opening at which the fingers have their room around a part, for between close neighbours."""
    opening = round(width + 2 * (LEAST_ROOM + SLACK), 3)
    clear = free_poses(_body(model, opening, False, LEAST_ROOM), _obstacle(kind), tool @ _WAY_IN, STRICT) == len(
        _WAY_IN
    )
    return opening if clear and headway(model, tool, opening, width) >= -0.002 else None


def headway(model: RobotModel, tool: Transform, opening: float, width: float) -> float:
    """How much lower the tool could be, before the hand is too near the floor as it comes or as it closes."""
    lowest = [float((model.hand(each).points @ tool[2, :3]).min() + tool[2, 3]) for each in (opening, round(width, 3))]
    return min(lowest[0] - _ABOVE_SUPPORT, lowest[1] - _CLOSED_ABOVE_SUPPORT)


def underhand(model: RobotModel, kind: Kind, tool: Transform, width: float) -> Array:
    """The corners of the hand's parts that reach below the floor, which must therefore be beyond its edge."""
    corners = [np.zeros((0, 3))]
    for opening in (preshape(model, kind, tool, width), round(width, 3)):
        hand = model.hand(opening).at(tool)
        corners.append(hand.points[np.repeat(hand.boxes[:, 2] < hand.boxes[:, 5], hand.counts)])
    return np.vstack(corners)


def closed_width(model: RobotModel, kind: Kind, tool: Transform, opening: float) -> float:
    """The opening at which pads that close from `opening` meet the shape, to 2 mm."""
    low, high = 0, round(opening / 0.002)
    while high - low > 1:
        middle = (low + high) // 2
        if free_poses(_body(model, middle * 0.002, True, 0.0), _obstacle(kind), tool[None], STRICT):
            high = middle
        else:
            low = middle
    return high * 0.002


@lru_cache(maxsize=256)
def _body(model: RobotModel, opening: float, pads: bool, margin: float) -> Body:
    return rigid(model.hand(opening, pads=pads), margin)


@lru_cache(maxsize=128)
def _obstacle(kind: Kind) -> Obstacles:
    return alone(hulls_of(kind))
