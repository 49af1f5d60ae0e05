"""A frame from a user's files or bag, with a clear error for each usual mistake."""

import math
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.errors import InputError
from eafg_core.perception.depth_registration import depth_shift
from eafg_core.perception.frame import Frame, Intrinsics
from eafg_core.perception.tabletop import FARTHEST
from eafg_core.world.state import RobotState
from eafg_ros.bags.camera_topics import frame_in
from eafg_ros.bags.index import SUFFIXES

_FOCAL = 1.28
"""Of a RealSense D415's or D435's colour camera, in image heights: 614 pixels at 480 rows."""
_NEAREST = 0.12
_LEAST_SIDE = 64
_SHIFTED = 0.015
"""Of the image's width. Real depth is always a few pixels off its colour."""
_BAG_FLAGS = ("color_topic", "depth_topic", "info_topic", "frame")
_ALIGN = "align the depth to the colour (for a RealSense: rs.align, or align_depth.enable:=true)"


def read_frame(options: Mapping[str, Any], note: Callable[[str], None]) -> Frame:
    """Its pose is the identity. `note` is told what was assumed, and what may be amiss."""
    source, lens = Path(options["source"]), None
    if "depth" in options:
        if flag := next((name for name in _BAG_FLAGS if name in options), None):
            raise InputError(f"--{flag.replace('_', '-')} is for a bag, which is given alone, with no DEPTH")
        colour, depth = _pair(source, Path(options["depth"]))
    elif source.suffix == ".bag":
        raise InputError(f"{source} is a ROS 1 bag: convert it with `rosbags-convert --src {source} --dst FOLDER`")
    elif source.is_file() and source.suffix not in SUFFIXES:
        raise InputError(f"{source} is no bag (.mcap or .db3), so a depth image must follow: eafg detect COLOR DEPTH")
    else:
        colour_topic, depth_topic, info_topic, number = (options.get(name) for name in _BAG_FLAGS)
        with_info = "intrinsics" not in options
        colour, depth, lens, notes = frame_in(source, colour_topic, depth_topic, info_topic, number, with_info)
        for line in notes:
            note(line)
    rows, columns = depth.shape
    if colour.shape[:2] != depth.shape:
        sizes = f"{colour.shape[1]}x{colour.shape[0]} pixels and the depth {columns}x{rows}"
        raise InputError(f"the colour has {sizes}: {_ALIGN}")
    if min(rows, columns) < _LEAST_SIDE:
        raise InputError(f"the images have {columns}x{rows} pixels, and need at least {_LEAST_SIDE} each way")
    depth = _in_metres(depth, options.get("depth_scale"))
    if "intrinsics" in options:
        lens = _given_intrinsics(options["intrinsics"], rows, columns)
    elif lens is None:
        focal = _FOCAL * min(rows, columns)
        lens = Intrinsics(focal, focal, (columns - 1) / 2, (rows - 1) / 2)
        note(f"Assuming a RealSense's focal length, {focal:.0f} pixels. For true sizes give --intrinsics FX FY CX CY.")
    frame = Frame(colour, depth, lens, np.eye(4), RobotState((0.0, 0.0, 0.0), {}, 0.0))
    if (shift := math.hypot(*depth_shift(frame) or ())) > _SHIFTED * columns:
        note(f"The depth's edges seem to be {shift:.0f} pixels off the colour's. If the masks are too, {_ALIGN}.")
    return frame


def _pair(colour_file: Path, depth_file: Path) -> tuple[NDArray[np.uint8], NDArray[Any]]:
    colour, depth = _image(colour_file), _image(depth_file)
    if _is_depth(colour) and _is_colour(depth):
        raise InputError(f"the colour image comes first: eafg detect {depth_file} {colour_file}")
    if not _is_colour(colour):
        raise InputError(f"{colour_file} is no 8-bit colour image: it has {_described(colour)}")
    if not _is_depth(depth):
        picture = " It looks like a picture of the depth: save the raw values." if depth.dtype == np.uint8 else ""
        raise InputError(
            f"{depth_file} is no depth image, which has one channel of 16-bit integers or of floats:"
            f" it has {_described(depth)}.{picture}"
        )
    return np.ascontiguousarray(colour[..., :3]), depth


def _image(path: Path) -> NDArray[Any]:
    """Colour comes as RGB."""
    try:
        if path.suffix.lower() == ".npy":
            with path.open("rb") as file:
                array = np.lib.format.read_array(file, allow_pickle=False)
            return array[..., 0] if array.shape[2:] == (1,) else array
        data = np.frombuffer(path.read_bytes(), np.uint8)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from error
    except (ValueError, EOFError) as error:
        raise InputError(f"{path} is no NumPy array of numbers") from error
    image = cv2.imdecode(data, cv2.IMREAD_UNCHANGED) if len(data) else None
    if image is None:
        raise InputError(f"{path} is no whole image: give a PNG, a JPEG, a TIFF or a .npy array")
    return image[..., 2::-1] if image.ndim == 3 else image


def _is_colour(image: NDArray[Any]) -> bool:
    return bool(image.dtype == np.uint8 and image.shape[2:] in ((3,), (4,)))


def _is_depth(image: NDArray[Any]) -> bool:
    return image.ndim == 2 and image.dtype.kind in "uif" and image.dtype.itemsize > 1


def _described(image: NDArray[Any]) -> str:
    if image.ndim not in (2, 3):
        return f"the shape {image.shape}"
    channels = f"{image.shape[2]} channels" if image.ndim == 3 else "one channel"
    return f"{channels} of {'8 bits' if image.dtype == np.uint8 else image.dtype}"


def _in_metres(depth: NDArray[Any], scale: float | None) -> NDArray[np.float32]:
    if scale is None:
        scale = 1.0 if depth.dtype.kind == "f" else 1000.0
    if not 0 < scale < math.inf:
        raise InputError("--depth-scale is the number of depth units in a metre, such as 1000")
    # Some cameras give the greatest value where they measure nothing.
    read = (depth > 0) & (depth < (np.inf if depth.dtype.kind == "f" else np.iinfo(depth.dtype).max))
    if not read.any():
        raise InputError("the depth has no reading: every pixel is 0 or invalid")
    near = float(np.percentile(depth[read].astype(np.float64), 25))
    if not _NEAREST < near / scale < FARTHEST:
        raise InputError(
            f"at {scale:g} depth units to a metre the scene is {near / scale:.3g} m away, and it must be from"
            f" {_NEAREST:g} to {FARTHEST:g} m. If the depth is in other units, give --depth-scale:"
            f" {10.0 ** math.ceil(math.log10(near / 2.5)):g} would fit"
        )
    return np.where(read, np.minimum(depth.astype(np.float64) / scale, 1e3), 0).astype(np.float32)


def _given_intrinsics(values: Sequence[float], rows: int, columns: int) -> Intrinsics:
    fx, fy, cx, cy = values
    if not (0.1 * columns < fx < 20 * columns and 0.5 * fx < fy < 2 * fx and 0 < cx < columns and 0 < cy < rows):
        raise InputError(
            f"--intrinsics {fx:g} {fy:g} {cx:g} {cy:g} do not fit an image of {columns}x{rows}: they are FX FY CX CY"
            f" in pixels, such as {_FOCAL * rows:.0f} {_FOCAL * rows:.0f} {columns // 2} {rows // 2}"
        )
    return Intrinsics(fx, fy, cx, cy)
