"""How far a door or a drawer moves before it meets the furniture, whatever the robot does."""

from functools import lru_cache

import numpy as np

from eafg_core.world.map import Joint, Map
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.hulls import Hulls, alone
from eafg_tamp.geometry.model import STRICT, rigid
from eafg_tamp.manipulation.cartesian import CLOSE, STEP
from eafg_tamp.manipulation.workspace import hulls_of

_SHORT_OF = 0.04
"""Metres that a door's edge stays from what it would hit."""
_TOUCHING = 1e-4
"""A door's hinged edge all but touches a deeper unit beside it. No error of the robot's brings it any nearer."""


@lru_cache(maxsize=512)
def free_travel(world_map: Map, joint: Joint) -> float:
    """The position at which a joint ends or nears other furniture, with all other joints shut."""
    lever = 1.0 if joint.slides else float(np.linalg.norm(hulls_of(joint).points[:, :2], axis=1).max())
    positions = np.linspace(0.0, joint.travel, 2 + int(joint.travel * lever / STEP))[1:]
    path = np.array([joint.pose(position) for position in positions])
    fixtures = [hulls_of(fixture) for name, fixture in world_map.fixtures.items() if name != joint.fixture]
    fronts = [_shut(other) for other in world_map.joints.values() if other is not joint]
    free = min(
        free_poses(rigid(hulls_of(joint), margin), alone(Hulls.join(parts)), path, STRICT)
        for parts, margin in ((fixtures, _TOUCHING), (fronts, CLOSE.load))
    )
    return joint.travel if free == len(path) else max(float(positions[free]) - _SHORT_OF / lever, 0.0)


@lru_cache(maxsize=1024)
def _shut(joint: Joint) -> Hulls:
    return hulls_of(joint).at(joint.frame)
