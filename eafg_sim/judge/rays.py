"""Intersection of parallel rays with a convex solid."""

import numpy as np

from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Array, Transform


def crossing(solid: Solid, pose: Transform, origins: Array, direction: Array) -> tuple[float, float] | None:
    """How far along `direction` the first of the lines enters the solid and the last leaves it, if any meets it.

    `pose` is that of the solid's owner, in the frame of the lines.
    """
    normals = solid.planes[:, :3] @ pose[:3, :3].T
    beyond = (origins - pose[:3, 3]) @ normals.T + solid.planes[:, 3]
    rates = normals @ direction
    parallel = np.abs(rates) < 1e-9
    distances = -beyond / np.where(parallel, 1.0, rates)
    enters = distances[:, ~parallel & (rates < 0)].max(axis=1)
    leaves = distances[:, ~parallel & (rates > 0)].min(axis=1)
    met = (enters < leaves) & (beyond[:, parallel] <= 0).all(axis=1)
    return (float(enters[met].min()), float(leaves[met].max())) if met.any() else None
