"""All that is kept of one instance between frames, and how its shape follows its scan. Lengths are in metres."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from eafg_core.perception.instances.crops import Crop
from eafg_core.perception.instances.scan import Scan, Sight
from eafg_core.perception.pose_estimation.signed_distance import filling_of, measured_of, shape_of
from eafg_core.perception.shape_completion import CLUMP, shape_from
from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.decomposition import points_on
from eafg_core.world.kinds import Kind
from eafg_core.world.solids import Colour, triangles_of
from eafg_core.world.state import Item
from eafg_core.world.transforms import Array, Transform, apply, invert, wrap, yaw_of

_ALIKE, _MEASURED_ALIKE = 0.004, 0.012
"""Two shapes are one if neither sticks out of the other by more, nor do their measured solids."""
_OFF_CENTRE, _ASKEW = 0.015, math.radians(15)
"""How far a shape's frame may be from where it should be."""
_SAME_CAVITY = 0.006
_ON = -0.012, 0.006
"""How far under and over a surface its points may lie."""
_CLEAR = 0.008
_HANDLE = 0.026, 0.06
"""The most that a handle measures, as seen from above."""
_STICKING_OUT = 12
"""Pixels. Fewer are noise."""
_WHOLE = 0.05
"""An outline of which a smaller share is hidden is whole."""


@dataclass(frozen=True, eq=False)
class Track:
    item: Item
    """With its shape, its views, and its pose as of the last frame."""
    scan: Scan
    """In the item's frame."""
    crops: tuple[Crop, ...] = ()
    apart: frozenset[str] = frozenset()
    """The instances that it was parted from, however well they fit together."""
    moved: bool = False
    """Whether the robot has moved it since a frame last showed it at rest."""

    @staticmethod
    def begun(name: str, scan: Scan, pose: Transform, colour: Colour) -> "Track":
        """From a scan whose frame is at `pose`."""
        shape, frame = shape_from(scan, colour)
        return Track(Item(name, "", pose @ frame, shape), scan.moved(invert(frame)))

    @staticmethod
    def adopted(item: Item) -> "Track":
        """For an instance that comes with a belief: the surface of its solids stands in for the scan."""
        assert item.shape
        solids = [solid for solid in item.shape.body if not solid.guessed] or item.shape.body
        points = points_on(np.vstack([triangles_of(solid) for solid in solids]), 2000)
        nothing = np.zeros((0, 0), np.float32), np.array([1.0, 1.0, 0.0, 0.0, 0.0])
        crops = tuple(Crop(v, np.zeros((0, 0, 3), np.uint8), frozenset(s.name for s in v.scores)) for v in item.views)
        return Track(item, Scan((Sight(points, *nothing, np.eye(4), _ALIKE),)), crops)

    @property
    def shape(self) -> Kind:
        assert self.item.shape
        return self.item.shape

    @property
    def colour(self) -> Colour:
        return self.shape.solids[0].colour

    def gaps(self, points: Array, reach: float) -> Array:
        """As `Shape.gaps`, for points of the world."""
        return shape_of(self.shape.solids).gaps(points, reach, self.item.pose)

    def bears(self, points: Array) -> bool:
        """Whether points of the world lie on its measured surface. A vessel's is known all round."""
        shape = shape_of(self.shape.solids) if self.shape.cavity else measured_of(self.shape)
        gaps = shape.gaps(points[:: 1 + len(points) // 100], _ON[1], self.item.pose)
        return bool(np.mean((_ON[0] <= gaps) & (gaps <= _ON[1])) >= 0.85)

    def has_handle(self, points: Array, colour: Colour) -> bool:
        """Whether points of the world are a slim, upright part of its own colour, fixed to it off the ground."""
        own = apply(invert(self.item.pose), points)
        narrow, wide = sorted(cv2.minAreaRect((1000 * own[:, :2]).astype(np.float32))[1])
        is_slim = narrow <= 1000 * _HANDLE[0] and wide <= 1000 * _HANDLE[1] and np.ptp(own[:, 2]) >= wide / 1000
        is_aloft = own[:, 2].min() >= _CLEAR and own[:, 2].max() <= self.shape.size[2] + 0.02
        return bool(is_slim and is_aloft and self.has_hue(colour) and self.gaps(points, 2 * _CLEAR).min() <= 2 * _CLEAR)

    def has_hue(self, colour: Colour) -> bool:
        return bool(self.has_hues(np.array([colour]))[0])

    def has_hues(self, colours: Array) -> Mask:
        """Which rows of RGB are its colour. Shading changes the brightness, and hardly the hue."""
        a, b = colours + 0.05, np.array(self.colour) + 0.05
        light = a.sum(axis=1) / b.sum()
        return np.asarray((np.abs(a / light[:, None] - b).max(axis=1) <= 0.06 * b.sum()) & (light > 0.5) & (light < 2))

    def holds(self, points: Array) -> bool:
        """Whether most of some points of the world lie in its cavity."""
        return bool(np.mean(shape_of(filling_of(self.shape)).gaps(points, 0.0, self.item.pose) <= 0) > 0.5)

    def contents(self, points: Array) -> Mask:
        """Which points of the world lie in its cavity, clear of its wall and its floor."""
        within = shape_of(filling_of(self.shape)).gaps(points, 0.0, self.item.pose) <= 0
        return within & (self.gaps(points, _CLEAR) > _CLEAR)

    def may_be_one_with(self, other: "Track", *, again: bool = False) -> bool:
        """False when a segmenter has parted them, unless it is asked `again`, or when each has been seen whole."""
        if not again and (other.item.name in self.apart or self.item.name in other.apart):
            return False
        return not all(any(crop.view.hidden < _WHOLE for crop in each.crops) for each in (self, other))

    def at(self, pose: Transform) -> "Track":
        return replace(self, item=replace(self.item, pose=pose))

    def is_outgrown_by(self, points: Array) -> bool:
        """Whether points of the world stick out of a guess that was made with all of its outline in view."""
        whole = any(crop.view.hidden < _WHOLE for crop in self.crops)
        return whole and bool(np.count_nonzero(self.gaps(points, _CLEAR) > _CLEAR) >= _STICKING_OUT)

    def as_clump(self) -> "Track":
        return replace(self, item=replace(self.item, shape=replace(self.shape, traits=self.shape.traits | {CLUMP})))

    def painted(self, colour: Colour) -> "Track":
        """With the colour of a better view, if that is plainly another: the first may have been a clump's."""
        if self.has_hue(colour):
            return self
        shape = replace(self.shape, solids=tuple(replace(solid, colour=colour) for solid in self.shape.solids))
        return replace(self, item=replace(self.item, shape=shape))

    def with_crops(self, crops: tuple[Crop, ...]) -> "Track":
        return replace(self, crops=crops, item=replace(self.item, views=tuple(crop.view for crop in crops)))

    def with_scan(self, scan: Scan, *, held: bool = False) -> "Track":
        """The shape, and its frame, stay the same objects for as long as they are good enough."""
        old, (new, frame) = self.shape, shape_from(scan, self.colour)
        new = replace(new, traits=new.traits | old.traits & {CLUMP})
        turn, apart = yaw_of(frame), float(np.linalg.norm(frame[:2, 3]))
        if new.cavity:
            stays = bool(old.cavity) and apart <= _SAME_CAVITY
            if stays and old.cavity and math.dist(*(vars(k.cavity).values() for k in (old, new))) <= _SAME_CAVITY:
                new = replace(new, cavity=old.cavity)
        else:
            askew = abs(wrap(4 * turn)) > 4 * _ASKEW and new.size[0] > 1.3 * new.size[1]
            stays = held or (apart <= _OFF_CENTRE and not askew)
        if not stays and not held:
            crops = (replace(c, view=replace(c.view, bearing=wrap(c.view.bearing - turn))) for c in self.crops)
            item = replace(self.item, pose=self.item.pose @ frame, shape=new)
            return replace(self, item=item, scan=scan.moved(invert(frame))).with_crops(tuple(crops))
        # A cavity is round the frame's axis, and the frame of what is held must not move.
        cavity = new.cavity if stays else None
        new = replace(new, solids=tuple(solid.at(frame) for solid in new.solids), cavity=cavity)
        if not stays or _is_alike(old, new):
            return replace(self, scan=scan)
        return replace(self, item=replace(self.item, shape=new), scan=scan)


def sticks_out(shape: Kind, pose: Transform, of: Kind) -> float:
    """How far a shape, at a pose in another's frame, reaches beyond that one."""
    return float(shape_of(of.solids).gaps(apply(pose, shape.vertices), np.inf).max())


def _is_alike(old: Kind, new: Kind) -> bool:
    if (old.traits, old.cavity) != (new.traits, new.cavity):
        return False
    measured = np.vstack([np.empty((0, 3)), *(solid.vertices for solid in new.body if not solid.guessed)])
    grown = measured_of(old).gaps(measured, _MEASURED_ALIKE).max(initial=0.0) > _MEASURED_ALIKE
    return not grown and max(sticks_out(old, np.eye(4), new), sticks_out(new, np.eye(4), old)) <= _ALIKE
