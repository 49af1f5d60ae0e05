"""Reads the serialised messages in a rosbag2 storage file, MCAP or SQLite."""

import contextlib
import io
import sqlite3
import struct
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import IO, Any, NamedTuple

import zstandard
from mcap.exceptions import EndOfFile, McapError
from mcap.records import Channel, DataEnd, Message, Schema
from mcap.stream_reader import StreamReader
from rosbags.serde import SerdeError

_MAGIC = b"\x89MCAP0\r\n"
FAULTS = (
    *(ValueError, LookupError, RuntimeError, OverflowError, MemoryError),
    *(struct.error, sqlite3.Error, zstandard.ZstdError, McapError, SerdeError),
)
"""What a damaged file may raise."""


class Stored(NamedTuple):
    topic: str
    type: str
    definition: str
    """The type's embedded `ros2msg` definition, or empty."""
    data: bytes
    reread: Callable[[], bytes]
    """Reads the data from the file again, so that it need not stay in memory."""


def messages_in(path: Path) -> Iterator[Stored]:
    """In the file's order. An MCAP file that was never closed ends with its last whole chunk."""
    return _in_sqlite(path) if path.suffix == ".db3" else _in_mcap(path)


def _in_sqlite(path: Path) -> Iterator[Stored]:
    def query(text: str, *values: int) -> Iterator[Any]:
        with contextlib.closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True)) as database:
            yield from database.execute(text, values)

    def reread(number: int) -> bytes:
        [(data,)] = query("SELECT data FROM messages WHERE id = ?", number)
        return data

    definitions = {}
    if ("message_definitions",) in query("SELECT name FROM sqlite_master"):
        columns = "topic_type, encoded_message_definition"
        definitions = dict(query(f"SELECT {columns} FROM message_definitions WHERE encoding = 'ros2msg'"))
    rows = query("SELECT name, type, data, messages.id FROM messages JOIN topics ON topics.id = topic_id")
    for topic, kind, data, number in rows:
        yield Stored(topic, kind, definitions.get(kind, ""), data, partial(reread, number))


def _in_mcap(path: Path) -> Iterator[Stored]:
    @lru_cache(maxsize=2)
    def records_between(start: int, end: int) -> list[Any]:
        with path.open("rb") as file:
            file.seek(start)
            return list(_records(io.BytesIO(file.read(end - start)), skip_magic=True))

    def reread(start: int, end: int, index: int) -> bytes:
        return records_between(start, end)[index].data

    schemas, start = {0: ("", "")}, 0
    channels: dict[int, tuple[str, str, str]] = {}
    with path.open("rb") as file:
        # The records of one chunk all come at the same position in the file.
        for end, records in groupby(_records(file), lambda _: file.tell()):
            for index, record in enumerate(records):
                if isinstance(record, Message):
                    topic, kind, definition = channels[record.channel_id]
                    yield Stored(topic, kind, definition, record.data, partial(reread, start, end, index))
                elif isinstance(record, Schema):
                    schemas[record.id] = record.name, record.data.decode() if record.encoding == "ros2msg" else ""
                elif isinstance(record, Channel):
                    channels[record.id] = record.topic, *schemas[record.schema_id]
                elif isinstance(record, DataEnd):
                    return
            start = end
        file.seek(max(0, path.stat().st_size - len(_MAGIC)))
        if start and file.read() == _MAGIC:
            raise ValueError(f"it was closed, but its records break off at byte {start}")


def _records(stream: IO[bytes], skip_magic: bool = False) -> Iterator[Any]:
    """Up to the last whole one."""
    try:
        yield from StreamReader(stream, skip_magic=skip_magic, validate_crcs=not skip_magic).records
    except (EndOfFile, struct.error, UnicodeDecodeError) as error:
        if stream.read(1):
            raise ValueError(f"the record before byte {stream.tell()} is incomplete") from error
