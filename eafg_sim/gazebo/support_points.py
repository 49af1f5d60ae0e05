"""Point contacts (small spheres) on which an object stands, and on which a container bears its lid.

Flat faces that lie on each other make dozens of contacts, which the engine must solve at every step, and a rounded
underside would roll out of the pose that the scene gives it.
"""

from dataclasses import replace

import numpy as np

from eafg_core.world.kinds import Kind
from eafg_core.world.resting import resting_on
from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Array, Transform, apply, invert, shift

HEIGHT = 0.0003
"""Metres by which an object's feet raise it."""
_DIAMETER = 0.004
_SOLE = 0.003
"""How far up an underside counts as flat."""
_LEAST_STANCE = 0.012
_RIM_DIP = 0.001
_DIAGONALS = np.array([[1, 1], [-1, 1], [-1, -1], [1, -1]]) / np.sqrt(2)
_BEARINGS = np.array([(np.cos(angle), np.sin(angle)) for angle in np.radians(np.arange(360))])


def with_feet(kind: Kind, centre_of_mass: Array, pose: Transform) -> list[Solid]:
    """An object's collision solids, with point contacts under it, and under the side that is down at `pose`."""
    feet = _feet(kind, centre_of_mass)
    if not (rest := resting_on(kind, pose[2, :3])).is_upright:
        feet += [foot.at(invert(rest.offset)) for foot in _feet(rest.kind, apply(rest.offset, centre_of_mass))]
    if kind.cavity is None:
        return [*kind.body, *feet]
    rim = kind.cavity.rim
    wall = [solid for solid in kind.body if solid.shape == "box" and solid.size[2] == rim]
    if len(wall) < len(_DIAGONALS):
        # A mesh's rim is uneven, so it bears a lid on a few points as it is.
        return [*kind.body, *feet]
    studs = [_ball(s.pose[0, 3], s.pose[1, 3], rim - _DIAMETER / 2 - HEIGHT) for s in wall[:: len(wall) // 4]]
    dipped = [replace(s, size=(*s.size[:2], rim - _RIM_DIP), pose=shift(z=-_RIM_DIP / 2) @ s.pose) for s in wall]
    return [*(solid for solid in kind.body if solid not in wall), *dipped, *feet, *studs]


def _feet(kind: Kind, centre_of_mass: Array) -> list[Solid]:
    sole = kind.vertices[kind.vertices[:, 2] <= _SOLE, :2]
    stance = centre_of_mass[:2] + _LEAST_STANCE * _DIAGONALS
    spots = np.vstack([sole, stance])
    feet = spots[(spots @ _DIAGONALS.T).argmax(axis=0)]
    # A long, narrow sole that lies askew is outermost at its two ends alone.
    if ((feet - centre_of_mass[:2]) @ _BEARINGS.T).max(axis=0).min() < _LEAST_STANCE / 2:
        feet = np.vstack([np.unique(feet, axis=0), stance])
    return [_ball(x, y, _DIAMETER / 2 - HEIGHT) for x, y in feet]


def _ball(x: float, y: float, z: float) -> Solid:
    return Solid("ellipsoid", (_DIAMETER, _DIAMETER, _DIAMETER), shift(x, y, z))
