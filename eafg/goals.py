"""What can be found wrong with a goal before anything moves."""

from collections.abc import Collection, Sequence

from eafg_core.domain.predicate import Predicate
from eafg_core.errors import InputError
from eafg_core.evidence.layout import layout_of, traits_of
from eafg_core.evidence.requirements import review
from eafg_core.reasoning.offline import OfflineReasoner
from eafg_core.reasoning.port import Reasoner, RequirementsRequest
from eafg_core.world.map import Map

LONGEST_GOAL = 2000


def checked_goal(goal: str) -> str:
    if not isinstance(goal, str) or not any(character.isalnum() for character in goal):
        raise InputError('the goal is empty: say in words what the robot should do, such as "make chicken soup"')
    if len(goal) > LONGEST_GOAL:
        raise InputError(f"the goal has {len(goal)} characters, and at most {LONGEST_GOAL} are allowed")
    if any("\ud800" <= character <= "\udfff" for character in goal):
        raise InputError("the goal is not valid text: check the terminal's encoding")
    return " ".join(goal.split())


def check_understood(
    reasoner: Reasoner,
    goal: str,
    world_map: Map,
    predicates: Sequence[Predicate],
    names: Collection[str] | None,
    *,
    open_vocabulary: bool = False,
) -> None:
    """Only the offline reasoner can be asked at no cost.

    `names` are those that the scene's file gives its objects. They only tell a name from a misspelling here: nothing
    of them reaches the run. With None, any word passes for a name.
    """
    if not isinstance(reasoner, OfflineReasoner):
        return
    layout, traits = layout_of(world_map), traits_of(world_map)
    reasoner.check_goal(goal, layout, traits, names, open_vocabulary=open_vocabulary)
    request = RequirementsRequest(goal, layout, tuple(predicates), tuple(world_map.kinds), (), traits, open_vocabulary)
    if faults := review(world_map, predicates, OfflineReasoner.requirements(reasoner, request).requirements)[1]:
        hint = ". A predicate of your own comes with --action" if "there is no predicate" in faults[0] else ""
        what = f"{reasoner.cookbook}: the recipe for {goal!r}" if reasoner.cookbook else f"the goal {goal!r}"
        raise InputError(f"{what} cannot be followed: {faults[0]}{hint}")
