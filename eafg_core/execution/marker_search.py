"""Turning the head to the scene's reference markers."""

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from eafg_core.perception.markers.layout import Bearer, cards_of
from eafg_core.world.map import Map
from eafg_core.world.plans import Trajectory
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array, wrap

_TRIES = 3
_FACING = 0.4
"""The least cosine between a marker's normal and the way to the camera."""
_AIMED = 0.25
_HEAD_SPEED = 1.0


def glances(world_map: Map, robot: RobotDescription, state: RobotState) -> Iterator[Array]:
    """The head's positions for the few markers that should show best from here. None, if it has no camera."""
    if robot.aimed_by != "head":
        return
    eye = robot.camera_pose(state)[:3, 3]
    cards = [card.pose for name in world_map.fixtures for card in cards_of(world_map, Bearer("fixture", name))]
    ways = [(eye - card[:3, 3], card) for card in cards]
    sizes = [(way @ card[:3, 2] / np.linalg.norm(way), way @ way, card[:3, 3]) for way, card in ways]
    targets = [target for facing, square, target in sorted(sizes, key=lambda s: -s[0] / s[1]) if facing >= _FACING]
    aims = (_aimed(robot, state, target) for target in targets)
    yield from (aim for _, aim in zip(range(_TRIES), (aim for aim in aims if aim is not None), strict=False))


def turn_of_head(robot: RobotDescription, state: RobotState, positions: Array) -> Trajectory:
    head = robot.spec.head or ()
    rows = np.array([[state.joints[name] for name in head], positions])
    speeds = [min(robot.joints[name].velocity, _HEAD_SPEED) for name in head]
    return Trajectory(head, rows, np.array([0.0, max(0.1, *(np.ptp(rows, axis=0) / speeds))]))


def _aimed(robot: RobotDescription, state: RobotState, target: Array) -> Array | None:
    head = robot.spec.head or ()
    low, high = np.array([(robot.joints[name].lower, robot.joints[name].upper) for name in head]).T

    def error(positions: Array) -> Array:
        joints = {**state.joints, **dict(zip(head, positions.tolist(), strict=True))}
        camera = robot.camera_pose(replace(state, joints=joints))
        yaw, rise = _navigation(target - camera[:3, 3]) - _navigation(camera[:3, 2])
        return np.array([wrap(yaw), rise])

    positions = np.zeros(2)
    estimator = np.sign([wrap(change) for change in error(positions) - error(positions + 0.05)])
    for _ in range(2):
        positions = np.clip(positions + estimator * error(positions), low, high)
    return positions if np.abs(error(positions)).max() <= _AIMED else None


def _navigation(direction: Array) -> Array:
    x, y, z = direction
    return np.array([math.atan2(y, x), math.atan2(z, math.hypot(x, y))])
