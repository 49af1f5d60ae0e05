"""Drivers that move the robot exactly as they are told, and infer a grasp from the fingers."""

import numpy as np

from eafg_core.world.transforms import Array
from eafg_sim.bullet.ground_truth import BulletGroundTruth
from eafg_sim.driver import LOOSENING, Driver
from eafg_sim.judge.pinching import Pinch


class BulletDriver(Driver):
    _stage: BulletGroundTruth

    def _grip(self, width: float) -> None:
        stage, opening = self._stage, self._opening
        if stage.gripped is not None:
            if width > opening + LOOSENING:
                self._move_fingers(width)
            if self._opening > opening:
                stage.let_go()
        elif width >= opening or (pinch := self._pads.pinch(stage.poses, opening)) is None:
            self._move_fingers(width)
        elif pinch.firm and width <= pinch.width + LOOSENING:
            self._grasp(pinch, max(width, 0.0))
        else:
            self._move_fingers(min(opening, max(width, pinch.first_touch)))

    def _grasp(self, pinch: Pinch, commanded: float) -> None:
        stage, body, slips = self._stage, pinch.body, self._slips(pinch.body)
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

    def _run(self, waypoints: Array, times: Array) -> None:
        for seconds in self._stage.moves(waypoints, times):
            self._moved(seconds)
            if self._stopped:
                return
