"""The software stop: the topic `stop`, and cancelling the drivers' goals when the executor cannot."""

from collections.abc import Callable

from action_msgs.srv import CancelGoal
from std_msgs.msg import Bool

from eafg_core.world.robot import RobotDescription
from eafg_ros.drivers.velocity_base import VelocityBase
from eafg_ros.graph.host import Host
from eafg_ros.graph.qos import latched, newest

STOPPED = "the topic stop holds the robot: publish false on it to release it"


class StopSwitch:
    """True on the topic `stop` presses it, and false releases it."""

    def __init__(self, host: Host, on_press: Callable[[], None] = lambda: None) -> None:
        self._host, self._on_press = host, on_press
        self.is_pressed = False
        self.presses = 0
        # No one delivery hears every publisher, loses nothing, and gets what was latched before this node began.
        host.node.create_subscription(Bool, "stop", self._switch, 10)
        for delivery in newest(reliable=False, depth=10), latched():
            host.node.create_subscription(Bool, "stop", self._press_only, delivery)

    def _press_only(self, message: Bool) -> None:
        if message.data:
            self._switch(message)

    def _switch(self, message: Bool) -> None:
        was_pressed, self.is_pressed = self.is_pressed, message.data
        if message.data:
            self.presses += 1
            self._on_press()
        if message.data != was_pressed:
            self._host.log(STOPPED if message.data else "the topic stop has released the robot", fault=message.data)


class Brakes:
    """They leave the gripper alone, which may hold something."""

    def __init__(self, host: Host, robot: RobotDescription) -> None:
        names, node = robot.spec.interfaces, host.node
        actions = [*robot.controllers(), *([names.navigation.action] if names.navigation else [])]
        self._clients = [
            node.create_client(CancelGoal, f"{node.resolve_topic_name(name)}/_action/cancel_goal") for name in actions
        ]
        self._wheels = VelocityBase(host, robot) if names.wheels else None

    def apply(self) -> None:
        """For the spinning thread."""
        for client in self._clients:
            # A request that names no goal cancels them all.
            client.call_async(CancelGoal.Request())
        if self._wheels:
            self._wheels.brake()
