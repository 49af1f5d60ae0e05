"""The part of a robot file that names the robot's ROS topics, actions and types."""

import re
from collections.abc import Mapping
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from eafg_core.files import Spec

_NAME = re.compile(r"/?[A-Za-z_]\w*(/[A-Za-z_]\w*)*", re.ASCII)


def _ros_name(name: str) -> str:
    if not _NAME.fullmatch(name) or len(name) > 200:
        raise ValueError(f"{name!r:.80} is no ROS name: use letters, digits and _, with / between the parts")
    return name


def _one_of(*types: str) -> BeforeValidator:
    """A type may be written as `ros2 topic info` prints it, with its package."""
    known = {name.lower(): name for name in types}
    return BeforeValidator(
        lambda value: known.get(str(value).rpartition("/")[2].lower(), value), json_schema_input_type=str
    )


_Name = Annotated[str, AfterValidator(_ros_name)]
_Frame = Annotated[str, Field(min_length=1), AfterValidator(lambda name: name.removeprefix("/"))]


class GripperInterface(Spec):
    action: _Name = "gripper_controller/gripper_cmd"
    """It takes the position of `gripper.joint`."""
    type: Annotated[
        Literal["GripperCommand", "ParallelGripperCommand"], _one_of("GripperCommand", "ParallelGripperCommand")
    ] = "GripperCommand"
    """The action's type, of control_msgs."""
    effort: Annotated[float, Field(ge=0)] = 0.0
    """The most that the joint may exert. At 0 the controller decides."""


class VelocityInterface(Spec):
    topic: _Name = "cmd_vel"
    """For velocities in the base's own frame."""
    type: Annotated[Literal["Twist", "TwistStamped"], _one_of("Twist", "TwistStamped")] = "Twist"
    """The topic's type, of geometry_msgs."""
    odometry: _Name = "odom"
    """The nav_msgs/Odometry of the URDF's root, at 10 Hz or more."""
    acceleration: Annotated[float, Field(gt=0, le=10)] = 0.5
    """With which a drive starts and ends, in metres a second squared."""


class NavigationInterface(Spec):
    action: _Name = "navigate_to_pose"
    """Nav2's NavigateToPose."""
    speed_limit: _Name = "speed_limit"
    """The topic on which its controller server takes a SpeedLimit."""
    tolerance: Annotated[float, Field(ge=0, le=1)] = 0.25
    """How far from its goal it may stop, in metres."""
    radius: Annotated[float, Field(gt=0, le=3)] = 0.75
    """Of the circle that the robot sweeps when it turns with something in its hand."""


class CameraInterface(Spec):
    color: _Name = "camera/color/image_raw"
    """The rectified colour image, rgb8 or bgr8."""
    info: _Name = "camera/color/camera_info"
    """Its CameraInfo."""
    depth: _Name = "camera/depth/image_raw"
    """The depth, registered to the colour: 16UC1 in millimetres, or 32FC1 in metres."""
    trigger: _Name | None = None
    """A std_srvs/Trigger that sends one frame. Without it, the next frame of the stream is taken."""
    labels: _Name | None = None
    """A label image, for the detector `labels`."""
    legend: _Name = "camera/labels/legend"
    """The eafg_msgs/Legend of each label image."""


class Interfaces(Spec):
    joint_states: _Name = "joint_states"
    """The sensor_msgs/JointState of the torso, the arm, the head and the gripper."""
    controllers: Annotated[Mapping[_Name, tuple[str, ...] | None], Field(min_length=1)] = {
        "body_controller/follow_joint_trajectory": None
    }
    """Each FollowJointTrajectory action, with its joints. One may have none, and takes all the rest."""
    gripper: GripperInterface = GripperInterface()
    """The gripper's action."""
    velocity: VelocityInterface | None = None
    """For a base that takes velocities. Without it and without `navigation`, a controller drives `base_joints`."""
    navigation: NavigationInterface | None = None
    """Nav2, for crossing open floor. The rest of a drive takes velocities."""
    base_joints: tuple[str, str, str] = ("base_x_joint", "base_y_joint", "base_yaw_joint")
    """The base's x, y and heading in the odometry frame, if it takes no velocities."""
    odom_frame: _Frame = "odom"
    """The frame that the odometry counts from."""
    map_frame: _Frame = "map"
    """The frame in which the scene has its pose. tf must lead from it to `odom_frame`."""
    camera: CameraInterface = CameraInterface(trigger="camera/trigger", labels="camera/labels/image_raw")
    """The camera's topics."""

    @model_validator(mode="after")
    def _has_one_rest(self) -> Self:
        if sum(not joints for joints in self.controllers.values()) > 1:
            raise ValueError("only one controller may leave its joints out")
        return self

    @property
    def wheels(self) -> VelocityInterface | None:
        """How the base takes velocities, if it does."""
        return self.velocity or (VelocityInterface() if self.navigation else None)
