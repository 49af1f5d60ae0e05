"""Plans: what the planner gives and the executor takes."""

from dataclasses import dataclass, field
from typing import TypeAlias

from eafg_core.causes import Cause
from eafg_core.world.literals import Literal
from eafg_core.world.state import Hold, Item
from eafg_core.world.transforms import Array


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Waypoints with straight lines between them. The first is where the robot stands."""

    joints: tuple[str, ...]
    positions: Array
    """A row for each waypoint, a column for each joint. Continuous joints are not wrapped."""
    times: Array
    """Seconds from the start."""
    base: Array | None = None
    """A row (x, y, heading) for each waypoint, when the base moves too."""


@dataclass(frozen=True, eq=False)
class Follow:
    trajectory: Trajectory
    constrained: bool = False
    """Whether the path itself matters, as in an approach or a pull, and not only its end."""


@dataclass(frozen=True, eq=False)
class Drive:
    path: Array
    """Rows (x, y, heading) with straight lines between them. Headings are not wrapped."""


@dataclass(frozen=True)
class Grip:
    width: float
    """The opening to command."""
    expected: float | None = None
    """The opening at which something should stop the fingers."""
    slack: float = 0.0
    """By how much more than usual they may miss that, on a shape that was only measured."""


@dataclass(frozen=True, eq=False)
class Capture:
    """Take a frame. The loop does this, between two runs of the executor."""

    assumed: tuple[Item, ...] = ()
    """The objects as the rest of the plan takes them to be. If the frame disagrees, the loop plans again."""


Command: TypeAlias = Follow | Drive | Grip | Capture


@dataclass(frozen=True, eq=False)
class Effect:
    """What a step changes in the world when it succeeds."""

    takes: Hold | None = None
    puts: Item | None = None
    """The object comes to rest at this pose, and the hand is empty."""
    joint: tuple[str, float] | None = None
    marks: tuple[Literal, ...] = ()


@dataclass(frozen=True, eq=False)
class Step:
    """One command, as part of an action."""

    action: Literal
    """Such as `pick(onion)`: for people and for recovery. The robot never gets it."""
    command: Command
    effect: Effect = Effect()


@dataclass(frozen=True, eq=False)
class Plan:
    steps: tuple[Step, ...]
    complete: bool = True
    """False when it only gets nearer the subgoal, by a look say, and the planner must be asked again."""
    in_vain: tuple[Literal, ...] = ()
    """The moves of occluders, such as `pick(jar)`, that were tried first and have no plan. For the next request."""


@dataclass(frozen=True)
class Unsolved:
    cause: Cause
    message: str
    """One clause in plain words, for a person or a model."""
    blockers: tuple[str, ...] = ()
    search: Cause | None = None
    """How the search itself ended, where `cause` is a diagnosis made afterwards."""
    lasting: bool = False
    """Whether it is down to the robot and the furniture alone, so that no later try can do better."""

    @property
    def code(self) -> Cause:
        """What a caller decides by: after `OUT_OF_BUDGET`, for one, another request may succeed."""
        return self.search or self.cause


@dataclass(frozen=True)
class Setback:
    """An action that failed on the robot. The planner tries it another way, or does without it."""

    action: Literal
    reason: Cause
    """`SLIPPED`, `STALLED` or `DISPLACED`. An `Arm` may refuse a motion as `BLOCKED` or `OUT_OF_REACH`."""
    measured: str = field(default="", compare=False)
    """What the robot sensed, as a clause: `the base stopped 23 cm short`."""
    hold: Hold | None = field(default=None, compare=False)
    """The grasp that slipped."""
