"""One line of the doctor's report."""

from dataclasses import dataclass
from enum import StrEnum


class State(StrEnum):
    OK = "ok"
    MISSING = "missing"
    """An optional part is not there. It leaves the exit status at 0."""
    FAILED = "FAILED"


@dataclass(frozen=True)
class Finding:
    subject: str
    state: State
    detail: str
    remedy: str = ""
