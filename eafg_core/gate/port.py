"""The `Gate` port. A gate keeps nothing between calls: all that it needs is in the request."""

from dataclasses import dataclass, field
from typing import Protocol

from eafg_core.causes import Cause
from eafg_core.domain.predicate import Predicate
from eafg_core.perception.coverage import Coverage
from eafg_core.reasoning.port import Binding, EvidenceState, Exchange, Rejection, Situation, Verdict
from eafg_core.world.belief import Belief
from eafg_core.world.map import Map


@dataclass(frozen=True, eq=False)
class GateRequest:
    situation: Situation
    """What the model may be shown: the goal, the round, the requirements, the evidence state and the mosaic."""
    map: Map
    belief: Belief
    coverage: Coverage
    predicates: tuple[Predicate, ...]
    """All of them, the task's too."""


@dataclass(frozen=True)
class Searched:
    """How far a region was searched for one need."""

    region: str
    share_seen: float
    cleared: bool


@dataclass(frozen=True)
class Ground:
    """What a verdict rests on, for one need: the frame where it was seen, or every region where it was not."""

    need: str
    optional: bool
    label: str = ""
    """Empty when nothing seen meets the need."""
    frame: int = -1
    regions: tuple[Searched, ...] = ()


@dataclass(frozen=True, eq=False)
class Decision:
    verdict: Verdict
    reason: str
    evidence: EvidenceState = field(default_factory=EvidenceState)
    """Its summary and findings are shown again in the next round."""
    model_verdict: Verdict | None = None
    """What the model said, if it was asked. Where that differs from `verdict`, the gate did not follow it."""
    subgoals: tuple[str, ...] = ()
    """The next round's."""
    missing: tuple[str, ...] = ()
    """What is required and has not been found."""
    bindings: tuple[Binding, ...] = ()
    grounds: tuple[Ground, ...] = ()
    feedback: tuple[str, ...] = ()
    """For the model's next call."""
    exchanges: tuple[Exchange, ...] = ()
    cause: Cause | None = None
    """Of a `halt` or an `inconclusive`."""
    rejections: tuple[Rejection, ...] = ()
    """All that stand, from this round and earlier ones."""


class Gate(Protocol):
    """It runs in the audited loop, which settles requirements first, unless it has an attribute `audit = False`."""

    def check(self, request: GateRequest) -> Decision:
        """Judge a round's evidence."""
