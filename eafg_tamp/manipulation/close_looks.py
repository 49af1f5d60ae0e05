"""Looks at one object, or at the space that the hand needs around it."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.spatial import KDTree

from eafg_core.domain.looks import SEEN_CLOSER
from eafg_core.world.literals import literal
from eafg_core.world.state import centre
from eafg_core.world.transforms import Array
from eafg_tamp.manipulation.carry_pose import present_carry
from eafg_tamp.manipulation.examining import for_a_grasp
from eafg_tamp.manipulation.fragments import fragments_of
from eafg_tamp.manipulation.inspection import closer_look
from eafg_tamp.manipulation.next_best_view import ViewSampler, points_of
from eafg_tamp.manipulation.reorientation import grasps_now, present_rest
from eafg_tamp.manipulation.sampling_log import Blocker, Tally
from eafg_tamp.manipulation.slipped_grasps import slips_of
from eafg_tamp.manipulation.tasks import Task
from eafg_tamp.manipulation.unseen_lids import unseen_rim
from eafg_tamp.manipulation.workspace import Workspace

_ROOM = 0.06
"""Metres around an object that the open fingers may take up."""
_ALONG_THE_HAND, _BESIDE = (0.0, 0.08, 0.16, 0.24), 0.09
"""Metres: behind the tool, and from those points to what the hand or the forearm may meet."""
_WORTH_A_LOOK, _WORTH_A_DETOUR = 0.1, 0.25
"""The share of the unseen cells there that a view must show: as a last resort, and before others are tried."""
_OF_A_RIM = 0.02
_CHOICES = 6


def second_looks(workspace: Workspace) -> Iterator[Task]:
    """Looks at the subgoal's objects that may have a lid, seem overturned, or have no safe grasp as measured."""
    subgoal = workspace.request.subgoal
    moved = subgoal.args[:1] if subgoal.predicate not in ("inspected", SEEN_CLOSER) else ()
    for name in subgoal.args:
        if moved and name in workspace.poses and len(rim := unseen_rim(workspace, name)):
            yield from _look(workspace, name, workspace.poses[name].region, rim, _OF_A_RIM)
        if name in workspace.poses and not present_rest(workspace, name).is_upright:
            yield from closer_look(workspace, name)
        elif name in workspace.poses and name in moved and workspace.kind(name).is_measured:
            # What may be the rest of it, or has let it slip, shows from nearer or from elsewhere.
            wanted = len(slips_of(workspace, name)) + bool(fragments_of(workspace.world, name))
            if not grasps_now(workspace, name) or workspace.request.in_vain.count(literal("look", name)) < wanted:
                yield from for_a_grasp(workspace, name)


def looks_around(workspace: Workspace, failures: Sequence[Tally]) -> Iterator[Task]:
    """Looks at the unseen cells that kept the hand from an object. They are too few to steer a view of the region."""
    world = workspace.world
    for tally in failures:
        name = tally.action.args[-1]
        place = workspace.poses[name].region if name in workspace.poses else ""
        if not any(each.unseen and each.name == place for blockers in tally.near_misses for each in blockers):
            continue
        points = points_of(workspace, world, [place], None)
        away = np.linalg.norm((points - centre(workspace.map, world.items[name]))[:, :2], axis=1)
        if len(points := points[away <= present_rest(workspace, name).kind.radius + _ROOM]):
            yield from _look(workspace, name, place, points, _WORTH_A_LOOK)


def looks_along(workspace: Workspace, tally: Tally, blockers: tuple[Blocker, ...]) -> Iterator[Task]:
    """Looks at the unseen cells by the way that the hand and the forearm would have taken, but for these blockers."""
    if (path := tally.blocked_paths.get(blockers)) is None:
        return
    tools = np.array([workspace.model.tool(q) for rows in (path.approach, path.work, path.retreat) for q in rows[::3]])
    spine = KDTree(np.vstack([tools[:, :3, 3] - back * tools[:, :3, 0] for back in _ALONG_THE_HAND]))
    for place in (blocker.name for blocker in blockers if blocker.unseen):
        points = points_of(workspace, workspace.world, [place], None)
        if len(points := points[spine.query(points)[0] <= _BESIDE]):
            yield from _look(workspace, place, place, points, _WORTH_A_DETOUR)


def _look(workspace: Workspace, subject: str, place: str, points: Array, least: float) -> Iterator[Task]:
    views = ViewSampler(workspace, workspace.world, workspace.regions[place], points, [present_carry(workspace)]).best()
    if good := tuple(view for view in views if view.share >= least)[:_CHOICES]:
        yield Task(("Looked", (subject, 0)), facts=(("Worth", (subject, 0), good),), complete=False)
