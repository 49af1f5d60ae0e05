"""From the searches that failed for a subgoal to the action at fault, and its cause."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, cycle, islice

from eafg_core.causes import Cause
from eafg_core.world.literals import literal
from eafg_core.world.plans import Unsolved
from eafg_core.world.state import cover_of, regions_named
from eafg_tamp.diagnosis.finding import Finding
from eafg_tamp.diagnosis.grip import why_ungraspable
from eafg_tamp.diagnosis.passage import why_no_arm_path, why_no_way
from eafg_tamp.diagnosis.probes import pickings
from eafg_tamp.diagnosis.reach import Reach, as_searched
from eafg_tamp.diagnosis.sight import why_unseen
from eafg_tamp.manipulation.motions import DRIVING
from eafg_tamp.manipulation.sampling_log import SamplingLog, Tally
from eafg_tamp.manipulation.tasks import Task
from eafg_tamp.manipulation.values import Layout
from eafg_tamp.manipulation.whole_body_ik import NEARLY
from eafg_tamp.manipulation.workspace import Workspace

_DRAWS = 40
_ALIKE = {"slide": "pick"}
"""Either will do, to be rid of an object."""


@dataclass(frozen=True, eq=False)
class Search:
    """One search that found no plan."""

    task: Task
    log: SamplingLog
    layout: Layout
    """What stood still meanwhile."""


@dataclass(frozen=True, eq=False)
class DeadEnd:
    """A task's failure before it is diagnosed, which is worth the time only once nothing else is left to try."""

    unsolved: Unsolved
    searches: Sequence[Search] = ()


def diagnosed(workspace: Workspace, dead_end: DeadEnd) -> Unsolved:
    """The failure with its cause. What the caller should do next, its `code`, is still the search's word."""
    unsolved, subgoal = dead_end.unsolved, workspace.request.subgoal
    others: Iterator[Finding | None] = iter(())
    if unsolved.cause is Cause.NOTHING_TO_REVEAL and subgoal.predicate == "inspected" and not workspace.request.plain:
        others = why_unseen(workspace, regions_named(workspace.map, workspace.world, subgoal.args[0]))
        finding = next(others, None)
    elif unsolved.cause is Cause.PRECONDITION or not dead_end.searches:
        return unsolved
    else:
        finding = _of_searches(workspace, dead_end.searches)
    if finding is None:
        # Whatever the samplers met, there is a way past it.
        ran_out = unsolved.cause is Cause.OUT_OF_REACH
        return replace(unsolved, cause=Cause.OUT_OF_BUDGET, search=unsolved.cause) if ran_out else unsolved
    doors = (name for name in unsolved.blockers if name in workspace.map.joints)
    blockers = tuple(dict.fromkeys([*finding.blockers, *doors]))
    code = unsolved.code
    if code in (Cause.OUT_OF_REACH, Cause.BLOCKED):
        code = Cause.BLOCKED if finding.cause is Cause.BLOCKED else Cause.OUT_OF_REACH
    lasting = code is Cause.NOTHING_TO_REVEAL and all(
        each and _is_down_to_furniture(workspace, each) for each in chain([finding], others)
    )
    lasting |= _is_beyond_the_arm(workspace, dead_end.searches, finding)
    return Unsolved(finding.cause, str(finding), blockers, None if code is finding.cause else code, lasting)


def _is_down_to_furniture(workspace: Workspace, finding: Finding) -> bool:
    """Not so for the floor behind a lip: centimetres decide there, and other samples may find them."""
    return finding.cause is not Cause.TOO_DEEP and all(name in workspace.map.fixtures for name in finding.blockers)


def _is_beyond_the_arm(workspace: Workspace, searches: Sequence[Search], finding: Finding) -> bool:
    """Whether the furniture alone kept the hand from the subgoal's own object or its lid, however the robot stood."""
    names = [name for name in workspace.request.subgoal.args if name in workspace.poses]
    covers = [cover_of(workspace.map, workspace.world, name) for name in names]
    if finding.subject not in (*names, *covers) or not workspace.map.fixtures.keys() >= set(finding.blockers):
        return False
    # A container stops the hand as furniture does, but it may yet be carried into the open.
    if workspace.poses[finding.subject].region in workspace.poses:
        return False
    picks = [t for search in searches for t in search.log.failures() if t.action == literal("pick", finding.subject)]
    # A worktop's unseen cells go by its fixture's name, and show only among the near misses.
    if not picks or picks[-1].short is None or picks[-1].near_misses:
        return False
    return picks[-1].short > NEARLY or finding.cause is Cause.BLOCKED


def _of_searches(workspace: Workspace, searches: Sequence[Search]) -> Finding | None:
    """The first obstacle that moving things would not remove, or else the last that was found."""
    finding, cleared = None, {thing for thing, _ in searches[-1].task.in_the_way}
    for search in {search.task: search for search in searches}.values():
        finding = _of_search(workspace, search) or finding
        if finding and cleared.isdisjoint(finding.blockers):
            break
    return finding


def _of_search(workspace: Workspace, search: Search) -> Finding | None:
    for tally in _at_fault(search):
        if finding := _of_action(workspace, search, tally):
            return _in_context(workspace, search.task, tally, finding)
    drives = search.log.tally("paths", DRIVING)
    if len(drives.failed_drives) > drives.arrivals:
        return why_no_way(workspace, drives.failed_drives)
    return None


def _at_fault(search: Search) -> Iterator[Tally]:
    """The actions that failed and had no substitute, the task's own before those that only clear its way."""
    task, log = search.task, search.log

    def job(tally: Tally) -> tuple[str, ...]:
        verb, (name, *rest) = tally.action.predicate, tally.action.args
        stowing = verb == "place" and (name, *rest) not in task.places
        return (_ALIKE.get(verb, verb), name, "anywhere" if stowing else "")

    done = {job(tally) for tally in log.successes("reach")}
    obstacles = {thing for thing, _ in task.in_the_way}
    left = [t for t in log.failures() if t.action != DRIVING and (t.failed_iks or job(t) not in done)]
    yield from sorted(left, key=lambda t: (t.action.args[0] in obstacles, job(t)[2], t.action.predicate in _ALIKE))


def _of_action(workspace: Workspace, search: Search, tally: Tally) -> Finding | None:
    name, rng = tally.action.args[0], workspace.rng("diagnosis")
    if tally.failed_iks:
        return why_no_arm_path(workspace, *tally.failed_iks[-1])
    if tally.action.predicate == "pick":
        if name not in workspace.poses:
            return None
        if finding := why_ungraspable(workspace, name):
            return finding
        if finding := as_searched(workspace, name, tally):
            return finding
        ways = pickings(workspace, name, workspace.poses[name])
    else:
        drawn = (draw(rng) for draw in islice(cycle(tally.draws), _DRAWS))
        ways = list(dict.fromkeys(filter(None, drawn)))
    return Reach(workspace, tally.action, ways, search.layout).finding() if ways else None


def _in_context(workspace: Workspace, task: Task, tally: Tally, finding: Finding) -> Finding:
    """With the reason why the robot would move an object that the subgoal does not name."""
    name, subgoal = tally.action.args[0], workspace.request.subgoal
    about_it = finding.subject == name
    if name in subgoal.args:
        return finding
    if blocked := next((other for thing, other in task.in_the_way if thing == name), None):
        says = f"is blocked by {name}, {f'which {finding.says}' if about_it else f'and {finding}'}"
        if blocked in workspace.map.joints and workspace.map.joints[blocked].is_switch:
            # A lid keeps the tap from being turned on, but it is the pot that it is on.
            blocked = subgoal.args[0]
        return Finding(Cause.BLOCKED, "the base" if blocked in DRIVING.args else blocked, says, (name,))
    if subgoal.predicate == "inspected" and name in workspace.world.items and name in task.things:
        says = f"hides part of {subgoal.args[0]} and {finding.says if about_it else finding}"
        return replace(finding, subject=name, says=says)
    return finding
