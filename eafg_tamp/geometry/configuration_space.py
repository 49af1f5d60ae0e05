"""The configuration space of a motion planning query, and the interface by which another library plans in it."""

import math
from typing import NamedTuple

from eafg_core.world.kinematics import Chain
from eafg_core.world.transforms import Array
from eafg_tamp.geometry.hulls import Body, Obstacles
from eafg_tamp.geometry.kinematics import Indices

MOST_TILT = math.radians(16)
STEP = 0.3
"""RRT's step size, in metres under the metric that `levers` weights."""


class Space(NamedTuple):
    """The robot, the obstacles and the path constraints of a motion planning query."""

    chain: Chain
    body: Body
    obstacles: Obstacles
    levers: Array
    """Lever arms: for each coordinate, the most metres that a point of the robot moves for each unit of it."""
    up: Array
    """A direction in the tool's frame that must stay near the vertical; zero for none."""
    resolution: float
    """The collision checking resolution: the most metres that a point of the robot moves between two checks."""


class ExternalObstacles(Obstacles):
    """Obstacles with their own checker and planner. Each method replaces the function of its name."""

    def free_rows(self, chain: Chain, body: Body, rows: Array, touched: Indices) -> int:
        raise NotImplementedError

    def free_poses(self, body: Body, path: Array, touched: Indices) -> int:
        raise NotImplementedError

    def line_is_free(self, space: Space, a: Array, b: Array) -> bool:
        raise NotImplementedError

    def connect(self, space: Space, start: Array, goal: Array, samples: Array) -> Array:
        raise NotImplementedError
