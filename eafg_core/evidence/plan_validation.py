"""Subgoals played through on facts alone, to find what is wrong with a list before the first of them runs."""

from collections.abc import Collection, Sequence
from typing import TypeAlias

from eafg_core.evidence.vocabulary import PREDICATES, Vocabulary
from eafg_core.world.literals import Literal, literal

Facts: TypeAlias = frozenset[Literal]

_OPPOSITES = {"opened": "closed", "closed": "opened", "turned_on": "turned_off", "turned_off": "turned_on"}
_WHEREABOUTS = ("holding", "on", "in", "heated")
_LATER = ("sprinkled", "filled", "heated", "turned_on", "turned_off", "opened", "closed", "holding")
"""The order of a task's steps for one arm, after all that is put somewhere."""
_BUNDLED = {predicate.name for predicate in PREDICATES}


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
) -> list[str]:
    """Why the subgoals would not end with all that is wanted and nothing amiss, a sentence for each fault."""
    end = simulate(words, start, subgoals)
    faults = [
        f"{goal} is undone by a later subgoal" if goal in subgoals or goal in start else f"{goal} is left out"
        for goal in wanted
        if goal not in end
    ]
    for region in words.map.regions.values():
        running = literal("turned_on", region.control)
        if running not in end or running in wanted:
            continue
        if region.role == "basin":
            faults.append(f"{region.control} is left running")
        elif running not in start and not _containers_on(words, end, region.name):
            faults.append(f"{region.control} is the knob of {region.name}, and no container stands there")
    for subgoal in dict.fromkeys(subgoals):
        adds = subgoal.predicate in ("in", "sprinkled") and subgoal.args[1] in words.objects
        if adds and subgoal not in (*start, *wanted, *allowed):
            faults.append(f"{subgoal} adds something that the requirements do not call for")
    return faults


def route_to(words: Vocabulary, start: Facts, wanted: Collection[Literal]) -> list[Literal] | None:
    """Subgoals after which all that is wanted holds at once, or None if the literals contradict each other."""
    goals = sorted(wanted, key=lambda goal: _LATER.index(goal.predicate) if goal.predicate in _LATER else -1)
    faucets = [region.control for region in words.map.regions.values() if region.role == "basin"]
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
    predicate, subject, target = subgoal.predicate, subgoal.args[0], subgoal.args[-1]
    if predicate == "inspected":
        return _shut(words, now, subject)
    gone = {fact for fact in now if fact.predicate == "holding"}
    if predicate in _OPPOSITES:
        gone.add(literal(_OPPOSITES[predicate], subject))
    if predicate == "turned_off" and words.map.joints[subject].role == "knob":
        others = [r.name for r in words.map.regions.values() if r.role == "burner" and r.control != subject]
        safe = {name for burner in others for name in _containers_on(words, now, burner)}
        gone |= {fact for fact in now if fact.predicate == "heated" and fact.args[0] not in safe}
    if predicate not in _BUNDLED:
        # A user's action is taken to handle its first argument and to work in its last, as sprinkling does.
        predicate = "sprinkled"
        gone |= _shut(words, now, target)
    if predicate in ("in", "on", "sprinkled", "filled") and target in words.objects:
        gone |= {fact for fact in now if fact.predicate == "on" and fact.args[1] == target}
    if predicate in ("in", "on"):
        gone |= _shut(words, now, target)
    stays = _burner_under(words, now, subject) if predicate == "heated" else ""
    if predicate in (*_WHEREABOUTS, "sprinkled", "filled") and not stays:
        left = {fact for fact in now if fact.predicate in _WHEREABOUTS and fact.args[0] == subject}
        gone |= left.union(*(_shut(words, now, fact.args[-1]) for fact in left))
    if predicate in ("heated", "filled"):
        role = "burner" if predicate == "heated" else "basin"
        controls = [r.control for r in words.map.regions.values() if r.role == role and stays in ("", r.name)]
        gone |= {literal("turned_off" if predicate == "heated" else "turned_on", name) for name in controls}
    return gone


def _implied(words: Vocabulary, subgoal: Literal) -> set[Literal]:
    found = {subgoal}
    region = words.map.regions.get(subgoal.args[-1])
    if subgoal.predicate in ("in", "on") and region:
        spaces = [region.store, "" if region.role in ("surface", "burner") else region.name]
        found.add(literal("on", subgoal.args[0], region.name))
        found.update(literal("in", subgoal.args[0], space) for space in spaces if space)
    if subgoal.predicate == "filled":
        found.update(literal("turned_off", r.control) for r in words.map.regions.values() if r.role == "basin")
    return found


def _consequences(words: Vocabulary, now: Facts) -> Facts:
    """Water and heat reach the containers that stand where a switch is on."""
    covered = {fact.args[1] for fact in now if fact.predicate == "on"}
    for region in words.map.regions.values():
        if literal("turned_on", region.control) in now:
            there = _containers_on(words, now, region.name)
            if region.role == "burner":
                now |= {literal("heated", name) for name in there}
            else:
                now |= {literal("filled", name) for name in there if name not in covered}
    return now


def _shut(words: Vocabulary, now: Facts, place: str) -> set[Literal]:
    """The facts that a place's doors are closed."""
    doors = [door for r in words.map.regions.values() if place in (r.name, r.store) for door in r.doors]
    return {literal("closed", door) for door in doors} & now


def _containers_on(words: Vocabulary, now: Facts, region: str) -> list[str]:
    return [name for name in words.of_type("container") if literal("on", name, region) in now]


def _burner_under(words: Vocabulary, now: Facts, container: str) -> str:
    burners = (name for name, region in words.map.regions.items() if region.role == "burner")
    return next((name for name in burners if literal("on", container, name) in now), "")
