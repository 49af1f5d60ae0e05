"""What scoring needs to know of a run: the fields of a result that it reads."""

from typing import Any

import pydantic

from eafg.result import Tokens
from eafg_core.causes import Cause
from eafg_core.migrations import FORMAT, upgrade_result
from eafg_core.reasoning.port import Attempt
from eafg_core.world.views import Score


class Truth(pydantic.BaseModel, frozen=True):
    facts: tuple[str, ...]
    collisions: int | None = None
    identities: tuple[str, ...] = ()

    def name_of(self, name: str) -> str:
        """The scene's name for what the robot calls so."""
        return next(
            (each.removeprefix(start) for each in self.identities if each.startswith(start := f"{name} is ")), name
        )


class Instance(pydantic.BaseModel, frozen=True):
    label: str
    names: tuple[Score, ...] = ()
    meets: tuple[str, ...] = ()

    @property
    def taken_for(self) -> tuple[str, ...]:
        """The needs that it was bound to, and its likeliest name."""
        return (*self.meets, *(score.name for score in self.names[:1]))


class RunResult(pydantic.BaseModel, frozen=True):
    format: int = pydantic.Field(FORMAT, le=FORMAT)
    outcome: str
    """One of a result's, or `crashed` for a run that left none."""
    cause: Cause
    reason: str
    uninspected: tuple[str, ...] = ()
    verdicts: tuple[str, ...] = ()
    subgoals: tuple[Attempt, ...] = ()
    instances: tuple[Instance, ...] = ()
    truth: Truth | None = None
    seconds: dict[str, float] = {}
    """Empty for a run that left no result."""
    tokens: Tokens = Tokens()
    unstored: tuple[str, ...] = ()

    @pydantic.model_validator(mode="before")
    @classmethod
    def _upgraded(cls, stored: Any) -> Any:
        try:
            return upgrade_result(stored)
        except (KeyError, TypeError, AttributeError) as error:
            raise ValueError(f"it is no result: {error!r}") from error

    @property
    def crashed(self) -> bool:
        return self.cause is Cause.INTERNAL_ERROR

    @property
    def outage(self) -> bool:
        return self.cause is Cause.MODEL_UNAVAILABLE

    @property
    def lost(self) -> bool:
        """Whether the machine failed to store it, which says nothing about the robot."""
        return self.cause is Cause.DISK_FULL or bool(self.unstored)

    @property
    def counts(self) -> bool:
        """Whether it goes into the rates. Any other run is tried again."""
        return not self.outage and not self.lost and self.outcome != "cancelled"

    @property
    def token_total(self) -> int:
        return self.tokens.input + self.tokens.output


def crash(text: str) -> RunResult:
    reason = text.strip().rpartition("\n")[2]
    return RunResult(format=FORMAT, outcome="crashed", cause=Cause.INTERNAL_ERROR, reason=reason)
