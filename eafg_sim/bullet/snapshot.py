"""Renders a scene's initial state. Nothing is simulated, so the scene may be one that a run would refuse."""

from contextlib import closing

import numpy as np
from numpy.typing import NDArray

from eafg_core.world.robot import RobotDescription
from eafg_sim.bodies import Bodies
from eafg_sim.bullet.viewer import Viewer
from eafg_sim.kinematics import Kinematics
from eafg_sim.scenes.scene import Scene


def render_scene(scene: Scene, robot: RobotDescription, size: tuple[int, int]) -> NDArray[np.uint8]:
    """An RGB image of `size` (width, height), as rows, columns and channels."""
    bodies, kinematics, state = Bodies(scene, robot), Kinematics(robot), robot.at_rest(scene.start)
    poses = bodies.poses(scene.world)
    kinematics.place(kinematics.configuration(state), poses)
    with closing(Viewer(bodies, robot, window=False)) as viewer:
        viewer.show(state, poses)
        return viewer.picture(*size)
