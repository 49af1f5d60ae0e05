"""Objects of known kinds without a `Detector`: tracking by depth, and pose estimation and data association for masks.

A name says what kind of thing is there, but not which. So what is believed is found again by depth alone, and a
segmenter is asked only about the rest.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eafg_core.perception.articulation import moved_joints
from eafg_core.perception.frame import Box, Detection, Detections, Frame
from eafg_core.perception.identification import (
    ON_SHAPE,
    Posed,
    as_named,
    by_appearance,
    phrase_of,
    refined,
    shows_enough,
)
from eafg_core.perception.point_cloud import off_shape, points_at
from eafg_core.perception.pose_estimation.patch import FEWEST_PIXELS
from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.perception.segments import Segment
from eafg_core.world.map import Map
from eafg_core.world.state import Item, WorldState, region_of, riders, with_joint
from eafg_core.world.views import View

_NEAR = 0.08
_SAME_CROP = 0.8
"""The share of a mask that must be left for its scores to hold."""


def kind_phrases(world_map: Map) -> tuple[str, ...]:
    """The known kinds' names, as a segmenter is asked about them."""
    return tuple(sorted(map(phrase_of, world_map.kinds)))


def found_again(world_map: Map, frame: Frame, believed: WorldState) -> Detections:
    """The joints that have moved, and the believed objects of known kinds that the depth shows where they were."""
    joints = moved_joints(world_map, frame, believed.joints)
    for name, position in joints.items():
        believed = with_joint(world_map, believed, name, position)
    carried = {believed.held.name, *riders(world_map, believed, believed.held.name)} if believed.held else set()
    resting = [item for item in believed.items.values() if item.kind and item.name not in carried]
    found: list[Posed] = []
    for item in sorted(resting, key=lambda item: item.shape_in(world_map).cavity is None):
        posed = refined(world_map, frame, item, [each.item for each in found])
        if posed and shows_enough(item.shape_in(world_map), posed.match):
            found.append(posed)
    return replace(_detections(found), joints=joints)


def identified(
    world_map: Map, frame: Frame, believed: WorldState, segments: Sequence[Segment], seen: Detections
) -> tuple[Detections, tuple[Segment, ...]]:
    """The segments that are of known kinds, posed and named, and what is left of the others.

    `seen` is what the frame has shown already. Containers come first, then the largest, each from the depth that those
    before it have left.
    """
    around, found, rest = [each.item for each in seen.objects], list[Posed](), list(segments)

    def turn(number: int) -> tuple[bool, bool, int]:
        kind = world_map.kinds.get(segments[number].kind)
        return not (kind and kind.cavity), not kind, -segments[number].mask.size

    for number in sorted(range(len(segments)), key=turn):
        left = None if believed.is_held(rest[number].box.name) else _less(world_map, frame, rest[number], found)
        while left:
            posed, alike = _identity(world_map, frame, believed, left, around, rest[number])
            if posed is None or any(_is_duplicate(world_map, posed.item, other) for other in around):
                # What has a kind's very shape and colours must never be ruled out as that kind.
                scores = tuple(score for score in rest[number].scores if score.name not in alike)
                rest[number] = replace(rest[number], scores=scores) if alike else rest[number]
                break
            name = _name(world_map, posed.item, believed, {other.name for other in around})
            around.append(replace(posed.item, name=name))
            found.append(Posed(around[-1], posed.match))
            # One mask may hold a pot and its lid.
            left = None if left.kind else _less(world_map, frame, left, found[-1:])
    remains = (_less(world_map, frame, each, found) for each in rest if not each.kind)
    return _detections(found), tuple(filter(None, remains))


def _identity(
    world_map: Map, frame: Frame, believed: WorldState, left: Segment, around: Sequence[Item], whole: Segment
) -> tuple[Posed | None, set[str]]:
    """The known object that is left of a segment, if any, and the phrases of the kinds that it looks like."""
    if left.kind in world_map.kinds:
        return as_named(world_map, frame, left, around), set()
    if not whole.scores:
        return None, set()
    before = believed.items.get(left.box.name)
    views = (*(before.views if before else ()), _view(frame, left)) if left.scores else ()
    posed, kinds = by_appearance(world_map, frame, left, views, around)
    return posed, {*map(phrase_of, kinds)}


def _view(frame: Frame, segment: Segment) -> View:
    """As far as names go. Whether enough of it shows is for the fit of a shape to say."""
    depths = frame.steady.depth[segment.window][segment.mask]
    pixel_size = float(np.quantile(depths, 0.75)) / frame.intrinsics.fx
    return View(0, segment.box, len(depths), 0.0, pixel_size, 0.0, segment.scores)


def _detections(found: Sequence[Posed]) -> Detections:
    found = sorted(found, key=lambda each: each.item.name)
    objects = tuple(Detection(item, match.weight) for item, match in found)
    return Detections(objects, boxes=tuple(Box(item.name, *match.extent) for item, match in found))


def _less(world_map: Map, frame: Frame, segment: Segment, found: Sequence[Posed]) -> Segment | None:
    """The segment without the depth that lies on these objects, or None when too little is left."""
    rows, columns = np.nonzero(segment.mask & (frame.steady.depth[segment.window] > 0))
    rows, columns = rows + segment.box.top, columns + segment.box.left
    points, off = points_at(frame, rows, columns), np.ones(len(rows), np.bool_)
    for item, _ in found:
        off &= off_shape(frame, shape_of(item.shape_in(world_map).solids), points, ON_SHAPE, item.pose)
    if off.all():
        return segment
    if np.count_nonzero(off) < FEWEST_PIXELS:
        return None
    mask = np.zeros(frame.depth.shape, np.bool_)
    mask[rows[off], columns[off]] = True
    left, same = Segment.of(mask, segment.box.name), off.mean() >= _SAME_CROP
    return replace(left, kind=segment.kind, scores=segment.scores if same else ())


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
