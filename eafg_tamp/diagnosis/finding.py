"""What a diagnosis finds."""

from dataclasses import dataclass

from eafg_core.causes import Cause


@dataclass(frozen=True)
class Finding:
    cause: Cause
    subject: str
    says: str
    """The rest of a clause about the subject: `is too high for the arm`."""
    blockers: tuple[str, ...] = ()

    def __str__(self) -> str:
        return f"{self.subject} {self.says}"
