"""The gate of a replay. It has each recorded round judged again, and keeps the loop on the recorded route."""

import contextlib
from dataclasses import replace

from eafg.replaying.result import Compared
from eafg_core.errors import EafgError, InputError
from eafg_core.evidence.bindings import Grounding
from eafg_core.gate.port import Decision, Gate, GateRequest
from eafg_core.reasoning.port import Requirements, Situation, Verdict
from eafg_core.world.literals import Literal
from eafg_ros.bags.playback import Playback


class Diverged(EafgError):
    """The rounds are over and a verdict has differed, so the recorded task is not this replay's."""


class ReplayGate:
    def __init__(self, playback: Playback, gate: Gate, *, retain: bool) -> None:
        self.decisions: dict[int, Decision] = {}
        """The new ones, by round."""
        self.requirements: Requirements | None = None
        self._playback, self._gate, self._retain = playback, gate, retain
        self._in_vain: dict[int, list[str]] = {}

    def check(self, request: GateRequest) -> Decision:
        """The recorded decision."""
        recorded, number = self._playback.check(request), request.situation.round
        self._in_vain[number], self._playback.unrecorded = self._playback.unrecorded, []
        self.decisions[number] = self._gate.check(replace(request, situation=self._situation(request)))
        return recorded

    def comparison(self) -> tuple[Compared, ...]:
        return tuple(self.compared(number) for number in self._playback.decisions)

    def compared(self, number: int) -> Compared:
        recorded, new = self._playback.decisions[number], self.decisions.get(number)
        if new is None:
            return Compared(number, recorded.verdict, None)
        # A look that the record asked for and did without is no difference.
        known = {*(look for when, look in self._playback.looks if when > number), *map(_spelt, recorded.subgoals)}
        wanted = [text for text in map(_spelt, new.subgoals) if text not in known and new.verdict is Verdict.MORE]
        return Compared(number, recorded.verdict, new.verdict, tuple(dict.fromkeys(self._in_vain[number] + wanted)))

    def _situation(self, request: GateRequest) -> Situation:
        """The recorded looks, with the new gate's own requirements, notes and feedback."""
        world, wanted, shown = request.belief.world, self.requirements, request.situation
        last = self.decisions.get(shown.round - 1)
        summary, findings = (last.evidence.summary, last.evidence.findings) if last else ("", ())
        return replace(
            shown,
            evidence=replace(shown.evidence, summary=summary, findings=findings if self._retain else ()),
            objects=tuple(sorted(world.items)) if wanted else (),
            requirements=wanted,
            bindings=Grounding(request.map, wanted, world).bind(last.bindings if last else ()) if wanted else (),
            feedback=last.feedback if last else (),
        )


def _spelt(text: str) -> str:
    with contextlib.suppress(InputError):
        return str(Literal.parse(text))
    return text
