"""Pose estimation by multi-start ICP of a known shape to a segmented point cloud, with a confidence weight."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from eafg_core.perception.pose_estimation.kernels import SCALE, cast_rays, icp_loss, refine
from eafg_core.perception.pose_estimation.patch import Patch
from eafg_core.perception.pose_estimation.signed_distance import Shape, overhang, shape_of
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Map
from eafg_core.world.resting import Rest, rest_of, resting_poses, toppled, upright_rest
from eafg_core.world.state import SPILLING, Item
from eafg_core.world.transforms import Array, Transform, apply, rotation, shift, tilt_of, transform, upright, yaw_of

STANDING = np.array([1.0, 1.0, 0.0, 0.0, 0.0, 1.0])
LEVEL = np.array([1.0, 1.0, 1.0, 0.0, 0.0, 1.0])
LOOSE = np.ones(6)
_LATTICE = (np.indices((12, 12)).reshape(2, -1).T + 0.5) / 12
_ROUGH = 30
"""The number of points in the coarse ICP pass."""
_OUTER = 16
_ROUNDISH = 1.6
"""A shape is nearly round when its length is less than this many widths."""
_OVERHANG = 0.03
"""Metres. What shows of a stacked object may be this far beside the one under it."""
_NEARLY_DOWN = math.radians(8)
_GOOD_FIT = 0.12
"""A fit with a smaller `residual` needs no more degrees of freedom."""
SEATED = 0.016
"""Metres. An object that is fitted this near the height of a support stands on it."""
_THINNEST = 0.003
"""Metres. But one that fits clearly better this far above it lies on something thin."""
_STICKING_OUT, _FEWEST_OUT = 1.2, 3
"""So many points, this many depth tolerances outside a fitted shape, hint that it has another side down."""


class _Fit(NamedTuple):
    residual: float
    pose: Transform
    """Of the `rest`'s frame, which is level unless all degrees of freedom were `free`."""
    rest: Rest
    free: Array

    @property
    def own_pose(self) -> Transform:
        return self.pose @ self.rest.offset


def fit(kind: Kind, patch: Patch, supports: Sequence[float]) -> tuple[Transform, float]:
    """The estimated pose and its weight. `supports` are the heights of the surfaces that it might stand on.

    Each stage is tried only when those before it fit badly: upright on a support, on one with another side down,
    level at any height, and turned in any way.
    """
    standing = upright_rest(kind)
    best = _supported(standing, patch, supports)
    if not best or best[0].residual >= _GOOD_FIT or _sticks_out(kind, best[0].pose, patch):
        turned = [each for rest in resting_poses(kind)[1:] for each in _supported(rest, patch, supports)]
        best = _righted(standing, patch, _better_side(patch, best, turned))
    if not best or best[0].residual >= _GOOD_FIT:
        rest = best[0].rest if best else standing
        for each in dict.fromkeys((standing, rest)):
            best = _better(best, _fits(each, patch, _upright_starts(each.kind, patch, _hanging(each, patch)), LEVEL))
    if best[0].residual > 2 * _GOOD_FIT:
        best = _better(best, _levelled(kind, patch, _fits(standing, patch, _tipped_starts(kind, patch), LOOSE)))
    rest, free = best[0].rest, best[0].free
    fits = [(each.residual, each.own_pose) for each in best]
    if rest.kind.symmetry and rest.kind.size[:2].max() < _ROUNDISH * rest.kind.size[:2].min() and free is not LOOSE:
        swept = _yaw_sweep(rest.kind, shape_of(rest.kind.solids), patch, best[0].pose, free)
        others = [(max(each.residual, swept[0][0]), each.own_pose) for each in best if each.rest is not rest]
        fits = [*((residual, pose @ rest.offset) for residual, pose in swept), *others]
    weight, pose = weight_of(kind, shape_of(kind.solids), patch, fits), fits[0][1]
    if free is LEVEL:
        gap = min((rest.footing(pose)[2, 3] - z for z in supports), key=abs, default=math.inf)
        if -SEATED <= gap <= (_THINNEST if best[0].residual < _GOOD_FIT else SEATED):
            pose[2, 3] -= gap
    return pose, weight


def supports_at(world_map: Map, point: Array, found: Sequence[Item]) -> list[float]:
    """The heights of the floors, rims and objects' tops over or under a point."""
    heights = [0.0]
    for region in world_map.regions.values():
        if region.role == "bin":
            # It may be anywhere on its door's swing.
            hinge = world_map.joints[region.carrier].frame[:2, 3]
            if abs(math.dist(point[:2], hinge) - math.dist(region.pose[:2, 3], hinge)) <= region.size[0] / 2 + 0.03:
                heights.append(region.pose[2, 3])
            continue
        x, y, _ = (point - region.pose[:3, 3]) @ region.pose[:3, :3]
        pulled = world_map.joints[region.doors[0]].travel if region.role == "drawer" else 0.0
        if abs(x) <= region.size[0] / 2 + 0.03 and -pulled <= y + region.size[1] / 2 + 0.03 <= region.size[1] + 0.06:
            heights.append(region.pose[2, 3])
    for item in found:
        kind = item.shape_in(world_map)
        if kind.cavity and tilt_of(item.pose) < SPILLING:
            if math.dist(point[:2], item.pose[:2, 3]) <= kind.cavity.radius:
                heights = [z for z in heights if abs(z - item.pose[2, 3]) > 0.001]
                heights += [item.pose[2, 3] + kind.cavity.floor, item.pose[2, 3] + kind.cavity.rim]
        elif math.dist(point[:2], item.pose[:2, 3]) <= kind.reach + _OVERHANG:
            corners = apply(item.pose, kind.vertices)
            low, high = corners.min(axis=0), corners.max(axis=0)
            if (
                (low[:2] - _OVERHANG <= point[:2]).all()
                and (point <= high + _OVERHANG)[:2].all()
                and point[2] > high[2]
            ):
                heights.append(high[2])
    return heights


def is_level(pose: Transform) -> bool:
    return bool(pose[2, 2] > 0.9999)


def _hanging(rest: Rest, patch: Patch) -> float:
    """The height of the underside, as the points alone tell it."""
    return float(min(patch.points[:, 2].min(), patch.points[:, 2].max() - rest.kind.size[2]))


def _supported(rest: Rest, patch: Patch, supports: Sequence[float]) -> list[_Fit]:
    """The fits on the likeliest support, if any is at a height that suits."""
    heights, hanging = patch.points[:, 2], _hanging(rest, patch)
    under = [z for z in supports if heights.max() - rest.kind.size[2] - SEATED <= z]
    under = [z for z in under if z <= np.quantile(heights, 0.1) + SEATED]
    # What lies on a thin object is nearly at the height of what that lies on.
    floors = sorted(under, key=lambda z: abs(z - hanging))[:2]
    floors = [z for z in floors if z == floors[0] or 0.001 < abs(z - floors[0]) <= SEATED]
    fits = (each for z in floors for each in _fits(rest, patch, _upright_starts(rest.kind, patch, z), STANDING))
    return sorted(fits, key=lambda each: each.residual)


def _sticks_out(kind: Kind, pose: Transform, patch: Patch) -> bool:
    reach = _STICKING_OUT * patch.tolerance
    return bool(np.count_nonzero(shape_of(kind.solids).gaps(patch.points, reach, pose) > reach) >= _FEWEST_OUT)


def _better_side(patch: Patch, standing: list[_Fit], turned: list[_Fit]) -> list[_Fit]:
    """The fits with any side down, the best first. Most things stand, so another side must fit clearly better."""

    def loss(each: _Fit) -> float:
        # The points are spread evenly, so a cap or a stem counts for more among them than among the pixels.
        both = each.residual + icp_loss(shape_of(each.rest.kind.solids), each.pose, patch.eye, patch.points)
        return both * (0.8 if each.rest.is_upright else 1.0)

    best = sorted([*standing, *turned], key=loss)
    if standing and best[0].rest.is_upright:
        return standing
    return [each._replace(residual=max(each.residual, best[0].residual)) for each in best]


def _righted(standing: Rest, patch: Patch, best: list[_Fit]) -> list[_Fit]:
    """A container's wall looks alike either way up, so it is upside down only if it fits badly on its bottom."""
    if not best or standing.kind.cavity is None or best[0].own_pose[2, 2] > -math.cos(_NEARLY_DOWN):
        return best
    overturned = best[0].own_pose
    start = upright(overturned[0, 3], overturned[1, 3], best[0].pose[2, 3], yaw_of(overturned))
    righted = _fits(standing, patch, [start], STANDING)[0]
    if righted.residual > best[0].residual + _GOOD_FIT or _sticks_out(standing.kind, righted.pose, patch):
        return best
    return [righted, *(each._replace(residual=max(each.residual, righted.residual)) for each in best)]


def _levelled(kind: Kind, patch: Patch, loose: list[_Fit]) -> list[_Fit]:
    """Fits that were free to tilt, made level if the best has a stable side nearly down."""
    settled = toppled(kind, loose[0].pose)
    if settled[2, :3] @ loose[0].pose[2, :3] < math.cos(_NEARLY_DOWN):
        return loose
    rest = rest_of(kind, settled)
    footing = rest.footing(loose[0].pose)
    x, y, z = footing[:3, 3]
    level = _fits(rest, patch, [upright(x, y, z, yaw_of(footing))], LEVEL)
    return [level[0], *loose[1:]] if level[0].residual <= 1.5 * loose[0].residual + 0.02 else loose


def _better(plain: list[_Fit], freer: list[_Fit]) -> list[_Fit]:
    """Prefer the fit with more degrees of freedom only if it is much better, since it is always a little better."""
    return freer if not plain or freer[0].residual < 0.6 * plain[0].residual else plain


def _middle(kind: Kind, patch: Patch) -> Array:
    """A guess at the object's middle, which lies behind the side that shows."""
    middle = (patch.points.min(axis=0) + patch.points.max(axis=0)) / 2
    away = (middle - patch.eye) / np.linalg.norm(middle - patch.eye)
    return middle + away * kind.size.min() / 4


def _upright_starts(kind: Kind, patch: Patch, z: float) -> list[Transform]:
    x, y, _ = _middle(kind, patch)
    flat = patch.points[:, :2] - patch.points[:, :2].mean(axis=0)
    along = np.linalg.eigh(flat.T @ flat)[1][:, 1]
    first = math.atan2(along[1], along[0])
    count = max(3, 12 // kind.symmetry) if kind.symmetry else 1
    turns = np.arange(count) * math.tau / (count * max(1, kind.symmetry))
    starts = [upright(x, y, z, first + turn) for turn in turns]
    if kind.size[:2].max() < _ROUNDISH * kind.size[:2].min():
        return starts
    # Seen end on, a long object has its middle far behind what shows, so its near end is put at the points too.
    away = np.array([x, y]) - patch.eye[:2]
    away /= np.linalg.norm(away) + 1e-9
    nearest = (patch.points[:, :2] @ away).min()
    steps = [nearest - (apply(start, _corners(kind))[:, :2] @ away).min() for start in starts]
    return starts + [shift(*away * step) @ start for start, step in zip(starts, steps, strict=True) if step > 0.02]


def _tipped_starts(kind: Kind, patch: Patch) -> list[Transform]:
    """Initial poses of a tipped object: its two longest sides along the cloud's principal axis, in several rolls."""
    offsets = patch.points - patch.points.mean(axis=0)
    axes = np.linalg.eigh(offsets.T @ offsets)[1][:, ::-1]
    spread = shift(*_middle(kind, patch))
    spread[:3, :3] = axes * np.linalg.det(axes)
    sides = (np.eye(4), rotation((0, 0, 1), math.pi / 2), rotation((0, 1, 0), math.pi / 2))
    longest, second = np.argsort(-kind.size)[:2]
    centred = shift(z=-kind.size[2] / 2)
    return [
        spread @ transform(rpy=(roll * math.pi / 2, 0.0, flip)) @ sides[side] @ centred
        for side, rolls in ((longest, range(4)), (second, (0, 1)))
        for flip in (0.0, math.pi)
        for roll in rolls
    ]


def _fits(rest: Rest, patch: Patch, starts: list[Transform], free: Array) -> list[_Fit]:
    """Coarse-to-fine ICP from each start: up to three distinct fits, the best first."""
    kind, shape, moving = rest.kind, shape_of(rest.kind.solids), free
    if not kind.symmetry:
        moving = free * (1, 1, 1, 1, 1, 0)
    few, some = patch.points[:_ROUGH], patch.empty[::4].copy()
    rough = [refine(shape, start, patch.eye, few, some, moving, 6, 0.03) for start in starts]
    rough.sort(key=lambda pose: icp_loss(shape, pose, patch.eye, few))
    distinct: list[Transform] = []
    for pose in rough:
        if len(distinct) < 3 and all(_apart(kind, pose, other) > 0.01 for other in distinct):
            distinct.append(pose)
    fine = [refine(shape, pose, patch.eye, patch.points, patch.empty, moving, 10, 2 * SCALE) for pose in distinct]
    return sorted((_Fit(patch.residual(shape, pose), pose, rest, free) for pose in fine), key=lambda e: e.residual)


def _yaw_sweep(kind: Kind, shape: Shape, patch: Patch, pose: Transform, free: Array) -> list[tuple[float, Transform]]:
    """Residuals and poses from a yaw sweep of a nearly round shape, whose yaw only its outermost points tell."""
    reach = np.linalg.norm(patch.cloud[:, :2] - pose[:2, 3], axis=1)
    outer = patch.cloud[np.argsort(np.where(reach < kind.radius + 0.005, -reach, 0.0))[:_OUTER]]
    turn = math.tau / kind.symmetry
    yaws = np.linspace(0.0, turn, math.ceil(turn * kind.radius / 0.01), endpoint=False)
    poses = [pose @ upright(0.0, 0.0, 0.0, yaw) for yaw in yaws]
    losses = np.array([icp_loss(shape, each, patch.eye, outer) for each in poses])
    likely = np.flatnonzero(losses <= losses.min() + 0.05)
    tried = {int(losses.argmin()), *likely[:: math.ceil(len(likely) / 6)].tolist()}
    points = np.vstack([patch.points[:_ROUGH], outer])
    fine = [refine(shape, poses[n], patch.eye, points, patch.empty, free, 4, SCALE) for n in sorted(tried)]

    def scored(each: Transform) -> tuple[float, Transform]:
        return patch.residual(shape, each) + 0.2 * icp_loss(shape, each, patch.eye, outer), each

    fits = sorted(map(scored, fine), key=lambda pair: pair[0])
    # A handle that hides behind the body could be a little to either side.
    fits += [scored(fits[0][1] @ upright(0.0, 0.0, 0.0, step / kind.radius)) for step in (-0.015, 0.015)]
    return sorted(fits, key=lambda pair: pair[0])


def _apart(kind: Kind, a: Transform, b: Transform) -> float:
    corners = _corners(kind)
    return float(np.linalg.norm(apply(kind.aligned(a, b), corners) - apply(b, corners), axis=1).max())


@lru_cache(maxsize=128)
def _corners(kind: Kind) -> Array:
    return kind.vertices[np.concatenate([kind.vertices.argmin(axis=0), kind.vertices.argmax(axis=0)])]


def weight_of(kind: Kind, shape: Shape, patch: Patch, fits: list[tuple[float, Transform]]) -> float:
    """A pose's confidence, 0 to 1: low when the object is far or occluded, or the fit is poor or ambiguous."""
    residual, pose = fits[0]
    near = min(1.0, 0.003 / patch.pitch) ** 2
    # A lid or contents hide half of a container, and its pose is none the worse.
    whole = min(1.0, _visible_fraction(kind, shape, patch, pose) / (0.45 if kind.cavity else 0.8)) ** 1.5
    sound = 1 / (1 + (residual / (2 * _GOOD_FIT)) ** 2)
    rivals = [
        other
        for other, rival in fits[1:]
        if (_apart if is_level(pose) and is_level(rival) else overhang)(kind, rival, pose) > 0.01
    ]
    alone = min([1.0, *(0.2 + (other - residual) / (residual + 0.02) for other in rivals)])
    return float(max(0.01, near * whole * sound * alone * min(1.0, patch.pixels / 150)))


def _visible_fraction(kind: Kind, shape: Shape, patch: Patch, pose: Transform) -> float:
    """The visible fraction: the object's pixels, over those it would have if neither occluded nor cropped."""
    offsets = apply(pose, kind.vertices) - patch.eye
    ahead = offsets.mean(axis=0) / np.linalg.norm(offsets.mean(axis=0))
    sideways = np.linalg.svd(ahead[None])[2][1:]
    depths = offsets @ ahead
    flat = offsets @ sideways.T / depths[:, None]
    low, high = flat.min(axis=0), flat.max(axis=0)
    beams = ahead + (low + _LATTICE * (high - low)) @ sideways
    area = np.isfinite(cast_rays(shape, pose, patch.eye, beams)).mean() * np.prod(high - low) * depths.mean() ** 2
    return float(patch.pixels * patch.pitch**2 / max(area, 1e-9))
