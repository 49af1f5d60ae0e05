"""What a goal needs: settled with the model before anything moves, and accounted for at the end."""

from collections.abc import Sequence

from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.errors import InvalidRequirements
from eafg_core.evidence import assumptions
from eafg_core.evidence.layout import layout_of, traits_of
from eafg_core.evidence.places import uncleared
from eafg_core.evidence.requirements import kinds_missing, lacking_fixtures, review
from eafg_core.evidence.words import words_of
from eafg_core.executive.agent import Agent
from eafg_core.reasoning.port import Requirements, RequirementsRequest

SEND_BACKS = 2
"""How often a faulty reply goes back to the model."""


def settle_requirements(agent: Agent) -> Requirements:
    """Ask for the goal's requirements until they are sound. They never change after this."""
    world_map, predicates = agent.map, agent.options.predicates
    faults: list[str] = []
    for tries in range(SEND_BACKS + 1):
        request = RequirementsRequest(
            agent.goal,
            layout_of(world_map),
            predicates,
            tuple(sorted(world_map.kinds)),
            tuple(faults),
            traits_of(world_map),
        )
        given = agent.calls.requirements(request)
        requirements, faults = review(world_map, predicates, given)
        if not tries:
            faults += _doubts(agent, requirements)
        if not faults:
            agent.calls.emit(events.RequirementsFrozen(requirements))
            return requirements
        agent.calls.emit(events.SentBack(tuple(faults)))
    raise InvalidRequirements(f"its requirements were still faulty after {SEND_BACKS + 1} tries: {'; '.join(faults)}")


def _doubts(agent: Agent, requirements: Requirements) -> list[str]:
    """What would end in a halt though it may be only a slip of the model's. It is asked once whether it means it."""
    lacking = [
        name
        for name in lacking_fixtures(agent.map, agent.options.predicates, requirements)
        if name in requirements.fixtures
    ]
    strange = [need.name for need in requirements.needs if not need.optional and not need.kinds]
    said = set(words_of(agent.goal))
    return [
        *(f"the map has no {name}: use the map's name for it, or keep it if there is none" for name in lacking),
        *(
            f"{name} is of no known kind: keep it only if it is a movable object that the goal itself asks for"
            for name in strange
            if not said.intersection(words_of(name))
        ),
    ]


def unsearched(agent: Agent, missing: Sequence[str]) -> tuple[str, ...]:
    """The regions in which something that is missing could still rest unseen."""
    kinds, estimator = kinds_missing(agent.map, agent.requirements, missing), agent.estimator
    return (
        tuple(region.name for region in uncleared(agent.map, estimator.world, estimator.coverage, kinds))
        if kinds
        else ()
    )


def assumed(agent: Agent, cause: Cause, missing: Sequence[str]) -> tuple[str, ...]:
    """What a halt for want of these rests on."""
    if cause is Cause.FIXTURE_ABSENT:
        return assumptions.of_absent_fixtures(missing)
    kinds = kinds_missing(agent.map, agent.requirements, missing)
    return assumptions.of_absent_objects(agent.map, agent.estimator.world, missing, kinds, unsearched(agent, missing))
