"""Splits a layout's fixtures into blocks, each of which becomes one entry of the scene. Lengths are in metres."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from eafg.scene.robocasa.boxes import Box, X, Y, Z
from eafg.scene.robocasa.layout import CABINETS, Fittings
from eafg.scene.robocasa.notes import Notes
from eafg.scene.robocasa.placing import Placed
from eafg_core.world.fixtures.parts import SLAB

STORES = ("door", "drawer", "shelves", "fridge", "freezer", "oven", "microwave", "dishwasher")
"""The roles of blocks that hold things, each a front of the scene format."""
_PLINTH = 0.15
"""A store that begins lower than this stands on a plinth."""
_OVERHANG = 0.05
_FREEZER, _FREEZER_SHARE = 0.65, 0.42
"""How high a freezer under a fridge reaches, and the share of the width that one beside it takes."""
_COLD_DEPTH = 0.6
"""Of a fridge's door and inside. Behind that are its insulation and its machinery."""
_LEVELS = (0.6, 0.8, 1.5, 2.0)
"""A cabinet has one level more for each of these heights that it exceeds."""


@dataclass(eq=False)
class Block:
    role: str
    """One of `STORES`, or `stove`, `sink`, `hob`, `worktop`, `wall`, `stool`, `hood` or `filler`."""
    box: Box
    """With its doors, but not their handles."""
    source: Placed
    hinge: str = ""
    levels: int = 1
    knob: bool = False
    plinth: float = 0.0
    blind: list[float] = field(default_factory=lambda: [0.0, 0.0])
    """How much of its front other blocks stand before, from the left and from the right."""
    search: bool = True


def blocks_of(fixtures: Sequence[Placed], notes: Notes) -> list[Block]:
    blocks = [block for each in fixtures if each.centre is not None for block in _split(each, each.box)]
    for each in fixtures:
        if each.centre is None and (box := _on_a_counter(each, fixtures, blocks)):
            notes.guess("stands at the back of its counter, where RoboCasa draws a spot", each.label)
            blocks += _split(each, box)
        elif each.centre is None:
            notes.omit("has no place in the layout", each.label)
        elif each.entry.type != "floor" and not each.box.volume > 0:
            notes.omit("has no size", each.label)
    return [block for block in map(_grounded, blocks) if block.box.volume > 0]


def _split(fixture: Placed, box: Box) -> Iterator[Block]:
    kind = fixture.entry.type
    if kind == "stack":
        yield from _stack(fixture, box)
    elif kind in CABINETS:
        yield _cabinet(fixture, kind, box, fixture.entry)
    elif kind == "counter":
        yield from _counter(fixture, box)
    elif kind.startswith("fridge"):
        yield from _fridge(fixture, box)
    elif kind in ("oven", "microwave", "dishwasher"):
        if fixture.holder:
            housing = fixture.holder.box.seen_at(box.yaw)
            box = housing.spanning(Y, housing.low[Y], min(housing.high[Y], housing.low[Y] + box.size[Y]))
        yield Block(kind, box, fixture, levels=1 if kind == "microwave" else 2)
    elif kind != "floor":
        yield Block(
            {"housing_cabinet": "filler", "stovetop": "hob", "stove_wide": "stove"}.get(kind, kind), box, fixture
        )


def _cabinet(fixture: Placed, kind: str, box: Box, fittings: Fittings) -> Block:
    role = {"single_cabinet": "door", "hinge_cabinet": "door", "open_cabinet": "shelves", "drawer": "drawer"}
    hinge = {"single_cabinet": fittings.orientation, "hinge_cabinet": "both"}.get(kind, "")
    usual = 2 if kind == "open_cabinet" else 1 + sum(box.size[Z] > height + 1e-9 for height in _LEVELS)
    levels = 1 if kind == "drawer" else fittings.num_levels or usual
    return Block(role.get(kind, "filler"), box, fixture, hinge, levels, knob=fittings.handle_type == "knob")


def _stack(fixture: Placed, box: Box) -> Iterator[Block]:
    entry = fixture.entry
    configs = entry.configs if isinstance(entry.configs, dict) else {}
    heights = box.low[Z] + np.cumsum([0.0, *entry.percentages]) * box.size[Z]
    for index, level in enumerate(entry.levels):
        kinds = [level] if isinstance(level, str) else level
        edges = np.linspace(box.low[X], box.high[X], len(kinds) + 1)
        for column, kind in enumerate(kinds):
            cell = box.spanning(Z, *heights[index : index + 2]).spanning(X, *edges[column : column + 2])
            yield _cabinet(fixture, kind, cell, configs.get(kind) or configs.get(f"{kind}_{index + 1}") or Fittings())


def _counter(fixture: Placed, box: Box) -> Iterator[Block]:
    entry, middle = fixture.entry, (box.low + box.high) / 2
    top = box.spanning(Z, low=box.high[Z] - SLAB)
    if any(entry.half_top):
        top = top.spanning(X, low=middle[X]) if entry.half_top[1] else top.spanning(X, high=middle[X])
    yield Block("worktop", top, fixture)
    base = box.spanning(Z, high=top.low[Z]).spanning(Y, low=box.low[Y] + _OVERHANG)
    if any(entry.base_opening):
        half = base.spanning(Y, low=middle[Y]) if entry.base_opening[0] else base.spanning(Y, high=middle[Y])
        yield Block("filler", half, fixture)
    elif not any(entry.hollow):
        yield Block("filler", base, fixture)


def _fridge(fixture: Placed, box: Box) -> Iterator[Block]:
    kind, cold = fixture.entry.type, box.spanning(Y, high=min(box.high[Y], box.low[Y] + _COLD_DEPTH))
    if kind == "fridge_side_by_side":
        divide = box.low[X] + box.size[X] * _FREEZER_SHARE
        yield Block("fridge", cold.spanning(X, low=divide), fixture, "right", 5)
        yield Block("freezer", cold.spanning(X, high=divide), fixture, "left", 5)
    else:
        divide = box.low[Z] + min(_FREEZER, box.size[Z] / 2)
        yield Block("fridge", cold.spanning(Z, low=divide), fixture, "both" if "french" in kind else "right", 3)
        yield Block("freezer", cold.spanning(Z, high=divide), fixture, "slide")
    yield Block("filler", box.spanning(Y, low=cold.high[Y]), fixture)


def _on_a_counter(fixture: Placed, fixtures: Sequence[Placed], blocks: Sequence[Block]) -> Box | None:
    """The free spot along a counter's back that is nearest to where the layout's `placement` wants it."""
    placement, size = fixture.entry.placement, fixture.size
    names = (placement.fixture, f"{placement.fixture}_{fixture.group.name}") if placement else ()
    counter = next((each.box for each in fixtures if each.label in names and each.centre is not None), None)
    if placement is None or counter is None:
        return None
    wanted = placement.pos[X] if isinstance(placement.pos[X], float) else 0.0
    taken = [block.box for block in blocks if block.role != "worktop"]
    for share in sorted(np.linspace(0, 1, 41), key=lambda share: abs(2 * share - 1 - wanted)):
        low = np.array(
            [counter.low[X] + share * (counter.size[X] - size[X]), counter.high[Y] - size[Y], counter.high[Z]]
        )
        box = Box(low, low + size, counter.yaw)
        # Reaching a little under the worktop, it also meets a sink or a hob.
        if not any(map(box.spanning(Z, low=low[Z] - SLAB / 2).overlaps, taken)):
            return box
    return None


def _grounded(block: Block) -> Block:
    """Down to the floor, if it nearly stands there."""
    if block.box.low[Z] < _PLINTH and block.role != "worktop":
        block.plinth = max(float(block.box.low[Z]), 0.05) if block.role in STORES else 0.0
        block.box = block.box.spanning(Z, low=0.0)
    return block
