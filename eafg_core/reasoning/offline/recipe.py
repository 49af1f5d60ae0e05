"""What a goal calls for."""

from dataclasses import dataclass

from eafg_core.reasoning.offline.sentence import NotUnderstood
from eafg_core.reasoning.port import Need, Requirements
from eafg_core.world.literals import Literal


@dataclass(frozen=True)
class Part:
    """A thing that a goal names."""

    need: Need
    thing: str = ""
    """What it is in the lexicon, if anything."""
    seasoning: bool = False
    """Whether it is sprinkled, and not put in."""
    hollow: bool = False
    lid: bool = False
    doubt: NotUnderstood | None = None
    """Why its words are refused, unless they are the name of an object."""

    @property
    def name(self) -> str:
        return self.need.name


@dataclass(frozen=True)
class Recipe:
    parts: tuple[Part, ...]
    steps: tuple[Literal, ...]
    """In order, over the names of the parts and of the map."""
    absent: tuple[str, ...] = ()
    """The places that the goal names and the map does not have."""
    unwanted: tuple[Part, ...] = ()
    forbidden: tuple[Literal, ...] = ()

    @property
    def requirements(self) -> Requirements:
        return Requirements(
            tuple(part.need for part in self.parts),
            tuple(dict.fromkeys(map(str, self.steps))),
            tuple(dict.fromkeys(self.absent)),
            tuple(map(str, self.forbidden)),
            tuple(part.need for part in self.unwanted),
        )
