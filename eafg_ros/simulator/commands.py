"""Reading the commands that a robot's drivers take."""

import math
from typing import Any

import numpy as np

from eafg_core.errors import InputError
from eafg_core.world.plans import Trajectory
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_ros.convert.basics import decode_seconds
from eafg_ros.graph.standard import BASE_JOINTS


def unknown_joints(message: Any, robot: RobotDescription) -> list[str]:
    return [name for name in message.joint_names if name not in (*BASE_JOINTS, *robot.driven)]


def trajectory_of(message: Any, state: RobotState) -> Trajectory:
    """A `JointTrajectory` as straight lines from where the robot stands. Joints that it leaves out stay."""
    names = list(message.joint_names)
    if not names or len(set(names)) < len(names) or not message.points:
        raise InputError("a trajectory needs joints, each named once, and at least one point")
    if any(len(point.positions) != len(names) for point in message.points):
        raise InputError("each point needs a position for each joint")
    rows = np.array([point.positions for point in message.points])
    times = np.array([decode_seconds(point.time_from_start) for point in message.points])
    if not np.isfinite(rows).all() or times[0] < 0 or times[-1] <= 0 < len(times) - 1 or (np.diff(times) <= 0).any():
        raise InputError("positions must be finite, and times must rise from zero or later")
    now = dict(zip(BASE_JOINTS, state.base, strict=True)) | dict(state.joints)
    if times[0] > 0 or len(times) == 1:
        rows, times = np.vstack([[now[name] for name in names], rows]), np.concatenate([[0.0], times])
    columns = dict(zip(names, rows.T, strict=True))
    base = np.column_stack([columns.get(name, np.full(len(rows), now[name])) for name in BASE_JOINTS])
    joints = tuple(name for name in names if name not in BASE_JOINTS)
    positions = rows[:, [names.index(name) for name in joints]]
    return Trajectory(joints, positions, times, base if len(joints) < len(names) else None)


def step_of(twist: Any, seconds: float, state: RobotState, robot: RobotDescription) -> Trajectory:
    """Where a velocity, in the base's own frame and held to its limits, takes the base."""
    limits, forward, left = robot.spec.base, twist.linear.x, twist.linear.y
    scale = seconds * min(1.0, limits.speed / max(math.hypot(forward, left), 1e-9))
    turn = seconds * max(-limits.turn_rate, min(limits.turn_rate, twist.angular.z))
    cos, sin = math.cos(state.base[2] + turn / 2), math.sin(state.base[2] + turn / 2)
    move = scale * (cos * forward - sin * left), scale * (sin * forward + cos * left), turn
    return Trajectory((), np.empty((2, 0)), np.array([0.0, seconds]), np.array([state.base, np.add(state.base, move)]))
