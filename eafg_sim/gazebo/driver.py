"""Drivers that servo the robot through Gazebo's physics, and give up when it is held back."""

from functools import cached_property

import numpy as np

from eafg_core.world.transforms import Array
from eafg_sim.driver import LOOSENING, Driver
from eafg_sim.gazebo.ground_truth import TICK, GazeboGroundTruth
from eafg_sim.gazebo.setpoints import braking, set_points

_SAMPLE = round(0.1 / TICK)
"""Ticks between two looks at the state."""
_LAG = 0.03
"""A joint that is this far behind its set point, in metres or radians, ends the motion."""
_STILL, _RESTING = 0.0002, 0.02
"""The fingers' travel in a sample, and an object's speed, below which they have come to rest."""
_LONGEST_SETTLING = 30
"""Samples."""
_LIMP = 0.0005
"""The share of their strength that fingers have in a grasp that is to slip."""
_STREAMED = 0.25
"""A single move of the base this brief is one of a stream of velocity commands, and does not come to rest."""


class GazeboDriver(Driver):
    _stage: GazeboGroundTruth

    @cached_property
    def _width(self) -> float:
        """The opening that the fingers are told to have. They press on what keeps them from it."""
        return self._opening

    def _grip(self, width: float) -> None:
        stage, opening = self._stage, self._opening
        if width > opening + LOOSENING:
            dropping = stage.world.held is not None
            stage.let_go()
            stage.squeeze(1.0)
            self._move_fingers(width, delicate=dropping)
            stage.gripping = set()
        elif stage.gripping:
            return
        elif (pinch := self._pads.pinch(stage.poses, opening)) and pinch.firm and width <= pinch.width + LOOSENING:
            stage.gripping, slips = {pinch.body}, self._slips(pinch.body)
            stage.squeeze(_LIMP if slips else 1.0)
            self._move_fingers(width)
            if stage.pinched and not slips:
                stage.take(stage.pinched)
                self._width = self._opening
        else:
            self._move_fingers(width)

    def _move_fingers(self, width: float, *, delicate: bool = False) -> None:
        """Until they and all objects have come to rest."""
        self._width = min(max(width, 0.0), self._robot.spec.gripper.width)
        here = np.tile(self._stage.configuration, (_SAMPLE + 1, 1))
        for _ in range(_LONGEST_SETTLING):
            opening = self._opening
            self._sample(here, delicate=delicate)
            if self._stopped:
                self._width = self._opening
                return
            if abs(self._opening - opening) < _STILL and self._stage.unrest < _RESTING:
                return

    def _run(self, waypoints: Array, times: Array) -> None:
        stage = self._stage
        streamed = len(times) == 2 and 0 < times[1] <= _STREAMED and (waypoints[0, 3:] == waypoints[1, 3:]).all()
        samples, seconds = stage.kinematics.samples(waypoints, times, 0.0)
        rows = set_points(np.vstack([waypoints[0], samples]), seconds, TICK, streamed=streamed)
        while len(rows) > 1:
            rows = rows[min(self._sample(rows[: _SAMPLE + 1]), len(rows) - 1) :]
            if np.abs(stage.configuration - rows[0])[:-1].max() > _LAG:
                self._sample(np.tile(stage.configuration, (_SAMPLE + 1, 1)))
                return
            if self._stopped:
                self._sample(braking(rows, TICK))
                return
        if not streamed:
            self._sample(np.tile(rows[-1], (_SAMPLE // 2, 1)))

    def _sample(self, rows: Array, *, delicate: bool = False) -> int:
        rows = rows.copy()
        rows[:, -1] = self._width
        ticks = self._stage.advance(rows, delicate=delicate)
        self._moved(ticks * TICK)
        return ticks
