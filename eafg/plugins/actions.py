"""A user's own actions, checked and shared out: words for the loop, skills for the planner, rules for the judge."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from eafg.plugins.loader import Part, blamed_on, build, name_of
from eafg_core.domain.bundled import PREDICATES
from eafg_core.domain.predicate import HANDLING, PROVIDERS, Effects, Predicate, Rule
from eafg_core.errors import InputError, unknown
from eafg_core.evidence.vocabulary import types_of
from eafg_core.world.literals import Literal
from eafg_core.world.map import Map
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import WorldState

if TYPE_CHECKING:
    from eafg.actions import Action, Task, Workspace
    from eafg_tamp.skills.skill import Skill


class ActionPlugins:
    """The planner is slow to import, so it is imported only when there is an action."""

    def __init__(self, parts: Sequence["Part[Action]"], world_map: Map, robot: RobotDescription) -> None:
        if not isinstance(parts, list | tuple):
            raise InputError(f"actions must be a list, such as [{name_of(parts)!r}]")
        self.predicates: tuple[Predicate, ...] = PREDICATES
        self.skills: list[Skill] = []
        self._actions: list[Action] = []
        for part in parts:
            self._add(part, world_map, robot)

    def rules(self) -> list[Rule]:
        """New ones, for one simulation."""
        return [_judging(action) for action in self._actions]

    def _add(self, part: "Part[Action]", world_map: Map, robot: RobotDescription) -> None:
        from eafg.actions import Action
        from eafg_tamp.skills.checking import check_skills
        from eafg_tamp.skills.skill import Skill

        action: Action = build("action", part, Action)
        with blamed_on("action", part):
            predicate = _checked(getattr(action, "predicate", None), self.predicates, world_map)
            if not isinstance(getattr(action, "pddl", None), str):
                raise InputError("its attribute pddl must be the text of its PDDL")

            def tasks(workspace: "Workspace", *args: str) -> Iterator["Task"]:
                yield from action.tasks(workspace, Literal(predicate.name, args))

            goals = {predicate.name: (len(predicate.parameters), tasks)}
            skill = Skill(predicate.name, action.pddl, action.streams, predicate.evidence, goals)
            check_skills([*self.skills, skill], world_map, robot)
            _judging(action)(world_map, WorldState.closed(world_map))
        self.predicates += (predicate,)
        self.skills.append(skill)
        self._actions.append(action)


def _checked(predicate: object, taken: Sequence[Predicate], world_map: Map) -> Predicate:
    if not isinstance(predicate, Predicate):
        raise InputError("its attribute predicate must be an eafg.actions.Predicate")
    if not re.fullmatch(r"[a-z][a-z0-9_]*", predicate.name):
        raise InputError(f"the predicate's name must be a word in lower case, not {predicate.name!r}")
    if any(other.name == predicate.name for other in taken):
        raise InputError(f"there is a predicate {predicate.name} already")
    if not isinstance(predicate.parameters, list | tuple) or not predicate.parameters:
        raise InputError('the predicate\'s parameters must be one type or more, such as ("object",)')
    for name in predicate.parameters:
        if name not in (types := types_of(world_map)):
            raise InputError(f"{unknown('type', name, types)} A scene file adds kinds and their traits.")
    if predicate.needs and predicate.needs not in PROVIDERS:
        raise InputError(unknown("need", predicate.needs, PROVIDERS))
    if not isinstance(effects := predicate.effects or HANDLING, Effects):
        raise InputError("the predicate's effects must be an eafg.actions.Effects")
    count = len(predicate.parameters)
    for positions in (effects.moves, effects.opens, effects.uncovers):
        if not isinstance(positions, tuple) or not all(index in range(-count, count) for index in positions):
            raise InputError(
                f"its effects name arguments by position, such as (0,), up to {count - 1}: not {positions}"
            )
    if effects.opposite or effects.passive or not effects.lasts:
        raise InputError("only the judge knows an action's rule, so its effects cannot set opposite, passive or lasts")
    return replace(predicate, parameters=tuple(predicate.parameters))


def _judging(action: "Action") -> Rule:
    """The action's rule, which may find only the action's own facts."""
    rule, predicate = action.rule(), action.predicate

    def found(world_map: Map, world: WorldState) -> list[Literal]:
        facts = list(rule(world_map, world) or ())
        for fact in facts:
            if not isinstance(fact, Literal) or fact.predicate != predicate.name or not isinstance(fact.args, tuple):
                raise TypeError(f"a rule must give Literal({predicate.name!r}, (...)), not {fact!r:.80}")
        return facts

    return found
