"""The delivery of topics."""

from typing import Any

from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy


def latched(depth: int = 1) -> Any:
    """Reliable, and a late subscriber gets the last messages."""
    return QoSProfile(depth=depth, durability=DurabilityPolicy.TRANSIENT_LOCAL)


def newest(*, reliable: bool) -> Any:
    """Only the latest message counts. A subscriber that is not reliable can hear any publisher."""
    return QoSProfile(depth=1, reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT)
