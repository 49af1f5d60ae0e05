"""The simulated robot's motions, on the simulated clock."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, replace

from eafg_core.ports import Robot
from eafg_core.world.plans import Trajectory
from eafg_core.world.state import RobotState


class SimulatedClock:
    """It keeps pace with the wall clock, but for the robot's motions."""

    def __init__(self) -> None:
        self._offset = -time.monotonic()
        self._held: float | None = None
        self._lock = threading.RLock()

    @property
    def is_held(self) -> bool:
        return self._held is not None

    def now(self) -> float:
        with self._lock:
            return time.monotonic() + self._offset if self._held is None else self._held

    def reach(self, seconds: float) -> None:
        """Jump ahead to a time, unless that has passed."""
        with self._lock:
            if self._held is None:
                self._offset = max(self._offset, seconds - time.monotonic())
            else:
                self._held = max(self._held, seconds)

    def hold(self) -> None:
        """From now on it moves only by `reach`."""
        with self._lock:
            self._held = self.now()

    def release(self) -> None:
        with self._lock:
            self._offset, self._held = self.now() - time.monotonic(), None


@dataclass(frozen=True)
class _Motion:
    robot: Robot
    stopped: Callable[[], bool]
    stamp: float
    clock: float
    wall: float
    """The start, on the robot's own clock, on the simulated one and on the wall's."""


class Body:
    """The simulation's thread moves it. Any thread may read `state` and `clock`."""

    def __init__(self, real_time_factor: float) -> None:
        self.clock = SimulatedClock()
        self.factor = real_time_factor
        self._motion: _Motion | None = None
        self._sample: RobotState

    def place(self, robot: Robot) -> None:
        self._sample = robot.state()

    def state(self) -> RobotState:
        """The latest sample, stamped with the simulated time."""
        # In this order, no state is older than its stamp says.
        now = self.clock.now()
        return replace(self._sample, stamp=now)

    def move(self, robot: Robot, command: Callable[[], None], stopped: Callable[[], bool]) -> None:
        if stopped():
            return
        self._motion = _Motion(robot, stopped, robot.state().stamp, self.clock.now(), time.monotonic())
        try:
            command()
            self.sampled(robot.state())
        finally:
            self._motion = None

    def step(self, robot: Robot, trajectory: Trajectory) -> None:
        """A short motion on a clock that is held. It shows only once it is over."""
        due = self.clock.now() + float(trajectory.times[-1])
        if trajectory.joints or trajectory.base is not None:
            robot.follow(trajectory)
        self.place(robot)
        self.clock.reach(due)

    def sampled(self, state: RobotState) -> None:
        """The simulation calls this after each sample of a motion."""
        if (motion := self._motion) is None:
            return
        elapsed = state.stamp - motion.stamp
        due = motion.wall + elapsed / self.factor if self.factor else 0.0
        while not motion.stopped() and (early := due - time.monotonic()) > 0:
            time.sleep(min(early, 0.02))
        self._sample = state
        self.clock.reach(motion.clock + elapsed)
        if motion.stopped():
            motion.robot.stop()
