"""The `Robot` port in the scene's frame, composed around drivers that know only odometry and the robot's own map."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any, Protocol

import numpy as np

from eafg_core.errors import DeviceError
from eafg_core.execution import se2
from eafg_core.execution.fiducial_search import head_aims, head_trajectory
from eafg_core.execution.free_space import open_floor
from eafg_core.execution.localization import SceneLocalizer
from eafg_core.perception.frame import Frame
from eafg_core.perception.localization import locate_scene
from eafg_core.ports import Robot
from eafg_core.world.interfaces import NavigationInterface
from eafg_core.world.map import Map
from eafg_core.world.plans import Trajectory
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array, Transform

_ON_PATH = 0.03
"""From this near, in metres and radians, a base steers onto its path as it goes."""
_FINE = 0.002
_UNREAD = (
    "no reference marker of the scene could be read, so the robot stays where it is. Put it on open floor,"
    " facing one, or set locate to false to trust its localisation"
)


class Drivers(Robot, Protocol):
    """A `Robot` in the odometry frame. Once `stopped`, it sends no command until `release`."""

    @property
    def stopped(self) -> bool: ...

    def connect(self, timeout: float, check_cancel: Callable[[], None]) -> None: ...

    def odometry(self) -> Array: ...

    def odometry_in_map(self) -> Array: ...

    def release(self, check_cancel: Callable[[], None] = ...) -> None: ...

    def follow(self, trajectory: Trajectory, via: Any = None) -> None: ...

    def navigate(self, pose: Array, seconds: float) -> None: ...

    def broadcast(self, scene_in_odometry: Array) -> None: ...


class LocalizedRobot:
    """`pose` is the scene's x, y and heading in the robot's map. With `fiducials`, reference markers refine it."""

    def __init__(
        self, drivers: Drivers, description: RobotDescription, world_map: Map, pose: Array, *, fiducials: bool
    ) -> None:
        self._drivers, self.description, self.map, self._fiducials = drivers, description, world_map, fiducials
        self._names, self._holonomic = description.spec.interfaces, description.spec.base.type == "holonomic"
        self._localizer = SceneLocalizer(pose)
        self._moved = True
        """Whether the base has moved since a marker was last read."""
        self._last_odometry: Array = np.zeros(3)

    def frames(self) -> dict[str, Transform]:
        """The odometry's and the map's frame in the scene's, by their names in tf."""
        odometry = self._localizer.origin
        in_scene = se2.compose(odometry, se2.inverse(self._drivers.odometry_in_map()))
        return {self._names.map_frame: se2.lifted(in_scene), self._names.odom_frame: se2.lifted(odometry)}

    def connect(self, timeout: float, check_cancel: Callable[[], None]) -> None:
        self._drivers.connect(timeout, check_cancel)
        self.update()
        (x, y, _), (left, near, right, far) = self._pose(), self.map.bounds
        if not (left <= x <= right and near <= y <= far):
            where = f"{x:.2f}, {y:.2f} in the scene, which is off its floor"
            raise DeviceError(f"the robot is at {where}: check its localisation and the scene's pose")

    def update(self, driven: float = 0.0) -> None:
        """Take in the robot's own localization, after a drive of so many metres and radians. Only at rest."""
        before, self._last_odometry = self._last_odometry, self._drivers.odometry()
        if (moved := float(np.linalg.norm(self._last_odometry - before))) > _ON_PATH / 3:
            # Others may drive the robot too.
            driven = max(driven, moved)
        self._localizer.update(self._drivers.odometry_in_map(), self._last_odometry, driven=driven)
        self._moved |= bool(driven) or not self._localizer.is_measured
        self._drivers.broadcast(se2.inverse(self._localizer.origin))

    def locate(self, check_cancel: Callable[[], None]) -> bool:
        """Before any other motion, find the scene by a marker if that is yet to be done. Says whether it was."""
        if self._is_localized():
            return False
        self._drivers.release(check_cancel)
        self._measure()
        self._require_marker()
        return True

    def state(self) -> RobotState:
        return self._in_scene(self._drivers.state())

    def follow(self, trajectory: Trajectory, via: Any = None) -> None:
        self._drivers.release()
        base = None if trajectory.base is None else self._in_odometry(trajectory.base)
        self._drivers.follow(replace(trajectory, base=base), via)
        self._last_odometry = self._drivers.odometry()

    def drive(self, path: Array) -> None:
        """Out to open floor, across it by Nav2, and in along the path, measuring the base's pose on the way."""
        self._drivers.release()
        navigation = self._names.navigation
        if navigation and (parts := open_floor(self.map, navigation.radius, navigation.tolerance).split(path)):
            self._track(parts[0])
            self._navigate(parts[1][0])
            self._measure()
            path = parts[1]
        self._require_marker()
        self._track(path)
        self._measure()
        if self._holonomic and _FINE < self._error(path[-1]) <= _ON_PATH:
            self._track(se2.hop(self._pose(), path[-1], sideways=True))

    def grip(self, width: float) -> None:
        self._drivers.release()
        self._drivers.grip(width)

    def capture(self) -> Frame:
        """The camera's images as they came, with the best estimate of its pose, which they may have refined."""
        frame = self._drivers.capture()
        if self._fiducials and self._moved and (seen := locate_scene(self.map, self._posed(frame))) is not None:
            if self._localizer.refine(se2.flat(seen), self._drivers.odometry()):
                self._moved = False
                self._drivers.broadcast(se2.inverse(self._localizer.origin))
            # If earlier markers and the localization agree, this one was only misread.
            elif not self._localizer.is_measured:
                raise DeviceError("a reference marker is far from where the scene's pose and the localisation put it")
        return replace(self._posed(frame), localized=self._is_localized())

    def stop(self) -> None:
        self._drivers.stop()

    def _track(self, path: Array) -> None:
        """A base that is well off its path joins it only over open floor. Else it stays, to be planned for anew."""
        pose = self._pose()
        if self._error(path[0]) > (_FINE if self._holonomic else _ON_PATH / 3):
            if self._are_open(np.linspace(pose, path[0], 20)):
                hop = se2.hop(pose, path[0], sideways=self._holonomic)
                path = np.vstack([hop, path + se2.near(path[0], hop[-1]) - path[0]])
            elif self._error(path[0]) > _ON_PATH:
                self.stop()
        if np.ptp(path, axis=0).max() > 1e-9:
            self._drivers.drive(self._in_odometry(path))
            self.update(driven=float(np.linalg.norm(np.diff(path, axis=0), axis=1).sum()))

    def _navigate(self, goal: Array) -> None:
        line = se2.hop(self._pose(), goal, sideways=True)
        # By way of the odometry, so that an error of the localization is in the goal too, and cancels.
        in_map = se2.compose(self._drivers.odometry_in_map(), self._in_odometry(line)[-1])
        if not self._drivers.stopped:
            self._drivers.navigate(in_map, float(self.description.drive_times(line)[-1]))
            self.update(driven=float(np.linalg.norm(line[1] - line[0])))

    def _measure(self) -> None:
        """Read a reference marker, if one shows. On open floor, where that is safe, the head turns to find one."""
        if not self._fiducials or self._drivers.stopped:
            return
        robot, state = self.description, self.state()
        if not self._are_open(np.array([state.base])) or not (aims := head_aims(self.map, robot, state)):
            self.capture()
            return
        for aim in aims:
            self._drivers.follow(head_trajectory(robot, self.state(), aim))
            self.capture()
            if not self._moved:
                break
        before = np.array([state.joints[name] for name in robot.spec.head or ()])
        self._drivers.follow(head_trajectory(robot, self.state(), before))

    def _is_localized(self) -> bool:
        return not self._fiducials or self._localizer.is_measured

    def _require_marker(self) -> None:
        if not self._is_localized():
            raise DeviceError(_UNREAD)

    def _are_open(self, poses: Array) -> bool:
        radius = (self._names.navigation or NavigationInterface()).radius
        return bool(open_floor(self.map, radius - _ON_PATH, 0.0).contains(poses).all())

    def _pose(self) -> Array:
        return se2.compose(self._localizer.origin, self._drivers.odometry())

    def _error(self, goal: Array) -> float:
        pose = self._pose()
        return max(math.dist(pose[:2], goal[:2]), abs(se2.near(goal, pose)[2] - pose[2]))

    def _posed(self, frame: Frame) -> Frame:
        state = self._in_scene(frame.robot)
        return replace(frame, pose=self.description.camera_pose(state), robot=state)

    def _in_scene(self, state: RobotState) -> RobotState:
        return replace(state, base=tuple(se2.compose(self._localizer.origin, state.base).tolist()))

    def _in_odometry(self, path: Array) -> Array:
        rows = se2.compose(se2.inverse(self._localizer.origin), path)
        return rows + (se2.near(rows[0], self._drivers.odometry()) - rows[0])
