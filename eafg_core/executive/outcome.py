"""How an episode ends."""

from dataclasses import dataclass, replace
from enum import StrEnum

from eafg_core.causes import Cause
from eafg_core.errors import ModelError, RunError, StorageError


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

    @staticmethod
    def of_failure(error: RunError) -> "Conclusion":
        """For a model or a device that has failed."""
        if isinstance(error, StorageError):
            return Conclusion(Outcome.FAILED, error.cause, f"The run was stopped, since {error}")
        culprit = "The model" if isinstance(error, ModelError) else "A device"
        return Conclusion(Outcome.FAILED, error.cause, f"{culprit} failed: {error}")

    def owning_up(self, effects: SideEffects) -> "Conclusion":
        """With the side effects in their field and in the reason."""
        reason = self.reason
        if effects.clause:
            reason = f"{reason.rstrip('.')}; {effects.clause}."
        if effects.warning:
            reason = f"{reason.rstrip('.')}. {effects.warning}"
        return replace(self, reason=reason, side_effects=effects.literals)
