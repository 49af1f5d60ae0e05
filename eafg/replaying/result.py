"""The result of a replay, and the result in a record."""

from dataclasses import dataclass

import pydantic

from eafg.result import Result, Tally
from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.errors import InputError
from eafg_core.executive.outcome import Conclusion, Outcome
from eafg_core.migrations import upgrade_result
from eafg_core.reasoning.port import Verdict
from eafg_ros.bags import Record

CUT_SHORT = Conclusion(Outcome.FAILED, Cause.INTERRUPTED, "The record ends before the run did.")


@dataclass(frozen=True)
class Compared:
    """One recorded round."""

    round: int
    recorded: Verdict
    replayed: Verdict | None
    """None when the replay did not get there."""
    unrecorded: tuple[str, ...] = ()
    """The looks that the replay wants, and that the robot never took."""


@dataclass(frozen=True, kw_only=True)
class Replay(Result):
    """The fields of `Result` are the replay's, but `truth` and `folder` are the recorded run's."""

    agrees: bool
    """Whether every recorded verdict was given again."""
    comparison: tuple[Compared, ...]
    recorded_outcome: Outcome | None
    """None for a run that was cut short."""

    @property
    def exit_code(self) -> int:
        return 130 if self.outcome is Outcome.CANCELLED else 0 if self.agrees else 1

    def summary(self) -> list[str]:
        same = sum(each.replayed is each.recorded for each in self.comparison)
        return [
            f"{self.outcome}: {self.reason}",
            f"recorded outcome: {self.recorded_outcome or 'none, since the run was cut short'}",
            f"verdicts that agree with the record: {same} of {len(self.comparison)}",
        ]


def result_of(record: Record) -> Result:
    """The run's result. If the record ends before it, it is added up from the events, and has no truth."""
    if record.result is not None:
        try:
            return pydantic.TypeAdapter(Result).validate_python(upgrade_result(record.result))
        except pydantic.ValidationError as error:
            raise InputError(f"the bag {record.path} is damaged: its result cannot be read: {error}") from error
    tally, conclusion = Tally(), CUT_SHORT
    for event in record.events(images=False):
        tally(event)
        if isinstance(event, events.Ended):
            conclusion = event.conclusion
    return tally.result(record.goal, conclusion, None, record.settings, record.folder)
