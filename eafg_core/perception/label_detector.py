"""A detector that takes names from an instance segmentation (the label image), and poses from depth."""

import numpy as np
from numpy.typing import NDArray

from eafg_core.errors import DeviceError
from eafg_core.jit import compiled
from eafg_core.perception.articulation import position_of
from eafg_core.perception.frame import Box, Detection, Detections, Frame, Label
from eafg_core.perception.pose_estimation.patch import FEWEST_PIXELS, Patch, patch_of
from eafg_core.perception.pose_estimation.shape_fitting import fit, supports_at
from eafg_core.world.map import Map
from eafg_core.world.state import Item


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
        boxes: list[Box] = []
        patches: list[tuple[Label, Patch]] = []
        joints: dict[str, float] = {}
        for value, label in enumerate(frame.legend, start=1):
            pixels, box = extents[value][0], Box(label.name, *extents[value][1:])
            if label.kind in kinds:
                patch = patch_of(frame, frame.labels == value, box, kinds[label.kind].size) if pixels else None
                if patch is None:
                    continue
                patches.append((label, patch))
            elif pixels < FEWEST_PIXELS:
                continue
            elif label.name in self._map.joints:
                position = position_of(self._map.joints[label.name], frame, frame.labels == value, box)
                if position is not None:
                    joints[label.name] = position
            boxes.append(box)
        # Containers first and then from the bottom up, since the rest may stand on them.
        patches.sort(key=lambda each: (kinds[each[0].kind].cavity is None, each[1].points[:, 2].max()))
        objects: list[Detection] = []
        for label, patch in patches:
            supports = supports_at(self._map, patch.points.mean(axis=0), [each.item for each in objects])
            pose, weight = fit(kinds[label.kind], patch, supports)
            objects.append(Detection(Item(label.name, label.kind, pose), weight))
        objects.sort(key=lambda detection: detection.item.name)
        return Detections(tuple(objects), joints, tuple(sorted(boxes, key=lambda box: box.name)))


@compiled
def _extents(labels: NDArray[np.uint16], count: int) -> NDArray[np.int64]:
    """For each label value: its pixel count, and its bounding box as left, top, right and bottom."""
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
