"""A detector that takes 2D bounding boxes from a model, and estimates the objects' poses from depth.

A box says what kind of thing is there, but not which. So this detector is told what is believed, finds that again by
depth alone, and asks the model only when the frame shows something more.
"""

import math
from collections.abc import Callable, Collection
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.articulation import moved_joints
from eafg_core.perception.frame import Box, Detection, Detections, Frame
from eafg_core.perception.point_cloud import may_show, off_shape, project
from eafg_core.perception.pose_estimation.patch import FEWEST_PIXELS, patch_of
from eafg_core.perception.pose_estimation.shape_fitting import fit, supports_at
from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.perception.pose_estimation.template_matching import Match, matched
from eafg_core.perception.raycast import loose_points
from eafg_core.perception.tag_placement import area
from eafg_core.perception.voxel_grid import Mask
from eafg_core.reasoning.port import Exchange
from eafg_core.world.map import Map
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import Item, WorldState, region_of, riders, with_joint
from eafg_core.world.transforms import Array, apply

BoxModel = Callable[[NDArray[np.uint8], list[Exchange]], list[Box]]
"""A 2D detector: from an RGB image to boxes named by kind. It appends its model calls to the list."""

_FOUND_AGAIN = 0.6
"""The share of a believed object that must show where it is believed. A lid hides half of a container."""
_ON_FOUND, _ON_BELIEVED = 0.008, 0.02
_NEW_PIXELS = 2 * FEWEST_PIXELS
_ROUGH = 0.012
"""A model's box is taken to be too small by this share of the picture's width, on each side."""
_EXPLAINED = 0.7
"""The share of a box's depth that its kind's shape must explain. Otherwise the name is not believed."""
_NEAR = 0.08


class BoxDetector:
    """A `Tracker`. It keeps no state, and reads no labels."""

    def __init__(self, world_map: Map, robot: RobotDescription, spot: BoxModel) -> None:
        self._map, self._robot, self._spot = world_map, robot, spot

    def detect_with(self, frame: Frame, believed: WorldState) -> Detections:
        frame = frame if frame.labels is None else replace(frame, labels=None, legend=())
        joints = moved_joints(self._map, frame, believed.joints)
        for name, position in joints.items():
            believed = with_joint(self._map, believed, name, position)
        carried = {believed.held.name, *riders(self._map, believed, believed.held.name)} if believed.held else set()
        resting = [item for item in believed.items.values() if item.name not in carried]
        found: list[tuple[Item, Match]] = []
        for item in sorted(resting, key=lambda item: self._map.kinds[item.kind].cavity is None):
            enough = _FOUND_AGAIN / 2 if self._map.kinds[item.kind].cavity else _FOUND_AGAIN
            if (match := self._redetect(frame, item, found)) and match.share >= enough:
                found.append((replace(item, pose=match.pose), match))
        points = loose_points(self._map, self._robot, believed, frame)[0]
        points = self._off(frame, points, [believed.items[name] for name in carried], _ON_BELIEVED)
        points = self._off(frame, points, [item for item, _ in found], _ON_FOUND)
        record: list[Exchange] = []
        if len(self._off(frame, points, resting, _ON_BELIEVED)) >= _NEW_PIXELS:
            self._add_boxed(frame, self._spot(frame.colour, record), points, believed, found)
        found.sort(key=lambda pair: pair[0].name)
        objects = tuple(Detection(item, match.weight) for item, match in found)
        return Detections(objects, joints, tuple(Box(item.name, *match.extent) for item, match in found), tuple(record))

    def _redetect(self, frame: Frame, item: Item, found: list[tuple[Item, Match]]) -> Match | None:
        kind = self._map.kinds[item.kind]
        if not may_show(frame, apply(item.pose, kind.vertices)):
            return None
        supports = supports_at(self._map, item.pose[:3, 3], [other for other, _ in found])
        return matched(self._map, kind, shape_of(kind.solids), frame, [item.pose], supports)

    def _off(self, frame: Frame, points: Array, items: Collection[Item], reach: float) -> Array:
        for item in items:
            points = points[off_shape(frame, shape_of(self._map.kinds[item.kind].solids), points, reach, item.pose)]
        return points

    def _add_boxed(
        self, frame: Frame, boxes: list[Box], points: Array, believed: WorldState, found: list[tuple[Item, Match]]
    ) -> None:
        """Containers first, then the largest first, each from the depth that those before it have left."""
        boxes = sorted(boxes, key=lambda box: (self._map.kinds[box.name].cavity is None, -area(box)))
        for number, box in enumerate(boxes):
            kind, (columns, rows) = self._map.kinds[box.name], np.rint(project(frame, points)[:, :2]).astype(np.intp).T
            own = _within(box, rows, columns, _ROUGH * frame.depth.shape[1])
            alone = own & ~np.any([own & False, *(_within(b, rows, columns, 2.0) for b in boxes[number + 1 :])], axis=0)
            own = alone if np.count_nonzero(alone) >= np.count_nonzero(own) / 4 else own
            mask = _largest_component(frame.depth.shape, rows[own], columns[own])
            own &= mask[rows, columns]
            if np.count_nonzero(own) < FEWEST_PIXELS:
                continue
            tight = Box(box.name, columns[own].min(), rows[own].min(), columns[own].max(), rows[own].max())
            if (patch := patch_of(frame, mask, tight, kind.size)) is None:
                continue
            supports = supports_at(self._map, patch.points.mean(axis=0), [item for item, _ in found])
            item = Item("", kind.name, fit(kind, patch, supports)[0])
            if (match := self._redetect(frame, item, found)) is None:
                continue
            item = replace(item, pose=match.pose)
            fits = len(self._off(frame, points[own], [item], _ON_FOUND)) <= (1 - _EXPLAINED) * np.count_nonzero(own)
            if fits and not any(self._is_duplicate(item, other) for other, _ in found):
                name = self._name(item, believed, {other.name for other, _ in found})
                found.append((replace(item, name=name), match))
                points = self._off(frame, points, [item], _ON_FOUND)

    def _is_duplicate(self, a: Item, b: Item) -> bool:
        """Whether two detections are duplicates of one object."""
        return a.kind == b.kind and math.dist(a.pose[:3, 3], b.pose[:3, 3]) < 0.7 * self._map.kinds[a.kind].size.min()

    def _name(self, item: Item, believed: WorldState, taken: set[str]) -> str:
        """Data association: the name of the nearest believed object of the same kind, or else a new name."""

        def apart(other: Item) -> float:
            # What slips falls straight down, and what is dropped into a container lies anywhere in it.
            home = region_of(self._map, believed, other.name)
            if home and home.role == "container" and home.contains(item.pose[:3, 3], below=0.02):
                return 0.0
            fallen = item.pose[2, 3] < other.pose[2, 3] and (home is None or other.pose[2, 3] > home.pose[2, 3] + 0.02)
            return math.dist(*(each.pose[: 2 if fallen else 3, 3] for each in (item, other)))

        alike = [x for x in believed.items.values() if x.kind == item.kind and x.name not in taken]
        nearest = min((x for x in alike if not believed.is_held(x.name)), key=apart, default=None)
        if nearest and apart(nearest) <= _NEAR:
            return nearest.name
        used = {*taken, *believed.items, *self._map.fixtures, *self._map.joints, *self._map.regions}
        names = (f"{item.kind}_{number}" if number > 1 else item.kind for number in range(1, len(used) + 2))
        return next(name for name in names if name not in used)


def _within(box: Box, rows: NDArray[np.intp], columns: NDArray[np.intp], margin: float) -> Mask:
    across = (box.left - margin <= columns) & (columns <= box.right + margin)
    return across & (box.top - margin <= rows) & (rows <= box.bottom + margin)


def _largest_component(shape: tuple[int, ...], rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Mask:
    """The largest connected component of these pixels, bridging small holes and thin occluders."""
    mask = np.zeros(shape, np.uint8)
    mask[rows, columns] = 1
    components = cv2.connectedComponents(cv2.dilate(mask, np.ones((5, 5), np.uint8)))[1]
    return np.asarray((components == np.bincount(components[rows, columns], minlength=1).argmax()) & (mask > 0))
