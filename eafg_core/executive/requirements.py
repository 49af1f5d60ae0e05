"""What a goal needs: settled with the model before anything moves, and accounted for at the end."""

from collections.abc import Iterator, Sequence

from eafg_core import events
from eafg_core.causes import Cause
from eafg_core.errors import InvalidRequirements, UnfollowableGoal
from eafg_core.evidence import assumptions, slips
from eafg_core.evidence.layout import layout_of, traits_of
from eafg_core.evidence.places import uncleared
from eafg_core.evidence.requirements import kinds_missing, lacking_fixtures, review, with_least_sizes
from eafg_core.executive.agent import Agent
from eafg_core.reasoning.port import Need, Requirements, RequirementsRequest

SEND_BACKS = 2
"""How often a faulty reply goes back to the model."""


def settle_requirements(agent: Agent) -> Requirements:
    """Ask for the goal's requirements until they are sound. They never change after this."""
    world_map, predicates = agent.map, agent.options.predicates
    faults: list[str] = []
    queried: set[slips.Slip] = set()
    for _ in range(SEND_BACKS + 1):
        request = RequirementsRequest(
            agent.goal,
            layout_of(world_map),
            predicates,
            tuple(sorted(world_map.kinds)),
            tuple(faults),
            traits_of(world_map),
            agent.options.open_vocabulary,
        )
        given = agent.calls.requirements(request)
        requirements, faults = review(world_map, predicates, given)
        found = [] if given.verbatim else list(_slips(agent, given, requirements, well_formed=not faults))
        faults += [slip.sentence for slip in found if slip.certain or slip not in queried]
        queried = set(found)
        if not faults:
            requirements = with_least_sizes(
                requirements, complete=agent.knows_every_kind, by_looks=agent.options.open_vocabulary
            )
            agent.calls.emit(events.RequirementsFrozen(requirements))
            return requirements
        agent.calls.emit(events.SentBack(tuple(faults)))
    if given.verbatim:
        raise UnfollowableGoal(faults[0])
    raise InvalidRequirements("; ".join(faults))


def _slips(agent: Agent, given: Requirements, requirements: Requirements, *, well_formed: bool) -> Iterator[slips.Slip]:
    lacking = lacking_fixtures(agent.map, agent.options.predicates, requirements)
    yield from slips.unknown_kinds(agent.map, given)
    yield from slips.unknown_fixtures(agent.map, [name for name in lacking if name in requirements.fixtures])
    yield from slips.strange_needs(agent.goal, requirements)
    if agent.options.open_vocabulary:
        yield from slips.unlisted_names(agent.goal, requirements)
    yield from slips.left_running(agent.map, agent.goal, requirements)
    if not lacking:
        yield from slips.forgotten_things(agent.map, agent.goal, requirements)
    # The review drops a literal that is faulty or is about a lacking fixture, so its need only seems idle.
    if well_formed and not lacking:
        yield from slips.idle_needs(requirements)


def unsearched(agent: Agent, missing: Sequence[str]) -> tuple[str, ...]:
    """The regions in which something that is missing could still rest unseen."""
    kinds, estimator = kinds_missing(agent.map, agent.requirements, missing), agent.estimator
    places = ("", *(place for need in _needs_named(agent, missing) for place in need.at)) if kinds else ()
    left = (
        region for place in places for region in uncleared(agent.map, estimator.world, estimator.coverage, kinds, place)
    )
    return tuple(dict.fromkeys(region.name for region in left))


def assumed(agent: Agent, cause: Cause, missing: Sequence[str]) -> tuple[str, ...]:
    """What a halt for want of these rests on."""
    if cause is Cause.FIXTURE_ABSENT:
        return assumptions.of_absent_fixtures(missing)
    kinds = kinds_missing(agent.map, agent.requirements, missing)
    said = assumptions.of_absent_objects(agent.map, agent.estimator.world, missing, kinds, unsearched(agent, missing))
    return said + assumptions.of_sizes(_needs_named(agent, missing))


def in_doubt(agent: Agent, missing: Sequence[str]) -> tuple[str, ...]:
    """The instances that may be, or may hide, what is missing, unwanted, or wanted whole."""
    grounding, looks = agent.grounding(), agent.closer_looks()
    needs = [need for need in grounding.requirements.needs if need.every or need.name in missing]
    items = [item for need in needs for item in (*grounding.doubles(need, looks.bindings), *looks.covers(need))]
    items += [item for need in grounding.requirements.unwanted for item in looks.covers(need)]
    return tuple(dict.fromkeys(item.name for item in items if not item.kind))


def _needs_named(agent: Agent, names: Sequence[str]) -> list[Need]:
    return [need for need in agent.requirements.needs if need.name in names] if agent.requirements else []
