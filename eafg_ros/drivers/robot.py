"""The `Robot` port on the standard interfaces of a robot's drivers, in the odometry frame."""

import time
from collections.abc import Callable

import numpy as np
from tf2_msgs.msg import TFMessage

from eafg_core.errors import Cancelled, DeviceError
from eafg_core.execution.se2 import lifted
from eafg_core.perception.frame import Frame
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array
from eafg_ros.conversions.topics import SCENE_FRAME
from eafg_ros.drivers.actuators import Actuators
from eafg_ros.drivers.camera import Camera
from eafg_ros.drivers.soft_stop import STOPPED, StopSwitch
from eafg_ros.drivers.state_monitor import StateMonitor
from eafg_ros.graph.calls import CancelCheck
from eafg_ros.graph.qos import latched
from eafg_ros.graph.standard_messages import stamped
from eafg_ros.graph.watchdog import TICK, Watch, Watchdog


class RosRobot(Actuators):
    """The actuators, with the sensors that guard them. A `labelled` frame needs its label image."""

    def __init__(
        self, watchdog: Watchdog, robot: RobotDescription, readings: StateMonitor, speed: float, *, labelled: bool
    ) -> None:
        super().__init__(watchdog, robot, readings, speed, self._check_motion)
        camera = self._names.camera
        self._camera = Camera(watchdog, camera if labelled else camera.model_copy(update={"labels": None}))
        self._switch, self._watch = StopSwitch(self._host, self.stop), Watch(())
        self._tf, self._published = self._host.publisher(TFMessage, "tf_static", latched()), np.full(3, np.nan)

    def connect(self, timeout: float, check_cancel: CancelCheck) -> None:
        """Wait for the drivers. From here on, the loss of one is a `DeviceError`."""
        deadline = time.monotonic() + timeout
        watch = Watch(server.peer for server in (*self.actions, self._camera.trigger) if server)
        watch.gather(timeout, check_cancel)
        while lack := self._readings.lack() or self.lack():
            check_cancel()
            if time.monotonic() > deadline:
                raise DeviceError(lack)
            time.sleep(0.05)
        self._watch = watch

    def when_idle(self, callback: Callable[[], None]) -> None:
        """Call it at each tick at which the node has no job and the readings are fresh."""
        self._host.every(TICK, lambda: None if self._host.jobs or self._readings.lack() else callback())

    def odometry(self) -> Array:
        return self._readings.base.pose

    def odometry_in_map(self) -> Array:
        return self._readings.odometry_in_map

    def state(self) -> RobotState:
        self._check_drivers()
        reading, gripper = self._readings.latest, self._robot.spec.gripper
        positions, (closed, opened) = reading.positions, gripper.positions
        x, y, heading = self.odometry().tolist()
        width = gripper.width * (positions[gripper.joint] - closed) / (opened - closed)
        joints = {name: positions[name] for name in self._robot.driven}
        return RobotState((x, y, heading), joints, width, reading.stamp)

    def capture(self) -> Frame:
        state = self.state()
        return self._camera.capture(state, self._robot.camera_pose(state), self._check_drivers)

    def broadcast(self, scene_in_odometry: Array) -> None:
        """Publish the scene's frame in tf, if it has moved."""
        if not np.array_equal(scene_in_odometry, self._published):
            pose = stamped(0.0, self._names.odom_frame, SCENE_FRAME, lifted(scene_in_odometry))
            self._tf.publish(TFMessage(transforms=[pose]))
            self._published = scene_in_odometry

    def _check_motion(self) -> None:
        if self._switch.is_pressed:
            raise Cancelled(STOPPED)
        self._check_cancel()
        self._check_drivers()

    def _check_drivers(self) -> None:
        if self._host.closing.is_set():
            raise Cancelled("the executor is shutting down")
        self._watch.check()
        if lack := self._readings.lack():
            self.stop()
            # A driver that has died is the likelier cause, and the more useful to name.
            time.sleep(1.0)
            self._watch.check()
            raise DeviceError(lack)
