"""Where the base can drive with its arm folded: among the furniture alone, and past one open door."""

import math
from functools import lru_cache
from itertools import product

import numpy as np

from eafg_core.world.map import Joint, Map
from eafg_core.world.transforms import Array, apply
from eafg_tamp.geometry.hulls import Hulls, alone
from eafg_tamp.geometry.lattice import Lattice
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.manipulation.cartesian import FREE
from eafg_tamp.manipulation.handles import door_frame
from eafg_tamp.manipulation.workspace import Workspace, hulls_of


class _Rooms:
    """The connected parts of a map's floor with every door shut, each found when the robot is first in it."""

    def __init__(self, model: RobotModel, world_map: Map, floor: Array) -> None:
        fronts = [hulls_of(joint).at(joint.frame) for joint in world_map.joints.values()]
        furniture = alone(Hulls.join([*map(hulls_of, world_map.fixtures.values()), *fronts]))
        self._all = Lattice.empty(model.chain, model.body(FREE), model.rest, floor).among(furniture)
        self._known: list[Lattice] = []

    def around(self, pose: Array) -> Lattice:
        if known := next((room for room in self._known if room.is_near(pose)), None):
            return known
        if not self._all.is_near(pose):
            return self._all
        self._known.append(self._all.connected_to(pose))
        return self._known[-1]


@lru_cache(maxsize=4)
def _rooms(model: RobotModel, world_map: Map, floor: tuple[float, ...]) -> _Rooms:
    return _Rooms(model, world_map, np.reshape(floor, (2, 2)))


def room_of(workspace: Workspace) -> Lattice:
    """The poses that the robot could drive to from where it is, if every door were shut."""
    return _rooms(workspace.model, workspace.map, tuple(workspace.floor.flat)).around(workspace.q)


@lru_cache(maxsize=16)
def beside(room: Lattice, joint: Joint, position: float) -> Lattice:
    """What a door or a drawer at a position leaves of a room."""
    return room.among(alone(hulls_of(joint).at(joint.pose(position)))) if position else room


def within_reach(workspace: Workspace, joint: Joint, position: float) -> Lattice:
    """The poses that the robot can drive to from where it is, with a joint at a position."""
    left = beside(room_of(workspace), joint, position)
    return left.connected_to(workspace.q) if position and left.is_near(workspace.q) else left


def before_the_opening(room: Lattice, joint: Joint, position: float) -> Lattice:
    """The poses from which the robot gets before what a side door closes, on the door's inner side."""
    shut, leaf = door_frame(joint, 0.0), door_frame(joint, position)
    across = np.arange(0.2, math.hypot(*joint.handle.pose[:2, 3]) + 0.65, 0.05)
    spots = apply(shut, np.array([(x, -y, 0.0) for x, y in product(across, np.arange(0.4, 1.25, 0.05))]))
    return beside(room, joint, position).connected_to_points(spots[(spots - leaf[:3, 3]) @ leaf[:3, 1] > 0.1])
