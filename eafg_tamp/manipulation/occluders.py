"""The objects that keep a camera from some points, and what moving one would change. Lengths are in metres."""

from dataclasses import replace

import numpy as np

from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.map import Region
from eafg_core.world.state import WorldState, cover_of, riders, with_pose
from eafg_core.world.transforms import Array, apply, shift
from eafg_tamp.manipulation.carry_pose import empty_handed
from eafg_tamp.manipulation.next_best_view import Aim, ViewSampler
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.slide import ways_aside

_SHADOW = 0.35
"""The longest occlusion shadow of an object."""
_OVERHANG, _ON_TOP = 0.05, (-0.01, 0.08)
"""What lies on an object reaches so far beyond its sides, and is within these heights over its top."""


def occluders(workspace: Workspace, region: Region, points: Array) -> list[str]:
    """A container's lid, or the objects that stand near the points."""
    if region.role == "container":
        lid = cover_of(workspace.map, workspace.world, region.name)
        return [lid] if lid else []
    lids = {cover_of(workspace.map, workspace.world, name) for name in workspace.poses}
    return [
        name
        for name, pose in workspace.poses.items()
        if pose.region == region.name
        and name not in lids
        and np.linalg.norm(points[:, :2] - pose.matrix[:2, 3], axis=1).min() < _SHADOW
    ]


def without(workspace: Workspace, *names: str) -> WorldState:
    """The believed world with these objects gone, and what they carry."""
    world = workspace.world
    gone = {each for name in names for each in (name, *riders(workspace.map, world, name))}
    return replace(world, items={key: item for key, item in world.items.items() if key not in gone})


def on_top_of(workspace: Workspace, name: str, points: Array) -> Mask:
    """Which points stand for something that lies on an object. They go where it goes."""
    corners = apply(workspace.poses[name].matrix, workspace.kind(name).vertices)
    low, high = corners.min(axis=0), corners.max(axis=0)
    over = points[:, 2] - high[2]
    within = ((points[:, :2] > low[:2] - _OVERHANG) & (points[:, :2] < high[:2] + _OVERHANG)).all(axis=1)
    return within & (over > _ON_TOP[0]) & (over < _ON_TOP[1])


def share_shown(workspace: Workspace, world: WorldState, region: Region, points: Array, aim: Aim) -> float:
    """The most of the points that one view shows, with an empty hand and things as in `world`."""
    views = ViewSampler(workspace, world, region, points, [empty_handed(workspace.model)], aim).best()
    return max((view.share for view in views), default=0.0)


def revealing_sides(workspace: Workspace, name: str, points: Array, aim: Aim, least: float) -> tuple[float, ...]:
    """The sides, -1 for the left and 1 for the right, to which sliding an object shows that share of the points."""
    pose, borne, sides = workspace.poses[name], on_top_of(workspace, name, points), []
    region = workspace.regions[pose.region]
    for side, move in ways_aside(workspace, name, pose).items() if region.role in ("shelf", "surface") else ():
        world = with_pose(workspace.map, workspace.world, name, shift(*move) @ pose.matrix)
        if share_shown(workspace, world, region, points + np.outer(borne, move), aim) >= least:
            sides.append(side)
    return tuple(sides)
