"""A mobile base on cmd_vel: one velocity command for each odometry message."""

import threading
from collections.abc import Callable

from geometry_msgs.msg import Twist, TwistStamped

from eafg_core.execution.path_tracking import PathTracker
from eafg_core.world.robot import RobotDescription
from eafg_core.world.transforms import Vector
from eafg_ros.drivers.state_monitor import StateMonitor
from eafg_ros.graph.calls import CancelCheck
from eafg_ros.graph.host import Host

VELOCITIES = {"Twist": Twist, "TwistStamped": TwistStamped}
_SHORTEST, _LONGEST = 0.045, 0.1
"""Seconds from one command to the next. A longer gap counts as no more: the base did not keep to its path in it."""
_SETTLING = 3.0
"""Seconds beyond a path's end in which the base may take up its error."""

Progress = Callable[[float, float], float]
"""From the time on a path that is expected, and the stamp for which it is, to the time that has been reached."""


class VelocityBase:
    def __init__(self, host: Host, robot: RobotDescription) -> None:
        names = robot.spec.interfaces.wheels
        assert names is not None
        self._host, self._root, self._type = host, robot.root, names.type
        self._publisher = host.publisher(VELOCITIES[names.type], names.topic, 1)
        self._rolling, self._lock = False, threading.Lock()

    def lack(self) -> str:
        heard = self._publisher.get_subscription_count()
        return "" if heard else f"nothing takes a {self._type} on {self._publisher.topic_name}"

    def track(
        self, tracker: PathTracker, readings: StateMonitor, check_cancel: CancelCheck, progress: Progress | None = None
    ) -> bool:
        """Send a velocity for each reading of the odometry, and say whether the base kept to its path."""
        base, period = readings.base, _SHORTEST
        seconds, pace = (progress(0.0, base.stamp), 0.0) if progress else (0.0, 1.0)
        self._rolling = True
        try:
            while not tracker.has_strayed(base.pose, seconds):
                beyond = seconds - tracker.duration
                if beyond > _SETTLING or (beyond >= 0 and tracker.has_arrived(base.pose)):
                    return True
                check_cancel()
                with self._lock:
                    if not self._rolling:
                        return False
                    self._send(tracker.velocity(base.pose, seconds, period, pace))
                before, base = base.stamp, readings.base_after(base.stamp + _SHORTEST, check_cancel)
                period, last = min(base.stamp - before, _LONGEST), seconds
                seconds = progress(last + period, base.stamp) if progress else last + period
                pace = min(max((seconds - last) / period, 0.0), 1.0)
            return False
        finally:
            self.stop()

    def stop(self) -> None:
        """End the tracking under way, if any. Any thread may call this."""
        with self._lock:
            if self._rolling:
                self._rolling = False
                self.brake()

    def brake(self) -> None:
        self._send((0.0, 0.0, 0.0))

    def _send(self, velocity: Vector) -> None:
        message = twist = Twist()
        twist.linear.x, twist.linear.y, twist.angular.z = map(float, velocity)
        if self._type == "TwistStamped":
            message = TwistStamped(twist=twist)
            message.header.stamp, message.header.frame_id = self._host.node.get_clock().now().to_msg(), self._root
        self._publisher.publish(message)
