"""ROS's own small types, ready to publish."""

import math
from typing import Any

import numpy as np
from builtin_interfaces.msg import Duration
from geometry_msgs.msg import Point, Pose, TransformStamped, Vector3
from scipy.spatial.transform import Rotation
from std_msgs.msg import Header

from eafg_core.world.transforms import Array, Transform, yaw_of
from eafg_ros.conversions.basics import encode_pose, encode_seconds
from eafg_ros.conversions.message_builder import build


def duration(seconds: float) -> Any:
    return Duration(**encode_seconds(seconds))


def header(seconds: float, frame: str = "") -> Any:
    return build(Header, {"stamp": encode_seconds(seconds), "frame_id": frame})


def point(xyz: Any) -> Any:
    return Point(x=float(xyz[0]), y=float(xyz[1]), z=float(xyz[2]))


def vector(xyz: Any) -> Any:
    return Vector3(x=float(xyz[0]), y=float(xyz[1]), z=float(xyz[2]))


def pose(matrix: Transform) -> Any:
    return build(Pose, encode_pose(matrix))


def planar(position: Any, turn: Any) -> Array:
    """A position and a quaternion as x, y and heading. A quaternion of zeros gives 0, and one not finite gives NaN."""
    size = math.hypot(*(parts := (turn.x, turn.y, turn.z, turn.w)))
    heading = yaw_of(Rotation.from_quat(np.divide(parts, size)).as_matrix()) if 0 < size < math.inf else 0 * size
    return np.array([position.x, position.y, heading])


def stamped(seconds: float, parent: str, child: str, matrix: Transform) -> Any:
    message = TransformStamped(header=header(seconds, parent), child_frame_id=child)
    message.transform.translation, message.transform.rotation = vector(matrix[:3, 3]), pose(matrix).orientation
    return message
