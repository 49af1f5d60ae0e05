"""Where the base can drive with its arm folded: among the furniture alone, past open doors, and among all obstacles."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import product

import numpy as np
from numpy.typing import NDArray

from eafg_core.world.map import Joint, Map
from eafg_core.world.transforms import Array, apply
from eafg_tamp.geometry.hulls import Body, Hulls, Obstacles, alone
from eafg_tamp.geometry.kinematics import TORSO
from eafg_tamp.geometry.lattice import Lattice
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.manipulation.cartesian import FREE
from eafg_tamp.manipulation.handles import door_frame
from eafg_tamp.manipulation.workspace import Workspace, hulls_of


def room_of(workspace: Workspace) -> Lattice:
    """The poses that the robot could drive to from where it is, if every door were shut.

    It is every free pose if the robot is by no room, or by two. A nook that it can only just stand in is no room.
    """
    whole, rooms = _rooms(workspace.model, workspace.map, tuple(workspace.floor.flat))
    near = [room for room in rooms if room.is_near(workspace.q)]
    return near[0] if len(near) == 1 else whole


@lru_cache(maxsize=4)
def _rooms(model: RobotModel, world_map: Map, floor: tuple[float, ...]) -> tuple[Lattice, tuple[Lattice, ...]]:
    fronts = [hulls_of(joint).at(joint.frame) for joint in world_map.joints.values()]
    furniture = alone(Hulls.join([*map(hulls_of, world_map.fixtures.values()), *fronts]))
    whole = Lattice.empty(model.chain, model.body(FREE), model.rest, np.reshape(floor, (2, 2))).among(furniture)
    return whole, tuple(whole.rooms())


@lru_cache(maxsize=16)
def beside(room: Lattice, joint: Joint, position: float) -> Lattice:
    """What a door or a drawer at a position leaves of a room."""
    return room.among(alone(hulls_of(joint).at(joint.pose(position)))) if position else room


def reached(lattice: Lattice, pose: Array) -> Lattice:
    """The part that the robot can drive to from a pose. All of it, if the lattice has no room there."""
    return lattice.connected_to(pose) if lattice.is_near(pose) else lattice


def walled_off(workspace: Workspace, positions: Mapping[str, float]) -> Callable[[Array], NDArray[np.bool_]]:
    """Tests stances for having room but no way to them, with some doors at positions and the others shut."""
    left = room_of(workspace)
    for name, position in positions.items():
        left = beside(left, workspace.map.joints[name], position)
    part = left.connected_to(workspace.q)
    if part.is_empty:
        # The robot stands in the swing. It will be on one side or the other, but in no mere gap between the doors.
        part = left.connected_to_turning_room()
    others = left.without(part)
    return lambda stances: others.borders(stances) & ~part.borders(stances)


@dataclass(frozen=True)
class _Query:
    """The arguments of a lattice, which compare by their content."""

    model: RobotModel
    content: bytes
    arguments: tuple[Body, Array, Array, Obstacles] = field(compare=False)


def lattice_among(workspace: Workspace, body: Body, q: Array, obstacles: Obstacles) -> Lattice:
    """For the robot held as in `q`. A solver asks for many drives among the same obstacles, so a few are kept."""
    q = q.round(4)
    arrays = (body.points, body.margin, q[TORSO:], workspace.floor, obstacles.points, obstacles.padding)
    content = b"".join(array.tobytes() for array in arrays)
    return _answer(_Query(workspace.model, content, (body, q, workspace.floor, obstacles)))


@lru_cache(maxsize=16)
def _answer(query: _Query) -> Lattice:
    body, q, floor, obstacles = query.arguments
    return Lattice.empty(query.model.chain, body, q, floor).among(obstacles)


def before_the_opening(room: Lattice, joint: Joint, position: float) -> Lattice:
    """The poses from which the robot gets before what a side door closes, on the door's inner side."""
    shut, leaf = door_frame(joint, 0.0), door_frame(joint, position)
    across = np.arange(0.2, math.hypot(*joint.handle.pose[:2, 3]) + 0.65, 0.05)
    spots = apply(shut, np.array([(x, -y, 0.0) for x, y in product(across, np.arange(0.4, 1.25, 0.05))]))
    return beside(room, joint, position).connected_to_points(spots[(spots - leaf[:3, 3]) @ leaf[:3, 1] > 0.1])
