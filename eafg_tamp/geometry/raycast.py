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
    for n in range(len(points)):
        dx, dy, dz = points[n, 0] - eye[0], points[n, 1] - eye[1], points[n, 2] - eye[2]
        for j in range(len(boxes)):
            enter, leave = 0.0, 1.0
            for k in range(3):
                scale = 1.0 / (points[n, k] - eye[k] + 1e-12)
                middle, half = (boxes[j, k] - eye[k]) * scale, (boxes[j, 3 + k] + clearance) * abs(scale)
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
                clear[n] = False
                break
    return clear
