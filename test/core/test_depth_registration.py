"""Whether depth lies on the colour, on the simulator's noisy frames."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from eafg_core.perception.depth_registration import depth_shift
from eafg_core.world.robot import load_robot
from eafg_sim import Simulation, load_scene


def test_a_depth_image_that_is_shifted_is_told_from_one_that_is_not():
    scene = load_scene(Path(__file__).parents[2] / "examples" / "hardware" / "scene.yaml", 0)
    with Simulation(scene, load_robot("pr2"), 0) as simulation:
        frame = simulation.robot.capture()
    assert depth_shift(frame) == (0, 0)
    assert np.allclose(depth_shift(replace(frame, depth=np.roll(frame.depth, (-4, 9), (0, 1)))), (-4, 9), atol=2)
    assert depth_shift(replace(frame, depth=np.ones_like(frame.depth))) is None
