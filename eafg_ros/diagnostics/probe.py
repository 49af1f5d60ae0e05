"""A node that samples a robot's topics and tf for a few seconds."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from nav_msgs.msg import Odometry
from sensor_msgs.msg import JointState
from tf2_msgs.msg import TFMessage

from eafg_core.world.interfaces import Interfaces
from eafg_core.world.transforms import Transform, invert
from eafg_ros.conversions.basics import NANO, decode_pose, decode_seconds
from eafg_ros.drivers.camera import Camera
from eafg_ros.graph.host import hosted
from eafg_ros.graph.qos import latched, newest
from eafg_ros.graph.watchdog import Watchdog

_LISTENING = 2.0


@dataclass(frozen=True)
class Check:
    subject: str
    detail: str
    remedy: str = ""
    """Empty if all is well."""


class Survey:
    def __init__(self, watchdog: Watchdog, names: Interfaces) -> None:
        self.node, self.names = watchdog.host.node, names
        self.camera = Camera(watchdog, names.camera.model_copy(update={"labels": None}))
        self.joints: list[Any] = []
        self.odometry: list[Any] = []
        self.ages: list[float] = []
        """Of the joint states as they came, by this machine's clock."""
        self.links: dict[str, Any] = {}
        """tf's latest transform to each frame."""
        node, anyone = self.node, newest(reliable=False, depth=50)
        node.create_subscription(JointState, names.joint_states, self._joints, anyone)
        if names.wheels:
            node.create_subscription(Odometry, names.wheels.odometry, self.odometry.append, anyone)
        node.create_subscription(TFMessage, "tf", self._transforms, anyone)
        node.create_subscription(TFMessage, "tf_static", self._transforms, latched(100))

    def pose(self, frame: str, child: str) -> Transform | None:
        """Of one frame in another, if tf joins them."""
        (root, pose), (other_root, other) = self._rooted(frame), self._rooted(child)
        return invert(pose) @ other if root == other_root else None

    def _rooted(self, frame: str) -> tuple[str, Transform]:
        pose, links = np.eye(4), dict(self.links)
        while link := links.pop(frame, None):
            frame, step = link.header.frame_id, link.transform
            pose = decode_pose(SimpleNamespace(position=step.translation, orientation=step.rotation)) @ pose
        return frame, pose

    def _joints(self, message: Any) -> None:
        self.joints.append(message)
        self.ages.append(self.node.get_clock().now().nanoseconds / NANO - decode_seconds(message.header.stamp))

    def _transforms(self, message: Any) -> None:
        self.links.update({each.child_frame_id: each for each in message.transforms})


@contextmanager
def surveyed(names: Interfaces, namespace: str, patience: float) -> Iterator[Survey]:
    closing = threading.Event()
    with hosted("eafg_doctor", closing, ["--ros-args", "-r", f"__ns:=/{namespace.strip('/')}"]) as host:
        survey = Survey(Watchdog(host, patience / 2), names)
        spinner = threading.Thread(target=host.spin)
        spinner.start()
        try:
            # Until the joints report, and a while longer for the rest.
            deadline = time.monotonic() + patience
            while not survey.joints and time.monotonic() < deadline:
                time.sleep(0.05)
            time.sleep(_LISTENING)
            yield survey
        finally:
            closing.set()
            spinner.join()
