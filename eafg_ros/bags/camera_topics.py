"""One RGB-D frame from any ROS 2 bag: chooses its colour, depth and camera info topics, and pairs their messages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

import numpy as np
import zstandard
from numpy.typing import NDArray

from eafg_core.errors import InputError
from eafg_core.perception.frame import Intrinsics
from eafg_ros.bags.index import metadata_of, storage_files
from eafg_ros.bags.reader import FAULTS, messages_in
from eafg_ros.conversions import frames
from eafg_ros.conversions.basics import decode_seconds
from eafg_ros.conversions.compressed_images import decode_compressed
from eafg_ros.conversions.typestore import typestore

_IMAGE, _COMPRESSED, _INFO = (f"sensor_msgs/msg/{name}" for name in ("Image", "CompressedImage", "CameraInfo"))
_FLAGS = {"colour": "--color-topic", "depth": "--depth-topic", "camera info": "--info-topic"}
_APART = 0.1
"""Seconds between a colour image and its depth, beyond which a moving camera has put them out of line."""


class BagFrame(NamedTuple):
    colour: NDArray[np.uint8]
    depth: NDArray[Any]
    """In the topic's own units."""
    intrinsics: Intrinsics | None
    notes: tuple[str, ...]
    """What was chosen, and what may be amiss."""


@dataclass(eq=False)
class _Stream:
    name: str
    type: str
    packed: bool
    role: str = ""
    """A key of `_FLAGS`, or else what it holds that is of no use."""
    frame_id: str = ""
    stamps: list[float] = field(default_factory=list)
    readers: list[Callable[[], bytes]] = field(default_factory=list)

    def decoded(self, data: bytes) -> Any:
        plain = zstandard.ZstdDecompressor().decompressobj().decompress(data) if self.packed else data
        return typestore().deserialize_cdr(plain, self.type)

    def nearest(self, stamp: float) -> Any:
        return self.decoded(self.readers[int(np.abs(np.subtract(self.stamps, stamp)).argmin())]())

    @property
    def raw_name(self) -> PurePosixPath:
        """Without the suffix of its transport."""
        return PurePosixPath(self.name).parent if self.type == _COMPRESSED else PurePosixPath(self.name)


def frame_in(
    path: Path,
    colour_topic: str | None = None,
    depth_topic: str | None = None,
    info_topic: str | None = None,
    number: int | None = None,
    with_info: bool = True,
) -> BagFrame:
    """The colour image of that number, from 1, or else the middle one, with the depth that is nearest in time."""
    try:
        streams = _streams(path)
        colour = _chosen(streams, "colour", colour_topic, lambda each: _is_original(each, streams))
        depth = _chosen(
            streams,
            "depth",
            depth_topic,
            lambda each: each.type != _COMPRESSED or _is_original(each, streams),
            lambda each: "depth" in each.name,
            lambda each: each.frame_id == colour.frame_id,
            lambda each: "aligned" in each.name or "registered" in each.name,
        )
        count = len(colour.stamps)
        number = (count + 1) // 2 if number is None else number
        if not 1 <= number <= count:
            raise InputError(f"--frame must be from 1 to {count}, the number of images on {colour.name}")
        image = colour.decoded(colour.readers[number - 1]())
        stamp = colour.stamps[number - 1]
        ranges = depth.nearest(stamp)
        notes = [f"Image {number} of {count} on {colour.name}, with the depth on {depth.name}."]
        if (gap := abs(decode_seconds(ranges.header.stamp) - stamp)) > _APART:
            notes.append(f"The nearest depth is {gap:.2f} s from that image: the camera must have stood still.")
        if depth.frame_id != colour.frame_id:
            notes.append(f"The depth is in {depth.frame_id!r} and the colour in {colour.frame_id!r}: are they aligned?")
        pixels, lens = _pixels(image), None
        if with_info and (info_topic or any(each.role == "camera info" for each in streams)):
            lens = _intrinsics(streams, info_topic, colour, depth, stamp, pixels.shape)
        return BagFrame(pixels, _pixels(ranges), lens, tuple(notes))
    except (OSError, *FAULTS) as error:
        raise InputError(f"cannot read the bag {path}: {getattr(error, 'strerror', None) or error}") from error


def _streams(path: Path) -> list[_Stream]:
    files, streams = storage_files(path / "bag" if (path / "bag").is_dir() else path), dict[str, _Stream]()
    packed = metadata_of(files[0].parent)[1]
    for stored in (stored for file in files for stored in messages_in(file)):
        if stored.type in (_IMAGE, _COMPRESSED, _INFO):
            stream = streams.setdefault(stored.topic, _Stream(stored.topic, stored.type, packed))
            message = stream.decoded(stored.data)
            if not stream.stamps:
                stream.role, stream.frame_id = _role(message, stored.type), message.header.frame_id
            stream.stamps.append(decode_seconds(message.header.stamp))
            stream.readers.append(stored.reread)
    return sorted(streams.values(), key=lambda each: each.name)


def _role(message: Any, kind: str) -> str:
    if kind == _INFO:
        return "camera info"
    try:
        pixels = _pixels(message)
    except InputError:
        return f"unreadable {message.encoding if kind == _IMAGE else message.format}"
    if pixels.dtype == np.uint8:
        return "colour" if pixels.ndim == 3 else "grey"
    return "depth" if pixels.ndim == 2 else "16-bit colour"


def _pixels(message: Any) -> NDArray[Any]:
    return frames.decode_image(message) if hasattr(message, "encoding") else decode_compressed(message)


def _is_original(stream: _Stream, streams: Sequence[_Stream]) -> bool:
    return stream.type != _COMPRESSED or not any(
        each.name == str(stream.raw_name) and each.role == stream.role for each in streams
    )


def _chosen(streams: Sequence[_Stream], role: str, named: str | None, *merits: Callable[[_Stream], bool]) -> _Stream:
    """The one that is named, or else the only one that is left when each merit in turn has been preferred."""
    left = [each for each in streams if each.role == role and (named or each.name).strip("/") == each.name.strip("/")]
    for merit in merits:
        left = [each for each in left if merit(each)] or left
    if len(left) == 1:
        return left[0]
    fault = f"several {role} topics: choose with {_FLAGS[role]}" if left else f"no {role} topic {named or ''}".strip()
    listed = ", ".join(f"{each.name} ({each.role})" for each in streams)
    raise InputError(f"the bag has {fault}. Its camera topics: {listed or 'none'}")


def _intrinsics(
    streams: Sequence[_Stream], named: str | None, colour: _Stream, depth: _Stream, stamp: float, size: tuple[int, ...]
) -> Intrinsics:
    stream = _chosen(
        streams,
        "camera info",
        named,
        lambda each: each.raw_name.parent == colour.raw_name.parent,
        lambda each: each.frame_id == colour.frame_id,
        lambda each: each.raw_name.parent == depth.raw_name.parent,
    )
    info = stream.nearest(stamp)
    if (info.height, info.width) != size[:2]:
        raise InputError(
            f"{stream.name} is for {info.width}x{info.height} pixels, and the colour has {size[1]}x{size[0]}:"
            " give --info-topic or --intrinsics"
        )
    return frames.decode_rectified(info) if "rect" in colour.name else frames.decode_camera_info(info)
