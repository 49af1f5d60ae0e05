"""One view of a bank of open stores, where that is quicker than a view of each."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from eafg_core.world.map import Region
from eafg_tamp.manipulation.carry_pose import present_carry
from eafg_tamp.manipulation.next_best_view import Aim, ViewSampler, points_of
from eafg_tamp.manipulation.tasks import Task
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.solver import And

_BANK = 1.5
"""Metres between the middles of a region and of another in its bank, which must face the same way."""
_WORTH_IT = 0.6
"""The share of the other stores' unseen points that a view must show, besides all of the place's own."""
_LEVEL = 0.1
_CHOICES = 12


def bank_view(workspace: Workspace, places: Sequence[Region]) -> Iterator[Task]:
    """A look at open shelves or drawers that have not been seen yet, together with those of the stores beside them."""
    if not (own := [region for region in places if _awaits_a_look(workspace, region)]):
        return
    first = own[0]
    beside = [
        region
        for region in workspace.regions.values()
        if region not in own
        and math.dist(region.pose[:3, 3], first.pose[:3, 3]) <= _BANK
        and region.pose[:3, 1] @ first.pose[:3, 1] > 0.9
        and _awaits_a_look(workspace, region)
    ]
    world, kinds = workspace.world, workspace.request.sought
    # A board hides the shelf under it from afar, so shelves over one another are quicker to view from near by.
    if not beside or np.ptp([region.pose[2, 3] for region in (*own, *beside)]) > _LEVEL:
        return
    mine, theirs = (points_of(workspace, world, [each.name for each in group], kinds) for group in (own, beside))
    if not len(mine) or not len(theirs):
        return
    sampler = ViewSampler(
        workspace, world, first, np.vstack([mine, theirs]), [present_carry(workspace)], Aim.FREE_SPACE
    )
    ours = np.array([any(region.contains(point) for region in own) for point in sampler.points])
    if ours.all() or not ours.any():
        return
    views = tuple(v for v in sampler.best() if v.shows[ours].all() and v.shows[~ours].mean() >= _WORTH_IT)[:_CHOICES]
    if views:
        look = (first.name, 0)
        yield Task(And(("Looked", look)), facts=(("Worth", look, views),), complete=False)


def _awaits_a_look(workspace: Workspace, region: Region) -> bool:
    doors = (workspace.map.joints[door].is_active(workspace.world.joints[door]) for door in region.doors)
    stands_open = region.role in ("shelf", "drawer") and all(doors)
    return stands_open and not region.exempt and not workspace.request.coverage.glimpsed(region.name)
