"""What a robot's drivers publish: the clock, joint states, odometry, tf, the description and the camera's frames."""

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

from eafg_core.execution.se2 import compose, inverse, lifted
from eafg_core.perception.frame import Frame
from eafg_core.world.interfaces import VelocityInterface
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Vector
from eafg_core.world.urdf import locate
from eafg_ros.conversions.basics import NANO
from eafg_ros.conversions.frames import encode_image
from eafg_ros.conversions.message_builder import build
from eafg_ros.conversions.messages import encode_frame
from eafg_ros.conversions.topics import CAMERA_FRAME
from eafg_ros.graph import standard_messages
from eafg_ros.graph.host import Host
from eafg_ros.graph.qos import latched
from eafg_ros.graph.standard_messages import header, stamped
from eafg_ros.simulator.commands import positions_of
from eafg_ros.simulator.loopback_nav import LoopbackNav

_AT_REST = 0.5


class Sensors:
    def __init__(self, host: Host, robot: RobotDescription, navigation: LoopbackNav, *, millimetres: bool) -> None:
        self._robot, self._navigation, self._millimetres = robot, navigation, millimetres
        self._names = names = robot.spec.interfaces
        self._clock = host.publisher(Clock, "clock", 1)
        self._joints = host.publisher(JointState, names.joint_states, 1)
        self._odometry = host.publisher(Odometry, (names.wheels or VelocityInterface()).odometry, 1)
        self._tf = host.publisher(TFMessage, "tf", 100)
        self._colour = host.publisher(Image, names.camera.color, latched())
        self._depth = host.publisher(Image, names.camera.depth, latched())
        self._info = host.publisher(CameraInfo, names.camera.info, latched())
        if names.camera.labels:
            self._labels = host.publisher(Image, names.camera.labels, latched())
            self._legend = host.publisher(Legend, names.camera.legend, latched())
        self._links: dict[str, tuple[float, Any]] = {}
        self._drawn: RobotState | None = None
        self._rolled: RobotState | None = None
        host.publisher(String, "robot_description", latched()).publish(String(data=_urdf(robot)))
        fixed = [stamped(0.0, j.parent, j.child, j.origin) for j in robot.joints.values() if j.type == "fixed"]
        fixed += [stamped(0.0, robot.spec.camera.link, CAMERA_FRAME, robot.camera_mount)]
        # A base that is driven by its joints does not drift.
        fixed += [] if names.wheels else self._localisation((0.0, 0.0, 0.0), 0.0)
        host.publisher(TFMessage, "tf_static", latched()).publish(TFMessage(transforms=fixed))

    @property
    def is_watched(self) -> bool:
        return bool(self._depth.get_subscription_count() or self._colour.get_subscription_count())

    def everything(self, state: RobotState, *, stepping: bool = False) -> None:
        """While time goes in steps, each of those sends the `motion`."""
        self._clock.publish(Clock(clock=header(state.stamp).stamp))
        if not stepping:
            self.motion(state)
        if self._names.wheels:
            self._tf.publish(TFMessage(transforms=self._localisation(state.base, state.stamp)))
        self._poses(state)

    def motion(self, state: RobotState) -> None:
        self.joints(state)
        last, self._rolled, pose = self._rolled, state, self._navigation.odometry(state.base)
        odometry = Odometry(header=header(state.stamp, self._names.odom_frame), child_frame_id=self._robot.root)
        odometry.pose.pose = standard_messages.pose(lifted(pose))
        if last and state.stamp > last.stamp:
            forward, left, turn = compose(inverse(last.base), state.base) / (state.stamp - last.stamp)
            if last.base != state.base:
                odometry.twist.twist.linear = standard_messages.vector((forward, left, 0.0))
                odometry.twist.twist.angular.z = float(turn)
        self._odometry.publish(odometry)

    def joints(self, state: RobotState) -> None:
        stamp, positions = header(state.stamp), positions_of(self._robot, state)
        self._joints.publish(JointState(header=stamp, name=list(positions), position=[*map(float, positions.values())]))

    def frame(self, frame: Frame, seconds: float) -> None:
        # ROS marks a pixel with no reading as NaN, or in millimetres as 0.
        fields = encode_frame(
            replace(frame, depth=np.where(frame.depth > 0, frame.depth, np.nan)), round(seconds * NANO)
        )
        if self._millimetres:
            fields["depth"] = encode_image(np.rint(1000 * frame.depth).astype(np.uint16), fields["depth"]["header"])
        self._info.publish(build(CameraInfo, fields["camera_info"]))
        self._colour.publish(build(Image, fields["color"]))
        self._depth.publish(build(Image, fields["depth"]))
        if self._names.camera.labels and frame.labels is not None:
            self._labels.publish(build(Image, fields["labels"]))
            self._legend.publish(build(Legend, {"header": fields["labels"]["header"], "labels": fields["legend"]}))

    def _localisation(self, base: Vector, stamp: float) -> list[Any]:
        parent, child = self._names.map_frame, self._names.odom_frame
        return (
            [] if parent == child else [stamped(stamp, parent, child, lifted(self._navigation.odometry_in_map(base)))]
        )

    def _poses(self, state: RobotState) -> None:
        """The links' transforms. At rest they are sent less often."""
        last = self._drawn
        moved = last is None or (last.base, last.joints, last.width) != (state.base, state.joints, state.width)
        if last and not moved and state.stamp - last.stamp < _AT_REST:
            return
        self._drawn, pose = state, lifted(self._navigation.odometry(state.base))
        base = stamped(state.stamp, self._names.odom_frame, self._robot.root, pose)
        links = [self._link(name, at, base.header.stamp) for name, at in self._robot.positions(state).items()]
        self._tf.publish(TFMessage(transforms=[base, *links]))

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
