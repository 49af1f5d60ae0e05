"""The events as lines for a person."""

import time
from collections.abc import Iterator, Sequence
from typing import TextIO

from eafg.instances import with_best_name
from eafg.terminal import say
from eafg_core import events
from eafg_core.evidence.instances import described
from eafg_core.evidence.recognition import best_names
from eafg_core.evidence.words import listed
from eafg_core.execution.setbacks import account_of
from eafg_core.gate.port import Decision
from eafg_core.reasoning.port import Status


class Progress:
    def __init__(self, streams: Sequence[TextIO]) -> None:
        self._streams, self._start = streams, time.monotonic()
        self._names: dict[str, str] = {}

    def __call__(self, event: events.Event) -> None:
        for line in self._sightings(event) if isinstance(event, events.Perceived) else _lines(event):
            self.note(f"{time.monotonic() - self._start:6.1f}s  {line}")

    def note(self, line: str) -> None:
        for stream in self._streams:
            say(stream, line)

    def _sightings(self, event: events.Perceived) -> Iterator[str]:
        """An instance that has a name gets a line of its own, and another when that name changes or becomes sure."""
        named = {item.name: item for item in event.instances if best_names(item.views)}
        if plain := [label for label in event.new_objects if label not in named]:
            yield f"    sees {listed(plain)}"
        for label, item in named.items():
            if self._names.get(label) != described(item):
                self._names[label] = described(item)
                yield f"    {'sees ' * (label in event.new_objects)}{with_best_name(item)}"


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
