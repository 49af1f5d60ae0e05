"""The messages in a bag's files, MCAP or SQLite. The readers of libraries refuse an MCAP file that has no end."""

import contextlib
import sqlite3
import struct
import zlib
from collections.abc import Callable, Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import lz4.frame
import zstandard

_MAGIC = b"\x89MCAP0\r\n"
_SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _DATA_END = 3, 4, 5, 6, 15
_OPENING, _CHUNK_HEAD = struct.Struct("<BQ"), struct.Struct("<16xQI")
_MESSAGE_HEAD = 22
FAULTS = (ValueError, LookupError, RuntimeError, struct.error, sqlite3.Error, zstandard.ZstdError)
"""What damage may raise."""


class Stored(NamedTuple):
    topic: str
    type: str
    data: bytes | memoryview
    again: Callable[[], bytes | memoryview]
    """Reads the data from the file once more, so that it need not be kept."""


def messages_in(path: Path) -> Iterator[Stored]:
    """In the file's order. An MCAP file that was never closed ends with its last whole chunk."""
    return _in_sqlite(path) if path.suffix == ".db3" else _McapFile(path).messages()


def unpacked(data: bytes | memoryview) -> bytes | memoryview:
    """A message's CDR, which rosbag2 may have compressed by itself."""
    return _unzstd(data) if data[:4] == zstandard.FRAME_HEADER else data


def _unzstd(data: bytes | memoryview) -> bytes:
    stream = zstandard.ZstdDecompressor().decompressobj(write_size=1 << 20)
    whole = stream.decompress(data)
    if not stream.eof:
        raise ValueError("compressed data ends too soon")
    return whole


def _in_sqlite(path: Path) -> Iterator[Stored]:
    def connect() -> contextlib.closing[sqlite3.Connection]:
        return contextlib.closing(sqlite3.connect(f"{path.absolute().as_uri()}?mode=ro", uri=True))

    def read(number: int) -> bytes:
        with connect() as database:
            return database.execute("SELECT data FROM messages WHERE id = ?", (number,)).fetchall()[0][0]

    with connect() as database:
        query = "SELECT name, type, data, messages.id FROM messages JOIN topics ON topics.id = topic_id"
        for topic, kind, data, number in database.execute(query):
            yield Stored(topic, kind, data, partial(read, number))


class _McapFile:
    def __init__(self, path: Path) -> None:
        self._path = path
        self._types: dict[int, str] = {0: ""}
        self._channels: dict[int, tuple[str, str]] = {}
        self._content = lru_cache(maxsize=2)(self._read)

    def messages(self) -> Iterator[Stored]:
        for offset in self._offsets():
            content, at = self._content(offset), 0
            while at < len(content):
                code, length = _OPENING.unpack_from(content, at)
                start, at = at + _OPENING.size, at + _OPENING.size + length
                if at > len(content):
                    raise ValueError(f"a record overruns the chunk at byte {offset}")
                if code == _MESSAGE:
                    topic, kind = self._channels[struct.unpack_from("<H", content, start)[0]]
                    part = slice(start + _MESSAGE_HEAD, at)
                    yield Stored(topic, kind, content[part], partial(self._part, offset, part))
                elif code == _SCHEMA:
                    self._types[struct.unpack_from("<H", content, start)[0]] = _string(content, start + 2)
                elif code == _CHANNEL:
                    number, schema = struct.unpack_from("<HH", content, start)
                    self._channels[number] = _string(content, start + 4), self._types[schema]

    def _offsets(self) -> Iterator[int]:
        size, offset = self._path.stat().st_size, len(_MAGIC)
        with self._path.open("rb") as file:
            if not _MAGIC.startswith(file.read(len(_MAGIC))):
                raise ValueError("it does not begin as an MCAP file does")
            file.seek(max(offset, size - len(_MAGIC)))
            closed = file.read() == _MAGIC
            while offset + _OPENING.size <= size:
                file.seek(offset)
                code, length = _OPENING.unpack(file.read(_OPENING.size))
                if code == _DATA_END:
                    return
                if not code or offset + _OPENING.size + length > size:
                    break
                if code in (_SCHEMA, _CHANNEL, _MESSAGE, _CHUNK):
                    yield offset
                offset += _OPENING.size + length
        if closed:
            raise ValueError(f"its records break off at byte {offset}")

    def _part(self, offset: int, part: slice) -> memoryview:
        return self._content(offset)[part]

    def _read(self, offset: int) -> memoryview:
        """The record at an offset, or the records in it if it is a chunk."""
        with self._path.open("rb") as file:
            file.seek(offset)
            opening = file.read(_OPENING.size)
            body = memoryview(file.read(_OPENING.unpack(opening)[1]))
        if opening[0] != _CHUNK:
            return memoryview(opening + body)
        size, crc = _CHUNK_HEAD.unpack_from(body)
        method = _string(body, _CHUNK_HEAD.size)
        packed = body[_CHUNK_HEAD.size + 4 + len(method) + 8 :]
        content = {"": bytes, "zstd": _unzstd, "lz4": lz4.frame.decompress}[method](packed)
        if len(content) != size or (crc and crc != zlib.crc32(content)):
            raise ValueError(f"the chunk at byte {offset} fails its check")
        return memoryview(content)


def _string(data: memoryview, at: int) -> str:
    return str(data[at + 4 : at + 4 + struct.unpack_from("<I", data, at)[0]], "utf-8")
