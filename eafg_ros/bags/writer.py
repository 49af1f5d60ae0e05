"""A rosbag2 in MCAP that can be read up to its last checkpoint, whatever befalls the process or the disk."""

import contextlib
import os
from pathlib import Path
from typing import Any, cast

import yaml
import zstandard
from rosbags.interfaces import Connection, Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import CompressionFormat, CompressionMode, StoragePlugin, Writer

from eafg_ros.conversions.event_encoder import FORMAT
from eafg_ros.conversions.message_builder import Fields, build
from eafg_ros.conversions.topics import Topic
from eafg_ros.conversions.typestore import typestore


def serialised(topic: Topic, fields: Fields) -> memoryview:
    store = typestore()
    return store.serialize_cdr(build(store.types[topic.type], fields), topic.type)


class BagWriter:
    """Any method but `abandon` may raise `OSError`, after which only that one may be called."""

    def __init__(self, folder: Path) -> None:
        # Every Jazzy reads version 8, and only the later ones read 9.
        self._writer = Writer(folder, version=8, storage_plugin=StoragePlugin.MCAP)
        self._writer.set_compression(CompressionMode.STORAGE, CompressionFormat.ZSTD)
        self._writer.set_custom_data("eafg_format", str(FORMAT))
        self._writer.open()
        self._storage = cast(Any, self._writer.storage)
        # rosbags gives its chunks no CRC, so the checksum is what shows damage.
        self._storage.compressor = zstandard.ZstdCompressor(level=1, write_checksum=True).compress
        self._connections: dict[Topic, Connection] = {}
        self._whole = 0

    def write(self, topic: Topic, stamp: int, data: bytes | memoryview) -> None:
        if topic not in self._connections:
            self._connections[topic] = self._writer.add_connection(
                f"/{topic.name}", topic.type, typestore=typestore(), offered_qos_profiles=[_qos(topic)]
            )
        self._writer.write(self._connections[topic], stamp, data)

    def checkpoint(self) -> None:
        """Hand all that has been written to the system, where it outlives the process."""
        if self._storage.chunk.bio.tell():
            self._storage.close_chunk()
        self._storage.bio.flush()
        if not self._whole:
            self._writer.metapath.write_text(yaml.safe_dump(_provisional(self._storage.path.name)), encoding="utf-8")
        self._whole = self._storage.bio.tell()

    def close(self) -> None:
        """Add the index, and write the true `metadata.yaml`."""
        self._writer.close()

    def abandon(self) -> None:
        """Go back to the last checkpoint."""
        with contextlib.suppress(OSError):
            self._storage.bio.close()
        with contextlib.suppress(OSError):
            os.truncate(self._storage.path, self._whole)


def _qos(topic: Topic) -> Qos:
    never = QosTime(9223372036, 854775807)
    durability = QosDurability.TRANSIENT_LOCAL if topic.latched else QosDurability.VOLATILE
    return Qos(
        QosHistory.KEEP_LAST,
        10,
        QosReliability.RELIABLE,
        durability,
        never,
        never,
        QosLiveliness.AUTOMATIC,
        never,
        False,
    )


def _provisional(name: str) -> dict[str, Any]:
    """What a bag says of itself until it is closed: that it has a file, and nothing yet of what is in it."""
    span = {"starting_time": {"nanoseconds_since_epoch": 0}, "duration": {"nanoseconds": 0}}
    return {
        "rosbag2_bagfile_information": {
            **span,
            "version": 4,
            "storage_identifier": "mcap",
            "relative_file_paths": [name],
            "message_count": 0,
            "topics_with_message_count": [],
            "compression_format": "",
            "compression_mode": "",
        }
    }
