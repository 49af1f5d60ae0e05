"""A simulated robot's odometry drift, localization error and loopback Nav2."""

import math

import numpy as np

from eafg_core.errors import InputError
from eafg_core.execution import se2
from eafg_core.execution.free_space import open_floor
from eafg_core.randomness import keyed
from eafg_core.world.map import Map
from eafg_core.world.plans import Trajectory
from eafg_core.world.robot import RobotDescription
from eafg_core.world.transforms import Array, Vector

_YAW_TOLERANCE = 0.25
_SPARE = 0.1
"""By which the navigation comes closer to the furniture than the executor counts on."""


class LoopbackNav:
    """The odometry of a base that takes velocities counts from its start, and overrates each move by `drift`.

    The localisation is wrong by `map_error`, in metres and in half as many radians.
    """

    def __init__(
        self,
        robot: RobotDescription,
        world_map: Map,
        poses: tuple[Vector, Vector],
        seed: int,
        *,
        map_error: float,
        drift: float,
    ) -> None:
        """`poses` are the robot's start in the scene, and the scene's pose in the map."""
        self._robot, self._map, self._seed, (start, scene) = robot, world_map, seed, poses
        rolls, rng = robot.spec.interfaces.wheels is not None, keyed(seed, "localisation")
        self._from_start, self._scale = se2.inverse(start) if rolls else np.zeros(3), 1.0 + drift * rolls
        way = rng.uniform(0.0, math.tau)
        error = map_error * np.array([math.cos(way), math.sin(way), rng.choice((-0.5, 0.5))])
        self._scene_in_map = se2.compose(se2.compose(scene, np.add(start, error)), se2.inverse(start))
        self._navigations = 0

    def reset(self) -> None:
        self._navigations = 0

    def odometry(self, base: Vector) -> Array:
        return self._scale * se2.compose(self._from_start, base)

    def odometry_in_map(self, base: Vector) -> Array:
        return se2.compose(se2.compose(self._scene_in_map, base), se2.inverse(self.odometry(base)))

    def navigation(self, base: Vector, goal: Vector, speed: float) -> Trajectory:
        """To a goal in the map, but off it by the whole of the tolerance, at this share of the speed limits."""
        names = self._robot.spec.interfaces.navigation
        assert names is not None
        self._navigations += 1
        rng = keyed(self._seed, "arrival", self._navigations)
        way, turn = rng.uniform(0.0, math.tau), rng.uniform(-_YAW_TOLERANCE, _YAW_TOLERANCE)
        error = names.tolerance * math.cos(way), names.tolerance * math.sin(way), turn
        end = se2.compose(se2.inverse(self._scene_in_map), goal) + error
        floor = open_floor(self._map, max(names.radius - _SPARE, 0.0), 0.0)
        route = floor.route(base, end) if np.isfinite(end).all() else None
        if route is None or max(math.dist(route[0], base[:2]), math.dist(route[-1], end[:2])) > 2 * _SPARE:
            raise InputError("there is no way to the goal over open floor")
        points = route[1:] if math.dist(route[0], base[:2]) < 1e-9 else route
        path = se2.through(base, points, end[2], sideways=self._robot.spec.base.type == "holonomic")
        return Trajectory((), np.empty((len(path), 0)), self._robot.drive_times(path) / speed, path)
