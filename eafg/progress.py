"""The events as lines for a person."""

import time
from collections.abc import Iterator, Sequence
from typing import TextIO

from eafg.terminal import say
from eafg_core import events
from eafg_core.evidence.words import listed
from eafg_core.execution.setbacks import account_of
from eafg_core.gate.port import Decision
from eafg_core.reasoning.port import Status


class Progress:
    def __init__(self, streams: Sequence[TextIO]) -> None:
        self._streams, self._start = streams, time.monotonic()

    def __call__(self, event: events.Event) -> None:
        for line in _lines(event):
            self.note(f"{time.monotonic() - self._start:6.1f}s  {line}")

    def note(self, line: str) -> None:
        for stream in self._streams:
            say(stream, line)


def _lines(event: events.Event) -> Iterator[str]:
    match event:
        case events.RequirementsAsked():
            yield "asking what the goal requires"
        case events.RequirementsFrozen(requirements=requirements):
            yield "needs " + listed(need.name + " (optional)" * need.optional for need in requirements.needs)
        case events.SubgoalsAsked(phase=phase):
            yield f"asking for {phase} subgoals"
        case events.SentBack(faults=faults, instead=instead):
            yield f"sent back to the model: {'; '.join(faults)}"
            if instead:
                yield f"going on with the audit's own list: {', '.join(instead)}"
        case events.SubgoalBegun(phase=phase, subgoal=subgoal):
            yield f"{phase}: {subgoal}"
        case events.Perceived(new_objects=new) if new:
            yield f"    sees {listed(new)}"
        case events.ExecutionAnswered(execution=execution) if execution.setback:
            yield f"    {execution.setback.reason}: {account_of(execution.setback)}"
        case events.SubgoalEnded(attempt=attempt) if attempt.status is Status.REFUSED:
            yield f"{attempt.phase}: {attempt.subgoal} is refused: {attempt.reason}"
        case events.SubgoalEnded(attempt=attempt) if attempt.reason:
            yield f"    {attempt.status}: {attempt.reason}"
        case events.GateAnswered(round=number, decision=decision):
            yield f"round {number}: {_verdict(decision)} {decision.reason}"


def _verdict(decision: Decision) -> str:
    if decision.model_verdict in (decision.verdict, None):
        return f"{decision.verdict}."
    return f"{decision.verdict} (the model said {decision.model_verdict})."
