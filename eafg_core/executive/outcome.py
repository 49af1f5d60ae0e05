"""How an episode ends."""

from dataclasses import dataclass, replace
from enum import StrEnum


class Outcome(StrEnum):
    COMPLETED = "completed"
    FAILED = "failed"
    HALTED = "halted"
    INCONCLUSIVE = "inconclusive"
    CANCELLED = "cancelled"


@dataclass(frozen=True)
class Conclusion:
    outcome: Outcome
    reason: str
    """One sentence for a person."""
    missing: tuple[str, ...] = ()
    """What the goal requires and was not found."""
    uninspected: tuple[str, ...] = ()
    """The regions in which what is missing could still rest unseen."""

    def warned(self, warning: str) -> "Conclusion":
        """With a warning, if there is one, after the reason."""
        return replace(self, reason=f"{self.reason.rstrip('.')}. {warning}") if warning else self
