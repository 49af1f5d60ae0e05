"""What the loop puts right of its own accord, under the options `tidying` and `recovery`.

A failure here never fails the task.
"""

from collections.abc import Collection

from eafg_core.evidence.places import uncleared
from eafg_core.execution.switches import LeftOn, warning
from eafg_core.executive.agent import Agent
from eafg_core.reasoning.port import Attempt, Status
from eafg_core.world.literals import Literal, literal
from eafg_core.world.state import regions_named

_TRIES = 2


def after_look(agent: Agent, before: Collection[Literal]) -> None:
    """Put back what was lifted, and close the stores that hold nothing needed and have no more to show."""
    if not agent.options.tidying:
        return
    estimator, sought = agent.estimator, agent.sought()
    if held := estimator.world.held:
        places = sorted(fact for fact in before if fact.predicate in ("on", "in") and fact.args[0] == held.name)
        if places:
            _attempt(agent, places[-1])
    unsearched = (
        {r.store for r in uncleared(agent.map, estimator.world, estimator.coverage, sought)} if sought else set()
    )
    close_stores(agent, {binding.label for binding in agent.bindings()} | unsearched)


def close_stores(agent: Agent, needed: Collection[str]) -> None:
    """Close each store unless it, or one of its doors, shelves or contents, is named in `needed`."""
    if not agent.options.tidying:
        return
    now = agent.estimator.facts()
    for store in agent.map.stores:
        shelves = regions_named(agent.map, agent.estimator.world, store)
        doors = dict.fromkeys(door for shelf in shelves for door in shelf.doors)
        inside = [fact.args[0] for fact in now if fact.predicate == "in" and fact.args[1] == store]
        if not any(name in needed for name in (store, *doors, *inside, *(shelf.name for shelf in shelves))):
            for door in doors:
                _attempt(agent, literal("closed", door))


def clear_way(agent: Agent, failure: Attempt) -> bool:
    """Close the open doors that stood in a subgoal's way, and tell whether any was closed."""
    if not agent.options.recovery:
        return False
    joints = agent.map.joints
    doors = [name for name in failure.blockers if name in joints and not joints[name].is_switch]
    return [_attempt(agent, literal("closed", door)) for door in doors].count(True) > 0


def before_leaving(agent: Agent, kept: Collection[Literal]) -> None:
    """Turn off the water and close every door, as far as that leaves the literals in `kept` true."""
    if not agent.options.tidying or any(
        goal.predicate == "holding" and goal in agent.estimator.facts() for goal in kept
    ):
        return
    for name, joint in sorted(agent.map.joints.items(), key=lambda entry: entry[1].role != "faucet"):
        if joint.role == "faucet" and literal("turned_on", name) not in kept:
            _attempt(agent, literal("turned_off", name))
        elif not joint.is_switch and literal("opened", name) not in kept:
            _attempt(agent, literal("closed", name))


def shut_off(agent: Agent) -> None:
    """Turn off the water, and then the heat."""
    for name in sorted(_running(agent), key=lambda name: agent.map.joints[name].role != "faucet"):
        _attempt(agent, literal("turned_off", name))


def left_on(agent: Agent, *, completed: bool) -> LeftOn | None:
    """The warning about water and heat, if one is due. After a success it is only of what was to be turned off."""
    tried = {past.subgoal for past in agent.evidence.history if past.status is Status.FAILED}
    on = [name for name in _running(agent) if not completed or str(literal("turned_off", name)) in tried]
    return warning(on, agent.estimator.switches.unsure)


def _running(agent: Agent) -> list[str]:
    return sorted(fact.args[0] for fact in agent.estimator.facts() if fact.predicate == "turned_on")


def _attempt(agent: Agent, subgoal: Literal) -> bool:
    """Whether the subgoal was made true just now."""
    failures = [past for past in agent.evidence.history if past.subgoal == str(subgoal) and past.status != Status.DONE]
    if subgoal in agent.estimator.facts() or len(failures) >= _TRIES:
        return False
    return agent.attempt("tidy", str(subgoal)).status is Status.DONE
