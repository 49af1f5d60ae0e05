"""Ray casting against convex solids, for line-of-sight tests."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eafg_core.jit import compiled
from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Array
from eafg_tamp.geometry.hulls import Hulls
from eafg_tamp.geometry.kinematics import Indices


class Occluders(NamedTuple):
    """Solids that block the view."""

    planes: Array
    starts: Indices
    boxes: Array

    @staticmethod
    def of(solids: Sequence[Solid]) -> "Occluders":
        planes = np.vstack([np.zeros((0, 4)), *(solid.planes for solid in solids)])
        starts = np.cumsum([0, *(len(solid.planes) for solid in solids)], dtype=np.int64)
        return Occluders(planes, starts, Hulls.of(solids).boxes)


def in_sight(occluders: Occluders, eye: Array, points: Array, clearance: float = 0.0) -> NDArray[np.bool_]:
    """For each point, whether the ray to it from `eye` clears every occluder by so many metres, and at least 3 mm."""
    return _in_sight(occluders, eye, points, max(clearance, 0.003))


@compiled
def _in_sight(occluders: Occluders, eye: Array, points: Array, clearance: float) -> NDArray[np.bool_]:
    planes, starts, boxes = occluders
    clear = np.ones(len(points), np.bool_)
    near, scales = _near_rays(boxes, eye, points, clearance), np.empty(3)
    for n in range(len(points)):
        dx, dy, dz = points[n, 0] - eye[0], points[n, 1] - eye[1], points[n, 2] - eye[2]
        scales[0], scales[1], scales[2] = 1.0 / (dx + 1e-12), 1.0 / (dy + 1e-12), 1.0 / (dz + 1e-12)
        for m in range(len(near)):
            j, enter, leave = near[m], 0.0, 1.0
            for k in range(3):
                middle, half = (boxes[j, k] - eye[k]) * scales[k], (boxes[j, 3 + k] + clearance) * abs(scales[k])
                enter, leave = max(enter, middle - half), min(leave, middle + half)
            i = starts[j]
            while enter < leave and i < starts[j + 1]:
                out = planes[i, 0] * eye[0] + planes[i, 1] * eye[1] + planes[i, 2] * eye[2] + planes[i, 3] - clearance
                rate = planes[i, 0] * dx + planes[i, 1] * dy + planes[i, 2] * dz
                if rate < 0.0:
                    enter = max(enter, -out / rate)
                else:
                    leave = min(leave, -out / (rate + 1e-12))
                i += 1
            if enter < leave:
                # What hides one point is the likeliest to hide the next.
                clear[n], near[0], near[m] = False, j, near[0]
                break
    return clear


@compiled
def _near_rays(boxes: Array, eye: Array, points: Array, clearance: float) -> Indices:
    """The occluders whose boxes come near that of the eye and the points."""
    low, high = eye.copy(), eye.copy()
    for n in range(len(points)):
        for k in range(3):
            low[k], high[k] = min(low[k], points[n, k]), max(high[k], points[n, k])
    near, count = np.empty(len(boxes), np.int64), 0
    for j in range(len(boxes)):
        apart = False
        for k in range(3):
            half = boxes[j, 3 + k] + clearance + 1e-9
            apart |= (boxes[j, k] - half > high[k]) | (boxes[j, k] + half < low[k])
        if not apart:
            near[count] = j
            count += 1
    return near[:count]
