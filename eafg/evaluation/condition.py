"""A point on a suite's axes, the seed aside."""

from dataclasses import dataclass

DEFAULT = "default"
"""The name of the options of a suite that has none."""


@dataclass(frozen=True)
class Condition:
    """One row of the table, by the name of each axis's entry."""

    scenario: str
    gate: str
    model: str
    options: str = DEFAULT
