"""Migrations: for each older format, a pure function from its event to the next format's, as plain data.

Messages are dictionaries and sequences are lists. A field that is only new needs no line here, if its default is right
for old records.
"""

from collections.abc import Callable

from eafg_core.migrations import attempt_from_1, conclusion_from_1
from eafg_ros.conversions.message_builder import Fields


def _from_format_1(event: Fields) -> Fields:
    """Attempts and conclusions get their causes. A result gets its own when it is read, as a file's does."""
    return event | {
        "attempt": [_attempt(each) for each in event["attempt"]],
        "conclusion": [conclusion_from_1(each) for each in event["conclusion"]],
        "situation": [each | {"evidence": _evidence(each["evidence"])} for each in event["situation"]],
    }


def _evidence(evidence: Fields) -> Fields:
    return evidence | {"history": [_attempt(each) for each in evidence["history"]]}


def _attempt(attempt: Fields) -> Fields:
    return attempt | {"cause": attempt_from_1(attempt)["cause"] or ""}


MIGRATIONS: dict[int, Callable[[Fields], Fields]] = {1: _from_format_1}
"""By the format that each one reads, in rising order."""
