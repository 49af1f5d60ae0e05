"""The values that streams produce and that plans are made of. They compare by identity."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

from eafg_core.world.plans import Capture, Effect, Grip
from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Array, Transform
from eafg_tamp.geometry.configuration_space import MOST_TILT
from eafg_tamp.geometry.hulls import NO_HULLS, Hulls


@dataclass(frozen=True, eq=False)
class Pose:
    """Where an object rests."""

    matrix: Transform
    region: str = ""


@dataclass(frozen=True, eq=False)
class Grasp:
    matrix: Transform
    """The object's pose in the tool's frame."""
    width: float
    """Between the fingers, when they hold it."""


@dataclass(frozen=True, eq=False)
class Stance:
    """A base placement, with the torso's height."""

    values: Array
    """The base's x, y (metres) and heading (radians), and the torso's position (metres)."""


@dataclass(frozen=True, eq=False)
class Hand:
    """The gripper's opening in metres, and its attached load."""

    width: float
    load: Hulls = NO_HULLS
    """In the tool's frame."""
    up: Array | None = None
    """The direction in the tool's frame that must stay vertical, when the load may not be tipped."""

    def from_or_to(self, tool: Transform) -> "Hand":
        """The hand on a path that has an end at `tool`. A load that is tipped there has to be turned on the way."""
        return self if self.up is None or tool[2, :3] @ self.up >= math.cos(MOST_TILT) else replace(self, up=None)


@dataclass(frozen=True, eq=False)
class Carry:
    """The carry pose: the robot's configuration and load between two actions."""

    hand: Hand
    q: Array
    solids: tuple[Solid, ...] = ()
    """The load's, in the tool's frame."""

    def at(self, stance: Stance) -> Array:
        q = self.q.copy()
        q[:4] = stance.values
        return q


@dataclass(frozen=True, eq=False)
class Motion:
    """A joint-space path, one configuration a row, not yet timed."""

    rows: Array
    constrained: bool = False
    """True for a Cartesian path that must be tracked, False for straight lines through free space."""
    pace: float = 0.25
    """The tool's top speed on such a curve, in metres a second."""


@dataclass(frozen=True, eq=False)
class RawStep:
    """A step of a plan before time parameterization."""

    command: Motion | Grip | Capture
    effect: Effect = field(default_factory=Effect)


Steps: TypeAlias = tuple[RawStep, ...]
Layout: TypeAlias = Mapping[str, Pose | float | None]
"""By name: an object's pose or a joint's position. None takes the thing away."""
