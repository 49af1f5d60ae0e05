"""A model's requirements: checked before they are frozen, and read as literals once their needs are bound."""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace

from eafg_core.domain.predicate import PROVIDERS, Predicate
from eafg_core.errors import InputError
from eafg_core.evidence.bindings import kinds_of, labels_of
from eafg_core.evidence.household import least_size, may_shrink
from eafg_core.evidence.instances import phrases_of
from eafg_core.evidence.lexicon import lexicon, sense_of
from eafg_core.evidence.plan_validation import route_to
from eafg_core.evidence.vocabulary import Refusal, Vocabulary
from eafg_core.evidence.words import spelt_as, words_of
from eafg_core.reasoning.port import Binding, Need, Requirements
from eafg_core.world.literals import Literal
from eafg_core.world.map import Map

ANY_SIZE = (0.03, 0.03, 0.002)
"""For a need whose size nothing tells. It is too thin for depth to rule out."""
_MOST_TRUSTED = (0.15, 0.08, 0.05)
"""Of a size that a model alone gives, since too great a one would make for a false halt."""
_STOUT = 0.03


def review(world_map: Map, predicates: Sequence[Predicate], given: Requirements) -> tuple[Requirements, list[str]]:
    """The requirements with their names spelt as the map spells them, and a sentence for each fault."""
    needs = tuple(_with_known_kinds(world_map, need) for need in given.needs)
    unwanted = tuple(_with_known_kinds(world_map, need) for need in given.unwanted)
    names = [need.name for need in needs + unwanted]
    taken = {*world_map.regions, *world_map.joints, *world_map.fixtures}
    faults = [f"two needs are named {name}" for name in dict.fromkeys(names) if names.count(name) > 1]
    faults += [f"{name} is on the map: list it as a fixture, not as a need" for name in names if name in taken]
    faults += [fault for need in needs + unwanted for fault in _faults_of(world_map, need)]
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
    given = replace(given, needs=needs, literals=tuple(dict.fromkeys(map(str, goals))), unwanted=unwanted)
    given, wrong = _with_prohibitions_read(words, given)
    faults += wrong
    if not faults and not absent and not given.forbidden and all(optional.intersection(goal.args) for goal in goals):
        faults.append("no literal is required at the end")
    if route_to(words, frozenset(), goals) is None:
        faults.append("the literals cannot all hold at once: give only what holds at the very end")
    return given, faults


def with_least_sizes(requirements: Requirements, *, complete: bool, by_looks: bool) -> Requirements:
    """With the size that each need is searched for by: the least of the list's and the model's.

    The map's kinds are `complete` if nothing of another kind is there. `by_looks` is for a robot that can name such.
    """

    def sized(need: Need) -> Need:
        ordinary = phrases_of(need) and not may_shrink(need.which)
        of_list = least_size(phrases_of(need)[0]) if ordinary and (need.least_size or not complete) else None
        sizes = [sorted(size, reverse=True) for size in (need.least_size, of_list) if size]
        size = tuple(map(min, zip(*sizes, of_list or _MOST_TRUSTED, strict=True))) if sizes else ()
        if need.kinds:
            # For a slender thing, the user's own shape is worth more than the list's least.
            return replace(need, least_size=size if by_looks and size and min(size) >= _STOUT else ())
        return replace(need, least_size=size or (() if complete else ANY_SIZE))

    needs, unwanted = (tuple(map(sized, each)) for each in (requirements.needs, requirements.unwanted))
    return replace(requirements, needs=needs, unwanted=unwanted)


def lacking_fixtures(world_map: Map, predicates: Sequence[Predicate], requirements: Requirements) -> list[str]:
    """The fixtures that are called for, outright or by a literal, and are not on the map by name, type or role."""
    there = {words_of(name) for name in (*world_map.fixtures, *world_map.regions, *world_map.joints)}
    there |= {words_of(fixture.type) for fixture in world_map.fixtures.values()}
    there |= {words_of(region.role) for region in world_map.regions.values()}
    there |= {words_of(joint.role) for joint in world_map.joints.values()}
    words = Vocabulary(world_map, {}, predicates)
    implied = [PROVIDERS.get(words.predicate(Literal.parse(text).predicate).needs) for text in requirements.literals]
    return [name for name in dict.fromkeys([*requirements.fixtures, *implied]) if name and words_of(name) not in there]


def goals_of(requirements: Requirements, bindings: Sequence[Binding], *, optional: bool | None) -> list[Literal]:
    """The required literals, the optional ones, or with None both, over labels: one for each object of a need."""
    labels = {need.name: labels_of(need.name, bindings) for need in requirements.needs}
    extras = {need.name for need in requirements.needs if need.optional}
    return [
        Literal(goal.predicate, args)
        for goal in map(Literal.parse, requirements.literals)
        if optional in (None, bool(extras.intersection(goal.args)))
        for args in itertools.product(*(labels.get(name, [name]) for name in goal.args))
    ]


def kinds_missing(world_map: Map, requirements: Requirements | None, missing: Sequence[str]) -> tuple[str, ...]:
    """The kinds of the objects that are missing. With no requirements, only a kind's name can tell."""
    if requirements:
        return kinds_of([need for need in requirements.needs if need.name in missing])
    alike = {name: tuple(k for k in world_map.kinds if {*words_of(name)} <= {*words_of(k)}) for name in missing}
    return kinds_of([Need(name, kinds) for name, kinds in alike.items()])


def _faults_of(world_map: Map, need: Need) -> list[str]:
    places = {*world_map.regions, *world_map.fixtures, *(name for name, kind in world_map.kinds.items() if kind.cavity)}
    places |= {name for name in need.at if lexicon().is_a(sense_of(name).thing, "container")}
    faults = [f"the count of {need.name} must be at least 1"] if need.count < 1 else []
    if need.least_size and (len(need.least_size) != 3 or not all(0 < each < math.inf for each in need.least_size)):
        faults.append(f"the least size of {need.name} must be three lengths over 0, or an empty list")
    return faults + [
        f"{need.name} is at {name}, which is no place or container" for name in need.at if name not in places
    ]


def _with_prohibitions_read(words: Vocabulary, given: Requirements) -> tuple[Requirements, list[str]]:
    """The requirements with their forbidden literals spelt as the others are, and a sentence for each fault."""
    # An unwanted thing may be of several kinds, so it passes for any type of object.
    words = replace(words, objects={**words.objects, **{need.name: "" for need in given.unwanted}})
    read = {text: words.read(_over_needs(text, given.needs + given.unwanted)) for text in given.forbidden}
    goals = [goal for goal in read.values() if not isinstance(goal, Refusal)]
    faults = [
        f"{text}: {goal.reason.replace('has not been seen', 'is not among the needs or the unwanted things')}"
        for text, goal in read.items()
        if isinstance(goal, Refusal)
    ]
    faults += [f"{goal} is both required and forbidden" for goal in goals if str(goal) in given.literals]
    faults += [f"{goal} cannot be forbidden: it is no state" for goal in goals if goal.predicate == "inspected"]
    if not faults:
        idle = [need.name for need in given.unwanted if not any(need.name in goal.args for goal in goals)]
        faults += [f"{name} is unwanted, and no forbidden literal says where" for name in idle]
    return replace(given, forbidden=tuple(dict.fromkeys(map(str, goals)))), faults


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
