"""A detector that takes names from a label image, and poses from depth."""

import math

import numpy as np
from numpy.typing import NDArray

from eafg_core.compiled import compiled
from eafg_core.errors import DeviceError
from eafg_core.perception.fitting import misfit, refine, spread
from eafg_core.perception.frame import Box, Detection, Detections, Frame
from eafg_core.perception.patch import FEWEST_PIXELS, patch_of, pixels_of
from eafg_core.perception.poses import fit, supports_at
from eafg_core.perception.shapes import shape_of
from eafg_core.world.map import Joint, Map
from eafg_core.world.state import Item
from eafg_core.world.transforms import invert, yaw_of

_FEWEST_JOINT_PIXELS = 300
_TRIES = 16
_SLIDING, _TURNING = np.eye(6)[2], np.eye(6)[5]


class LabelDetector:
    """Finds the objects of a map's kinds and the positions of its doors and drawers. It keeps no state."""

    def __init__(self, world_map: Map) -> None:
        self._map = world_map

    def detect(self, frame: Frame) -> Detections:
        if frame.labels is None:
            return Detections()
        if frame.labels.shape != frame.depth.shape:
            raise DeviceError(f"the label image is {frame.labels.shape}, but the depth image is {frame.depth.shape}")
        kinds, extents = self._map.kinds, _extents(frame.labels, len(frame.legend)).tolist()
        showing = [
            (value, label, Box(label.name, *extents[value][1:]))
            for value, label in enumerate(frame.legend, start=1)
            if extents[value][0] >= FEWEST_PIXELS
        ]
        # Containers first, since the rest may stand on them.
        showing.sort(key=lambda each: each[1].kind not in kinds or kinds[each[1].kind].cavity is None)
        objects: list[Detection] = []
        joints: dict[str, float] = {}
        boxes = []
        for value, label, box in showing:
            if label.kind in kinds:
                kind = kinds[label.kind]
                patch = patch_of(frame, frame.labels == value, box, float(np.linalg.norm(kind.size)))
                if patch is None:
                    continue
                supports = supports_at(self._map, patch.points.mean(axis=0), [each.item for each in objects])
                pose, weight = fit(kind, patch, supports)
                objects.append(Detection(Item(label.name, label.kind, pose), weight))
            elif label.name in self._map.joints:
                position = _position(self._map.joints[label.name], frame, frame.labels == value, box)
                if position is not None:
                    joints[label.name] = position
            boxes.append(box)
        objects.sort(key=lambda detection: detection.item.name)
        return Detections(tuple(objects), joints, tuple(sorted(boxes, key=lambda box: box.name)))


def _position(joint: Joint, frame: Frame, mask: NDArray[np.bool_], box: Box) -> float | None:
    """A door's or a drawer's position, when no other suits the depth nearly as well."""
    if joint.is_switch:
        return None
    points, pixels = pixels_of(frame, mask, box, 400)
    if pixels < _FEWEST_JOINT_PIXELS:
        return None
    points, shape, eye = points[spread(points, 60)], shape_of(joint.solids), frame.pose[:3, 3].copy()
    free, margin = (_SLIDING, 0.01) if joint.slides else (_TURNING, math.radians(2))
    fits = []
    for start in np.linspace(0.0, joint.travel, _TRIES if joint.slides else 4):
        pose = refine(shape, joint.pose(start), eye, points, np.empty((0, 3)), free, 8, 0.05)
        motion = invert(joint.frame) @ pose
        fits.append((misfit(shape, pose, eye, points), motion[2, 3] if joint.slides else yaw_of(motion)))
    least, position = min(fits)
    rivals = [loss for loss, other in fits if abs(other - position) > margin]
    rivals += [misfit(shape, joint.pose(position + step), eye, points) for step in (-margin, margin)]
    if least > 0.3 or min(rivals) < least + 0.1 or not -margin <= position <= joint.travel + margin:
        return None
    return float(np.clip(position, 0.0, joint.travel))


@compiled
def _extents(labels: NDArray[np.uint16], count: int) -> NDArray[np.int64]:
    """For each label value: its pixels, and their left, top, right and bottom."""
    extents = np.zeros((count + 1, 5), dtype=np.int64)
    extents[:, 1:3] = max(labels.shape)
    for row in range(labels.shape[0]):
        first = 0
        for column in range(1, labels.shape[1] + 1):
            value = labels[row, first]
            if column < labels.shape[1] and labels[row, column] == value:
                continue
            if value <= count:
                extents[value, 0] += column - first
                extents[value, 1], extents[value, 2] = min(extents[value, 1], first), min(extents[value, 2], row)
                extents[value, 3], extents[value, 4] = max(extents[value, 3], column - 1), row
            first = column
    return extents
