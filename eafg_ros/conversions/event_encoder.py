"""A run's events as messages on topics, to publish and to record alike."""

import contextlib
import platform
import uuid
from collections.abc import Mapping, Sequence
from importlib import metadata
from typing import Any

from eafg_core import events
from eafg_core.gate.port import GateRequest
from eafg_core.migrations import FORMAT
from eafg_core.perception.voxel_grid import VoxelGrid
from eafg_core.ports import PlanRequest
from eafg_core.reasoning.port import Picture, Situation
from eafg_core.world.robot import RobotDescription
from eafg_ros.conversions import topics
from eafg_ros.conversions.basics import encode_header, encode_settings
from eafg_ros.conversions.instance_deltas import InstanceDeltas
from eafg_ros.conversions.message_builder import Fields
from eafg_ros.conversions.messages import EVENT_KINDS, EXCHANGES, encode, encode_fields, encode_frame, encode_grid
from eafg_ros.conversions.results import encode_result
from eafg_ros.conversions.robot_model import encode_robot
from eafg_ros.conversions.topics import Topic

_PACKAGES = ("eafg", "numpy", "numba", "scipy", "opencv-python-headless", "pybullet", "rosbags")


class EventEncoder:
    """Serves one run, and must get all its events in order. `settings` are the result's `options`, with no key."""

    def __init__(self, robot: RobotDescription, settings: Mapping[str, Any], frame: str = topics.WORLD_FRAME) -> None:
        """`frame` is the scene's name in the tf that goes with the messages."""
        self._robot, self._settings, self._frame = robot, settings, frame
        self._run, self._sequence, self._stamp = uuid.uuid4().hex, 0, -1
        self._grids: Mapping[str, VoxelGrid] = {}
        self._pictures: Sequence[Picture] = ()
        self._instances = InstanceDeltas()

    def messages(self, event: events.Event, stamp: int) -> list[tuple[Topic, Fields]]:
        """What to send for an event at `stamp` nanoseconds. Its own message comes last."""
        self._stamp = max(stamp, self._stamp + 1)
        fields = {"kind": EVENT_KINDS[type(event)], **self._content(event)}
        if isinstance(event, events.Answer):
            fields |= {"seconds": event.seconds, "exchanges": encode(events.exchanges_in(event), EXCHANGES)}
        self._instances.omit(fields)
        beside = []
        for frame in fields.get("frame", ()):
            beside = [(topic, frame[name]) for name, topic in topics.IMAGES.items() if frame[name]]
            beside.append((topics.CAMERA_INFO, frame["camera_info"]))
            frame |= {name: {**frame[name], "data": ()} for name in topics.IMAGES}
        return [*beside, self._numbered(fields)]

    def result(self, document: Mapping[str, Any], stamp: int) -> list[tuple[Topic, Fields]]:
        """What to send last, for the content of `result.json`."""
        self._stamp = max(stamp, self._stamp + 1)
        return [self._numbered({"kind": "result", "result": [encode_result({**document, "folder": ""})]})]

    def _numbered(self, fields: Fields) -> tuple[Topic, Fields]:
        header = encode_header(self._stamp, self._frame)
        fields |= {"format": FORMAT, "sequence": self._sequence, "run": self._run, "header": header}
        self._sequence += 1
        return topics.EVENTS, fields

    def _content(self, event: events.Event) -> Fields:
        match event:
            case events.Started():
                settings, versions = encode_settings(self._settings), encode_settings(_versions())
                start = {"robot": encode_robot(self._robot), "settings": settings, "versions": versions}
                return {"start": [encode(event) | start]}
            case events.SubgoalsAsked():
                return encode_fields(event, "situation") | self._shown(event.situation)
            case events.GateAsked(request=asked):
                return encode_fields(event, "request") | self._shown(asked.situation) | self._known(asked)
            case events.PlanAsked():
                return encode(event) | self._known(event.request)
            case events.FrameAnswered():
                return encode_fields(event, "frame") | {"frame": [encode_frame(event.frame, self._stamp)]}
        return encode(event)

    def _shown(self, situation: Situation) -> Fields:
        before, self._pictures = self._pictures, situation.pictures
        pictures = [
            encode_fields(each, "image") if place < len(before) and before[place].image is each.image else encode(each)
            for place, each in enumerate(situation.pictures)
        ]
        return {"situation": [encode_fields(situation, "pictures") | {"pictures": pictures}]}

    def _known(self, request: GateRequest | PlanRequest) -> Fields:
        before, self._grids = self._grids, request.coverage.grids
        grids = [
            {"region": name} if before.get(name) is grid else encode_grid(name, grid)
            for name, grid in self._grids.items()
        ]
        coverage = encode_fields(request.coverage, "grids") | {"grids": grids}
        return {"belief": [encode(request.belief)], "coverage": [coverage]}


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _PACKAGES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions
