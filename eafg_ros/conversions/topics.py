"""The topics of a run, live and in a bag. Their names are relative, so that a namespace applies."""

from typing import NamedTuple

WORLD_FRAME = "map"
SCENE_FRAME = "scene"
CAMERA_FRAME = "camera_optical_frame"


class Topic(NamedTuple):
    name: str
    type: str
    latched: bool = False
    """Whether a subscriber that comes late must still get what was sent."""


EVENTS = Topic("events", "eafg_msgs/msg/Event", latched=True)
COLOR = Topic("frames/color", "sensor_msgs/msg/Image", latched=True)
DEPTH = Topic("frames/depth", "sensor_msgs/msg/Image", latched=True)
LABELS = Topic("frames/labels", "sensor_msgs/msg/Image", latched=True)
CAMERA_INFO = Topic("frames/camera_info", "sensor_msgs/msg/CameraInfo", latched=True)

JOINT_STATES = Topic("joint_states", "sensor_msgs/msg/JointState")
TF = Topic("tf", "tf2_msgs/msg/TFMessage")
TF_STATIC = Topic("tf_static", "tf2_msgs/msg/TFMessage", latched=True)
DESCRIPTION = Topic("robot_description", "std_msgs/msg/String", latched=True)

IMAGES = {"color": COLOR, "depth": DEPTH, "labels": LABELS}
"""By their fields in a `Frame`."""
STREAM = (EVENTS, COLOR, DEPTH, LABELS, CAMERA_INFO)
"""Those that the loop sends. A replay needs all but the last."""
