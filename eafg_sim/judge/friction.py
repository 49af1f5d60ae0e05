"""Whether two pads hold what they squeeze: antipodal contacts within their friction cones, that bear the weight."""

import math
from collections.abc import Sequence

import numpy as np

from eafg_core.world.transforms import Array
from eafg_sim.judge.rays import Chords

FRICTION = 0.7
"""The coefficient between a pad and what it grips. Gazebo's pads have 1."""
GRIP = 80.0
"""Newtons on each pad."""
_TOUCH = 0.001
"""Metres by which a pad gives way."""
_SETTLING = 0.005
"""Metres by which the fingers go on closing after the first touch, as the object turns to lie flat between them."""
_LEAST_PATCH = 0.005
"""The radius of a point contact under a soft pad, in metres."""


def antipodal_contacts(parts: Sequence[tuple[Chords, bool]], lines: Array) -> Array:
    """The closing lines on which both pads press on a grippable face that is within its friction cone.

    `parts` are a body's solids on those lines, each with whether it may be gripped. One that may not, and that stops
    a pad before any other does, spoils the grasp.
    """
    grippable, each = np.array([grip for _, grip in parts]), np.arange(len(lines))
    enters, leaves, entry_cosines, exit_cosines = np.array([chords for chords, _ in parts]).transpose(1, 0, 2)
    gaps, sticking = np.zeros(len(lines)), np.ones(len(lines), np.bool_)
    for depths, cosines in ((enters, entry_cosines), (-leaves, exit_cosines)):
        beyond_pad = np.where(grippable[:, None], depths - depths.min(), np.inf)
        if beyond_pad.min() > _TOUCH:
            return lines[:0]
        outermost = beyond_pad.argmin(axis=0)
        gaps += beyond_pad[outermost, each]
        sticking &= cosines[outermost, each] >= math.cos(math.atan(FRICTION))
    return lines[sticking & (gaps <= _SETTLING)]


def bears(contacts: Array, weight: Array, centre_of_mass: Array) -> bool:
    """Whether friction at the contacts keeps a weight, in newtons, from sliding out or swinging about the closing axis.

    All is in the tool's frame. The limit surface is the usual ellipsoid of soft fingers.
    """
    middle = contacts.mean(axis=0)
    patch = max(_LEAST_PATCH, float(np.linalg.norm(contacts - middle, axis=1).mean()))
    twist = float(np.cross(centre_of_mass - middle, weight)[1])
    return math.hypot(weight[0], weight[2], twist / patch) <= 2 * FRICTION * GRIP and abs(weight[1]) <= GRIP
