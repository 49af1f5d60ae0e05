"""Convex hulls, packed into arrays for the compiled collision checks. Lengths are in metres."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Array, Transform, apply
from eafg_tamp.geometry.kinematics import Indices

IGNORED = -1.0
"""As padding, it takes a hull out of the check."""
MOST_PADDING = 0.01


@dataclass(frozen=True, eq=False)
class Hulls:
    """Some convex hulls in one frame."""

    points: Array
    counts: Indices
    """How many rows of `points` each hull has."""
    caution: float = 1.0
    """As a load, they keep this many times the usual margins, from obstacles and from the robot."""

    @staticmethod
    def of(solids: Sequence[Solid]) -> "Hulls":
        points = np.vstack([np.zeros((0, 3)), *(solid.vertices for solid in solids)])
        return Hulls(points, np.array([len(solid.vertices) for solid in solids], dtype=np.int64))

    @staticmethod
    def join(parts: Sequence["Hulls"]) -> "Hulls":
        parts = parts or [NO_HULLS]
        return Hulls(np.vstack([part.points for part in parts]), np.concatenate([part.counts for part in parts]))

    def at(self, pose: Transform) -> "Hulls":
        return Hulls(apply(pose, self.points), self.counts, self.caution)

    @cached_property
    def starts(self) -> Indices:
        """Each hull's first row, and then the number of rows."""
        return np.concatenate([[0], np.cumsum(self.counts)]).astype(np.int64)

    @cached_property
    def boxes(self) -> Array:
        """Each hull's AABB, as its centre and its half extents."""
        if not len(self.counts):
            return np.zeros((0, 6))
        low, high = (extreme.reduceat(self.points, self.starts[:-1]) for extreme in (np.minimum, np.maximum))
        return np.hstack([(low + high) / 2, (high - low) / 2])


NO_HULLS = Hulls.of([])


class Body(NamedTuple):
    """The robot's collision model: its hulls and those of its load, each in the frame that it moves with."""

    points: Array
    starts: Indices
    boxes: Array
    frame: Indices
    margin: Array
    """The clearance that each hull needs from obstacles; negative to leave the hull out."""
    pairs: Indices
    """The pairs of hulls to check for self-collision."""
    pair_margin: Array
    first_load: int
    """The hulls from this one on are the load's."""


class Obstacles(NamedTuple):
    """Hulls in the world frame."""

    points: Array
    starts: Indices
    boxes: Array
    padding: Array
    """For each hull, what is added to the margin of the robot and to that of its load."""
    owner: Indices
    """For a hull that could be got out of the way, its owner's number. For the others, -1."""


def alone(hulls: Hulls) -> Obstacles:
    """Hulls as the only obstacles."""
    count = len(hulls.counts)
    return Obstacles(hulls.points, hulls.starts, hulls.boxes, np.zeros((count, 2)), np.full(count, -1))


def ignoring(obstacles: Obstacles, hulls: NDArray[np.bool_]) -> Obstacles:
    """The obstacles but for some of their hulls."""
    return obstacles._replace(padding=np.where(hulls[:, None], IGNORED, obstacles.padding))


def joined(parts: Sequence[Obstacles]) -> Obstacles:
    """Several sets of obstacles concatenated."""
    points, starts, boxes, padding, owner = zip(*parts, strict=True)
    offsets = np.cumsum([0, *map(len, points)])
    firsts = np.concatenate([own[:-1] for own in starts]) + np.repeat(offsets[:-1], list(map(len, owner)))
    return Obstacles(
        np.concatenate(points), np.append(firsts, offsets[-1]), *map(np.concatenate, (boxes, padding, owner))
    )
