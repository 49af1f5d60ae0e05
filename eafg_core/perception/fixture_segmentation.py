"""Segments the map's fixtures and joints in a frame with no label image, so that they can be annotated."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from eafg_core.perception.frame import Box, Frame, Label
from eafg_core.perception.point_cloud import off_shape, points_at
from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.world.map import Map

_STRIDE = 4
_REACH = 0.008


def with_furniture(world_map: Map, frame: Frame, joints: Mapping[str, float]) -> tuple[Frame, list[Box]]:
    """The frame with labels on the pixels whose depth the map explains, and their boxes."""
    coarse = np.zeros(frame.depth[::_STRIDE, ::_STRIDE].shape, np.uint16)
    rows, columns = np.nonzero(frame.steady.depth[::_STRIDE, ::_STRIDE])
    points, boxes = points_at(frame, rows * _STRIDE, columns * _STRIDE), []
    parts = [(name, joint.solids, joint.pose(joints[name])) for name, joint in world_map.joints.items()]
    parts += [(name, fixture.solids, np.eye(4)) for name, fixture in world_map.fixtures.items()]
    for name, solids, pose in parts:
        off = off_shape(frame, shape_of(solids), points, _REACH, pose)
        if not off.all():
            across, down = (columns[~off] * _STRIDE).tolist(), (rows[~off] * _STRIDE).tolist()
            boxes.append(Box(name, min(across), min(down), max(across), max(down)))
            coarse[rows[~off], columns[~off]] = len(boxes)
            points, rows, columns = points[off], rows[off], columns[off]
    labels = coarse.repeat(_STRIDE, axis=0).repeat(_STRIDE, axis=1)[: frame.depth.shape[0], : frame.depth.shape[1]]
    return replace(frame, labels=labels, legend=tuple(Label(box.name) for box in boxes)), boxes
