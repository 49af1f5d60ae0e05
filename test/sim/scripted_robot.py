"""Drives the simulated robot through its port, with an inverse kinematics of its own and no planner."""

import math
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import yaml
from scipy.optimize import least_squares
from scipy.spatial.transform import Rotation

from eafg_core.world.plans import Trajectory
from eafg_core.world.robot import load_robot
from eafg_core.world.state import with_joint
from eafg_core.world.transforms import apply, invert, transform, upright
from eafg_sim import Scene, Simulation, load_scene

PR2 = load_robot("pr2")
ARM = (PR2.spec.torso, *PR2.spec.arm.joints)
AHEAD = math.pi / 2
_SOLVED: dict[tuple[float, ...], np.ndarray] = {}


def scene_with(folder: Path, seed: int = 0, opened: tuple[str, ...] = (), **overlay: object) -> Scene:
    """The kitchen, changed by an overlay, with some joints open or on."""
    path = folder / "overlay.yaml"
    path.write_text(yaml.safe_dump({"extends": "kitchen", **overlay}, sort_keys=False))
    scene = load_scene(path, seed)
    world = scene.world
    for name in opened:
        world = with_joint(scene.map, world, name, scene.map.joints[name].travel)
    return replace(scene, world=world)


@contextmanager
def scripted(scene: Scene, seed: int = 0) -> Iterator["Script"]:
    with Simulation(scene, PR2, seed) as simulation:
        yield Script(scene, simulation)


def _arm_for(height: float, pitch: float, roll: float, reach: float) -> np.ndarray:
    """The arm that holds the tool well ahead of the left shoulder, with the torso at 0."""
    key = (round(height, 6), pitch, roll, reach)
    if key not in _SOLVED:
        goal = transform((reach - 0.18 * (1 - math.cos(pitch)), 0.19, height), (roll, pitch, 0.0))
        chain = []
        link = PR2.spec.gripper.tool
        while joint := next((joint for joint in PR2.joints.values() if joint.child == link), None):
            chain.insert(0, joint)
            link = joint.parent

        def error(q: np.ndarray) -> np.ndarray:
            positions, pose = dict(zip(ARM[1:], q, strict=True)), np.eye(4)
            for joint in chain:
                pose = pose @ joint.pose(positions.get(joint.name, 0.0))
            off = invert(goal) @ pose
            return np.concatenate([off[:3, 3], 0.3 * Rotation.from_matrix(off[:3, :3]).as_rotvec()])

        limits = [[PR2.joints[name].lower for name in ARM[1:]], [PR2.joints[name].upper for name in ARM[1:]]]
        starts = ([0.5, 0.0, 1.6, -1.0, turn, -0.6, -turn] for turn in (-1.5, 0.0, 1.5, 3.0))
        fits = (least_squares(error, start, bounds=limits) for start in starts)
        _SOLVED[key] = next(fit.x for fit in fits if fit.cost < 1e-10)
    return _SOLVED[key]


class Script:
    """The arm sets the tool's height and tilt. The base, which goes any way, does the rest."""

    def __init__(self, scene: Scene, simulation: Simulation) -> None:
        self.scene, self.simulation, self.robot = scene, simulation, simulation.robot

    @property
    def facts(self) -> set[str]:
        return {str(fact) for fact in self.simulation.truth().facts}

    @property
    def contacts(self) -> list[tuple[str, str]]:
        return [(contact.first, contact.second) for contact in self.simulation.truth().contacts]

    @property
    def tool(self) -> np.ndarray:
        return PR2.tool_pose(self.robot.state())

    def place_of(self, name: str) -> np.ndarray:
        return self.simulation.truth().world.items[name].pose[:3, 3]

    def position_of(self, joint: str) -> float:
        return self.simulation.truth().world.joints[joint]

    def set_joints(self, goal: Mapping[str, float]) -> None:
        now = self.robot.state().joints
        rows = np.array([[now[name] for name in goal], list(goal.values())])
        self.robot.follow(Trajectory(tuple(goal), rows, np.array([0.0, 1.0])))

    def roll(self, angle: float) -> None:
        self.set_joints({ARM[-1]: self.robot.state().joints[ARM[-1]] + angle})

    def stand(self, x: float, y: float, tilt: float) -> None:
        self.robot.drive(np.array([self.robot.state().base, (x, y, AHEAD)]))
        self.set_joints({PR2.spec.head[1]: tilt})

    def slide(self, x: float = 0.0, y: float = 0.0, speed: float = 0.3) -> None:
        base = np.array(self.robot.state().base)
        rows = np.array([base, base + np.array([x, y, 0.0])])
        self.robot.follow(Trajectory((), np.zeros((2, 0)), np.array([0.0, math.hypot(x, y) / speed]), rows))

    def slide_to(self, x: float, y: float) -> None:
        self.slide(x=x - self.tool[0, 3])
        self.slide(y=y - self.tool[1, 3])

    def swing(self, pivot: np.ndarray, angle: float) -> None:
        """Turn the whole robot about a point of the floor."""
        x, y, heading = self.robot.state().base
        rows = [
            [*apply(upright(*pivot[:2], 0.0, turn), np.array([x - pivot[0], y - pivot[1], 0.0]))[:2], heading + turn]
            for turn in np.linspace(0.0, angle, 30)
        ]
        self.robot.follow(Trajectory((), np.zeros((30, 0)), np.linspace(0.0, 5.0, 30), np.array(rows)))

    def lift(self, rise: float) -> None:
        """Move the tool straight up or down."""
        torso = self.robot.state().joints[ARM[0]] + rise
        assert PR2.joints[ARM[0]].lower <= torso <= PR2.joints[ARM[0]].upper
        self.set_joints({ARM[0]: torso})

    def poise(
        self, point: np.ndarray, pitch: float = 0.0, roll: float = 0.0, torso: float = 0.06, reach: float = 0.74
    ) -> None:
        """Back away, take up the arm's pose for a point with the torso at `torso`, and line up 0.8 before it."""
        self.slide(y=-2.0 - self.robot.state().base[1])
        self.stand(*self.robot.state().base[:2], 0.0)
        arm = _arm_for(float(point[2]) - torso, pitch, roll, reach)
        self.set_joints(dict(zip(ARM, [torso, *arm], strict=True)))
        self.slide_to(point[0], -0.8)

    def take(self, name: str, height: float, aside: float = 0.0, short: float = 0.0, pitch: float = 0.0) -> None:
        """Come from the front to a point this high on an object's axis, and close."""
        point = self.place_of(name) + np.array([aside, -short, height])
        self.poise(point, pitch)
        self.slide_to(*point[:2])
        self.robot.grip(0.0)

    def take_handle(self, name: str, roll: float = 0.0, short: float = 0.0) -> None:
        joint = self.scene.map.joints[name]
        point = (joint.pose(self.position_of(name)) @ joint.handle.pose)[:3, 3]
        self.poise(point, roll=roll, torso=0.15 if point[2] > 0.9 else 0.06, reach=0.83)
        self.slide_to(point[0], point[1] - short)
        self.robot.grip(0.0)

    def let_go(self) -> None:
        self.robot.grip(PR2.spec.gripper.width)
