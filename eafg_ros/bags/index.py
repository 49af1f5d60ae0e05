"""What a bag holds of our topics, sorted into runs whatever the order in which it came."""

import re
import struct
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import yaml

from eafg_core.errors import InputError
from eafg_ros.bags.reader import FAULTS, messages_in, unpacked
from eafg_ros.conversions import topics
from eafg_ros.conversions.basics import NANO
from eafg_ros.conversions.event_encoder import FORMAT

SUFFIXES = (".mcap", ".db3")


class Entry(NamedTuple):
    kind: str
    stamp: int
    data: bytes


@dataclass
class BagIndex:
    path: Path
    """The bag's folder, or its one file."""
    runs: dict[tuple[str, str], dict[int, Entry]] = field(default_factory=dict)
    """By namespace and run, and then by sequence."""
    images: dict[tuple[str, int], Callable[[], bytes | memoryview]] = field(default_factory=dict)
    """By topic and stamp."""
    topics: set[str] = field(default_factory=set)


class _Cursor:
    """Reads the first fields of a message in CDR. The rest may be large, or of a format that is not known."""

    def __init__(self, data: bytes | memoryview) -> None:
        self._data, self._at, self._order = data, 4, "<" if data[1] & 1 else ">"

    def number(self) -> int:
        start = (self._at + 3) // 4 * 4
        self._at = start + 4
        return struct.unpack_from(f"{self._order}I", self._data, start)[0]

    def text(self) -> str:
        length = self.number()
        self._at += length
        return str(self._data[self._at - length : self._at - 1], "utf-8")

    def stamp(self) -> int:
        return self.number() * NANO + self.number()


def damaged(path: Path, why: object) -> InputError:
    return InputError(f"the bag {path} is damaged: {why}")


def catalogue_of(given: Path) -> BagIndex:
    """For a run's folder, a bag's folder or a bag's file."""
    try:
        path = given / "bag" if (given / "bag").is_dir() else given
        catalogue = BagIndex(path)
        files, promised = _files(path), _promised(path)
        count = sum(_take_in(catalogue, file) for file in files)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot read {given}: {getattr(error, 'strerror', None) or error}") from error
    if count < promised:
        raise damaged(path, f"it holds {count} of the {promised} messages that its metadata.yaml counts")
    return catalogue


def _files(path: Path) -> list[Path]:
    if not path.exists():
        raise InputError(f"{path} does not exist")
    found = sorted(path.iterdir(), key=_in_order) if path.is_dir() else [path]
    if files := [file for file in found if file.suffix in SUFFIXES and file.is_file()]:
        return files
    if any(file.suffix == ".zstd" for file in found):
        raise InputError(f"the files of {path} are compressed as a whole: unpack them with zstd -d")
    if bags := [*path.glob("*/bag"), *path.glob("runs/*/*/*/bag")]:
        raise InputError(f"{path} is a folder of runs: name one of them, such as {min(bags).parent}")
    raise InputError(f"{path} is no run and no bag: a bag is a .mcap or .db3 file, or a folder of them")


def _in_order(file: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), file.name)


def _promised(path: Path) -> int:
    if not (path / "metadata.yaml").is_file():
        return 0
    try:
        # A full disk may have left it empty.
        content = yaml.safe_load((path / "metadata.yaml").read_bytes())
        return int(content["rosbag2_bagfile_information"]["message_count"]) if content else 0
    except (yaml.YAMLError, LookupError, TypeError, ValueError) as error:
        raise damaged(path, "its metadata.yaml is not that of a rosbag2") from error


def _take_in(catalogue: BagIndex, file: Path) -> int:
    count, pictured = 0, tuple(f"/{topic.name}" for topic in topics.IMAGES.values())
    try:
        for stored in messages_in(file):
            count, topic = count + 1, "/" + stored.topic.lstrip("/")
            catalogue.topics.add(topic)
            if stored.type == topics.EVENTS.type:
                _take_event(catalogue, topic.rpartition("/")[0], bytes(unpacked(stored.data)))
            elif stored.type == topics.COLOR.type and topic.endswith(pictured):
                catalogue.images[topic, _Cursor(unpacked(stored.data)).stamp()] = stored.again
    except FAULTS as error:
        raise damaged(file, error) from error
    return count


def _take_event(catalogue: BagIndex, namespace: str, data: bytes) -> None:
    cursor = _Cursor(data)
    if (number := cursor.number()) > FORMAT:
        why = f"has the newer format {number}, and this release reads up to format {FORMAT}: upgrade eafg"
        raise InputError(f"the bag {catalogue.path} {why}")
    sequence, run, stamp, _, kind = cursor.number(), cursor.text(), cursor.stamp(), cursor.text(), cursor.text()
    catalogue.runs.setdefault((namespace, run), {})[sequence] = Entry(kind, stamp, data)
