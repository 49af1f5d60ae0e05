"""Pockets: the connected parts of a region's unseen space. Each has occluders of its own, and needs its own view."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import ndimage

from eafg_core.evidence.storage_prior import height_prior
from eafg_core.world.map import Region
from eafg_core.world.transforms import Array

_LINK = 0.025
"""Metres. Points in neighbouring voxels of this size are in one pocket."""
_MOST = 6
"""Of one region. The smallest are taken together."""


@dataclass(frozen=True, eq=False)
class Pocket:
    region: Region
    points: Array
    """In the world frame."""

    @cached_property
    def chance(self) -> float:
        """How likely it is to hold a thing, beside a whole shelf at a handy height: by its share of the floor."""
        x, y = np.floor(self.points[:, :2] / _LINK).astype(np.intp).T
        area = (
            np.count_nonzero(np.bincount((x - x.min()) * (np.ptp(y) + 1) + y - y.min())) * _LINK**2 if len(x) else 0.0
        )
        return height_prior(self.region) * min(float(area) / (self.region.size[0] * self.region.size[1]), 1.0)

    @property
    def underside(self) -> Array:
        """The lowest point of each column. From above a roof it shows first, and gives away what would lie there."""
        points = self.points[np.argsort(self.points[:, 2], kind="stable")]
        return points[np.unique(np.round(points[:, :2], 4) @ (1, 1j), return_index=True)[1]]


def pockets_of(region: Region, points: Array) -> list[Pocket]:
    """The connected components of some points, the largest first."""
    if not len(points):
        return []
    voxels = tuple(np.floor((points - points.min(axis=0)) / _LINK).astype(np.intp).T)
    occupied = np.zeros([index.max() + 1 for index in voxels], bool)
    occupied[voxels] = True
    labels = ndimage.label(occupied, np.ones((3, 3, 3)))[0][voxels] - 1
    ranks = np.argsort(np.argsort(-np.bincount(labels), kind="stable"))[labels].clip(max=_MOST - 1)
    return [Pocket(region, points[ranks == rank]) for rank in range(ranks.max() + 1)]
