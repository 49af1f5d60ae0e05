"""A run's subgoals, verdicts and base path, in seconds of robot motion."""

import math
from dataclasses import dataclass, replace
from itertools import pairwise

from eafg.instances import with_best_name
from eafg_core import events
from eafg_core.execution.setbacks import account_of
from eafg_core.gate.port import Decision
from eafg_core.ports import Execution
from eafg_core.world.plans import Drive, Follow, Plan

Point = tuple[float, float]
_SAME_STOP = 0.3
"""Metres within which two stances are one stop."""


@dataclass(frozen=True)
class Entry:
    """A subgoal, or a verdict of the gate."""

    phase: str
    text: str
    start: float
    end: float
    status: str = "unfinished"
    notes: tuple[str, ...] = ()
    stops: tuple[int, ...] = ()
    """Stop numbers, from 1."""
    round: int = 0
    decision: Decision | None = None


class Timeline:
    """Event listener that builds the timeline."""

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.clock = 0.0
        self.start: tuple[float, float, float] | None = None
        self.legs: list[tuple[str, list[Point]]] = []
        """The base's motions, each with its subgoal's phase."""
        self.stops: list[Point] = []
        self._plan, self._open = Plan(()), False
        self._at: Point = (0.0, 0.0)

    @property
    def metres(self) -> float:
        return sum(math.dist(*pair) for _, leg in self.legs for pair in pairwise(leg))

    def __call__(self, event: events.Event) -> None:
        match event:
            case events.FrameAnswered(frame=frame) if self.start is None:
                self.start, self._at = frame.robot.base, frame.robot.base[:2]
            case events.SubgoalBegun(phase=phase, subgoal=subgoal):
                self.entries.append(Entry(phase, subgoal, self.clock, self.clock))
                self._open = True
            case events.SubgoalEnded(attempt=attempt):
                if not self._open:
                    self.entries.append(Entry(attempt.phase, attempt.subgoal, self.clock, self.clock))
                self.entries[-1], self._open = replace(self.entries[-1], status=str(attempt.status)), False
                self._note(attempt.reason)
            case events.Perceived(new_objects=new, instances=instances) if new and self._open:
                named = {item.name: with_best_name(item) for item in instances}
                self._note(f"sees {', '.join(named.get(label, label) for label in new)}")
            case events.ExecutionAsked(plan=plan):
                self._plan = plan
            case events.ExecutionAnswered(execution=execution) if self._open:
                self._moved(execution)
            case events.GateAnswered(round=number, decision=decision):
                self.entries.append(Entry("gate", "", self.clock, self.clock, round=number, decision=decision))

    def _note(self, note: str) -> None:
        if note:
            self.entries[-1] = replace(self.entries[-1], notes=(*self.entries[-1].notes, note))

    def _moved(self, execution: Execution) -> None:
        entry, leg, stops = self.entries[-1], [self._at], []
        for step in self._plan.steps[: execution.done]:
            if isinstance(step.command, Drive):
                leg += [(x, y) for x, y, _ in step.command.path.tolist()]
                stops.append(self._stop(leg[-1]))
            elif isinstance(step.command, Follow) and step.command.trajectory.base is not None:
                leg += [(x, y) for x, y, _ in step.command.trajectory.base.tolist()]
        self._at = execution.state.base[:2]
        if len(leg) > 1 or math.dist(leg[0], self._at) > 0.01:
            self.legs.append((entry.phase, [*leg, self._at]))
        self.clock += execution.seconds
        self.entries[-1] = replace(entry, end=self.clock, stops=tuple(dict.fromkeys([*entry.stops, *stops])))
        if execution.setback:
            self._note(f"{execution.setback.reason}: {account_of(execution.setback)}")

    def _stop(self, point: Point) -> int:
        if all(math.dist(point, stop) > _SAME_STOP for stop in self.stops):
            self.stops.append(point)
        return 1 + min(range(len(self.stops)), key=lambda index: math.dist(point, self.stops[index]))
