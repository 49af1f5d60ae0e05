"""Draws a scene's floor plan on a metre grid, with the names of its fixtures and objects."""

import math
import textwrap
from collections.abc import Iterable

import cv2
import numpy as np

from eafg_core.perception.annotation import Image, drawable
from eafg_core.world.map import FLOOR, Fixture, Joint
from eafg_core.world.state import centre, region_of, solids_by_name, support_of
from eafg_core.world.transforms import Array, apply, invert
from eafg_sim import Scene

_Ink = tuple[int, int, int]
_PAPER, _FLOOR, _GRID = (255, 255, 255), (246, 243, 236), (218, 215, 208)
_DARK, _FAINT, _WALL, _STANDING = (35, 35, 40), (115, 115, 120), (150, 150, 150), (205, 218, 224)
_SWING, _START, _OBJECT = (40, 100, 190), (30, 135, 70), (200, 60, 25)
_FONT, _SCALE, _LINE = cv2.FONT_HERSHEY_SIMPLEX, 0.45, 20
_MARGIN, _TALLEST = 45, 900
_LEGEND = 105
"""The letters in a line of it."""
_HANGING = 0.5
"""A fixture that begins this many metres above the floor is drawn over the others."""


def plan(scene: Scene, width: int) -> Image:
    """The floor plan above a legend of objects, joints and regions; `width` is in pixels."""
    return np.vstack([_Plan(scene, width).drawn(), _legend(scene, width)])


class _Plan:
    def __init__(self, scene: Scene, width: int) -> None:
        self._scene, self._floor = scene, np.reshape(scene.map.bounds, (2, 2))
        points = np.vstack([self._floor, *(_corners(fixture)[:, :2] for fixture in scene.map.fixtures.values())])
        self._low, self._high = points.min(axis=0), points.max(axis=0)
        span = self._high - self._low
        self._pixels = float(min((width - 2 * _MARGIN) / span[0], _TALLEST / span[1]))
        """Per metre."""
        self._left = (width - span[0] * self._pixels) / 2
        self._image = np.full((round(span[1] * self._pixels) + 2 * _MARGIN, width, 3), _PAPER, np.uint8)

    def drawn(self) -> Image:
        scene = self._scene
        self._grid()
        fixtures = sorted(scene.map.fixtures.values(), key=_hangs)
        for fixture in fixtures:
            fill = None if _hangs(fixture) else _WALL if fixture.type == "wall" else _STANDING
            self._outline(_corners(fixture), _DARK, fill)
        for joint in scene.map.joints.values():
            self._swing(joint)
        self._start()
        solids = solids_by_name(scene.map, scene.world)
        for name in sorted(scene.world.items, key=lambda name: centre(scene.map, scene.world.items[name])[2]):
            self._outline(np.vstack([solid.vertices for solid in solids[name]]), _OBJECT, _PAPER)
        # Stores that lie one over another share a label: the name of their unit.
        units: dict[tuple[str, ...], list[Fixture]] = {}
        for fixture in fixtures:
            keys = scene.entries.get(fixture.name, (fixture.name,))
            is_run_top = len(keys) == 2 and any(other[:2] == keys != other for other in scene.entries.values())
            units.setdefault((*keys, fixture.name) if is_run_top else keys, []).append(fixture)
        for keys, unit in units.items():
            self._name(keys[-1], unit, is_run_top=len(keys) == 3)
        self._numbers()
        return self._image

    def _at(self, point: Iterable[float]) -> tuple[int, int]:
        x, y, *_ = point
        return round(self._left + (x - self._low[0]) * self._pixels), round(
            _MARGIN + (self._high[1] - y) * self._pixels
        )

    def _grid(self) -> None:
        cv2.rectangle(self._image, self._at(self._floor[0]), self._at(self._floor[1]), _FLOOR, cv2.FILLED)
        (left, near), (right, far), step = self._low, self._high, math.ceil(60 / self._pixels)
        for x in range(math.ceil(left / step) * step, math.floor(right) + 1, step):
            cv2.line(self._image, self._at((x, near)), foot := self._at((x, far)), _GRID)
            _write(self._image, f"x {x}", (foot[0], self._at((x, near))[1] + 16), _FAINT)
        for y in range(math.ceil(near / step) * step, math.floor(far) + 1, step):
            cv2.line(self._image, edge := self._at((left, y)), self._at((right, y)), _GRID)
            _write(self._image, f"y {y}", (edge[0] - 22, edge[1]), _FAINT)

    def _outline(self, points: Array, ink: _Ink, fill: _Ink | None = None) -> None:
        hull = cv2.convexHull(np.array([self._at(point) for point in points], np.int32))
        if fill:
            cv2.fillConvexPoly(self._image, hull, fill, cv2.LINE_AA)
        cv2.polylines(self._image, [hull], True, ink, 1, cv2.LINE_AA)

    def _swing(self, joint: Joint) -> None:
        """Draw a door or drawer fully open, and its handle's path."""
        if joint.is_switch:
            return
        for solid in joint.solids:
            self._outline(apply(joint.pose(joint.travel), solid.vertices), _SWING)
        way = [(joint.pose(position) @ joint.handle.pose)[:2, 3] for position in np.linspace(0, joint.travel, 24)]
        cv2.polylines(self._image, [np.array([self._at(at) for at in way], np.int32)], False, _SWING, 1, cv2.LINE_AA)

    def _start(self) -> None:
        x, y, heading = self._scene.start
        self._outline(np.array([self._scene.start, *self._scene.extreme_starts]), _START)
        ahead = self._at((x + 0.35 * math.cos(heading), y + 0.35 * math.sin(heading)))
        cv2.arrowedLine(self._image, here := self._at((x, y)), ahead, _START, 2, cv2.LINE_AA, tipLength=0.25)
        _write(self._image, "start", (here[0], here[1] + (14 if ahead[1] < here[1] else -14)), _START)

    def _name(self, name: str, unit: list[Fixture], *, is_run_top: bool) -> None:
        """Write a unit's name clear of its objects, of its worktop's name and of any cabinet above it."""
        fixture, everything = unit[0], self._scene.map.fixtures.values()
        own = apply(invert(fixture.pose), np.vstack([_corners(each) for each in unit]))
        (left, _, _), (right, depth, _) = own.min(axis=0), own.max(axis=0)
        under = any(_hangs(other) and other not in unit and _is_over(other, fixture) for other in everything)
        in_a_run = len(self._scene.entries.get(fixture.name, ())) > 2
        back = 0.06 if (under or in_a_run) and not _hangs(fixture) else 0.8 * depth
        back = depth / 2 if fixture.type == "wall" else 0.18 if is_run_top else back
        at = self._at(apply(fixture.pose, np.array([(left + right) / 2, back, 0.0])))
        room, upright = max(right - left, 0.4) * self._pixels, abs(fixture.pose[1, 0]) > 0.7
        _write(self._image, name, at, _FAINT if is_run_top else _DARK, room, upright)

    def _numbers(self) -> None:
        """Number the objects; overlapping ones share a tag."""
        groups: list[tuple[tuple[int, int], list[str]]] = []
        for number, item in enumerate(self._scene.world.items.values(), start=1):
            at = self._at(centre(self._scene.map, item))
            near = next((numbers for other, numbers in groups if math.dist(at, other) < 16), None)
            groups.append((at, [str(number)])) if near is None else near.append(str(number))
        for at, numbers in groups:
            _write(self._image, ",".join(numbers), at, _OBJECT, backed=True)


def _legend(scene: Scene, width: int) -> Image:
    world_map, objects, fixtures = scene.map, [], []
    for number, name in enumerate(scene.world.items, start=1):
        region = region_of(world_map, scene.world, name)
        support, place = support_of(world_map, scene.world, name), region.name if region else FLOOR
        objects.append(f"{number}  {name}  ({f'on {support}, ' if support else ''}{place})")
    for name in world_map.fixtures:
        parts = [joint.name for joint in world_map.joints.values() if joint.fixture == name]
        parts += [region.name for region in world_map.regions.values() if region.owner == name != region.name]
        fixtures += textwrap.wrap(f"{name}:  {', '.join(parts)}", _LEGEND, subsequent_indent=" " * 6) * bool(parts)
    image = np.full(((max(len(objects), len(fixtures)) + 1) * _LINE, width, 3), _PAPER, np.uint8)
    for lines, left, ink in (objects, _MARGIN, _OBJECT), (fixtures, width // 3, _DARK):
        for row, line in enumerate(lines, start=1):
            cv2.putText(image, drawable(line), (left, row * _LINE - 6), _FONT, _SCALE, ink, 1, cv2.LINE_AA)
    return image


def _write(
    image: Image,
    text: str,
    middle: tuple[int, int],
    ink: _Ink,
    room: float = math.inf,
    upright: bool = False,
    *,
    backed: bool = False,
) -> None:
    """Draw text centred on `middle`, shrunk towards `room` pixels wide, and rotated by 90 degrees if `upright`."""
    text = drawable(text)
    scale = _SCALE * float(np.clip(room / max(1, cv2.getTextSize(text, _FONT, _SCALE, 1)[0][0]), 0.7, 1.0))
    (across, tall), below = cv2.getTextSize(text, _FONT, scale, 1)
    stamp = np.zeros((tall + below + 2, across + 2), np.uint8)
    cv2.putText(stamp, text, (1, tall), _FONT, scale, (255,), 1, cv2.LINE_AA)
    cover = (np.rot90(stamp) if upright else stamp)[: image.shape[0], : image.shape[1], None] / 255
    top, left = np.clip(
        np.subtract(middle[::-1], np.array(cover.shape[:2]) // 2), 0, np.subtract(image.shape[:2], cover.shape[:2])
    )
    patch = image[top : top + cover.shape[0], left : left + cover.shape[1]]
    patch[:] = (np.array(_PAPER) if backed else patch) * (1 - cover) + np.array(ink) * cover


def _corners(fixture: Fixture) -> Array:
    return np.vstack([solid.vertices for solid in fixture.solids])


def _hangs(fixture: Fixture) -> bool:
    return bool(_corners(fixture)[:, 2].min() > _HANGING)


def _is_over(upper: Fixture, lower: Fixture) -> bool:
    middle, below = _corners(upper)[:, :2].mean(axis=0), _corners(lower)[:, :2]
    return bool((below.min(axis=0) < middle).all() and (middle < below.max(axis=0)).all())
