"""The scene `random`: a procedurally generated kitchen for each seed, workable for a one-armed robot."""

from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np

from eafg_core.randomness import keyed

_DEPTH, _HEIGHT = 0.6, 0.85
_BETWEEN_DOORS = 0.5
_INGREDIENTS = ("chicken_leg", "salt_shaker", "pepper_shaker")
_CLUTTER = {
    "mug": "mug",
    "milk": "milk_carton",
    "cereal_box": "cereal_box",
    "onion": "onion",
    "potato": "potato",
    "tomato": "tomato",
}
_TALL_CLUTTER = ("milk", "cereal_box")
_CAPACITY = {"fridge": 5, "tall": 3, "low": 2, "hanging": 2, "drawer": 2}
"""How many objects each form of store takes with room to spare."""
_STANDING = ("fridge", "tall", "low")

_T = TypeVar("_T")


@dataclass
class _Unit:
    """One unit in the kitchen's row of furniture. A hanging cabinet comes with the counter under it."""

    form: str
    width: float
    keys: dict[str, Any] = field(default_factory=dict)
    """Of its fixture in a scene file, but for `at`."""
    name: str = ""
    counter: str = ""


def random_kitchen(seed: int) -> dict[str, Any]:
    """The content of a scene file."""
    rng = keyed(seed, "kitchen")
    units = _run(rng)
    length = sum(unit.width for unit in units)
    fixtures = _fixtures(units)
    fixtures["wall"] = {"type": "wall", "at": [length / 2, _DEPTH], "size": [length + 2.8, 0.15, 2.5]}
    return {
        "floor": [-1.4, -3.0, length + 1.4, _DEPTH],
        "start": {"x": [length * 0.35, length * 0.65], "y": [-2.1, -1.5], "heading": [78, 102]},
        "fixtures": fixtures,
        "objects": _objects(units, keyed(seed, "contents")),
    }


def _one_of(rng: np.random.Generator, choices: list[_T] | tuple[_T, ...]) -> _T:
    return choices[rng.integers(len(choices))]


def _between(rng: np.random.Generator, low: float, high: float) -> float:
    return round(rng.uniform(low, high), 2)


def _run(rng: np.random.Generator) -> list[_Unit]:
    """The units from left to right."""
    forms = ["fridge", _one_of(rng, ("hanging", "hanging", "tall", "low"))]
    forms += [_one_of(rng, ("hanging", "tall", "low", "drawer", "drawer")) for _ in range(rng.integers(1, 5))]
    forms += ["sink", "stove", "counter"] + ["counter"] * ("hanging" not in forms)
    units = [_unit(forms[index], rng) for index in rng.permutation(len(forms))]
    spaced = units[:1]
    for left, right in pairwise(units):
        # Counter on both sides of what stands tall leaves room for its door, and for the arm at the sink and the stove.
        pair = {left.form, right.form}
        if "counter" not in pair and (pair & set(_STANDING) or pair == {"hanging", "drawer"}):
            spaced.append(_Unit("counter", _between(rng, _BETWEEN_DOORS, 0.6)))
        spaced.append(right)
    return spaced


def _unit(form: str, rng: np.random.Generator) -> _Unit:
    hinge = _one_of(rng, ("left", "right"))
    if form == "counter":
        return _Unit(form, _between(rng, 1.0, 1.3))
    if form == "hanging":
        hinge = _one_of(rng, (hinge, "both"))
        width = _between(rng, 0.72, 0.9) if hinge == "both" else _between(rng, 0.5, 0.6)
        keys = {"type": "cabinet", "size": [width, 0.33, 0.62], "bottom": _between(rng, 1.07, 1.09), "hinge": hinge}
        return _Unit(form, width + _BETWEEN_DOORS + 0.02, keys)
    if form == "fridge":
        width = _between(rng, 0.72, 0.8)
        keys = {"type": "fridge", "size": [width, _DEPTH, 1.97], "shelves": [1.35, 1.0, 0.65], "hinge": hinge}
    elif form in ("tall", "low"):
        width, lowest = _between(rng, 0.52, 0.6), _between(rng, 0.65, 0.85 if form == "tall" else 0.75)
        shelves, height = ([lowest + 0.4, lowest], 1.8) if form == "tall" else ([lowest], lowest + 0.4)
        keys = {"type": "cabinet", "size": [width, _DEPTH, height], "shelves": shelves, "hinge": hinge}
    else:
        width = _between(rng, *{"sink": (0.8, 0.9), "stove": (0.66, 0.72), "drawer": (0.55, 0.65)}[form])
        keys = {"type": form, "size": [width, _DEPTH, _HEIGHT]}
    return _Unit(form, width, keys)


def _fixtures(units: list[_Unit]) -> dict[str, Any]:
    """Name the units and line them up."""
    counters = [unit for unit in units if unit.form in ("counter", "hanging")]
    for number, unit in enumerate(counters, start=1):
        unit.counter = {1: "left_counter", len(counters): "right_counter"}.get(number, f"counter_{number}")
    fixtures: dict[str, Any] = {}
    edge = 0.0
    for unit in units:
        x, edge = edge + unit.width / 2, edge + unit.width
        if unit.counter:
            fixtures[unit.counter] = {"type": "counter", "at": [x, 0.0], "size": [unit.width, _DEPTH, _HEIGHT]}
        if unit.keys:
            earlier = sum(fixture["type"] == unit.keys["type"] for fixture in fixtures.values())
            unit.name = unit.keys["type"] + (f"_{earlier + 1}" if earlier else "")
            fixtures[unit.name] = unit.keys | {"at": [x, _DEPTH - unit.keys["size"][1]]}
    return fixtures


def _objects(units: list[_Unit], rng: np.random.Generator) -> dict[str, Any]:
    stores = [unit for unit in units if unit.form in _CAPACITY]
    room = {unit.name: _CAPACITY[unit.form] for unit in stores}
    wide = [unit for unit in units if unit.counter and unit.width >= 1.0]
    pot_counter = _one_of(rng, [unit for unit in wide if unit.form == "counter"])
    objects: dict[str, Any] = {"pot": {"on": pot_counter.counter}, "pot_lid": {"on": "pot"}}
    if rng.random() < 1 / 3:
        objects |= _hiding(stores, room, rng)
    spare = [unit for unit in wide if unit is not pot_counter]
    for name in (*_INGREDIENTS, *_CLUTTER):
        if name in objects or (name in _CLUTTER and rng.random() < 0.35):
            continue
        tall = name in _TALL_CLUTTER
        free = [unit for unit in stores if room[unit.name] and not (tall and unit.form == "drawer")]
        if spare and not tall and rng.random() < (0.25 if name in _CLUTTER else 0.1):
            objects[name] = {"kind": _CLUTTER.get(name, name), "on": spare.pop(rng.integers(len(spare))).counter}
        elif free:
            store = _one_of(rng, free).name
            room[store] -= 1
            objects[name] = {"kind": _CLUTTER.get(name, name), "in": store}
    return objects


def _hiding(stores: list[_Unit], room: dict[str, int], rng: np.random.Generator) -> dict[str, Any]:
    """An ingredient in the pot or behind an occluder."""
    cover = _one_of(rng, ("pot", "milk", "cereal_box"))
    if cover == "pot":
        return {_one_of(rng, _INGREDIENTS[1:]): {"in": "pot"}}
    # A cereal box is too wide to grasp, so it needs a shelf on which it can be slid aside.
    least = 0.7 if cover == "cereal_box" else 0.0
    store = _one_of(rng, [unit for unit in stores if unit.form != "drawer" and unit.keys["size"][0] >= least]).name
    room[store] -= 2
    return {cover: {"kind": _CLUTTER[cover], "in": store}, _one_of(rng, _INGREDIENTS): {"behind": cover}}
