"""A stroke is what an action asks of the tool. A reach is a way for the robot to make it."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from eafg_core.world.literals import Literal
from eafg_core.world.plans import Effect
from eafg_core.world.state import Item
from eafg_core.world.transforms import Array, Transform
from eafg_tamp.geometry.model import Margins
from eafg_tamp.manipulation.values import Carry, Hand, Layout, Piece, Stance

FREE = Margins(trunk=0.025, arm=0.015, hand=0.015, load=0.015)
"""For paths through free space."""
CLOSE = Margins(trunk=0.02, arm=0.01, hand=0.005, load=0.001)
"""For the short, known motions beside a target."""
STEP = 0.01
"""Between the tool's poses in a leg."""
NO_POSES = np.zeros((0, 4, 4))


@dataclass(frozen=True, eq=False)
class Leg:
    """A part of a stroke, during which the hand does not change."""

    hand: Hand
    poses: Array = field(default_factory=lambda: NO_POSES)
    """The tool's, leading away from where the leg begins. For an approach that is backwards in time."""
    least: int = 0
    """How many poses of an approach or a retreat are needed. The rest are taken as far as they can be."""
    layout: Layout = field(default_factory=dict)
    """How the things that the action works on stand meanwhile."""
    margins: Margins = CLOSE
    load_ignores: tuple[str, ...] = ()
    lifts_off: bool = False
    """Whether the load touches its support where the leg begins."""
    pace: float = 0.25


@dataclass(frozen=True, eq=False)
class Stroke:
    """Approach the anchor, do `first`, work, do `then`, and retreat."""

    action: Literal
    """Its last argument is what an obstacle would be in the way of."""
    anchor: Transform
    before: Carry
    after: Carry
    approach: Leg
    retreat: Leg
    work: Leg | None = None
    first: tuple[Piece, ...] = ()
    effect: Effect = field(default_factory=Effect)
    """Of the work."""
    then: tuple[Piece, ...] = ()
    watched: tuple[Item, ...] = ()
    """What the robot looks at again before it starts."""
    follow: Callable[[Array, np.random.Generator], Array] | None = None
    """From the base's pose at the anchor, draws its pose for each of the work's. By default the base stands still."""


@dataclass(frozen=True, eq=False)
class Reach:
    """A stroke's configurations. Each leg's rows are in the order of its poses, after the row where it begins."""

    stroke: Stroke
    approach: Array
    work: Array
    retreat: Array

    @property
    def start(self) -> Stance:
        return Stance(self.approach[0, :4])

    @property
    def end(self) -> Stance:
        return Stance(self.retreat[0, :4])


def line(start: Transform, *moves: Array) -> Array:
    """Poses from `start`, which is left out, along one move in the world after another."""
    poses = [start[None]]
    for move in moves:
        count = math.ceil(float(np.linalg.norm(move)) / STEP - 1e-6)
        if count:
            part = np.repeat(poses[-1][-1:], count, axis=0)
            part[:, :3, 3] += np.arange(1, count + 1)[:, None] / count * move
            poses.append(part)
    return np.concatenate(poses)[1:]


def backwards(tool: Transform, distance: float) -> Array:
    """The poses of a hand that draws straight back."""
    return line(tool, -distance * tool[:3, 0])


def upwards(distance: float) -> Array:
    return np.array([0.0, 0.0, distance])
