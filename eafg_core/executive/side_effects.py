"""What the goal asked for, and what the robot has made true besides. Both rest on its belief alone."""

from collections.abc import Collection, Iterator

from eafg_core.evidence.requirements import goals_of
from eafg_core.evidence.words import listed, words_of
from eafg_core.execution.switches import warning
from eafg_core.executive.agent import Agent
from eafg_core.executive.changes import WHEREABOUTS
from eafg_core.executive.outcome import SideEffects
from eafg_core.reasoning.port import Status
from eafg_core.world.literals import Literal, literal

_PLACING = (*WHEREABOUTS, "heated")
"""A goal with one of these decides where its first argument ends up."""
_STATES = {
    "opened": "open",
    "closed": "shut",
    "turned_off": "off",
    "holding": "in its hand",
    "dropped": "where it fell",
}


def asked(agent: Agent) -> list[Literal]:
    """The goal's literals: those of the requirements, or without any the task's subgoals that were done."""
    if requirements := agent.requirements:
        bindings = agent.bindings()
        return [goal for optional in (False, True) for goal in goals_of(requirements, bindings, optional=optional)]
    done = (past.subgoal for past in agent.evidence.history if past.phase == "task" and past.status is Status.DONE)
    return list(dict.fromkeys(map(Literal.parse, done)))


def achieved(agent: Agent) -> tuple[str, ...]:
    """Those of the goal's literals that are believed to hold."""
    return tuple(str(goal) for goal in asked(agent) if goal in agent.estimator.facts())


def side_effects(agent: Agent, *, completed: bool) -> SideEffects:
    """What the robot made true unasked. Water and heat are asked for only as part of a task that was completed."""
    estimator = agent.estimator
    wanted = set(_wanted(agent, completed=completed))
    placed = {goal.args[0] for goal in wanted if goal.predicate in _PLACING}
    certain = estimator.changes.made_true(estimator.world)
    unsure = {literal("turned_on", name) for name in estimator.switches.unsure}
    unasked = sorted(
        fact
        for fact in (certain | estimator.changes.possible) - wanted | unsure
        if not (fact.predicate in WHEREABOUTS and fact.args[0] in placed)
    )
    phrases = list(_phrases(agent, [fact for fact in unasked if fact.predicate != "turned_on"], certain))
    switches = [fact for fact in unasked if fact.predicate == "turned_on"]
    left_on = warning([fact.args[0] for fact in switches if fact in certain], [fact.args[0] for fact in switches])
    return SideEffects.of(tuple(map(str, unasked)), f"the robot left {listed(phrases)}" if phrases else "", left_on)


def _wanted(agent: Agent, *, completed: bool) -> Iterator[Literal]:
    """The facts that the goal asks for, with the flame under a container that it wants heated.

    With no requirements, a model's steps count as the goal only if the task was completed by nothing else.
    """
    now, goals = agent.estimator.facts(), asked(agent)
    flames = {
        literal("turned_on", region.control): fact
        for fact in now
        for region in agent.map.regions.values()
        if fact.predicate == "heated" and literal("on", fact.args[0], region.name) in now
    }
    if agent.requirements is None:
        ends = [goal for goal in goals if goal in flames or not _may_be_a_step(goal, agent.goal)]
        if not completed or any(goal.predicate not in ("inspected", "closed", "turned_off") for goal in ends):
            goals = [flames.get(goal, goal) for goal in ends]
    goals += [heated for flame, heated in flames.items() if flame in goals]
    goals += [flame for flame, heated in flames.items() if heated in goals]
    return (goal for goal in goals if goal in now and (completed or goal.predicate != "turned_on"))


def _may_be_a_step(subgoal: Literal, goal: str) -> bool:
    """Whether a model may have listed it as a step on the way, as it does a door, or a lid that it sets aside."""
    if subgoal.predicate in ("on", "holding"):
        return not {*words_of(subgoal.args[0])[-1:]} <= {*words_of(goal)}
    return subgoal.predicate in ("opened", "turned_on")


def _phrases(agent: Agent, unasked: Collection[Literal], certain: Collection[Literal]) -> Iterator[str]:
    """How the things were left, each in one place only."""
    places: dict[str, Literal] = {}
    for fact in sorted(unasked, key=lambda fact: (fact not in certain, _plainness(agent, fact))):
        if fact.predicate in WHEREABOUTS:
            places.setdefault(fact.args[0], fact)
    for fact in sorted(unasked, key=lambda fact: (fact not in certain, fact.predicate in WHEREABOUTS, fact.args)):
        if fact.predicate not in WHEREABOUTS or places[fact.args[0]] == fact:
            yield f"{'perhaps ' * (fact not in certain)}{fact.args[0]} {_state(fact)}"


def _plainness(agent: Agent, fact: Literal) -> int:
    """An object or a store names a place best, and then what something is in."""
    named = fact.args[-1] in (*agent.estimator.world.items, *agent.map.stores)
    return 0 if named else 1 if fact.predicate == "in" else 2


def _state(fact: Literal) -> str:
    if fact.predicate == "sprinkled":
        return f"sprinkled into {fact.args[1]}"
    if fact.predicate in ("on", "in"):
        return f"{fact.predicate} {fact.args[1]}"
    return _STATES.get(fact.predicate, fact.predicate) if len(fact.args) == 1 else f"so that {fact} holds"
