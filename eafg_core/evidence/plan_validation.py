"""Symbolic plan validation: a list of subgoals is played through on the predicates' effects before any runs."""

from collections.abc import Collection, Sequence
from typing import TypeAlias

from eafg_core.domain.predicate import HANDLING, Effects
from eafg_core.evidence.vocabulary import Vocabulary
from eafg_core.world.literals import Literal, literal
from eafg_core.world.map import Region

Facts: TypeAlias = frozenset[Literal]


def simulate(words: Vocabulary, start: Facts, subgoals: Sequence[Literal]) -> Facts:
    """The facts that are sure to hold after the subgoals."""
    now = start
    for subgoal in subgoals:
        if subgoal not in now:
            now = _consequences(words, now - _undone(words, now, subgoal) | _implied(words, subgoal))
    return now


def faults_in(
    words: Vocabulary,
    start: Facts,
    subgoals: Sequence[Literal],
    wanted: Sequence[Literal],
    allowed: Sequence[Literal] = (),
    forbidden: Sequence[Literal] = (),
) -> list[str]:
    """Why the subgoals would not end with all that is wanted and nothing amiss, a sentence for each fault."""
    end = simulate(words, start, subgoals)
    faults = [
        f"{goal} is undone by a later subgoal" if goal in subgoals or goal in start else left_out(goal)
        for goal in wanted
        if goal not in end
    ]
    faults += [f"{goal} is forbidden, and would hold at the end" for goal in forbidden if goal in end]
    for region in words.map.regions.values():
        running = literal("turned_on", region.control)
        if running not in end or running in wanted:
            continue
        if region.provides == "water":
            faults.append(f"{region.control} is left running")
        elif running not in start and not _containers_on(words, end, region.name):
            faults.append(f"{region.control} is the knob of {region.name}, and no container stands there")
    for subgoal in dict.fromkeys(subgoals):
        adds = _effects(words, subgoal).adds and subgoal.args[-1] in words.objects
        if adds and subgoal not in (*start, *wanted, *allowed):
            faults.append(f"{subgoal} adds something that the requirements do not call for")
    return faults


def left_out(goal: Literal) -> str:
    return f"{goal} is left out"


def route_to(words: Vocabulary, start: Facts, wanted: Collection[Literal]) -> list[Literal] | None:
    """Subgoals after which all that is wanted holds at once, or None if the literals contradict each other."""
    goals = sorted(wanted, key=lambda goal: _effects(words, goal).stage)
    faucets = [region.control for region in words.map.regions.values() if region.provides == "water"]
    goals += [literal("turned_off", name) for name in faucets if literal("turned_on", name) in start - set(wanted)]
    route: list[Literal] = []
    # A later step may undo an earlier one, as filling moves the container, so a goal may need a second turn.
    for goal in goals * 3:
        if goal not in simulate(words, start, route):
            route.append(goal)
    if not simulate(words, start, route) >= set(goals):
        return None
    last_turns = [goal for index, goal in enumerate(route) if goal not in route[index + 1 :]]
    return last_turns if simulate(words, start, last_turns) >= set(goals) else route


def _undone(words: Vocabulary, now: Facts, subgoal: Literal) -> set[Literal]:
    """What the subgoal ends, along with what the planner changes by itself on the way to it."""
    effects, args = _effects(words, subgoal), subgoal.args
    gone = {fact for fact in now if fact.predicate == "holding" and effects.frees_hand}
    gone.add(Literal(effects.opposite, args))
    gone.update(*(_shut(words, now, args[index]) for index in effects.opens))
    bare = {args[index] for index in effects.uncovers} & set(words.objects)
    gone |= {fact for fact in now if fact.predicate == "on" and fact.args[1] in bare}
    providers = _providers(words, subgoal)
    # What is to go on in a place, such as heating, is done where the container already stands.
    under = [] if effects.lasts else [each for each in providers if literal("on", args[0], each.name) in now][:1]
    moved = set() if under else {args[index] for index in effects.moves}
    left = {fact for fact in now if fact.args[0] in moved and not _effects(words, fact).lasts}
    gone |= left.union(*(_shut(words, now, fact.args[-1]) for fact in left))
    gone |= {literal("turned_on" if effects.lasts else "turned_off", each.control) for each in under or providers}
    if subgoal.predicate == "turned_off":
        gone |= {fact for fact in now if _ends_with(words, now, fact, args[0])}
    return gone


def _ends_with(words: Vocabulary, now: Facts, fact: Literal, switch: str) -> bool:
    """Whether a fact may rest on that switch being on."""
    providers = _providers(words, fact)
    elsewhere = any(literal("on", fact.args[0], each.name) in now for each in providers if each.control != switch)
    return not (_effects(words, fact).lasts or elsewhere) and any(each.control == switch for each in providers)


def _implied(words: Vocabulary, subgoal: Literal) -> set[Literal]:
    effects, found = _effects(words, subgoal), {subgoal}
    if effects.places and (region := words.map.regions.get(subgoal.args[-1])):
        found.add(literal("on", subgoal.args[0], region.name))
        found.update(literal("in", subgoal.args[0], space) for space in region.spaces)
    if effects.lasts and effects.passive:
        found.update(literal("turned_off", each.control) for each in _providers(words, subgoal))
    return found


def _consequences(words: Vocabulary, now: Facts) -> Facts:
    """Water and heat reach the containers that stand where a switch is on."""
    covered = {fact.args[1] for fact in now if fact.predicate == "on"}
    for region in (each for each in words.map.regions.values() if literal("turned_on", each.control) in now):
        for predicate in (words.predicate(each.name) for each in words.predicates):
            if predicate.needs == region.provides and (effects := predicate.effects) and effects.passive:
                there = set(_containers_on(words, now, region.name)) - (covered if effects.uncovers else set())
                now |= {literal(predicate.name, name) for name in there}
    return now


def _effects(words: Vocabulary, fact: Literal) -> Effects:
    return words.predicate(fact.predicate).effects or HANDLING


def _providers(words: Vocabulary, fact: Literal) -> list[Region]:
    needs = words.predicate(fact.predicate).needs
    return [region for region in words.map.regions.values() if needs and region.provides == needs]


def _shut(words: Vocabulary, now: Facts, place: str) -> set[Literal]:
    """The facts that a place's doors are closed."""
    doors = [door for r in words.map.regions.values() if place in (r.name, r.store) for door in r.doors]
    return {literal("closed", door) for door in doors} & now


def _containers_on(words: Vocabulary, now: Facts, region: str) -> list[str]:
    return [name for name in words.of_type("container") if literal("on", name, region) in now]
