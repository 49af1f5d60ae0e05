"""Decoding and validating the commands that the simulated drivers receive."""

import math
from typing import Any

import numpy as np

from eafg_core.errors import InputError
from eafg_core.world.plans import Trajectory
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array
from eafg_ros.conversions.basics import decode_seconds


def positions_of(robot: RobotDescription, state: RobotState) -> dict[str, float]:
    """Of every joint, and of the base's if it is driven by them."""
    names = robot.spec.interfaces
    return ({} if names.wheels else dict(zip(names.base_joints, state.base, strict=True))) | robot.positions(state)


def trajectory_of(message: Any, robot: RobotDescription, state: RobotState) -> Trajectory:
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
    now, own = positions_of(robot, state), robot.spec.interfaces.base_joints
    if times[0] > 0 or len(times) == 1:
        rows, times = np.vstack([[now[name] for name in names], rows]), np.concatenate([[0.0], times])
    columns = dict(zip(names, rows.T, strict=True))
    base = np.column_stack(
        [columns.get(name, np.full(len(rows), at)) for name, at in zip(own, state.base, strict=True)]
    )
    joints = tuple(name for name in names if name in robot.driven)
    positions = rows[:, [names.index(name) for name in joints]]
    return Trajectory(joints, positions, times, base if columns.keys() & own else None)


def rolled(velocity: Array, times: Array, state: RobotState, robot: RobotDescription) -> Array:
    """Where a velocity, in the base's own frame and held to its limits, has taken the base at each time."""
    limits, (forward, left, turn) = robot.spec.base, velocity
    left = left if limits.type == "holonomic" else 0.0
    turns = times * np.clip(turn, -limits.turn_rate, limits.turn_rate)
    chords = times * np.sinc(turns / math.tau) * min(1.0, limits.speed / max(math.hypot(forward, left), 1e-9))
    cos, sin = np.cos(state.base[2] + turns / 2), np.sin(state.base[2] + turns / 2)
    moves = chords * (cos * forward - sin * left), chords * (sin * forward + cos * left), turns
    return np.column_stack(moves) + state.base
