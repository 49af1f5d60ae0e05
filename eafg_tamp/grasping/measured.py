"""What a grasp must allow for on a shape that was only measured. Lengths are in metres."""

import math
from functools import lru_cache

import numpy as np

from eafg_core.world.kinds import Kind
from eafg_core.world.resting import UP, centre_of_mass
from eafg_core.world.transforms import Array, Transform, apply, invert
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.grasping.clearance import headway
from eafg_tamp.grasping.contacts import crossings
from eafg_tamp.manipulation.values import Grasp

_ERROR = 0.008
"""Of a width between two faces that were seen."""
_SPAN = 0.008
_PATCH = _SPAN * np.array([(-1, 0, 0), (1, 0, 0), (0, 0, -1), (0, 0, 1)])
_WEDGE, _WIDE_GUESS, _LONG_LEVER, _AMPLE_ROOM = 0.6, 0.02, 0.08, 0.015
"""Each counts for half a risk: a width's change along the pads, a guessed width, a lever, and no finger room."""


def slack(kind: Kind, grasp: Grasp) -> float:
    """By how much more than usual the fingers may miss a grasp's width: all that was guessed between them, too."""
    return _ERROR + _guessed_width(kind, grasp) if kind.is_measured else 0.0


@lru_cache(maxsize=4096)
def risk(model: RobotModel, kind: Kind, grasp: Grasp) -> float:
    """How much of a grasp rests on luck: 0 for seen, parallel faces near the middle with room to spare, 1 for much."""
    tool = invert(grasp.matrix)
    room = (model.description.spec.gripper.width - grasp.width) / 2
    parts = (
        min(max(_tapers(kind, tool, grasp.width, _PATCH), default=0.0) / _WEDGE, 1.5),
        min(_guessed_width(kind, grasp) / _WIDE_GUESS, 1.0),
        math.dist(tool[:2, 3], centre_of_mass(kind)[:2]) / _LONG_LEVER,
        max(0.0, 1.0 - room / _AMPLE_ROOM),
        # Depth does not show the thinnest parts of what lies flat.
        0.5 * (headway(model, tool, round(grasp.width, 3), grasp.width) < _ERROR / 2),
    )
    return sum(parts) / 2


def is_wedge(kind: Kind, tool: Transform, width: float) -> bool:
    """Whether the faces at a grasp run together, as seen from above.

    A hull bridges a neck with such a taper, and the pads would meet the shoulder beside it.
    """
    along = np.cross(UP, tool[:3, 1]) @ tool[:3, :3] * _SPAN
    # At the shape's end, only the points to one side are on it.
    tapers = _tapers(kind, tool, width, np.outer((1, -1, 2, 0, 0, -2), along))
    return bool(tapers) and tapers[0] > _WEDGE / 2


def _tapers(kind: Kind, tool: Transform, width: float, pairs: Array) -> list[float]:
    """The width's change for each metre, between those pairs of points of the pads that are on the shape."""
    enters, leaves, _, _ = crossings(kind, apply(tool, pairs), tool[:3, 1])
    between = (enters < width / 2 + _ERROR) & (leaves > -width / 2 - _ERROR)
    widths = np.where(between, leaves, -np.inf).max(axis=1) - np.where(between, enters, np.inf).min(axis=1)
    return [float(abs(a - b)) / (2 * _SPAN) for a, b in widths.reshape(-1, 2) if min(a, b) > 0]


def _guessed_width(kind: Kind, grasp: Grasp) -> float:
    tool, half = invert(grasp.matrix), grasp.width / 2
    enters, leaves, _, _ = crossings(kind, tool[None, :3, 3], tool[:3, 1])
    seen = np.array([not solid.guessed for solid in kind.body]) & (enters[0] < half) & (leaves[0] > -half)
    return max(0.0, grasp.width - float(leaves[0, seen].max() - enters[0, seen].min())) if seen.any() else grasp.width
