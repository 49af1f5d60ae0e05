"""A run's record as a rosbag2, written and read with no ROS."""

from eafg_ros.bags.record import Record, open_record
from eafg_ros.bags.recorder import Recorder

__all__ = ["Record", "Recorder", "open_record"]
