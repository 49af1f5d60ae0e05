"""The latest joint states, odometry and map to odom transform in tf, with a watchdog for stale readings."""

import math
import threading
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from rclpy.serialization import deserialize_message
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage

from eafg_core.execution.se2 import near
from eafg_core.world.robot import RobotDescription
from eafg_core.world.transforms import Array
from eafg_ros.conversions.basics import NANO, decode_seconds
from eafg_ros.graph.calls import CancelCheck
from eafg_ros.graph.qos import latched, newest
from eafg_ros.graph.standard_messages import planar
from eafg_ros.graph.watchdog import Watchdog

_QUEUED = 4
_OVERTAKEN = 0.5
"""A stamp this little before the last is that of a late message. An earlier one is of a clock that began again."""
_ODOMETRY = ""
"""Its key among the joints' names."""


@dataclass(frozen=True)
class Reading:
    positions: Mapping[str, float]
    stamp: float
    number: int
    """How many joint states came before."""


@dataclass(frozen=True, eq=False)
class OdomPose:
    pose: Array
    """The base's x, y and heading in the odometry frame."""
    stamp: float


class StateMonitor:
    """A reading is stale once its stamp has not changed for `timeout`, or with `dated`, is that old by our clock."""

    def __init__(self, watchdog: Watchdog, robot: RobotDescription, timeout: float, *, dated: bool) -> None:
        self._watchdog, self.timeout, self._dated = watchdog, timeout, dated
        self._names, node = robot.spec.interfaces, watchdog.host.node
        self.latest = Reading({}, 0.0, 0)
        self._odometry = OdomPose(np.zeros(3), 0.0)
        self.odometry_in_map: Array = np.zeros(3)
        self._localised = math.inf if self._names.odom_frame == self._names.map_frame else -math.inf
        """The tick at which tf last said so."""
        commanded = (joint for joints in robot.controllers().values() for joint in joints)
        self._needed = (*commanded, robot.spec.gripper.joint)
        self._heard: dict[str, tuple[float, float]] = {}
        """The last stamp of each joint, and when it came."""
        self._news = threading.Condition()
        # Each driver may publish its own joints, so the newest message is not enough.
        delivery = newest(reliable=False, depth=_QUEUED)
        self._topic = node.create_subscription(JointState, self._names.joint_states, self._joints, delivery).topic_name
        if wheels := self._names.wheels:
            odometry = node.create_subscription(Odometry, wheels.odometry, self._rolled, newest(reliable=False))
            self._odometry_topic = odometry.topic_name
        if self._localised < 0:
            node.create_subscription(TFMessage, "tf_static", self._transforms, latched(100))
            node.create_subscription(TFMessage, "tf", self._moving_transforms, 20, raw=True)

    @property
    def base(self) -> OdomPose:
        if self._names.wheels:
            return self._odometry
        reading = self.latest
        return OdomPose(np.array([reading.positions[name] for name in self._names.base_joints]), reading.stamp)

    def lack(self) -> str:
        """What keeps the state from being known now, if anything."""
        if stale := [(name, why) for name in self._needed if (why := self._staleness(name))]:
            return f"{self._topic} {stale[0][1]} of {'any joint' if len(stale) == len(self._needed) else stale[0][0]}"
        if self._names.wheels and (why := self._staleness(_ODOMETRY)):
            return f"{self._odometry_topic} {why} of the base"
        if self._watchdog.ticks - self._localised > self._watchdog.patience:
            return f"tf has no transform from {self._names.map_frame} to {self._names.odom_frame}"
        return ""

    def settle(self, is_final: Callable[[Reading], bool], check_cancel: CancelCheck) -> None:
        """After a motion, wait for a reading that is known to be final, or for one that was taken since."""
        # Some may be queued, and one on its way.
        enough = self.latest.number + _QUEUED + 2
        self._await(lambda: self.latest.number >= enough or is_final(self.latest), check_cancel)

    def base_after(self, stamp: float, check_cancel: CancelCheck) -> OdomPose:
        self._await(lambda: self.base.stamp > stamp, check_cancel)
        return self.base

    def _await(self, arrived: Callable[[], bool], check_cancel: CancelCheck) -> None:
        while True:
            check_cancel()
            with self._news:
                if self._news.wait_for(arrived, 0.02):
                    return

    def _staleness(self, name: str) -> str:
        stamp, heard = self._heard.get(name, (0.0, -math.inf))
        if time.monotonic() - heard > self.timeout:
            return "has no news"
        age = self._watchdog.host.node.get_clock().now().nanoseconds / NANO - stamp if self._dated else 0.0
        return f"is {abs(age):.1f} s off this machine's clock in its news" if abs(age) > self.timeout else ""

    def _is_news(self, name: str, stamp: float) -> bool:
        last = self._heard.get(name, (-math.inf, 0.0))[0]
        if last - _OVERTAKEN < stamp < last:
            return False
        if stamp != last:
            self._heard[name] = stamp, time.monotonic()
        return True

    def _joints(self, message: Any) -> None:
        stamp, pairs = decode_seconds(message.header.stamp), zip(message.name, message.position, strict=False)
        with self._news:
            if news := {name: at for name, at in pairs if math.isfinite(at) and self._is_news(name, stamp)}:
                self.latest = Reading({**self.latest.positions, **news}, stamp, self.latest.number + 1)
                self._news.notify_all()

    def _rolled(self, message: Any) -> None:
        stamp, pose = decode_seconds(message.header.stamp), message.pose.pose
        found = planar(pose.position, pose.orientation)
        with self._news:
            if np.isfinite(found).all() and self._is_news(_ODOMETRY, stamp):
                self._odometry = OdomPose(near(found, self._odometry.pose), stamp)
                self._news.notify_all()

    def _moving_transforms(self, data: bytes) -> None:
        # Nearly all of tf is the robot's own links, which are slow to decode and of no use here.
        if self._names.map_frame.encode() + b"\0" in data:
            self._transforms(deserialize_message(data, TFMessage), self._watchdog.ticks)

    def _transforms(self, message: Any, until: float = math.inf) -> None:
        for each in message.transforms:
            if (each.header.frame_id, each.child_frame_id) == (self._names.map_frame, self._names.odom_frame):
                found = planar(each.transform.translation, each.transform.rotation)
                if np.isfinite(found).all():
                    self.odometry_in_map, self._localised = found, until
