"""Shape completion: convex solids round what depth has shown of an object, closed cautiously on its unseen side.

The guess is what symmetry about a vertical axis suggests, set as far back as free space allows, and carried down to
the support. Lengths are in metres.
"""

import math
from dataclasses import replace

import cv2
import numpy as np
from scipy.spatial import KDTree

from eafg_core.perception.instances.convex_pieces import Piece, corners_of, low_pieces_of, pieces_of
from eafg_core.perception.instances.scan import LOW, VOXEL, Scan, Sight, groups_of
from eafg_core.perception.instances.thin_parts import jutting
from eafg_core.perception.instances.vessels import SECTORS, Vessel, vessel_in
from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.cavities import top_of
from eafg_core.world.kinds import Kind
from eafg_core.world.solids import GREY, Colour, Solid, hull
from eafg_core.world.transforms import Array, Transform, invert, shift, upright

UNSEEN_TOP = "unseen_top"
"""The trait of a shape that may have an opening on top, since no frame has shown all of that."""
CLUMP = "clump"
"""The trait of a shape that may have taken in a part of another thing."""
_OPENING, _HOLLOW = 0.035, 0.025
"""The least width and depth of an opening that matters."""
_DEEPEST = 0.04, 0.2
"""A thing whose back no view bounds is taken to be as deep as it is wide, within these limits."""
_MOST_PIECES, _MOST_HANDLES = 6, 3
_CELLS = 40
"""Voxels along the longest side, at the most."""
_BEARABLE = 1e-8
"""The volume of free space in a piece times its depth there, in m^4, that is not worth a cut."""
_UNDER = 0.001
"""How far a guessed solid lies under a measured surface."""
_JUST_OVER = 0.005
"""The least height over a support at which depth tells free space."""
_ADDS = 0.004
"""A guess that sticks out of the measured solid by less is left out."""
_DENSITY, _MASSES = 400.0, (0.05, 1.0)
"""Kilograms to the cubic metre of a shape's bounding box, and the limits of that guess."""


def completed(points: Array, eye: Array, support: float) -> tuple[Kind, Transform]:
    """The shape and the pose of an object from the points that an eye saw of it. It rests at the height `support`."""
    scan = Scan((Sight.of_cloud(points - (0.0, 0.0, support), eye - (0.0, 0.0, support)),))
    kind, frame = shape_from(scan)
    return kind, shift(z=support) @ frame


def shape_from(scan: Scan, colour: Colour = GREY) -> tuple[Kind, Transform]:
    """A scan's shape, and the shape's frame in the scan's: at the middle of its underside, with x along it."""
    yaw = _heading(scan.points)
    scan = scan.moved(upright(0.0, 0.0, 0.0, -yaw))
    traits: set[str] = set()
    thin: list[Solid] = []
    if vessel := vessel_in(scan):
        solids, middle, traits = _of_vessel(scan, vessel), vessel.axis, {"upright"}
    else:
        solids, thin = _of_solid(scan), _of_thin_parts(scan)
        corners = np.vstack([solid.vertices for solid in (*solids, *thin)])
        middle = (corners.min(axis=0) + corners.max(axis=0))[:2] / 2
        if _may_be_open(scan.points, solids):
            traits.add(UNSEEN_TOP)
    centred = shift(*-middle)
    body = tuple(replace(solid.at(centred), colour=colour, grip=True) for solid in solids)
    body += tuple(replace(solid.at(centred), colour=colour) for solid in thin)
    kind = Kind("", body, frozenset(traits), vessel.cavity if vessel else None)
    mass = float(np.clip(_DENSITY * kind.size.prod(), *_MASSES))
    return replace(kind, mass=mass), upright(0.0, 0.0, 0.0, yaw) @ invert(centred)


def roof_of(points: Array, corner: Array, cell: float, shape: tuple[int, ...]) -> Array:
    """A height map of seen points, with small holes closed: 0 where there is none. `corner` is its least x and y."""
    i, j = np.floor((points[:, :2] - corner) / cell).astype(np.intp).T
    within, heights = (i >= 0) & (i < shape[0]) & (j >= 0) & (j < shape[1]), np.zeros(shape)
    np.maximum.at(heights, (i[within], j[within]), points[within, 2])
    side = 2 * math.ceil(0.008 / cell) + 1
    padded = cv2.morphologyEx(np.pad(heights, side), cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))
    return np.asarray(padded[side:-side, side:-side], dtype=np.float64)


def _heading(points: Array) -> float:
    """The direction of the longer side of the least rectangle round the points, from above."""
    _, (length, width), degrees = cv2.minAreaRect((1000 * (points[:, :2] - points[0, :2])).astype(np.float32))
    return math.radians(degrees if length >= width else degrees - 90)


def _of_solid(scan: Scan) -> list[Solid]:
    seen = scan.points
    outline = corners_of(np.vstack([seen, _mirrored(scan)]), 64)
    centres, voxel = _voxels(np.vstack([outline, outline * (1, 1, 0)]))
    flat = centres.reshape(-1, 3)
    within = shape_of((hull(np.vstack([outline, outline * (1, 1, 0)])),)).gaps(flat, 0.0) <= 0
    solid, empty = within.copy(), within.copy()
    blocked = scan.is_blocked(flat[within])
    solid[within], empty[within] = ~scan.is_free(flat[within], sure=False) & ~blocked, blocked
    empty[within] |= scan.is_free(flat[within])
    if is_low := seen[:, 2].max() <= LOW:
        bare = _bare(scan, centres, voxel).ravel()
        solid, empty = solid & ~bare, empty | (within & bare)
    closure = flat[_skin(_filled(solid.reshape(centres.shape[:3]), seen, centres)).ravel()]
    closure[closure[:, 2] < voxel, 2] = 0.0
    # On the seen side the points themselves are finer.
    closure = closure[np.isinf(scan.tree.query(closure, distance_upper_bound=voxel)[0]) | (closure[:, 2] == 0)]
    step = 1 + np.count_nonzero(empty) // 1500
    cut = low_pieces_of if is_low else pieces_of
    pieces = cut(seen, closure, flat[empty][::step], _MOST_PIECES, _BEARABLE / voxel**3 / step)
    return [solid for piece in pieces for solid in _solids_of(piece)]


def _bare(scan: Scan, centres: Array, voxel: float) -> Mask:
    """The voxels over those spots of the support where next to nothing lies. Depth never frees the lowest ones."""
    spots = centres[:, :, 0].reshape(-1, 3) * (1, 1, 0) + (0.0, 0.0, _JUST_OVER)
    bare = scan.is_free(spots, sure=False) & (KDTree(scan.points[:, :2]).query(spots[:, :2])[0] > 0.75 * voxel)
    return np.repeat(bare.reshape(*centres.shape[:2], 1), centres.shape[2], axis=2)


def _of_thin_parts(scan: Scan) -> list[Solid]:
    """Guessed slabs, which are not to be gripped, from the measured points to the ends of what colour has shown."""
    solids = []
    for part in jutting(scan.thin, scan.points) if scan.points[:, 2].max() <= LOW else ():
        gaps, nearest = scan.tree.query(part)
        outline = np.vstack([part, scan.points[nearest[gaps.argmin()]]]) * (1, 1, 0)
        top = max(float(np.quantile(part[:, 2], 0.98)), VOXEL)
        solids.append(
            replace(hull(corners_of(np.vstack([outline, outline + np.array([0.0, 0.0, top])]))), guessed=True)
        )
    return solids


def _mirrored(scan: Scan) -> Array:
    """The points after a half turn about the farthest vertical axis that puts no more of them in free space."""
    seen = scan.points[:: 1 + len(scan.points) // 400]
    ahead = seen[:, :2].mean(axis=0) - scan.best.eye[:2]
    ahead /= max(float(np.linalg.norm(ahead)), 1e-9)
    axes = np.array([ahead, (-ahead[1], ahead[0])])
    (near, left), (far, right) = np.quantile(scan.points[:, :2] @ axes.T, (0.005, 0.995), axis=0)
    # A handle in front is mirrored too, and the body lies between the two.
    handle = float(np.quantile(seen[:, :2] @ ahead, 0.25)) - near
    deepest = float(np.clip(right - left, *_DEEPEST)) + 2 * handle * (handle > 0.02)
    deepest = max(deepest, far - near + 0.5 * min(far - near, right - left))
    middles = [
        np.array([near + depth / 2, (left + right) / 2]) @ axes
        for depth in np.arange(far - near, deepest + 0.005, 0.005)
    ]

    def turned(points: Array, middle: Array, inset: float) -> Array:
        offsets = middle - points[:, :2]
        offsets *= 1 - inset / np.maximum(np.linalg.norm(offsets, axis=1, keepdims=True), inset + 1e-9)
        return np.column_stack([middle + offsets, points[:, 2] - inset / 3])

    if not middles:
        return np.empty((0, 3))
    tried = np.vstack([turned(seen, middle, 0.003) for middle in middles])
    wrong = scan.is_free(tried, sure=False) | scan.is_blocked(tried)
    wrong[wrong] = np.isinf(scan.tree.query(tried[wrong], distance_upper_bound=VOXEL + scan.best.error / 2)[0])
    shares = wrong.reshape(len(middles), -1).mean(axis=1)
    # Far enough back the object's own shadow hides anything, so the search stops where it first gets worse.
    worse = np.flatnonzero(shares > np.minimum.accumulate(shares) + 0.015)
    mirrored = turned(scan.points, middles[worse[0] - 1 if len(worse) else -1], 0.0)
    return mirrored[~scan.is_free(mirrored, sure=False) & ~scan.is_blocked(mirrored)]


def _voxels(corners: Array) -> tuple[Array, float]:
    """The centres of voxels that fill the box round some points, and their size."""
    low, high = corners.min(axis=0), corners.max(axis=0)
    voxel = max(VOXEL, float((high - low).max()) / _CELLS)
    counts = np.maximum(np.ceil((high - low) / voxel), 2).astype(int)
    axes = (np.linspace(a + 0.001, b - 0.001, n) for a, b, n in zip(low, high, counts + 1, strict=True))
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1), voxel


def _filled(solid: Mask, seen: Array, centres: Array) -> Mask:
    """Without the specks and sheets that a hole in the depth leaves in free space."""
    from scipy import ndimage  # slow to import

    low, high = centres[0, 0, 0], centres[-1, -1, -1]
    cells = np.rint((seen - low) / (high - low) * (np.array(solid.shape) - 1)).astype(np.intp)
    near = np.zeros(solid.shape, np.bool_)
    near[tuple(cells.clip(0, np.array(solid.shape) - 1).T)] = True
    both = solid | near
    thick = ndimage.maximum_filter(ndimage.minimum_filter(both, 3, mode="constant"), 3)
    # A thin thing still reaches down to what it lies on.
    under = near.copy()
    for layer in reversed(range(solid.shape[2] - 1)):
        under[:, :, layer] |= under[:, :, layer + 1] & solid[:, :, layer]
    return np.asarray(solid & (thick | under))


def _skin(solid: Mask) -> Mask:
    padded = np.pad(solid, 1)
    inner = np.logical_and.reduce([np.roll(padded, step, axis) for axis in range(3) for step in (-1, 1)])
    return np.asarray(solid & ~inner[1:-1, 1:-1, 1:-1])


def _solids_of(piece: Piece) -> list[Solid]:
    """The hull of what was seen of a piece, and the guessed one round it."""
    solids, points = [], piece.closure
    if len(piece.seen):
        corners = corners_of(piece.seen)
        solids.append(hull(corners))
        if not len(points) or (solids[0].outside(points).max() < _ADDS and points[:, 2].min() > 0):
            return solids
        inward = np.vstack([corners, points]).mean(axis=0) - corners
        points = np.vstack([points, corners + _UNDER * inward / np.linalg.norm(inward, axis=1, keepdims=True)])
    if len(points):
        solids.append(replace(hull(corners_of(points)), guessed=True))
    return solids


def _of_vessel(scan: Scan, vessel: Vessel) -> list[Solid]:
    """A bottom, sectors of wall, and pieces round what sticks out, such as a handle."""
    seen, half = scan.points, vessel.wall / 2
    off, sectors = vessel.off_wall(seen), vessel.sectors_of(seen)
    heights, radii = vessel.heights, vessel.radii
    # A bowl's wall bulges, and one hull from its rim to its foot would fill the inside.
    bulge = radii - np.interp(heights, heights[[0, -1]], radii[[0, -1]])
    knee = int(np.argmax(np.abs(bulge)))
    tiers = [(0, knee), (knee, len(radii) - 1)] if abs(bulge[knee]) > 0.008 else [(0, len(radii) - 1)]
    solids = []
    for sector in range(SECTORS):
        own = (sectors == sector) & (np.abs(off) <= half + 0.006)
        turns = np.exp(1j * (sector + np.array([0.0, 0.5, 1.0])) * math.tau / SECTORS)
        for first, last in tiers:
            levels = [first, (first + last) // 2, last]
            shown = own & (seen[:, 2] >= heights[first]) & (seen[:, 2] <= heights[last] + 0.005)
            # No vessel is quite round.
            oval = float(np.median(off[shown])) if shown.sum() >= 8 else 0.0
            oval = math.copysign(max(abs(oval) - half / 2, 0.0), oval)
            rings = [(radii[n] + oval + half, heights[n], turns) for n in levels]
            rings += [(max(radii[n] + oval - half, 0.001), heights[n], turns[::2]) for n in (first, last)]
            corners = np.vstack([_ring(vessel.axis, *ring) for ring in rings])
            solids.append(replace(hull(corners), guessed=bool(shown.sum() < 4)))
    turns = np.exp(1j * np.arange(SECTORS) * math.tau / SECTORS)
    base = [_ring(vessel.axis, np.interp(z, heights, radii), z, turns) for z in (0.0, vessel.floor)]
    solids.append(
        replace(hull(np.vstack(base)), guessed=not np.any(np.abs(seen[off < -half, 2] - vessel.floor) < 0.004))
    )
    return solids + _handles(scan, seen[off > half + 0.005]) + _handles(scan, vessel.lining(scan))


def _ring(axis: Array, radius: float, z: float, turns: Array) -> Array:
    spots = complex(*axis) + radius * turns
    return np.column_stack([spots.real, spots.imag, np.full(len(spots), z)])


def _handles(scan: Scan, points: Array) -> list[Solid]:
    """Pieces round the groups of points off a vessel's wall, each as thick again behind as a handle is."""
    solids = []
    for group in sorted(groups_of(points, 0.012), key=len, reverse=True)[:_MOST_HANDLES]:
        if len(seen := points[group]) >= 10:
            away = seen - scan.best.eye
            behind = seen + 0.01 * away / np.linalg.norm(away, axis=1, keepdims=True)
            behind = behind[~scan.is_free(behind, sure=False) & ~scan.is_blocked(behind) & (behind[:, 2] > 0)]
            centres, voxel = _voxels(seen)
            empty = centres.reshape(-1, 3)[scan.is_free(centres.reshape(-1, 3))]
            step = 1 + len(empty) // 1500
            pieces = pieces_of(seen, behind, empty[::step], _MOST_HANDLES, 3 * _BEARABLE / voxel**3 / step)
            solids += [solid for piece in pieces for solid in _solids_of(piece)]
    return solids


def _may_be_open(seen: Array, solids: list[Solid]) -> bool:
    """Whether the shape has a patch of top, as wide as an opening, over which no point was seen."""
    corners, cell = np.vstack([solid.vertices for solid in solids]), 0.005
    low = corners.min(axis=0)[:2] - cell
    shape = tuple(np.ceil((corners.max(axis=0)[:2] - low) / cell).astype(int) + 1)
    spots = low + (np.indices(shape).reshape(2, -1).T + 0.5) * cell
    blind = (top_of(solids, spots).reshape(shape) >= _HOLLOW) & (roof_of(seen, low, cell, shape) <= 0)
    return bool(cv2.distanceTransform(blind.astype(np.uint8), cv2.DIST_L2, 5).max() * 2 * cell > _OPENING + cell)
