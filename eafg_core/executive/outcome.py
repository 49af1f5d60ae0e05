"""How an episode ends."""

from dataclasses import dataclass, replace
from enum import StrEnum

from eafg_core.causes import Cause
from eafg_core.errors import ModelError, RunError
from eafg_core.execution.switches import LeftOn


class Outcome(StrEnum):
    COMPLETED = "completed"
    FAILED = "failed"
    HALTED = "halted"
    INCONCLUSIVE = "inconclusive"
    CANCELLED = "cancelled"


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
    left_on: tuple[str, ...] = ()
    """The faucets and knobs that a person must turn off."""
    assumptions: tuple[str, ...] = ()
    """Sentences: what a halt rests on without having seen it."""

    @staticmethod
    def of_failure(error: RunError) -> "Conclusion":
        """For a model or a device that has failed."""
        culprit = "The model" if isinstance(error, ModelError) else "A device"
        return Conclusion(Outcome.FAILED, error.cause, f"{culprit} failed: {error}")

    def warned(self, warning: LeftOn | None) -> "Conclusion":
        """With a warning, if there is one, after the reason."""
        if warning is None:
            return self
        return replace(self, reason=f"{self.reason.rstrip('.')}. {warning}", left_on=warning.switches)
