"""What a grasp must allow for on a shape that was only measured. Lengths are in metres."""

import numpy as np

from eafg_core.world.kinds import Kind
from eafg_core.world.transforms import invert
from eafg_tamp.grasping.contacts import crossings
from eafg_tamp.manipulation.values import Grasp

_ERROR = 0.008
"""Of a width between two faces that were seen."""


def slack(kind: Kind, grasp: Grasp) -> float:
    """By how much more than usual the fingers may miss a grasp's width: all that was guessed between them, too."""
    return _ERROR + _guessed_width(kind, grasp) if kind.is_measured else 0.0


def _guessed_width(kind: Kind, grasp: Grasp) -> float:
    tool, half = invert(grasp.matrix), grasp.width / 2
    enters, leaves, _, _ = crossings(kind, tool[None, :3, 3], tool[:3, 1])
    seen = np.array([not solid.guessed for solid in kind.body]) & (enters[0] < half) & (leaves[0] > -half)
    return max(0.0, grasp.width - float(leaves[0, seen].max() - enters[0, seen].min())) if seen.any() else grasp.width
