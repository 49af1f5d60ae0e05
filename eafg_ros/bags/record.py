"""Opens one run in a bag: its events, frames and result."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

from eafg_core import events as core
from eafg_core.errors import InputError
from eafg_core.evidence.words import listed
from eafg_core.perception.frame import Frame
from eafg_core.world.robot import RobotDescription
from eafg_ros.bags.index import BagIndex, catalogue_of, damaged, image_key
from eafg_ros.bags.reader import FAULTS
from eafg_ros.conversions import topics
from eafg_ros.conversions.basics import decode_settings
from eafg_ros.conversions.event_decoder import EventDecoder, decode_started
from eafg_ros.conversions.message_builder import Message
from eafg_ros.conversions.messages import decode_frame
from eafg_ros.conversions.results import decode_result
from eafg_ros.conversions.robot_model import decode_robot


def open_record(path: str | Path, run: int | None = None) -> "Record":
    """The run in a run's folder, a bag's folder, or a `.mcap` or `.db3` file. `run` picks one of several, from 1.

    Raises `InputError` for a bag that is damaged, lacks topics or has a newer format.
    """
    catalogue = catalogue_of(Path(path))
    runs, where = list(catalogue.runs), f"the bag {catalogue.path}"
    if not runs:
        found = f"it has {listed(sorted(catalogue.topics))}" if catalogue.topics else "it holds no message"
        raise InputError(f"{where} lacks the topic {topics.EVENTS.name} ({topics.EVENTS.type}): {found}")
    if (run is None and len(runs) > 1) or (run is not None and not 1 <= run <= len(runs)):
        raise InputError(f"{where} holds {len(runs)} run{'s' * (len(runs) > 1)}: pick one with --run, from 1")
    namespace, name = runs[(run or 1) - 1]
    numbered = catalogue.runs[namespace, name]
    if 0 not in numbered:
        raise InputError(f"{where} lacks the run's first {min(numbered)} events: the recording began too late")
    if numbered[0].kind != "started":
        raise InputError(f"{where} lacks the run's start: the run was cancelled, or broke, before it began")
    if max(numbered) >= len(numbered):
        lost = next(number for number in range(len(numbered)) if number not in numbered)
        raise damaged(catalogue.path, f"event {lost} of the run is missing")
    return Record(catalogue, namespace, [numbered[number] for number in range(len(numbered))])


class Record:
    """Events are converted, and images read, only as they are asked for. That too may raise `InputError`."""

    def __init__(self, catalogue: BagIndex, namespace: str, entries: list[Message]) -> None:
        self.path = catalogue.path
        self._catalogue, self._namespace, self._entries = catalogue, namespace, entries
        self.whole = any(entry.kind == "ended" for entry in entries)
        """False when the run was cut short."""
        with self._reading():
            self._start = entries[0].start[0]
            self._started = decode_started(self._start)
            self.settings, self.versions = decode_settings(self._start.settings), decode_settings(self._start.versions)
            self._frames = [entry for entry in entries if entry.kind == "frame_answered"]
            wanted = [(entry.sequence, self._keys(entry).values()) for entry in self._frames]
        self.goal, self.map, self.options = self._started.goal, self._started.map, self._started.options
        for index, (at, keys) in enumerate(wanted):
            self._do_without([key[0] for key in keys if key not in catalogue.images], index, at)

    @cached_property
    def robot(self) -> RobotDescription:
        with self._reading():
            return decode_robot(self._start.robot)

    @cached_property
    def result(self) -> dict[str, Any] | None:
        """The content of `result.json`, with the folder where the record is now. None if it did not get that far."""
        if self._entries[-1].kind != "result":
            return None
        with self._reading():
            return decode_result(self._entries[-1].result[0]) | {"folder": str(self.folder)}

    @property
    def folder(self) -> Path:
        """The run's folder, or for a bag that is in none, the bag's."""
        bag = self.path.absolute() if self.path.is_dir() else self.path.absolute().parent
        return bag.parent if bag.name == "bag" else bag

    def events(self, images: bool = True) -> Iterator[core.Event]:
        """The run's events as its listeners got them. Without `images`, those of the frames are empty."""
        stream, index = EventDecoder(self._started), 0
        for entry in self._entries:
            with self._reading():
                event = self._started if entry.kind == "started" else stream.event(entry)
            if images and isinstance(event, core.FrameAnswered):
                event, index = replace(event, frame=self.frame(index)), index + 1
            if event is not None:
                yield event

    def frame(self, index: int) -> Frame:
        """The run's frame of that number, from 0."""
        message = self._frames[index]
        with self._reading():
            images = {
                name: self._catalogue.image(self._catalogue.images[key]()) for name, key in self._keys(message).items()
            }
            return decode_frame(replace(message.frame[0], **images))

    def _keys(self, entry: Message) -> dict[str, tuple[str, int, int]]:
        return {
            name: image_key(f"{self._namespace}/{topic.name}", entry)
            for name, topic in topics.IMAGES.items()
            if getattr(entry.frame[0], name).width
        }

    def _do_without(self, names: list[str], index: int, at: int) -> None:
        """A recorder that was killed may have got the last frame's event, and not yet its images."""
        if absent := [name for name in names if name not in self._catalogue.topics]:
            raise InputError(f"the bag {self.path} lacks the topic{'s' * (len(absent) > 1)} {listed(absent)}")
        if names and (self.whole or index < len(self._frames) - 1):
            raise InputError(f"the bag {self.path} lacks frame {index} on {listed(names)}")
        if names:
            del self._entries[at:]

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except (*FAULTS, OSError, InputError) as error:
            raise damaged(self.path, error) from error
