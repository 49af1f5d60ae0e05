"""The PyBullet driver: it executes commands kinematically, and infers a grasp from the fingers."""

import numpy as np

from eafg_core.world.transforms import Array
from eafg_sim.bullet.ground_truth import BulletGroundTruth
from eafg_sim.driver import LOOSENING, Driver
from eafg_sim.judge.grasp_detection import Pinch


class BulletDriver(Driver):
    _truth: BulletGroundTruth
    _squeezing: float | None = None
    """The commanded opening, while the fingers press on something that they do not hold."""

    def _grip(self, width: float) -> None:
        truth, opening, self._squeezing = self._truth, self._opening, None
        if truth.gripped is not None:
            if width > opening + LOOSENING:
                self._move_fingers(width)
            if self._opening > opening:
                truth.let_go()
        elif width >= opening or (pinch := self._pads.pinch(truth.poses, opening)) is None:
            self._move_fingers(width)
        elif pinch.firm and width <= pinch.width + LOOSENING:
            self._grasp(pinch, max(width, 0.0))
        else:
            self._move_fingers(min(opening, max(width, pinch.first_touch)))
            self._squeezing = width if width < self._opening else None

    def _grasp(self, pinch: Pinch, commanded: float) -> None:
        truth, body, slips = self._truth, pinch.body, self._slips(pinch.body)
        width = commanded if slips else min(pinch.width, self._opening)
        truth.close_on(body)
        self._move_fingers(width)
        if slips:
            return
        if self._opening > width + 1e-9:
            truth.let_go()
        elif body.role == "joint":
            truth.take_handle(body)
        else:
            truth.take(body, pinch.centring(truth.tool))

    def _move_fingers(self, width: float) -> None:
        self._go([-1], np.array([[width]]), np.zeros(1))

    def _run(self, waypoints: Array, times: Array) -> None:
        for seconds in self._truth.moves(waypoints, times):
            self._moved(seconds)
            if self._stopped:
                return
        # Fingers that are drawn off it go on closing, which is how the robot learns that it holds nothing.
        if (width := self._squeezing) is not None and self._pads.pinch(self._truth.poses, self._opening) is None:
            self._squeezing = None
            self._move_fingers(width)
