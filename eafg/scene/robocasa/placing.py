"""Works out where a layout's fixtures stand: most are placed and sized by others in their group."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from eafg.scene.robocasa.boxes import Box, X, Y, Z, squared
from eafg.scene.robocasa.layout import APPLIANCES, Entry, Group, LayoutError
from eafg_core.errors import unknown
from eafg_core.world.transforms import Array, apply, shift, upright

_ENDS = (("left", "right"), ("front", "back"), ("bottom", "top"))
_FACING = {"back": 0.0, "left": math.pi / 2, "right": -math.pi / 2, "front": math.pi}
_WALL = 0.1
"""The thickness that a wall is given, behind its face."""


@dataclass(eq=False)
class Placed:
    """A fixture of a layout."""

    entry: Entry
    group: Group
    size: Array
    centre: Array | None = None
    """In its group's frame. None while nothing has given it a place."""
    holder: "Placed | None" = None
    """The housing or the counter that it is built into."""
    guessed: list[str] = field(default_factory=list)
    """Which of width, depth and height the layout does not give."""

    @property
    def label(self) -> str:
        """As RoboCasa names it."""
        return f"{self.entry.name}_{self.group.name}"

    @property
    def box(self) -> Box:
        assert self.centre is not None
        frame, entry = self.group.frame, self.entry
        if entry.type == "floor":
            return Box.around(self.centre, self.size * 2)
        if entry.type == "wall":
            face = Box.around(self.centre, (2 * self.size[0], 0.0, 2 * self.size[1]), _FACING[entry.wall_side])
            return face.spanning(Y, high=face.low[Y] + _WALL)
        if frame.group_origin is None:
            return Box.around(self.centre, self.size, squared(entry.z_rot))
        yaw, (x, y) = squared(frame.group_z_rot), frame.group_origin
        centre = apply(upright(*frame.group_pos, 0.0, yaw) @ shift(-x, -y), self.centre)
        return Box.around(centre, self.size, squared(yaw + entry.z_rot))


def placed_in(group: Group) -> Iterator[Placed]:
    """A group's furniture in the order of the file. A later fixture may yet move an earlier one into itself."""
    earlier: dict[str, Placed] = {}
    for line, entry in group.entries:
        earlier[entry.name] = _Placing(line, entry, group, earlier).placed()
        yield earlier[entry.name]


@dataclass
class _Placing:
    line: int
    entry: Entry
    group: Group
    earlier: dict[str, Placed]

    def placed(self) -> Placed:
        own = Placed(self.entry, self.group, np.zeros(3))
        inner = self._named("interior_obj", self.entry.interior_obj) if self.entry.interior_obj else None
        own.size = np.array([self._length(axis, inner, own.guessed) for axis in (X, Y, Z)])
        if own.size.min() < 0:
            raise self._error("size", f"it comes to {' x '.join(f'{x:g}' for x in own.size)}, and cannot be negative")
        own.centre = self._centre(own.size)
        if own.centre is None and self.entry.type not in APPLIANCES:
            raise self._error("pos", "it has no place: give pos, or align_to and side")
        if inner and own.centre is not None:
            inside = self._in_counter if self.entry.type == "counter" else self._in_housing
            inner.centre, inner.holder = own.centre + inside(own.size, inner.size), own
        return own

    def _error(self, key: str, message: object) -> LayoutError:
        return LayoutError(self.line, (self.group.name, self.entry.name, key), str(message))

    def _named(self, key: str, name: str) -> Placed:
        if name not in self.earlier:
            raise self._error(key, unknown("earlier fixture of this group", name[:80], self.earlier))
        return self.earlier[name]

    def _length(self, axis: int, inner: Placed | None, guessed: list[str]) -> float:
        entry, given = self.entry, self.entry.size[axis]
        before, after = entry.padding[axis] or (None, None)
        if axis == Z and entry.stack_height is not None:
            below = (self._named("stack_fixtures", name).size[Z] for name in entry.stack_fixtures)
            return entry.stack_height - float(sum(below))
        if isinstance(given, str):
            return float(self._named("size", given).size[axis])
        if entry.type in APPLIANCES and (given is None or given <= 0):
            guessed.append(("width", "depth", "height")[axis])
            return APPLIANCES[entry.type][axis]
        if given is not None:
            return given
        if inner is None or before is None or after is None:
            raise self._error("size", f"a {entry.type} needs a width, a depth and a height")
        return before + float(inner.size[axis]) + after

    def _centre(self, size: Array) -> Array | None:
        entry, pos = self.entry, self.entry.pos
        if entry.type in ("sink", "stovetop"):
            return None
        if entry.align_to and not (pos and entry.type == "stack"):
            return self._aligned(size, *self._located("align_to", entry.align_to))
        if entry.stack_on:
            below, other = self._located("stack_on", entry.stack_on)
            x, y = (below[axis] if not pos or pos[axis] is None else pos[axis] for axis in (X, Y))
            return np.array([x, y, below[Z] + (other[Z] + size[Z]) / 2])
        if pos is None or None in pos[:2]:
            return None
        return np.array([*pos[:2], size[Z] / 2 if pos[Z] is None else pos[Z]])

    def _located(self, key: str, name: str) -> tuple[Array, Array]:
        other = self._named(key, name)
        if other.centre is None:
            raise self._error(key, f"{name!r:.80} has no place itself")
        return other.centre, other.size

    def _aligned(self, size: Array, centre: Array, other: Array) -> Array:
        """Against one side of another fixture, and flush with the faces that the alignment's text holds."""
        entry, moved = self.entry, centre + np.array(self.entry.offset)
        alignment = (entry.alignment or ("bottom_front" if entry.type == "microwave" else "")).lower()
        for axis, (near, far) in enumerate(_ENDS):
            if near in alignment or far in alignment:
                moved[axis] += (other[axis] - size[axis]) / (-2 if near in alignment else 2)
            elif entry.side in (near, far):
                moved[axis] += (other[axis] + size[axis]) / (-2 if entry.side == near else 2)
        return moved

    def _in_counter(self, size: Array, inner: Array) -> Array:
        """From a counter's centre to that of its sink or hob."""
        play = np.maximum((size - inner)[:2] / 2 - 0.02, 0.0)
        wanted = (np.array([self.entry.obj_x_percent, self.entry.obj_y_percent]) - 0.5) * size[:2]
        return np.append(np.clip(wanted, -play, play), (size[Z] - inner[Z]) / 2)

    def _in_housing(self, size: Array, inner: Array) -> Array:
        offsets = []
        for play, (before, after) in zip(
            (size - inner) / 2, (each or (None, None) for each in self.entry.padding), strict=True
        ):
            offsets.append(before - play if before is not None else play - after if after is not None else 0.0)
        return np.array(offsets)
