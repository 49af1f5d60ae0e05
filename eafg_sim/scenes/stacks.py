"""Turns an object as its scene says, and stacks on it what the scene puts there. Lengths are in metres."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

import numpy as np
from scipy.spatial import ConvexHull, QhullError

from eafg_core.world.kinds import Kind
from eafg_core.world.resting import centre_of_mass, lying, resting_on, toppled, upright_rest
from eafg_core.world.transforms import Array, Transform, apply, invert, shift, transform, upright, yaw_of
from eafg_sim.scenes.scene_spec import ObjectSpec, SceneError
from eafg_sim.scenes.spots import Spot

_LEVEL, _SOLE = 0.001, 0.003
"""How far down a top counts as level, and how far up an underside."""
_MARGIN = 0.004
"""A centre of mass stays so far within the top that bears it."""
_ASKEW = math.radians(10)
_TRIES = 200
Draws = Callable[[str, str, int], np.random.Generator]
"""The generator for a purpose, an object and an attempt."""


@dataclass(frozen=True, eq=False)
class Stack:
    """An object and all that lies on it, perhaps nothing. Its frame is at the middle of its underside."""

    shape: Kind
    """Of them all."""
    base: Kind
    """Of the lowest, as it is turned."""
    poses: Mapping[str, Transform]
    moment: Array
    """The centre of mass, times the mass of `shape`."""
    yaw: float | None
    """Degrees, if the scene sets it."""


def stack_on(name: str, specs: Mapping[str, ObjectSpec], kinds: Mapping[str, Kind], draws: Draws) -> Stack:
    """The stack that begins with an object. A container's lid is no part of it."""
    own = _alone(name, specs[name], kinds[specs[name].kind or name])
    above = {
        other: stack_on(other, specs, kinds, draws)
        for other, spec in specs.items()
        if spec.on == name and not is_lid(other, specs, kinds)
    }
    if not above:
        return own
    shape, poses, moment = own.shape, dict(own.poses), own.moment
    for other, spot in _arranged(name, own.base, above, specs, draws).items():
        upper = above[other].shape
        solids = (*shape.solids, *(solid.at(spot.pose) for solid in upper.solids))
        shape = replace(shape, solids=solids, mass=shape.mass + upper.mass)
        poses |= {member: spot.pose @ pose for member, pose in above[other].poses.items()}
        moment = moment + upper.mass * apply(spot.pose, above[other].moment / upper.mass)
    return replace(own, shape=shape, poses=poses, moment=moment)


def is_lid(name: str, specs: Mapping[str, ObjectSpec], kinds: Mapping[str, Kind]) -> bool:
    """Whether an object is a lid that lies on a container as a lid does."""
    spec = specs[name]
    if spec.on not in specs or "lid" not in kinds[spec.kind or name].traits or spec.rpy or specs[spec.place].rpy:
        return False
    below = kinds[specs[spec.place].kind or spec.place]
    return below.cavity is not None and (not specs[spec.place].lying or lying(below).is_upright)


def _alone(name: str, spec: ObjectSpec, kind: Kind) -> Stack:
    rest, yaw = lying(kind) if spec.lying else upright_rest(kind), spec.yaw
    if spec.rpy:
        turned = toppled(kind, transform(rpy=np.radians(spec.rpy)))
        rest = resting_on(kind, turned[2, :3])
        yaw = math.degrees(yaw_of(turned @ invert(rest.offset))) + (spec.yaw or 0.0)
    moment = kind.mass * apply(rest.offset, centre_of_mass(kind))
    return Stack(rest.kind, rest.kind, {name: rest.offset}, moment, yaw)


def _arranged(
    name: str, base: Kind, above: Mapping[str, Stack], specs: Mapping[str, ObjectSpec], draws: Draws
) -> dict[str, Spot]:
    """Where each of the stacks that lie on an object is, in its frame."""
    height = float(base.vertices[:, 2].max())
    top = base.vertices[base.vertices[:, 2] >= height - _LEVEL, :2]
    middle, edges = (top.min(axis=0) + top.max(axis=0)) / 2, _edges(top)
    for other, stack in above.items():
        if specs[other].side:
            raise SceneError(
                f"on an object there is no side to draw from. Use `at` on {name}", "objects", other, "side"
            )
        if edges is None or not _is_within(middle, edges, _MARGIN):
            raise SceneError(f"it cannot rest on {name}, which has no level top as it lies", "objects", other, "on")
        if base.cavity and stack.base.radius <= base.cavity.radius:
            raise SceneError(f"it is too small to lie on {name}. Did you mean `in: {name}`?", "objects", other, "on")
    assert edges is not None
    drawn = len(above) > 1 and base.cavity is None
    for attempt in range(_TRIES if drawn else 1):
        spots: dict[str, Spot] = {}
        for other, stack in sorted(above.items(), key=lambda pair: specs[pair[0]].at is None):
            rng, balance = draws("stack", other, attempt), stack.moment / stack.shape.mass
            crosswise = (base.size[0] >= base.size[1]) != (stack.base.size[0] >= stack.base.size[1])
            yaw = crosswise * math.pi / 2 + rng.uniform(-_ASKEW, _ASKEW)
            pose = upright(0.0, 0.0, height - float(stack.base.vertices[:, 2].min()), yaw)
            pose = pose if stack.yaw is None else upright(0.0, 0.0, pose[2, 3], math.radians(stack.yaw))
            over = rng.uniform(top.min(axis=0), top.max(axis=0)) if drawn else middle
            pose = shift(*specs[other].at or over - (0 if base.cavity else apply(pose, balance)[:2])) @ pose
            spot = Spot(stack.shape, pose)
            if not (_is_within(apply(pose, balance)[:2], edges, _MARGIN) and _touches(stack.base, pose, base, top)):
                problem = f"it would fall off {name}"
                break
            if any(spot.overlaps(earlier) for earlier in spots.values()):
                problem = f"it does not fit on {name}, beside {', '.join(spots)}"
                break
            spots[other] = spot
        else:
            return spots
    raise SceneError(problem, "objects", other, "on")


def _touches(upper: Kind, pose: Transform, base: Kind, top: Array) -> bool:
    """Whether an underside meets the top under it, where either may be hollow."""
    corners, edges = apply(pose, upper.vertices), _edges(top)
    sole = corners[corners[:, 2] <= corners[:, 2].min() + _SOLE]
    if base.cavity:
        return bool(np.hypot(sole[:, 0], sole[:, 1]).max() > base.cavity.radius)
    assert edges is not None
    bearing = np.column_stack([top, np.full(len(top), corners[:, 2].min() + _LEVEL)])
    return any(_is_within(corner[:2], edges, 0.0) for corner in sole) or any(
        (solid.outside(apply(invert(pose), np.vstack([bearing, bearing.mean(axis=0)]))) <= 0).any()
        for solid in upper.body
    )


def _edges(points: Array) -> Array | None:
    """Of the polygon around some points of the plane, or None when they have no area."""
    try:
        return np.array(ConvexHull(points).equations)
    except (QhullError, ValueError):
        return None


def _is_within(point: Array, edges: Array, margin: float) -> bool:
    return bool((edges[:, :2] @ point + edges[:, 2]).max() <= -margin)
