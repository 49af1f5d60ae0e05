"""What depth has shown of one object: its point clouds and the free space round it. Lengths are in metres."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from eafg_core.perception.depth_filter import Depth
from eafg_core.perception.frame import Frame
from eafg_core.perception.point_cloud import depth_beyond, lens_of, project
from eafg_core.perception.pose_estimation.signed_distance import Shape
from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.transforms import Array, Transform, apply, invert

VOXEL = 0.004
LOW = 0.045
"""The height of an object whose thinnest parts may not show in depth."""
_MOST_POINTS = 2500
_MOST_SIGHTS = 8
_NEIGHBOURS = 14
_LONELY = 2.2
"""An outlier's neighbours are so many times as far off as the usual point's."""
_FINER = 0.7
"""A sight whose error is under this share of another's replaces its points, where it has any."""
_AROUND = 0.15
"""How far beside the object a sight keeps its depth."""

Obstacle = tuple[Shape, Transform]


@dataclass(frozen=True, eq=False)
class Sight:
    """One frame's share of a scan, in the scan's frame."""

    points: Array
    depth: Depth
    """A window of the depth image."""
    lens: Array
    """As from `lens_of`, for that window."""
    camera: Transform
    """The optical frame."""
    error: float
    """How far a point may be off, through the depth's noise and the size of a pixel."""
    obstacles: tuple[Obstacle, ...] = ()
    """The bodies that stood beside the object, which it cannot reach into."""
    thin: Array = field(default_factory=lambda: np.empty((0, 3)))
    """The points of parts that only colour has shown."""

    @staticmethod
    def of(frame: Frame, points: Array, around: Array, obstacles: tuple[Obstacle, ...] = ()) -> "Sight":
        """In the world frame. `points` may be none, and the window takes in the points `around` too."""
        pixels, (height, width) = project(frame, np.vstack([points, around])), frame.depth.shape
        distance = max(float(np.median(pixels[:, 2])), 0.1)
        margin = _AROUND * frame.intrinsics.fx / distance
        ends = np.array([pixels[:, :2].min(axis=0) - margin, pixels[:, :2].max(axis=0) + margin])
        (left, top), (right, bottom) = ends.clip(0, (width, height)).astype(int)
        slack = frame.steady.doubt * distance**2
        return Sight(
            _smoothed(downsampled(points)) if slack else downsampled(points),
            frame.steady.bridged[top:bottom, left:right].copy(),
            lens_of(frame) - (0, 0, left, top, 0),
            frame.pose,
            math.hypot(slack, distance / frame.intrinsics.fx),
            obstacles,
        )

    @staticmethod
    def of_cloud(points: Array, eye: Array) -> "Sight":
        """With no image at hand: nothing is taken to hide any of the object but its foot, down to z = 0."""
        ahead = points.mean(axis=0) - eye
        distance = float(np.linalg.norm(ahead))
        right = np.cross(ahead, (0.0, 1e-6, 1.0))
        camera = np.eye(4)
        camera[:3, 0], camera[:3, 2], camera[:3, 3] = right / np.linalg.norm(right), ahead / distance, eye
        camera[:3, 1] = np.cross(camera[:3, 2], camera[:3, 0])
        lowest = points[points[:, 2] <= points[:, 2].min() + 2 * VOXEL]
        foot = [lowest * (1, 1, share) for share in np.arange(0.0, 1.0, VOXEL / max(lowest[:, 2].max(), VOXEL))]
        own, focal, half = apply(invert(camera), np.vstack([points, *foot])), distance / VOXEL, 128
        u, v = (own[:, :2] / own[:, 2:] * focal + half).round().clip(0, 2 * half).astype(np.intp).T
        far = np.float32(2 * distance + 1)
        depth = np.full((2 * half + 1,) * 2, far)
        np.minimum.at(depth, (v, u), own[:, 2].astype(np.float32))
        closed = cv2.morphologyEx(depth, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))
        lens = np.array([focal, focal, half, half, 0.003 / distance**2])
        return Sight(_smoothed(downsampled(points)), np.where(depth < far, depth, closed), lens, camera, VOXEL)

    @property
    def eye(self) -> Array:
        return self.camera[:3, 3]

    def moved(self, motion: Transform) -> "Sight":
        obstacles = tuple((shape, motion @ pose) for shape, pose in self.obstacles)
        points, thin = apply(motion, self.points), apply(motion, self.thin)
        return replace(self, points=points, camera=motion @ self.camera, obstacles=obstacles, thin=thin)

    def space_behind(self, points: Array, *, sure: bool = True) -> Array:
        """As `point_cloud.space_behind`."""
        lens = self.lens if sure else self.lens * (1, 1, 1, 1, 0)
        return depth_beyond(self.depth, lens, np.array(points, order="C"), invert(self.camera))


@dataclass(frozen=True, eq=False)
class Scan:
    """An object's sights in its own frame, in which it rested on z = 0. The latest comes last."""

    sights: tuple[Sight, ...]

    @cached_property
    def points(self) -> Array:
        """The fused point cloud: the finest sights' points, and others' where those have none and saw no gap."""
        sights, kept = sorted(self.sights, key=lambda sight: sight.error), list[Array]()
        for number, sight in enumerate(sights):
            points = sight.points
            for other in self.sights:
                if other is not sight and other.error * _FINER < sight.error:
                    points = points[other.space_behind(points) < sight.error]
            finer = [kept[n] for n in range(number) if sights[n].error < _FINER * sight.error]
            if len(points) and sum(map(len, finer)):
                points = _added(points, np.vstack(finer), sight)
            kept.append(points)
        return downsampled(np.vstack(kept), 2 * _MOST_POINTS) if len(kept) > 1 else kept[0]

    @cached_property
    def thin(self) -> Array:
        return downsampled(np.vstack([sight.thin for sight in self.sights]))

    @cached_property
    def tree(self) -> KDTree:
        return KDTree(self.points)

    @cached_property
    def best(self) -> Sight:
        """The sight that shows the most, and the most finely."""
        return max(self.sights, key=lambda sight: len(sight.points) / sight.error)

    def moved(self, motion: Transform) -> "Scan":
        return Scan(tuple(sight.moved(motion) for sight in self.sights))

    def with_sights(self, *sights: Sight) -> "Scan":
        """Of too many, the worse of the two that looked from most nearly the same way is dropped."""
        kept = [*self.sights, *sights]
        while len(kept) > _MOST_SIGHTS:
            ways = np.array([sight.eye - self.points.mean(axis=0) for sight in kept[:-1]])
            ways /= np.linalg.norm(ways, axis=1, keepdims=True)
            pair = np.unravel_index(np.argmax(ways @ ways.T - 2 * np.eye(len(ways))), (len(ways),) * 2)
            del kept[min(map(int, pair), key=lambda n: len(kept[n].points) / kept[n].error)]
        return Scan(tuple(kept))

    def only(self, keep: Mask) -> "Scan":
        """With those of its `points` that are set in a mask."""
        own = (keep[self.tree.query(sight.points)[1]] for sight in self.sights)
        return Scan(tuple(replace(s, points=s.points[mask]) for s, mask in zip(self.sights, own, strict=True)))

    def is_free(self, points: Array, *, sure: bool = True) -> Mask:
        """Whether some sight saw through each point: by more than the depth's slack, to be `sure`."""
        free = np.zeros(len(points), np.bool_)
        for sight in self.sights:
            free[~free] = sight.space_behind(points[~free], sure=sure) > (0.002 if sure else 0.0)
        return free

    def is_blocked(self, points: Array) -> Mask:
        """Whether each point was in another body, or all but."""
        blocked = np.zeros(len(points), np.bool_)
        for shape, pose in (obstacle for sight in self.sights for obstacle in sight.obstacles):
            blocked |= shape.gaps(points, 0.002, pose) <= 0.002
        # Its support bears it.
        return blocked & (points[:, 2] > 1.5 * VOXEL)


def downsampled(points: Array, most: int = _MOST_POINTS) -> Array:
    """The mean of the points in each voxel. The voxels are as much larger as it takes to leave no more than `most`."""
    voxel = VOXEL
    while len(points):
        cells = ((points - points.min(axis=0)) / voxel).astype(np.int64) @ (1 << 40, 1 << 20, 1)
        _, numbers, counts = np.unique(cells, return_inverse=True, return_counts=True)
        if len(counts) <= most:
            return np.column_stack([np.bincount(numbers, axis) for axis in points.T]) / counts[:, None]
        voxel *= 1.05 * math.sqrt(len(counts) / most)
    return points


def groups_of(points: Array, link: float) -> list[NDArray[np.intp]]:
    """Euclidean clustering: the numbers of the points that hang together by steps of at most `link`."""
    if not len(points):
        return []
    near = KDTree(points).query_pairs(link, output_type="ndarray")
    count, labels = connected_components(coo_array((np.ones(len(near)), near.T), (len(points),) * 2), directed=False)
    return [np.flatnonzero(labels == label) for label in range(count)]


def _added(points: Array, finer: Array, sight: Sight) -> Array:
    """Those of a coarse sight's points that add a side or a handle to finer ones, and not just noise round them."""
    gaps = KDTree(finer).query(points)[0]
    points, gaps = points[gaps > VOXEL + sight.error], gaps[gaps > VOXEL + sight.error]

    def is_real(own: NDArray[np.intp]) -> bool:
        juts = len(own) >= 6 and gaps[own].max() > 2 * VOXEL + sight.error and np.median(points[own, 2]) > 0.02
        return bool(juts or len(own) >= len(sight.points) / 8)

    return points[np.concatenate([np.empty(0, np.intp), *filter(is_real, groups_of(points, VOXEL + sight.error))])]


def _smoothed(points: Array) -> Array:
    """Moving least squares and statistical outlier removal. A hull would else go round the noise."""
    if len(points) < 2 * _NEIGHBOURS:
        return points
    distances, numbers = KDTree(points).query(points, _NEIGHBOURS)
    middles = points[numbers].mean(axis=1)
    offsets = points[numbers] - middles[:, None]
    normals = np.linalg.eigh(offsets.transpose(0, 2, 1) @ offsets)[1][:, :, 0]
    steps = normals * ((middles - points) * normals).sum(axis=1, keepdims=True)
    # What the neighbours' steps share is curvature and not noise, and would shrink a round thing.
    spacing = distances[:, _NEIGHBOURS // 2]
    return (points + steps - steps[numbers].mean(axis=1))[spacing <= _LONELY * np.median(spacing)]
