"""The delivery of topics."""

from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy


def latched(depth: int = 1) -> Any:
    """Reliable, and a late subscriber gets the last messages."""
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def newest(*, reliable: bool, depth: int = 1) -> Any:
    """Only the latest messages count. A subscriber that is not reliable can hear any publisher."""
    reliability = ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT
    return QoSProfile(depth=depth, reliability=reliability)


def as_offered(node: Any, topic: str) -> Any:
    """Reliable if the topic's publishers are, since a large image seldom arrives whole otherwise."""
    publishers = node.get_publishers_info_by_topic(node.resolve_topic_name(topic))
    return newest(reliable={each.qos_profile.reliability for each in publishers} == {ReliabilityPolicy.RELIABLE})
