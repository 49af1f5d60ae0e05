"""The grasps of an instance that are left once it has slipped. Its shape is wrong where it did."""

import math
from collections.abc import Sequence

import numpy as np

from eafg_core.causes import Cause
from eafg_core.world.literals import literal
from eafg_core.world.plans import Setback
from eafg_core.world.transforms import invert
from eafg_tamp.manipulation.values import Grasp
from eafg_tamp.manipulation.workspace import Workspace

_BESIDE, _ABOVE, _ALIKE = 0.018, 0.025, math.cos(math.radians(20))
"""Grasps are the same that are within these metres of each other, and close the same way."""
_MOST_SLIPS = 4
"""After so many the shape is wrong all over, and each further try may knock the thing about."""


def slips_of(workspace: Workspace, name: str) -> list[Setback]:
    """The times that an instance has slipped out of the hand."""
    slip = Setback(literal("pick", name), Cause.SLIPPED)
    return [each for each in workspace.request.setbacks if each == slip] if workspace.kind(name).is_measured else []


def untried(workspace: Workspace, name: str, grasps: Sequence[Grasp]) -> tuple[Grasp, ...]:
    """Those that have not slipped. With none, those that have done so once, as any grasp may."""
    slipped = [slip.hold for slip in slips_of(workspace, name) if slip.hold]
    if len(slips_of(workspace, name)) >= _MOST_SLIPS:
        return ()
    if not slipped or not grasps or name not in workspace.poses:
        return tuple(grasps)
    tools, counts = np.array([invert(grasp.matrix) for grasp in grasps]), np.zeros(len(grasps), np.intp)
    for tool in (invert(hold.grasp) for hold in slipped):
        off = tools[:, :3, 3] - tool[:3, 3]
        near = (np.hypot(off[:, 0], off[:, 1]) <= _BESIDE) & (np.abs(off[:, 2]) <= _ABOVE)
        counts += near & (np.abs(tools[:, :3, 1] @ tool[:3, 1]) >= _ALIKE)
    return tuple(grasp for grasp, count in zip(grasps, counts, strict=True) if count <= min(counts.min(), 1))
