"""Why no view shows the rest of a place. Lengths are in metres."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from eafg_core.causes import Cause
from eafg_core.evidence.phrases import length
from eafg_core.evidence.words import listed
from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.map import Region
from eafg_core.world.state import solids_by_name
from eafg_core.world.transforms import Array
from eafg_tamp.diagnosis.finding import Finding
from eafg_tamp.diagnosis.grip import why_ungraspable
from eafg_tamp.diagnosis.survey import FLOOR_EDGE, Survey, in_words, names_of
from eafg_tamp.geometry.kinematics import TORSO
from eafg_tamp.geometry.raycast import Occluders, in_sight
from eafg_tamp.manipulation.base_placement import Checker
from eafg_tamp.manipulation.cartesian import FREE
from eafg_tamp.manipulation.next_best_view import FARTHEST, points_of
from eafg_tamp.manipulation.pockets import Pocket
from eafg_tamp.manipulation.sampling_log import Blocker
from eafg_tamp.manipulation.workspace import Workspace

_POINTS = 60
_MOST = 0.5
"""The share of the unseen points that a change must show, to be their cause."""
_DISTANCES = (0.5, 0.7, 0.9, 1.2, 1.6, 2.0)
_SHORT = 0.012
_WRIST = (-0.1, 0.6)
"""How far over the shoulder the arm holds a camera, as shares of its reach."""


def why_unseen(workspace: Workspace, places: Sequence[Region]) -> Iterator[Finding | None]:
    """For each region with a part unseen, the likeliest first. None if nothing in the geometry keeps the camera off."""
    left = (Pocket(r, points_of(workspace, workspace.world, [r.name], workspace.request.sought)) for r in places)
    for pocket in sorted((pocket for pocket in left if len(pocket.points)), key=lambda pocket: -pocket.chance):
        yield _of_region(workspace, pocket.region, pocket.points[:: math.ceil(len(pocket.points) / _POINTS)])


def _of_region(workspace: Workspace, region: Region, points: Array) -> Finding | None:
    survey = Survey(workspace)
    solids = solids_by_name(workspace.map, workspace.world)
    things = {name: Occluders.of(solids[name]) for name in workspace.poses if name != region.name}
    fixed = {name for name in solids if name not in things and not workspace.world.is_held(name)}
    furniture = Occluders.of([solid for name in sorted(fixed) for solid in solids[name]])
    middle, (low, high) = points.mean(axis=0), _eye_heights(workspace)
    spots = _spots(survey, region, middle)
    free = [spot for spot, met in spots if not met]

    def share(places: Sequence[Array], heights: Sequence[float]) -> float:
        seen = [_shown(furniture, np.append(place, z), points) for place, z in product(places, heights)]
        return float(np.any([np.zeros(len(points), bool), *seen], axis=0).mean())

    if share(free, (low, high)) >= _MOST:
        eyes = [np.append(place, z) for place, z in product(free, (low, high))]
        return _hidden(workspace, region, points, furniture, things, eyes)
    across = survey.across_from(survey.home_of(region.name))
    crowded = [(spot, met) for spot, met in spots if met and met <= across and share([spot], (low, high)) >= _MOST]
    floor = float(region.pose[2, 3])
    if crowded and region.pose[2, 3] + region.size[2] > low / 2:
        met = min((met for _, met in crowded), key=lambda met: (len(met), sorted(met)))
        says = f"cannot be seen in full, with no room for the base to stand beside {in_words(met)}"
        return Finding(Cause.NO_ROOM, region.name, says, names_of(met))
    says = f"is too low to see to its back, at {length(floor)} where the camera gets down to {length(low)}"
    too_low = Finding(Cause.TOO_LOW, region.name, says)
    if region.role == "shelf" and floor < low and share(free, (floor + region.size[2] / 2,)) >= _MOST:
        return too_low
    if share(free, (floor + region.size[2] / 2, floor + 1.0)) >= _MOST and floor + region.lip > high - 0.3:
        says = f"is too high to see all over, at {length(floor)} where the camera gets up to {length(high)}"
        return Finding(Cause.TOO_HIGH, region.name, says)
    if region.lip and _shown(furniture, middle + np.array([0.0, 0.0, region.lip + 0.05]), points, 0.0).mean() >= _MOST:
        return Finding(Cause.TOO_DEEP, region.name, f"is too deep to see all of its floor, at {length(region.lip)}")
    eyes = [np.append(place, z) for place, z in product(free or [spot for spot, _ in spots], (low, high))]
    walls = {name: Occluders.of(solids[name]) for name in sorted(fixed)}
    if not (names := _in_the_way(walls, eyes, points, Occluders.of([]))):
        return Finding(Cause.OUT_OF_REACH, region.name, "has a part beyond the camera's range from every free stance")
    if region.role == "shelf" and region.owner in names and floor + region.size[2] < low / 2:
        return too_low
    return Finding(Cause.BLOCKED, region.name, f"has a part that is hidden by {listed(names)}")


def _hidden(
    workspace: Workspace,
    region: Region,
    points: Array,
    furniture: Occluders,
    things: dict[str, Occluders],
    eyes: list[Array],
) -> Finding | None:
    if not (names := _in_the_way(things, eyes, points, furniture)):
        return None
    stuck = why_ungraspable(workspace, names[0]) if len(names) == 1 else None
    says = f"has a part that is hidden by {listed(names)}{f', which {stuck.says}' if stuck else ''}"
    return Finding(Cause.BLOCKED, region.name, says, tuple(names))


def _in_the_way(things: dict[str, Occluders], eyes: Sequence[Array], points: Array, fixed: Occluders) -> list[str]:
    """The things that hide most of the points, each from the eye that has the fewest before it."""
    fewest: list[list[str] | None] = [None] * len(points)
    for eye in eyes:
        hidden = {name: ~_shown(thing, eye, points) for name, thing in things.items()}
        for index in np.flatnonzero(_shown(fixed, eye, points)):
            before, best = [name for name in things if hidden[name][index]], fewest[index]
            fewest[index] = before if best is None or len(before) < len(best) else best
    counts = Counter(name for names in fewest for name in names or ())
    if sum(bool(names) for names in fewest) < _MOST * sum(names is not None for names in fewest):
        return []
    return [name for name, count in counts.most_common(3) if count >= _MOST * max(counts.values())]


def _shown(occluders: Occluders, eye: Array, points: Array, nearest: float = 0.3) -> Mask:
    ranges = np.linalg.norm(eye - points, axis=1)
    ends = points + _SHORT * (eye - points) / ranges[:, None]
    return in_sight(occluders, eye, ends) & (ranges >= nearest) & (ranges <= FARTHEST)


def _eye_heights(workspace: Workspace) -> tuple[float, float]:
    model = workspace.model
    low, high = model.chain.limits[:, TORSO]
    if model.description.aimed_by == "arm":
        reach = model.description.spec.arm.reach
        return model.shoulder[2] + low + _WRIST[0] * reach, model.shoulder[2] + high + _WRIST[1] * reach
    at_rest = model.camera(model.rest)[2, 3] - model.rest[TORSO]
    return at_rest + low, at_rest + high


def _spots(survey: Survey, region: Region, middle: Array) -> list[tuple[Array, frozenset[Blocker]]]:
    """Where the camera is over the floor at stances that face a point, each with what the robot meets there."""
    model, spots = survey.model, []
    check = Checker(model.chain, model.body(FREE), survey.obstacles(survey.layout))
    square = math.atan2(region.pose[1, 1], region.pose[0, 1])
    turns = np.linspace(-0.9, 0.9, 7) if region.role == "shelf" else np.linspace(0.0, math.tau, 12, endpoint=False)
    for distance, bearing in product(_DISTANCES, square + turns):
        q, touched = model.rest.copy(), survey.untouched()
        q[:3] = *(middle[:2] - distance * np.array([math.cos(bearing), math.sin(bearing)])), bearing
        check.count(q[None], touched)
        off = () if survey.is_on_the_floor(q[None]) else (FLOOR_EDGE,)
        spots.append((model.camera(q)[:2, 3], survey.met(touched, survey.layout).union(off)))
    return spots
