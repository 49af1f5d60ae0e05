"""A calibration check: whether a depth image is registered to its colour image."""

from itertools import product

import cv2
import numpy as np

from eafg_core.perception.frame import Frame

_FARTHEST, _NEAR = 16, 3.0
"""Pixels: the greatest shift that is tried, and the distance beyond which an edge has no partner."""
_JUMP = 0.1
_LEAST_EDGES = 200
_BETTER = 0.5
"""Pixels by which a shift must bring the edges closer, on average, to count."""


def depth_shift(frame: Frame) -> tuple[int, int] | None:
    """The rows and columns by which the steps in depth lie off the colour's edges. None if there are too few."""
    depth, window = frame.depth, np.ones((3, 3), np.uint8)
    nearest = cv2.erode(np.where(depth > 0, depth, np.float32(1e6)), window)
    steps = cv2.dilate(depth, window) > (1 + _JUMP) * nearest
    rows, columns = np.nonzero(steps[_FARTHEST:-_FARTHEST, _FARTHEST:-_FARTHEST])
    if len(rows) < _LEAST_EDGES:
        return None
    plain = np.asarray(cv2.Canny(np.ascontiguousarray(frame.colour), 20, 60)) == 0
    gaps = np.minimum(cv2.distanceTransform(plain.astype(np.uint8), cv2.DIST_L2, 3), _NEAR)
    costs = {
        (down, right): float(gaps[rows + _FARTHEST - down, columns + _FARTHEST - right].mean())
        for down, right in product(range(-_FARTHEST, _FARTHEST + 1), repeat=2)
    }
    best = min(costs, key=costs.__getitem__)
    return best if costs[0, 0] - costs[best] > _BETTER else (0, 0)
