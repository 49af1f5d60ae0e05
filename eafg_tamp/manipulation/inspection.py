"""Active perception: the next task that reveals more of a place, by opening it, viewing it or moving an occluder."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from eafg_core.perception.stencils import is_flat
from eafg_core.world.map import Region
from eafg_core.world.state import WorldState, cover_of, regions, riders, with_joint
from eafg_core.world.transforms import Array, apply
from eafg_tamp.manipulation.carry_pose import carrying, empty_handed, present_carry
from eafg_tamp.manipulation.next_best_view import Aim, View, ViewSampler, points_of
from eafg_tamp.manipulation.tasks import Fact, Task, enclosures, ends_of, shut_doors
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.pick import promising_grasps
from eafg_tamp.solver import And, Equal, Not

_GOOD_VIEW = 0.3
"""A view that shows this share of what is left is taken before anything is lifted."""
_WORTH_A_LIFT = 0.3
"""The share of what no plain view shows that moving an occluder must reveal."""
_LEAST_VIEW = 0.03
_VIEWS_IN_A_LIFT = 3
_GLIMPSE = 0.3
"""A pose estimate of less weight may be centimetres off."""
_HOME = "(home)"
"""Stands for the spot that an object came from. No region can have this name."""
_CHOICES = 12
_SHADOW = 0.35
"""The longest occlusion shadow of an object, in metres."""
_CLUSTER, _FEWEST_STRAYS = 0.15, 3
"""Unexplained points within this many metres are one cluster, if there are that many."""
_CLOSE, _ELSEWHERE = 1.3, 0.25
"""Metres: the range of a close view, and the least move of the camera that gives a new viewpoint."""


def opening(workspace: Workspace, doors: Sequence[str]) -> Task:
    """Open doors, and take the best view of what they closed off."""
    world = workspace.world
    for door in doors:
        world = with_joint(workspace.map, world, door, ends_of(workspace, door)[1])
    inside = [region for region in regions(workspace.map, world).values() if set(region.doors) & set(doors)]
    points = points_of(workspace, world, [region.name for region in inside], None)
    whole = np.vstack([workspace.request.coverage.grids[r.name].centres(r).reshape(-1, 3) for r in inside])
    points = points if len(points) > len(whole) / 4 else whole
    views = ViewSampler(workspace, world, inside[0], points, [empty_handed(workspace.model)]).best()
    shut = [(door, position) for door in doors for position in (workspace.world.joints[door], 0.0)]
    goal, facts = _looks(inside[0].store, [views] if views else [], shut)
    return Task(And(*goal, *(("At", door, world.joints[door]) for door in doors)), tuple(doors), facts=facts)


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
    shapes = {name: workspace.map.kinds.get(name) for name in kinds or workspace.map.kinds}
    for flat in (False, True):
        if alike := [name for name, kind in shapes.items() if bool(kind and is_flat(kind)) == flat]:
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
    if doors := list(dict.fromkeys(door for region in around for door in shut_doors(workspace, region))):
        yield replace(opening(workspace, doors), complete=False)
    if world.is_held(left[0].name):
        yield Task(("HandEmpty",), complete=False)
        return
    yield from _identifying(workspace, left, restore, 1 if aim is Aim.FLAT_THINGS else _FEWEST_STRAYS)
    views = ViewSampler(
        workspace, world, left[0], np.vstack(list(unseen.values())), [present_carry(workspace)], aim
    ).best()
    goal, facts = _looks(left[0].name, [views], ())
    look, share = Task(And(*goal), facts=facts, complete=False), views[0].share if views else 0.0
    if share >= _GOOD_VIEW:
        yield look
    for region in left:
        yield from _uncovering(workspace, region, unseen[region], restore, aim)
    if _LEAST_VIEW <= share < _GOOD_VIEW:
        yield look
    if (
        world.held
        and share < _LEAST_VIEW
        and ViewSampler(workspace, world, left[0], unseen[left[0]], [empty_handed(workspace.model)], aim).best()
    ):
        yield Task(("HandEmpty",), complete=False)


def closer_look(workspace: Workspace, name: str) -> Iterator[Task]:
    """A task to view again an object whose pose estimate has little weight."""
    sighting, pose = workspace.request.belief.sightings.get(name), workspace.poses.get(name)
    if sighting and sighting.weight < _GLIMPSE and pose and pose.region:
        points, region = apply(pose.matrix, workspace.kind(name).vertices), workspace.regions[pose.region]
        world = _without(workspace, name)
        if views := ViewSampler(workspace, world, region, points, [present_carry(workspace)]).best():
            goal, facts = _looks(name, [views], ())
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
    views = _nearest(workspace, [view for view in views if _range(workspace, view, here) >= _ELSEWHERE], middle)
    # When no close look is to be had, or one has not been enough, a neighbour may hide what would tell.
    occluded = not views or _range(workspace, views[0], middle) > _CLOSE
    if (occluded or math.dist(here, middle) < _CLOSE) and rng.random() < 0.5:
        yield from _uncovering(workspace, region, points, restore, Aim.NEAR_THINGS, closely=True)
    if views:
        goal, facts = _looks(region.name, [views], ())
        yield Task(And(*goal), facts=facts, complete=False)


def _nearest(workspace: Workspace, views: Sequence[View], point: Array) -> list[View]:
    """A few of the views that show much, from about as near as any."""
    rng, most = workspace.rng("nearest"), max((view.share for view in views), default=0.0)
    costs = {v: _range(workspace, v, point) + rng.uniform(0.0, 0.2) for v in views if v.share >= 0.6 * most}
    return sorted(costs, key=costs.__getitem__)[:3]


def _range(workspace: Workspace, view: View, point: Array) -> float:
    return math.dist(workspace.model.camera(view.looking)[:3, 3], point)


def _looks(
    place: str, looks: Sequence[Sequence[View]], occluders: Sequence[tuple[str, object]]
) -> tuple[list[Fact], tuple[Fact, ...]]:
    """The goal and the facts for some looks, each from one of its views, with the occluders not at those values."""
    goal, facts = list[Fact](), list[Fact]()
    for number, views in enumerate(looks):
        good = tuple(view for view in views if view.share >= _LEAST_VIEW / 2)[:_CHOICES] or tuple(views[:1])
        goal.append(("Looked", (place, number)))
        facts += [("Worth", (place, number), good), *(("Obstructs", *each, (place, number)) for each in occluders)]
    return goal, tuple(facts)


def _uncovering(
    workspace: Workspace, region: Region, points: Array, restore: bool, aim: Aim, *, closely: bool = False
) -> Iterator[Task]:
    """Looks with an occluder lifted, where that shows much more than a plain view. With `closely`, a near one."""
    if not (occluders := _occluders(workspace, region, points)):
        return
    views = ViewSampler(workspace, workspace.world, region, points, [empty_handed(workspace.model)], aim).best()
    plain = views[0].share if views else 0.0
    options = [(name, _looks_without(workspace, name, region, points, aim)) for name in occluders]
    for name, looks in sorted(options, key=lambda option: -sum(views[0].share for views in option[1])):
        # A container is awkward to lift, so any view that helps at all comes first.
        if workspace.kind(name).cavity and plain >= 2 * _LEAST_VIEW:
            continue
        if not looks or (looks[0][0].share < plain + _WORTH_A_LIFT * (1 - plain) and not closely):
            continue
        if closely:
            looks = [_nearest(workspace, looks[0], points.mean(axis=0))]
        pose = workspace.poses[name]
        goal, facts = _looks(region.name, looks, [(name, pose)])
        if workspace.model.description.aimed_by == "arm":
            facts += ("SetAside", name), *(("NeedsHand", look) for _, look in goal)
        if restore:
            goal.append(("At", name, pose))
            facts += ("Home", name, pose), ("Supported", name, pose, _HOME), Equal(("Detour", name, _HOME), 3)
        yield Task(And(*goal), (name,), facts=facts, complete=False)
        if region.role in ("shelf", "surface"):
            aside = And(Not(("At", name, pose)), ("HandEmpty",))
            yield Task(aside, (name,), facts=(("Slidable", name, pose),), complete=False)
    # Views are drawn at random, so the one for whose sake nothing was moved may be the only one that was found.
    if plain >= _LEAST_VIEW and not closely and not workspace.world.held:
        goal, facts = _looks(region.name, [views], ())
        yield Task(And(*goal), facts=facts, complete=False)


def _looks_without(workspace: Workspace, name: str, region: Region, points: Array, aim: Aim) -> list[list[View]]:
    """The looks to take while an object is in the hand, where it hides things too. Each adds to those before."""
    model = workspace.model
    carries = (carrying(model, workspace.kind(name), grasp) for grasp in promising_grasps(workspace, name))
    # A camera on the wrist sees little past a load, so it looks once the object has been put down.
    likely = list(islice(filter(None, carries), 0 if model.description.aimed_by == "arm" else 2)) or [
        empty_handed(model)
    ]
    sampler, looks = ViewSampler(workspace, _without(workspace, name), region, points, likely, aim), list[list[View]]()
    while len(looks) < _VIEWS_IN_A_LIFT:
        views = sampler.best([views[0] for views in looks])
        if not views or views[0].share < _LEAST_VIEW:
            break
        looks.append(views)
    return looks


def _occluders(workspace: Workspace, region: Region, points: Array) -> list[str]:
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


def _without(workspace: Workspace, name: str) -> WorldState:
    world = workspace.world
    gone = (name, *riders(workspace.map, world, name))
    return replace(world, items={key: item for key, item in world.items.items() if key not in gone})
