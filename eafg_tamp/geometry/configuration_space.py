"""The space that paths are searched in."""

import math
from typing import NamedTuple

from eafg_core.world.transforms import Array
from eafg_tamp.geometry.hulls import Body, Obstacles
from eafg_tamp.geometry.kinematics import Chain

MOST_TILT = math.radians(16)
STEP = 0.3
"""The farthest that a tree grows at once, as a distance."""


class Space(NamedTuple):
    """Where a path may go."""

    chain: Chain
    body: Body
    obstacles: Obstacles
    levers: Array
    """For each coordinate, the most that a point of the robot moves for each unit of it."""
    up: Array
    """A direction in the tool's frame that must stay near the vertical; zero for none."""
    resolution: float
    """The most that a point of the robot moves between two checks."""
