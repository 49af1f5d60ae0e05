"""Clearing a crowd one object at a time, where several block a pick, or a blocker is blocked in turn."""

from collections.abc import Iterator, Sequence

from eafg_core.world.state import region_under
from eafg_tamp.manipulation.close_looks import looks_along
from eafg_tamp.manipulation.sampling_log import Blocker, Tally
from eafg_tamp.manipulation.tasks import Task, enclosures
from eafg_tamp.manipulation.tight_places import effort_to_move
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.solver import And, Not

HANDLING = ("pick", "slide", "draw")
"""The actions that go to an object where it rests."""
_MOST_TASKS, _SETS = 7, 2
"""How many objects are tried, and how many of the sets that block each."""


def clearing(workspace: Workspace, failures: Sequence[Tally]) -> Iterator[Task]:
    """Tasks that each take one blocker away, or look where the hand would go for it, breadth first."""
    tried = {tally.action.args[0] for tally in failures}
    waiting, count = list(_in_the_way(workspace, failures)), 0
    while waiting and count < _MOST_TASKS:
        name, task = waiting.pop(0)
        if name not in tried:
            tried.add(name)
            count += 1
            yield task
            # The log is that of the search for this task, which has failed.
            own = [tally for tally in workspace.ledger.failures() if tally.action.args[0] == name]
            for tally in own:
                for unseen in [each for each in tally.remedies() if all(blocker.unseen for blocker in each)][:1]:
                    yield from looks_along(workspace, tally, unseen)
            waiting += _in_the_way(workspace, own)


def loose_objects(workspace: Workspace, tally: Tally, blockers: Sequence[Blocker]) -> list[str]:
    """The objects among the blockers of an action that handles an object, but for a container that it is in."""
    if tally.action.predicate not in HANDLING:
        return []
    around = {region.name for region in enclosures(workspace, tally.action.args[0])}
    return [each.name for each in blockers if not each.unseen and each.name in workspace.poses.keys() - around]


def _in_the_way(workspace: Workspace, failures: Sequence[Tally]) -> Iterator[tuple[str, Task]]:
    """The blockers of the easiest sets, the foremost first, each with the task that takes it away."""
    for tally in failures:
        sets = [each for each in tally.remedies() if loose_objects(workspace, tally, each)]
        for blockers in sorted(sets, key=lambda each: sum(effort_to_move(workspace, b) for b in each))[:_SETS]:
            for name in sorted(loose_objects(workspace, tally, blockers), key=lambda name: _depth(workspace, name)):
                pose, path = workspace.poses[name], tally.blocked_paths.get(blockers)
                pushable = path and region_under(workspace.map, workspace.world, name)
                facts = (("Crosses", name, pose, path),) if pushable else ()
                goal = And(Not(("At", name, pose)), ("HandEmpty",))
                yield name, Task(goal, (name,), facts=facts, complete=False, optional=True)


def _depth(workspace: Workspace, name: str) -> float:
    pose = workspace.poses[name]
    return float(pose.matrix[:3, 3] @ workspace.regions[pose.region].pose[:3, 1]) if pose.region else 0.0
