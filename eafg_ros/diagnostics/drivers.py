"""Driver checks: topics, actions and their QoS, joint states, odometry and tf."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy

from eafg_core.execution.se2 import flat
from eafg_core.world.robot import RobotDescription
from eafg_core.world.transforms import wrap
from eafg_ros.conversions.basics import decode_seconds
from eafg_ros.diagnostics.probe import Check, Survey

_LEAST_RATE = 8.0
_SKEW = 0.25
_PARKED = 0.05


def wiring(survey: Survey, robot: RobotDescription) -> Iterator[Check]:
    """Whether each name is there, with the right type and a delivery that fits."""
    names, camera = survey.names, survey.names.camera
    yield _topic(survey, "joint_states", names.joint_states, "sensor_msgs/msg/JointState")
    for name in robot.controllers():
        yield _action(survey, "controllers", name, "control_msgs/action/FollowJointTrajectory")
    yield _action(survey, "gripper", names.gripper.action, f"control_msgs/action/{names.gripper.type}")
    if wheels := names.wheels:
        yield _topic(survey, "velocity", wheels.topic, f"geometry_msgs/msg/{wheels.type}", ours=True)
        yield _topic(survey, "velocity", wheels.odometry, "nav_msgs/msg/Odometry")
    if navigation := names.navigation:
        yield _action(survey, "navigation", navigation.action, "nav2_msgs/action/NavigateToPose")
        yield _topic(survey, "navigation", navigation.speed_limit, "nav2_msgs/msg/SpeedLimit", ours=True)
    for name, kind in (camera.color, "Image"), (camera.depth, "Image"), (camera.info, "CameraInfo"):
        yield _topic(survey, "camera", name, f"sensor_msgs/msg/{kind}", kept=camera.trigger is not None)


def readings(survey: Survey, robot: RobotDescription) -> Iterator[Check]:
    positions = positions_in(survey)
    needed = [*(joint for joints in robot.controllers().values() for joint in joints), robot.spec.gripper.joint]
    if silent := [name for name in needed if name not in positions]:
        yield Check("joints", f"no position of {', '.join(silent)}", "start the joint state broadcaster for them")
    else:
        yield _rate("joints", [each for each in survey.joints if robot.spec.arm.joints[0] in each.name])
    own = {*robot.driven, *(name for name, joint in robot.joints.items() if joint.child in robot.hand)}
    errors = {
        name: wrap(positions[name] - at) for name, at in robot.spec.parked.items() if name in positions.keys() - own
    }
    if astray := [name for name, error in errors.items() if abs(error) > _PARKED]:
        where = ", ".join(f"{name} is at {positions[name]:.2f}" for name in astray)
        yield Check("parked joints", where, "move them to where `parked` says: the planner takes them to be there")
    if survey.ages and not survey.node.count_publishers(survey.node.resolve_topic_name("clock")):
        age = float(np.median(survey.ages))
        remedy = "synchronise the robot's clock and this machine's" if abs(age) > _SKEW else ""
        yield Check("clock", f"joint states come {age:.3f} s after their stamps", remedy)
    if survey.odometry:
        yield _rate("odometry", survey.odometry)


def transforms(survey: Survey, robot: RobotDescription) -> Iterator[Check]:
    names = survey.names
    parent, link = names.map_frame, survey.links.get(names.odom_frame)
    if parent == names.odom_frame or (link and link.header.frame_id == parent):
        yield Check("tf", f"{parent} to {names.odom_frame}")
    else:
        remedy = "start the localisation and give it its first pose, or set interfaces.map_frame and odom_frame"
        yield Check("tf", f"no transform from {parent} straight to {names.odom_frame}", remedy)
    if survey.odometry:
        frame, child = survey.odometry[-1].header.frame_id, survey.odometry[-1].child_frame_id
        offset = survey.pose(robot.root, child)
        fits = frame == names.odom_frame and offset is not None and np.abs(flat(offset)).max() < 0.001
        remedy = "" if fits else f"it must be of {robot.root}, or a frame above it, in {names.odom_frame}"
        yield Check("tf", f"the odometry is of {child} in {frame}", remedy)


def positions_in(survey: Survey) -> dict[str, float]:
    return {name: at for each in [*survey.joints] for name, at in zip(each.name, each.position, strict=False)}


def _rate(subject: str, messages: Sequence[Any]) -> Check:
    gaps = np.diff(np.unique([decode_seconds(each.header.stamp) for each in messages]))
    if not len(gaps):
        return Check(subject, "the stamps do not advance", "have the driver stamp each message, and send them steadily")
    rate = 1 / float(np.median(gaps))
    return Check(subject, f"{rate:.0f} readings a second", "publish at 10 Hz or more" if rate < _LEAST_RATE else "")


def _topic(survey: Survey, key: str, name: str, kind: str, *, ours: bool = False, kept: bool = False) -> Check:
    """`ours` is a topic that we publish. One that is `kept` must hold its last message for us."""
    node = survey.node
    name = node.resolve_topic_name(name)
    found = node.get_subscriptions_info_by_topic(name) if ours else node.get_publishers_info_by_topic(name)
    ends = [end for end in found if end.node_name != node.get_name()]
    if failure := _mismatch(survey, key, name, kind, [end.topic_type for end in ends]):
        return failure
    offers = [end.qos_profile for end in ends if end.topic_type == kind]
    reliable = all(each.reliability == ReliabilityPolicy.RELIABLE for each in offers)
    lasting = all(each.durability == DurabilityPolicy.TRANSIENT_LOCAL for each in offers)
    detail = f"{name}: {kind}, {'reliable' if reliable else 'best effort'}{', transient local' * lasting}"
    if ours and lasting:
        return Check(key, detail, "make the subscription volatile, or it gets none of our messages")
    if kept and not (reliable and lasting):
        return Check(key, detail, "a triggered camera must be reliable and transient local; or take `trigger` out")
    return Check(key, detail)


def _action(survey: Survey, key: str, name: str, kind: str) -> Check:
    name = survey.node.resolve_topic_name(name)
    ends = survey.node.get_publishers_info_by_topic(f"{name}/_action/feedback")
    types = [end.topic_type.removesuffix("_FeedbackMessage") for end in ends]
    return _mismatch(survey, key, name, kind, types) or Check(key, f"{name}: {kind}")


def _mismatch(survey: Survey, key: str, name: str, kind: str, types: Sequence[str]) -> Check | None:
    if kind in types:
        return None
    if types:
        return Check(key, f"{name} is a {types[0]}, not a {kind}", f"correct interfaces.{key} in the robot's file")
    others = [
        topic.removesuffix("/_action/feedback")
        for topic, kinds in survey.node.get_topic_names_and_types()
        if {kind, f"{kind}_FeedbackMessage"} & set(kinds) and topic != name
    ]
    hint = f". Of that type there are {', '.join(others[:6])}" if others else ""
    return Check(key, f"no node has {name}", f"start its driver, or correct interfaces.{key}{hint}")
