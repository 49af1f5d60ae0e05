"""The one stream from which the display, the run's folder and the result all come.

Every request at a port is an event, and so is its reply. Events hold frames and plans whole, so a listener that keeps
them all holds on to a lot of memory.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

from eafg_core.executive.options import Options
from eafg_core.executive.outcome import Conclusion
from eafg_core.gate.port import Decision, GateRequest
from eafg_core.perception.frame import Detections, Frame
from eafg_core.perception.segments import Segmentation
from eafg_core.ports import Execution, PlanRequest
from eafg_core.reasoning.port import (
    Attempt,
    Exchange,
    Proposal,
    Requirements,
    RequirementsReply,
    RequirementsRequest,
    Situation,
)
from eafg_core.world.map import Map
from eafg_core.world.plans import Plan, Unsolved
from eafg_core.world.state import Item
from eafg_core.world.views import Box


@dataclass(frozen=True, eq=False)
class Event:
    pass


@dataclass(frozen=True, eq=False)
class Answer(Event):
    """A reply at a port."""

    seconds: float
    """How long it took, on the wall clock."""


Listener: TypeAlias = Callable[[Event], None]


@dataclass(frozen=True, eq=False)
class Started(Event):
    goal: str
    map: Map
    options: Options


@dataclass(frozen=True, eq=False)
class RequirementsAsked(Event):
    request: RequirementsRequest


@dataclass(frozen=True, eq=False)
class RequirementsAnswered(Answer):
    reply: RequirementsReply


@dataclass(frozen=True, eq=False)
class RequirementsFrozen(Event):
    requirements: Requirements


@dataclass(frozen=True, eq=False)
class SubgoalsAsked(Event):
    phase: str
    """`evidence` or `task`."""
    situation: Situation


@dataclass(frozen=True, eq=False)
class SubgoalsAnswered(Answer):
    phase: str
    proposal: Proposal


@dataclass(frozen=True, eq=False)
class SentBack(Event):
    """A model's requirements or task subgoals were found faulty."""

    faults: tuple[str, ...]
    instead: tuple[str, ...] = ()
    """The audit's own task subgoals, when the model has had its last try."""


@dataclass(frozen=True, eq=False)
class GateAsked(Event):
    request: GateRequest


@dataclass(frozen=True, eq=False)
class GateAnswered(Answer):
    round: int
    decision: Decision


@dataclass(frozen=True, eq=False)
class ModelFailed(Answer):
    """In place of the reply of a reasoner, a gate or a segmenter."""

    message: str
    exchanges: tuple[Exchange, ...]


@dataclass(frozen=True, eq=False)
class SubgoalBegun(Event):
    phase: str
    """`evidence`, `task`, or `tidy` for what the loop puts right of its own accord."""
    subgoal: str


@dataclass(frozen=True, eq=False)
class SubgoalEnded(Event):
    """A subgoal that is refused ends without having begun."""

    attempt: Attempt


@dataclass(frozen=True, eq=False)
class PlanAsked(Event):
    request: PlanRequest


@dataclass(frozen=True, eq=False)
class PlanAnswered(Answer):
    plan: Plan | Unsolved


@dataclass(frozen=True, eq=False)
class ExecutionAsked(Event):
    plan: Plan


@dataclass(frozen=True, eq=False)
class ExecutionAnswered(Answer):
    execution: Execution


@dataclass(frozen=True, eq=False)
class FrameAsked(Event):
    index: int
    again: bool = False
    """Whether it repeats the last or the next view, to lessen its noise, and so is no step of a plan."""


@dataclass(frozen=True, eq=False)
class FrameAnswered(Answer):
    """The frame is also the detector's request."""

    index: int
    frame: Frame


@dataclass(frozen=True, eq=False)
class Detected(Answer):
    index: int
    detections: Detections


@dataclass(frozen=True, eq=False)
class Segmented(Answer):
    """Only for a frame whose depth shows something new."""

    index: int
    segmentation: Segmentation


@dataclass(frozen=True, eq=False)
class Perceived(Answer):
    """A frame has gone into the belief and the coverage."""

    index: int
    new_objects: tuple[str, ...]
    boxes: tuple[Box, ...] = ()
    """Of all that was recognised in it."""
    instances: tuple[Item, ...] = ()
    """Those that are new, or have a new view."""


@dataclass(frozen=True, eq=False)
class Ended(Event):
    conclusion: Conclusion


def exchanges_in(event: Event) -> tuple[Exchange, ...]:
    """The calls of a model that an event reports."""
    match event:
        case RequirementsAnswered():
            return event.reply.exchanges
        case SubgoalsAnswered():
            return event.proposal.exchanges
        case GateAnswered():
            return event.decision.exchanges
        case Detected():
            return event.detections.exchanges
        case Segmented():
            return event.segmentation.exchanges
        case ModelFailed():
            return event.exchanges
    return ()
