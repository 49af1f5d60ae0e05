"""A log of the samplers' failures, to explain why planning failed and to find the obstacles to remove."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field

from eafg_core.world.literals import Literal

_OFTEN = 24


@dataclass(frozen=True, order=True)
class Blocker:
    """Something that could be got out of the way: an object, a door, or the unseen part of a region."""

    name: str
    unseen: bool = False

    def __str__(self) -> str:
        return f"the unseen part of {self.name}" if self.unseen else self.name


@dataclass
class Tally:
    """The sampling statistics of one action at one stage of its planning."""

    action: Literal
    succeeded: bool = False
    near_misses: Counter[tuple[Blocker, ...]] = field(default_factory=Counter)
    """How many samples collided with each set of blockers and with nothing else."""

    def note(self, blockers: Iterable[Blocker]) -> None:
        self.near_misses[tuple(sorted(blockers))] += 1

    def remedies(self) -> list[tuple[Blocker, ...]]:
        """The sets of blockers, the easiest to be rid of first: a look is easier than a move."""

        def effort(blockers: tuple[Blocker, ...]) -> tuple[int, int]:
            return sum(1 if blocker.unseen else 2 for blocker in blockers), -self.near_misses[blockers]

        return sorted(self.near_misses, key=effort)


class SamplingLog:
    def __init__(self) -> None:
        self._tallies: dict[tuple[str, Literal], Tally] = {}

    def tally(self, stage: str, action: Literal) -> Tally:
        return self._tallies.setdefault((stage, action), Tally(action))

    def failures(self) -> list[Tally]:
        """What was tried and never succeeded, in the order first tried."""
        return [tally for tally in self._tallies.values() if not tally.succeeded]

    def wants_a_look(self) -> bool:
        """Whether some action keeps failing for no other reason than unseen cells."""
        return any(
            count >= _OFTEN and all(blocker.unseen for blocker in blockers)
            for tally in self.failures()
            for blockers, count in tally.near_misses.items()
        )
