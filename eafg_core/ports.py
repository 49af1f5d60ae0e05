"""The seams of the episode loop, and what crosses them."""

from dataclasses import dataclass, replace
from typing import Protocol

from eafg_core.causes import Cause
from eafg_core.perception.coverage import Coverage
from eafg_core.perception.frame import Detections, Frame
from eafg_core.perception.segments import Prompts, Segmentation
from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.belief import Belief
from eafg_core.world.literals import Literal, literal
from eafg_core.world.map import Map
from eafg_core.world.plans import Effect, Plan, Setback, Step, Trajectory, Unsolved
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array

LOOKING = literal("look", "again")


class Robot(Protocol):
    """What a robot's drivers offer. A call returns when the motion has ended, wherever that was."""

    def state(self) -> RobotState: ...

    def follow(self, trajectory: Trajectory) -> None: ...

    def drive(self, path: Array) -> None:
        """Drive the base along rows (x, y, heading)."""

    def grip(self, width: float) -> None:
        """Move the fingers to an opening, or until something stops them."""

    def capture(self) -> Frame: ...

    def stop(self) -> None:
        """End the motion under way. Any thread may call this."""


@dataclass(frozen=True, eq=False)
class Known:
    """The robot's surroundings as it believes them to be, for an arm that checks its own way."""

    map: Map
    belief: Belief
    coverage: Coverage

    def after(self, effect: Effect) -> "Known":
        return replace(self, belief=self.belief.after(self.map, effect))


class Arm(Protocol):
    """Moves the arm through a motion planning framework. Without one, the `Robot` follows each path as planned."""

    def move(self, step: Step, known: Known | None) -> Cause | None:
        """Carry out a `Follow`. Returns why it was refused, if it was. The caller measures where the arm ended."""


@dataclass(frozen=True, eq=False)
class Execution:
    """How a plan went."""

    done: int
    """How many steps succeeded."""
    state: RobotState
    """Measured at the end."""
    setback: Setback | None = None
    """Why the next step failed, if it did."""
    seconds: float = 0.0
    """The time that the motions take at the robot's speed limits."""


class Executor(Protocol):
    def execute(self, plan: Plan, known: Known | None = None) -> Execution:
        """Run steps, none of them a `Capture`, until one fails. `known` is how things stand before the first."""

    def observe(self) -> Frame: ...


class Detector(Protocol):
    def detect(self, frame: Frame) -> Detections: ...


class Segmenter(Protocol):
    """Finds masks with scored names. Their poses, their shapes and which is which are left to fusion."""

    def segment(self, frame: Frame, prompts: Prompts) -> Segmentation: ...


@dataclass(frozen=True, eq=False)
class PlanRequest:
    map: Map
    belief: Belief
    coverage: Coverage
    subgoal: Literal
    seed: int
    attempt: int = 0
    """How many requests came before this one in the run. With the seed, it keys the sampling."""
    setbacks: tuple[Setback, ...] = ()
    """What has failed on the robot so far in the run."""
    evidence: bool = False
    """Whether only reversible actions may be used."""
    sought: tuple[str, ...] = ()
    """For `inspected`: the kinds to clear the place for; all the map's when empty. An unknown kind is a 3 cm cube."""
    seen_floor: Mask | None = None
    """The flags of `floor_coverage`. The plan glances at the rest before it drives there. None takes all as seen."""
    plain: bool = False
    """For `inspected`: whether only the views that show much are wanted, with no object moved for them."""
    in_vain: tuple[Literal, ...] = ()
    """The `in_vain` of the subgoal's earlier plans, and `LOOKING` for each look in a row that showed nothing new."""
    depth_doubt: float = 0.0
    """The metres by which a depth reading at 1 m may be off. It grows with the square of the distance."""


class Planner(Protocol):
    def plan(self, request: PlanRequest) -> Plan | Unsolved: ...
