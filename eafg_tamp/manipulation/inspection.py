"""Active perception: the next task that reveals more of a place, by opening it, viewing it or moving an occluder."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from eafg_core.evidence.look_costs import FEW_STORES
from eafg_core.evidence.storage_prior import height_prior
from eafg_core.perception.sought_shapes import kinds_named
from eafg_core.perception.stencils import is_flat
from eafg_core.ports import LOOKING
from eafg_core.world.literals import literal
from eafg_core.world.map import Region
from eafg_core.world.state import regions, with_joint
from eafg_core.world.transforms import Array, apply
from eafg_tamp.manipulation.carry_pose import empty_handed, present_carry
from eafg_tamp.manipulation.door_range import door_range
from eafg_tamp.manipulation.looks import (
    FAIR_VIEW,
    GOOD_VIEW,
    LEAST_VIEW,
    VAIN_LOOKS,
    looks_for,
    nearest_views,
    plain_look,
    range_of,
)
from eafg_tamp.manipulation.next_best_view import Aim, ViewSampler, is_under_the_eye, points_of
from eafg_tamp.manipulation.occluders import without
from eafg_tamp.manipulation.pockets import Pocket, pockets_of
from eafg_tamp.manipulation.removal import has_failed
from eafg_tamp.manipulation.tasks import Task, enclosures, ends_of, open_doors, shut_doors
from eafg_tamp.manipulation.uncovering import uncovering
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.solver import And

_CROWD = 3
"""With so many objects in a place, a fair view is taken before anything is moved, and else only a good one."""
_WORTH_A_VIEW, _THROUGH_ONE_LEAF = 0.012, 0.12
"""In a first look, the least chance that a view must have of showing a thing; and with a leaf shut."""
_ON_THE_FLOOR = 0.08
"""Metres over a region's floor. A first look is not for what might lie on top of other things."""
_ANY_VIEW = 0.004
_SPOTS = 200
_GLIMPSE = 0.3
"""A pose estimate of less weight may be centimetres off."""
_CLUSTER, _FEWEST_STRAYS = 0.15, 3
"""Unexplained points within this many metres are one cluster, if there are that many."""
_CLOSE, _ELSEWHERE = 1.3, 0.25
"""Metres: the range of a close view, and the least move of the camera that gives a new viewpoint."""


def opening(workspace: Workspace, doors: Sequence[str]) -> Task:
    """Open doors, and take the best view of what they closed off. If one closes the aisle, the look comes later."""
    world = workspace.world
    for door in doors:
        world = with_joint(workspace.map, world, door, ends_of(workspace, door)[1])
    opened = [("At", door, world.joints[door]) for door in doors]
    if any(door_range(workspace, door).parts_the_floor(world.joints[door]) for door in doors):
        return Task(And(*opened), tuple(doors))
    inside = [region for region in regions(workspace.map, world).values() if set(region.doors) & set(doors)]
    points = points_of(workspace, world, [region.name for region in inside], None)
    whole = np.vstack([workspace.request.coverage.grids[r.name].centres(r).reshape(-1, 3) for r in inside])
    points = points if len(points) > len(whole) / 4 else whole
    if workspace.request.plain:
        points = _likely_spots(workspace, inside)
    views = ViewSampler(workspace, world, inside[0], points, [empty_handed(workspace.model)]).best()
    shut = [(door, position) for door in doors for position in (workspace.world.joints[door], 0.0)]
    goal, facts = looks_for(inside[0].store, [views] if views else [], shut)
    return Task(And(*goal, *opened), tuple(doors), facts=facts)


def _likely_spots(workspace: Workspace, places: Sequence[Region]) -> Array:
    """Points just over the regions' floors, as many on each as it is likely to hold a thing."""
    rng, spots = workspace.rng("spots"), []
    for region in places:
        own = rng.uniform((-0.47, -0.47, 0.3), (0.47, 0.47, 0.6), (math.ceil(_SPOTS * height_prior(region)), 3))
        spots.append(apply(region.pose, own * (*region.size[:2], min(_ON_THE_FLOOR, region.size[2]))))
    return np.vstack(spots)


def revealing(
    workspace: Workspace, places: Sequence[Region], kinds: Sequence[str] | None, *, restore: bool = True
) -> Iterator[Task]:
    """Ways to see more of the regions, the best first. `kinds` are what might hide there; None asks for every cell.

    With `restore`, what is lifted is put back.
    """
    if kinds is None:
        yield from _revealing(workspace, places, None, restore, Aim.NEAR_THINGS)
        return
    # Flat things need views of their own, which would not show all that the others could be behind.
    shapes = {name: kinds_named(workspace.map, [name])[0] for name in kinds or workspace.map.kinds or ("",)}
    for flat in (False, True):
        if alike := [name for name, kind in shapes.items() if is_flat(kind) == flat]:
            yield from _revealing(workspace, places, alike, restore, Aim.FLAT_THINGS if flat else Aim.FREE_SPACE)


def _revealing(
    workspace: Workspace, places: Sequence[Region], kinds: Sequence[str] | None, restore: bool, aim: Aim
) -> Iterator[Task]:
    world = workspace.world
    unseen = {region: points_of(workspace, world, [region.name], kinds) for region in places}
    left = [region for region in places if len(unseen[region])]
    if not left:
        return
    around = [outer for region in left for outer in enclosures(workspace, region.name)]
    doors = list(dict.fromkeys(door for region in around for door in shut_doors(workspace, region)))
    ajar = any(door in open_doors(workspace) for region in left for door in region.doors)
    yield from _opening_to_look(workspace, doors) if doors else ()
    if doors and ajar and kinds is not None:
        # The second leaf may shut the robot out, so what shows well through the first is taken now.
        yield from _first_views(workspace, {region: unseen[region] for region in left}, aim, _THROUGH_ONE_LEAF)
    yield from _leaf_by_leaf(workspace, doors, optional=ajar)
    if world.is_held(left[0].name):
        yield Task(("HandEmpty",), complete=False)
        return
    yield from _identifying(workspace, left, restore, 1 if aim is Aim.FLAT_THINGS else _FEWEST_STRAYS)
    carry = present_carry(workspace)
    if workspace.request.plain and kinds is not None:
        yield from _first_views(workspace, {region: unseen[region] for region in left}, aim, _WORTH_A_VIEW)
        return
    look, share = plain_look(workspace, left[0], np.vstack(list(unseen.values())), aim, carry)
    # In a crowd, a search for a way to move something takes far longer than a view.
    names = {region.name for region in left}
    crowded = sum(pose.region in names for pose in workspace.poses.values()) >= _CROWD
    good = FAIR_VIEW if crowded else GOOD_VIEW
    trusted = kinds is None or workspace.request.in_vain.count(LOOKING) < VAIN_LOOKS
    if trusted and share >= GOOD_VIEW:
        yield look
    # The little that is left behind one thing is lost among the points behind another, which no view shows.
    pockets = [Pocket(region, unseen[region]) for region in left]
    if kinds is not None:
        pockets = _likeliest_first(each for region in left for each in pockets_of(region, unseen[region]))
    # One point that shows rules out a whole pose, so where a halt is near, any view is better than none.
    poor, least = [], LEAST_VIEW if kinds is None or len(workspace.map.stores) > FEW_STORES else _ANY_VIEW
    for pocket in pockets:
        task, shown = plain_look(workspace, pocket.region, pocket.points, aim, carry) if pockets[1:] else (look, share)
        if shown < good and kinds is not None and is_under_the_eye(workspace, pocket.region):
            wedge = plain_look(workspace, pocket.region, pocket.underside, aim, carry)
            task, shown = max((task, shown), wedge, key=lambda each: each[1])
        if trusted and shown >= good and (task is not look or share < GOOD_VIEW):
            yield task
        elif shown >= least:
            poor.append((shown, task))
    for pocket in pockets:
        yield from uncovering(workspace, pocket, aim, restore=restore, crowded=crowded and kinds is not None)
    if kinds is None or workspace.request.in_vain.count(LOOKING) < 2 * VAIN_LOOKS:
        yield from (task for _, task in sorted(poor, key=lambda each: -each[0]))
    if (
        world.held
        and share < LEAST_VIEW
        and ViewSampler(workspace, world, left[0], unseen[left[0]], [empty_handed(workspace.model)], aim).best()
    ):
        yield Task(("HandEmpty",), complete=False)


def _first_views(workspace: Workspace, unseen: Mapping[Region, Array], aim: Aim, least: float) -> Iterator[Task]:
    """Looks that move nothing, each with at least that chance of showing a thing."""
    low = {region: points[points[:, 2] <= region.pose[2, 3] + _ON_THE_FLOOR] for region, points in unseen.items()}
    pockets = _likeliest_first(each for region, points in low.items() for each in pockets_of(region, points))
    least *= 4 ** workspace.request.in_vain.count(LOOKING)
    for pocket in (pocket for pocket in pockets if pocket.chance >= least):
        points = pocket.underside if is_under_the_eye(workspace, pocket.region) else pocket.points
        look, share = plain_look(workspace, pocket.region, points, aim, present_carry(workspace))
        if share >= LEAST_VIEW and share * pocket.chance >= least:
            yield look


def _likeliest_first(pockets: Iterable[Pocket]) -> list[Pocket]:
    return sorted(pockets, key=lambda pocket: -pocket.chance)


def _opening_to_look(workspace: Workspace, doors: Sequence[str]) -> Iterator[Task]:
    """Open all of a place's shut doors and look in, unless that leaves no way between them or has failed."""
    narrow = any(door_range(workspace, door).parts_the_floor(ends_of(workspace, door)[1]) for door in doors)
    if not narrow and not has_failed(workspace, "look", doors[0]) and (task := opening(workspace, doors)).facts:
        yield replace(task, complete=False, optional=True)
        workspace.in_vain.append(literal("look", doors[0]))


def _leaf_by_leaf(workspace: Workspace, doors: Sequence[str], *, optional: bool) -> Iterator[Task]:
    """Open one door. A view is easier to find once it stands where it does, and in a narrow aisle one must do."""
    for door in (door for door in doors if not (optional and has_failed(workspace, "pull", door))):
        yield Task(("At", door, ends_of(workspace, door)[1]), (door,), complete=False, optional=optional)
        workspace.in_vain.append(literal("pull", door))


def closer_look(workspace: Workspace, name: str) -> Iterator[Task]:
    """A task to view again an object whose pose estimate has little weight."""
    sighting, pose = workspace.request.belief.sightings.get(name), workspace.poses.get(name)
    if sighting and sighting.weight < _GLIMPSE and pose and pose.region:
        points, region = apply(pose.matrix, workspace.kind(name).vertices), workspace.regions[pose.region]
        world = without(workspace, name)
        if views := ViewSampler(workspace, world, region, points, [present_carry(workspace)]).best():
            goal, facts = looks_for(name, [views], ())
            yield Task(And(*goal), facts=facts, complete=False)


def _identifying(workspace: Workspace, places: Sequence[Region], restore: bool, fewest: int) -> Iterator[Task]:
    """Tasks to view a cluster of `fewest` or more unexplained points from a close and new viewpoint."""
    grids, rng = workspace.request.coverage.grids, workspace.rng("strays")
    if not (strange := [region for region in places if len(grids[region.name].strays) >= fewest]):
        return
    region = strange[rng.integers(len(strange))]
    points = apply(region.pose, grids[region.name].strays[:, :3])
    points = points[np.linalg.norm(points - rng.choice(points), axis=1) <= _CLUSTER]
    if len(points) < fewest:
        return
    middle, here = points.mean(axis=0), workspace.model.description.camera_pose(workspace.request.belief.robot)[:3, 3]
    views = ViewSampler(workspace, workspace.world, region, points, [present_carry(workspace)]).best()
    views = nearest_views(workspace, [view for view in views if range_of(workspace, view, here) >= _ELSEWHERE], middle)
    # When no close look is to be had, or one has not been enough, a neighbour may hide what would tell.
    occluded = not views or range_of(workspace, views[0], middle) > _CLOSE
    if (occluded or math.dist(here, middle) < _CLOSE) and rng.random() < 0.5:
        yield from uncovering(workspace, Pocket(region, points), Aim.NEAR_THINGS, restore=restore, closely=True)
    if views:
        goal, facts = looks_for(region.name, [views], ())
        yield Task(And(*goal), facts=facts, complete=False)
