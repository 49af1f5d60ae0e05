"""Writes a rosbag2 in MCAP that stays readable up to its last checkpoint if the process dies or the disk fills."""

import contextlib
import os
import sys
from collections import Counter
from pathlib import Path
from typing import Any

import yaml
from mcap.writer import Writer

from eafg_core.migrations import FORMAT
from eafg_ros.conversions.message_builder import Fields, build
from eafg_ros.conversions.topics import Topic
from eafg_ros.conversions.typestore import definition_of, typestore


def serialised(topic: Topic, fields: Fields) -> memoryview:
    """A message of the topic's type, in CDR."""
    store = typestore()
    return store.serialize_cdr(build(store.types[topic.type], fields), topic.type)


class BagWriter:
    """Any method but `abandon` may raise `OSError`, after which only that one may be called."""

    def __init__(self, folder: Path) -> None:
        self._path, self._checkpoint = folder / "bag.mcap", 0
        self._channels: dict[Topic, int] = {}
        self._counts: Counter[Topic] = Counter()
        self._first = self._last = 0
        folder.mkdir(parents=True)
        self._write_metadata()
        self._file = self._path.open("wb")
        # Only a checkpoint ends a chunk, so an event and its images are kept or lost together.
        self._writer = Writer(self._file, chunk_size=sys.maxsize)
        self._writer.start("ros2")

    def write(self, topic: Topic, stamp: int, data: bytes | memoryview) -> None:
        """Add a serialised message at `stamp` nanoseconds."""
        if topic not in self._channels:
            schema = self._writer.register_schema(topic.type, "ros2msg", definition_of(topic.type).encode())
            offered = {"offered_qos_profiles": _qos(topic)}
            self._channels[topic] = self._writer.register_channel(f"/{topic.name}", "cdr", schema, offered)
        self._writer.add_message(self._channels[topic], stamp, bytes(data), stamp)
        self._counts[topic] += 1
        self._first, self._last = min(self._first or stamp, stamp), max(self._last, stamp)

    def checkpoint(self) -> None:
        """Hand all that has been written to the operating system, where it outlives the process."""
        self._writer.flush()
        self._checkpoint = self._file.tell()

    def close(self) -> None:
        """Add the index, and the counts of messages to `metadata.yaml`."""
        self._writer.add_metadata("rosbag2", {"serialized_metadata": yaml.safe_dump(self._metadata())})
        self._writer.finish()
        self._file.close()
        self._write_metadata()

    def abandon(self) -> None:
        """Truncate the file to the last checkpoint."""
        with contextlib.suppress(OSError):
            self._file.close()
        with contextlib.suppress(OSError):
            os.truncate(self._path, self._checkpoint)

    def _write_metadata(self) -> None:
        draft = self._path.with_name("metadata.yaml.tmp")
        draft.write_text(yaml.safe_dump({"rosbag2_bagfile_information": self._metadata()}), encoding="utf-8")
        draft.replace(draft.with_suffix(""))

    def _metadata(self) -> dict[str, Any]:
        def extent() -> dict[str, Any]:
            return {
                "starting_time": {"nanoseconds_since_epoch": self._first},
                "duration": {"nanoseconds": self._last - self._first},
                "message_count": self._counts.total(),
            }

        return {
            # Every Jazzy reads version 8, and only the later ones read 9.
            "version": 8,
            "storage_identifier": "mcap",
            **extent(),
            "relative_file_paths": [self._path.name],
            "files": [{"path": self._path.name, **extent()}],
            "topics_with_message_count": [
                {"topic_metadata": _topic_metadata(topic), "message_count": count}
                for topic, count in self._counts.items()
            ],
            "compression_format": "",
            "compression_mode": "",
            "custom_data": {"eafg_format": str(FORMAT)},
            "ros_distro": "jazzy",
        }


def _topic_metadata(topic: Topic) -> dict[str, str]:
    return {
        "name": f"/{topic.name}",
        "type": topic.type,
        "serialization_format": "cdr",
        "offered_qos_profiles": _qos(topic),
        "type_description_hash": typestore().hash_rihs01(topic.type),
    }


def _qos(topic: Topic) -> str:
    """In rmw's numbers: keep the last 10, reliable, automatic liveliness, and transient local (1) or volatile (2)."""
    policies = {"history": 1, "depth": 10, "reliability": 1, "liveliness": 1, "durability": 1 if topic.latched else 2}
    spans = ("deadline", "lifespan", "liveliness_lease_duration")
    infinite = {name: {"sec": 9223372036, "nsec": 854775807} for name in spans}
    return yaml.safe_dump([{**policies, **infinite, "avoid_ros_namespace_conventions": False}])
