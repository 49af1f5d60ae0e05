"""Where on the floor a scene's objects may lie. All is in the world frame, in metres."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from eafg_core.world.kinds import Kind
from eafg_core.world.map import Map
from eafg_core.world.transforms import Array, apply, upright
from eafg_sim.scenes.scene_spec import ObjectSpec, StartSpec
from eafg_sim.scenes.spots import Spot

_FROM_START = 0.9
_FROM_FURNITURE = 0.05
_TRIES = 200


def floor_spots(
    world_map: Map, start: StartSpec | None, kind: Kind, spec: ObjectSpec, rng: np.random.Generator
) -> Iterator[Spot]:
    """The spot that `at` gives, or drawn ones that are away from the start, the furniture and the doors' swing."""
    low, high = np.reshape(world_map.bounds, (2, 2))
    middle = (low[0] + high[0]) / 2
    left, right = {"left": (low[0], middle), "right": (middle, high[0]), None: (low[0], high[0])}[spec.side]
    for _ in range(1 if spec.at else _TRIES):
        x, y = spec.at or rng.uniform((left, low[1]), (right, high[1]))
        yaw = math.radians(spec.yaw) if spec.yaw is not None else 0.0 if spec.at else rng.uniform(0, math.tau)
        spot = Spot(kind, upright(x, y, -float(kind.vertices[:, 2].min()), yaw))
        on_the_floor = (spot.box[0] >= low).all() and (spot.box[1] <= high).all()
        if on_the_floor and (spec.at or _is_in_the_open(world_map, start, spot)):
            yield spot


def _is_in_the_open(world_map: Map, start: StartSpec | None, spot: Spot) -> bool:
    taken = _footprints(world_map)
    if start:
        area = np.sort(np.array([start.x, start.y]).T, axis=0)
        taken = np.concatenate([taken, [area + np.array([[-_FROM_START], [_FROM_START]])]])
    return not ((spot.box[0] < taken[:, 1]) & (taken[:, 0] < spot.box[1])).all(axis=1).any()


@lru_cache(maxsize=4)
def _footprints(world_map: Map) -> Array:
    """The 2D AABBs of the fixtures and of all that their joints sweep."""
    clouds = [np.vstack([solid.vertices for solid in fixture.solids]) for fixture in world_map.fixtures.values()]
    for joint in world_map.joints.values():
        corners = np.vstack([solid.vertices for solid in joint.solids])
        clouds.append(np.vstack([apply(joint.pose(position), corners) for position in np.linspace(0, joint.travel, 7)]))
    return np.array([(c.min(axis=0)[:2] - _FROM_FURNITURE, c.max(axis=0)[:2] + _FROM_FURNITURE) for c in clouds])
