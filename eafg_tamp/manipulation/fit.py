"""Whether an object fits a shelf, a drawer or a container, in height and in width. Lengths are in metres."""

import math

import numpy as np

from eafg_core.evidence.words import listed
from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.world.cavities import Cavity
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Region
from eafg_core.world.resting import Rest, centre_of_mass
from eafg_core.world.transforms import Transform, apply, invert, shift, upright
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.hulls import Hulls, alone
from eafg_tamp.geometry.model import STRICT, rigid
from eafg_tamp.manipulation.reorientation import ways_to_rest
from eafg_tamp.manipulation.workspace import Workspace, hulls_of

EDGE = 0.015
"""An object keeps this far inside the edges of its region."""
_CLEARANCE = 0.005
"""Between an object and what is over it or beside it."""
_OFF_WALL = 0.02
"""A dropped object keeps this far from a container's wall, unless it is dropped in the middle."""
_POISE = 0.025
_YAWS = np.linspace(0.0, math.pi, 36, endpoint=False)
_SPOTS, _BATCHES = 32, 6


def headroom(workspace: Workspace, region: Region) -> float:
    """From a region's floor to the furniture over it once its store is shut. Outside a store it has no end."""
    if region.role == "container":
        pose = workspace.poses.get(region.name)
        outer = workspace.regions.get(pose.region) if pose else None
        return headroom(workspace, outer) - float(region.pose[2, 3] - outer.pose[2, 3]) if outer else math.inf
    if not region.store:
        return math.inf
    if region.role == "sill":
        return region.size[2]
    boxes = hulls_of(workspace.map.fixtures[region.owner]).at(invert(workspace.map.regions[region.name].pose)).boxes
    undersides, over = boxes[:, 2] - boxes[:, 5], (np.abs(boxes[:, :2]) <= boxes[:, 3:5]).all(axis=1)
    return float(undersides[over & (undersides > 0.0)].min(initial=math.inf))


def misfit(workspace: Workspace, name: str, region: Region, rest: Rest | None = None) -> str:
    """Why an object, with its contents, cannot rest in a region so, or by default in any way. Nothing if it may."""
    if rest is None:
        reasons = [misfit(workspace, name, region, each) for each in ways_to_rest(workspace, name)]
        return reasons[0] if all(reasons) else ""
    load, room, place = rest.kind, headroom(workspace, region) - _CLEARANCE, region.store or region.name
    if (height := float(load.size[2])) > room:
        what = f"{name} with {listed(inside)} in it" if (inside := workspace.sticking_out(name)) else name
        return f"{what} is too tall for {place}, at {_centimetres(height)} where there is room for {_centimetres(room)}"
    if _is_too_wide(load, region):
        return f"{name} is too wide for {place}"
    if region.role == "container" and landing(workspace, name, load, region.name, workspace.rng("room")) is None:
        return f"{place} is too full for {name}"
    return ""


def is_poised(kind: Kind, region: Region, pose: Transform) -> bool:
    """Whether an object at a region's front edge has its centre of mass, and some of its foot, well behind that."""
    inward, foot = invert(region.pose) @ pose, kind.vertices[kind.vertices[:, 2] < _CLEARANCE]
    behind = min(apply(inward, centre_of_mass(kind))[1], apply(inward, foot)[:, 1].max()) + region.size[1] / 2
    return bool(behind >= _POISE)


def lid_misfit(workspace: Workspace, lid: str, container: str, region: Region | None) -> str:
    """Why a lid cannot lie on a container that stands in a region, or nothing if it may."""
    cavity, shape = workspace.kind(container).cavity, workspace.kind(lid)
    if cavity is None or shape.radius <= cavity.radius:
        return f"{lid} is too small for {container}"
    if inside := [name for name in workspace.sticking_out(container) if name != lid]:
        return f"{inside[0]} is too tall for {container} to take its lid"
    if region and cavity.rim + shape.size[2] + _CLEARANCE > headroom(workspace, region):
        return f"{container} with {lid} on it is too tall for {region.store or region.name}"
    return ""


def too_tall_in(workspace: Workspace, region: Region) -> list[str]:
    """The objects on which a drawer would be shut."""
    ceiling = region.pose[2, 3] + headroom(workspace, region)
    inside = {name: workspace.poses[name].matrix for name in workspace.contents(region.doors[0])}
    return [name for name, pose in inside.items() if apply(pose, workspace.kind(name).vertices)[:, 2].max() > ceiling]


def landing(workspace: Workspace, name: str, load: Kind, container: str, rng: np.random.Generator) -> Transform | None:
    """Where to drop a shape, in its container's frame: on the floor if there is room, else low on what is there.

    None when it would stand on the pile with its middle over the rim, and so might fall out.
    """
    cavity = workspace.kind(container).cavity
    if cavity is None:
        return None
    inward = invert(workspace.world.items[container].pose)
    others = {other: inward @ workspace.poses[other].matrix for other in workspace.contents(container) if other != name}
    pile = Hulls.join([hulls_of(workspace.kind(other)).at(pose) for other, pose in others.items()])
    body, top = rigid(hulls_of(load), _CLEARANCE), pile.points[:, 2].max(initial=cavity.floor) + 2 * _CLEARANCE
    heights = np.linspace(top, cavity.floor, 2 + int((top - cavity.floor) / 0.01))

    def apart(spot: Transform) -> float:
        return min((math.dist(spot[:2, 3], pose[:2, 3]) for pose in others.values()), default=0.0)

    best, lowest = None, cavity.rim - load.size[2] / 2
    for _ in range(_BATCHES):
        for spot in sorted(_spots(load, workspace.kind(container), cavity, rng), key=apart, reverse=True):
            fall = np.array([shift(z=height) @ spot for height in heights])
            free = free_poses(body, alone(pile), fall, STRICT) if others else len(fall)
            if free == len(fall):
                return fall[-1]
            if free and heights[free - 1] < lowest:
                best, lowest = fall[free - 1], heights[free - 1]
    return best


def _spots(kind: Kind, container: Kind, cavity: Cavity, rng: np.random.Generator) -> list[Transform]:
    """Sampled poses clear of a container's wall, and last the one in its middle."""
    angles, yaws = rng.uniform(0, math.tau, (2, _SPOTS))
    radii = max(cavity.radius - _OFF_WALL - kind.size[:2].min() / 2, 0.0) * np.sqrt(rng.random(_SPOTS))
    spots = [upright(r * math.cos(a), r * math.sin(a), 0.0, yaw) for r, a, yaw in zip(radii, angles, yaws, strict=True)]
    reaches = (np.linalg.norm(apply(spot, kind.vertices)[:, :2], axis=1).max() for spot in spots)
    clear = [spot for spot, reach in zip(spots, reaches, strict=True) if reach <= cavity.radius - _OFF_WALL]
    # A bowl is narrower at its floor than at its rim.
    walls, lowest = shape_of(container.solids), apply(shift(z=cavity.floor + _CLEARANCE), kind.vertices)
    clear = [spot for spot in clear if walls.gaps(apply(spot, lowest), 0.0).min() > 0]
    return [*clear, upright(0.0, 0.0, 0.0, yaws[0])]


def _is_too_wide(kind: Kind, region: Region) -> bool:
    if region.role == "container":
        return kind.radius > region.size[0] / 2
    if region.role == "burner":
        return False
    footprints = (np.ptp(apply(upright(0.0, 0.0, 0.0, yaw), kind.vertices)[:, :2], axis=0) for yaw in _YAWS)
    return not any((footprint + 2 * EDGE <= region.size[:2]).all() for footprint in footprints)


def _centimetres(length: float) -> str:
    return f"{round(100 * length, 1):g} cm"
