"""The scene `ordinary`: for each seed a fitted kitchen of standard units, with no regard for the robot."""

from collections.abc import Sequence
from itertools import count
from typing import Any, TypeVar

import numpy as np

from eafg_core.randomness import keyed

SHAPES = ("galley", "l_shape", "u_shape", "island")
_STORES = (15, 35)
_AISLE = (1.1, 1.5)
"""Metres, from front to front."""
_DEPTH, _WALL_DEPTH, _CEILING = 0.6, 0.35, 2.4
_FILLER = 0.1
"""At a corner, so that doors and drawers pass the other run's handles."""
_HALL = 2.0
"""The free floor beyond a kitchen's open side."""
_PUT_AWAY = {"chicken_leg": 0.8, "salt_shaker": 0.8, "pepper_shaker": 0.8, "pot": 0.2}
"""The chance that each is in a store, and not out on a surface."""
_BASE_STACKS: list[list[Any]] = [[{"drawer": 0.16}, "drawer", "drawer"], [{"drawer": 0.16}, "door"], ["door"]]

_Keys = dict[str, Any]
_Row = dict[str, _Keys]
"""Units by name, in their order."""
_T = TypeVar("_T")


def ordinary_kitchen(seed: int) -> _Keys:
    """The content of a scene file. Seeds in a row take the shapes in turn."""
    for attempt in count():
        draft = _Draft(keyed(seed, "ordinary kitchen", attempt))
        room = draft.room(SHAPES[seed % len(SHAPES)])
        if _STORES[0] <= draft.stores <= _STORES[1]:
            break
    rng = keyed(seed, "ordinary contents")
    objects = {name: {"in" if rng.random() < chance else "on": "random"} for name, chance in _PUT_AWAY.items()}
    objects["pot_lid"] = {"on": "pot"}
    return room | {"fixtures": draft.fixtures, "objects": objects, "clutter": int(rng.integers(10, 21))}


class _Draft:
    """The main run has its fronts on y = 0 and begins at x = 0."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng, self._numbers = rng, count(1)
        self._fittings = {"handle": self._one_of(("bar", "bar", "knob")), "opens": self._one_of((95, 110, 110))}
        self._height, self._hung, self._aisle = (
            self._between(0.88, 0.93),
            self._between(1.37, 1.48),
            self._between(*_AISLE),
        )
        self.fixtures: _Keys = {}
        self.stores = 0

    def room(self, shape: str) -> _Keys:
        """Draw the fixtures, and give the scene's `floor` and `start`."""
        wet, hot, tall = self._workplaces()
        if shape == "galley":
            return self._galley(self._shuffled([wet, hot]), tall)
        arms = ("left", "right") if shape == "u_shape" else (self._one_of(("left", "right")),)
        middle, *others = self._shuffled([wet, hot]) + [{}] * (len(arms) - 1)
        # Each row from its corner outward. What stands tall goes at the open ends.
        rows = {
            side: self._between_bases(group) | end
            for side, group, end in zip(self._shuffled(arms), others, tall, strict=False)
        }
        main = self._between_bases(middle)
        if shape == "island":
            main |= self._base()
        left, right = (self._corner(side) if side in arms else tall[-1] for side in ("left", "right"))
        length = self._along_wall(
            "counter", (left if "left" in arms else _reversed(left)) | main | right, (0.0, 0.0), 0
        )
        for side, row in rows.items():
            row = {f"{side}_filler": {"width": _FILLER, "stack": "panel"}} | row
            if side == "left":
                self._along_wall("left_counter", _reversed(row), (_DEPTH, -_length(row)), 90)
            else:
                self._along_wall("right_counter", row, (length - _DEPTH, 0.0), -90)
        reach = max(map(_length, rows.values())) + _FILLER
        if shape == "island":
            reach = max(reach, self._island(length, arms[0]))
        x, y = (0.0 if "left" in arms else -_HALL, length + (0.0 if "right" in arms else _HALL)), -reach - _HALL
        self._wall("back_wall", (sum(x) / 2, _DEPTH), 0, x[1] - x[0])
        for side in arms:
            self._wall(
                f"{side}_wall", (x[side == "right"], (y + _DEPTH) / 2), 90 if side == "left" else -90, _DEPTH - y
            )
        start = {"x": [length / 2 - 0.3, length / 2 + 0.3], "y": [y + 0.8, y + 1.1], "heading": [70, 110]}
        return {"floor": [x[0], y, x[1], _DEPTH], "start": start}

    def _galley(self, groups: list[_Row], tall: list[_Row]) -> _Keys:
        """Two runs that face each other, with a wall across their right ends."""
        rows = [_reversed(end) | self._between_bases(group) for end, group in zip(tall, groups, strict=True)]
        while abs(_length(rows[0]) - _length(rows[1])) > 0.5:
            min(rows, key=_length).update(self._base())
        length, near = max(map(_length, rows)) + _FILLER, -self._aisle - _DEPTH
        for side, row in zip(("back", "front"), rows, strict=True):
            row[f"{side}_filler"] = {"width": round(length - _length(row), 3), "stack": "panel"}
        self._along_wall("counter", rows[0], (0.0, 0.0), 0)
        self._along_wall("front_counter", _reversed(rows[1]), (length, -self._aisle), 180)
        self._wall("back_wall", ((length - _HALL) / 2, _DEPTH), 0, length + _HALL)
        self._wall("front_wall", ((length - _HALL) / 2, near), 180, length + _HALL)
        self._wall("right_wall", (length, -self._aisle / 2), -90, _DEPTH - near)
        start = {"x": [-1.2, -0.9], "y": -self._aisle / 2, "heading": [-20, 20]}
        return {"floor": [-_HALL, near, length, _DEPTH], "start": start}

    def _island(self, length: float, arm: str) -> float:
        """Add one that faces the main run, an aisle from it and from the arm. The answer is how far out it reaches."""
        row = self._base() | self._base()
        if _length(more := self._base()) + _length(row) < length - _DEPTH - self._aisle:
            row |= more
        right = length - _DEPTH - self._aisle if arm == "right" else _DEPTH + self._aisle + _length(row)
        self._run("island", row, {"from": [right, -self._aisle], "yaw": 180, "height": self._height, "overhang": 0.3})
        return self._aisle + _DEPTH + 0.3

    def _workplaces(self) -> tuple[_Row, _Row, list[_Row]]:
        """The sink's units, the stove's, and the tall ones for each of two ends, from the worktop outward."""
        sink = {"sink": {"width": self._one_of((0.6, 0.8, 0.9)), "top": "sink", "stack": "door", "hinge": "both"}}
        washer = {"dishwasher": {"width": 0.6, "stack": "dishwasher", "shelves": 0.5}} if self._chance(0.7) else {}
        cooker = self._chance(0.5)
        stove = {"width": self._one_of((0.6, 0.76)), "top": "hob", "stack": "oven" if cooker else ["drawer", "drawer"]}
        freezer = {"type": "freezer", "height": 0.6} | ({"hinge": "slide"} if self._chance(0.4) else {})
        fridge: _Keys = {
            "width": self._one_of((0.6, 0.6, 0.7)),
            "height": self._between(1.8, 2.0),
            "depth": 0.64,
            "opens": 120,
        }
        fridge |= {"stack": ["fridge", freezer], "hinge": self._side(), "shelves": [1.0, 1.25, 1.5], "bins": [0.8, 1.2]}
        others: _Row = {}
        if not cooker:
            ovens = [
                {"type": kind, "height": high, "name": kind} for kind, high in (("microwave", 0.38), ("oven", 0.6))
            ]
            others["tower"] = {"width": 0.6, "height": 2.1, "stack": ["door", *ovens, {"drawer": 0.3}, {"drawer": 0.3}]}
        if self._chance(0.5):
            larder = {"width": self._one_of((0.5, 0.6)), "height": 2.1, "stack": "door", "hinge": self._side()}
            others["larder"] = larder | {"shelves": [0.45, 0.8, 1.15, 1.5]}
        wet = sink | washer if self._chance(0.5) else washer | sink
        return wet, {"stove": stove}, self._shuffled([{"fridge": fridge}, others])

    def _between_bases(self, group: _Row) -> _Row:
        return self._base() | group | self._base() | (self._base() if self._chance(0.25) else {})

    def _base(self) -> _Row:
        """A unit under the worktop."""
        width = self._one_of((0.4, 0.45, 0.5, 0.6, 0.6, 0.8))
        stack = self._one_of(_BASE_STACKS)
        doors = {"hinge": self._hinge(width), "shelves": 0.4 if len(stack) > 1 else 0.5} if "door" in stack else {}
        return {f"unit_{next(self._numbers)}": {"width": width, "stack": stack, **doors}}

    def _corner(self, side: str) -> _Row:
        """A dead corner, or a cupboard that reaches on behind the other run."""
        keys: _Keys = {"width": _DEPTH + _FILLER, "stack": "panel"}
        if self._chance(0.4):
            hinge, blind = "left" if side == "right" else "right", {side: keys["width"]}
            keys = {"width": keys["width"] + 0.42, "stack": "door", "hinge": hinge, "blind": blind, "shelves": 0.5}
        return {f"{side}_corner": keys}

    def _along_wall(self, name: str, row: _Row, start: tuple[float, float], yaw: int) -> float:
        """Add a run, and the wall units over it. The answer is its length."""
        self._run(name, row, {"from": list(start), "yaw": yaw, "height": self._height})
        above = {
            "hood" if label == "stove" else f"over_{label}": self._over(label, unit) for label, unit in row.items()
        }
        back = (_DEPTH - _WALL_DEPTH) * np.array([-np.sin(np.radians(yaw)), np.cos(np.radians(yaw))])
        if any(unit["stack"] != "gap" for unit in above.values()):
            self._run(
                f"over_{name}", above, {"from": (start + back).round(3).tolist(), "yaw": yaw, "bottom": self._hung}
            )
        return _length(row)

    def _over(self, name: str, unit: _Keys) -> _Keys:
        width = unit["width"]
        if name == "stove":
            return {"width": width, "stack": "panel", "depth": 0.5, "bottom": 1.6}
        if "height" in unit or name == "sink" or name.endswith(("corner", "filler")) or self._chance(0.2):
            return {"width": width, "stack": "gap"}
        front = {"stack": "shelves"} if self._chance(0.1) else {"stack": "door", "hinge": self._hinge(width)}
        return {"width": width, **front, "shelves": round(self._hung + 0.35, 2)}

    def _run(self, name: str, row: _Row, keys: _Keys) -> None:
        self.fixtures[name] = {"type": "run", **keys, **self._fittings, "units": row}
        stacks = ([unit["stack"]] if isinstance(unit["stack"], str) else unit["stack"] for unit in row.values())
        self.stores += sum(front not in ("gap", "panel", "shelves") for stack in stacks for front in stack)

    def _wall(self, name: str, at: tuple[float, float], yaw: int, length: float) -> None:
        self.fixtures[name] = {"type": "wall", "at": list(at), "yaw": yaw, "size": [length, 0.1, _CEILING]}

    def _hinge(self, width: float) -> str:
        return "both" if width > 0.6 else self._side()

    def _side(self) -> str:
        return self._one_of(("left", "right"))

    def _one_of(self, choices: Sequence[_T]) -> _T:
        return choices[int(self._rng.integers(len(choices)))]

    def _shuffled(self, choices: Sequence[_T]) -> list[_T]:
        return [choices[index] for index in self._rng.permutation(len(choices))]

    def _between(self, low: float, high: float) -> float:
        return round(self._rng.uniform(low, high), 2)

    def _chance(self, chance: float) -> bool:
        return self._rng.random() < chance


def _length(row: _Row) -> float:
    return round(float(sum(unit["width"] for unit in row.values())), 3)


def _reversed(row: _Row) -> _Row:
    return dict(reversed(row.items()))
