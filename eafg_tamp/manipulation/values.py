"""The values that streams produce and that plans are made of. They compare by identity."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

from eafg_core.world.plans import Capture, Effect, Grip
from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Array, Transform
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
    """Where the robot stands."""

    values: Array
    """The base's x, y and heading, and the torso."""


@dataclass(frozen=True, eq=False)
class Hand:
    """The fingers' opening, and what moves with them."""

    width: float
    load: Hulls = NO_HULLS
    """In the tool's frame."""
    up: Array | None = None
    """The direction in the tool's frame that must stay vertical, when the load may not be tipped."""


@dataclass(frozen=True, eq=False)
class Carry:
    """How the robot holds itself between two actions."""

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
    """Configurations, not yet timed."""

    rows: Array
    constrained: bool = False
    """A smooth curve that must be kept to, rather than straight lines through free space."""
    pace: float = 0.25
    """The tool's top speed on such a curve, in metres a second."""


@dataclass(frozen=True, eq=False)
class Piece:
    """A step before it is timed."""

    command: Motion | Grip | Capture
    effect: Effect = field(default_factory=Effect)


Layout: TypeAlias = Mapping[str, Pose | float | None]
"""By name: an object's pose or a joint's position. None takes the thing away."""
