"""Object proposals: the depth of a frame that no known body explains, and which of it can be an object. In metres."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import product
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from eafg_core.perception.articulation import is_there
from eafg_core.perception.clustering import clusters, concavity, spread_over
from eafg_core.perception.frame import Frame
from eafg_core.perception.instances.scan import Obstacle
from eafg_core.perception.point_cloud import may_show, off_shape, points_at, slack_of, space_behind
from eafg_core.perception.pose_estimation.kernels import cast_rays
from eafg_core.perception.pose_estimation.signed_distance import Shape, furniture_of, measured_of, shape_of
from eafg_core.perception.segments import Segment
from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.map import Map
from eafg_core.world.robot import RobotDescription
from eafg_core.world.solids import Colour, box
from eafg_core.world.state import Item, WorldState
from eafg_core.world.transforms import Array, Transform, apply
from eafg_core.world.views import Box

Pixels: TypeAlias = NDArray[np.intp]
"""Numbers of a `Cloud`'s points."""

EXACT, ROUGH = 0.008, 0.02
"""How far from a body its own depth may lie: one whose pose is known well, and one whose pose is not."""
FEWEST = 30
"""Pixels. Less is no object."""
_FAINT = 0.0015
_STRIDE, _WINDOW = 3, 29
"""Pixels: of the coarse pass, and of the square round what that finds in which all are tested."""
_CEILING = 2.2
_SIZES = 0.015, 1.0
"""The least and the greatest extent of an object."""
_LEAST_AREA = 3e-4
"""Square metres, as the camera sees them."""
_THICK = 0.011
"""Some of an object stands this far off the furniture."""
_SHEET, _AT_A_SEAM = 0.02, 0.035
_LONGEST_DROP = 0.3
"""How much of an object's foot may be out of sight."""
_DOWN = np.array([[1e-6, 1e-6, -1.0]])
_COARSEST, _NOISIEST = 0.0065, 0.02
"""The size of a pixel, and the depth's slack, beyond which an object is not measured."""


@dataclass(frozen=True, eq=False)
class Cloud:
    """Some of a frame's pixels, with their points in the world."""

    frame: Frame
    rows: Pixels
    columns: Pixels
    points: Array

    @cached_property
    def numbers(self) -> NDArray[np.int32]:
        """An image of each pixel's number, with -1 at the others."""
        image = np.full(self.frame.depth.shape, -1, np.int32)
        image[self.rows, self.columns] = np.arange(len(self.rows))
        return image

    def segment(self, pixels: Pixels) -> Segment:
        rows, columns = self.rows[pixels], self.columns[pixels]
        extent = Box("", int(columns.min()), int(rows.min()), int(columns.max()), int(rows.max()))
        mask = np.zeros((extent.bottom - extent.top + 1, extent.right - extent.left + 1), np.bool_)
        mask[rows - extent.top, columns - extent.left] = True
        return Segment(extent, mask)

    def under(self, segment: Segment) -> Pixels:
        numbers = self.numbers[segment.window][segment.mask]
        return numbers[numbers >= 0].astype(np.intp)

    def clusters(self, pixels: Pixels, least: int = FEWEST // 2) -> list[Pixels]:
        """Those of the pixels that hang together in depth, the largest first."""
        if len(pixels) < least:
            return []
        whole = self.segment(pixels).whole(self.frame.depth.shape)
        return [self.under(each) for each in clusters(self.frame, whole, least)]

    def colour(self, pixels: Pixels) -> Colour:
        red, green, blue = np.median(self.frame.colour[self.rows[pixels], self.columns[pixels]], axis=0) / 255
        return float(red), float(green), float(blue)

    def pitch(self, pixels: Pixels) -> float:
        """What a pixel spans there."""
        return float(self.frame.steady.depth[self.rows[pixels[0]], self.columns[pixels[0]]]) / self.frame.intrinsics.fx

    def is_much(self, pixels: Pixels) -> bool:
        """Whether a patch that touches something larger could be an object of its own."""
        return len(pixels) >= FEWEST and len(pixels) * self.pitch(pixels) ** 2 >= _LEAST_AREA

    def crease(self, a: Pixels, b: Pixels) -> float:
        """The `concavity` where two patches meet. Longer chords mostly pass through the larger of two things."""
        gaps = [KDTree(self.points[y[:: 1 + len(y) // 200]]).query(self.points[x])[0] for x, y in ((a, b), (b, a))]
        return self.concavity(*(x[gap <= gap.min() + _AT_A_SEAM] for x, gap in zip((a, b), gaps, strict=True)))

    def concavity(self, a: Pixels, b: Pixels) -> float:
        """The share of the chords between two patches that cross free space."""
        return concavity(self.frame, *(spread_over(self.frame, self.segment(each), 48) for each in (a, b)))


@dataclass(frozen=True, eq=False)
class Surroundings:
    """The bodies that explain a frame's depth, but for the instances."""

    world_map: Map
    robot: RobotDescription
    world: WorldState
    frame: Frame
    detected: frozenset[str]
    """The objects whose pose this frame has confirmed."""

    def unexplained(self) -> Cloud:
        """Most frames have none, so a coarse pass comes first."""
        frame = self.frame
        left = frame.steady.depth > 0 if frame.labels is None else (frame.steady.depth > 0) & (frame.labels == 0)
        rows, columns = np.nonzero(left[::_STRIDE, ::_STRIDE])
        loose = self._loose(points_at(frame, rows * _STRIDE, columns * _STRIDE))
        if len(loose) < FEWEST // _STRIDE**2:
            return Cloud(frame, rows[:0], columns[:0], np.empty((0, 3)))
        near = np.zeros(left.shape, np.uint8)
        near[rows[loose] * _STRIDE, columns[loose] * _STRIDE] = 1
        rows, columns = np.nonzero(left & (cv2.dilate(near, np.ones((_WINDOW, _WINDOW), np.uint8)) > 0))
        points = points_at(frame, rows, columns)
        raised = self._raised(points)
        rows, columns, points = rows[raised], columns[raised], points[raised]
        loose = self._loose(points, faint=True)
        rows, columns, points = rows[loose], columns[loose], points[loose]
        # Hysteresis: what stands only a little off the furniture counts where it goes on from what stands well off.
        strong, mask = self._off_furniture(points), np.zeros(left.shape, np.uint8)
        depth, slack = frame.steady.depth[rows, columns], slack_of(frame, points)
        # Just behind an outline the depth keeps most of its noise.
        nearest = cv2.erode(np.where(frame.steady.bridged > 0, frame.steady.bridged, np.inf), np.ones((5, 5), np.uint8))
        mask[rows, columns] = strong | ((depth - nearest[rows, columns] < ROUGH) & (slack < EXACT))
        mask = cv2.erode(mask, np.ones((2, 2), np.uint8), anchor=(0, 0))
        mask = cv2.dilate(mask, np.ones((2, 2), np.uint8), anchor=(1, 1))
        mask[rows[strong], columns[strong]] = 1
        labels = cv2.connectedComponents(mask)[1][rows, columns]
        kept = np.isin(labels, np.unique(labels[strong]))
        return Cloud(frame, rows[kept], columns[kept], points[kept])

    def off_objects(self, points: Array, reach: float = 0.0) -> Mask:
        """Which points no object of a known kind explains, nor comes within `reach` of."""
        off = np.ones(len(points), np.bool_)
        for item in self._known:
            own = max(reach, EXACT if item.name in self.detected and not self.world.is_held(item.name) else ROUGH)
            off &= off_shape(self.frame, shape_of(item.shape_in(self.world_map).solids), points, own, item.pose)
        return off

    def is_measurable(self, points: Array) -> bool:
        """Whether points are near enough to give a shape. What is on the floor is an obstacle at any distance."""
        middle = points.mean(axis=0, keepdims=True)
        pixel = math.dist(middle[0], self.frame.pose[:3, 3]) / self.frame.intrinsics.fx
        return bool(pixel <= _COARSEST and slack_of(self.frame, middle)[0] <= _NOISIEST) or self.is_low(points)

    def is_low(self, points: Array) -> bool:
        """Whether points reach down to the floor."""
        return bool(points[:, 2].min() <= 0.02 + 2 * slack_of(self.frame, points[:1])[0])

    def may_be_object(self, points: Array) -> bool:
        """False for noise, and for what a small error in a known body's pose would explain."""
        if len(points) < FEWEST or not _SIZES[0] <= np.ptp(points, axis=0).max() <= _SIZES[1]:
            return False
        # A few points that may be centimetres off would make an instance where no later frame finds one.
        if len(points) < 3 * FEWEST and slack_of(self.frame, points[:1])[0] > _THICK and not self.is_low(points):
            return False
        some, furniture = points[:: 1 + len(points) // 300], _with_floor(self.world_map)
        clear = (furniture.gaps(some, _THICK) > _THICK) & self.off_objects(some, ROUGH)
        if np.mean(clear) < 0.1 or np.mean(clear) * len(points) < FEWEST / 2:
            return False
        ahead = (some - self.frame.pose[:3, 3]) * (1, 1, 0)
        behind = some + _SHEET * ahead / np.linalg.norm(ahead, axis=1, keepdims=True)
        return bool(np.mean(furniture.gaps(behind, 0.0) <= 0) < 0.9) and not self._is_a_door(some)

    def support_under(self, points: Array, instances: Iterable[Item]) -> float | None:
        """The height of what an object rests on. None if it would hang in the air, as no object does."""
        low, middle = float(np.quantile(points[:, 2], 0.01)), points.mean(axis=0)
        ahead = (middle - self.frame.pose[:3, 3]) * (1, 1, 0)
        drops, bodies = [low + 0.004], list(self.bodies_near(points, instances))
        for step in (0.0, 0.02):
            start = np.array([*middle[:2], low + 0.004]) + step * ahead / np.linalg.norm(ahead)
            drops += [float(cast_rays(shape, pose, start, _DOWN)[0]) for shape, pose in bodies]
        drop = min((drop for drop in drops if drop > 0), default=0.004)
        support, some = low + 0.004 - drop, points[:: 1 + len(points) // 40]
        if drop > _LONGEST_DROP:
            return None
        columns = np.repeat(some, 6, axis=0)
        columns[:, 2] = np.tile(np.linspace(support, low, 8)[1:-1], len(some))
        free = space_behind(self.frame, columns, np.eye(4)).reshape(-1, 6) > EXACT
        return support if drop < 0.03 or np.mean(~free.any(axis=1)) >= 0.2 else None

    def on_open_level(self, points: Array, support: float) -> Mask:
        """Which points lie over furniture at that height, clear of its edges and of what rises from it."""
        bodies = [*self._furniture, *((shape, pose) for shape, pose, slides in self._joints if not slides)]

        def gaps(x: float, y: float, z: float) -> Array:
            spots = points * (1, 1, 0) + (x, y, support + z)
            return np.asarray(np.min([shape.gaps(spots, EXACT, pose) for shape, pose in bodies], axis=0))

        borne = [gaps(x, y, -0.002) <= 0.001 for x, y in product((-0.005, 0.005), repeat=2)]
        return np.asarray(np.all(borne, axis=0) & (gaps(0.0, 0.0, ROUGH) > EXACT))

    def bodies_near(self, points: Array, instances: Iterable[Item]) -> Iterator[Obstacle]:
        """The furniture, the joints and the objects round some points: of instances, only what was measured."""
        middle, reach = points.mean(axis=0), float(np.ptp(points, axis=0).max()) + _LONGEST_DROP
        yield furniture_of(self.world_map).around(middle, reach), np.eye(4)
        bodies = [(shape, pose) for shape, pose, _ in self._joints]
        bodies += [(measured_of(item.shape_in(self.world_map)), item.pose) for item in (*self._known, *instances)]
        yield from ((s, pose) for s, pose in bodies if s.gaps(middle[None], reach, pose)[0] <= reach)

    @cached_property
    def _known(self) -> list[Item]:
        known = (item for item in self.world.items.values() if item.kind)
        return [item for item in known if may_show(self.frame, _box_round(item.shape_in(self.world_map).reach, item))]

    @cached_property
    def _joints(self) -> list[tuple[Shape, Transform, bool]]:
        return [
            (shape_of(joint.solids), joint.pose(self.world.joints[name]), joint.slides)
            for name, joint in self.world_map.joints.items()
        ]

    @cached_property
    def _furniture(self) -> list[Obstacle]:
        """With the floor and the drawers, whose bottoms are as exact: a flat object on one must show."""
        drawers = [(shape, pose) for shape, pose, slides in self._joints if slides]
        return [(_with_floor(self.world_map), np.eye(4)), *drawers]

    def _off_furniture(self, points: Array) -> Mask:
        off = np.ones(len(points), np.bool_)
        for shape, pose in self._furniture:
            off[off] = off_shape(self.frame, shape, points[off], EXACT, pose)
        return off

    def _raised(self, points: Array) -> Mask:
        """Which points stand off the furniture by more than the noise, and than its own depth does in this frame."""
        offsets = points - self.frame.pose[:3, 3]
        farther = points + 0.6 * offsets * self.frame.steady.doubt * (offsets @ self.frame.pose[:3, 2])[:, None]
        gaps, sample = (
            np.min([shape.gaps(each, EXACT, pose) for shape, pose in self._furniture], axis=0)
            for each in (farther, points[::16])
        )
        bias = np.median(np.abs(sample[sample <= EXACT])) if (sample <= EXACT).any() else 0.0
        return np.asarray(gaps > min(_FAINT + 2 * bias, EXACT))

    def _loose(self, points: Array, *, faint: bool = False) -> Pixels:
        """The points that no body explains. With `faint`, the furniture has been dealt with."""
        (x0, y0, x1, y1), (x, y, z) = self.world_map.bounds, points.T
        inside = (z < _CEILING) & (x0 <= x) & (x <= x1) & (y0 <= y) & (y <= y1)
        left = np.flatnonzero(inside if faint else inside & (z > EXACT))
        left = left if faint or not len(left) else left[self._off_furniture(points[left])]
        for shape, pose, slides in self._joints:
            left = left[off_shape(self.frame, shape, points[left], ROUGH, pose)] if len(left) and not slides else left
        if not len(left):
            return left
        left, spared = left[self.off_objects(points[left])], left[:0]
        links = self.robot.link_poses(self.frame.robot)
        links_of = [(shape_of(solids), links[name]) for name, solids in self.robot.solids.items()]
        if self.world.held and (held := self.world.items[self.world.held.name]).shape:
            # The fingers' margin would take much of a small thing with it.
            spared = left[shape_of(held.shape.solids).gaps(points[left], 0.004, held.pose) <= 0.004]
            for shape, pose in links_of:
                spared = spared[shape.gaps(points[spared], 0.005, pose) > 0.005]
        for shape, pose in links_of:
            left = left[off_shape(self.frame, shape, points[left], ROUGH, pose)] if len(left) else left
        return np.union1d(left, spared) if len(spared) else left

    def _is_a_door(self, points: Array) -> bool:
        """Whether the points lie on a door or a drawer that stands otherwise than it is believed to."""
        for joint in (joint for joint in self.world_map.joints.values() if not joint.is_switch):
            shape = shape_of(joint.solids)
            reach = float(np.linalg.norm(np.abs(shape.bounds).max(axis=(0, 1)))) + joint.slides * joint.travel
            if math.dist(points[0], joint.frame[:3, 3]) > reach + ROUGH:
                continue
            believed, play = self.world.joints[joint.name], ROUGH if joint.slides else math.radians(5)
            positions = np.linspace(believed - play, believed + play, 9)
            if not is_there(joint, believed, self.frame):
                positions = np.append(positions, np.linspace(0.0, joint.travel, 40))
            for position in positions:
                on = shape.gaps(points, _THICK, joint.pose(position)) <= _THICK
                if on.mean() >= 0.9 and is_there(joint, position, self.frame):
                    return True
        return False


@lru_cache(maxsize=8)
def _with_floor(world_map: Map) -> Shape:
    x0, y0, x1, y1 = world_map.bounds
    floor = box((x0 - 1, y0 - 1, -1.0), (x1 + 1, y1 + 1, 0.0))
    return shape_of((floor, *(solid for fixture in world_map.fixtures.values() for solid in fixture.solids)))


def _box_round(reach: float, item: Item) -> Array:
    return apply(item.pose, np.array(list(product((-1.0, 1.0), repeat=3))) * (reach + ROUGH))
