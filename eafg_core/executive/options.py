"""The choices that make one run of the method differ from another."""

from dataclasses import dataclass

from eafg_core.domain.bundled import PREDICATES
from eafg_core.domain.predicate import Predicate
from eafg_core.errors import InputError

MOST_ROUNDS = 100


@dataclass(frozen=True)
class Options:
    seed: int = 0
    audit: bool = True
    """Whether the loop freezes requirements and checks the task's subgoals."""
    rounds: int = 5
    """How many rounds of evidence the model gets."""
    mosaic: bool = True
    """Whether the model is shown all of a round's images, or only the last."""
    findings: bool = True
    """Whether its findings are retained from one round to the next."""
    labels: bool = True
    """Whether names and boxes are drawn on its images."""
    predicates: tuple[Predicate, ...] = PREDICATES
    recovery: bool | None = None
    """Whether it retries after a slip or a stall, and shuts a door that is in the way. None is as `audit`."""
    tidying: bool | None = None
    """Whether it puts back what it lifted, shuts doors and turns the water off. None is as `audit`."""

    def __post_init__(self) -> None:
        for name in ("recovery", "tidying"):
            if getattr(self, name) is None:
                object.__setattr__(self, name, self.audit)
        if not isinstance(self.seed, int) or not 0 <= self.seed < 2**63:
            raise InputError(f"the seed must be a whole number from 0 to 2**63 - 1, not {self.seed!r}")
        if not isinstance(self.rounds, int) or not 1 <= self.rounds <= MOST_ROUNDS:
            raise InputError(f"rounds must be a whole number from 1 to {MOST_ROUNDS}, not {self.rounds!r}")
