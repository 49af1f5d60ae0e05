"""`Simulation`: a simulated robot in a scene, and the ground truth of what it has done."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from eafg_core.domain.predicate import Rule
from eafg_core.errors import DeviceError, unknown
from eafg_core.perception.frame import Frame
from eafg_core.ports import Robot
from eafg_core.world.facts import facts
from eafg_core.world.literals import Literal
from eafg_core.world.plans import Trajectory
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import RobotState, WorldState
from eafg_core.world.transforms import Array
from eafg_sim.bullet.driver import BulletDriver
from eafg_sim.bullet.ground_truth import BulletGroundTruth
from eafg_sim.bullet.viewer import Viewer, picture_of, require_display
from eafg_sim.camera.head import HeadCamera
from eafg_sim.driver import Driver
from eafg_sim.gazebo.install import find_gazebo
from eafg_sim.ground_truth import GroundTruth
from eafg_sim.judge.collisions import Contact
from eafg_sim.judge.inspection import inspected
from eafg_sim.scenes.scene import Scene

ENGINES = ("pybullet", "gazebo")


def check_engine(engine: str, *, gui: bool) -> None:
    """Refuse, before anything slow is begun, an engine or a window that cannot be had."""
    if engine not in ENGINES:
        raise unknown("simulator", engine, ENGINES)
    if engine == "gazebo":
        find_gazebo()
    if gui:
        require_display()


@dataclass(frozen=True, eq=False)
class Truth:
    """The ground truth, for scoring only: nothing that decides may read it."""

    facts: frozenset[Literal]
    contacts: tuple[Contact, ...]
    world: WorldState

    @property
    def collisions(self) -> int:
        return len(self.contacts)

    @property
    def colliding_pairs(self) -> tuple[str, ...]:
        """What collided, each pair once, in words."""
        return tuple(dict.fromkeys(f"{contact.first} with {contact.second}" for contact in self.contacts))


class Simulation:
    """A robot in a scene under PyBullet or Gazebo. Use it as a context manager."""

    def __init__(
        self,
        scene: Scene,
        robot: RobotDescription,
        seed: int,
        gui: bool = False,
        *,
        engine: str = "pybullet",
        on_sample: Callable[[RobotState], None] | None = None,
        rules: Sequence[Rule] = (),
    ) -> None:
        """`seed` keys the faults. `on_sample` is called all along each motion, in the thread that asked for it.

        `rules` judge a user's own actions. Each is shown the true state whenever that has changed.
        """
        check_engine(engine, gui=gui)
        self._scene, self._description, self._on_sample = scene, robot, on_sample
        self._inspected: set[Literal] = set()
        self._window: Viewer | None = None
        self._truth: GroundTruth
        driver: Driver
        with ExitStack() as stack:
            if engine == "gazebo":
                from eafg_sim.gazebo.driver import GazeboDriver  # with trimesh, half a second
                from eafg_sim.gazebo.ground_truth import GazeboGroundTruth

                self._truth = physics = stack.enter_context(closing(GazeboGroundTruth(scene, robot, rules, gui=gui)))
                driver, render = GazeboDriver(physics, robot, scene.faults.slip, seed, self._play), physics.render
            else:
                self._truth = stack.enter_context(closing(BulletGroundTruth(scene, robot, rules)))
                driver, render = BulletDriver(self._truth, robot, scene.faults.slip, seed, self._play), None
                if gui:
                    self._window = stack.enter_context(closing(Viewer(self._truth.bodies, robot, window=True)))
            self._camera = HeadCamera(self._truth.bodies, robot, scene.faults, seed, render)
            port = _Port(driver, self._truth.state, self._capture, self._redraw)
            self.robot: Robot = port
            stack.callback(port._end)
            self._redraw()
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def truth(self) -> Truth:
        world = self._truth.world
        return Truth(facts(self._scene.true_map, world) | self._inspected, tuple(self._truth.counter.contacts), world)

    def overview(self, size: tuple[int, int] = (1280, 720)) -> NDArray[np.uint8]:
        """A picture of the scene and the robot from outside, of this width and height: rows, columns, RGB."""
        return picture_of(self._truth.bodies, self._description, self._truth.state(), self._truth.poses, size)

    def _capture(self) -> Frame:
        truth = self._truth
        frame = self._camera.capture(truth.world, truth.poses, truth.state())
        self._inspected.update(list(inspected(self._scene.true_map, truth.world, frame, self._inspected)))
        return frame

    def _play(self, seconds: float) -> None:
        if self._on_sample:
            self._on_sample(self._truth.state())
        if self._window and self._window.is_due(seconds):
            self._redraw()

    def _redraw(self) -> None:
        if self._window:
            self._window.show(self._truth.state(), self._truth.poses)


class _Port:
    """The `Robot` port, which exposes no ground truth."""

    def __init__(
        self, driver: Driver, state: Callable[[], RobotState], capture: Callable[[], Frame], done: Callable[[], None]
    ) -> None:
        self._driver: Driver | None = driver
        self.state, self.capture, self.stop, self._done = state, capture, driver.stop, done

    def follow(self, trajectory: Trajectory) -> None:
        self._running().follow(trajectory)
        self._done()

    def drive(self, path: Array) -> None:
        self._running().drive(path)
        self._done()

    def grip(self, width: float) -> None:
        self._running().grip(width)
        self._done()

    def _running(self) -> Driver:
        if self._driver is None:
            raise DeviceError("the simulation has ended")
        return self._driver

    def _end(self) -> None:
        self._driver = None
