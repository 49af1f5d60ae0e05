"""Objects of known kinds without a `Detector`: tracking by depth, and pose estimation and data association for masks.

A name says what kind of thing is there, but not which. So what is believed is found again by depth alone, and a
segmenter is asked only about the rest.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.articulation import moved_joints
from eafg_core.perception.frame import Box, Detection, Detections, Frame
from eafg_core.perception.point_cloud import may_show, off_shape, points_at
from eafg_core.perception.pose_estimation.patch import FEWEST_PIXELS, patch_of
from eafg_core.perception.pose_estimation.shape_fitting import fit, supports_at
from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.perception.pose_estimation.template_matching import Match, matched
from eafg_core.perception.segments import Segment
from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.map import Map
from eafg_core.world.state import Item, WorldState, region_of, riders, with_joint
from eafg_core.world.transforms import apply

_FOUND_AGAIN = 0.6
"""The share of a believed object that must show where it is believed. A lid hides half of a container."""
_ON_FOUND = 0.008
_EXPLAINED = 0.7
"""The share of a mask's depth that its kind's shape must explain. Otherwise the name is not believed."""
_NEAR = 0.08


def kind_phrases(world_map: Map) -> tuple[str, ...]:
    """The known kinds' names, as a segmenter is asked about them."""
    return tuple(sorted(name.replace("_", " ").lower() for name in world_map.kinds))


def found_again(world_map: Map, frame: Frame, believed: WorldState) -> Detections:
    """The joints that have moved, and the believed objects of known kinds that the depth shows where they were."""
    joints = moved_joints(world_map, frame, believed.joints)
    for name, position in joints.items():
        believed = with_joint(world_map, believed, name, position)
    carried = {believed.held.name, *riders(world_map, believed, believed.held.name)} if believed.held else set()
    resting = [item for item in believed.items.values() if item.kind and item.name not in carried]
    found: list[tuple[Item, Match]] = []
    for item in sorted(resting, key=lambda item: item.shape_in(world_map).cavity is None):
        enough = _FOUND_AGAIN / 2 if item.shape_in(world_map).cavity else _FOUND_AGAIN
        if (match := _refined(world_map, frame, item, [other for other, _ in found])) and match.share >= enough:
            found.append((replace(item, pose=match.pose), match))
    return replace(_detections(found), joints=joints)


def identified(
    world_map: Map, frame: Frame, believed: WorldState, segments: Sequence[Segment], seen: Detections
) -> tuple[Detections, tuple[Segment, ...]]:
    """The segments that are of known kinds, posed and named, and what is left of the others.

    `seen` is what the frame has shown already. Containers come first, then the largest, each from the depth that those
    before it have left.
    """
    posed, found = [each.item for each in seen.objects], list[tuple[Item, Match]]()
    named = [each for each in segments if each.kind in world_map.kinds]
    for segment in sorted(named, key=lambda each: (world_map.kinds[each.kind].cavity is None, -each.mask.size)):
        left = _unexplained(world_map, frame, segment, [item for item, _ in found])
        if left and (fitted := _fitted(world_map, frame, left, segment.kind, posed)):
            item, match = fitted
            if not any(_is_duplicate(world_map, item, other) for other in posed):
                posed.append(replace(item, name=_name(world_map, item, believed, {other.name for other in posed})))
                found.append((posed[-1], match))
    rest = (_unexplained(world_map, frame, each, [item for item, _ in found]) if found else each for each in segments)
    return _detections(found), tuple(replace(each, kind="") for each in rest if each)


def _detections(found: Sequence[tuple[Item, Match]]) -> Detections:
    found = sorted(found, key=lambda pair: pair[0].name)
    objects = tuple(Detection(item, match.weight) for item, match in found)
    return Detections(objects, boxes=tuple(Box(item.name, *match.extent) for item, match in found))


def _refined(world_map: Map, frame: Frame, item: Item, posed: Sequence[Item]) -> Match | None:
    kind = item.shape_in(world_map)
    if not may_show(frame, apply(item.pose, kind.vertices)):
        return None
    supports = supports_at(world_map, item.pose[:3, 3], posed)
    return matched(world_map, kind, shape_of(kind.solids), frame, [item.pose], supports)


def _pixels(frame: Frame, segment: Segment) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows and columns in the frame of those that have depth."""
    rows, columns = np.nonzero(segment.mask & (frame.steady.depth[segment.window] > 0))
    return rows + segment.box.top, columns + segment.box.left


def _unexplained(world_map: Map, frame: Frame, segment: Segment, items: Sequence[Item]) -> Segment | None:
    """The segment without the depth that lies on these objects, or None when too little is left."""
    rows, columns = _pixels(frame, segment)
    points, off = points_at(frame, rows, columns), np.ones(len(rows), np.bool_)
    for item in items:
        off &= off_shape(frame, shape_of(item.shape_in(world_map).solids), points, _ON_FOUND, item.pose)
    if off.all():
        return segment
    if np.count_nonzero(off) < FEWEST_PIXELS:
        return None
    mask = np.zeros(frame.depth.shape, np.bool_)
    mask[rows[off], columns[off]] = True
    left = Segment.of(mask, segment.box.name)
    return replace(segment, box=left.box, mask=left.mask)


def _fitted(
    world_map: Map, frame: Frame, segment: Segment, name: str, posed: Sequence[Item]
) -> tuple[Item, Match] | None:
    """An object of that kind, if its shape explains the segment's depth."""
    kind, (rows, columns) = world_map.kinds[name], _pixels(frame, segment)
    if len(rows) < FEWEST_PIXELS:
        return None
    mask = _largest_component(frame.depth.shape, rows, columns)
    if (patch := patch_of(frame, mask, Segment.of(mask).box, kind.size)) is None:
        return None
    item = Item("", name, fit(kind, patch, supports_at(world_map, patch.points.mean(axis=0), posed))[0])
    if (match := _refined(world_map, frame, item, posed)) is None:
        return None
    off = off_shape(frame, shape_of(kind.solids), points_at(frame, *np.nonzero(mask)), _ON_FOUND, match.pose)
    return (replace(item, pose=match.pose), match) if off.mean() <= 1 - _EXPLAINED else None


def _is_duplicate(world_map: Map, a: Item, b: Item) -> bool:
    """Whether two detections are duplicates of one object."""
    return a.kind == b.kind and math.dist(a.pose[:3, 3], b.pose[:3, 3]) < 0.7 * a.shape_in(world_map).size.min()


def _name(world_map: Map, item: Item, believed: WorldState, taken: set[str]) -> str:
    """Data association: the name of the nearest believed object of the same kind, or else a new name."""

    def apart(other: Item) -> float:
        # What slips falls straight down, and what is dropped into a container lies anywhere in it.
        home = region_of(world_map, believed, other.name)
        if home and home.role == "container" and home.contains(item.pose[:3, 3], below=0.02):
            return 0.0
        fallen = item.pose[2, 3] < other.pose[2, 3] and (home is None or other.pose[2, 3] > home.pose[2, 3] + 0.02)
        return math.dist(*(each.pose[: 2 if fallen else 3, 3] for each in (item, other)))

    alike = [x for x in believed.items.values() if x.kind == item.kind and x.name not in taken]
    nearest = min((x for x in alike if not believed.is_held(x.name)), key=apart, default=None)
    if nearest and apart(nearest) <= _NEAR:
        return nearest.name
    used = {*taken, *believed.items, *world_map.fixtures, *world_map.joints, *world_map.regions}
    names = (f"{item.kind}_{number}" if number > 1 else item.kind for number in range(1, len(used) + 2))
    return next(name for name in names if name not in used)


def _largest_component(shape: tuple[int, ...], rows: NDArray[np.intp], columns: NDArray[np.intp]) -> Mask:
    """The largest connected component of these pixels, bridging small holes and thin occluders."""
    mask = np.zeros(shape, np.uint8)
    mask[rows, columns] = 1
    components = cv2.connectedComponents(cv2.dilate(mask, np.ones((5, 5), np.uint8)))[1]
    return np.asarray((components == np.bincount(components[rows, columns], minlength=1).argmax()) & (mask > 0))
