"""Antipodal grasps from a shape's surface alone, whatever its axes and however it is cut up. Lengths are in metres."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.randomness import keyed
from eafg_core.world.kinds import Kind
from eafg_core.world.resting import UP, centre_of_mass
from eafg_core.world.solids import triangles_of
from eafg_core.world.transforms import Array, Transform, invert, shift
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.grasping.clearance import THINNEST, closed_width, headway, preshapes, widest_grip
from eafg_tamp.grasping.contacts import CONE, crossings, holds
from eafg_tamp.grasping.low_shapes import chords_across, outline_of
from eafg_tamp.grasping.measured import is_wedge
from eafg_tamp.manipulation.values import Grasp

_POINTS, _MOST_LINES, _MOST_GRASPS = 1500, 500, 240
_APART, _ALIKE = 0.016, math.cos(math.radians(12))
"""Closing lines that differ by less than both are one."""
_CRACK = 0.003
"""Solids with no wider gap between them are one wall."""
_SWINGS = np.radians([0, 30, -30, 50, -50, 65, -65, 78, -78, 90, -90])
"""Of the hand about the closing line, from its steepest."""
_MORE_SWINGS = np.radians([side * angle for angle in (12, 22, 40, 58, 66, 72, 78, 84, 90) for side in (1, -1)])
_FURTHER_BACK = np.array([shift(x=-back) for back in np.arange(0.0, 0.031, 0.005)])
_MOST_RAISE = 0.012
_BACKING = np.array([shift(x=-back) for back in (0.0, 0.005, 0.01, 0.015)])
_LONGER_LEVER = 0.05
"""A grasp is at most this much farther from the centre of mass than the best one, or twice that along a handle."""
_ERRORS = [shift(x, y) for x, y in 0.004 * np.array([(0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)])]
"""Of the object's pose, which a grasp must survive."""


class ClosingLine(NamedTuple):
    """A chord of a shape between two faces that are within the friction cone of it."""

    middle: Array
    direction: Array
    width: float


@dataclass(frozen=True)
class AntipodalSampler:
    """A `GraspSampler` that swings the hand about closing lines, and keeps the poses at which it has room and holds."""

    bite: float
    """How much of the pads must be to spare, along the fingers."""
    at_edge: bool = False
    """For the grasps with a finger under the object, which has to jut out over an edge."""
    thorough: bool = False
    """Whether more pitches and depths are tried. A measured shape has few closing lines at a handle or a rim."""
    parallel: bool = False
    """Whether wedges are left out."""
    by_outline: bool = False
    """Whether it closes only squarely across the slender parts of a low, measured shape."""

    def __call__(self, model: RobotModel, kind: Kind) -> Iterator[Grasp]:
        found: list[Grasp] = []
        least, swings = math.inf, _MORE_SWINGS if self.thorough else _SWINGS
        for line in self._lines(kind, widest_grip(model)):
            if self.parallel and is_wedge(self._pinched(kind), next(_swings(line, _SWINGS)), line.width):
                continue
            lever = math.dist(line.middle[:2], centre_of_mass(kind)[:2])
            if lever <= least + _LONGER_LEVER * (1 + self.by_outline) and (
                not self.at_edge or abs(line.direction[2]) > 0.7
            ):
                grasps = [
                    grasp for tool in _swings(line, swings) if (grasp := self._grasp(model, kind, tool, line.width))
                ]
                found += grasps
                least = min(least, lever) if grasps else least
        return iter(found[:: 1 + len(found) // _MOST_GRASPS])

    def _lines(self, kind: Kind, widest: float) -> Sequence[ClosingLine]:
        if not self.by_outline:
            return closing_lines(kind, widest)
        lines = (ClosingLine(*chord) for chord in chords_across(kind, widest))
        return sorted(lines, key=lambda line: math.dist(line.middle[:2], centre_of_mass(kind)[:2]))

    def _pinched(self, kind: Kind) -> Kind:
        """The shape that the pads are taken to press on."""
        return outline_of(kind) if self.by_outline else kind

    def _grasp(self, model: RobotModel, kind: Kind, tool: Transform, width: float) -> Grasp | None:
        if not self.at_edge and (low := -headway(model, tool, round(width, 3), width)) > 0:
            # Only a hand that points down gets off the floor by drawing back.
            if low <= -0.025 * tool[2, 0]:
                snug = headway(model, tool, model.description.spec.gripper.width, width)
                tool = tool @ shift(x=(min(-snug, low) + 3e-4) / tool[2, 0])
            elif self.thorough and low <= _MOST_RAISE:
                tool = shift(z=low + 3e-4) @ tool
            else:
                return None
        for pose in tool @ (_FURTHER_BACK if self.thorough else _BACKING):
            if opening := next(self._openings(model, kind, pose, width), None):
                return self._closed(model, kind, pose, opening, width)
        return None

    def _openings(self, model: RobotModel, kind: Kind, tool: Transform, width: float) -> Iterator[float]:
        clear = preshapes(model, kind, tool, width)
        return (opening for opening in clear if self.at_edge or headway(model, tool, opening, width) >= 0)

    def _closed(self, model: RobotModel, kind: Kind, tool: Transform, opening: float, width: float) -> Grasp | None:
        pinched = self._pinched(kind)
        if not holds(model, pinched, tool @ shift(x=-self.bite), width):
            return None
        closed = closed_width(model, kind, tool, opening)
        # A wider opening means that the pads have met some other part first.
        if not THINNEST < closed <= width + 0.01 or (headway(model, tool, opening, closed) < 0) != self.at_edge:
            return None
        return Grasp(invert(tool), closed) if all(holds(model, pinched, e @ tool, closed) for e in _ERRORS) else None


@lru_cache(maxsize=128)
def closing_lines(kind: Kind, widest: float) -> tuple[ClosingLine, ...]:
    """Distinct closing lines, up to a width. Of those that are alike the squarest is kept."""
    if not any(solid.grip for solid in kind.body):
        return ()
    rng = keyed(0, "closing lines")
    points, normals = _surface(kind, rng)
    level = normals * (1.0, 1.0, 0.0)
    askew = level + np.cross(UP, level) * rng.uniform(-0.5, 0.5, (len(points), 1))
    ways = -np.vstack([normals, level, askew])
    ways /= np.linalg.norm(ways, axis=1, keepdims=True) + 1e-12
    points, near = np.tile(points, (3, 1)), -(np.tile(normals, (3, 1)) * ways).sum(axis=1)
    points, ways, near = (each[near >= CONE] for each in (points, ways, near))
    widths, far = _through(kind, points, ways)
    squareness = np.minimum(near, far)
    fit = np.flatnonzero((squareness >= CONE) & (widths > 0) & (widths <= widest))
    middles, kept = points + ways * widths[:, None] / 2, list[int]()
    # Level lines are a little better, since they need no room under the object.
    fit = fit[np.argsort(0.03 * np.abs(ways[fit, 2]) - squareness[fit].round(2), kind="stable")]
    while len(fit) and len(kept) < _MOST_LINES:
        kept.append(best := fit[0])
        apart = np.linalg.norm(middles[fit] - middles[best], axis=1) > _APART
        fit = fit[apart | (np.abs(ways[fit] @ ways[best]) < _ALIKE)]
    lines = (ClosingLine(middles[n], ways[n], float(widths[n])) for n in kept)
    return tuple(sorted(lines, key=lambda line: math.dist(line.middle[:2], centre_of_mass(kind)[:2])))


def _surface(kind: Kind, rng: np.random.Generator) -> tuple[Array, Array]:
    """Points on what may be gripped and lies open, with their outward normals."""
    triangles = np.vstack([triangles_of(solid) for solid in kind.body if solid.grip])
    normals = np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    # A thin thing has nearly all its area above and below, and is taken by its sides.
    sides = np.hypot(normals[:, 0], normals[:, 1]) ** 2 / (areas + 1e-18)
    chosen = rng.choice(len(areas), _POINTS, p=(areas / areas.sum() + sides / sides.sum()) / 2)
    points = np.einsum("nc,ncx->nx", rng.dirichlet(np.ones(3), _POINTS), triangles[chosen])
    normals = normals[chosen] / areas[chosen, None]
    exposed = np.isinf(shape_of(kind.solids).gaps(points + _CRACK * normals, 0.0))
    return points[exposed], normals[exposed]


def _through(kind: Kind, points: Array, ways: Array) -> tuple[Array, Array]:
    """How far rays from the surface go before they are in the open again, and how squarely they come out."""
    enters, leaves, _, planes = crossings(kind, points, ways)
    widths, rays = np.zeros(len(points)), np.arange(len(points))
    while True:
        joined = np.where(enters <= widths[:, None] + _CRACK, leaves, -np.inf)
        if (joined.max(axis=1) <= widths).all():
            normals = shape_of(kind.solids).planes[planes[rays, joined.argmax(axis=1)], :3]
            return widths, (normals * ways).sum(axis=1)
        widths = np.maximum(widths, joined.max(axis=1))


def _swings(line: ClosingLine, swings: Array) -> Iterator[Transform]:
    """Tool poses on a closing line, none of which comes from below."""
    across, upright = line.direction, abs(line.direction[2]) > 0.99
    steepest = np.array([1.0, 0.0, 0.0]) if upright else -UP
    steepest = steepest - across * (steepest @ across)
    steepest /= np.linalg.norm(steepest)
    for swing in np.arange(16) * math.tau / 16 if upright else swings:
        ahead, tool = math.cos(swing) * steepest + math.sin(swing) * np.cross(across, steepest), np.eye(4)
        tool[:3] = np.column_stack([ahead, across, np.cross(ahead, across), line.middle])
        if ahead[2] < 0.05:
            yield tool
