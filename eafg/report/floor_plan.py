"""The floor plan, in the units of its SVG: centimetres, with y down the page."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from eafg.report.timeline import Point, Timeline
from eafg_core.world.map import Fixture, Map
from eafg_core.world.transforms import Array, apply, yaw_of

_MARGIN = 35
_HANGING = 0.5
"""A fixture that begins this many metres above the floor is drawn over the others."""


@dataclass(frozen=True)
class Outline:
    name: str
    style: str
    """`wall`, `standing` or `hanging`."""
    points: str
    label_at: Point
    label_turn: float
    label_size: float


@dataclass(frozen=True)
class FloorPlan:
    box: tuple[int, int, int, int]
    """Left, top, width and height."""
    fixtures: list[Outline]
    legs: list[tuple[str, str]]
    """Each a phase and its polyline."""
    stops: list[Point]
    start: tuple[float, float, float] | None
    """x, y and heading in degrees."""


def floor_plan(world_map: Map, timeline: Timeline) -> FloorPlan:
    corners = {name: np.vstack([s.vertices for s in f.solids]) for name, f in world_map.fixtures.items() if f.solids}
    outlines = [_outline(world_map.fixtures[name], points) for name, points in corners.items()]
    start = timeline.start
    route = [point for _, leg in timeline.legs for point in leg] + ([start[:2]] if start else [])
    furniture = [point for each in corners.values() for point in each[:, :2].tolist()]
    drawn = np.array([_on_page(point) for point in [*route, *furniture] or [(0.0, 0.0)]])
    (left, top), (width, height) = drawn.min(axis=0) - _MARGIN, np.ptp(drawn, axis=0) + 2 * _MARGIN
    return FloorPlan(
        (round(left), round(top), round(width), round(height)),
        sorted(outlines, key=lambda outline: outline.style == "hanging"),
        [(phase, _points(leg)) for phase, leg in timeline.legs],
        [_on_page(stop) for stop in timeline.stops],
        (*_on_page(start[:2]), round(-math.degrees(start[2]), 1)) if start else None,
    )


def _outline(fixture: Fixture, corners: Array) -> Outline:
    hull = cv2.convexHull(corners[:, :2].astype(np.float32)).reshape(-1, 2).tolist()
    style = "wall" if fixture.type == "wall" else "hanging" if corners[:, 2].min() > _HANGING else "standing"
    width = float(np.ptp(corners @ fixture.pose[:3, 0]))
    # Near the front, which leaves room for the name of a cabinet that hangs over it.
    x, y, _ = apply(fixture.pose, np.array([0.0, 0.14, 0.0])).tolist()
    turn = (90 - math.degrees(yaw_of(fixture.pose))) % 180 - 90
    size = min(10.0, 170 * width / max(1, len(fixture.name)))
    return Outline(
        fixture.name, style, _points((a, b) for a, b in hull), _on_page((x, y)), round(turn, 1), round(size, 1)
    )


def _on_page(point: Point) -> Point:
    return round(100 * point[0], 1), round(-100 * point[1], 1)


def _points(points: Iterable[Point]) -> str:
    return " ".join("{},{}".format(*_on_page(point)) for point in points)
