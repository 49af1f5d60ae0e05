"""Base placement for a stroke: a stance at each end and the base's way between them, sampled together.

In a narrow aisle few stances have room both before and after the stroke. The lattice picks those out before any IK.
"""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from eafg_core.world.transforms import Array
from eafg_tamp.geometry.lattice import Lattice
from eafg_tamp.manipulation.base_placement import seconds_to, torso_levels
from eafg_tamp.manipulation.cartesian import Primitive
from eafg_tamp.manipulation.handles import WAYS, Following
from eafg_tamp.manipulation.workspace import Workspace

_STARTS, _MOST_STARTS, _MANNERS = 3000, 200, 12
"""How many starts are sampled, how many of those with room are kept, and how many ways from each are sampled."""
_REACH = (0.35, 0.98)
"""From the shoulder to the tool, as shares of the arm's reach."""
_MOST_ASIDE = 1.9
"""Radians by which the arm may point away from the base's heading."""
_MOST_BENT = 2.0
"""Radians by which the hand may point away from the way that the arm does."""


def between(workspace: Workspace, primitive: Primitive, before: Lattice, after: Lattice) -> Primitive:
    """A stroke whose base starts at a pose of `before` and ends at one of `after`."""
    following, fitting = primitive.follow, dict[bytes, Array]()
    assert isinstance(following, Following)
    first, last = following.tools[0], following.tools[-1]

    def stances(rng: Generator, most: int) -> Array:
        starts = _about(workspace, first, rng)
        starts = starts[before.holds(starts)]
        starts = starts[_in_reach(workspace, starts, first)][:_MOST_STARTS]
        pairs, manners = np.repeat(starts, _MANNERS, axis=0), following.manners(rng, len(starts) * _MANNERS)
        ends = np.column_stack([following.ways(pairs, manners, slice(-1, None))[:, 0], pairs[:, 3]])
        good = (after.holds(ends) & _in_reach(workspace, ends, last)).reshape(-1, _MANNERS)
        chosen = np.flatnonzero(good.any(axis=1))[:most]
        for index in chosen:
            fitting[starts[index, :3].tobytes()] = manners[index * _MANNERS + np.flatnonzero(good[index])[:WAYS]]
        starts = starts[chosen]
        return starts[np.argsort(seconds_to(workspace, starts) + rng.uniform(0.0, 2.0, len(starts)))]

    def follow(base: Array, rng: Generator) -> Array:
        manners = fitting.get(base.tobytes())
        return following(base, rng) if manners is None else following.ways(base[None], manners)

    return replace(primitive, stances=stances, follow=follow, may_end_at=lambda end: bool(after.holds(end.values)))


def _about(workspace: Workspace, tool: Array, rng: Generator) -> Array:
    """Stances with the shoulder behind a tool's pose. The more level the hand, the more directly behind."""
    (x, y, _), ahead = workspace.model.shoulder, tool[:3, 0]
    bearing = math.atan2(ahead[1], ahead[0]) + _spread(tool) * rng.uniform(-1.0, 1.0, _STARTS)
    heading = bearing + rng.triangular(-_MOST_ASIDE, 0.0, _MOST_ASIDE, _STARTS)
    distance = rng.uniform(0.25, _REACH[1], _STARTS) * workspace.model.description.spec.arm.reach
    cos, sin = np.cos(heading), np.sin(heading)
    return np.column_stack(
        [
            tool[0, 3] - distance * np.cos(bearing) - cos * x + sin * y,
            tool[1, 3] - distance * np.sin(bearing) - sin * x - cos * y,
            heading,
            torso_levels(workspace, rng, _STARTS),
        ]
    )


def _in_reach(workspace: Workspace, stances: Array, tool: Array) -> NDArray[np.bool_]:
    """For each stance, whether the arm may well get to a tool's pose."""
    (x, y, z), cos, sin = workspace.model.shoulder, np.cos(stances[:, 2]), np.sin(stances[:, 2])
    dx, dy = tool[0, 3] - stances[:, 0] - cos * x + sin * y, tool[1, 3] - stances[:, 1] - sin * x - cos * y
    share = np.sqrt(dx**2 + dy**2 + (tool[2, 3] - z - stances[:, 3]) ** 2) / workspace.model.description.spec.arm.reach
    bearing = np.arctan2(dy, dx)
    facing = np.cos(bearing - stances[:, 2]) > math.cos(_MOST_ASIDE)
    behind = np.cos(bearing - math.atan2(tool[1, 0], tool[0, 0])) > math.cos(_spread(tool))
    return np.asarray((share > _REACH[0]) & (share < _REACH[1]) & facing & behind)


def _spread(tool: Array) -> float:
    return math.pi - (math.pi - _MOST_BENT) * math.hypot(tool[0, 0], tool[1, 0]) ** 2
