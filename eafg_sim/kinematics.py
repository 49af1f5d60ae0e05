"""The robot's configuration as one vector, its links' poses, and paths cut finely enough that nothing tunnels."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from eafg_core.errors import DeviceError
from eafg_core.jit import compiled
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array

STEP = 0.018
"""The farthest that a point of the robot, or of its load, travels between two samples."""
_BEND = 0.25
"""Over so many radians a point's arc is as good as straight."""


_Chain: TypeAlias = tuple[NDArray[np.int64], Array, Array, NDArray[np.bool_], NDArray[np.int64], Array]


class Kinematics:
    """A configuration is x, y, heading, the driven joints, and the fingers' opening."""

    def __init__(self, robot: RobotDescription) -> None:
        self._robot = robot
        self._columns = {name: column for column, name in enumerate(robot.driven, start=3)}
        driven, base, gripper = [robot.joints[name] for name in robot.driven], robot.spec.base, robot.spec.gripper
        self._lower = np.array([-math.inf] * 3 + [joint.lower for joint in driven] + [0.0])
        self._upper = np.array([math.inf] * 3 + [joint.upper for joint in driven] + [gripper.width])
        self._speeds = np.array([base.speed] * 2 + [base.turn_rate] + [j.velocity for j in driven] + [gripper.speed])
        joints = list(robot.joints.values())
        links = [robot.root, *(joint.child for joint in joints)]
        self._tool = links.index(gripper.tool)
        corners = [[solid.vertices for solid in robot.solids.get(link, ())] or [np.zeros((1, 3))] for link in links]
        self._radii = np.array([np.linalg.norm(np.vstack(points), axis=1).max() for points in corners])
        # Every joint's position is an affine function of one column.
        zero, *units = (self._positions(row) for row in np.eye(len(self._lower) + 1, len(self._lower), k=-1))
        gains = np.array(units) - zero
        columns = np.abs(gains).argmax(axis=0)
        self._chain = (
            np.array([links.index(joint.parent) for joint in joints]),
            np.array([joint.origin for joint in joints]),
            np.array([joint.axis for joint in joints]),
            np.array([joint.type == "prismatic" for joint in joints]),
            columns,
            np.column_stack([gains[columns, np.arange(len(joints))], zero]),
        )

    def configuration(self, state: RobotState) -> Array:
        return np.array([*state.base, *(state.joints[name] for name in self._columns), state.width])

    def state(self, configuration: Array, stamp: float) -> RobotState:
        x, y, heading, *joints, width = configuration.tolist()
        return RobotState((x, y, heading), dict(zip(self._columns, joints, strict=True)), width, stamp)

    def columns(self, joints: tuple[str, ...]) -> list[int]:
        if unknown := [name for name in joints if name not in self._columns]:
            raise DeviceError(f"the robot cannot drive the joint {unknown[0]!r}")
        return [self._columns[name] for name in joints]

    def place(self, configuration: Array, poses: Array) -> None:
        """Write the links' poses into the first rows of `poses`."""
        _place(configuration, poses, self._chain)

    def samples(self, waypoints: Array, times: Array, load: float) -> tuple[Array, Array]:
        """The configurations after the first waypoint, within the limits, and the seconds that each takes.

        `load` is how far what is held reaches from the tool.
        """
        waypoints = np.vstack([waypoints[0], np.clip(waypoints[1:], self._lower, self._upper)])
        moves = np.abs(np.diff(waypoints, axis=0))
        moves[:, 0] = np.hypot(moves[:, 0], moves[:, 1])
        seconds = np.maximum(np.diff(times), (moves / self._speeds).max(axis=1))
        rows = np.column_stack([waypoints, np.concatenate([[0.0], np.cumsum(seconds)])])
        rows = _cut(rows, moves[:, 2:].max(axis=1) / _BEND)
        radii = self._radii.copy()
        radii[self._tool] = max(radii[self._tool], load)
        rows = _cut(rows, _travels(np.ascontiguousarray(rows[:, :-1]), radii, self._chain) / STEP)
        return np.ascontiguousarray(rows[1:, :-1]), np.diff(rows[:, -1])

    def _positions(self, configuration: Array) -> Array:
        positions = self._robot.positions(self.state(configuration, 0.0))
        return np.array([positions.get(name, 0.0) for name in self._robot.joints])


def _cut(rows: Array, pieces: Array) -> Array:
    """The rows, with the line between each two cut into at least so many pieces."""
    counts = np.maximum(np.ceil(pieces), 1).astype(np.int64)
    lines = np.repeat(np.arange(len(counts)), counts)
    left = (np.cumsum(counts)[lines] - np.arange(len(lines)) - 1) / counts[lines]
    return np.vstack([rows[0], rows[lines + 1] - left[:, None] * (rows[lines + 1] - rows[lines])])


@compiled
def _place(q: Array, poses: Array, chain: _Chain) -> None:
    parents, origins, axes, slides, columns, affine = chain
    poses[0, 0, 0] = poses[0, 1, 1] = math.cos(q[2])
    poses[0, 1, 0], poses[0, 0, 1] = math.sin(q[2]), -math.sin(q[2])
    poses[0, 0, 3], poses[0, 1, 3], poses[0, 2, 2] = q[0], q[1], 1.0
    for joint in range(len(parents)):
        position = affine[joint, 0] * q[columns[joint]] + affine[joint, 1]
        parent, child = parents[joint], joint + 1
        x, y, z = axes[joint, 0], axes[joint, 1], axes[joint, 2]
        cos, sin = (1.0, 0.0) if position == 0.0 or slides[joint] else (math.cos(position), math.sin(position))
        for row in range(3):
            u, v, w = poses[parent, row, 0], poses[parent, row, 1], poses[parent, row, 2]
            for k in range(4):
                poses[child, row, k] = u * origins[joint, 0, k] + v * origins[joint, 1, k] + w * origins[joint, 2, k]
            u, v, w = poses[child, row, 0], poses[child, row, 1], poses[child, row, 2]
            along = u * x + v * y + w * z
            poses[child, row, 0] = u * cos + (v * z - w * y) * sin + x * along * (1 - cos)
            poses[child, row, 1] = v * cos + (w * x - u * z) * sin + y * along * (1 - cos)
            poses[child, row, 2] = w * cos + (u * y - v * x) * sin + z * along * (1 - cos)
            poses[child, row, 3] += poses[parent, row, 3] + (along * position if slides[joint] else 0.0)


@compiled
def _travels(rows: Array, radii: Array, chain: _Chain) -> Array:
    """For each two rows, a bound on how far any point moves."""
    travels = np.zeros(len(rows))
    before, after = np.zeros((len(radii), 4, 4)), np.zeros((len(radii), 4, 4))
    for index in range(len(rows)):
        before, after = after, before
        _place(rows[index], after, chain)
        for link in range(len(radii)):
            shift = turn = 0.0
            for row in range(3):
                shift += (after[link, row, 3] - before[link, row, 3]) ** 2
                for k in range(3):
                    turn += (after[link, row, k] - before[link, row, k]) ** 2
            travels[index] = max(travels[index], math.sqrt(shift) + math.sqrt(turn / 2) * radii[link])
    return travels[1:]
