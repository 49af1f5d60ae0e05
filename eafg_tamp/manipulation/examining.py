"""Tasks that show more of one instance: another side, all sides in the hand, or what is under it."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.world.literals import literal
from eafg_core.world.map import Region
from eafg_core.world.state import centre, support_of
from eafg_core.world.transforms import Array, apply
from eafg_tamp.manipulation.base_placement import seconds_to
from eafg_tamp.manipulation.bearings import bearing_of, novelty, outline_points
from eafg_tamp.manipulation.carry_pose import present_carry
from eafg_tamp.manipulation.cartesian import upwards
from eafg_tamp.manipulation.looks import FAIR_VIEW, looks_for, range_of
from eafg_tamp.manipulation.next_best_view import Aim, View, ViewSampler
from eafg_tamp.manipulation.occluders import occluders, share_shown, without
from eafg_tamp.manipulation.removal import removals, stays
from eafg_tamp.manipulation.tasks import Task, enclosures, ends_of, open_doors, shut_doors, surfaces_near
from eafg_tamp.manipulation.uncovering import lifting, looks_without, putting_back
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.slide import EITHER_SIDE
from eafg_tamp.solver import And

VIEWS_IN_PLACE = 2
"""After so many looks that settled nothing, a thing is taken in the hand."""
_ANOTHER_SIDE = math.radians(28)
_SIDES_FOR_A_GRASP = 3
_UNHIDDEN, _MOSTLY = 0.92, 0.6
_FINER = 1.25
"""A view from the same side is new when its pixels are finer by this factor."""
_NEAR = 1.2
"""Metres. A farther view is taken only if it is about as near as any can be."""
_ASIDE, _A_SECOND = 0.3, 0.006
"""What a radian from the known sides gains a view, and what a second of travel costs it, in metres of range."""
_CHOICES = 6
_GUESSES = 2000
_OFF_THE_SEEN, _ELSEWHERE = 0.004, 0.2
"""Metres: from a guessed point to what was measured, and from the camera to a new viewpoint."""


def openings(workspace: Workspace, name: str, *, ajar_too: bool) -> Iterator[Task]:
    """Tasks that each open a door before an object: of a store that is all shut, or with `ajar_too` any."""
    for region in enclosures(workspace, name):
        if ajar_too or not set(region.doors) & set(open_doors(workspace)):
            for door in shut_doors(workspace, region):
                yield Task(("At", door, ends_of(workspace, door)[1]), (door,), complete=False, optional=ajar_too)


def another_side(workspace: Workspace, name: str, least: float = _UNHIDDEN) -> Iterator[Task]:
    """A near look that shows that share of an instance where it is, from a side that its views lack."""
    if name not in workspace.poses:
        return
    item, model = workspace.world.items[name], workspace.model
    middle, points = centre(workspace.map, item), apply(item.pose, outline_points(workspace.kind(name)))
    carries, world = [present_carry(workspace)], without(workspace, name)
    sampler = ViewSampler(workspace, world, _place_of(workspace, name), points, carries, close=True)
    eyes = {view: model.camera(view.looking)[:3, 3] for view in sampler.best() if view.share >= least}
    ranges, costs = {view: math.dist(eye, middle) for view, eye in eyes.items()}, dict[View, float]()
    for view, distance in ranges.items():
        pixel = distance / model.description.spec.camera.focal
        aside = novelty(item.views, bearing_of(item.pose, eyes[view]), _FINER * pixel)
        if aside >= _ANOTHER_SIDE and distance <= max(_NEAR, 1.1 * min(ranges.values())):
            travel = float(seconds_to(workspace, view.stance.values[None])[0])
            costs[view] = distance - _ASIDE * min(aside, math.pi / 2) + _A_SECOND * travel - view.share
    if costs:
        goal, facts = looks_for(name, [sorted(costs, key=costs.__getitem__)[:_CHOICES]], ())
        yield Task(And(*goal), facts=facts, optional=True)


def for_a_grasp(workspace: Workspace, name: str) -> Iterator[Task]:
    """A look that may shrink what was guessed of an instance, and so give it a grasp or the hand room."""
    again = literal("look", name)
    if workspace.kind(name).is_measured and workspace.request.in_vain.count(again) < _SIDES_FOR_A_GRASP:
        for task in chain(
            openings(workspace, name, ajar_too=False), _behind(workspace, name), another_side(workspace, name, _MOSTLY)
        ):
            workspace.in_vain += [] if task.things else [again]
            yield replace(task, complete=False, optional=True)


def _behind(workspace: Workspace, name: str) -> Iterator[Task]:
    """A look into the volume that was only guessed, past the part that was seen."""
    item, kind, rng = workspace.world.items[name], workspace.kind(name), workspace.rng("guessed")
    seen = replace(kind, solids=tuple(solid for solid in kind.body if not solid.guessed))
    points = rng.uniform(kind.vertices.min(axis=0), kind.vertices.max(axis=0), (_GUESSES, 3))
    points = points[(shape_of(kind.solids).gaps(points, 0.0) <= 0.0) & (points[:, 2] > _OFF_THE_SEEN * 3)]
    if (
        not seen.solids
        or len(points := points[np.isinf(shape_of(seen.solids).gaps(points, _OFF_THE_SEEN))]) < _GUESSES / 100
    ):
        return
    world = replace(workspace.world, items={**workspace.world.items, name: replace(item, shape=seen)})
    place, carries = _place_of(workspace, name), [present_carry(workspace)]
    views = ViewSampler(workspace, world, place, apply(item.pose, points), carries, Aim.FREE_SPACE, close=True).best()
    here = workspace.model.camera(workspace.q)[:3, 3]
    if views := [view for view in views if view.share >= FAIR_VIEW and range_of(workspace, view, here) >= _ELSEWHERE]:
        goal, facts = looks_for(name, [views], ())
        yield Task(And(*goal), facts=facts)


def in_the_hand(workspace: Workspace, name: str) -> Iterator[Task]:
    """Tasks that hold an instance up before the camera, and put it back, or else down on a surface."""
    if workspace.model.description.aimed_by == "arm":
        return
    shown, facts = ("HeldUp", name), (("WorthHoldingUp", name),)
    if name in workspace.poses:
        back, home = putting_back(workspace, name)
        yield Task(And(shown, back), (name,), facts=(*facts, *home))
    yield Task(And(shown, ("HandEmpty",)), (name,), facts=facts, optional=name in workspace.poses)


def into_view(workspace: Workspace, name: str) -> Iterator[Task]:
    """Tasks that move what stands before an instance."""
    if name in workspace.poses and workspace.poses[name].region:
        points = apply(workspace.poses[name].matrix, outline_points(workspace.kind(name)))
        region = _place_of(workspace, name)

        def shown(*gone: str) -> float:
            return share_shown(workspace, without(workspace, *gone), region, points, Aim.NEAR_THINGS)

        if (plain := shown(name)) >= _UNHIDDEN:
            return
        for other in occluders(workspace, region, points):
            if other != name and not stays(workspace, other) and shown(name, other) >= plain + FAIR_VIEW:
                yield from removals(workspace, other, EITHER_SIDE, crowded=True)


def underneath(workspace: Workspace, name: str) -> Iterator[Task]:
    """A task that lifts an instance, looks at where it stood and into what bore it, and puts it back."""
    region = _place_of(workspace, name)
    if looks := looks_without(workspace, name, region, _covered(workspace, name), Aim.NEAR_THINGS):
        yield replace(lifting(workspace, region, name, looks, restore=True), complete=True)


def _covered(workspace: Workspace, name: str) -> Array:
    """Points just over an instance's footprint, and down to the floor of a container that it lies on."""
    points = outline_points(workspace.kind(name)) * (0.8, 0.8, 0.0) + (0.0, 0.0, 0.01)
    points = apply(workspace.poses[name].matrix, points)
    if inside := workspace.regions.get(support_of(workspace.map, workspace.world, name) or ""):
        floor = workspace.rng("inside").uniform((-0.3, -0.3, 0.0), (0.3, 0.3, 0.0), points.shape) * inside.size
        points = np.vstack([points, apply(inside.pose, floor) + upwards(0.02)])
    return points


def _place_of(workspace: Workspace, name: str) -> Region:
    """What lies on the floor is viewed from all round, as on a surface."""
    return next(chain(enclosures(workspace, name), surfaces_near(workspace, name), workspace.regions.values()))
