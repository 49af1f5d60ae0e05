"""Looks at one object, or at the space that the hand needs around it."""

from collections.abc import Iterator, Sequence

import numpy as np

from eafg_core.world.state import centre
from eafg_tamp.manipulation.carry_pose import present_carry
from eafg_tamp.manipulation.inspection import closer_look
from eafg_tamp.manipulation.next_best_view import ViewSampler, points_of
from eafg_tamp.manipulation.reorientation import present_rest
from eafg_tamp.manipulation.sampling_log import Tally
from eafg_tamp.manipulation.tasks import Task
from eafg_tamp.manipulation.workspace import Workspace

_ROOM = 0.06
"""Metres around an object that the open fingers may take up."""
_WORTH_A_LOOK = 0.1
"""The share of the unseen cells there that a view must show."""
_CHOICES = 6


def second_looks(workspace: Workspace) -> Iterator[Task]:
    """Looks at the subgoal's objects that only a glimpse has shown to be overturned. A sliver suits any side down."""
    for name in workspace.request.subgoal.args:
        if name in workspace.poses and not present_rest(workspace, name).is_upright:
            yield from closer_look(workspace, name)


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
            views = ViewSampler(workspace, world, workspace.regions[place], points, [present_carry(workspace)]).best()
            if good := tuple(view for view in views if view.share >= _WORTH_A_LOOK)[:_CHOICES]:
                yield Task(("Looked", (name, 0)), facts=(("Worth", (name, 0), good),), complete=False)
