"""The robot as a viewer needs it: its description, tf and joint states."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array, Transform
from eafg_core.world.urdf import RobotJoint
from eafg_ros.bags.writer import serialised
from eafg_ros.conversions import topics
from eafg_ros.conversions.basics import NANO, encode_header, encode_pose
from eafg_ros.conversions.message_builder import Fields
from eafg_ros.conversions.topics import Topic

_MARK = 0x7A5B3C1D * NANO + 0x1A2B3C4D
"""A stamp whose bytes are nowhere else in a message."""


class _MessageTemplate:
    """A message of which only stamps and floats change. Filling them in is a hundred times as fast as building it."""

    def __init__(self, topic: Topic, fields: Fields, marks: Array) -> None:
        blank = bytes(serialised(topic, fields))
        stamp = _stamp_bytes(np.array([_MARK])).tobytes()
        self._blank = np.frombuffer(blank, np.uint8)
        self._stamps = np.array([at for at in range(0, len(blank), 4) if blank.startswith(stamp, at)])
        self._floats = np.array([blank.index(mark.tobytes()) for mark in marks.flat])

    def filled(self, stamps: NDArray[np.int64], floats: Array) -> NDArray[np.uint8]:
        """A row of bytes for each stamp."""
        data = np.tile(self._blank, (len(stamps), 1))
        data[:, self._stamps[:, None] + np.arange(8)] = _stamp_bytes(stamps)[:, None]
        data[:, self._floats[:, None] + np.arange(8)] = floats.copy().view(np.uint8).reshape(len(stamps), -1, 8)
        return data


class RobotStatePublisher:
    def __init__(self, robot: RobotDescription) -> None:
        self._robot = robot
        # Every joint's position is linear in a row of `motion.row_of`.
        size = len(robot.driven) + 4
        self._rest = robot.positions(self._state(np.zeros(size)))
        self._offsets = np.array(list(self._rest.values()))
        self._gains = np.array([[*robot.positions(self._state(row)).values()] for row in np.eye(size)]) - self._offsets
        moves = self._gains.any(axis=0)
        self._moving = {column: robot.joints[name] for column, name in enumerate(self._rest) if moves[column]}
        self._terms = np.array([_pose_terms(joint) for joint in self._moving.values()])

        marks = _marks(len(self._rest))
        fields = {"header": encode_header(_MARK, ""), "name": list(self._rest), "position": marks}
        self._joint_states = _MessageTemplate(topics.JOINT_STATES, fields, marks)
        pairs = [(topics.WORLD_FRAME, robot.root), *((joint.parent, joint.child) for joint in self._moving.values())]
        marks = _marks(7 * len(pairs)).reshape(-1, 7)
        links = [
            _link(_MARK, *pair, dict(zip("xyz", row[:3], strict=True)), dict(zip("xyzw", row[3:], strict=True)))
            for pair, row in zip(pairs, marks, strict=True)
        ]
        self._tf = _MessageTemplate(topics.TF, {"transforms": links}, marks)

    def constants(self, stamp: int) -> list[tuple[Topic, Fields]]:
        robot = self._robot
        still: list[tuple[str, str, Transform]] = [
            (joint.parent, joint.child, joint.pose(self._rest.get(name, 0.0)))
            for name, joint in robot.joints.items()
            if joint not in self._moving.values()
        ]
        still.append((robot.spec.camera.link, topics.CAMERA_FRAME, robot.camera_mount))
        links = [_link(stamp, parent, child, *encode_pose(pose).values()) for parent, child, pose in still]
        return [(topics.DESCRIPTION, {"data": robot.urdf}), (topics.TF_STATIC, {"transforms": links})]

    def moves(self, stamps: NDArray[np.int64], rows: Array) -> Iterator[tuple[Topic, int, memoryview]]:
        """Serialised joint states and tf for each row that is all numbers."""
        sound = np.isfinite(rows).all(axis=1)
        if not sound.any():
            return
        stamps, rows = stamps[sound], rows[sound]
        positions, flat = rows @ self._gains + self._offsets, np.zeros(len(rows))
        base = np.column_stack([rows[:, :2], flat, Rotation.from_rotvec(np.outer(rows[:, 2], (0, 0, 1))).as_quat()])
        q = positions.T[list(self._moving)]
        links = np.hstack([base, *np.stack([np.ones_like(q), q, np.cos(q / 2), np.sin(q / 2)], axis=-1) @ self._terms])
        filled = self._joint_states.filled(stamps, positions), self._tf.filled(stamps, links)
        for stamp, joint_states, tf in zip(stamps.tolist(), *filled, strict=True):
            yield topics.JOINT_STATES, stamp, joint_states.data
            yield topics.TF, stamp, tf.data

    def _state(self, row: Array) -> RobotState:
        return RobotState((0.0, 0.0, 0.0), dict(zip(self._robot.driven, row[3:-1], strict=True)), row[-1])


def _pose_terms(joint: RobotJoint) -> Array:
    """The child's position and quaternion in the parent's frame, as multiples of 1, q, cos(q / 2) and sin(q / 2)."""
    rest, terms = Rotation.from_matrix(joint.origin[:3, :3]), np.zeros((4, 7))
    terms[0, :3] = joint.origin[:3, 3]
    if joint.type == "prismatic":
        terms[1, :3], terms[0, 3:] = rest.apply(joint.axis), rest.as_quat()
    else:
        terms[2, 3:], terms[3, 3:] = rest.as_quat(), (rest * Rotation.from_quat([*joint.axis, 0.0])).as_quat()
    return terms


def _link(stamp: int, parent: str, child: str, translation: Fields, rotation: Fields) -> Fields:
    transform = {"translation": translation, "rotation": rotation}
    return {"header": encode_header(stamp, parent), "child_frame_id": child, "transform": transform}


def _marks(count: int) -> Array:
    return np.arange(1, count + 1, dtype=np.float64) * (np.pi * 1e100)


def _stamp_bytes(stamps: NDArray[np.int64]) -> NDArray[np.uint8]:
    return np.column_stack(np.divmod(stamps, NANO)).astype(np.uint32).view(np.uint8)
