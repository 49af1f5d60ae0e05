"""`sensor_msgs/CompressedImage`, as the image transports `compressed` and `compressedDepth` write it."""

import struct
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.errors import InputError
from eafg_ros.conversions.message_builder import Message

_PNG = b"\x89PNG"
_DEPTH_HEADER = struct.Struct("<iff")
"""Before the PNG of `compressedDepth`: a format, and the two numbers by which floats were quantised."""


def decode_compressed(m: Message) -> NDArray[Any]:
    """Colour comes as RGB, and depth as it was before it was compressed."""
    data = bytes(m.data)
    headed = "compressedDepth" in m.format and not data.startswith(_PNG)
    body = np.frombuffer(data[_DEPTH_HEADER.size * headed :], np.uint8)
    image = cv2.imdecode(body, cv2.IMREAD_UNCHANGED) if len(body) and "rvl" not in m.format else None
    if image is None:
        raise InputError(f"an image in the format {m.format!r} cannot be read: it must be a whole JPEG or PNG")
    if headed and m.format.startswith("32FC1"):
        _, scale, offset = _DEPTH_HEADER.unpack_from(data)
        return np.divide(scale, image.astype(np.float32) - offset, np.zeros(image.shape, np.float32), where=image > 0)
    if image.ndim == 2:
        return image
    # The format's last word is the order of the channels that were handed to the encoder.
    return np.ascontiguousarray(image[..., :3] if "compressed rgb" in m.format else image[..., 2::-1])
