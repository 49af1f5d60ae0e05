"""The planning problems: each a scene, all of it known to the robot, and subgoals to achieve in turn."""

import json
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from typing import Any

from eafg_sim import load_scene
from eafg_sim.scenes.scene import Scene

_CLUTTER = ("mug", "onion", "tomato", "potato", "milk_carton", "carrot")
_TABLES = {f"table_{number}": [2.1 * number, -2.8] for number in range(3)}
_WORKPLACES = {"in": "fridge"}, {"on": "left_counter"}, {"in": "cabinet"}, {"on": "right_counter"}
_ASIDE = tuple({"on": table} for table in _TABLES)
_PLACES = (*_WORKPLACES, *_ASIDE, *_WORKPLACES[:2], *_ASIDE, *_ASIDE)
_BLOCKS = [f"block_{number}" for number in range(1, 6)]


@dataclass(frozen=True)
class Problem:
    subgoals: tuple[str, ...]
    layout: Mapping[str, Any] = field(default_factory=lambda: {"extends": "kitchen"})
    """The content of a scene file."""

    def scene(self, seed: int) -> Scene:
        with tempfile.TemporaryDirectory(prefix="eafg-") as folder:
            (path := Path(folder) / "bench.yaml").write_text(json.dumps(self.layout))
            return load_scene(path, seed)


_PACKING = {
    "floor": [-2.5, -2.5, 2.5, 2.5],
    "start": {"x": [-1.8, -1.2], "y": [-1.8, -1.2], "heading": [0, 90]},
    "fixtures": {
        "table": {"type": "table", "at": [0.0, 0.0], "size": [1.2, 0.6, 0.73]},
        "plate": {"type": "table", "at": [0.9, 0.0], "size": [0.4, 0.4, 0.73]},
    },
    "kinds": {"block": {"box": [0.07, 0.07, 0.1], "symmetry": 4}},
    "objects": {name: {"kind": "block", "on": "table"} for name in _BLOCKS},
}
KITCHEN = {
    "open": Problem(("opened(fridge_door)",)),
    "fetch": Problem(("in(chicken_leg, pot)",)),
    "season": Problem(("sprinkled(salt_shaker, pot)",)),
    "fill": Problem(("filled(pot)",)),
    "heat": Problem(("heated(pot)",)),
}
PROBLEMS = {**KITCHEN, "packing": Problem(tuple(f"on({name}, plate)" for name in _BLOCKS), _PACKING)}


def crowded(problem: Problem, objects: int) -> Problem:
    """A problem of the kitchen, with tables and so many objects in all. The kitchen's own are five."""
    extras = islice(zip(cycle(_CLUTTER), cycle(_PLACES)), objects - 5)
    layout = {
        **problem.layout,
        "fixtures": {
            name: {"type": "table", "at": at, "yaw": 180, "size": [2.0, 0.6, 0.75]} for name, at in _TABLES.items()
        },
        "objects": {f"{kind}_{number}": {"kind": kind, **place} for number, (kind, place) in enumerate(extras)},
    }
    return Problem(problem.subgoals, layout)
