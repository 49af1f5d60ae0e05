"""The tests here need a real ROS 2: `make test-ros` sets one up."""

import os
from importlib.util import find_spec

collect_ignore_glob = [] if find_spec("rclpy") else ["test_*.py"]


def pytest_runtest_setup() -> None:
    """Keep to loopback, in a domain of our own, whatever the caller's shell says."""
    for name in ("ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "FASTRTPS_DEFAULT_PROFILES_FILE", "CYCLONEDDS_URI"):
        os.environ.pop(name, None)
    for name in ("OPENAI_API_KEY", "GOOGLE_API_KEY", "GEMINI_API_KEY", "EAFG_API_KEY"):
        os.environ.pop(name, None)
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    os.environ["ROS_DOMAIN_ID"] = str(30 + os.getpid() % 70)
