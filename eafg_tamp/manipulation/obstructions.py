"""What to do first when a task cannot be planned as things stand, and what to say when nothing helps."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from eafg_core.causes import Cause
from eafg_core.evidence.phrases import deed
from eafg_core.evidence.words import listed
from eafg_core.world.plans import Unsolved
from eafg_core.world.solids import box
from eafg_core.world.transforms import Array
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.hulls import Hulls, alone
from eafg_tamp.geometry.model import STRICT, rigid
from eafg_tamp.manipulation.aisles import ways_round
from eafg_tamp.manipulation.cartesian import upwards
from eafg_tamp.manipulation.clearing import HANDLING, clearing, loose_objects
from eafg_tamp.manipulation.close_looks import looks_around
from eafg_tamp.manipulation.examining import for_a_grasp
from eafg_tamp.manipulation.inspection import closer_look, revealing
from eafg_tamp.manipulation.motions import DRIVING
from eafg_tamp.manipulation.presenting import regrasping, second_chances
from eafg_tamp.manipulation.sampling_log import Blocker, Tally
from eafg_tamp.manipulation.tasks import Task, enclosures, ends_of, is_jammed, shut_doors, surfaces_near, widening
from eafg_tamp.manipulation.workspace import Workspace, hulls_of
from eafg_tamp.solver import And, Not, Solution

_HEADROOM = 0.3
"""What the arm needs over a container to work in it."""


def shut_drawers(workspace: Workspace, task: Task) -> list[str]:
    """The drawers that must come out, and the doors with bins that must swing out, before a task can be planned."""
    names = [*task.things, *task.containers, *(place for _, place in task.places)]
    around = [region for name in names if name not in workspace.map.joints for region in enclosures(workspace, name)]
    return [door for region in around if region.carrier for door in shut_doors(workspace, region)]


def first_looks(workspace: Workspace, task: Task) -> Iterator[Task]:
    """Looks at where something will be put, if that has not been seen at all."""
    coverage = workspace.request.coverage
    objects = [name for name in (*task.things, *task.containers) if name in workspace.world.items]
    targets = [workspace.regions[place] for _, place in task.places]
    if targets and not any(coverage.glimpsed(region.name) for region in targets):
        yield from revealing(workspace, targets, None)
    if held := workspace.world.held:
        objects.append(held.name)
    surfaces = surfaces_near(workspace, objects[0]) if objects else []
    if surfaces and not any(coverage.glimpsed(region.name) for region in surfaces):
        yield from revealing(workspace, surfaces[:1], None)


def looks_at(workspace: Workspace, names: Sequence[str], *, plain: bool) -> Iterator[Task]:
    """Looks at the regions whose unseen cells were in the way. With `plain`, only those that move nothing."""
    for name in names:
        for task in revealing(workspace, [workspace.regions[name]], None, restore=False):
            if not (plain and task.things):
                yield task


def fallbacks(workspace: Workspace, task: Task, first: Sequence[Tally], last: Sequence[Tally]) -> Iterator[Task]:
    """Steps after which a task that has failed may succeed. `first` and `last` are the failures of those searches."""
    # Asked before any other search has replaced this one's log.
    regrasps = regrasping(workspace, task)
    for name in (*task.things, *task.containers):
        yield from closer_look(workspace, name)
    yield from clearing(workspace, first)
    for name in (name for name in task.things if name in workspace.poses):
        yield from for_a_grasp(workspace, name)
    yield from looks_around(workspace, last)
    yield from second_chances(workspace, task, [*last, *first])
    yield from ways_round(workspace, task)
    held_in = (region for name in task.things if name in workspace.poses for region in enclosures(workspace, name))
    for name in (*task.containers, *(region.name for region in held_in if region.role == "container")):
        if (pose := workspace.poses.get(name)) and _is_roofed(workspace, name, pose.matrix[:3, 3]):
            yield from _into_the_open(workspace, name)
    # What an obstacle hides can be seen only once it has gone.
    cleared = {tally.action.args[0] for tally in first if tally.action.predicate in HANDLING}
    if gone := {n: workspace.poses[n] for n, of in task.in_the_way if n in workspace.poses and of not in cleared}:
        goal = And(("HandEmpty",), *(Not(("At", name, pose)) for name, pose in gone.items()))
        yield Task(goal, in_the_way=task.in_the_way)
    for name, subject in task.in_the_way:
        if subject in DRIVING.args and name in workspace.map.joints:
            yield Task(("At", name, ends_of(workspace, name)[0]), (name,))
    names = [*task.things, *task.containers, *(place for _, place in task.places)]
    around = (r for n in names if n not in workspace.map.joints for r in enclosures(workspace, n))
    # A shut door was planned for at its usual opening, which may leave the arm too little room.
    yield from widening(workspace, around, shut_too=any(tally.short is not None for tally in first))
    yield from regrasps
    # The grasp may be what fails, and the next request picks the object up afresh.
    if workspace.world.held and workspace.world.held.name in task.things:
        yield Task(("HandEmpty",))


def _into_the_open(workspace: Workspace, name: str) -> Iterator[Task]:
    """Carry a container to where the arm has room over it."""
    places = [region for region in workspace.regions.values() if region.role in ("burner", "surface")]
    for region in sorted(places, key=lambda region: math.dist(region.pose[:3, 3], workspace.poses[name].matrix[:3, 3])):
        lit = region.control and workspace.map.joints[region.control].is_active(workspace.world.joints[region.control])
        if not lit and not _is_roofed(workspace, name, region.spot_in_world):
            yield Task(("On", name, region.name), (name,), ((name, region.name),), complete=False)


def _is_roofed(workspace: Workspace, name: str, place: Array) -> bool:
    """Whether furniture hangs over an object that stands at a point."""
    kind = workspace.kind(name)
    column = kind.radius * np.array([1.0, 1.0, 0.0])
    above = box(place - column + upwards(kind.size[2]), place + column + upwards(kind.size[2] + _HEADROOM))
    furniture = alone(Hulls.join([hulls_of(fixture) for fixture in workspace.map.fixtures.values()]))
    return not free_poses(rigid(Hulls.of([above]), 0.0), furniture, np.eye(4)[None], STRICT)


def remedies_for(
    workspace: Workspace, task: Task, failures: Sequence[Tally]
) -> Iterator[tuple[Tally, tuple[Blocker, ...]]]:
    """The sets of blockers that are worth getting out of the way, each with the action that they spoilt."""
    for tally in failures:
        subject = tally.action.args[-1]
        placed = subject in workspace.poses or subject in workspace.regions
        regions = enclosures(workspace, subject) if placed else ()
        around = [name for region in regions for name in (region.name, *region.doors)]
        for blockers in tally.remedies():
            # A crowd is cleared one object at a time, which takes far fewer samples than one plan for all of it.
            loose = loose_objects(workspace, tally, blockers)
            if len(loose) > 1 or (loose and any(subject in pair for pair in task.in_the_way)):
                continue
            things = [blocker.name for blocker in blockers if not blocker.unseen]
            stuck = [n for n in things if n in around or is_jammed(workspace, n) or (subject, n) in task.in_the_way]
            if not stuck and not (things and all((name, subject) in task.in_the_way for name in things)):
                yield tally, blockers


def explained(workspace: Workspace, solution: Solution, failures: Sequence[Tally]) -> Unsolved:
    """How a search ended, by the samplers' own log. The words stand only if a diagnosis finds no better."""
    subgoal = workspace.request.subgoal
    ran_out = f"the search ran out after {sum(solution.statistics.calls.values())} samples"
    for tally in failures:
        if remedies := tally.remedies():
            message = f"the way to {deed(tally.action)} is blocked by {listed(map(str, remedies[0]))}"
            return Unsolved(Cause.BLOCKED, message, tuple(blocker.name for blocker in remedies[0]))
    if failures:
        return Unsolved(Cause.OUT_OF_REACH, f"there is so little room to {deed(failures[0].action)} that {ran_out}")
    if solution.failure and solution.failure.kind == "unreachable":
        allowed = " that may gather evidence" if workspace.request.evidence else ""
        return Unsolved(Cause.PRECONDITION, f"no sequence of actions{allowed} would {deed(subgoal)}")
    return Unsolved(Cause.OUT_OF_BUDGET, f"{ran_out}, with nothing found to be in the way")
