"""Intersection of parallel rays with a convex solid."""

from typing import NamedTuple

import numpy as np

from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Array, Transform


class Chords(NamedTuple):
    """Where each line enters and leaves a solid, in metres along it: at plus and minus infinity if it misses."""

    enters: Array
    leaves: Array
    entry_cosines: Array
    """Of the angle between the line and the normal of the face that it enters by."""
    exit_cosines: Array


def chords(solid: Solid, pose: Transform, origins: Array, direction: Array) -> Chords:
    """`pose` is that of the solid's owner, in the frame of the lines."""
    normals = solid.planes[:, :3] @ pose[:3, :3].T
    beyond = (origins - pose[:3, 3]) @ normals.T + solid.planes[:, 3]
    rates = normals @ direction
    parallel = np.abs(rates) < 1e-9
    distances = -beyond / np.where(parallel, 1.0, rates)
    entries = np.where(~parallel & (rates < 0), distances, -np.inf)
    exits = np.where(~parallel & (rates > 0), distances, np.inf)
    enters, leaves = entries.max(axis=1), exits.min(axis=1)
    met = (enters < leaves) & (beyond[:, parallel] <= 0).all(axis=1)
    cosines = -rates[entries.argmax(axis=1)], rates[exits.argmin(axis=1)]
    return Chords(np.where(met, enters, np.inf), np.where(met, leaves, -np.inf), *cosines)


def crossing(solid: Solid, pose: Transform, origins: Array, direction: Array) -> tuple[float, float] | None:
    """How far along `direction` the first of the lines enters the solid and the last leaves it, if any meets it."""
    enters, leaves, _, _ = chords(solid, pose, origins, direction)
    return (float(enters.min()), float(leaves.max())) if enters.min() < np.inf else None
