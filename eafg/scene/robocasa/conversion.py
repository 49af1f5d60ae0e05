"""Turns a layout into the text of a scene file."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import yaml

from eafg.scene.robocasa.blocks import STORES, Block, blocks_of
from eafg.scene.robocasa.boxes import Y, Z
from eafg.scene.robocasa.fitting import fitted
from eafg.scene.robocasa.layout import Group, LayoutError, read_layout
from eafg.scene.robocasa.notes import Notes, printable
from eafg.scene.robocasa.placing import Placed, placed_in
from eafg.scene.robocasa.start import start_of
from eafg_core.errors import InputError
from eafg_core.files.document import located
from eafg_core.world.fixtures.parts import PANEL, numbered

_NAMES = {"door": "cabinet", "hob": "stove", "worktop": "counter", "filler": "panel"}
"""Where a fixture is not called after its role."""
_STANDARD = {
    "door": "doors open 90 degrees, and handles are bars or knobs as near the height of a hand as their fronts allow",
    "fridge": "a fridge has a freezer and evenly spaced shelves, and is hollow to a depth of 0.6",
    "oven": "an oven has one rack",
    "dishwasher": "a dishwasher has one rack",
    "stove": "a stove has two burners and no oven",
    "hob": "a hob has two burners, with their knobs at the front",
    "sink": "a sink has the standard basin and faucet",
    "stool": "a stool is a block that stays where it is",
}
_LEAST_LEVEL = 0.1


def converted(path: Path) -> tuple[str, Notes]:
    """The scene, with the notes as comments and with RoboCasa's name beside each fixture."""
    try:
        groups = read_layout(path)
        listed = [fixture for group in groups for fixture in placed_in(group)]
    except LayoutError as error:
        raise InputError(located(path, error.line, error.keys, str(error))) from error
    # RoboCasa keeps its fixtures by name, so of two with one name only the later is built.
    fixtures = list({each.label: each for each in listed}.values())
    floors = [each.box for each in fixtures if each.entry.type == "floor" and each.size[:2].min() > 0]
    if not floors:
        raise InputError(f"{path}: it has no fixture of type floor, so it is no whole RoboCasa layout")
    notes = _first_notes(groups, fixtures)
    for each in (each for each in listed if each not in fixtures):
        notes.omit("a later fixture has the same name, and takes its place as in RoboCasa", each.label)
    blocks = fitted(blocks_of(fixtures, notes), notes)
    if not blocks:
        raise InputError(f"{path}: it has a floor, and no furniture")
    for role, remark in _STANDARD.items():
        if any(block.role == role for block in blocks):
            notes.guess(remark)
    if (start := start_of(floors, blocks)) is None:
        raise InputError(f"{path}: its furniture leaves no floor on which a robot could stand")
    notes.guess(f"the robot starts at x {start[0]:.2f}, y {start[1]:.2f}")
    bounds = [*np.min([each.low[:2] for each in floors], axis=0), *np.max([each.high[:2] for each in floors], axis=0)]
    lines = [f"# {line}" for line in (f"Imported from RoboCasa's {printable(path.name)}.", *notes.lines())]
    lines += [f"floor: {_flow(bounds)}", f"start: {_flow({'x': start[0], 'y': start[1]})}", "fixtures:"]
    return "\n".join([*lines, *_entries(blocks), ""]), notes


def _first_notes(groups: Sequence[Group], fixtures: Sequence[Placed]) -> Notes:
    notes = Notes()
    for each in (each for each in fixtures if each.guessed and each.entry.type != "stool"):
        sizes = (
            f"{name} {size:g}"
            for name, size in zip(("width", "depth", "height"), each.size, strict=True)
            if name in each.guessed
        )
        notes.guess(f"a standard {', '.join(sizes)}", each.label)
    for accessory in (each for group in groups for each in group.accessories):
        notes.omit("windows, decorations and small appliances", accessory.type)
    return notes


def _entries(blocks: Sequence[Block]) -> Iterator[str]:
    counts = Counter[str]()
    for block in blocks:
        stem = _NAMES.get(block.role, block.role)
        name = numbered(stem, counts[stem])
        entry = _entry(block)
        if counts[stem] and stem in ("sink", "stove"):
            entry |= {"faucet": f"{name}_faucet_handle"} if stem == "sink" else {"prefix": f"{name}_"}
        counts[stem] += 1
        yield f"  {name}: {_flow(entry)}  # {printable(block.source.label)}"


def _entry(block: Block) -> dict[str, Any]:
    box = block.box
    if block.role in STORES and block.role != "shelves":
        box = box.spanning(Y, low=box.low[Y] + PANEL)
    bottom = round(float(box.low[Z]), 3)
    place = {"at": list(box.front[:2]), "yaw": math.degrees(box.yaw), "size": list(box.size), "bottom": bottom}
    keys: dict[str, Any] = {"type": "unit", **place, "stack": "panel", "plinth": None if bottom else 0}
    if block.role in ("wall", "worktop") or (block.role == "stove" and not bottom):
        keys = {"type": block.role, **place}
    elif block.role in ("sink", "hob", "stove"):
        keys["top"] = "sink" if block.role == "sink" else "hob"
    elif block.role in STORES:
        keys |= _store(block)
    return {key: value for key, value in keys.items() if value or (key in ("plinth", "search") and value is not None)}


def _store(block: Block) -> dict[str, Any]:
    box = block.box
    floor = max(float(box.low[Z]), block.plinth)
    levels = max(1, min(block.levels, int((box.high[Z] - floor) / _LEAST_LEVEL)))
    narrow = box.size[0] - sum(block.blind) < 0.25
    return {
        "stack": block.role,
        "plinth": None if box.low[Z] else block.plinth,
        "hinge": "right" if narrow and block.hinge == "both" else block.hinge,
        "shelves": list(np.linspace(floor + PANEL, box.high[Z], levels + 1)[1:-1]),
        "handle": "knob" if block.knob and block.role != "shelves" else None,
        "blind": {side: width for side, width in zip(("left", "right"), block.blind, strict=True) if width},
        "search": None if block.search else False,
    }


def _flow(value: Any) -> str:
    """On one line, in millimetres' precision."""
    return str(yaml.safe_dump(_rounded(value), default_flow_style=True, sort_keys=False, width=math.inf)).strip()


def _rounded(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _rounded(each) for key, each in value.items()}
    if isinstance(value, list):
        return [_rounded(each) for each in value]
    if isinstance(value, float):
        return int(rounded) if (rounded := round(float(value), 3)).is_integer() else rounded
    return value
