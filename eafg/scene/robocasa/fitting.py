"""Makes blocks fit. RoboCasa lets fixtures run into each other, and a scene may not. Lengths are in metres."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import combinations

import numpy as np

from eafg.scene.robocasa.blocks import STORES, Block
from eafg.scene.robocasa.boxes import TOUCH, Box, X, Y, Z
from eafg.scene.robocasa.notes import Notes

TOP_HEIGHT = {"sink": 0.205, "hob": 0.155}
"""From the worktop's face to the units under a basin, or under a hob's knobs."""
_LEAST = 0.1
"""The least size of a fixture in a scene."""
_NARROWEST_FRONT = 0.13
_SLIGHT = 0.08
"""A store that runs no farther into a worktop or a wall gives way to it."""
_BEFORE = 0.1
"""What stands nearer than this to a front keeps that part of it shut."""
_CUT = ("wall", "worktop", "filler", "hood", "stool")
"""The blocks that may be cut into pieces, each by all that are whole and by those before it here."""


def fitted(blocks: Sequence[Block], notes: Notes) -> list[Block]:
    """Blocks that overlap nowhere, but for walls among themselves."""
    whole = [block for block in blocks if block.role not in _CUT]
    for top in (block for block in whole if block.role in TOP_HEIGHT):
        _build_in(top, blocks, notes)
    sizes = [block.box.size for block in whole]
    _part(whole, [block for block in blocks if block.role in ("wall", "worktop")])
    kept, spare = [], [block for block in blocks if block.role in _CUT]
    for block, size in zip(whole, sizes, strict=True):
        if _is_usable(block):
            kept.append(block)
            if (lost := float((size - block.box.size).max())) > 0.02:
                notes.guess("made smaller, as it overlaps another fixture", f"{block.source.label} by {lost:.2f}")
        else:
            notes.omit("too small to open or use, or inside another fixture", block.source.label)
            spare.append(replace(block, role="filler"))
    for block in sorted(spare, key=lambda block: _CUT.index(block.role)):
        cutters = [other.box for other in kept if (other.role, block.role) != ("wall", "wall")]
        pieces = _cut(block, cutters)
        kept += [replace(block, box=piece) for piece in pieces]
        if not pieces:
            notes.omit(f"panels and boards under {_LEAST} across, or inside other fixtures", block.source.entry.type)
    for block in (block for block in kept if block.role in STORES and block.role != "shelves"):
        _find_blind_front(block, kept, notes)
    return kept


def _build_in(top: Block, blocks: Sequence[Block], notes: Notes) -> None:
    """Move a sink or a hob to the worktop's edge over the unit that it mostly covers, and lower what is under it."""
    box = top.box.spanning(Z, low=top.box.high[Z] - TOP_HEIGHT[top.role])
    counter = top.source.holder.box if top.source.holder else box
    units = [block for block in blocks if block.role in STORES or block.source.entry.type == "stack"]
    reach = box.spanning(Z, low=0.0)
    host = max(units, key=lambda block: block.box.common(reach).volume, default=None)
    if host and host.box.overlaps(reach) and host.source.centre is not None:
        under, box = host.source.box, box.seen_at(host.box.yaw)
        counter = counter.seen_at(box.yaw)
        width = min(top.box.size[X], max(under.size[X], 0.6))
        play = max(under.size[X] - width, 0.0) / 2
        wanted, middle = ((each.low[X] + each.high[X]) / 2 for each in (box, under))
        x = float(np.clip(wanted, middle - play, middle + play)) if under.size[X] >= 0.55 else wanted
        box = box.spanning(X, x - width / 2, x + width / 2)
        front = max(counter.low[Y], under.low[Y] - _BEFORE)
    else:
        front = counter.seen_at(box.yaw).low[Y]
    back = counter.seen_at(box.yaw).high[Y]
    top.box = box.spanning(Y, front, back if back - front < 0.75 else front + 0.65)
    notes.guess("set at the front of its worktop, with the units under it made lower", top.source.label)
    # A unit that is only just under its edge is trimmed instead.
    covered = [block for block in units if (block.box.common(top.box).size > (_SLIGHT, _SLIGHT, TOUCH)).all()]
    for source in dict.fromkeys(block.source for block in covered):
        _lower([block for block in units if block.source is source and block.role in STORES], float(top.box.low[Z]))


def _lower(stack: Sequence[Block], ceiling: float) -> None:
    """Shrink a stack's stores alike, so that they end at a height."""
    bottom = min((block.box.low[Z] for block in stack), default=0.0)
    height = max((block.box.high[Z] for block in stack), default=0.0)
    if bottom + _LEAST < ceiling < height:
        for block in stack:
            ends = np.interp([block.box.low[Z], block.box.high[Z]], [bottom, height], [bottom, ceiling])
            block.box = block.box.spanning(Z, *ends)


def _part(whole: Sequence[Block], sheets: Iterable[Block]) -> None:
    """Trim what cannot be cut: by a wall or a worktop that it only just meets, and by each other."""
    for sheet in sheets:
        for block in (block for block in whole if block.role in STORES or sheet.role == "wall"):
            if block.box.overlaps(sheet.box):
                smaller = block.box.trimmed(sheet.box)
                block.box = smaller if (block.box.size - smaller.size).max() <= _SLIGHT else block.box
    for first, second in combinations(whole, 2):
        if first.box.overlaps(second.box):
            choices = (
                replace(own, box=own.box.trimmed(other.box)) for own, other in ((second, first), (first, second))
            )
            shares = zip((second, first), choices, strict=True)
            block, trimmed = max(
                shares, key=lambda pair: (_is_usable(pair[1]), pair[1].box.volume / pair[0].box.volume)
            )
            block.box = trimmed.box


def _is_usable(block: Block) -> bool:
    width, depth, height = block.box.size
    if block.role not in STORES:
        return bool(min(width, depth) >= 0.3 and height >= TOP_HEIGHT.get(block.role, 0.3) - 1e-6)
    slides = block.role == "drawer" or block.hinge == "slide"
    return bool(width >= _NARROWEST_FRONT and depth >= (0.23 if slides else 0.13) and height - block.plinth >= 0.105)


def _cut(block: Block, cutters: Iterable[Box]) -> list[Box]:
    least = np.array([_LEAST, _LEAST, block.box.size[Z] if block.role == "worktop" else _LEAST]) - 1e-6
    pieces = [block.box] if (block.box.size >= least).all() else []
    for cutter in filter(block.box.overlaps, cutters):
        pieces = [part for piece in pieces for part in piece.without(cutter) if (part.size >= least).all()]
    return pieces


def _find_blind_front(store: Block, blocks: Iterable[Block], notes: Notes) -> None:
    box = store.box
    before = box.spanning(Y, box.low[Y] - _BEFORE, box.low[Y]).spanning(Z, low=box.low[Z] + store.plinth)
    for other in (block.box for block in blocks if block.role != "stool" and before.overlaps(block.box)):
        common = before.common(other)
        left, right = float(common.high[X] - box.low[X]), float(box.high[X] - common.low[X])
        store.blind[left > right] = max(store.blind[left > right], min(left, right))
    if box.size[X] - sum(store.blind) < _NARROWEST_FRONT:
        store.blind, store.search = [0.0, 0.0], False
        notes.guess("holds nothing (search: false), as another fixture stands right before it", store.source.label)
    elif sum(store.blind) > 0.02:
        notes.guess("has a blind front where another fixture stands right before it", store.source.label)
