"""Running a plan's steps on a robot, and checking each by what the robot senses."""

import math
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import numpy as np

from eafg_core.causes import Cause
from eafg_core.errors import Cancelled, InputError, RunError
from eafg_core.evidence.phrases import length
from eafg_core.execution.setbacks import of_grip, of_motion
from eafg_core.perception.frame import Frame
from eafg_core.ports import Arm, Execution, Known, Robot
from eafg_core.world.plans import Capture, Drive, Follow, Grip, Plan, Setback, Step
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array, wrap

_METRES, _RADIANS = 0.01, 0.02
"""How far from its end a motion may stop."""
_START = 3.0
"""A motion may start this many times as far from its first waypoint."""
_EXACT, _NEARLY = 0.4, 10.0
"""In those tolerances, how near its end a base that takes velocities must be to go on, and to have come about there."""
_GRASP, _OPENING, _EMPTY = 0.015, 0.005, 0.002
"""Finger widths: the error allowed on an object and in the air, and the width of a hand that holds nothing."""


Fault = tuple[Cause, str]
"""Why a step failed, and what was measured."""


class StepExecutor:
    """Runs steps until one fails. `cancelled` is also polled from another thread while the robot moves."""

    def __init__(
        self,
        robot: Robot,
        description: RobotDescription,
        arm: Arm | None = None,
        cancelled: Callable[[], bool] = lambda: False,
    ) -> None:
        self._robot, self._description, self._arm, self._cancelled = robot, description, arm, cancelled
        self._grasped: float | None = None

    def execute(self, plan: Plan, known: Known | None = None) -> Execution:
        commands = [step.command for step in plan.steps if not isinstance(step.command, Capture)]
        if len(commands) < len(plan.steps):
            raise InputError("the executor takes no Capture: split the plan there, and call observe()")
        paths = [c.path if isinstance(c, Drive) else c.trajectory.base for c in commands if not isinstance(c, Grip)]
        if not all(path is None or self._description.can_drive(path) for path in paths):
            raise InputError("the plan moves a differential base sideways")
        seconds, state = 0.0, self._robot.state()
        with self._stoppable():
            for done, command in enumerate(commands):
                step = plan.steps[done]
                try:
                    self._check_cancelled()
                    state, spent, fault = (
                        self._grip(command, state) if isinstance(command, Grip) else self._move(step, state, known)
                    )
                    # A motion that was stopped on purpose is no setback.
                    self._check_cancelled()
                except RunError as error:
                    error.steps_done = done
                    raise
                seconds += spent
                if fault:
                    return Execution(done, state, Setback(step.action, *fault), seconds)
                known = known and known.after(step.effect)
        return Execution(len(commands), state, None, seconds)

    def observe(self) -> Frame:
        self._check_cancelled()
        return self._robot.capture()

    def _check_cancelled(self) -> None:
        if self._cancelled():
            self._robot.stop()
            raise Cancelled("the run was cancelled")

    @contextmanager
    def _stoppable(self) -> Iterator[None]:
        """Stop the robot as soon as the run is cancelled, or anything is raised."""
        over = threading.Event()

        def watch() -> None:
            while not over.wait(0.05):
                if self._cancelled():
                    self._robot.stop()

        watcher = threading.Thread(target=watch, daemon=True)
        watcher.start()
        try:
            yield
        except BaseException:
            self._robot.stop()
            raise
        finally:
            over.set()
            watcher.join()

    def _grip(self, grip: Grip, before: RobotState) -> tuple[RobotState, float, Fault | None]:
        self._robot.grip(grip.width)
        state = self._robot.state()
        seconds = abs(state.width - before.width) / self._description.spec.gripper.speed
        if grip.expected is None:
            self._grasped = None
            arrived = abs(state.width - grip.width) <= _OPENING
            return state, seconds, None if arrived else (Cause.STALLED, of_grip(grip, state, empty=False))
        self._grasped = state.width if _holds(state, grip.expected, grip.slack) else None
        if self._grasped is None:
            return state, seconds, (Cause.SLIPPED, of_grip(grip, state, empty=state.width <= _EMPTY))
        return state, seconds, None

    def _move(self, step: Step, before: RobotState, known: Known | None) -> tuple[RobotState, float, Fault | None]:
        command = step.command
        assert isinstance(command, Follow | Drive)
        if isinstance(command, Drive):
            names: Sequence[str] = ()
            positions, base = np.empty((len(command.path), 0)), command.path
            seconds = float(self._description.drive_times(base)[-1])
        else:
            trajectory = command.trajectory
            names, positions, seconds = trajectory.joints, trajectory.positions, float(trajectory.times[-1])
            base = np.array([before.base]) if trajectory.base is None else trajectory.base
        # A driver takes angles as they come, and would spin a whole turn to reach the same one.
        positions = positions + [self._turns(name, before, at) for name, at in zip(names, positions[0], strict=True)]
        base = base + np.array([0.0, 0.0, _whole_turns(before.base[2] - base[0, 2])])
        if _worst(errors := self._errors(before, names, positions[0], base[0])) > _START:
            return before, 0.0, (Cause.STALLED, of_motion(step, errors, begun=False))
        if isinstance(command, Drive):
            self._robot.drive(base)
        else:
            trajectory = replace(trajectory, positions=positions, base=None if trajectory.base is None else base)
            moving = {name for name, column in zip(names, positions.T, strict=True) if np.ptp(column) > 0}
            if self._arm is None or not (command.constrained or moving & {*self._description.spec.arm.joints}):
                self._robot.follow(trajectory)
            elif fault := self._arm.move(replace(step, command=replace(command, trajectory=trajectory)), known):
                return self._robot.state(), 0.0, (fault, "")
        state = self._robot.state()
        if self._grasped is not None and not _holds(state, self._grasped):
            self._grasped = None
            return state, seconds, (Cause.SLIPPED, "what the hand held slipped out")
        error = _worst(errors := self._errors(state, names, positions[-1], base[-1]))
        if isinstance(command, Drive) and self._description.spec.interfaces.wheels and _EXACT < error <= _NEARLY:
            return state, seconds, (Cause.DISPLACED, "")
        return state, seconds, None if error <= 1.0 else (Cause.STALLED, of_motion(step, errors, begun=True))

    def _turns(self, name: str, state: RobotState, position: float) -> float:
        """The whole turns by which a continuous joint stands beyond a position."""
        endless = self._description.joints[name].type == "continuous"
        return _whole_turns(state.joints[name] - position) if endless else 0.0

    def _errors(
        self, state: RobotState, names: Sequence[str], positions: Array, base: Array
    ) -> dict[str, tuple[float, str]]:
        """How far each part of the robot is from a waypoint, in tolerances and in words."""
        errors = {
            "the base": _off(math.dist(state.base[:2], base[:2]), slides=True),
            "the base's heading": _off(wrap(state.base[2] - base[2]), slides=False),
        }
        for name, position in zip(names, positions, strict=True):
            kind, error = self._description.joints[name].type, state.joints[name] - position
            errors[name] = _off(wrap(error) if kind == "continuous" else error, slides=kind == "prismatic")
        return errors


def _off(error: float, *, slides: bool) -> tuple[float, str]:
    if not math.isfinite(error := abs(error)):
        return math.inf, ""
    return (error / _METRES, length(error)) if slides else (error / _RADIANS, f"{math.degrees(error):.0f} degrees")


def _worst(errors: Mapping[str, tuple[float, str]]) -> float:
    """It is infinite when a reading is not a number."""
    return max(error for error, _ in errors.values())


def _holds(state: RobotState, width: float, slack: float = 0.0) -> bool:
    return state.width > _EMPTY and abs(state.width - width) <= _GRASP + slack


def _whole_turns(angle: float) -> float:
    return float(np.round(angle / math.tau)) * math.tau
