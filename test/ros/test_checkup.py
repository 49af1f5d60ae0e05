"""The doctor's checks of a robot, on what a survey might have heard."""

import math
from types import SimpleNamespace

import numpy as np

from eafg_core.world.transforms import rotation, transform
from eafg_ros.diagnostics.camera import _mount


def test_a_camera_that_hangs_upside_down_is_half_a_turn_off():
    for rpy in np.random.default_rng(0).uniform(-1, 1, (50, 3)):
        believed = transform(rpy=rpy)
        survey = SimpleNamespace(pose=lambda *_, at=believed: at @ rotation((0, 0, 1), math.pi))
        check = _mount(survey, SimpleNamespace(root="base"), believed, "optical")
        assert "180.0 degrees" in check.detail and check.remedy
