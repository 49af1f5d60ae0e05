"""Doors that keep the camera from a place: a neighbour's that stands open, or its own that is not open enough."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce

from eafg_core.world.map import Region
from eafg_core.world.state import regions, with_joint
from eafg_tamp.manipulation.carry_pose import empty_handed
from eafg_tamp.manipulation.door_range import door_range
from eafg_tamp.manipulation.next_best_view import Aim, ViewSampler, points_of
from eafg_tamp.manipulation.tasks import Task, is_jammed, open_doors, shutting, widening
from eafg_tamp.manipulation.workspace import Workspace

_NEAR = 2.0
"""Metres from a place within which another door may hide it, or stand where the robot would."""
_GAIN = 0.25
"""The further share of what is unseen that moving a door must show."""


def doors_out_of_the_view(workspace: Workspace, places: Sequence[Region], kinds: Sequence[str]) -> Iterator[Task]:
    """Tasks that move a door, where a view of the regions would then show more of where those kinds could hide."""
    movable = [door for door in open_doors(workspace) if not is_jammed(workspace, door)]
    own = [door for door in movable if any(door in region.doors for region in places)]
    away = {door: math.dist(workspace.map.joints[door].frame[:2, 3], places[0].pose[:2, 3]) for door in movable}
    others = sorted((door for door in movable if door not in own and away[door] < _NEAR), key=away.__getitem__)
    limits = {door: door_range(workspace, door).limit for door in own}
    wider = {door: limit for door, limit in limits.items() if workspace.world.joints[door] < 0.92 * limit}
    if not (others or wider):
        return
    enough = _best_share(workspace, places, kinds, {}) + _GAIN
    if others and _best_share(workspace, places, kinds, dict.fromkeys(others, 0.0)) >= enough:
        yield from (replace(shutting(workspace, door), optional=True) for door in others)
    if wider and _best_share(workspace, places, kinds, wider) >= enough:
        yield from widening(workspace, places)


def _best_share(
    workspace: Workspace, places: Sequence[Region], kinds: Sequence[str], positions: Mapping[str, float]
) -> float:
    """The most that one view shows of what is unseen in one of the regions, with some joints at other positions."""
    world = reduce(lambda world, at: with_joint(workspace.map, world, *at), positions.items(), workspace.world)
    moved, shares = regions(workspace.map, world), [0.0]
    for name in (region.name for region in places):
        if len(points := points_of(workspace, world, [name], kinds)):
            sampler = ViewSampler(
                workspace, world, moved[name], points, [empty_handed(workspace.model)], Aim.FREE_SPACE
            )
            shares += [view.share for view in sampler.best()]
    return max(shares)
