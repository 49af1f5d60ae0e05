"""Low things that touch a tall one, told from it by depth alone. Lengths are in metres."""

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.instances.proposals import FEWEST, Cloud, Pixels
from eafg_core.world.transforms import Array

_BESIDE, _JUTS = 0.008, 0.025
"""A low thing's points lie this far beyond the tall one's outline, and its farthest this far."""
_STEP = 0.03
"""The tall one is higher by at least this."""
_FLAT = 0.45
"""What has a smaller share of the other's height needs no crease between them."""
_CREASE = 0.15
"""The share of the chords, from the low thing to the other's foot, that cross free space."""


def low_things(cloud: Cloud, pixels: Pixels) -> list[Pixels]:
    """The parts of a cluster that lie beside it as seen from above, and do not grow out of it as shoulders do."""
    points = cloud.points[pixels]
    z, plan = points[:, 2] - points[:, 2].min(), (points[:, :2] - points[0, :2]).astype(np.float32)
    if len(pixels) < 2 * FEWEST or z.max() < _STEP + 0.01:
        return []
    some, found = slice(None, None, 1 + len(pixels) // 1000), list[Pixels]()
    for level in np.arange(0.015, z.max() - _STEP, 0.015):
        if np.count_nonzero(tall := z > level + _STEP) < FEWEST:
            break
        # Nothing just over the level may stick out, or the outline would only be tapering.
        rough = _beyond(plan[tall], plan[some])
        low = z[some] <= level
        if np.count_nonzero(rough[low] > _JUTS) < 3 or np.count_nonzero(rough[~low] > _JUTS) >= 3:
            continue
        beyond = _beyond(plan[z > level], plan)
        foot, is_flat = pixels[(beyond <= 0) & (z <= level)], level < _FLAT * z.max()
        things = [
            own
            for own in cloud.clusters(pixels[beyond > _BESIDE], FEWEST)
            if cloud.is_much(own) and _juts(plan[z > level], (cloud.points[own, :2] - points[0, :2]))
            if cloud.points[own, 2].min() < points[:, 2].min() + 0.02
            if is_flat or (len(foot) >= FEWEST and cloud.concavity(own, foot) > _CREASE)
        ]
        if sum(map(len, things)) > 1.25 * sum(map(len, found)):
            found = things
    return found


def _juts(outline: NDArray[np.float32], spots: Array) -> bool:
    """Whether spots stick out to one side. A foot or a flared base goes all round."""
    return bool(_beyond(outline, spots).max() > _JUTS and _beyond(outline, spots.mean(axis=0)[None])[0] > _BESIDE)


def _beyond(others: NDArray[np.float32], spots: NDArray[np.floating]) -> Array:
    """How far each spot lies beyond the convex hull of others."""
    corners = cv2.convexHull(np.vstack([others + np.float32(1e-4), others[:1] - np.eye(2, dtype=np.float32) * 1e-4]))[
        :, 0
    ]
    edges = np.roll(corners, -1, axis=0) - corners
    normals = edges[:, ::-1] * (1, -1) / np.maximum(np.linalg.norm(edges, axis=1, keepdims=True), 1e-9)
    return (spots @ normals.T - (corners * normals).sum(axis=1)).max(axis=1)
