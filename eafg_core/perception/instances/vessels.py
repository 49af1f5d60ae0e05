"""Round, open containers in a scan: the rim's circle, and the wall as a surface of revolution. In metres."""

import math
from dataclasses import dataclass

import numpy as np

from eafg_core.perception.instances.scan import Scan, groups_of
from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.cavities import Cavity
from eafg_core.world.transforms import Array

SECTORS = 12
_LEVEL = 0.008
"""The height of a step of the wall's profile."""
_ON_RIM = 0.005
_RADII = 0.025, 0.25
_LEAST_DEPTH = 0.025
_THINNEST, _THICKEST = 0.004, 0.012
_FLOOR = 0.005
"""A floor that does not show is taken to be this low, so that all above it is searched."""
_OFF_WALL = 0.008
_THIN_CURVE = 0.0017
"""The spread of a surface of revolution about its profile."""
_TRIPLES = 48


@dataclass(frozen=True, eq=False)
class Vessel:
    axis: Array
    """x and y."""
    heights: Array
    radii: Array
    """Of the middle of the wall, at each of the rising `heights`."""
    wall: float
    """Its thickness."""
    floor: float

    @property
    def cavity(self) -> Cavity:
        return Cavity(float(self.radii[-1] - self.wall / 2), self.floor, float(self.heights[-1]))

    def off_wall(self, points: Array) -> Array:
        """How far each point lies from the middle of the wall: negative toward the axis."""
        radius, z = np.hypot(*(points[:, :2] - self.axis).T), points[:, 2]
        zs = np.linspace(0.0, self.heights[-1], 48)
        gaps = np.hypot(radius[:, None] - np.interp(zs, self.heights, self.radii), z[:, None] - zs).min(axis=1)
        return np.where(radius < np.interp(z, self.heights, self.radii), -gaps, gaps)

    def lining(self, scan: Scan) -> Array:
        """The points inside that are the vessel's own, as a ledge is: alike all round, and facing the axis."""
        points = scan.points
        inner = points[(self.off_wall(points) < -self.wall / 2 - _ON_RIM) & (points[:, 2] > self.floor + _ON_RIM)]
        own = [np.empty((0, 3))]
        for group in (inner[numbers] for numbers in groups_of(inner, 0.01) if len(numbers) >= 12):
            outward = (group - (*self.axis, 0.0)) * (1, 1, 0)
            apart = np.maximum(np.linalg.norm(outward, axis=1), 1e-6)
            faces_in = scan.is_free(group - _OFF_WALL * outward / apart[:, None]).mean() >= 0.4
            profile = np.column_stack([apart, group[:, 2]])[:: 1 + len(group) // 150]
            near = np.linalg.norm(profile[:, None] - profile, axis=2) <= _OFF_WALL
            spreads = [np.linalg.eigvalsh(np.cov(profile[row].T, bias=True))[0] for row in near]
            if faces_in and np.median(spreads) < _THIN_CURVE**2 and len(np.unique(self.sectors_of(group))) >= 3:
                own.append(group)
        return np.vstack(own)

    def sectors_of(self, points: Array) -> Array:
        return _sectors(points[:, :2] - self.axis, SECTORS)


def vessel_in(scan: Scan) -> Vessel | None:
    """The container that a scan shows, if one of its sights has looked into it."""
    points, top = scan.points, float(scan.points[:, 2].max())
    # What lies in it, or a handle, may be higher than the rim.
    for height in np.arange(top, max(top / 3, _FLOOR + _LEAST_DEPTH), -_LEVEL):
        slab = points[(points[:, 2] <= height) & (points[:, 2] > height - _LEVEL)]
        if len(slab) >= 24 and (circle := _circle(slab[:, :2])):
            axis, radius = circle
            ring = points[np.abs(np.hypot(*(points[:, :2] - axis).T) - radius) <= _ON_RIM]
            sectors = _sectors(ring[:, :2] - axis, 16)
            rim = float(np.quantile([ring[sectors == n, 2].max() for n in np.unique(sectors)], 0.6))
            if rim >= _FLOOR + _LEAST_DEPTH and _is_open(scan, axis, radius, rim):
                return _with_profile(points, axis, radius, rim)
    return None


def _sectors(offsets: Array, count: int) -> Array:
    return np.floor(np.arctan2(offsets[:, 1], offsets[:, 0]) / math.tau * count) % count


def _circle(spots: Array) -> tuple[Array, float] | None:
    """RANSAC for a circle of which more than half shows, with little else round it."""
    middle = spots.mean(axis=0)
    own = spots - middle
    own = own[np.argsort(np.arctan2(own[:, 1], own[:, 0]))]
    turns = np.arange(_TRIPLES)[:, None] * (0.618, 0.642, 0.597) % (1, 0.15, 0.15)
    triples = own[((turns[:, :1] + turns * (0, 1, 1) + (0, 0.25, 0.55)) % 1 * len(own)).astype(np.intp)]
    fits = np.linalg.pinv(np.dstack([2 * triples, np.ones((_TRIPLES, 3))])) @ (triples**2).sum(axis=2)[..., None]
    centres = fits[:, :2, 0]
    radii = np.sqrt(np.abs(fits[:, 2, 0] + (centres**2).sum(axis=1)))
    inliers = np.abs(np.linalg.norm(own - centres[:, None], axis=2) - radii[:, None]) <= _ON_RIM
    on = inliers[np.argmax(inliers.sum(axis=1) * (radii < _RADII[1]))]
    for _ in range(2):
        fit = np.linalg.lstsq(
            np.column_stack([2 * own[on], np.ones(on.sum())]), (own[on] ** 2).sum(axis=1), rcond=None
        )[0]
        radius = math.sqrt(abs(fit[2] + fit[:2] @ fit[:2]))
        off = np.linalg.norm(own - fit[:2], axis=1) - radius
        on = np.abs(off) <= _ON_RIM
    shown = len(np.unique(_sectors(own[on] - fit[:2], 16)))
    is_rim = _RADII[0] <= radius <= _RADII[1] and shown >= 10 and on.sum() >= 2 * np.sum(off > _ON_RIM)
    return (middle + fit[:2], radius) if is_rim else None


def _is_open(scan: Scan, axis: Array, radius: float, rim: float) -> bool:
    """Whether there is free space over the rim and well under it inside, and none through the wall."""
    turns = np.exp(1j * np.arange(24) * math.tau / 24)

    def free(apart: float, z: float) -> Mask:
        ring = complex(*axis) + apart * turns
        return scan.is_free(np.column_stack([ring.real, ring.imag, np.full(len(ring), z)]))

    # The corners of a box lie on a circle too.
    gaps = np.all([free(radius + off, rim - _LEVEL) for off in np.arange(-0.012, 0.007, 0.002)], axis=0)
    hollow = max(free(share * radius, rim - 0.018).mean() for share in (0.3, 0.5, 0.7))
    return bool(free(radius, rim + 0.012).mean() >= 0.5 and hollow >= 0.2 and gaps.mean() <= 0.13)


def _with_profile(points: Array, axis: Array, radius: float, rim: float) -> Vessel:
    """From the rim downward. Contents are never outermost, and a handle is so in few sectors."""
    apart, sectors = np.hypot(*(points[:, :2] - axis).T), _sectors(points[:, :2] - axis, 16)
    heights, radii = np.linspace(rim, 0.0, math.ceil(rim / _LEVEL) + 1), [radius]
    for z in heights[1:]:
        near = (np.abs(points[:, 2] - z) <= _LEVEL / 2) & (apart <= radii[-1] + _LEVEL) & (apart >= radii[-1] - 0.03)
        found = []
        for own in (apart[near & (sectors == n)] for n in np.unique(sectors[near])):
            found.append(own[own >= own.max() - _THICKEST].mean())
        radii.append(max(float(np.quantile(found, 0.6)), 0.01) if len(found) >= 3 else radii[-1])
    vessel = Vessel(axis, heights[::-1], np.array(radii[::-1]), _THINNEST, _FLOOR)
    off = vessel.off_wall(points)
    wall = np.ptp(np.quantile(off[np.abs(off) <= _THICKEST], (0.1, 0.9))).clip(_THINNEST, _THICKEST)
    inner = off < -wall / 2 - _OFF_WALL / 2
    floor = _floor(apart[inner], points[inner, 2], sectors[inner], off[inner] > -wall / 2 - _OFF_WALL)
    return Vessel(axis, vessel.heights, vessel.radii, float(wall), floor if floor <= rim - _LEAST_DEPTH else _FLOOR)


def _floor(apart: Array, z: Array, sectors: Array, by_wall: Mask) -> float:
    """From the points inside. A floor is flat or dished and meets the wall, unlike the top of what lies on it."""
    if len(z) < 20:
        return _FLOOR
    level = float(np.quantile(z, 0.25))
    if len(np.unique(sectors[by_wall & (np.abs(z - level) <= 0.003)])) >= 5:
        return max(level, _FLOOR)
    terms = np.column_stack([np.ones(len(z)), (apart / apart.max()) ** 4])
    lowest, rise = fit = np.linalg.lstsq(terms, z, rcond=None)[0]
    is_dish = 0 < rise <= _LEAST_DEPTH and np.mean(np.abs(terms @ fit - z) <= _OFF_WALL) >= 0.9
    return max(float(lowest + 0.75 * rise), _FLOOR) if is_dish and len(np.unique(sectors[by_wall])) >= 4 else _FLOOR
