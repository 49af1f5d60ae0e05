"""The robot's states along an executed plan, for viewers."""

import math

import numpy as np

from eafg_core.ports import Execution
from eafg_core.world.plans import Command, Drive, Follow, Grip, Plan
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array

PERIOD = 0.2
"""Seconds between samples."""


def row_of(robot: RobotDescription, state: RobotState) -> Array:
    """The base's x, y and heading, the driven joints, and the gripper's width."""
    return np.array([*state.base, *(state.joints.get(name, 0.0) for name in robot.driven), state.width])


def sampled(robot: RobotDescription, before: Array, plan: Plan, execution: Execution) -> tuple[Array, Array]:
    """Times from the start, and rows: as commanded in the steps that succeeded, and as measured at the end."""
    times, rows = [np.zeros(1)], [before[None]]
    for step in plan.steps[: execution.done]:
        when, where = _waypoints(robot, rows[-1][-1], step.command)
        times.append(times[-1][-1] + when)
        rows.append(where)
    known, waypoints = np.concatenate(times), np.vstack(rows)
    ticks = np.arange(1, math.ceil(known[-1] / PERIOD)) * PERIOD
    between = np.column_stack([np.interp(ticks, known, column) for column in waypoints.T])
    end = max(known[-1], execution.seconds)
    return np.append(ticks, end), np.vstack([between, row_of(robot, execution.state)])


def _waypoints(robot: RobotDescription, now: Array, command: Command) -> tuple[Array, Array]:
    if isinstance(command, Grip):
        width = command.width if command.expected is None else command.expected
        return np.array([abs(width - now[-1]) / robot.spec.gripper.speed]), np.append(now[:-1], width)[None]
    if isinstance(command, Drive):
        return robot.drive_times(command.path), np.hstack([command.path, np.tile(now[3:], (len(command.path), 1))])
    if not isinstance(command, Follow):
        return np.zeros(1), now[None]
    trajectory = command.trajectory
    rows = np.tile(now, (len(trajectory.times), 1))
    rows[:, [3 + robot.driven.index(name) for name in trajectory.joints]] = trajectory.positions
    if trajectory.base is not None:
        rows[:, :3] = trajectory.base
    return trajectory.times, rows
