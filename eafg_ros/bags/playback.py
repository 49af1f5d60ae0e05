"""The loop's ports, answered from a record. Nothing here moves a robot or calls a model."""

from dataclasses import dataclass, field, replace
from typing import NoReturn, TypeVar

from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.errors import EafgError, ModelError
from eafg_core.gate.port import Decision, GateRequest
from eafg_core.perception.frame import Detections, Frame
from eafg_core.perception.segments import Prompts, Segmentation
from eafg_core.ports import Execution, Known, PlanRequest
from eafg_core.reasoning.port import (
    Assessment,
    Proposal,
    Requirements,
    RequirementsReply,
    RequirementsRequest,
    Situation,
)
from eafg_core.world.literals import Literal, literal
from eafg_core.world.plans import Capture, Plan, Step, Unsolved
from eafg_ros.bags.record import Record

_Event = TypeVar("_Event", bound=events.Event)
_MODEL_ANSWERS = (events.RequirementsAnswered, events.SubgoalsAnswered, events.GateAnswered, events.ModelFailed)
_INTERRUPTIONS = (
    Cause.CANCELLED,
    Cause.WITHHELD,
    Cause.DEVICE_FAILED,
    Cause.NODE_FAILED,
    Cause.DISK_FULL,
    Cause.INTERNAL_ERROR,
)


class EndOfRecord(EafgError):
    """The loop asked for something that comes after the record's end."""


@dataclass(frozen=True, eq=False)
class _Planned:
    """A request for a plan, with its answer and what the robot did of it."""

    subgoal: Literal
    answer: Plan | Unsolved
    done: list[Step] = field(default_factory=list)


@dataclass(frozen=True)
class RecordedModel:
    """A `Reasoner` for a gate, which says in each round what the model said then."""

    decisions: dict[int, Decision]

    def assess(self, situation: Situation) -> Assessment:
        said = self.decisions.get(situation.round)
        if said is None or said.model_verdict is None:
            raise ModelError(f"the record has no answer for round {situation.round}")
        summary, findings = said.evidence.summary, said.evidence.findings
        return Assessment(
            said.model_verdict, said.reason, summary, findings, said.subgoals, said.bindings, said.missing
        )

    def propose(self, situation: object) -> NoReturn:
        raise ModelError("the recorded model answers only a gate")

    requirements = plan_task = propose


class Playback:
    """All of the loop's ports in one, which leads a loop along the record, once.

    A loop that has come to believe otherwise may pass over recorded subgoals, or ask for others, which then fail.
    """

    def __init__(self, record: Record) -> None:
        self.decisions: dict[int, Decision] = {}
        """By round."""
        self.frozen: Requirements | None = None
        self.looks: list[tuple[int, str]] = []
        """The evidence subgoals that were pursued, each with its round."""
        self.unrecorded: list[str] = []
        """The looks that the loop has asked for in vain."""
        self.has_detections = False
        self.record, self._at = record, 0
        self._tape: list[events.Event | _Planned] = []
        self._ran_its_course = False
        """Whether the recorded loop ended by itself, so that what it never asked for is no sign of a gap."""
        self._load()

    def requirements(self, request: RequirementsRequest) -> RequirementsReply:
        return self._next(events.RequirementsAnswered).reply

    def propose(self, situation: Situation) -> Proposal:
        return self._next(events.SubgoalsAnswered).proposal

    plan_task = propose

    def assess(self, situation: Situation) -> Assessment:
        return RecordedModel(self.decisions).assess(situation)

    def check(self, request: GateRequest) -> Decision:
        return self._next(events.GateAnswered).decision

    def plan(self, request: PlanRequest) -> Plan | Unsolved:
        """As much of the recorded plan as was run."""
        for at in range(self._at, len(self._tape)):
            event = self._tape[at]
            if isinstance(event, _Planned) and event.subgoal == request.subgoal:
                self._at = at + 1
                return (
                    replace(event.answer, steps=tuple(event.done)) if isinstance(event.answer, Plan) else event.answer
                )
            if isinstance(event, _MODEL_ANSWERS):
                break
        else:
            if not (self._ran_its_course or any(isinstance(event, _Planned) for event in self._tape[self._at :])):
                raise EndOfRecord
        if request.evidence and str(request.subgoal) not in self.unrecorded:
            self.unrecorded.append(str(request.subgoal))
        return Unsolved(Cause.PRECONDITION, "the record holds no more motions for it")

    def execute(self, plan: Plan, known: Known | None = None) -> Execution:
        return self._next(events.ExecutionAnswered).execution

    def observe(self) -> Frame:
        return self.record.frame(self._next(events.FrameAnswered).index)

    def detect(self, frame: Frame) -> Detections:
        return self._next(events.Detected).detections

    def segment(self, frame: Frame, prompts: Prompts) -> Segmentation:
        """The answer for the last frame. There is none if the recorded loop saw nothing new in it."""
        for event in self._tape[self._at :]:
            if isinstance(event, events.Segmented):
                return event.segmentation
            if isinstance(event, events.ModelFailed):
                raise ModelError(event.message)
            if not isinstance(event, events.Detected):
                break
        return Segmentation()

    def _next(self, kind: type[_Event]) -> _Event:
        while self._at < len(self._tape):
            event, self._at = self._tape[self._at], self._at + 1
            if isinstance(event, kind):
                return event
            if isinstance(event, events.ModelFailed) and kind in (*_MODEL_ANSWERS, events.Detected):
                raise ModelError(event.message)
        raise EndOfRecord

    def _load(self) -> None:
        """Keep the answers, without the exchanges: a replay spends no tokens on them."""
        subgoal = literal("")
        done: list[Step] = []
        for event in self.record.events(images=False):
            match event:
                case events.RequirementsAnswered():
                    self._tape.append(replace(event, reply=replace(event.reply, exchanges=())))
                case events.SubgoalsAnswered():
                    self._tape.append(replace(event, proposal=replace(event.proposal, exchanges=())))
                case events.GateAnswered():
                    self.decisions[event.round] = replace(event.decision, exchanges=())
                    self._tape.append(replace(event, decision=self.decisions[event.round]))
                case events.Detected():
                    self._tape.append(replace(event, detections=replace(event.detections, exchanges=())))
                    self.has_detections = True
                case events.Segmented():
                    self._tape.append(replace(event, segmentation=replace(event.segmentation, exchanges=())))
                case events.ModelFailed() | events.FrameAnswered() | events.Perceived():
                    self._tape.append(event)
                case events.RequirementsFrozen():
                    self.frozen = event.requirements
                case events.SubgoalBegun(phase="evidence"):
                    self.looks.append((len(self.decisions) + 1, event.subgoal))
                case events.PlanAsked():
                    subgoal = event.request.subgoal
                case events.PlanAnswered():
                    done = []
                    self._tape.append(_Planned(subgoal, event.plan, done))
                case events.ExecutionAsked():
                    done.extend(event.plan.steps)
                case events.FrameAsked(again=False):
                    # It assumes nothing, since the record has settled already whether the plan went on.
                    done.append(Step(subgoal, Capture()))
                case events.ExecutionAnswered():
                    self._tape.append(event)
                    if event.execution.setback:
                        # The look after a setback is the loop's own, and no part of the plan.
                        done = []
                case events.SubgoalEnded():
                    done = []
                case events.Ended(conclusion=ending):
                    self._ran_its_course = ending.cause not in _INTERRUPTIONS
