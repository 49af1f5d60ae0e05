"""How an episode ends."""

from dataclasses import dataclass, replace
from enum import StrEnum

from eafg_core.causes import Cause
from eafg_core.errors import ModelError, RunError, StorageError
from eafg_core.evidence.sentences import brief, sentence
from eafg_core.execution.switches import LEFT_ON

_LONGEST = 700
"""Characters of a reason, before what the robot has left changed."""
_FAILURES = {
    Cause.GOAL_UNREACHABLE: "The goal cannot be followed",
    # The model may have slipped, or have stated faithfully what this kitchen does not allow.
    Cause.INVALID_REQUIREMENTS: "The goal cannot be followed as the model last stated it",
    Cause.NODE_FAILED: "A node failed",
}


class Outcome(StrEnum):
    COMPLETED = "completed"
    FAILED = "failed"
    HALTED = "halted"
    INCONCLUSIVE = "inconclusive"
    CANCELLED = "cancelled"


class SideEffects(str):
    """What the robot left changed. As text, it can be an exception's note."""

    literals: tuple[str, ...]
    clause: str
    """For a person: all but the water and the heat."""
    warning: str
    """For a person: the faucets and knobs to turn off."""

    @staticmethod
    def of(literals: tuple[str, ...] = (), clause: str = "", warning: str = "") -> "SideEffects":
        effects = SideEffects(". ".join(filter(None, (clause, warning))))
        effects.literals, effects.clause, effects.warning = literals, clause, warning
        return effects

    @staticmethod
    def noted_on(error: BaseException) -> "SideEffects":
        notes = getattr(error, "__notes__", ())
        return next((note for note in notes if isinstance(note, SideEffects)), SideEffects.of())


@dataclass(frozen=True)
class Conclusion:
    outcome: Outcome
    cause: Cause
    reason: str
    """One sentence for a person."""
    missing: tuple[str, ...] = ()
    """What the goal requires and was not found."""
    uninspected: tuple[str, ...] = ()
    """The regions in which what is missing could still rest unseen."""
    assumptions: tuple[str, ...] = ()
    """Sentences: what a halt rests on without having seen it."""
    achieved: tuple[str, ...] = ()
    """The goal's literals that the robot believes to hold."""
    side_effects: tuple[str, ...] = ()
    """The literals that the robot made true and the goal did not ask for."""
    in_doubt: tuple[str, ...] = ()
    """The instances that may be, or may hide, what is missing."""

    @staticmethod
    def of_failure(error: RunError) -> "Conclusion":
        """For a model, a device, a node or a disk that has failed, or a goal that no model was asked about."""
        what = _FAILURES.get(error.cause, "The model failed" if isinstance(error, ModelError) else "A device failed")
        said = f"The run was stopped, since {error}" if isinstance(error, StorageError) else f"{what}: {error}"
        return Conclusion(Outcome.FAILED, error.cause, sentence(brief(said, _LONGEST)))

    def owning_up(self, effects: SideEffects) -> "Conclusion":
        """With the side effects in their field and in the reason, which is then one sentence whoever wrote it."""
        reason = sentence(brief(self.reason, _LONGEST), effects.clause, effects.warning)
        return replace(self, reason=reason, side_effects=effects.literals)

    def adding(self, remark: str) -> "Conclusion":
        """With one more clause in the reason. The warning about water and heat stays last."""
        reason, *warning = self.reason.rpartition(f"; {LEFT_ON}") if f"; {LEFT_ON}" in self.reason else (self.reason,)
        return replace(self, reason=sentence(reason, remark, "".join(warning).removeprefix("; ")))
