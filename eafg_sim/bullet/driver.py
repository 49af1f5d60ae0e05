"""The simulated robot's drivers."""

from collections import Counter
from collections.abc import Callable

import numpy as np

from eafg_core.errors import DeviceError
from eafg_core.randomness import keyed
from eafg_core.world.plans import Trajectory
from eafg_core.world.robot import RobotDescription
from eafg_core.world.transforms import Array
from eafg_sim.bullet.stage import Stage
from eafg_sim.judge.pinching import Pads, Pinch

_LOOSENING = 0.001
"""Fingers that open by less keep their hold."""
_FARTHEST = 1000.0


class Driver:
    def __init__(
        self, stage: Stage, robot: RobotDescription, slip: float, seed: int, moved: Callable[[float], None]
    ) -> None:
        """`moved` is told of every sample, with the seconds that it took."""
        self._stage, self._slip, self._seed, self._moved = stage, slip, seed, moved
        self._robot = robot
        self._pads = Pads(robot, stage.bodies)
        self._grasps: Counter[str] = Counter()
        self._stopped = False

    def stop(self) -> None:
        # A plain flag, since a signal handler must not wait for a lock.
        self._stopped = True

    def follow(self, trajectory: Trajectory) -> None:
        self._stopped = False
        columns, values = self._stage.kinematics.columns(trajectory.joints), [trajectory.positions]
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
        stage, opening = self._stage, self._opening
        if not abs(width) <= _FARTHEST:
            raise DeviceError(f"the fingers cannot open {width}")
        if stage.gripped is not None:
            if width > opening + _LOOSENING:
                self._move_fingers(width)
            if self._opening > opening:
                stage.let_go()
        elif width >= opening or (pinch := self._pads.pinch(stage.poses, opening)) is None:
            self._move_fingers(width)
        elif pinch.firm and width <= pinch.width + _LOOSENING:
            self._grasp(pinch, max(width, 0.0))
        else:
            self._move_fingers(min(opening, max(width, pinch.first_touch)))

    @property
    def _opening(self) -> float:
        return float(self._stage.configuration[-1])

    def _grasp(self, pinch: Pinch, commanded: float) -> None:
        stage, body = self._stage, pinch.body
        self._grasps[body.name] += 1
        slips = keyed(self._seed, "slip", body.name, self._grasps[body.name]).random() < self._slip
        width = commanded if slips else min(pinch.width, self._opening)
        stage.close_on(body)
        self._move_fingers(width)
        if slips:
            return
        if self._opening > width + 1e-9:
            stage.let_go()
        elif body.role == "joint":
            stage.take_handle(body)
        else:
            stage.take(body, pinch.centring(stage.tool))

    def _move_fingers(self, width: float) -> None:
        self._go([-1], np.array([[width]]), np.zeros(1))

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
        waypoints = np.tile(self._stage.configuration, (len(rows), 1))
        waypoints[1:, columns] = np.asarray(rows)[1:]
        if not self._robot.can_drive(waypoints[:, :3]):
            raise DeviceError("a differential base cannot move sideways")
        for seconds in self._stage.moves(waypoints, times):
            self._moved(seconds)
            if self._stopped:
                return
