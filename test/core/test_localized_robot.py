"""Localization by fiducials, around a simulated robot whose odometry and map are frames of their own."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from camera_stand import MARKED, PR2, Mind

from eafg_core.errors import DeviceError
from eafg_core.events import FrameAnswered
from eafg_core.execution import se2
from eafg_core.execution.executor import StepExecutor
from eafg_core.execution.localized_robot import LocalizedRobot
from eafg_core.executive.port_calls import PortCalls
from eafg_core.perception.label_detector import LabelDetector
from eafg_sim import Simulation, load_scene

SCENE_IN_MAP, SCENE_IN_ODOMETRY = np.array([12.4, -3.1, 2.4]), np.array([-1.0, 0.5, -0.7])
ERROR = np.array([0.05, -0.04, 0.02])
"""Of the robot's own localization."""


class Drivers:
    stopped = False

    def __init__(self, robot):
        self._robot, self.sent = robot, None

    def connect(self, timeout, check_cancel): ...

    def release(self, check_cancel=None): ...

    def broadcast(self, scene_in_odometry):
        self.scene_in_odometry = scene_in_odometry

    def odometry(self):
        return se2.compose(SCENE_IN_ODOMETRY, self._robot.state().base)

    def odometry_in_map(self):
        return se2.compose(se2.compose(SCENE_IN_MAP, self._robot.state().base + ERROR), se2.inverse(self.odometry()))

    def state(self):
        return replace(self._robot.state(), base=tuple(self.odometry()))

    def follow(self, trajectory, via=None):
        assert trajectory.base is None
        self._robot.follow(trajectory)

    def capture(self):
        self.sent = replace(self._robot.capture(), robot=self.state(), pose=PR2.camera_pose(self.state()))
        return self.sent


def connected(simulation, scene):
    drivers = Drivers(simulation.robot)
    robot = LocalizedRobot(drivers, PR2, scene.map, SCENE_IN_MAP, fiducials=True)
    robot.connect(1.0, lambda: None)
    assert robot.state().base == pytest.approx(scene.start + ERROR)
    return robot, drivers


@pytest.mark.parametrize("seed", [0, 1])
def test_a_fiducial_corrects_the_localization_and_the_images_stay_as_sent(seed):
    scene = replace(load_scene("kitchen", seed), faults=MARKED)
    with Simulation(scene, PR2, seed) as simulation:
        robot, drivers = connected(simulation, scene)
        robot.locate(lambda: None)
        frame, truth = robot.capture(), simulation.robot.capture()
    assert frame.pose == pytest.approx(truth.pose, abs=0.01)
    assert drivers.scene_in_odometry == pytest.approx(SCENE_IN_ODOMETRY, abs=0.02)
    assert np.array_equal(frame.depth, drivers.sent.depth) and np.array_equal(frame.colour, drivers.sent.colour)


def test_without_a_fiducial_the_base_stays_and_depth_is_recorded_but_not_used():
    scene, mind = load_scene("kitchen", 0), Mind()
    with Simulation(scene, PR2, 0) as simulation:
        robot, drivers = connected(simulation, scene)
        with pytest.raises(DeviceError, match="no reference marker"):
            robot.locate(lambda: None)
        with pytest.raises(DeviceError, match="no reference marker"):
            robot.drive(np.array([scene.start, np.add(scene.start, (0.1, 0.0, 0.0))]))
        heard, ports = [], SimpleNamespace(executor=StepExecutor(robot, PR2), detector=LabelDetector(scene.map))
        mind.take(*PortCalls(ports, heard.append, lambda: False).look(0))
        recorded = next(event.frame for event in heard if isinstance(event, FrameAnswered))
        assert not recorded.localized and recorded.depth.any() and recorded.depth is drivers.sent.depth
        assert not any(map(mind.coverage.share_seen, mind.coverage.grids))
        mind.take(simulation.robot.capture())
        assert any(map(mind.coverage.share_seen, mind.coverage.grids))
