"""Images and camera intrinsics, as `sensor_msgs`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eafg_core.errors import InputError
from eafg_core.perception.frame import Intrinsics
from eafg_ros.conversions.basics import finite
from eafg_ros.conversions.message_builder import Fields, Message

_ENCODINGS = {"uint8": "rgb8", "float32": "32FC1", "uint16": "16UC1"}
COLOUR_ENCODINGS = ("rgb8", "bgr8", "rgba8", "bgra8")
_PIXELS = {name: ("u1", len(name) - 1) for name in COLOUR_ENCODINGS}
_PIXELS |= {"32FC1": ("f4", 1), "16UC1": ("u2", 1), "mono16": ("u2", 1)}


def encode_image(image: NDArray[Any], header: Fields | None = None) -> Fields:
    """RGB bytes, 32-bit floats or 16-bit integers."""
    pixels = np.ascontiguousarray(image, dtype=image.dtype.newbyteorder("<"))
    return {
        "header": header or {},
        "height": image.shape[0],
        "width": image.shape[1],
        "encoding": _ENCODINGS[image.dtype.name],
        "step": pixels[:1].nbytes,
        "data": pixels.reshape(-1).view(np.uint8),
    }


def decode_image(m: Message, encodings: Iterable[str] = tuple(_PIXELS)) -> NDArray[Any]:
    """Colour comes as RGB."""
    if m.encoding not in encodings:
        raise InputError(f"an image is encoded as {m.encoding!r}, where one of {', '.join(encodings)} is needed")
    code, channels = _PIXELS[m.encoding]
    pixel = np.dtype((">" if m.is_bigendian else "<") + code)
    row = m.width * channels * pixel.itemsize
    if not row or not m.height or m.step < row or len(m.data) != m.step * m.height:
        raise InputError(f"an image of {m.width} by {m.height} pixels has {len(m.data)} bytes, in rows of {m.step}")
    rows = np.frombuffer(m.data, np.uint8).reshape(m.height, m.step)[:, :row]
    image = rows.copy().view(pixel).astype(code, copy=False)
    if channels == 1:
        return image
    image = image.reshape(m.height, m.width, channels)
    return np.ascontiguousarray(image[..., :3] if m.encoding.startswith("rgb") else image[..., 2::-1])


def decode_colour(m: Message) -> NDArray[np.uint8]:
    return decode_image(m, COLOUR_ENCODINGS)


def decode_depth(m: Message) -> NDArray[np.float32]:
    """Metres, with 0 where there is no reading."""
    depth = decode_image(m, ("32FC1", "16UC1"))
    if depth.dtype == np.uint16:
        return depth.astype(np.float32) / np.float32(1000)
    depth[~np.isfinite(depth)] = 0
    return depth


def encode_camera_info(lens: Intrinsics, shape: tuple[int, ...], header: Fields) -> Fields:
    return {
        "header": header,
        "height": shape[0],
        "width": shape[1],
        "distortion_model": "plumb_bob",
        "d": [0.0] * 5,
        "k": [lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1],
        "r": np.eye(3),
        "p": [lens.fx, 0, lens.cx, 0, 0, lens.fy, lens.cy, 0, 0, 0, 1, 0],
    }


def decode_camera_info(m: Message) -> Intrinsics:
    fx, _, cx, _, fy, cy, *_ = finite(m.k, "the camera's k").tolist()
    if min(fx, fy) <= 0:
        raise InputError("the camera info has no focal length in k")
    return Intrinsics(fx, fy, cx, cy)


def decode_rectified(m: Message) -> Intrinsics:
    """In a driver's `CameraInfo`, `k` is of the raw image and `p` of the rectified one. Some leave `p` empty."""
    fx, _, cx, _, _, fy, cy, *_ = finite(m.p, "the camera's p").tolist()
    return Intrinsics(fx, fy, cx, cy) if min(fx, fy) > 0 else decode_camera_info(m)
