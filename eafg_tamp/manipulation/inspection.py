"""Active perception: the next task that reveals more of a place, by opening it, viewing it or moving an occluder."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from eafg_core.perception.stencils import is_flat
from eafg_core.world.map import Region
from eafg_core.world.state import regions, with_joint
from eafg_core.world.transforms import Array, apply
from eafg_tamp.manipulation.carry_pose import carrying, empty_handed, present_carry
from eafg_tamp.manipulation.door_range import door_range
from eafg_tamp.manipulation.grasp_choice import promising_grasps
from eafg_tamp.manipulation.next_best_view import Aim, View, ViewSampler, points_of
from eafg_tamp.manipulation.occluders import occluders, on_top_of, revealing_sides, share_shown, without
from eafg_tamp.manipulation.reorientation import grasps_now
from eafg_tamp.manipulation.tasks import Fact, Task, enclosures, ends_of, open_doors, shut_doors
from eafg_tamp.manipulation.values import Carry
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.solver import And, Equal, Not

_GOOD_VIEW = 0.3
"""A view that shows this share of what is left is taken before anything is lifted."""
_FAIR_VIEW, _CROWD = 0.1, 3
"""With so many objects near what is left, a view that shows this share is taken first too."""
_WORTH_A_LIFT = 0.3
"""The share of what no plain view shows that moving an occluder must reveal."""
_LEAST_VIEW, _PLAIN_VIEW = 0.03, 0.08
_VIEWS_IN_A_LIFT = 3
_GLIMPSE = 0.3
"""A pose estimate of less weight may be centimetres off."""
_HOME = "(home)"
"""Stands for the spot that an object came from. No region can have this name."""
_CHOICES = 12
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
    views = ViewSampler(workspace, world, inside[0], points, [empty_handed(workspace.model)]).best()
    shut = [(door, position) for door in doors for position in (workspace.world.joints[door], 0.0)]
    goal, facts = _looks(inside[0].store, [views] if views else [], shut)
    return Task(And(*goal, *opened), tuple(doors), facts=facts)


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
        yield from _leaf_by_leaf(workspace, left, doors)
    if world.is_held(left[0].name):
        yield Task(("HandEmpty",), complete=False)
        return
    yield from _identifying(workspace, left, restore, 1 if aim is Aim.FLAT_THINGS else _FEWEST_STRAYS)
    carry = present_carry(workspace)
    look, share = _plain_look(workspace, left[0], np.vstack(list(unseen.values())), aim, carry)
    if workspace.request.plain and kinds is not None:
        yield from [look] * (share >= _PLAIN_VIEW)
        return
    # In a crowd, a search for a way to move something takes far longer than a view.
    crowded = sum(len(occluders(workspace, region, unseen[region])) for region in left) >= _CROWD
    good = _FAIR_VIEW if crowded else _GOOD_VIEW
    if share >= good:
        yield look
    # The little that is left of one shelf is lost among the points of another that no view shows.
    own = [_plain_look(workspace, region, unseen[region], aim, carry) for region in left if len(left) > 1]
    yield from (task for task, shown in own if shown >= _GOOD_VIEW)
    for region in left:
        yield from _uncovering(workspace, region, unseen[region], restore, aim)
    if _LEAST_VIEW <= share < good:
        yield look
    yield from (task for task, shown in own if _FAIR_VIEW <= shown < _GOOD_VIEW)
    if (
        world.held
        and share < _LEAST_VIEW
        and ViewSampler(workspace, world, left[0], unseen[left[0]], [empty_handed(workspace.model)], aim).best()
    ):
        yield Task(("HandEmpty",), complete=False)


def _leaf_by_leaf(workspace: Workspace, places: Sequence[Region], doors: Sequence[str]) -> Iterator[Task]:
    """Ways to open a place. In a narrow aisle there may be no room between two open leaves, and one must do."""
    ajar = any(door in open_doors(workspace) for region in places for door in region.doors)
    narrow = any(door_range(workspace, door).parts_the_floor(ends_of(workspace, door)[1]) for door in doors)
    # A task without facts has no view, as when two leaves leave no way between them.
    if not narrow and ((both := opening(workspace, doors)).facts or len(doors) == 1):
        yield replace(both, complete=False, optional=ajar)
    if narrow or len(doors) > 1:
        yield from (replace(opening(workspace, [door]), complete=False, optional=ajar) for door in doors)


def _plain_look(workspace: Workspace, region: Region, points: Array, aim: Aim, carry: Carry) -> tuple[Task, float]:
    """A look that moves nothing, and the share of the points that it shows."""
    views = ViewSampler(workspace, workspace.world, region, points, [carry], aim).best()
    goal, facts = _looks(region.name, [views], ())
    return Task(And(*goal), facts=facts, complete=False), views[0].share if views else 0.0


def closer_look(workspace: Workspace, name: str) -> Iterator[Task]:
    """A task to view again an object whose pose estimate has little weight."""
    sighting, pose = workspace.request.belief.sightings.get(name), workspace.poses.get(name)
    if sighting and sighting.weight < _GLIMPSE and pose and pose.region:
        points, region = apply(pose.matrix, workspace.kind(name).vertices), workspace.regions[pose.region]
        world = without(workspace, name)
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
    """Tasks that move an occluder, where that shows much more than a plain view. With `closely`, for a near one."""
    if not (names := occluders(workspace, region, points)):
        return
    look, plain = _plain_look(workspace, region, points, aim, empty_handed(workspace.model))
    # Where many things each hide a little, and no view is left, one of them has to be the first.
    enough = plain + _WORTH_A_LIFT * (1 - plain) if plain >= _LEAST_VIEW else _FAIR_VIEW
    options = []
    # A container is awkward to lift, so any view that helps at all comes first.
    for name in (name for name in names if not workspace.kind(name).cavity or plain < 2 * _LEAST_VIEW):
        looks = _looks_without(workspace, name, region, points, aim)
        lifted = looks if looks and (closely or looks[0][0].share >= enough) else []
        # The top of a thing under a board shows only once the thing stands elsewhere.
        on_top = float(on_top_of(workspace, name, points).mean()) if plain < _LEAST_VIEW else 0.0
        if lifted or on_top >= enough:
            options.append((max(on_top, sum(views[0].share for views in lifted)), name, lifted))
    for _, name, looks in sorted(options, key=lambda option: -option[0]):
        if looks and grasps_now(workspace, name):
            nearest = [_nearest(workspace, looks[0], points.mean(axis=0))] if closely else looks
            yield _lifting(workspace, region, name, nearest, restore)
        if region.role != "container":
            least = 0.0 if closely else min(enough, plain + _FAIR_VIEW)
            yield _putting_aside(workspace, name, revealing_sides(workspace, name, points, aim, least))
    if not options and plain < _LEAST_VIEW and len(names) > 1:
        yield from _thinning(workspace, region, names, points, aim)
    # The caller's own samples may have missed the view for whose sake nothing was moved.
    if plain >= _LEAST_VIEW and not closely and not workspace.world.held:
        yield look


def _lifting(workspace: Workspace, region: Region, name: str, looks: Sequence[Sequence[View]], restore: bool) -> Task:
    pose = workspace.poses[name]
    goal, facts = _looks(region.name, looks, [(name, pose)])
    if workspace.model.description.aimed_by == "arm":
        facts += ("SetAside", name), *(("NeedsHand", look) for _, look in goal)
    if restore:
        goal.append(("At", name, pose))
        facts += ("Home", name, pose), ("Supported", name, pose, _HOME), Equal(("Detour", name, _HOME), 3)
    return Task(And(*goal), (name,), facts=facts, complete=False)


def _putting_aside(workspace: Workspace, name: str, sides: tuple[float, ...]) -> Task:
    """Carry an object to a free spot on a surface, or slide it to one of these sides."""
    pose = workspace.poses[name]
    facts = (("Slidable", name, pose, sides),) if sides else ()
    return Task(And(Not(("At", name, pose)), ("HandEmpty",)), (name,), facts=facts, complete=False)


def _thinning(workspace: Workspace, region: Region, names: Sequence[str], points: Array, aim: Aim) -> Iterator[Task]:
    """Where things stand in a row and no one alone hides the points: take away the foremost that matters."""

    def shown(gone: Sequence[str]) -> float:
        return share_shown(workspace, without(workspace, *gone), region, points, aim)

    portable = [name for name in names if grasps_now(workspace, name)]
    if len(portable) > 1 and (most := shown(portable)) >= _GOOD_VIEW:
        for name in sorted(portable, key=lambda name: workspace.poses[name].matrix[:3, 3] @ region.pose[:3, 1]):
            if shown([other for other in portable if other != name]) <= most - _FAIR_VIEW:
                yield _putting_aside(workspace, name, ())


def _looks_without(workspace: Workspace, name: str, region: Region, points: Array, aim: Aim) -> list[list[View]]:
    """The looks to take while an object is in the hand, where it hides things too. Each adds to those before."""
    model = workspace.model
    carries = (carrying(model, workspace.kind(name), grasp) for grasp in promising_grasps(workspace, name))
    # A camera on the wrist sees little past a load, so it looks once the object has been put down.
    likely = list(islice(filter(None, carries), 0 if model.description.aimed_by == "arm" else 2)) or [
        empty_handed(model)
    ]
    sampler, looks = ViewSampler(workspace, without(workspace, name), region, points, likely, aim), list[list[View]]()
    while len(looks) < _VIEWS_IN_A_LIFT:
        views = sampler.best([views[0] for views in looks])
        if not views or views[0].share < _LEAST_VIEW:
            break
        looks.append(views)
    return looks
