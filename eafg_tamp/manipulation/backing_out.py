"""A way out of a tight place for the arm and the base together: a few straight legs of the tool, each with the base's.

A primitive's approach and its retreat share the base's path, so that the robot ends where it began. Metres.
"""

from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from eafg_core.world.transforms import Array
from eafg_tamp.geometry.kinematics import BASE, track
from eafg_tamp.manipulation.base_placement import Checker, Checkers, EndCheckers, is_on_the_floor, on_the_floor, tracked
from eafg_tamp.manipulation.cartesian import STEP, IkPath, Primitive
from eafg_tamp.manipulation.values import Stance
from eafg_tamp.manipulation.workspace import Workspace

_BEGINNINGS, _TRIES, _MOST_LEGS = 7, 16, 4
_LEAST_LEG, _BEYOND = 3, 25
"""In steps: the shortest leg, and how far one goes on past the exit to find room for folding the arm."""
_MOST_TURN = 0.05
"""Of the base and of the hand, in radians a step."""


class Exit(NamedTuple):
    """How a load or a hand leaves its place."""

    way: Array
    """A unit vector: out of a shelf, or up."""
    distance: float
    front: Array
    """Level, toward the place's front."""


class _Leg(NamedTuple):
    """The moves of one step."""

    tool: Array
    """x, y, z and a turn about the vertical."""
    base: Array


class _Path(NamedTuple):
    rows: tuple[Array, ...]
    """Of the approach and of the retreat."""
    moved: Array
    """The tool's move at each step since the primitive's own poses ended."""
    legs: int


def backed_out(
    workspace: Workspace, primitive: Primitive, checks: Checkers, q: Array, out: Exit, rng: Generator
) -> IkPath | None:
    """The paths of a primitive from a configuration at its anchor, with its approach and its retreat carried on out."""
    work = q[None]
    if primitive.work and checks.work:
        work = tracked(checks.work.chain, primitive.work, q)
        if len(work) <= len(primitive.work.poses) or not checks.work.passes(work):
            return None
    ends = (checks.approach, checks.retreat)
    first = (_begun(workspace, ends, (q, work[-1]), out, number, rng) for number in range(_BEGINNINGS))
    if not (paths := list(islice(filter(None, first), 1))):
        return None
    for number in range(_TRIES):
        start = paths[0] if number < 2 else _branching(paths, out, rng)
        leg = _leg(workspace, start.rows[0][-1], out, number, rng)
        path = _extended(workspace, ends, start, leg, out)
        added = len(path.moved) - len(start.moved)
        for back in range(0, added, 3):
            short = _shortened(path, back)
            if short.moved[-1] @ out.way >= out.distance and all(map(_has_room, ends, short.rows)):
                return IkPath(primitive, short.rows[0], work, short.rows[1])
        if added >= _LEAST_LEG and path.legs < _MOST_LEGS:
            paths.append(path)
    return None


def _begun(
    workspace: Workspace,
    ends: tuple[EndCheckers, ...],
    starts: tuple[Array, Array],
    out: Exit,
    number: int,
    rng: Generator,
) -> _Path | None:
    """The primitive's own poses, as far as they go. After a first try the base helps to draw the open hand back."""
    loaded = [len(end.segment.hand.load.counts) > 0 for end in ends]
    empty = loaded.index(False)
    poses, tool = ends[empty].segment.poses, workspace.model.tool(starts[empty])
    back = (poses[-1, :3, 3] - tool[:3, 3]) * (1.0, 1.0, 0.0)
    way, move, aside = float(np.linalg.norm(back)), back * (number > 0), np.zeros(3)
    if number > 1:
        # The open fingers leave some room to bear toward the front.
        aside = (out.front * way - back) * rng.uniform(0.0, 0.5)
        move = (back + aside) * rng.uniform(0.0, 1.3) + rng.normal(0.0, (0.6, 0.6, 1.5)) * way * (number > 2)
    shares = np.arange(1, len(poses) + 1)[:, None] / len(poses)
    bases, begun = starts[0][BASE] + shares * _drivable(workspace, starts[0], move), []
    if not is_on_the_floor(workspace, bases).all():
        return None
    for end, start, has_load in zip(ends, starts, loaded, strict=True):
        segment = end.segment
        if not has_load:
            segment = replace(segment, poses=segment.poses.copy())
            segment.poses[:, :3, 3] += shares * aside
        rows = tracked(end.close.chain, segment, start, None if has_load else bases)
        rows = rows[: segment.lifts_off + end.close.count(rows[segment.lifts_off :])]
        if len(rows) <= (segment.least if has_load or not number else len(poses)):
            return None
        if has_load and number:
            carried = _followed(workspace, end.close, rows[-1], shares * np.append(back + aside, 0.0), bases)
            if len(carried) < len(bases):
                return None
            rows = np.vstack([rows, carried])
        begun.append(rows)
    return _Path(tuple(begun), (back + aside)[None] * (number > 0), 0)


def _branching(paths: list[_Path], out: Exit, rng: Generator) -> _Path:
    """One of the paths that got farthest, or a part of it: at its very end it is usually stuck."""
    ranked = sorted(paths, key=lambda path: -min(path.moved[-1] @ out.way, out.distance) + 0.03 * path.legs)
    path = ranked[int(len(ranked) * rng.random() ** 3)]
    return _shortened(path, int((len(path.moved) - 1) * rng.random() ** 2))


def _shortened(path: _Path, steps: int) -> _Path:
    rows = tuple(each[: len(each) - steps] for each in path.rows)
    return _Path(rows, path.moved[: len(path.moved) - steps], path.legs)


def _leg(workspace: Workspace, q: Array, out: Exit, number: int, rng: Generator) -> _Leg:
    """First straight out with the base still, then with the arm still, and then at random."""
    tool, spin, base = out.way, 0.0, np.append(out.front[:2] * (number == 1), 0.0)
    if number >= 2:
        if rng.random() < 0.6:
            tool = out.way + out.front * rng.uniform(0.0, 2.0) * (1 - out.way @ out.front)
            tool = tool + rng.normal(0.0, (0.5, 0.5, 0.3)) * (rng.random(3) < 0.6)
            tool /= np.linalg.norm(tool)
        if rng.random() < 0.8:
            base[:2] = out.front[:2] * rng.uniform(0.0, 1.2) + rng.normal(0.0, 0.7, 2) * (rng.random() < 0.7)
            base[2] = rng.uniform(-1.0, 1.0) * _MOST_TURN / STEP * (rng.random() < 0.5)
        spin = rng.uniform(-1.0, 1.0) * _MOST_TURN * (rng.random() < 0.35)
    return _Leg(np.append(tool * STEP, spin), _drivable(workspace, q, base) * STEP)


def _drivable(workspace: Workspace, q: Array, move: Array) -> Array:
    """A move of the base, or the part of it that a differential one can make."""
    ahead = np.array([np.cos(q[2]), np.sin(q[2]), 0.0])
    return ahead * (move @ ahead) if workspace.model.differential else move


def _extended(workspace: Workspace, ends: tuple[EndCheckers, ...], path: _Path, leg: _Leg, out: Exit) -> _Path:
    """The path with as much of a leg as both the approach and the retreat can do."""
    left = max(out.distance - path.moved[-1] @ out.way, 0.0)
    steps = np.arange(1, int(left / STEP) + _BEYOND)[:, None]
    bases = on_the_floor(workspace, path.rows[0][-1, BASE] + steps * leg.base)
    moved, added = path.moved[-1] + steps * leg.tool[:3], []
    for end, rows in zip(ends, path.rows, strict=True):
        added.append(_followed(workspace, end.close, rows[-1], steps[: len(bases)] * leg.tool, bases))
        bases = bases[: len(added[-1])]
    longer = tuple(np.vstack([rows, more[: len(bases)]]) for rows, more in zip(path.rows, added, strict=True))
    return _Path(longer, np.vstack([path.moved, moved[: len(bases)]]), path.legs + 1)


def _followed(workspace: Workspace, check: Checker, start: Array, moved: Array, bases: Array) -> Array:
    poses = np.tile(workspace.model.tool(start), (len(moved), 1, 1))
    cos, sin, (x, y) = np.cos(moved[:, 3:]), np.sin(moved[:, 3:]), poses[:, :2, :3].transpose(1, 0, 2).copy()
    poses[:, 0, :3], poses[:, 1, :3] = cos * x - sin * y, sin * x + cos * y
    poses[:, :3, 3] += moved[:, :3]
    rows = track(check.chain, start, poses, np.ascontiguousarray(bases))
    return rows[: check.count(rows)]


def _has_room(end: EndCheckers, rows: Array) -> bool:
    return end.outer.passes(rows[-1:]) and end.folded.passes(end.carry.at(Stance(rows[-1, :4]))[None])
