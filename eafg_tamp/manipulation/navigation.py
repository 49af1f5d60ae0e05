"""Routes long drives over the open floor when the robot has Nav2, since Nav2 may be used only there."""

import math
from collections.abc import Callable

import numpy as np

from eafg_core.execution.free_space import LEAST_CROSSING, open_floor
from eafg_core.world.transforms import Array
from eafg_tamp.geometry.kinematics import BASE
from eafg_tamp.manipulation.workspace import Workspace

_FARTHEST = 1.5
"""The longest way out to the open floor, or back in, in metres."""


def by_open_floor(workspace: Workspace, ends: Array, find: Callable[[Array], Array | None]) -> Array | None:
    """A path between two configurations, of legs that `find` gives, or None if it is better to go directly."""
    navigation, (start, goal) = workspace.model.description.spec.interfaces.navigation, ends
    if navigation is None:
        return None
    route = open_floor(workspace.map, navigation.radius, navigation.tolerance).route(start[BASE], goal[BASE])
    if route is None or max(math.dist(route[0], start[:2]), math.dist(route[-1], goal[:2])) > _FARTHEST:
        return None
    along = np.concatenate([[0.0], np.cumsum(np.linalg.norm(np.diff(route, axis=0), axis=1))])
    if along[-1] < LEAST_CROSSING:
        return None
    stops = start + along[:, None] / along[-1] * (goal - start)
    stops[:, :2] = route
    path = start[None]
    for stop in (*stops, goal):
        if not np.allclose(stop := workspace.model.near(stop, path[-1]), path[-1], rtol=0.0, atol=1e-9):
            if (leg := find(np.array([path[-1], stop]))) is None:
                return None
            path = np.vstack([path, leg[1:]])
    return path
