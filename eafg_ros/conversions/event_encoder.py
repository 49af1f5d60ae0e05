"""A run's events as messages on topics, to publish and to record alike."""

import contextlib
import platform
import re
import uuid
from collections.abc import Mapping, Sequence
from importlib import metadata
from typing import Any

from eafg_core import events
from eafg_core.gate.port import GateRequest
from eafg_core.perception.voxel_grid import VoxelGrid
from eafg_core.ports import PlanRequest
from eafg_core.reasoning.port import Picture, Situation
from eafg_core.world.plans import Plan
from eafg_core.world.robot import RobotDescription
from eafg_ros.conversions import frames, maps, plans, reasoning, topics
from eafg_ros.conversions.basics import encode_header, encode_settings, named
from eafg_ros.conversions.message_builder import Fields
from eafg_ros.conversions.results import encode_result
from eafg_ros.conversions.topics import Topic
from eafg_ros.conversions.world import encode_belief, encode_grid

FORMAT = 2
_PACKAGES = ("eafg", "numpy", "numba", "scipy", "opencv-python-headless", "pybullet", "rosbags")


def kind_of(event: type[events.Event]) -> str:
    return re.sub(r"(?<!^)(?=[A-Z])", "_", event.__name__).lower()


class EventEncoder:
    """Serves one run, and must get all its events in order. `settings` are the result's `options`, with no key."""

    def __init__(self, robot: RobotDescription, settings: Mapping[str, Any], frame: str = topics.WORLD_FRAME) -> None:
        """`frame` is the scene's name in the tf that goes with the messages."""
        self._robot, self._settings, self._frame = robot, settings, frame
        self._run, self._sequence, self._stamp = uuid.uuid4().hex, 0, -1
        self._grids: Mapping[str, VoxelGrid] = {}
        self._pictures: Sequence[Picture] = ()

    def messages(self, event: events.Event, stamp: int) -> list[tuple[Topic, Fields]]:
        """What to send for an event at `stamp` nanoseconds. Its own message comes last."""
        self._stamp = max(stamp, self._stamp + 1)
        fields = {"kind": kind_of(type(event)), **self._content(event)}
        if isinstance(event, events.Answer):
            fields |= {"seconds": event.seconds, "exchanges": reasoning.encode_exchanges(events.exchanges_in(event))}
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
                return {"start": [self._start(event)]}
            case events.RequirementsAsked(request=asked):
                layout, words = reasoning.encode_layout(asked.layout), reasoning.encode_predicates(asked.predicates)
                query = {**named(asked, "goal kinds feedback"), "layout": layout, "predicates": words}
                return {"requirements_query": [query]}
            case events.RequirementsAnswered():
                return {"requirements": [reasoning.encode_requirements(event.reply.requirements)]}
            case events.RequirementsFrozen():
                return {"requirements": [reasoning.encode_requirements(event.requirements)]}
            case events.SubgoalsAsked():
                return {"phase": event.phase, **self._shown(event.situation)}
            case events.SubgoalsAnswered():
                return {"phase": event.phase, "proposal": [named(event.proposal, "subgoals give_up reason missing")]}
            case events.SentBack():
                return {"faults": event.faults, "names": event.instead}
            case events.GateAsked():
                return self._shown(event.request.situation) | self._known(event.request)
            case events.GateAnswered():
                return {"round": event.round, "decision": [reasoning.encode_decision(event.decision)]}
            case events.ModelFailed():
                return {"faults": [event.message]}
            case events.SubgoalBegun():
                return named(event, "phase subgoal")
            case events.SubgoalEnded():
                return {"attempt": [reasoning.encode_attempt(event.attempt)]}
            case events.PlanAsked():
                return {"plan_query": [plans.encode_query(event.request)], **self._known(event.request)}
            case events.PlanAnswered(plan=plan) | events.ExecutionAsked(plan=plan):
                if isinstance(plan, Plan):
                    return {"plan": [plans.encode_plan(plan)]}
                return {"unsolved": [plans.encode_unsolved(plan)]}
            case events.ExecutionAnswered():
                return {"execution": [plans.encode_execution(event.execution)]}
            case events.FrameAsked():
                return {"frame_index": event.index}
            case events.FrameAnswered():
                return {"frame_index": event.index, "frame": [frames.encode_frame(event.frame, self._stamp)]}
            case events.Detected():
                return {"frame_index": event.index, "detections": [frames.encode_detections(event.detections)]}
            case events.Perceived():
                return {"frame_index": event.index, "names": event.new_objects}
            case events.Ended():
                return {"conclusion": [named(event.conclusion, "outcome cause reason missing uninspected left_on")]}
        raise TypeError(f"{type(event).__name__} has no message")

    def _start(self, event: events.Started) -> Fields:
        options = named(event.options, "seed audit rounds mosaic findings labels")
        return {
            "goal": event.goal,
            "map": maps.encode_map(event.map),
            "robot": maps.encode_robot(self._robot),
            "options": options | {"predicates": reasoning.encode_predicates(event.options.predicates)},
            "settings": encode_settings(self._settings),
            "versions": encode_settings(_versions()),
        }

    def _shown(self, situation: Situation) -> Fields:
        before, self._pictures = self._pictures, situation.pictures
        return {"situation": [reasoning.encode_situation(situation, before)]}

    def _known(self, request: GateRequest | PlanRequest) -> Fields:
        before, self._grids = self._grids, request.coverage.grids
        grids = [
            {"region": name} if before.get(name) is grid else encode_grid(name, grid)
            for name, grid in self._grids.items()
        ]
        return {"belief": [encode_belief(request.belief)], "coverage": [{"grids": grids}]}


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _PACKAGES:
        with contextlib.suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions
