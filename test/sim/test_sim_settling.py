"""What rests on a board stays on it."""

import numpy as np
from scripted_robot import PR2, scene_with

from eafg_core.world.transforms import upright
from eafg_sim.bullet.ground_truth import BulletGroundTruth

UNIT = {"type": "unit", "at": [4.8, -2.4], "size": [1.0, 0.58, 0.89], "stack": "door", "shelves": [0.34, 0.617]}


def test_a_box_that_exactly_touches_its_shelf_does_not_fall_through(tmp_path):
    scene = scene_with(tmp_path, objects={"cereal_box": {"in": "unit_shelf"}}, fixtures={"unit": UNIT})
    truth, shelf = BulletGroundTruth(scene, PR2), scene.map.regions["unit_shelf"].pose
    for x, y, yaw in np.random.default_rng(0).uniform((-0.3, -0.15, 1.5), (0.3, 0.15, 1.65), (3000, 3)):
        truth._put("cereal_box", [], shelf @ upright(x, y, 0.0, yaw))
        truth._drop("cereal_box", [])
        assert abs(truth.world.items["cereal_box"].pose[2, 3] - shelf[2, 3]) < 1e-3, (x, y, yaw)
