"""What is to be done with an object that has no grasp as it lies, and would have one after a push."""

from collections.abc import Sequence

import numpy as np

from eafg_core.world.state import region_under
from eafg_core.world.transforms import invert, shift
from eafg_tamp.manipulation.fit import is_poised
from eafg_tamp.manipulation.push_sampling import footprint
from eafg_tamp.manipulation.reorientation import edge_grasps, grasps_now, overhang_wanted, present_rest
from eafg_tamp.manipulation.sampling_log import Tally
from eafg_tamp.manipulation.tasks import Task
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.solver import And, Not

_TO_SPARE = 0.01
"""Metres, for the error of a push."""
_WITH_A_GRASP = ("put", "sprinkle")
_FROM_THE_FRONT = 0.6
"""The least cosine between the hand and the way into a region."""


def way_to_the_edge(workspace: Workspace, name: str) -> float | None:
    """How many metres forward an object with no grasp has an edge grasp and does not tip. None if it has none."""
    if name not in workspace.poses or grasps_now(workspace, name):
        return None
    pose, rest, wanted = workspace.poses[name], present_rest(workspace, name), []
    for grasp in edge_grasps(workspace, name):
        if (pose.matrix @ invert(grasp.matrix))[:3, 0] @ workspace.regions[pose.region].pose[:3, 1] > _FROM_THE_FRONT:
            wanted.append(overhang_wanted(workspace, name, grasp) + _TO_SPARE)
    # Far enough for a choice of grasps, or else for one.
    for distance in np.quantile(wanted, (0.5, 0.25, 0.0)).tolist() if wanted else ():
        region = workspace.regions[pose.region]
        if is_poised(rest.kind, region, shift(*-distance * region.pose[:3, 1]) @ rest.footing(pose.matrix)):
            return distance
    return None


def drawing(workspace: Workspace, name: str) -> Task:
    """The task of pushing an object to where it has a grasp. It is looked at again before it is picked up."""
    return Task(("Drawn", name), (name,), facts=(("Awkward", name, workspace.poses[name]),), complete=False)


def second_chances(workspace: Workspace, task: Task, failures: Sequence[Tally]) -> list[Task]:
    """After a search in which a task's object could not be picked up, the task of pushing or turning it."""
    failed = [tally for tally in failures if tally.action.predicate == "pick"]
    # What is in the hand may have failed to be picked up again, from a spot where it never was.
    resting = [name for name in task.things if name in workspace.poses]
    own = [tally.action.args[0] for tally in failed if tally.action.args[0] in resting and _may_help(workspace, tally)]
    return [drawing(workspace, name) for name in dict.fromkeys(own) if _may_be_pushed(workspace, name)]


def regrasping(workspace: Workspace, task: Task) -> list[Task]:
    """After a search in which no grasp that a store has room for served the next action: to a surface with it first."""
    picked = {tally.action.args[0] for tally in workspace.ledger.successes("reach") if tally.action.predicate == "pick"}
    unused = {tally.action.args[0] for tally in workspace.ledger.failures() if tally.action.predicate in _WITH_A_GRASP}
    places = {
        name: region_under(workspace.map, workspace.world, name) for name in task.things if name in picked & unused
    }
    return [
        Task(And(Not(("At", name, workspace.poses[name])), ("HandEmpty",)), (name,), complete=False)
        for name, region in places.items()
        if region and region.role in ("shelf", "drawer", "bin")
    ]


def _may_help(workspace: Workspace, tally: Tally) -> bool:
    """The fingers must get to an object to push it. A turn brings an end nearer, by what it is longer than wide."""
    if any(all(blocker.unseen for blocker in blockers) for blockers in tally.blocked_paths):
        return False
    length, width = footprint(workspace, tally.action.args[0])[1]
    return tally.short is None or tally.short <= length - width


def _may_be_pushed(workspace: Workspace, name: str) -> bool:
    region = region_under(workspace.map, workspace.world, name)
    return region is not None and region.role in ("shelf", "surface", "drawer", "basin")
