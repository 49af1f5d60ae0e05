"""What scoring needs to know of a run: the fields of a result of format 1 that it reads."""

import re
from typing import Literal

import pydantic

_OUTAGE = re.compile(
    r"The model failed: \S+ at \S+: (no reply came|the connection failed|the answer is not in the API's format"
    r"|the server answered HTTP (40[1-589]|429|5\d\d|.* to a valid key that may use this model))"
)
"""The model never answered. A refusal, a garbled reply or a request that it cannot take is its own failure."""


class _Part(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(frozen=True)


class Subgoal(_Part):
    phase: str
    subgoal: str
    status: str


class Truth(_Part):
    facts: tuple[str, ...]
    collisions: int | None = None


class Tokens(_Part):
    input: int = 0
    output: int = 0


class RunResult(_Part):
    format: Literal[1] = 1
    outcome: str
    """One of a result's, or `crashed`."""
    reason: str
    uninspected: tuple[str, ...] = ()
    verdicts: tuple[str, ...] = ()
    subgoals: tuple[Subgoal, ...] = ()
    truth: Truth | None = None
    seconds: dict[str, float] = {}
    """Empty for a run that left no result."""
    tokens: Tokens = Tokens()

    @property
    def crashed(self) -> bool:
        return self.outcome == "crashed" or (self.outcome == "failed" and self.reason.startswith("The run broke"))

    @property
    def outage(self) -> bool:
        return self.outcome == "failed" and _OUTAGE.match(self.reason) is not None

    @property
    def counts(self) -> bool:
        """Whether it goes into the rates. Any other run is tried again."""
        return not self.outage and self.outcome != "cancelled"

    @property
    def token_total(self) -> int:
        return self.tokens.input + self.tokens.output


def crash(reason: str) -> RunResult:
    return RunResult(outcome="crashed", reason=reason)
