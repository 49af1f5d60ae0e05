"""Instance mapping: the unknown objects of a run, kept up from frame to frame. Lengths are in metres."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.instances.association import Association, Group, Part, stands_out
from eafg_core.perception.instances.convex_pieces import corners_of
from eafg_core.perception.instances.crops import Crop, is_worth_naming, mended, view_of, with_crop
from eafg_core.perception.instances.following import follow
from eafg_core.perception.instances.occupancy import Occupancy
from eafg_core.perception.instances.patience import Patience
from eafg_core.perception.instances.proposals import FEWEST, Pixels, Surroundings
from eafg_core.perception.instances.registration import AGREES, conflict
from eafg_core.perception.instances.resegmentation import resegmented
from eafg_core.perception.instances.scan import LOW, Obstacle, Scan, Sight
from eafg_core.perception.instances.thin_parts import thin_parts
from eafg_core.perception.instances.track import Track
from eafg_core.perception.instances.upkeep import (
    goes_on,
    is_fragment,
    is_head,
    is_news,
    looks_like,
    merged,
    parted,
    touch,
    without_known,
)
from eafg_core.perception.point_cloud import may_show
from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.perception.segments import Prompts, Segment
from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.solids import hull
from eafg_core.world.state import Item, WorldState
from eafg_core.world.transforms import Array, Transform, apply, invert, shift
from eafg_core.world.views import Box, View

_NEARBY = 0.03


@dataclass(eq=False)
class Instances:
    """What a belief leaves out about its instances: their scans and their crops."""

    phrases: tuple[str, ...] = ()
    """What a segmenter is asked about each."""
    tracks: dict[str, Track] = field(default_factory=dict)
    boxes: tuple[Box, ...] = ()
    """Of all the objects and fixtures that the last frame showed."""
    occupancy: Occupancy = field(default_factory=Occupancy)
    patience: Patience = field(default_factory=Patience)
    found: int = 0
    """How many have been given a name."""

    def crops(self, name: str) -> tuple[NDArray[np.uint8], ...]:
        """An instance's best crops, in the order of its views."""
        return tuple(crop.image for crop in self.tracks[name].crops) if name in self.tracks else ()


class Look:
    """One frame's work on the instances: `prompts` for a segmenter, and then `finish` with its answer."""

    def __init__(self, instances: Instances, around: Surroundings, index: int, *, named: bool) -> None:
        """`named` is whether there is a segmenter."""
        self._instances, self._around, self._index, self._named = instances, around, index, named
        self._frame, world = around.frame, around.world
        self._held = world.held.name if world.held else ""
        self._tracks = instances.tracks = {
            name: _carried(instances.tracks[name], item) if name in instances.tracks else Track.adopted(item)
            for name, item in world.items.items()
            if item.shape
        }
        self._cloud = around.unexplained()
        self._give_way()
        self._lost, self._stale = follow(around, self._cloud, self._tracks, list(self._in_view()))
        self._association = Association(around, self._cloud, self._in_view())
        self._groups = [group for each in self._association.groups() if (group := self._screened(each))]
        self._asked = [part for group in self._groups for part in group.parts if self._is_worth_naming(part)]

    def prompts(self, phrases: Sequence[str]) -> Prompts:
        singles = (part for group in self._groups if not group.in_doubt for part in group.parts if part in self._asked)
        clumps = (self._segment(Part(group.pixels)) for group in self._groups if group.in_doubt)
        return Prompts(tuple(map(self._segment, singles)), tuple(clumps), tuple(dict.fromkeys(phrases)))

    def finish(self, around: Surroundings, segments: Sequence[Segment]) -> WorldState:
        """The state with the instances as they are now. `around` has the known objects that the segmenter added."""
        parts = self._association.with_appendages(list(self._parts(segments)), self._instances.phrases)
        if around is not self._around:
            self._around = around
            self._give_way()
            parts = [replace(p, pixels=p.pixels[around.off_objects(self._cloud.points[p.pixels])]) for p in parts]
        parts = [replace(p, name="", absorbs=()) if p.name not in self._tracks else p for p in parts if len(p.pixels)]
        # From the bottom up, since the rest may stand on them.
        parts.sort(key=lambda part: self._cloud.points[part.pixels, 2].min())
        scans, doubted = {name: track.scan for name, track in self._tracks.items()}, self._doubted()
        parts, boxes, clumped = self._split(parts), list[Box](), list[str]()
        for part in parts:
            if name := self._grow(part, parts) if part.name else self._begin(part, parts):
                vessel, *contents = self._emptied(replace(part, name=name))
                parts += contents
                boxes.append(self._take_view(vessel))
                clumped += [name] * bool(doubted[part.pixels[0]])
        self._keep_apart(clumped if self._named else ())
        self._drop_doubles({name for name, track in self._tracks.items() if track.scan is not scans.get(name)})
        self._carve({box.name for box in boxes})
        self._instances.boxes = tuple(sorted((b for b in boxes if b.name in self._tracks), key=lambda box: box.name))
        items = {name: item for name, item in around.world.items.items() if not item.shape or name in self._tracks}
        items |= {name: track.item for name, track in self._tracks.items()}
        same = items.keys() == around.world.items.keys() and all(items[n] is around.world.items[n] for n in items)
        return around.world if same else replace(around.world, items=items)

    def _in_view(self) -> dict[str, Track]:
        tracks = self._tracks.items()
        return {n: t for n, t in tracks if may_show(self._frame, apply(t.item.pose, t.shape.vertices))}

    def _give_way(self) -> None:
        """An object of a known kind takes its points from the instances."""
        around = self._around
        known = [item for name, item in around.world.items.items() if name in around.detected]
        for name, track in list(self._tracks.items()):
            if name != self._held and (left := without_known(around.world_map, track, known)) is not track:
                self._put(name, left)

    def _put(self, name: str, track: Track | None) -> None:
        if track is None:
            del self._tracks[name]
        else:
            self._tracks[name] = track

    def _screened(self, group: Group) -> Group | None:
        """Without the parts that are too far off to be measured, that are no objects, or that must wait."""
        around, kept = self._around, []
        for part in group.parts:
            points = self._cloud.points[part.pixels]
            if not around.is_measurable(points):
                continue
            if part.name or (around.may_be_object(points) and self._is_due(points)):
                kept.append(part)
        return replace(group, parts=tuple(kept)) if kept else None

    def _is_due(self, points: Array) -> bool:
        around = self._around
        if not self._named and around.world_map.kinds and not around.is_low(points):
            return self._instances.patience.has_run_out(self._frame, points)
        # What it stands on, or is the handle of, may be new too.
        low, high, others = points.min(axis=0) - _NEARBY, points.max(axis=0) + _NEARBY, self._cloud.points
        has_company = np.count_nonzero(((low < others) & (others < high)).all(axis=1)) > len(points) + FEWEST
        return bool(has_company) or around.support_under(points, self._others()) is not None

    def _others(self, name: str = "") -> list[Item]:
        return [track.item for other, track in self._tracks.items() if other not in (name, self._held)]

    def _segment(self, part: Part) -> Segment:
        segment = mended(self._frame, self._cloud.segment(part.pixels))
        return replace(segment, box=replace(segment.box, name=part.name), scores=part.scores)

    def _view(self, part: Part) -> View:
        points, pose = self._cloud.points[part.pixels], self._tracks[part.name].item.pose
        return view_of(self._cloud, self._segment(part), points, pose, self._index)

    def _is_worth_naming(self, part: Part) -> bool:
        if not part.name or part.absorbs or part.name in self._stale:
            return True
        crops = self._tracks[part.name].crops
        return len(part.pixels) >= FEWEST and is_worth_naming(self._view(part), crops, self._instances.phrases)

    def _parts(self, segments: Sequence[Segment]) -> Iterator[Part]:
        resting = {name: track for name, track in self._tracks.items() if name != self._held}
        anew = partial(resegmented, self._cloud, self._association.owners >= 0, resting, segments=segments)
        # All at once, since a mask may span two clumps.
        doubted = tuple(part for group in self._groups if group.in_doubt for part in group.parts)
        yield from anew(doubted) if doubted else ()
        for part in (part for group in self._groups if not group.in_doubt for part in group.parts):
            yield from anew((part,)) if part in self._asked else (part,)

    def _split(self, parts: Sequence[Part]) -> list[Part]:
        """Share an instance's scan out among the parts that it turns out to be."""
        parts = list(parts)
        for name in sorted({part.parent for part in parts} & self._tracks.keys() - {self._held}):
            numbers = [n for n, part in enumerate(parts) if name in (part.name, part.parent, *part.absorbs)]
            numbers.sort(key=lambda n: name not in (parts[n].name, *parts[n].absorbs))
            clouds = [self._cloud.points[parts[n].pixels] for n in numbers]
            names = [name, *(self._new_name() for _ in numbers[1:])]
            for number, own, track in zip(numbers, names, parted(self._tracks.pop(name), clouds, names), strict=True):
                if own not in parts[number].absorbs:
                    parts[number] = replace(parts[number], name=own if track else "")
                self._tracks |= {own: track} if track else {}
        return parts

    def _new_name(self) -> str:
        world_map, taken = self._around.world_map, self._around.world.items
        while True:
            self._instances.found += 1
            name = f"object_{self._instances.found}"
            if not any(name in names for names in (taken, world_map.fixtures, world_map.joints, world_map.regions)):
                return name

    def _sight(self, part: Part, parts: Sequence[Part]) -> Sight:
        points = self._cloud.points[part.pixels]
        obstacles: list[Obstacle] = []
        if part.name != self._held or not part.name:
            obstacles += self._around.bodies_near(points, self._others(part.name))
            for other in (self._cloud.points[p.pixels] for p in parts if p is not part and not p.name):
                if len(other) >= FEWEST and math.dist(other.mean(axis=0), points.mean(axis=0)) < 0.4:
                    obstacles.append((shape_of((hull(corners_of(other[:: 1 + len(other) // 300])),)), np.eye(4)))
        # The hull of a container takes in what lies in it.
        some = points[:: 1 + len(points) // 50]
        clear = tuple((shape, pose) for shape, pose in obstacles if np.mean(shape.gaps(some, 0.0, pose) < -0.003) < 0.2)
        return Sight.of(self._frame, points, points[:0], clear)

    def _sight_at(self, part: Part, parts: Sequence[Part], pose: Transform) -> Sight:
        """In the frame of an object that is at `pose`."""
        return replace(self._sight(part, parts), thin=self._thin(part, pose)).moved(invert(pose))

    def _thin(self, part: Part, pose: Transform) -> Array:
        points, track = self._cloud.points[part.pixels], self._tracks.get(part.name)
        if track and (part.name == self._held or track.shape.size[2] > LOW):
            return points[:0]
        return thin_parts(self._around, self._cloud, points, float(pose[2, 3]))

    def _begin(self, part: Part, parts: Sequence[Part]) -> str:
        """Make an instance of a part, and give its name: none if it is no object."""
        points = self._cloud.points[part.pixels]
        if not self._around.may_be_object(points) or (z := self._around.support_under(points, self._others())) is None:
            return ""
        scan = Scan((self._sight_at(part, parts, shift(z=z)),))
        track = Track.begun("", scan, shift(z=z), self._cloud.colour(part.pixels))
        lost = next((each for each in self._lost if looks_like(track, each)), None)
        if lost:
            self._lost.remove(lost)
        name = lost.item.name if lost else self._new_name()
        self._tracks[name] = replace(track, item=replace(track.item, name=name)).with_crops(lost.crops if lost else ())
        return name

    def _grow(self, part: Part, parts: Sequence[Part]) -> str:
        """Add a part to its instance's scan, if it tells something new."""
        name, track, points = part.name, self._tracks[part.name], self._cloud.points[part.pixels]
        pose, held = track.item.pose, part.name == self._held
        others = [self._tracks.pop(other) for other in part.absorbs if other in self._tracks]
        # Its views were of a part.
        scan, track = (merged(track, others), track.with_crops(())) if others else (track.scan, track)
        if name in self._stale and len(points) >= FEWEST:
            track, scan = track.with_crops(()), Scan((self._sight_at(part, parts, pose),))
        elif held and conflict(scan, track.item.pose, self._frame, points) > 2 * AGREES:
            return name
        elif len(points) >= FEWEST and (is_news(track, self._frame, points) or goes_on(track, self._thin(part, pose))):
            scan = scan.with_sights(self._sight_at(part, parts, pose))
            if not self._named and not held and track.is_outgrown_by(points):
                track = track.as_clump()
        if track.moved and not held and len(points) >= 4 * FEWEST:
            track = self._tracks[name] = replace(track, moved=False)
        if scan is not track.scan and len(scan.points) >= 8:
            self._tracks[name] = track.with_scan(scan, held=held)
        return name

    def _emptied(self, part: Part) -> list[Part]:
        """A container's part without what lies in it, and each such thing. Its scores and views were of them all."""
        track, cloud = self._tracks[part.name], self._cloud
        if track.shape.cavity is None:
            return [part]
        inside = track.contents(apply(track.item.pose, track.scan.points))
        things = list(filter(cloud.is_much, cloud.clusters(part.pixels[track.contents(cloud.points[part.pixels])])))
        rest = np.setdiff1d(part.pixels, np.concatenate([part.pixels[:0], *things]))
        if inside.any():
            track = replace(track, scan=track.scan.only(~inside))
        self._tracks[part.name] = track.with_crops(()) if things and inside.any() else track
        return [Part(rest, part.name), *map(Part, things)] if things and len(rest) else [part]

    def _take_view(self, part: Part) -> Box:
        track, view, phrases = self._tracks[part.name], self._view(part), self._instances.phrases
        asked = any(np.isin(part.pixels[:1], own).all() for own in self._prompted)
        if not track.crops or (len(part.pixels) >= FEWEST and is_worth_naming(view, track.crops, phrases)):
            # One that the segmenter did not get to see alone is shown to it again.
            crop = Crop.of(self._frame, view, phrases if part.scores or asked or not self._named else ())
            track = track.with_crops(with_crop(track.crops, crop))
            self._tracks[part.name] = (
                track.painted(self._cloud.colour(part.pixels)) if track.crops[0] is crop else track
            )
        return view.box

    @property
    def _prompted(self) -> list[Pixels]:
        return [part.pixels for g in self._groups if not g.in_doubt for part in g.parts if part in self._asked]

    def _carve(self, shown: set[str]) -> None:
        """A frame may show nothing of an instance, and still see through what was guessed of it."""
        for name, track in self._in_view().items():
            nothing, pose = np.empty((0, 3)), track.item.pose
            if name not in shown and name != self._held and is_news(track, self._frame, nothing):
                sight = Sight.of(self._frame, nothing, apply(pose, track.shape.vertices)).moved(invert(pose))
                if len((scan := track.scan.with_sights(sight)).points) >= 0.8 * len(track.scan.points):
                    self._tracks[name] = track.with_scan(scan)

    def _doubted(self) -> Mask:
        """The pixels that went to the segmenter as clumps."""
        doubted = np.zeros(len(self._cloud.points), np.bool_)
        for group in (group for group in self._groups if group.in_doubt):
            doubted[group.pixels] = True
        return doubted

    def _keep_apart(self, names: Sequence[str]) -> None:
        """Those that a segmenter has left as two, though they touch in this frame, are not asked about again."""
        for a, b in permutations(names, 2):
            if a in self._tracks and b in self._tracks and touch(self._tracks[a], self._tracks[b]):
                self._tracks[a] = replace(self._tracks[a], apart=self._tracks[a].apart | {b})

    def _drop_doubles(self, changed: set[str]) -> None:
        """An instance that lies all on another's surface is a fragment of that."""
        for a, b in permutations(sorted(self._tracks.keys() - {self._held}), 2):
            if not (changed & {a, b} and self._tracks.keys() >= {a, b}):
                continue
            own, hosts = ([s for view in self._tracks[name].item.views for s in view.scores] for name in (a, b))
            part, whole, phrases = self._tracks[a], self._tracks[b], self._instances.phrases
            if (is_fragment(part, whole) or is_head(part, whole, phrases)) and not stands_out(own, hosts, phrases):
                self._tracks[b] = self._tracks[b].with_scan(merged(self._tracks[b], [self._tracks.pop(a)]))


def _carried(track: Track, item: Item) -> Track:
    """With the pose that the robot's actions have given it."""
    return replace(track, item=item, moved=track.moved or not np.allclose(item.pose, track.item.pose))
