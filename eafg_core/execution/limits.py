"""Checking a command against the robot's joint, velocity and base limits before it is executed."""

import numpy as np

from eafg_core.errors import InputError, unknown
from eafg_core.world.plans import Drive, Follow
from eafg_core.world.robot import RobotDescription

_PLAY = 0.02
"""Metres or radians. A measured position, from which a plan starts, may lie a little beyond a limit."""
_HASTE = 1.05


def check_limits(robot: RobotDescription, command: Follow | Drive) -> None:
    """Raise an `InputError` for a motion that the robot cannot make, or not so fast."""
    base = command.path if isinstance(command, Drive) else command.trajectory.base
    if base is not None and not robot.can_drive(base):
        raise InputError("the plan moves a differential base sideways")
    if isinstance(command, Drive):
        return
    trajectory = command.trajectory
    seconds = _HASTE * np.diff(trajectory.times) + 1e-6
    for name, column in zip(trajectory.joints, trajectory.positions.T, strict=True):
        if name not in robot.driven:
            raise unknown("joint", name, robot.driven)
        joint = robot.joints[name]
        if not joint.lower - _PLAY <= column.min() <= column.max() <= joint.upper + _PLAY:
            raise InputError(f"the plan takes {name} beyond its limits, {joint.lower:g} to {joint.upper:g}")
        if not (np.abs(np.diff(column)) <= joint.velocity * seconds).all():
            raise InputError(f"the plan moves {name} faster than its limit, {joint.velocity:g} a second")
    # The planner holds x and y to the base's speed each by itself.
    limits = np.array([robot.spec.base.speed, robot.spec.base.speed, robot.spec.base.turn_rate])
    if base is not None and not (np.abs(np.diff(base, axis=0)) <= limits * seconds[:, None]).all():
        raise InputError("the plan moves the base faster than its limits")
