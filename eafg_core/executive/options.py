"""The choices that make one run of the method differ from another."""

from dataclasses import dataclass

from eafg_core.domain.bundled import PREDICATES
from eafg_core.domain.predicate import Predicate
from eafg_core.executive.loop_options import LoopOptions


@dataclass(frozen=True, kw_only=True)
class Options(LoopOptions):
    """The user's options, with no switch left unset, and what follows from the gate and the actions."""

    audit: bool = True
    """Whether the loop freezes requirements and checks the task's subgoals."""
    open_vocabulary: bool = False
    """Whether a segmenter names things of no known kind, so that any listed word may be asked for."""
    all_described: bool = True
    """The user's word that the map's kinds are all that there are."""
    predicates: tuple[Predicate, ...] = PREDICATES

    def __post_init__(self) -> None:
        super().__post_init__()
        vars(self).update(self.in_effect(self.audit))
