"""Frames, from an RGB-D camera's topics."""

import threading
from functools import partial
from typing import Any

from eafg_msgs.msg import Legend
from sensor_msgs.msg import CameraInfo, Image
from std_srvs.srv import Trigger

from eafg_core.errors import DeviceError, InputError
from eafg_core.perception.frame import Frame
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Transform
from eafg_ros.convert import frames
from eafg_ros.convert.basics import decode_seconds
from eafg_ros.graph.calls import Heed, Service
from eafg_ros.graph.presence import TICK, Presence
from eafg_ros.graph.qos import latched, newest

_COLOUR, _DEPTH, _INFO = "camera/color/image_raw", "camera/depth/image_raw", "camera/color/camera_info"
_LABELS, _LEGEND = "camera/labels/image_raw", "camera/labels/legend"
_WAIT = 30.0


class Camera:
    """A triggered camera sends each frame once, reliably. Any other streams, and a lost frame does no harm."""

    def __init__(self, presence: Presence, *, triggered: bool, labelled: bool) -> None:
        self._presence = presence
        self.trigger = Service(presence, Trigger, "camera/trigger", "simulator") if triggered else None
        kinds = {_COLOUR: Image, _DEPTH: Image, _INFO: CameraInfo}
        kinds |= {_LABELS: Image, _LEGEND: Legend} if labelled else {}
        self._topics = tuple(kinds)
        self._latest: dict[str, Any] = {}
        self._news = threading.Condition()
        for topic, kind in kinds.items():
            delivery = latched() if triggered else newest(reliable=False)
            presence.host.node.create_subscription(kind, topic, partial(self._heard, topic), delivery)

    def capture(self, state: RobotState, pose: Transform, heed: Heed) -> Frame:
        """A frame taken since `state`, of a robot that stands still."""
        with self._news:
            self._latest = {topic: message for topic, message in self._latest.items() if topic == _INFO}
        if self.trigger and not (response := self.trigger.call(Trigger.Request(), heed)).success:
            raise DeviceError(f"the camera took no frame: {response.message}")
        parts = self._await(state.stamp, heed)
        try:
            colour, depth = frames.decode_colour(parts[_COLOUR]), frames.decode_depth(parts[_DEPTH])
            labels = frames.decode_image(parts[_LABELS], ("16UC1", "mono16")) if _LABELS in parts else None
            lens = frames.decode_camera_info(parts[_INFO])
        except InputError as error:
            raise DeviceError(f"the camera's frame is of no use: {error}") from error
        if any(image is not None and image.shape[:2] != depth.shape for image in (colour, labels)):
            raise DeviceError("the camera's images differ in size: depth and labels must be registered to the colour")
        legend = frames.decode_legend(parts[_LEGEND].labels) if _LEGEND in parts else ()
        return Frame(colour, depth, lens, pose, state, labels, legend)

    def _await(self, since: float, heed: Heed) -> dict[str, Any]:
        deadline = self._presence.ticks + _WAIT / TICK
        while True:
            with self._news:
                if self._news.wait_for(lambda: not self._lacking(since), 0.02):
                    return dict(self._latest)
                if self._presence.ticks > deadline:
                    raise DeviceError(f"no frame came on {', '.join(self._lacking(since))} within {_WAIT:g} s")
            heed()

    def _lacking(self, since: float) -> list[str]:
        stamps = {topic: decode_seconds(message.header.stamp) for topic, message in self._latest.items()}
        # A legend explains one label image only.
        if stamps.get(_LABELS) != stamps.get(_LEGEND):
            stamps.pop(_LEGEND, None)
        return [name for name in self._topics if name not in stamps or (name != _INFO and stamps[name] < since)]

    def _heard(self, topic: str, message: Any) -> None:
        with self._news:
            self._latest[topic] = message
            self._news.notify_all()
