"""The loop's only way to its ports: each call is announced on the event stream, timed, and open to a cancel."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeVar

from eafg_core import events
from eafg_core.errors import Cancelled, ModelError
from eafg_core.gate.port import Decision, Gate, GateRequest
from eafg_core.perception.frame import Detections, Frame
from eafg_core.perception.segments import Prompts, Segmentation
from eafg_core.ports import Detector, Execution, Executor, Known, Planner, PlanRequest, Segmenter
from eafg_core.reasoning.port import Proposal, Reasoner, Requirements, RequirementsRequest, Situation
from eafg_core.world.plans import Plan, Unsolved

_Request = TypeVar("_Request")
_Reply = TypeVar("_Reply")


@dataclass(frozen=True)
class Ports:
    reasoner: Reasoner
    gate: Gate | None
    """None for the baseline, which plans the task at once."""
    planner: Planner
    executor: Executor
    detector: Detector | None
    """None when fusion finds the joints and the known objects by depth."""
    segmenter: Segmenter | None = None


@dataclass(frozen=True)
class PortCalls:
    ports: Ports
    emit: events.Listener
    cancelled: Callable[[], bool]

    def requirements(self, request: RequirementsRequest) -> Requirements:
        self._announce(events.RequirementsAsked(request))
        return self._call(self.ports.reasoner.requirements, request, events.RequirementsAnswered).requirements

    def subgoals(self, phase: str, situation: Situation) -> Proposal:
        self._announce(events.SubgoalsAsked(phase, situation))
        ask = self.ports.reasoner.propose if phase == "evidence" else self.ports.reasoner.plan_task
        return self._call(ask, situation, lambda seconds, reply: events.SubgoalsAnswered(seconds, phase, reply))

    def check(self, gate: Gate, request: GateRequest) -> Decision:
        self._announce(events.GateAsked(request))
        number = request.situation.round
        return self._call(gate.check, request, lambda seconds, reply: events.GateAnswered(seconds, number, reply))

    def plan(self, request: PlanRequest) -> Plan | Unsolved:
        self._announce(events.PlanAsked(request))
        return self._call(self.ports.planner.plan, request, events.PlanAnswered)

    def execute(self, plan: Plan, known: Known) -> Execution:
        """The caller checks for a cancel, once it has taken in what the robot did."""
        self._announce(events.ExecutionAsked(plan))
        start = time.perf_counter()
        execution = self.ports.executor.execute(plan, known)
        self.emit(events.ExecutionAnswered(time.perf_counter() - start, execution))
        return execution

    def look(self, index: int, *, again: bool = False) -> tuple[Frame, Detections | None]:
        """A frame, and what the detector finds in it, if there is one and the view is not taken `again`."""
        self._announce(events.FrameAsked(index, again))
        executor, detector = self.ports.executor, self.ports.detector
        frame = self._call(lambda _: executor.observe(), None, lambda took, got: events.FrameAnswered(took, index, got))
        frame = frame.usable()
        if detector is None or again:
            # A recorded frame may have labels, which would give a segmenter's answer away.
            return replace(frame, labels=None, legend=()), None
        return frame, self._call(detector.detect, frame, lambda seconds, found: events.Detected(seconds, index, found))

    def segment(self, index: int, frame: Frame, prompts: Prompts) -> Segmentation:
        """Empty without a segmenter, and when nothing is proposed."""
        if self.ports.segmenter is None or not (prompts.singles or prompts.clumps):
            return Segmentation()
        segment = partial(self.ports.segmenter.segment, frame)
        return self._call(segment, prompts, lambda seconds, found: events.Segmented(seconds, index, found))

    def _announce(self, request: events.Event) -> None:
        self.check_cancel()
        self.emit(request)

    def _call(
        self, port: Callable[[_Request], _Reply], request: _Request, answer: Callable[[float, _Reply], events.Answer]
    ) -> _Reply:
        start = time.perf_counter()
        try:
            reply = port(request)
        except ModelError as error:
            self.emit(events.ModelFailed(time.perf_counter() - start, str(error), getattr(error, "exchanges", ())))
            raise
        self.emit(answer(time.perf_counter() - start, reply))
        # A reply that a cancel cut short must not be taken for a failure or a verdict.
        self.check_cancel()
        return reply

    def check_cancel(self) -> None:
        if self.cancelled():
            raise Cancelled("the run was cancelled")
