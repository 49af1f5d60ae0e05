"""Indexes a bag: its events by run and sequence, and its images by stamp, whatever the order of arrival."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import yaml
import zstandard

from eafg_core.errors import InputError
from eafg_core.migrations import FORMAT
from eafg_ros.bags.formats import format_of, read_event
from eafg_ros.bags.reader import FAULTS, Stored, messages_in
from eafg_ros.conversions import topics
from eafg_ros.conversions.message_builder import Message
from eafg_ros.conversions.typestore import typestore

SUFFIXES = (".mcap", ".db3")
_IMAGE_TOPICS = tuple(f"/{topic.name}" for topic in topics.IMAGES.values())


@dataclass
class BagIndex:
    path: Path
    """The bag's folder, or its one file."""
    compressed: bool
    """Whether rosbag2 compressed each message by itself, with zstd."""
    runs: dict[tuple[str, str], dict[int, Message]] = field(default_factory=dict)
    """`Event` messages of today's type, by namespace and run, and then by sequence."""
    images: dict[tuple[str, int, int], Callable[[], bytes]] = field(default_factory=dict)
    """Reads an image's data, by `image_key`."""
    topics: set[str] = field(default_factory=set)

    def add_file(self, file: Path) -> int:
        """Gives the count of its messages."""
        try:
            return len([*map(self._add, messages_in(file))])
        except FAULTS as error:
            raise damaged(file, error) from error

    def _add(self, stored: Stored) -> None:
        topic = "/" + stored.topic.lstrip("/")
        self.topics.add(topic)
        if stored.type == topics.EVENTS.type:
            data = self._cdr(stored.data)
            if (number := format_of(data)) > FORMAT:
                why = f"has the newer format {number}, and this release reads up to format {FORMAT}: upgrade eafg"
                raise InputError(f"the bag {self.path} {why}")
            event = read_event(data, stored.definition)
            self.runs.setdefault((topic.rpartition("/")[0], event.run), {})[event.sequence] = event
        elif stored.type == topics.COLOR.type and topic.endswith(_IMAGE_TOPICS):
            self.images[image_key(topic, self.image(stored.data))] = stored.reread

    def image(self, data: bytes) -> Message:
        """The `sensor_msgs/Image` in a message's data."""
        return typestore().deserialize_cdr(self._cdr(data), topics.COLOR.type)

    def _cdr(self, data: bytes) -> bytes:
        return zstandard.ZstdDecompressor().decompressobj().decompress(data) if self.compressed else data


def image_key(topic: str, stamped: Message) -> tuple[str, int, int]:
    """An image has the stamp of its frame's event."""
    return topic, stamped.header.stamp.sec, stamped.header.stamp.nanosec


def damaged(path: Path, why: object) -> InputError:
    return InputError(f"the bag {path} is damaged: {why}")


def catalogue_of(given: Path) -> BagIndex:
    """The index of a run's folder, a bag's folder or a bag's file."""
    try:
        path = given / "bag" if (given / "bag").is_dir() else given
        files, (promised, compressed) = storage_files(path), metadata_of(path)
        catalogue = BagIndex(path, compressed)
        count = sum(map(catalogue.add_file, files))
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {given}: {getattr(error, 'strerror', None) or error}") from error
    if count < promised:
        raise damaged(path, f"it holds {count} of the {promised} messages that its metadata.yaml counts")
    return catalogue


def storage_files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    found = [*path.iterdir()] if path.is_dir() else [path]
    found.sort(key=lambda file: re.sub(r"\d+", lambda digits: digits[0].zfill(12), file.name))
    if files := [file for file in found if file.suffix in SUFFIXES and file.is_file()]:
        return files
    if any(file.suffix == ".zstd" for file in found):
        raise InputError(f"the files of {path} are compressed as a whole: unpack them with zstd -d")
    if bags := [*path.glob("*/bag"), *path.glob("runs/*/*/*/bag")]:
        raise InputError(f"{path} is a folder of runs: name one of them, such as {min(bags).parent}")
    raise InputError(f"{path} is no run and no bag: a bag is a .mcap or .db3 file, or a folder of them")


def metadata_of(path: Path) -> tuple[int, bool]:
    """How many messages `metadata.yaml` counts, and whether it says that each is compressed."""
    file = path / "metadata.yaml"
    try:
        # A full disk may have left it empty.
        if not (content := file.is_file() and yaml.safe_load(file.read_bytes())):
            return 0, False
        said = content["rosbag2_bagfile_information"]
        return int(said["message_count"]), str(said.get("compression_mode")).lower() == "message"
    except (yaml.YAMLError, LookupError, TypeError, ValueError) as error:
        raise damaged(path, "its metadata.yaml is not that of a rosbag2") from error
