"""A log of the samplers' failures, to explain why planning failed and to find the obstacles to remove."""

from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from numpy.random import Generator

from eafg_core.world.literals import Literal
from eafg_tamp.manipulation.cartesian import IkPath, Primitive
from eafg_tamp.manipulation.values import Carry, Layout, Stance

_OFTEN = 24


@dataclass(frozen=True, order=True)
class Blocker:
    """Something that could be got out of the way: an object, a door, or the unseen part of a region."""

    name: str
    unseen: bool = False

    def __str__(self) -> str:
        return f"the unseen part of {self.name}" if self.unseen else self.name


class Drive(NamedTuple):
    carry: Carry
    start: Stance
    goal: Stance
    layout: Layout


@dataclass
class Tally:
    """The sampling statistics of one action at one stage of its planning."""

    action: Literal
    succeeded: bool = False
    near_misses: Counter[tuple[Blocker, ...]] = field(default_factory=Counter)
    """How many samples collided with each set of blockers and with nothing else."""
    blocked_paths: dict[tuple[Blocker, ...], IkPath] = field(default_factory=dict)
    """One such sample for each set, where it was a whole IK solution."""
    draws: list[Callable[[Generator], Primitive | None]] = field(default_factory=list)
    """The samplers of the primitives that were tried. They and what follows are kept for a diagnosis."""
    failed_iks: list[tuple[IkPath, Layout]] = field(default_factory=list)
    failed_drives: list[Drive] = field(default_factory=list)
    arrivals: int = 0
    """How many drives did have a path."""
    short: float | None = None
    """After a whole-body search that ran to its end: how many metres the furniture kept the hand from its target."""

    def note(self, blockers: Iterable[Blocker], path: IkPath | None = None) -> None:
        self.near_misses[key := tuple(sorted(blockers))] += 1
        if path:
            self.blocked_paths.setdefault(key, path)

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

    def successes(self, stage: str) -> list[Tally]:
        return [tally for (of, _), tally in self._tallies.items() if of == stage and tally.succeeded]

    def wants_a_look(self) -> bool:
        """Whether some action keeps failing for no other reason than unseen cells."""
        return any(
            count >= _OFTEN and all(blocker.unseen for blocker in blockers)
            for tally in self.failures()
            for blockers, count in tally.near_misses.items()
        )
