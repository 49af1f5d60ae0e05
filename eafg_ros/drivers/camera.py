"""A client of an RGB-D camera's topics: it decodes one set of images into a frame, and changes none."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from eafg_msgs.msg import Legend
from sensor_msgs.msg import CameraInfo, Image
from std_srvs.srv import Trigger

from eafg_core.errors import DeviceError, InputError
from eafg_core.perception.frame import Frame, Label
from eafg_core.world.interfaces import CameraInterface
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Transform
from eafg_ros.conversions import frames
from eafg_ros.conversions.basics import decode_seconds
from eafg_ros.conversions.messages import decode
from eafg_ros.graph.calls import CancelCheck, Service
from eafg_ros.graph.qos import as_offered, latched
from eafg_ros.graph.watchdog import TICK, Watchdog

_TRIGGERED_WAIT = 30.0


class Camera:
    """A triggered camera sends each frame once. Any other streams, and is listened to only while a frame is wanted."""

    def __init__(self, watchdog: Watchdog, names: CameraInterface) -> None:
        self._watchdog, self._names, self._node = watchdog, names, watchdog.host.node
        self.trigger = Service(watchdog, Trigger, names.trigger, "simulator") if names.trigger else None
        self._kinds = {names.color: Image, names.depth: Image, names.info: CameraInfo}
        self._kinds |= {names.labels: Image, names.legend: Legend} if names.labels else {}
        self._latest: dict[str, Any] = {}
        self._streams: list[Any] = []
        self._news = threading.Condition()
        for topic, kind in self._kinds.items() if self.trigger else ():
            self._node.create_subscription(kind, topic, partial(self._heard, topic), latched())

    def capture(self, state: RobotState, pose: Transform, check_cancel: CancelCheck) -> Frame:
        """A frame taken since `state`, of a robot that stands still."""
        names, parts = self._names, self.messages(state.stamp, check_cancel)
        try:
            colour, depth = frames.decode_colour(parts[names.color]), frames.decode_depth(parts[names.depth])
            labels = frames.decode_image(parts[names.labels], ("16UC1", "mono16")) if names.labels else None
            lens = frames.decode_rectified(parts[names.info])
        except InputError as error:
            raise DeviceError(f"the camera's frame is of no use: {error}") from error
        if any(image is not None and image.shape[:2] != depth.shape for image in (colour, labels)):
            raise DeviceError("the camera's images differ in size: depth and labels must be registered to the colour")
        legend = decode(tuple[Label, ...], parts[names.legend].labels) if names.labels else ()
        return Frame(colour, depth, lens, pose, state, labels, legend)

    def messages(self, since: float, check_cancel: CancelCheck) -> dict[str, Any]:
        """One of each topic, by its name."""
        with self._news:
            self._latest = {topic: message for topic, message in self._latest.items() if topic == self._names.info}
        if self.trigger is None:
            with self._listening():
                return self._await(since, 2 * self._watchdog.patience * TICK, check_cancel)
        if not (response := self.trigger.call(Trigger.Request(), check_cancel)).success:
            raise DeviceError(f"the camera took no frame: {response.message}")
        return self._await(since, _TRIGGERED_WAIT, check_cancel)

    @contextmanager
    def _listening(self) -> Iterator[None]:
        """Decoding a whole stream would take the time in which the base is to be steered."""

        def listen() -> None:
            for topic, kind in self._kinds.items():
                heard, delivery = partial(self._heard, topic), as_offered(self._node, topic)
                self._streams.append(self._node.create_subscription(kind, topic, heard, delivery))

        def leave() -> None:
            while self._streams:
                self._node.destroy_subscription(self._streams.pop())

        self._watchdog.host.soon(listen)
        try:
            yield
        finally:
            self._watchdog.host.soon(leave)

    def _await(self, since: float, seconds: float, check_cancel: CancelCheck) -> dict[str, Any]:
        deadline = self._watchdog.ticks + seconds / TICK
        while True:
            with self._news:
                if self._news.wait_for(lambda: not self._lacking(since), 0.02):
                    return dict(self._latest)
                if self._watchdog.ticks > deadline:
                    topics = self._lacking(since)
                    what = "only stale frames" if set(topics) <= self._latest.keys() else "no frame"
                    raise DeviceError(f"{what} came on {', '.join(topics)} within {seconds:g} s")
            check_cancel()

    def _lacking(self, since: float) -> list[str]:
        names = self._names
        stamps = {topic: decode_seconds(message.header.stamp) for topic, message in self._latest.items()}
        # A legend explains one label image only.
        if names.labels and stamps.get(names.labels) != stamps.get(names.legend):
            stamps.pop(names.legend, None)
        return [name for name in self._kinds if name not in stamps or (name != names.info and stamps[name] < since)]

    def _heard(self, topic: str, message: Any) -> None:
        with self._news:
            self._latest[topic] = message
            self._news.notify_all()
