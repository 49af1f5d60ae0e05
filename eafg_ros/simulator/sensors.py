"""What a robot's drivers publish: the clock, joint states, odometry, tf, the description and the camera's frames."""

import math
import re
from dataclasses import replace
from typing import Any

import numpy as np
from eafg_msgs.msg import Legend
from nav_msgs.msg import Odometry
from rosgraph_msgs.msg import Clock
from sensor_msgs.msg import CameraInfo, Image, JointState
from std_msgs.msg import String
from tf2_msgs.msg import TFMessage

from eafg_core.perception.frame import Frame
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import upright
from eafg_core.world.urdf import locate
from eafg_ros.convert.basics import NANO
from eafg_ros.convert.building import build
from eafg_ros.convert.frames import encode_frame
from eafg_ros.convert.topics import CAMERA_FRAME
from eafg_ros.graph import standard
from eafg_ros.graph.host import Host
from eafg_ros.graph.qos import latched
from eafg_ros.graph.standard import BASE_JOINTS, ODOMETRY, WORLD, header, stamped

_AT_REST = 0.5


class Sensors:
    def __init__(self, host: Host, robot: RobotDescription) -> None:
        self._robot = robot
        self._clock = host.publisher(Clock, "clock", 1)
        self._joints = host.publisher(JointState, "joint_states", 1)
        self._odometry = host.publisher(Odometry, "odom", 1)
        self._tf = host.publisher(TFMessage, "tf", 100)
        self._colour = host.publisher(Image, "camera/color/image_raw", latched())
        self._depth = host.publisher(Image, "camera/depth/image_raw", latched())
        self._labels = host.publisher(Image, "camera/labels/image_raw", latched())
        self._legend = host.publisher(Legend, "camera/labels/legend", latched())
        self._info = host.publisher(CameraInfo, "camera/color/camera_info", latched())
        self._links: dict[str, tuple[float, Any]] = {}
        self._last: RobotState | None = None
        self._was_moving = False
        host.publisher(String, "robot_description", latched()).publish(String(data=_urdf(robot)))
        fixed = [stamped(0.0, j.parent, j.child, j.origin) for j in robot.joints.values() if j.type == "fixed"]
        fixed += [stamped(0.0, robot.spec.camera.link, CAMERA_FRAME, robot.camera_mount)]
        # The simulated odometry does not drift.
        fixed += [stamped(0.0, WORLD, ODOMETRY, np.eye(4))]
        host.publisher(TFMessage, "tf_static", latched()).publish(TFMessage(transforms=fixed))

    def everything(self, state: RobotState) -> None:
        self._clock.publish(Clock(clock=header(state.stamp).stamp))
        self.joints(state)
        self._poses(state)

    def joints(self, state: RobotState) -> None:
        stamp = header(state.stamp)
        positions = dict(zip(BASE_JOINTS, state.base, strict=True)) | self._robot.positions(state)
        self._joints.publish(JointState(header=stamp, name=list(positions), position=[*map(float, positions.values())]))

    def _poses(self, state: RobotState) -> None:
        """Odometry and tf. At rest they are sent less often."""
        last = self._last
        moved = last is None or (last.base, last.joints, last.width) != (state.base, state.joints, state.width)
        if last and not moved and not self._was_moving and state.stamp - last.stamp < _AT_REST:
            return
        self._was_moving = moved
        x, y, heading = state.base
        base, root = upright(x, y, 0.0, heading), self._robot.root
        odometry = Odometry(header=header(state.stamp, ODOMETRY), child_frame_id=root)
        odometry.pose.pose = standard.pose(base)
        if last and state.stamp > last.stamp:
            vx, vy, turn = np.subtract(state.base, last.base) / (state.stamp - last.stamp)
            cos, sin = math.cos(heading), math.sin(heading)
            odometry.twist.twist.linear = standard.vector((cos * vx + sin * vy, cos * vy - sin * vx, 0.0))
            odometry.twist.twist.angular.z = float(turn)
        self._last = state
        self._odometry.publish(odometry)
        links = [self._link(name, at, odometry.header.stamp) for name, at in self._robot.positions(state).items()]
        self._tf.publish(TFMessage(transforms=[stamped(state.stamp, ODOMETRY, root, base), *links]))

    def frame(self, frame: Frame, seconds: float) -> None:
        # ROS marks a pixel with no reading as NaN.
        fields = encode_frame(
            replace(frame, depth=np.where(frame.depth > 0, frame.depth, np.nan)), round(seconds * NANO)
        )
        self._info.publish(build(CameraInfo, fields["camera_info"]))
        self._colour.publish(build(Image, fields["color"]))
        self._depth.publish(build(Image, fields["depth"]))
        self._labels.publish(build(Image, fields["labels"]))
        self._legend.publish(build(Legend, {"header": fields["labels"]["header"], "labels": fields["legend"]}))

    def _link(self, name: str, position: float, stamp: Any) -> Any:
        """Most joints never move, so their transforms are only stamped anew."""
        if name not in self._links or self._links[name][0] != position:
            joint = self._robot.joints[name]
            self._links[name] = position, stamped(0.0, joint.parent, joint.child, joint.pose(position))
        transform = self._links[name][1]
        transform.header.stamp = stamp
        return transform


def _urdf(robot: RobotDescription) -> str:
    """With the meshes at file addresses, since they need not lie in a ROS package."""
    folder = robot.urdf_path.absolute().parent
    return re.sub(
        r"""(<(?:mesh|texture)\s[^>]*?filename=)(["'])(.*?)\2""",
        lambda found: f'{found[1]}"{locate(found[3], folder).as_uri()}"',
        robot.urdf,
    )
