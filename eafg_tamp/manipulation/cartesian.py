"""Cartesian primitives (an action's approach, work and retreat paths of the tool), and their IK solutions."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from eafg_core.world.literals import Literal
from eafg_core.world.plans import Effect
from eafg_core.world.state import Item
from eafg_core.world.transforms import Array, Transform
from eafg_tamp.geometry.model import Margins
from eafg_tamp.manipulation.values import Carry, Hand, Layout, RawStep, Stance

FREE = Margins(trunk=0.025, arm=0.015, hand=0.015, load=0.015)
"""Collision margins in metres, for paths through free space."""
CLOSE = Margins(trunk=0.02, arm=0.01, hand=0.005, load=0.001)
"""Collision margins in metres, for the short Cartesian paths beside a target."""
STEP = 0.01
"""Metres between the tool's poses in a segment."""
NO_POSES = np.zeros((0, 4, 4))


@dataclass(frozen=True, eq=False)
class Segment:
    """One Cartesian path of a primitive, during which the gripper's opening and load do not change."""

    hand: Hand
    poses: Array = field(default_factory=lambda: NO_POSES)
    """The tool's poses in the world, leading away from the segment's start. An approach is backwards in time."""
    least: int = 0
    """How many poses of an approach or a retreat are needed. The rest are taken as far as they can be."""
    layout: Layout = field(default_factory=dict)
    """The poses, during this segment, of the things that the action works on."""
    margins: Margins = CLOSE
    load_ignores: tuple[str, ...] = ()
    lifts_off: bool = False
    """Whether the load touches its support where the segment begins."""
    pace: float = 0.25
    level: bool = False
    """Whether the tool must keep its height between the poses too, as when it pushes."""
    drive: Array | None = None
    """The base's x and y at each pose of an approach or a retreat, from where it is at the anchor. Both end alike."""


@dataclass(frozen=True, eq=False)
class Primitive:
    """A Cartesian primitive: approach the tool pose `anchor`, do `first`, follow `work`, do `then`, and retreat."""

    action: Literal
    """The action. Its last argument is what an obstacle would be in the way of."""
    anchor: Transform
    before: Carry
    after: Carry
    approach: Segment
    retreat: Segment
    work: Segment | None = None
    first: tuple[RawStep, ...] = ()
    effect: Effect = field(default_factory=Effect)
    """The effect of the `work` segment."""
    then: tuple[RawStep, ...] = ()
    watched: tuple[Item, ...] = ()
    """The objects that the robot observes again before it starts."""
    revisited: Array | None = None
    """The point that it looks at when it has finished."""
    follow: Callable[[Array, np.random.Generator], Array] | None = None
    """Samples a few ways from the base's pose at the anchor, with a pose for each of `work`. By default it stands."""
    stances: Callable[[np.random.Generator, int], Array] | None = None
    """Samples at most so many stances to start from. By default the base stands anywhere behind the hand."""
    may_end_at: Callable[[Stance], bool] | None = None
    """Tests the stance at the end of `work`, where not every one leaves the robot a way on."""

    def before_driving(self, q: Array) -> Array:
        """Configurations at the anchor, with the base where the primitive begins."""
        moved = q.copy()
        moved[..., :2] += 0.0 if self.approach.drive is None else self.approach.drive[-1]
        return moved


@dataclass(frozen=True, eq=False)
class IkPath:
    """A primitive's joint-space paths, the value of PDDL's `Reach`. Each has a start row, then a row for each pose."""

    primitive: Primitive
    approach: Array
    work: Array
    retreat: Array

    @property
    def start(self) -> Stance:
        return Stance(self.approach[-1, :4])

    @property
    def end(self) -> Stance:
        return Stance(self.retreat[-1, :4])


def line(start: Transform, *moves: Array) -> Array:
    """A piecewise linear Cartesian path from `start`, which is left out, by translations in the world frame."""
    poses = [start[None]]
    for move in moves:
        count = math.ceil(float(np.linalg.norm(move)) / STEP - 1e-6)
        if count:
            part = np.repeat(poses[-1][-1:], count, axis=0)
            part[:, :3, 3] += np.arange(1, count + 1)[:, None] / count * move
            poses.append(part)
    return np.concatenate(poses)[1:]


def backwards(tool: Transform, distance: float) -> Array:
    """A straight Cartesian path back along the tool's approach axis, `distance` metres long."""
    return line(tool, -distance * tool[:3, 0])


def upwards(distance: float) -> Array:
    return np.array([0.0, 0.0, distance])
