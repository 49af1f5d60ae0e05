"""Aiming the head at the scene's fiducial markers, for localization."""

from itertools import islice

import numpy as np

from eafg_core.perception.markers.layout import Bearer, cards_of
from eafg_core.world.map import Map
from eafg_core.world.plans import Trajectory
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array, azimuth_elevation, wrap

_TRIES = 3
_FACING = 0.4
"""The least cosine between a marker's normal and the way to the camera."""
_AIMED = 0.25
_HEAD_SPEED = 1.0


def head_aims(world_map: Map, robot: RobotDescription, state: RobotState) -> list[Array]:
    """Pan and tilt for the few markers that should show best from here. Empty if the head carries no camera."""
    if robot.aimed_by != "head":
        return []
    eye = robot.camera_pose(state)[:3, 3]
    cards = [card.pose for name in world_map.fixtures for card in cards_of(world_map, Bearer("fixture", name))]
    ways = [(eye - card[:3, 3], card) for card in cards]
    sizes = [(way @ card[:3, 2] / np.linalg.norm(way), way @ way, card[:3, 3]) for way, card in ways]
    targets = [target for facing, square, target in sorted(sizes, key=lambda s: -s[0] / s[1]) if facing >= _FACING]
    aims = (_aimed(robot, state, target) for target in targets)
    return list(islice((aim for aim in aims if aim is not None), _TRIES))


def head_trajectory(robot: RobotDescription, state: RobotState, positions: Array) -> Trajectory:
    head = robot.spec.head or ()
    rows = np.array([[state.joints[name] for name in head], positions])
    speeds = [min(robot.joints[name].velocity, _HEAD_SPEED) for name in head]
    return Trajectory(head, rows, np.array([0.0, max(0.1, *(np.ptp(rows, axis=0) / speeds))]))


def _aimed(robot: RobotDescription, state: RobotState, target: Array) -> Array | None:
    head = robot.spec.head or ()
    low, high = np.array([(robot.joints[name].lower, robot.joints[name].upper) for name in head]).T

    def error(positions: Array) -> Array:
        camera = robot.camera_pose(state.with_joints(head, positions))
        yaw, rise = azimuth_elevation(target - camera[:3, 3]) - azimuth_elevation(camera[:3, 2])
        return np.array([wrap(yaw), rise])

    positions = np.zeros(2)
    signs = np.sign([wrap(change) for change in error(positions) - error(positions + 0.05)])
    for _ in range(2):
        positions = np.clip(positions + signs * error(positions), low, high)
    return positions if np.abs(error(positions)).max() <= _AIMED else None
