"""The facts that follow from geometry by the predicates' rules: the judge's on the truth, the robot's on its belief."""

from collections.abc import Sequence
from dataclasses import replace

from eafg_core.domain.bundled import BUNDLED
from eafg_core.domain.filled import spilt
from eafg_core.domain.predicate import HANDLING, Rule
from eafg_core.world.literals import Literal
from eafg_core.world.map import Map
from eafg_core.world.state import WorldState

_LASTING = tuple(each.rule() for each in BUNDLED if (each.predicate.effects or HANDLING).lasts)
_PRESENT = tuple(each.rule() for each in BUNDLED if not (each.predicate.effects or HANDLING).lasts)


def facts(world_map: Map, state: WorldState) -> frozenset[Literal]:
    """All that is true in a state, but for `inspected`, which takes a camera."""
    return frozenset(state.marks).union(*(rule(world_map, state) for rule in _PRESENT))


def with_effects(world_map: Map, state: WorldState, rules: Sequence[Rule] = _LASTING) -> WorldState:
    """The state with the lasting effects of this instant marked, and spilt water unmarked."""
    marks = (state.marks - spilt(state)).union(*(rule(world_map, state) for rule in rules))
    return state if marks == state.marks else replace(state, marks=marks)
