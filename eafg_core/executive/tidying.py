"""What the loop puts right of its own accord, under the options `tidying` and `recovery`.

A failure here never fails the task.
"""

from collections.abc import Collection

from eafg_core.causes import Cause
from eafg_core.evidence.look_costs import FEW_STORES
from eafg_core.evidence.places import uncleared
from eafg_core.evidence.vocabulary import Refusal
from eafg_core.executive.agent import Agent
from eafg_core.executive.side_effects import asked
from eafg_core.reasoning.port import Attempt, Status
from eafg_core.world.literals import Literal, literal
from eafg_core.world.state import regions_named

_TRIES = 2
_SHUFFLES = 5


def after_look(agent: Agent, next_seen: Collection[str] = ()) -> None:
    """Put back what was lifted, and close the stores that hold nothing needed and have no more to show.

    `next_seen` are the objects that are about to be looked at.
    """
    if not agent.options.tidying:
        return
    estimator, sought = agent.estimator, agent.sought()
    if held := estimator.world.held:
        _put_back(agent, held.name, in_use=())
    # What waits on a worktop would hide parts of it from the search that goes on, and bar the doors over it.
    for name in _displaced(agent, in_use=()) if agent.missing() else ():
        _put_back(agent, name, in_use=())
    unsearched = (
        {r.store for r in uncleared(agent.map, estimator.world, estimator.coverage, sought)} if sought else set()
    )
    # Among many stores, one that waits open for a second look is in the way of the others.
    many, history = len(agent.map.stores) > FEW_STORES, agent.evidence.history
    unsearched -= {store for store in unsearched if many and any(p.subgoal == f"inspected({store})" for p in history)}
    unsearched -= {Literal.parse(past.subgoal).args[0] for past in history if past.lasting}
    close_stores(agent, {binding.label for binding in agent.bindings()} | unsearched | {*next_seen})


def close_stores(agent: Agent, needed: Collection[str]) -> None:
    """Refill and close each store unless it, or one of its doors, shelves or contents, is named in `needed`."""
    if not agent.options.tidying:
        return
    now, in_use = agent.estimator.facts(), {*needed, *(name for goal in asked(agent) for name in goal.args)}
    for store in agent.map.stores:
        shelves = regions_named(agent.map, agent.estimator.world, store)
        doors = dict.fromkeys(door for shelf in shelves for door in shelf.doors)
        inside = [fact.args[0] for fact in now if fact.predicate == "in" and fact.args[1] == store]
        if not any(name in needed for name in (store, *doors, *inside, *(shelf.name for shelf in shelves))):
            for name in _displaced(agent, in_use):
                if literal("in", name, store) in agent.estimator.changes.origins[name]:
                    _put_back(agent, name, in_use)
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
    """Turn off the water, put things back and close every door, as far as that leaves the literals in `kept` true."""
    if not agent.options.tidying:
        return
    standing = [goal for goal in kept if goal in agent.estimator.facts()]
    in_use = {name for goal in standing for name in goal.args}
    in_hand = [goal for goal in standing if goal.predicate == "holding"]
    # What the goal wants in the hand is put down for a while to put things back, but not just to close a door.
    if in_hand and not _displaced(agent, in_use):
        return
    joints = agent.map.joints
    for name in _running(agent):
        if joints[name].role == "faucet" and literal("turned_on", name) not in kept:
            _attempt(agent, literal("turned_off", name))
    # To make room for one thing the planner may take out another.
    for _ in range(_SHUFFLES):
        for name in _displaced(agent, in_use):
            _put_back(agent, name, in_use)
    for goal in standing:
        if goal.predicate != "holding":
            _attempt(agent, goal)
    doors = [name for name, joint in joints.items() if not joint.is_switch and literal("opened", name) not in kept]
    # One door may be in the way of another.
    for goal in [literal("closed", name) for name in doors] * _TRIES + in_hand * _TRIES:
        _attempt(agent, goal)


def shut_off(agent: Agent) -> None:
    """Turn off the water, and then the heat."""
    for name in sorted(_running(agent), key=lambda name: agent.map.joints[name].role != "faucet"):
        _attempt(agent, literal("turned_off", name))


def _displaced(agent: Agent, in_use: Collection[str]) -> list[str]:
    """The objects that the robot moved and should put back: the one in its hand, and then the last moved first."""
    world, now = agent.estimator.world, agent.estimator.facts()
    moved = [name for name in reversed(agent.estimator.changes.origins) if name in world.items and name not in in_use]
    away = [name for name in moved if (homes := _homes(agent, name, in_use)) and not now.intersection(homes)]
    return sorted(away, key=lambda name: not world.is_held(name))


def _put_back(agent: Agent, name: str, in_use: Collection[str]) -> None:
    for home in _homes(agent, name, in_use):
        if home in agent.estimator.facts() or _attempt(agent, home):
            return


def _homes(agent: Agent, name: str, in_use: Collection[str]) -> list[Literal]:
    """Where an object may go back to, the best first: its container or its region, and then its store."""
    world, now, words = agent.estimator.world, agent.estimator.facts(), agent.vocabulary()
    was = sorted(agent.estimator.changes.origins.get(name, ()), reverse=True)
    was = [fact for fact in was if fact.predicate != "holding" and not isinstance(words.read(str(fact)), Refusal)]
    if vessels := [fact for fact in was if fact.args[1] in words.of_type("container")]:
        # Nothing goes back into what the task uses, and a pot on the flame is not covered unasked.
        home, vessel = vessels[0], vessels[0].args[1]
        barred = vessel in in_use if home.predicate == "in" else literal("heated", vessel) in now
        return [] if barred else [home]
    regions = [fact for fact in was if fact.args[1] in agent.map.regions][:1]
    if any(literal("turned_on", agent.map.regions[fact.args[1]].control) in now for fact in regions):
        return []
    stores = [fact for fact in was if fact.args[1] in agent.map.stores]
    return regions + [fact for fact in stores if len(regions_named(agent.map, world, fact.args[1])) > len(regions)]


def _running(agent: Agent) -> list[str]:
    return sorted(fact.args[0] for fact in agent.estimator.facts() if fact.predicate == "turned_on")


def _attempt(agent: Agent, subgoal: Literal) -> bool:
    """Whether the subgoal was made true just now."""
    failures = [past for past in agent.evidence.history if past.subgoal == str(subgoal) and past.status != Status.DONE]
    hopeless = len(failures) >= _TRIES or any(past.cause is Cause.DOES_NOT_FIT for past in failures)
    if hopeless or subgoal in agent.estimator.facts():
        return False
    return agent.attempt("tidy", str(subgoal)).status is Status.DONE
