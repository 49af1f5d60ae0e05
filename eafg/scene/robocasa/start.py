"""Finds the robot a start, which a layout does not give. Lengths are in metres."""

from collections.abc import Sequence

import numpy as np
from scipy import ndimage

from eafg.scene.robocasa.blocks import STORES, Block
from eafg.scene.robocasa.boxes import Box, Z

_CELL = 0.05
_ROBOT_HEIGHT = 1.8
_PASSABLE, _ROOMY = 0.35, 0.75
"""From the robot's middle to the furniture: the least on its way, and enough to turn with its arm out."""


def start_of(floors: Sequence[Box], blocks: Sequence[Block]) -> tuple[float, float] | None:
    """A roomy spot amid the stores, on the stretch of floor that most of them face. None if there is no free floor."""
    low, high = np.min([each.low[:2] for each in floors], axis=0), np.max([each.high[:2] for each in floors], axis=0)
    axes = (np.arange(least - _CELL, most + 2 * _CELL, _CELL) for least, most in zip(low, high, strict=True))
    cells = np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1)

    def cover(boxes: Sequence[Box], margin: float) -> np.typing.NDArray[np.bool_]:
        covered = np.zeros(cells.shape[:2], dtype=bool)
        for box in (each.seen_at(0.0) for each in boxes):
            (i, j), (k, m) = (
                np.maximum(np.ceil((end - cells[0, 0]) / _CELL), 0).astype(int)
                for end in (box.low[:2] - margin, box.high[:2] + margin)
            )
            covered[i:k, j:m] = True
        return covered

    # Two floors may be parted by a threshold as wide as a wall.
    free = ndimage.binary_closing(cover(floors, 0.0), iterations=2)
    free &= ~cover([block.box for block in blocks if block.box.low[Z] < _ROBOT_HEIGHT], _CELL / 2)
    clearance = ndimage.distance_transform_edt(free, sampling=_CELL)
    areas, count = ndimage.label(clearance > _PASSABLE)
    if not count:
        return None
    fronts = np.array([block.box.front[:2] for block in blocks if block.role in STORES] or [(low + high) / 2])
    spots, labels = cells[areas > 0], areas[areas > 0]
    nearest = [labels[np.linalg.norm(spots - front, axis=1).argmin()] for front in fronts]
    own = areas == np.bincount(nearest).argmax()
    spots = cells[own & (clearance >= min(_ROOMY, clearance[own].max()))]
    x, y = spots[np.linalg.norm(spots - fronts.mean(axis=0), axis=1).argmin()]
    return float(x), float(y)
