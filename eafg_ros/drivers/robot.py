"""The `Robot` port on the standard interfaces of a robot's drivers."""

import math
import time
from dataclasses import dataclass, replace

import numpy as np
from tf2_msgs.msg import TFMessage

from eafg_core.errors import Cancelled, DeviceError
from eafg_core.execution import se2
from eafg_core.execution.free_space import open_floor
from eafg_core.execution.localization import SceneLocalizer
from eafg_core.execution.marker_search import glances, turn_of_head
from eafg_core.perception.frame import Frame
from eafg_core.perception.localization import locate_scene
from eafg_core.world.interfaces import NavigationInterface
from eafg_core.world.map import Map
from eafg_core.world.plans import Trajectory
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array, Transform
from eafg_ros.drivers.actuators import Actuators, Via
from eafg_ros.drivers.camera import Camera
from eafg_ros.drivers.soft_stop import STOPPED, StopSwitch
from eafg_ros.drivers.state_monitor import StateMonitor
from eafg_ros.graph.calls import CancelCheck
from eafg_ros.graph.qos import latched
from eafg_ros.graph.standard_messages import SCENE, stamped
from eafg_ros.graph.watchdog import TICK, Watch, Watchdog

_ON_PATH = 0.03
"""From this near, in metres and radians, a base steers onto its path as it goes."""
_FINE = 0.002
_UNREAD = (
    "no reference marker of the scene could be read, so the robot stays where it is. Put it on open floor,"
    " facing one, or set locate to false to trust its localisation"
)


@dataclass(frozen=True)
class SafetyLimits:
    """How cautious the robot is."""

    speed: float
    """The share of the planned speeds at which it moves."""
    stale_timeout: float
    dated: bool
    """Whether its stamps are of this machine's clock."""
    locates: bool
    """Whether reference markers refine the scene's pose."""
    labelled: bool
    """Whether a frame needs its label image."""


class RosRobot:
    """It works in the scene's frame. `pose` is that frame's x, y and heading in the robot's map."""

    def __init__(
        self, watchdog: Watchdog, description: RobotDescription, world_map: Map, pose: Array, limits: SafetyLimits
    ) -> None:
        self._host, self._description, self._map, self._safety_limits = watchdog.host, description, world_map, limits
        self._names = names = description.spec.interfaces
        self._readings = StateMonitor(watchdog, description, limits.stale_timeout, dated=limits.dated)
        camera = names.camera if limits.labelled else names.camera.model_copy(update={"labels": None})
        self._camera = Camera(watchdog, camera)
        self._actuators = Actuators(watchdog, description, self._readings, limits.speed, self._check_motion)
        self._switch = StopSwitch(self._host, self.stop)
        self._watch, self._anchor = Watch(()), SceneLocalizer(pose)
        self._check_cancel: CancelCheck = lambda: None
        self._unsure = True
        """Whether the base has moved since a marker was last read."""
        self._left: Array = np.zeros(3)
        """Where the base last stood, by odometry."""
        self._tf, self._shown = self._host.publisher(TFMessage, "tf_static", latched()), np.full(3, np.nan)
        self._host.every(TICK, self._idle)

    @property
    def arm_controller(self) -> tuple[str, tuple[str, ...]]:
        """The action that has the arm, and all its joints."""
        arm = self._description.spec.arm.joints[0]
        return next(share for share in self._description.controllers().items() if arm in share[1])

    def frames(self) -> dict[str, Transform]:
        """The scene's, the odometry's and the map's frame, in the scene's."""
        odometry, names = self._anchor.origin, self._names
        in_scene = se2.compose(odometry, se2.inverse(self._readings.odometry_in_map))
        return {SCENE: np.eye(4), names.map_frame: se2.lifted(in_scene), names.odom_frame: se2.lifted(odometry)}

    def connect(self, timeout: float, check_cancel: CancelCheck) -> None:
        """Wait for the drivers. From here on, the loss of one is a `DeviceError`."""
        deadline = time.monotonic() + timeout
        watch = Watch(server.peer for server in (*self._actuators.actions, self._camera.trigger) if server)
        watch.gather(timeout, check_cancel)
        while lack := self._readings.lack() or self._actuators.lack():
            check_cancel()
            if time.monotonic() > deadline:
                raise DeviceError(lack)
            time.sleep(0.05)
        self._watch = watch
        self._localise()
        (x, y, _), (left, near, right, far) = self._pose(), self._map.bounds
        if not (left <= x <= right and near <= y <= far):
            where = f"{x:.2f}, {y:.2f} in the scene, which is off its floor"
            raise DeviceError(f"the robot is at {where}: check its localisation and the scene's pose")

    def locate(self, check_cancel: CancelCheck) -> bool:
        """Before any other motion, find the scene by a marker if that is yet to be done. Says whether it was."""
        if not self._safety_limits.locates or self._anchor.is_measured:
            return False
        self._actuators.release()
        self._check_cancel = check_cancel
        try:
            self._measure()
        finally:
            self._check_cancel = lambda: None
        self._require_marker()
        return True

    def state(self) -> RobotState:
        self._check()
        reading, gripper = self._readings.latest, self._description.spec.gripper
        positions, (closed, opened) = reading.positions, gripper.positions
        x, y, heading = self._pose().tolist()
        width = gripper.width * (positions[gripper.joint] - closed) / (opened - closed)
        joints = {name: positions[name] for name in self._description.driven}
        return RobotState((x, y, heading), joints, width, reading.stamp)

    def follow(self, trajectory: Trajectory, via: Via | None = None) -> None:
        self._actuators.release()
        base = None if trajectory.base is None else self._in_odometry(trajectory.base)
        self._actuators.follow(replace(trajectory, base=base), via)
        self._left = self._readings.base.pose

    def drive(self, path: Array) -> None:
        """Out to open floor, across it by Nav2, and in along the path, measuring the base's pose on the way."""
        self._actuators.release()
        navigation = self._names.navigation
        if navigation and (parts := open_floor(self._map, navigation.radius, navigation.tolerance).split(path)):
            self._roll(parts[0])
            self._navigate(parts[1][0])
            self._measure()
            path = parts[1]
        self._require_marker()
        self._roll(path)
        self._measure()
        sideways, error = self._description.spec.base.type == "holonomic", self._error(path[-1])
        if sideways and _FINE < error <= _ON_PATH:
            self._roll(se2.hop(self._pose(), path[-1], sideways=True))

    def grip(self, width: float) -> None:
        self._actuators.release()
        self._actuators.grip(width)

    def capture(self) -> Frame:
        state = self.state()
        frame = self._camera.capture(state, self._description.camera_pose(state), self._check)
        if not (self._safety_limits.locates and self._unsure):
            return frame
        if (seen := locate_scene(self._map, frame)) is None:
            # Depth that is placed some centimetres wrong would show objects that are not there, and hide others.
            return frame if self._anchor.is_measured else replace(frame, depth=np.zeros_like(frame.depth))
        if not self._anchor.refine(se2.flat(seen), self._readings.base.pose):
            if self._anchor.is_measured:
                # Earlier markers and the localisation agree, so this one was misread.
                return frame
            raise DeviceError("a reference marker is far from where the scene's pose and the localisation put it")
        self._unsure, state = False, replace(state, base=tuple(self._pose().tolist()))
        self._show()
        return replace(frame, pose=self._description.camera_pose(state), robot=state)

    def stop(self) -> None:
        self._actuators.stop()

    def _roll(self, path: Array) -> None:
        """A base that is well off its path joins it only over open floor. Else it stays, to be planned for anew."""
        pose = self._pose()
        if self._error(path[0]) > (_FINE if self._description.spec.base.type == "holonomic" else _ON_PATH / 3):
            if self._are_open(np.linspace(pose, path[0], 20)):
                sideways = self._description.spec.base.type == "holonomic"
                hop = se2.hop(pose, path[0], sideways=sideways)
                path = np.vstack([hop, path + se2.near(path[0], hop[-1]) - path[0]])
            elif self._error(path[0]) > _ON_PATH:
                self.stop()
        if np.ptp(path, axis=0).max() > 1e-9:
            self._actuators.roll(self._in_odometry(path))
            self._localise(driven=float(np.linalg.norm(np.diff(path, axis=0), axis=1).sum()))

    def _navigate(self, goal: Array) -> None:
        line = se2.hop(self._pose(), goal, sideways=True)
        # By way of the odometry, so that an error of the localisation is in the goal too, and cancels.
        in_map = se2.compose(self._readings.odometry_in_map, self._in_odometry(line)[-1])
        if not self._actuators.stopped:
            self._actuators.navigate(in_map, float(self._description.drive_times(line)[-1]))
            self._localise(driven=float(np.linalg.norm(line[1] - line[0])))

    def _measure(self) -> None:
        """Read a reference marker, if one shows. On open floor, where that is safe, the head turns to find one."""
        if not self._safety_limits.locates or self._actuators.stopped:
            return
        state = self.state()
        if not self._are_open(np.array([state.base])) or not (aims := [*glances(self._map, self._description, state)]):
            self.capture()
            return
        for aim in aims:
            self._actuators.follow(turn_of_head(self._description, self.state(), aim))
            self.capture()
            if not self._unsure:
                break
        before = np.array([state.joints[name] for name in self._description.spec.head or ()])
        self._actuators.follow(turn_of_head(self._description, self.state(), before))

    def _require_marker(self) -> None:
        if self._safety_limits.locates and not self._anchor.is_measured:
            raise DeviceError(_UNREAD)

    def _are_open(self, poses: Array) -> bool:
        radius = (self._names.navigation or NavigationInterface()).radius
        return bool(open_floor(self._map, radius - _ON_PATH, 0.0).contains(poses).all())

    def _pose(self) -> Array:
        return se2.compose(self._anchor.origin, self._readings.base.pose)

    def _error(self, goal: Array) -> float:
        pose = self._pose()
        return max(math.dist(pose[:2], goal[:2]), abs(se2.near(goal, pose)[2] - pose[2]))

    def _in_odometry(self, path: Array) -> Array:
        rows = se2.compose(se2.inverse(self._anchor.origin), path)
        return rows + (se2.near(rows[0], self._readings.base.pose) - rows[0])

    def _localise(self, driven: float = 0.0) -> None:
        before, self._left = self._left, self._readings.base.pose
        if (moved := float(np.linalg.norm(self._left - before))) > _ON_PATH / 3:
            # Others may drive the robot too.
            driven = max(driven, moved)
        self._anchor.localise(self._readings.odometry_in_map, self._left, driven=driven)
        self._unsure |= bool(driven) or not self._anchor.is_measured
        self._show()

    def _idle(self) -> None:
        if not self._host.jobs and not self._readings.lack():
            self._localise()

    def _show(self) -> None:
        if not np.array_equal(origin := self._anchor.origin, self._shown):
            pose = stamped(0.0, self._names.odom_frame, SCENE, se2.lifted(se2.inverse(origin)))
            self._tf.publish(TFMessage(transforms=[pose]))
            self._shown = origin

    def _check_motion(self) -> None:
        if self._switch.is_pressed:
            raise Cancelled(STOPPED)
        self._check_cancel()
        self._check()

    def _check(self) -> None:
        if self._host.closing.is_set():
            raise Cancelled("the executor is shutting down")
        self._watch.check()
        if lack := self._readings.lack():
            self.stop()
            # A driver that has died is the likelier cause, and the more useful to name.
            time.sleep(1.0)
            self._watch.check()
            raise DeviceError(lack)
