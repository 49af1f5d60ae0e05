"""Forward kinematics. A configuration is a vector that begins with the base's x, y and heading.

The judge has a copy of its own in `eafg_sim/kinematics.py`, so that a mistake here cannot hide itself.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from eafg_core.jit import compiled, inner
from eafg_core.world.transforms import Array, Transform
from eafg_core.world.urdf import RobotJoint

Mounts: TypeAlias = dict[str, tuple[int, Transform]]
"""For each link, the frame that it moves with and its pose there."""


class Chain(NamedTuple):
    """The frames that move, each after its parent. Frame 0 is the base, and the tool's ancestors come next."""

    parent: NDArray[np.int64]
    origin: Array
    """Each frame in its parent's at position 0, turned so that its joint's axis is z."""
    drive: Array
    """For each frame: the index in a configuration that moves it, a multiplier, an offset, and 1 if it slides."""
    limits: Array
    """The least and the greatest configuration."""
    tool: int
    """The tool's frame. The arm's joints are those just before it."""


@compiled
def blank_poses(chain: Chain) -> Array:
    """Room for the pose of every frame. One more, the last, stays the identity: the world's."""
    poses = np.zeros((len(chain.parent) + 1, 4, 4))
    for i in range(len(poses)):
        for k in range(4):
            poses[i, k, k] = 1.0
    return poses


@inner
def forward(chain: Chain, q: Array, poses: Array, end: int) -> None:
    """Write the world poses of the frames before `end` into `poses`."""
    origin, drive = chain.origin, chain.drive
    c, s = math.cos(q[2]), math.sin(q[2])
    poses[0, 0, 0], poses[0, 0, 1], poses[0, 0, 3] = c, -s, q[0]
    poses[0, 1, 0], poses[0, 1, 1], poses[0, 1, 3] = s, c, q[1]
    for i in range(1, end):
        p = chain.parent[i]
        position = q[int(drive[i, 0])] * drive[i, 1] + drive[i, 2]
        slide = position * drive[i, 3]
        c, s = math.cos(position - slide), math.sin(position - slide)
        for row in range(3):
            a, b, d = poses[p, row, 0], poses[p, row, 1], poses[p, row, 2]
            x = a * origin[i, 0, 0] + b * origin[i, 1, 0] + d * origin[i, 2, 0]
            y = a * origin[i, 0, 1] + b * origin[i, 1, 1] + d * origin[i, 2, 1]
            z = a * origin[i, 0, 2] + b * origin[i, 1, 2] + d * origin[i, 2, 2]
            t = a * origin[i, 0, 3] + b * origin[i, 1, 3] + d * origin[i, 2, 3] + poses[p, row, 3]
            poses[i, row, 0], poses[i, row, 1] = c * x + s * y, c * y - s * x
            poses[i, row, 2], poses[i, row, 3] = z, t + slide * z


def chain_of(
    joints: Mapping[str, RobotJoint],
    drives: Mapping[str, tuple[int, float, float]],
    still: Mapping[str, float],
    limits: Array,
    tool: str,
    *links: str,
) -> tuple[Chain, Mounts]:
    """The chain that reaches these links. A joint moves by its row in `drives`, or else stays where `still` says."""
    by_child = {joint.child: joint for joint in joints.values()}
    mounts = {next(iter(joints.values())).parent: (0, np.eye(4))}
    frames: list[tuple[int, Transform, tuple[float, ...]]] = [(0, np.eye(4), (0, 0, 0, 0))]

    def mount(link: str) -> tuple[int, Transform]:
        if link not in mounts:
            joint = by_child[link]
            parent, pose = mount(joint.parent)
            if joint.name in drives:
                turn = _z_along(joint.axis)
                frames.append((parent, pose @ joint.origin @ turn, (*drives[joint.name], joint.type == "prismatic")))
                mounts[link] = (len(frames) - 1, turn.T)
            else:
                mounts[link] = (parent, pose @ joint.pose(still.get(joint.name, 0.0)))
        return mounts[link]

    frames.append((*mount(tool), (0, 0, 0, 0)))
    end = len(frames) - 1
    for link in links:
        mount(link)
    parents, origins, rows = zip(*frames, strict=True)
    return Chain(np.array(parents), np.array(origins), np.array(rows, dtype=float), limits, end), mounts


def _z_along(axis: Array) -> Transform:
    turn = np.eye(4)
    z = axis / np.linalg.norm(axis)
    x = np.cross(np.eye(3)[np.argmin(np.abs(z))], z)
    x /= np.linalg.norm(x)
    turn[:3, :3] = np.column_stack([x, np.cross(z, x), z])
    return turn
