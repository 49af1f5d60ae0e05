"""Gazebo's RGB-D and segmentation cameras: their SDF, and their images."""

import math
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element

import numpy as np

from eafg_core.world.robot import RobotDescription
from eafg_core.world.transforms import Transform
from eafg_sim.bodies import Body
from eafg_sim.camera.images import Images
from eafg_sim.gazebo import sdf
from eafg_sim.gazebo.sdf import fields, tag

TRIGGER = "/eafg/trigger"
TOPICS = ["/eafg/rgbd/image", "/eafg/rgbd/depth_image", "/eafg/segmentation/labels_map"]
UNSEEN = 0x100
"""The flag of visuals that the robot's own camera does not see."""
_AHEAD = np.array([[0, -1, 0, 0], [0, 0, -1, 0], [1, 0, 0, 0], [0, 0, 0, 1]])
"""Gazebo's cameras look along x. This is such a frame in an optical one."""
_NEAREST = 0.02
"""What is nearer than the camera's range gives no reading, but must still hide what is behind it."""


def camera_sensors(robot: RobotDescription, optical: Transform) -> Iterator[Element]:
    spec = robot.spec.camera
    for name, kind, more in (
        ("rgbd", "rgbd_camera", {}),
        ("segmentation", "segmentation", {"segmentation_type": "semantic"}),
    ):
        camera = fields(
            "camera",
            horizontal_fov=2 * math.atan(spec.size[0] / 2 / spec.focal),
            triggered=True,
            trigger_topic=TRIGGER,
            visibility_mask=UNSEEN - 1,
            **more,
        )
        camera.append(fields("image", width=spec.size[0], height=spec.size[1], anti_aliasing=0))
        camera.append(fields("clip", near=_NEAREST, far=2 * spec.range[1]))
        yield tag("sensor", sdf.pose(optical @ _AHEAD), tag("topic", f"/eafg/{name}"), camera, name=name, type=kind)


def decoded(images: Sequence[bytes], size: tuple[int, int], labelled: Sequence[Body]) -> Images:
    """The images of `TOPICS` as colour, depth and the index of the body at each pixel."""
    colour, depth, labels = (
        np.frombuffer(data, kind).reshape(size[1], size[0], -1)
        for data, kind in zip(images, (np.uint8, np.float32, np.uint8), strict=True)
    )
    owners = np.array([-1, *(body.index for body in labelled)], dtype=np.int32)[labels[..., 0]]
    return colour.copy(), np.nan_to_num(depth[..., 0], posinf=0.0, neginf=0.0), owners
