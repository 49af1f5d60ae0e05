"""A pot of which only the foot was seen may have a lid, which neither the belief nor the unseen cells show."""

import numpy as np

from eafg_core.world.state import SPILLING, cover_of
from eafg_core.world.transforms import Array, apply, invert, tilt_of
from eafg_tamp.manipulation.workspace import Workspace

_OVER_THE_RIM = 0.04
"""Metres. Where this much was seen to be free, a lid's edge would have shown."""
_WIDEST_LID = 1.5
"""Times the radius of the opening."""


def unseen_rim(workspace: Workspace, name: str) -> Array:
    """Points of the world just over a container that a lid fits, if none of them has been seen. Else no points."""
    nothing, pose, cavity = np.zeros((0, 3)), workspace.poses.get(name), workspace.kind(name).cavity
    if cavity is None or pose is None or not pose.region or tilt_of(pose.matrix) > SPILLING:
        return nothing
    lids = (kind for kind in workspace.map.kinds.values() if "lid" in kind.traits)
    if not any(cavity.radius < lid.radius < _WIDEST_LID * cavity.radius for lid in lids):
        return nothing
    grids = workspace.request.coverage.grids
    if cover_of(workspace.map, workspace.world, name) or (name in grids and grids[name].free.any()):
        return nothing
    grid = grids[pose.region]
    centres = grid.centres(workspace.regions[pose.region])
    x, y, z = apply(invert(pose.matrix), centres.reshape(-1, 3)).T
    over = (np.hypot(x, y) <= workspace.kind(name).radius) & (z > cavity.rim) & (z <= cavity.rim + _OVER_THE_RIM)
    return nothing if grid.free.ravel()[over].any() else centres.reshape(-1, 3)[over]
