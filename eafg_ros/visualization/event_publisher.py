"""A run's events on topics, since Jazzy's recorder takes no actions."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Any

from eafg_core import events
from eafg_core.world.robot import RobotDescription
from eafg_ros.conversions import topics
from eafg_ros.conversions.event_encoder import EventEncoder
from eafg_ros.conversions.message_builder import Fields, build, message_class
from eafg_ros.graph.host import Host
from eafg_ros.graph.qos import latched

_EVENTS, _FRAMES = 4000, 32
"""How many are kept for a subscriber that comes late, such as a recorder started beside the nodes."""


class EventPublisher:
    """A listener. `settings` are the result's `options`, and `frame` is the scene's name in tf."""

    def __init__(
        self, host: Host, robot: RobotDescription, settings: Mapping[str, Any], frame: str = topics.WORLD_FRAME
    ) -> None:
        self._fresh, self._clock = partial(EventEncoder, robot, settings, frame), host.node.get_clock()
        self._stream = self._fresh()
        self._publishers = {
            topic: host.publisher(
                message_class(topic.type), topic.name, latched(_EVENTS if topic == topics.EVENTS else _FRAMES)
            )
            for topic in topics.STREAM
        }

    def __call__(self, event: events.Event) -> None:
        if isinstance(event, events.Started):
            self._stream = self._fresh()
        self._send(self._stream.messages(event, self._clock.now().nanoseconds))

    def finish(self, result: Mapping[str, Any]) -> None:
        self._send(self._stream.result(result, self._clock.now().nanoseconds))

    def _send(self, messages: Iterable[tuple[topics.Topic, Fields]]) -> None:
        for topic, fields in messages:
            self._publishers[topic].publish(build(message_class(topic.type), fields))
