"""Time parameterization of a plan's raw steps into the commands that a robot executes."""

from collections.abc import Iterable, Iterator

import numpy as np

from eafg_core.world.literals import Literal
from eafg_core.world.plans import Drive, Follow, Step, Trajectory
from eafg_core.world.transforms import Array
from eafg_tamp.geometry.kinematics import ARM, BASE, FINGERS, HEAD, TORSO, tool_path
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.geometry.time_parameterization import timed_corners, timed_curve
from eafg_tamp.manipulation.values import Motion, RawStep

_STILL = 1e-6


def steps_of(model: RobotModel, start: Array, actions: Iterable[tuple[Literal, Iterable[RawStep]]]) -> Iterator[Step]:
    """The timed steps. Continuous joints are unwrapped from motion to motion, and null motions are dropped."""
    q = start
    for action, steps in actions:
        for step in steps:
            if not isinstance(motion := step.command, Motion):
                yield Step(action, motion, step.effect)
            elif np.ptp(motion.rows[:, :FINGERS], axis=0).max() > _STILL:
                rows = motion.rows + (model.near(motion.rows[0], q) - motion.rows[0])
                yield Step(action, _command(model, motion, rows), step.effect)
                q = rows[-1]


def _command(model: RobotModel, motion: Motion, rows: Array) -> Follow | Drive:
    moving, index = np.ptp(rows, axis=0) > _STILL, np.arange(rows.shape[1])
    groups = [np.atleast_1d(index[group]) for group in (TORSO, ARM, HEAD)]
    columns = [column for group in groups if moving[group].any() for column in group.tolist()]
    if not columns and not motion.constrained:
        return Drive(rows[:, BASE].copy())
    columns = columns or index[ARM].tolist()
    acceleration = model.description.spec.arm.acceleration
    if motion.constrained:
        # The way that the tool has come is timed as one more joint, whose speed limit is the motion's pace.
        travel = np.linalg.norm(np.diff(tool_path(model.chain, np.ascontiguousarray(rows)), axis=0), axis=1)
        path = np.column_stack([rows[:, :FINGERS], np.concatenate([[0.0], np.cumsum(travel)])])
        times = timed_curve(path, np.append(model.speeds, motion.pace), acceleration)
    else:
        rows, times = timed_corners(rows[:, :FINGERS], model.speeds, acceleration)
    joints = tuple(name for name, column in model.columns.items() if column in columns)
    base = rows[:, BASE].copy() if moving[BASE].any() else None
    return Follow(Trajectory(joints, rows[:, columns].copy(), times, base), motion.constrained)
