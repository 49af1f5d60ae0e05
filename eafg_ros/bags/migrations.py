"""Migrations: for each older format, a pure function from its event to the next format's, as plain data.

Messages are dictionaries and sequences are lists. A field that is only new needs no line here, if its default is right
for old records.
"""

from collections.abc import Callable

from eafg_ros.conversions.message_builder import Fields


def _from_format_1(event: Fields) -> Fields:
    return event


MIGRATIONS: dict[int, Callable[[Fields], Fields]] = {1: _from_format_1}
"""By the format that each one reads, in rising order."""
