"""The next thing to do to see more of a place: open it, take a view, or get an occluder out of the way."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from eafg_core.world.map import Region
from eafg_core.world.state import WorldState, cover_of, regions, riders, with_joint
from eafg_core.world.transforms import Array
from eafg_tamp.manipulation.tasks import Task, enclosures, ends_of, shut_doors
from eafg_tamp.manipulation.views import View, best_views, cells_of
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.solver import And, Equal, Not

_GOOD_VIEW = 0.3
"""A view that shows this share of what is left is taken before anything is lifted."""
_WORTH_A_LIFT = 0.3
"""The share more than the best view's that moving an occluder must reveal."""
_LEAST_VIEW = 0.02
_SHADOW = 0.35
"""How far from an object the cells that it hides can be."""


def opening(workspace: Workspace, doors: Sequence[str]) -> Task:
    """Open doors, and take the best view of what they closed off."""
    world = workspace.world
    for door in doors:
        world = with_joint(workspace.map, world, door, ends_of(workspace, door)[1])
    inside = [region for region in regions(workspace.map, world).values() if set(region.doors) & set(doors)]
    cells = cells_of(workspace, world, [region.name for region in inside], None)
    whole = np.vstack([workspace.request.coverage.grids[r.name].centres(r).reshape(-1, 3) for r in inside])
    views = best_views(workspace, world, inside[0], cells if len(cells) > len(whole) / 4 else whole)
    goal = [("At", door, world.joints[door]) for door in doors]
    if not views:
        return Task(And(*goal), tuple(doors))
    place = inside[0].store
    shut = [("Obstructs", d, position, place) for d in doors for position in (workspace.world.joints[d], 0.0)]
    return Task(And(*goal, ("Looked", place)), tuple(doors), facts=(("Worth", place, tuple(views)), *shut))


def revealing(
    workspace: Workspace, places: Sequence[Region], kinds: Sequence[str] | None, *, restore: bool = True
) -> Iterator[Task]:
    """Ways to see more of the regions, the best first. `kinds` are what might hide there; None asks for every cell.

    With `restore`, what is lifted is put back.
    """
    left = [region for region in places if len(cells_of(workspace, workspace.world, [region.name], kinds))]
    around = [outer for region in left for outer in enclosures(workspace, region.name)]
    if doors := list(dict.fromkeys(door for region in around for door in shut_doors(workspace, region))):
        yield replace(opening(workspace, doors), complete=False)
    if not left:
        return
    cells = cells_of(workspace, workspace.world, [region.name for region in left], kinds)
    views = best_views(workspace, workspace.world, left[0], cells)
    share = max((view.share for view in views), default=0.0)
    if share >= _GOOD_VIEW:
        yield _looking(left[0], views)
    for region in left:
        yield from _uncovering(workspace, region, cells_of(workspace, workspace.world, [region.name], kinds), restore)
    if _LEAST_VIEW <= share < _GOOD_VIEW:
        yield _looking(left[0], views)


def _looking(region: Region, views: Sequence[View]) -> Task:
    good = tuple(view for view in views if view.share >= views[0].share / 3)
    return Task(("Looked", region.name), facts=(("Worth", region.name, good),), complete=False)


def _uncovering(workspace: Workspace, region: Region, cells: Array, restore: bool) -> Iterator[Task]:
    def best(world: WorldState) -> tuple[float, list[View]]:
        views = best_views(workspace, world, region, cells)
        return max((view.share for view in views), default=0.0), views

    occluders = _occluders(workspace, region, cells)
    plain = best(workspace.world)[0] if occluders else 0.0
    options = [(*best(_without(workspace, name)), name) for name in occluders]
    for share, views, name in sorted(options, key=lambda option: -option[0]):
        if share < plain + _WORTH_A_LIFT * (1 - plain) or (plain >= _GOOD_VIEW and region.role != "container"):
            return
        pose, look = workspace.poses[name], _looking(region, views)
        lift = replace(look, things=(name,), facts=(*look.facts, ("Obstructs", name, pose, region.name)))
        if restore:
            home = ("Home", name, pose), ("Supported", name, pose, "home"), Equal(("Detour", name, "home"), 3)
            lift = replace(lift, goal=And(look.goal, ("At", name, pose)), facts=(*lift.facts, *home))
        yield lift
        if region.role in ("shelf", "surface") and pose.region == region.name:
            aside = And(Not(("At", name, pose)), ("HandEmpty",))
            yield Task(aside, (name,), facts=(("Slidable", name, pose),), complete=False)


def _occluders(workspace: Workspace, region: Region, cells: Array) -> list[str]:
    """A container's lid, or the objects that stand near the cells."""
    if region.role == "container":
        lid = cover_of(workspace.map, workspace.world, region.name)
        return [lid] if lid else []
    lids = {cover_of(workspace.map, workspace.world, name) for name in workspace.poses}
    return [
        name
        for name, pose in workspace.poses.items()
        if pose.region == region.name
        and name not in lids
        and np.linalg.norm(cells[:, :2] - pose.matrix[:2, 3], axis=1).min() < _SHADOW
    ]


def _without(workspace: Workspace, name: str) -> WorldState:
    gone = (name, *riders(workspace.map, workspace.world, name))
    return replace(workspace.world, items={key: item for key, item in workspace.world.items.items() if key not in gone})
