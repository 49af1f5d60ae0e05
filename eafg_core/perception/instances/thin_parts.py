"""Blades, tines and necks that lie too flat for depth to show, found by their colour. Lengths are in metres."""

from collections.abc import Iterator
from itertools import product

import cv2
import numpy as np
from scipy.spatial import KDTree

from eafg_core.perception.instances.proposals import Cloud, Surroundings
from eafg_core.perception.instances.scan import LOW, downsampled, groups_of
from eafg_core.perception.point_cloud import points_at, project
from eafg_core.world.transforms import Array

_REACH = 0.17
"""How far from the rest of an object they are looked for. What runs on beyond that is the support's own pattern."""
_ON_THE_SUPPORT = -0.004, 0.014
_CONTRAST = 20.0
"""The least distance from the support's colour, in levels of 255."""
_BLUR = 5
"""Pixels: the square round an outline in which colours mix."""
_LINK, _FRINGE, _JUTS = 0.022, 0.005, 0.016
_FEWEST = 6


def thin_parts(around: Surroundings, cloud: Cloud, points: Array, support: float) -> Array:
    """The points, all but on the support and of another colour, that go on from the `points` of a low object."""
    frame, none = cloud.frame, np.empty((0, 3))
    if points[:, 2].max() - support > LOW or frame.pose[2, 3] <= support:
        return none
    spans = zip(points.min(axis=0)[:2] - _REACH, points.max(axis=0)[:2] + _REACH, strict=True)
    corners = project(frame, np.array(list(product(*spans, (support, support + LOW)))))[:, :2]
    (left, top), (right, bottom) = np.clip([corners.min(0), corners.max(0)], 0, frame.depth.shape[::-1]).astype(int)
    if right <= left or bottom <= top:
        return none
    window = np.s_[top:bottom, left:right]
    beside = cv2.dilate((cloud.numbers[window] >= 0).astype(np.uint8), np.ones((_BLUR, _BLUR), np.uint8))
    rows, columns = np.nonzero((frame.steady.depth[window] > 0) & (beside == 0))
    near = points_at(frame, rows + top, columns + left)
    level = (near[:, 2] > support + _ON_THE_SUPPORT[0]) & (near[:, 2] < support + _ON_THE_SUPPORT[1])
    if np.count_nonzero(level) < _FEWEST:
        return none
    colours = frame.colour[window][rows[level], columns[level]].astype(np.float64)
    contrast = np.linalg.norm(colours - np.median(colours, axis=0), axis=1)
    odd = np.zeros(beside.shape, np.uint8)
    odd[rows[level], columns[level]] = contrast > max(_CONTRAST, 3 * float(np.median(contrast)))
    # Noise is single pixels.
    odd &= cv2.boxFilter(odd, -1, (3, 3), normalize=False) >= 4
    if len(thin := downsampled(near[odd[rows, columns] > 0])) < _FEWEST:
        return none
    # A shelf's front and the foot of a wall are lit otherwise than its top.
    return np.vstack([none, *jutting(thin[around.on_open_level(thin, support)], points)])


def jutting(thin: Array, points: Array) -> Iterator[Array]:
    """The groups of `thin` points that begin at an object's points and end well off them, as seen from above."""
    if len(thin) < _FEWEST:
        return
    gaps = KDTree(points[:, :2]).query(thin[:, :2])[0]
    thin, gaps = thin[gaps > _FRINGE], gaps[gaps > _FRINGE]
    for group in groups_of(thin, _LINK):
        if len(group) >= _FEWEST and gaps[group].min() <= _LINK and _JUTS <= gaps[group].max() < _REACH - _LINK:
            yield thin[group]
