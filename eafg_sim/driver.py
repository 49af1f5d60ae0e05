"""The base class of the simulated robot's drivers: it validates commands for either engine."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable

import numpy as np

from eafg_core.errors import DeviceError
from eafg_core.randomness import keyed
from eafg_core.world.plans import Trajectory
from eafg_core.world.robot import RobotDescription
from eafg_core.world.transforms import Array
from eafg_sim.bodies import Body
from eafg_sim.ground_truth import GroundTruth
from eafg_sim.judge.grasp_detection import Pads

LOOSENING = 0.001
"""Metres. Fingers that open by less keep their hold."""
_FARTHEST = 1000.0
_TRACKING = 0.005
"""Metres and radians. A base this near a path's first waypoint is on the path."""


class Driver(ABC):
    def __init__(
        self, truth: GroundTruth, robot: RobotDescription, slip: float, seed: int, moved: Callable[[float], None]
    ) -> None:
        """`moved` is told of every sample, with the seconds that it took."""
        self._truth, self._robot, self._slip, self._seed, self._moved = truth, robot, slip, seed, moved
        self._pads = Pads(robot, truth.bodies)
        self._grasps: Counter[str] = Counter()
        self._stopped = False

    def stop(self) -> None:
        # A plain flag, since a signal handler must not wait for a lock.
        self._stopped = True

    def follow(self, trajectory: Trajectory) -> None:
        self._stopped = False
        columns, values = self._truth.kinematics.columns(trajectory.joints), [trajectory.positions]
        if trajectory.base is not None:
            columns, values = [*columns, 0, 1, 2], [*values, trajectory.base]
        if any(np.ndim(rows) != 2 or len(rows) != len(trajectory.times) for rows in values):
            raise DeviceError("a trajectory needs a row of positions for each of its times")
        self._go(columns, np.hstack(values), trajectory.times)

    def drive(self, path: Array) -> None:
        self._stopped = False
        self._go([0, 1, 2], path, np.zeros(len(path)))

    def grip(self, width: float) -> None:
        self._stopped = False
        if not abs(width) <= _FARTHEST:
            raise DeviceError(f"the fingers cannot open {width}")
        self._grip(width)

    @abstractmethod
    def _grip(self, width: float) -> None: ...

    @abstractmethod
    def _run(self, waypoints: Array, times: Array) -> None:
        """Go through configurations, of which the first is the present one."""

    @property
    def _opening(self) -> float:
        return float(self._truth.configuration[-1])

    def _slips(self, body: Body) -> bool:
        """Whether the scene's faults spoil this grasp."""
        self._grasps[body.name] += 1
        return keyed(self._seed, "slip", body.key, self._grasps[body.name]).random() < self._slip

    def _go(self, columns: list[int], rows: Array, times: Array) -> None:
        if not len(rows):
            return
        if (
            np.shape(rows)[1:] != (len(columns),)
            or not (np.abs(rows) <= _FARTHEST).all()
            or not np.isfinite(times).all()
        ):
            raise DeviceError(f"each waypoint needs {len(columns)} finite positions and a finite time")
        if len(rows) == 1:
            rows, times = np.vstack([rows, rows]), np.array([0.0, times[0]])
        waypoints = np.tile(self._truth.configuration, (len(rows), 1))
        waypoints[1:, columns] = np.asarray(rows)[1:]
        asked = waypoints.copy()
        asked[0, columns] = rows[0]
        on_the_path = np.abs(asked[0, :3] - waypoints[0, :3]).max() <= _TRACKING
        if not self._robot.can_drive((asked if on_the_path else waypoints)[:, :3]):
            raise DeviceError("a differential base cannot move sideways")
        self._run(waypoints, times)
