"""SE(2) poses on the floor, as rows (x, y, heading) in metres and radians. Headings are never wrapped."""

import math

import numpy as np

from eafg_core.world.transforms import Array, Transform, Vector, upright, yaw_of


def compose(frame: Vector, poses: Vector) -> Array:
    """One pose or many, given in a frame, in the frame that this one is given in."""
    cos, sin = math.cos(frame[2]), math.sin(frame[2])
    return np.asarray(poses) @ np.array([[cos, sin, 0.0], [-sin, cos, 0.0], [0.0, 0.0, 1.0]]) + frame


def inverse(frame: Vector) -> Array:
    return compose((0.0, 0.0, -frame[2]), (-frame[0], -frame[1], 0.0))


def near(pose: Vector, other: Vector) -> Array:
    """The same pose, with the whole turns that bring its heading nearest to another's."""
    return np.add(pose, (0.0, 0.0, math.tau * round((other[2] - pose[2]) / math.tau)))


def flat(pose: Transform) -> Array:
    return np.array([pose[0, 3], pose[1, 3], yaw_of(pose)])


def lifted(pose: Vector) -> Transform:
    return upright(pose[0], pose[1], 0.0, pose[2])


def hop(start: Vector, goal: Vector, *, sideways: bool) -> Array:
    """A path over free floor. A base that cannot go sideways turns, goes straight ahead or back, and turns again."""
    if sideways or math.dist(start[:2], goal[:2]) < 1e-3:
        return np.array([start, near(goal if sideways else (start[0], start[1], goal[2]), start)])
    bearing = math.atan2(goal[1] - start[1], goal[0] - start[0])
    paths = []
    for way in bearing, bearing + math.pi:
        turned = near((start[0], start[1], way), start)
        paths.append(np.array([start, turned, (goal[0], goal[1], turned[2]), near(goal, turned)]))
    return min(paths, key=lambda path: float(np.abs(np.diff(path[:, 2])).sum()))


def through(start: Vector, points: Array, heading: float, *, sideways: bool) -> Array:
    """A path over free floor by way of some points (x, y), which ends on the last with this heading."""
    path = np.array([start])
    lengths = np.cumsum(np.linalg.norm(np.diff(np.vstack([start[:2], points]), axis=0), axis=1))
    turn = near((0.0, 0.0, heading), start)[2] - start[2]
    for (x, y), length in zip(points, lengths, strict=True):
        share = length / lengths[-1] if lengths[-1] else 1.0
        leg = hop(path[-1], (x, y, start[2] + share * turn), sideways=sideways)
        path = np.vstack([path, leg[1:] if sideways or share == 1.0 else leg[1:3]])
    return path
