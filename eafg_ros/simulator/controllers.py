"""The simulated robot's controllers: trajectories that run side by side, and with the base's velocity.

A trajectory alone is one motion of the simulation, at whatever speed that manages. While velocities come, time goes
in steps. With no limit on its pace, each step waits for its velocity, so a busy machine steers as well as an idle one.
"""

import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Executor, Future
from dataclasses import dataclass, field

import numpy as np

from eafg_core.execution.path_tracking import at
from eafg_core.ports import Robot
from eafg_core.world.plans import Trajectory
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array
from eafg_ros.simulator.body import Body
from eafg_ros.simulator.commands import rolled

_STEP = 0.1
_VELOCITY_LIFE = 0.5
_IN_STEP, _PATIENCE, _PAUSE = 20.0, 3.0, 0.5
"""Wall seconds to wait for the next velocity: beside a trajectory, with none, and after a zero."""
_OFF_PATH = 0.1


@dataclass(eq=False)
class Motion:
    plan: Callable[[RobotState], Trajectory]
    """From the state in which it begins."""
    stopped: Callable[[], bool]
    start: float = 0.0
    """On the simulated clock. 0 is at once."""
    over: Future[None] = field(default_factory=Future)
    trajectory: Trajectory = field(init=False)
    seconds: float = 0.0
    """How far it has got. It is negative before its start."""


class Controllers:
    """Any thread may command them. They work in the simulation's `thread`, and `publish` the state after each step."""

    def __init__(
        self,
        description: RobotDescription,
        robot: Callable[[], Robot],
        body: Body,
        thread: Executor,
        publish: Callable[[RobotState], None],
    ) -> None:
        self._description, self._robot, self._body = description, robot, body
        self._thread, self._publish = thread, publish
        self._news, self.busy = threading.Condition(), False
        self._new: list[Motion] = []
        self._running: list[Motion] = []
        self._velocity: Array = np.zeros(3)
        self._fresh, self._lapses = False, 0.0
        self._expected = -math.inf
        """Until when, on the wall's clock, more velocities are."""

    def add(self, motion: Motion) -> None:
        with self._news:
            self._new.append(motion)
            if motion.start:
                # It is to run beside something else, which is yet to come.
                self._expected = time.monotonic() + (_PATIENCE if self._description.spec.interfaces.wheels else _PAUSE)
            self._wake()

    def steer(self, velocity: Array) -> None:
        """Forward, leftward and turning."""
        with self._news:
            waiting = any(each.start and each.seconds <= 0 for each in (*self._running, *self._new))
            self._velocity, self._fresh, self._lapses = velocity, True, self._body.clock.now() + _VELOCITY_LIFE
            patience = _IN_STEP if self._running or self._new else _PATIENCE
            self._expected = time.monotonic() + (patience if velocity.any() or waiting else _PAUSE)
            self._wake()

    def _wake(self) -> None:
        self._news.notify_all()
        if not self.busy:
            self.busy = True
            self._thread.submit(self._work)

    def _work(self) -> None:
        """One step, after which other work of the simulation gets its turn."""
        try:
            self._step()
        except Exception as error:
            self._velocity = np.zeros(3)
            while self._running:
                self._running.pop().over.set_exception(error)
        with self._news:
            self.busy = False
            if self._running or self._new or self._velocity.any():
                self._wake()
            else:
                self._body.clock.release()

    def _step(self) -> None:
        self._admit()
        if not (self._running or self._velocity.any()):
            self._fresh = False
            return
        if (velocity := self._next_velocity()) is not None:
            self._admit()
            self._body.step(self._robot(), self._merged(_STEP, velocity))
            self._advance(_STEP)
            # A velocity that came meanwhile was meant for the step before.
            self._fresh = False
            self._publish(self._body.state())
        elif self._running:
            self._body.clock.release()
            self._run_on()

    def _admit(self) -> None:
        with self._news:
            new, self._new = self._new, []
        for motion in new:
            try:
                motion.seconds = min(self._body.clock.now() - motion.start, 0.0) if motion.start else 0.0
                motion.trajectory = motion.plan(self._robot().state())
                self._running.append(motion)
            except Exception as error:
                motion.over.set_exception(error)
        self._end(lambda each: each.stopped())

    def _next_velocity(self) -> Array | None:
        """That of the next step, or None if no more are coming."""
        clock, factor = self._body.clock, self._body.factor
        if time.monotonic() > self._expected and not (factor and self._velocity.any()):
            self._velocity = np.zeros(3)
            return None
        clock.hold()
        until = time.monotonic() + _STEP / factor if factor else math.inf
        again = time.monotonic() + _PAUSE
        with self._news:
            while not any(each.stopped() for each in self._running):
                if time.monotonic() >= until if factor else self._fresh or time.monotonic() > self._expected:
                    break
                self._news.wait(min(0.02, max(until - time.monotonic(), 0.0)))
                if time.monotonic() > again:
                    # The reading that the next velocity answers may have been lost.
                    again += _PAUSE
                    self._publish(self._body.state())
            if clock.now() >= self._lapses or not (factor or self._fresh):
                self._velocity = np.zeros(3)
            self._fresh = False
            return self._velocity

    def _run_on(self) -> None:
        """Until the first trajectory ends, or something else is asked."""
        robot, running = self._robot(), self._running
        span = min(float(each.trajectory.times[-1]) - each.seconds for each in running)
        alone = len(running) == 1 and running[0].seconds == 0
        trajectory, began = running[0].trajectory if alone else self._merged(span, np.zeros(3)), robot.state().stamp

        def interrupted() -> bool:
            return bool(self._new or self._velocity.any()) or any(each.stopped() for each in running)

        self._body.move(robot, lambda: robot.follow(trajectory), interrupted)
        self._advance(min(robot.state().stamp - began, span) if interrupted() else span)

    def _merged(self, span: float, velocity: Array) -> Trajectory:
        knots = np.concatenate([[0.0, span], *(each.trajectory.times - each.seconds for each in self._running)])
        times, columns = np.unique(knots.clip(0.0, span).round(9)), dict[str, Array]()
        base = rolled(velocity, times, self._robot().state(), self._description) if velocity.any() else None
        for each in self._running:
            own, when = each.trajectory, times + each.seconds
            columns |= zip(own.joints, at(own.times, own.positions, when).T if own.joints else (), strict=True)
            base = base if own.base is None else at(own.times, own.base, when)
        positions = np.array([*columns.values()]).reshape(len(columns), len(times)).T
        return Trajectory(tuple(columns), positions, times, base)

    def _advance(self, seconds: float) -> None:
        state = self._robot().state()

        def is_over(each: Motion) -> bool:
            each.seconds += seconds
            own = each.trajectory
            due = at(own.times, own.positions, each.seconds) if own.joints else ()
            errors = (abs(state.joints[name] - to) for name, to in zip(own.joints, due, strict=True))
            return each.seconds >= own.times[-1] - 1e-9 or max(errors, default=0.0) > _OFF_PATH

        self._end(is_over)

    def _end(self, is_over: Callable[[Motion], bool]) -> None:
        ended = [each for each in self._running if is_over(each)]
        self._running = [each for each in self._running if each not in ended]
        for each in ended:
            each.over.set_result(None)
