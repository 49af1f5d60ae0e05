"""The robot's state, from its joint states and from tf."""

import math
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage

from eafg_core.errors import DeviceError
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array
from eafg_ros.convert.basics import decode_seconds
from eafg_ros.graph.calls import Heed
from eafg_ros.graph.presence import Presence
from eafg_ros.graph.qos import latched, newest
from eafg_ros.graph.standard import WORLD


@dataclass(frozen=True)
class Reading:
    positions: Mapping[str, float]
    stamp: float
    number: int
    """How many joint states came before."""


class Readings:
    """The base's joints count from the odometry frame, and tf says where that lies in the map."""

    def __init__(self, presence: Presence, robot: RobotDescription, base_joints: Sequence[str], odometry: str) -> None:
        self._presence, self._robot, self._base_joints, self._odometry = presence, robot, base_joints, odometry
        self.latest = Reading({}, 0.0, 0)
        self._origin = np.zeros(3) if odometry == WORLD else None
        self._needed = (*base_joints, *robot.driven, robot.spec.gripper.joint)
        self._heard: dict[str, int] = {}
        self._news = threading.Condition()
        node = presence.host.node
        self._topic = node.create_subscription(
            JointState, "joint_states", self._joints, newest(reliable=False)
        ).topic_name
        if self._origin is None:
            node.create_subscription(TFMessage, "tf_static", self._fixed_transforms, latched(100))
            self._tf = node.create_subscription(TFMessage, "tf", self._moving_transforms, 20, raw=True)

    def lack(self) -> str:
        """What keeps the state from being known now, if anything."""
        oldest = self._presence.ticks - self._presence.patience
        if silent := [name for name in self._needed if self._heard.get(name, -math.inf) < oldest]:
            return f"{self._topic} has no news of {'any joint' if len(silent) == len(self._needed) else silent[0]}"
        return "" if self._origin is not None else f"tf has no transform from {WORLD} to {self._odometry}"

    def state(self) -> RobotState:
        if lack := self.lack():
            raise DeviceError(lack)
        reading, gripper = self.latest, self._robot.spec.gripper
        positions, (closed, opened) = reading.positions, gripper.positions
        assert self._origin is not None
        own = np.array([[positions[name] for name in self._base_joints]])
        x, y, heading = (_turned(own, self._origin[2]) + self._origin)[0].tolist()
        width = gripper.width * (positions[gripper.joint] - closed) / (opened - closed)
        return RobotState((x, y, heading), {name: positions[name] for name in self._robot.driven}, width, reading.stamp)

    def in_odometry(self, path: Array) -> Array:
        """Rows (x, y, heading) of the map, as positions of the base's joints."""
        assert self._origin is not None
        return _turned(path - self._origin, -self._origin[2])

    def settle(self, is_final: Callable[[Reading], bool], heed: Heed) -> None:
        """After a motion, wait for a reading that is known to be final, or for one that was taken since."""
        # The next reading may have been on its way already.
        enough = self.latest.number + 2
        while True:
            with self._news:
                if self._news.wait_for(lambda: self.latest.number >= enough or is_final(self.latest), 0.02):
                    return
            heed()

    def _joints(self, message: Any) -> None:
        # Each driver may publish its own joints.
        news = dict(zip(message.name, message.position, strict=False))
        with self._news:
            self.latest = Reading(
                {**self.latest.positions, **news}, decode_seconds(message.header.stamp), self.latest.number + 1
            )
            self._heard |= dict.fromkeys(news, self._presence.ticks)
            self._news.notify_all()

    def _fixed_transforms(self, message: Any) -> None:
        if any(each.child_frame_id == self._odometry and each.header.frame_id == WORLD for each in message.transforms):
            self._presence.host.node.destroy_subscription(self._tf)
            self._transforms(message)

    def _moving_transforms(self, data: bytes) -> None:
        # Nearly all of tf is the robot's own links, which are slow to decode and of no use here.
        if WORLD.encode() + b"\0" in data:
            self._transforms(deserialize_message(data, TFMessage))

    def _transforms(self, message: Any) -> None:
        for each in message.transforms:
            if (each.header.frame_id, each.child_frame_id) == (WORLD, self._odometry):
                shift, turn = each.transform.translation, each.transform.rotation
                heading = 2 * math.atan2(turn.z, turn.w)
                # A whole turn more or less would make the base's heading jump.
                if self._origin is not None:
                    heading += math.tau * round((self._origin[2] - heading) / math.tau)
                self._origin = np.array([shift.x, shift.y, heading])


def _turned(rows: Array, angle: float) -> Array:
    cos, sin = math.cos(angle), math.sin(angle)
    return rows @ np.array([[cos, sin, 0.0], [-sin, cos, 0.0], [0.0, 0.0, 1.0]])
