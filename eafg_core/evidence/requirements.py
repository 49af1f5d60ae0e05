"""A model's requirements: checked before they are frozen, and read as literals once their needs are bound."""

from collections.abc import Sequence
from dataclasses import replace

from eafg_core.domain.predicate import PROVIDERS, Predicate
from eafg_core.errors import InputError
from eafg_core.evidence.bindings import kinds_of
from eafg_core.evidence.plan_validation import route_to
from eafg_core.evidence.vocabulary import Refusal, Vocabulary
from eafg_core.evidence.words import spelt_as, words_of
from eafg_core.reasoning.port import Binding, Need, Requirements
from eafg_core.world.literals import Literal
from eafg_core.world.map import Map


def review(world_map: Map, predicates: Sequence[Predicate], given: Requirements) -> tuple[Requirements, list[str]]:
    """The requirements with their names spelt as the map spells them, and a sentence for each fault."""
    needs = tuple(_with_known_kinds(world_map, need) for need in given.needs)
    names = [need.name for need in needs]
    taken = {*world_map.regions, *world_map.joints, *world_map.fixtures}
    faults = [f"two needs are named {name}" for name in dict.fromkeys(names) if names.count(name) > 1]
    faults += [f"{name} is on the map: list it as a fixture, not as a need" for name in names if name in taken]
    words = Vocabulary(world_map, {need.name: need.kinds[0] if need.kinds else "" for need in needs}, predicates)
    absent = set(lacking_fixtures(world_map, predicates, replace(given, literals=())))
    goals = []
    for text in given.literals:
        goal = words.read(_over_needs(text, needs))
        if not isinstance(goal, Refusal):
            goals.append(goal)
        elif not any(words_of(name) == words_of(arg) for name in absent for arg in _arguments(text)):
            faults.append(f"{text}: {goal.reason.replace('has not been seen', 'is not among the needs')}")
    optional = {need.name for need in needs if need.optional}
    if not faults and not absent and all(optional.intersection(goal.args) for goal in goals):
        faults.append("no literal is required at the end")
    if route_to(words, frozenset(), goals) is None:
        faults.append("the literals cannot all hold at once: give only what holds at the very end")
    return replace(given, needs=needs, literals=tuple(dict.fromkeys(map(str, goals)))), faults


def lacking_fixtures(world_map: Map, predicates: Sequence[Predicate], requirements: Requirements) -> list[str]:
    """The fixtures that are called for, outright or by a literal, and are not on the map by name, type or role."""
    there = {words_of(name) for name in (*world_map.fixtures, *world_map.regions, *world_map.joints)}
    there |= {words_of(fixture.type) for fixture in world_map.fixtures.values()}
    there |= {words_of(region.role) for region in world_map.regions.values()}
    there |= {words_of(joint.role) for joint in world_map.joints.values()}
    words = Vocabulary(world_map, {}, predicates)
    implied = [PROVIDERS.get(words.predicate(Literal.parse(text).predicate).needs) for text in requirements.literals]
    return [name for name in dict.fromkeys([*requirements.fixtures, *implied]) if name and words_of(name) not in there]


def goals_of(requirements: Requirements, bindings: Sequence[Binding], *, optional: bool) -> list[Literal]:
    """The required literals, or the optional ones, over labels. One about a need that is not met is left out."""
    labels = {binding.need: binding.label for binding in bindings}
    extras = {need.name for need in requirements.needs if need.optional}
    unmet = {need.name for need in requirements.needs} - set(labels)
    return [
        Literal(goal.predicate, tuple(labels.get(name, name) for name in goal.args))
        for goal in map(Literal.parse, requirements.literals)
        if bool(extras.intersection(goal.args)) == optional and not unmet.intersection(goal.args)
    ]


def kinds_missing(world_map: Map, requirements: Requirements | None, missing: Sequence[str]) -> tuple[str, ...]:
    """The kinds of the objects that are missing. With no requirements, only a kind's name can tell."""
    if requirements:
        return kinds_of([need for need in requirements.needs if need.name in missing])
    alike = {name: tuple(k for k in world_map.kinds if {*words_of(name)} <= {*words_of(k)}) for name in missing}
    return kinds_of([Need(name, kinds) for name, kinds in alike.items()])


def _with_known_kinds(world_map: Map, need: Need) -> Need:
    for named in (need.kinds, (need.name,)):
        if kinds := [kind for name in named for kind in world_map.kinds if words_of(kind) == words_of(name)]:
            return replace(need, kinds=tuple(dict.fromkeys(kinds)))
    return replace(need, kinds=())


def _over_needs(text: str, needs: Sequence[Need]) -> str:
    """Models often write a need's kind in place of its name. Where only one need is of that kind, that is clear."""
    names, args = [need.name for need in needs], []
    for arg in _arguments(text):
        owners = [need.name for need in needs if arg in need.kinds]
        args.append(owners[0] if spelt_as(arg, names) not in names and len(owners) == 1 else arg)
    return str(Literal(Literal.parse(text).predicate, tuple(args))) if args else text


def _arguments(text: str) -> tuple[str, ...]:
    try:
        return Literal.parse(text).args
    except InputError:
        return ()
