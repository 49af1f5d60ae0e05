"""The Gazebo driver: it servos the robot along set points, and aborts on a large tracking error."""

from functools import cached_property

import numpy as np

from eafg_core.world.transforms import Array
from eafg_sim.driver import LOOSENING, Driver
from eafg_sim.gazebo.ground_truth import TICK, GazeboGroundTruth
from eafg_sim.gazebo.setpoints import braking, set_points

_SAMPLE = round(0.1 / TICK)
"""Ticks between two readings of the state."""
_LAG = 0.03
"""The tracking error that aborts a motion, in metres or radians."""
_STILL, _RESTING = 0.0002, 0.02
"""Thresholds of rest: the fingers' travel in a sample, in metres, and an object's speed, in metres a second."""
_LONGEST_SETTLING = 30
"""Samples."""
_LIMP = 0.0005
"""The share of their strength that fingers have in a grasp that is to slip."""
_STREAMED = 0.25
"""A single move of the base this brief is one of a stream of velocity commands, and does not come to rest."""


class GazeboDriver(Driver):
    _truth: GazeboGroundTruth

    @cached_property
    def _width(self) -> float:
        """The commanded gripper opening, in metres. The fingers press on what keeps them from it."""
        return self._opening

    def _grip(self, width: float) -> None:
        truth, opening = self._truth, self._opening
        if width > opening + LOOSENING:
            dropping = truth.world.held is not None
            truth.let_go()
            truth.squeeze(1.0)
            self._move_fingers(width, delicate=dropping)
            truth.gripping = set()
        elif truth.gripping:
            return
        elif (pinch := self._pads.pinch(truth.poses, opening)) and pinch.firm and width <= pinch.width + LOOSENING:
            truth.gripping, slips = {pinch.body}, self._slips(pinch.body)
            truth.squeeze(_LIMP if slips else 1.0)
            self._move_fingers(width)
            if truth.pinched and not slips:
                truth.take(truth.pinched)
                self._width = self._opening
        else:
            self._move_fingers(width)

    def _move_fingers(self, width: float, *, delicate: bool = False) -> None:
        """Command an opening, and step until the fingers and all objects are at rest."""
        self._width = min(max(width, 0.0), self._robot.spec.gripper.width)
        here = np.tile(self._truth.configuration, (_SAMPLE + 1, 1))
        for _ in range(_LONGEST_SETTLING):
            opening = self._opening
            self._sample(here, delicate=delicate)
            if self._stopped:
                self._width = self._opening
                return
            if abs(self._opening - opening) < _STILL and self._truth.top_speed < _RESTING:
                return

    def _run(self, waypoints: Array, times: Array) -> None:
        truth = self._truth
        streamed = len(times) == 2 and 0 < times[1] <= _STREAMED and (waypoints[0, 3:] == waypoints[1, 3:]).all()
        samples, seconds = truth.kinematics.samples(waypoints, times, 0.0)
        rows = set_points(np.vstack([waypoints[0], samples]), seconds, TICK, streamed=streamed)
        while len(rows) > 1:
            rows = rows[min(self._sample(rows[: _SAMPLE + 1]), len(rows) - 1) :]
            if np.abs(truth.configuration - rows[0])[:-1].max() > _LAG:
                self._sample(np.tile(truth.configuration, (_SAMPLE + 1, 1)))
                return
            if self._stopped:
                self._sample(braking(rows, TICK))
                return
        if not streamed:
            self._sample(np.tile(rows[-1], (_SAMPLE // 2, 1)))

    def _sample(self, rows: Array, *, delicate: bool = False) -> int:
        rows = rows.copy()
        rows[:, -1] = self._width
        ticks = self._truth.advance(rows, delicate=delicate)
        self._moved(ticks * TICK)
        return ticks
