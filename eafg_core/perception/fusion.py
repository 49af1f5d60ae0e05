"""Fuses a frame's detections into the belief. Objects enter the belief in no other way."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import cv2
import numpy as np

from eafg_core.perception.coverage import Coverage
from eafg_core.perception.frame import Detection, Detections, Frame
from eafg_core.perception.instances.proposals import Surroundings
from eafg_core.perception.instances.track import sticks_out
from eafg_core.perception.instances.tracker import Instances, Look
from eafg_core.perception.known_objects import identified, kind_phrases
from eafg_core.perception.point_cloud import project, space_behind
from eafg_core.perception.pose_estimation.patch import FEWEST_PIXELS
from eafg_core.perception.pose_estimation.signed_distance import overhang, shape_of
from eafg_core.perception.raycast import covered, loose_points
from eafg_core.perception.segments import Prompts, Segment, Segmentation
from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.belief import Belief, Sighting
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Map
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import SPILLING, Item, WorldState, centre, region_of, riders, with_joint
from eafg_core.world.transforms import Array, Transform, apply, invert, shift, tilt_of, upright, wrap, yaw_of

_GOOD, _POOR, _HEAVIEST = 0.5, 0.25, 4.0
"""Weights: enough to overrule the belief, too little to touch a good pose, and the most that is kept."""
_NOISE = 0.005
_SURPRISING = 0.006
_THIN = 0.015
_CLEAR_TURN, _CLEAR_SLIDE = math.radians(3), 0.015
_SAME_SIDE = math.cos(math.radians(10))
_CORRECTION = 0.05
"""Metres. A smaller change in a container's pose is a correction of the estimate, not a motion."""


def perceive(
    world_map: Map,
    robot: RobotDescription,
    belief: Belief,
    coverage: Coverage,
    frame: Frame,
    detections: Detections,
    index: int,
    instances: Instances | None = None,
    segment: Callable[[Prompts], Segmentation] | None = None,
) -> tuple[Belief, Coverage]:
    """The belief and the coverage after the run's frame number `index`.

    `instances` carries the scans and the crops of unknown objects from frame to frame, and is updated in place.
    `segment` asks a segmenter about this frame.
    """
    instances, sightings = instances or Instances(), dict(belief.sightings)
    world = _with_joints(world_map, belief.world, detections.joints)
    world, found = _with_detections(world_map, world, frame, detections, sightings, index)
    carried = _carried(world_map, world)
    # Where it is put down, an object's pose rests on the grasp, and no longer on all those views.
    sightings |= {n: replace(s, weight=min(s.weight, 1.0)) for n, s in sightings.items() if n in carried}

    around = Surroundings(world_map, robot, world, frame, found)
    look, segments = Look(instances, around, index, named=segment is not None), tuple[Segment, ...]()
    if segment:
        answer = segment(look.prompts((*instances.phrases, *kind_phrases(world_map))))
        more, segments = identified(world_map, frame, world, answer.segments, detections)
        if more.objects:
            world, also = _with_detections(world_map, world, frame, more, sightings, index)
            around = Surroundings(world_map, robot, world, frame, found := found | also)
            detections = replace(detections, boxes=detections.boxes + more.boxes)
    world = look.finish(around, segments)
    for name in (box.name for box in instances.boxes):
        sightings[name] = Sighting(sightings.get(name, Sighting(index, index, 1.0)).first_frame, index, 1.0)
    sightings |= {name: Sighting(index, index, 1.0) for name in instances.tracks if name not in sightings}
    instances.boxes = detections.boxes + instances.boxes

    loose = loose_points(world_map, robot, world, frame)
    unseen = [name for name, item in world.items.items() if item.kind and name not in found and name not in carried]
    if gone := {name for name in unseen if _is_gone(world_map, robot, world, name, frame, loose)}:
        gone |= {rider for name in gone for rider in riders(world_map, world, name) if rider not in found}
        world = _without(world, gone - {box.name for box in instances.boxes})
        loose = loose_points(world_map, robot, world, frame)
    coverage = _counter_rotated(belief.world, world, _without_stale_grids(belief.world, world, coverage, instances))
    coverage = covered(world_map, robot, world, coverage, frame, loose, instances)
    return Belief(world, frame.robot, {name: each for name, each in sightings.items() if name in world.items}), coverage


def _carried(world_map: Map, world: WorldState) -> set[str]:
    return {world.held.name, *riders(world_map, world, world.held.name)} if world.held else set()


def _with_detections(
    world_map: Map, world: WorldState, frame: Frame, detections: Detections, sightings: dict[str, Sighting], index: int
) -> tuple[WorldState, frozenset[str]]:
    """The state with some objects of known kinds, and their names. The sightings are updated in place."""
    carried = _carried(world_map, world)
    found = {each.item.name: each for each in detections.objects if each.item.kind in world_map.kinds}
    # Containers first, since the rest may ride on them.
    for name, detection in sorted(found.items(), key=lambda pair: pair[1].item.shape_in(world_map).cavity is None):
        before = sightings.get(name, Sighting(index, index, 1.0 if name in world.items else 0.0))
        weight = before.weight
        if name not in carried:
            item, weight = _fused(world_map, world, frame, detection, weight)
            world = _with_item(world_map, world, item, set(found))
        sightings[name] = Sighting(before.first_frame, index, weight)
    return world, frozenset(found)


def _without_stale_grids(before: WorldState, after: WorldState, coverage: Coverage, instances: Instances) -> Coverage:
    """An instance's cavity that was measured anew is searched anew."""
    grids = dict(coverage.grids)
    for name in grids.keys() & before.items.keys() & after.items.keys():
        old, new = before.items[name].shape, after.items[name].shape
        if old and new and old.cavity is not new.cavity:
            del grids[name]
            instances.occupancy.forget(name)
    return Coverage(grids)


def surprises(world_map: Map, belief: Belief, assumed: Sequence[Item]) -> tuple[str, ...]:
    """The names of those objects that are gone, or more than 6 mm from where a plan took them to be, or larger."""
    items = belief.world.items
    return tuple(
        item.name
        for item in assumed
        if item.name not in items
        or item.shape_in(world_map).displacement(items[item.name].pose, item.pose) > _SURPRISING
        or _has_grown(item.shape, items[item.name].shape)
    )


def _has_grown(assumed: Kind | None, now: Kind | None) -> bool:
    return bool(assumed and now and assumed is not now and sticks_out(now, np.eye(4), assumed) > _SURPRISING)


def _with_joints(world_map: Map, world: WorldState, measured: Mapping[str, float]) -> WorldState:
    for name, position in measured.items():
        if abs(position - world.joints[name]) > (_CLEAR_SLIDE if world_map.joints[name].slides else _CLEAR_TURN):
            world = with_joint(world_map, world, name, position)
    return world


def _fused(world_map: Map, world: WorldState, frame: Frame, detection: Detection, weight: float) -> tuple[Item, float]:
    """The weighted fusion of a detection with the believed pose, and the weight of the result."""
    seen = _seated(world_map, world, detection.item)
    kind, believed = seen.shape_in(world_map), world.items.get(seen.name)
    if believed is None or believed.kind != seen.kind:
        return seen, detection.weight
    seen = replace(seen, pose=kind.aligned(seen.pose, believed.pose))
    # A glimpse may have put a lid into its pot, and must not keep it there.
    if (weight >= _POOR or detection.weight < _GOOD) and _strays_from_container(world_map, world, seen):
        return believed, weight
    # Noise spoils both poses, and a light one is vague besides.
    doubt = 0.01 * (1 - min(weight, 1.0)) + 0.01 * (1 - detection.weight)
    if kind.displacement(seen.pose, believed.pose) <= 3.5 * _NOISE * math.sqrt(1 + 1 / max(weight, 1.0)) + doubt:
        if detection.weight < _POOR and weight >= _GOOD:
            return believed, weight
        # Halfway between two sides down, nothing rests.
        if seen.pose[2, :3] @ believed.pose[2, :3] < _SAME_SIDE:
            return (seen, detection.weight) if detection.weight > min(weight, 0.9) else (believed, weight)
        pose = _blend(believed.pose, seen.pose, detection.weight / max(weight + detection.weight, 1e-9))
        return replace(seen, pose=pose), min(weight + detection.weight, _HEAVIEST)
    if tilt_of(seen.pose) > 0.05 and overhang(kind, seen.pose, believed.pose) <= _NOISE:
        return believed, weight
    if detection.weight >= min(_GOOD, 1.5 * weight) or _is_seen_through(kind, believed.pose, frame):
        return seen, detection.weight
    return believed, weight


def _blend(a: Transform, b: Transform, share: float) -> Transform:
    pose = a + (b - a) * share
    left, _, right = np.linalg.svd(pose[:3, :3])
    pose[:3, :3] = left @ right
    return pose


def _seated(world_map: Map, world: WorldState, item: Item) -> Item:
    """Snap a lid onto the rim of the believed container under it, which the detector may have missed."""
    for vessel in world.items.values():
        cavity = vessel.shape_in(world_map).cavity
        if cavity is None or tilt_of(vessel.pose) > SPILLING:
            continue
        if vessel.name != item.name and item.shape_in(world_map).radius > cavity.radius:
            x, y, z = apply(invert(vessel.pose), item.pose[:3, 3])
            if math.hypot(x, y) <= cavity.radius and abs(z - cavity.rim) <= 0.03 and tilt_of(item.pose) < 0.3:
                pose = upright(item.pose[0, 3], item.pose[1, 3], vessel.pose[2, 3] + cavity.rim, yaw_of(item.pose))
                return replace(item, pose=pose)
    return item


def _strays_from_container(world_map: Map, world: WorldState, seen: Item) -> bool:
    """Whether an object that is believed in a container was fitted just beyond its wall or its floor."""
    home = region_of(world_map, world, seen.name)
    if home is None or home.role != "container" or seen.shape_in(world_map).radius > home.size[0] / 2:
        return False
    place = region_of(world_map, replace(world, items={**world.items, seen.name: seen}), seen.name)
    near = math.dist(centre(world_map, seen)[:2], home.pose[:2, 3]) <= home.size[0] / 2 + 0.02
    return near and (place is None or place.name != home.name)


def _with_item(world_map: Map, world: WorldState, item: Item, seen: set[str]) -> WorldState:
    """The state with an object's new pose. What rests in or on it moves along, unless it was detected itself."""
    moved = {item.name: item}
    if before := world.items.get(item.name):
        step = item.pose[:3, 3] - before.pose[:3, 3]
        slight = np.linalg.norm(step) < _CORRECTION
        motion = shift(*step) if slight else item.pose @ invert(before.pose)
        for rider in (world.items[name] for name in riders(world_map, world, item.name)):
            if not (slight and rider.name in seen):
                moved[rider.name] = replace(rider, pose=motion @ rider.pose)
    return replace(world, items={**world.items, **moved})


def _counter_rotated(before: WorldState, after: WorldState, coverage: Coverage) -> Coverage:
    """Counter-rotate a container's voxel grid when its yaw estimate, often ambiguous, is corrected."""
    grids = dict(coverage.grids)
    for name in grids.keys() & before.items.keys() & after.items.keys():
        old, new, grid = before.items[name].pose, after.items[name].pose, grids[name]
        turn = wrap(yaw_of(new) - yaw_of(old))
        if abs(turn) > 0.1 and math.dist(old[:3, 3], new[:3, 3]) < _CORRECTION:
            grids[name] = grid.turned(-turn)
    return Coverage(grids)


def _is_seen_through(kind: Kind, pose: Transform, frame: Frame) -> bool:
    inner = np.vstack([(solid.vertices + solid.vertices.mean(axis=0)) / 2 for solid in kind.body])
    return bool(np.mean(space_behind(frame, inner, pose) > 0.004) >= 0.6)


def _is_gone(
    world_map: Map, robot: RobotDescription, world: WorldState, name: str, frame: Frame, loose: tuple[Array, Mask]
) -> bool:
    """Whether the frame shows that an object which it did not detect is not where it is believed to be."""
    item, (points, labelled) = world.items[name], loose
    kind = item.shape_in(world_map)
    if not _is_seen_through(kind, item.pose, frame):
        return False
    # The depth cannot tell a thin object from the shelf, unless the view is good enough for the detector.
    if kind.size.min() < _THIN and not _would_show(kind, item.pose, frame):
        return False
    if np.count_nonzero(shape_of(kind.solids).gaps(points[~labelled], 0.03, item.pose) <= 0.03) >= 10:
        return False
    home = region_of(world_map, world, name)
    if home is None or home.role != "container":
        return True
    # It lies wherever it fell, so all of the container must show that it is not there.
    rest = _without(world, {name})
    return covered(world_map, robot, rest, Coverage({}), frame, loose).cleared(world_map, rest, home.name, [item.kind])


def _would_show(kind: Kind, pose: Transform, frame: Frame) -> bool:
    """Whether an object at a pose would cover enough pixels to be detected."""
    outline = cv2.convexHull(project(frame, apply(pose, kind.vertices))[:, :2].astype(np.float32))
    return cv2.contourArea(outline) >= 4 * FEWEST_PIXELS


def _without(world: WorldState, names: set[str]) -> WorldState:
    return replace(world, items={name: item for name, item in world.items.items() if name not in names})
