"""Every rigid body of a simulation, and its convex parts, as tables that compiled code can read."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from numpy.typing import NDArray

from eafg_core.world.robot import RobotDescription
from eafg_core.world.solids import Solid, box
from eafg_core.world.state import WorldState
from eafg_core.world.transforms import Array
from eafg_sim.assets.surfaces import Appearance
from eafg_sim.scenes.scene import Scene

_TILE = 0.5
_TILE_COLOURS = ((0.74, 0.7, 0.62), (0.64, 0.6, 0.53))
_LIGHT, _DARK = (0.82, 0.83, 0.85), (0.33, 0.35, 0.4)


@dataclass(frozen=True, eq=False)
class Body:
    index: int
    name: str
    role: str
    """`link`, `floor`, `fixture`, `joint` or `object`."""
    solids: tuple[Solid, ...]
    """In its own frame, paint included."""
    kind: str = ""
    alias: str = ""
    """Only of an object that the robot is not told of: what keys its random draws."""

    own_appearance: Appearance | None = None
    """Only of an object with meshes."""

    @property
    def appearance(self) -> Appearance:
        return self.own_appearance or Appearance(self.solids)

    @property
    def key(self) -> str:
        return self.alias or self.name


class Bodies:
    """The robot's links come first, in the order of its joints. An array of poses has a row for each body."""

    def __init__(self, scene: Scene, robot: RobotDescription) -> None:
        self.map, self.prior = scene.true_map, scene.map
        self._appearances = scene.appearances
        self.all: list[Body] = []
        self.links = {
            name: self._add(name, "link", _painted(robot, name))
            for name in (robot.root, *(joint.child for joint in robot.joints.values()))
        }
        self.floor = self._add("floor", "floor", _floor(*scene.map.bounds))
        self.fixtures = {name: self._add(name, "fixture", f.solids) for name, f in scene.map.fixtures.items()}
        self.joints = {name: self._add(name, "joint", joint.solids) for name, joint in scene.map.joints.items()}
        self.objects = {
            name: self._add(name, "object", self.map.kinds[item.kind].solids, item.kind, scene.anonymous.get(name, ""))
            for name, item in scene.world.items.items()
        }
        self.tool = self.links[robot.spec.gripper.tool]
        self.hand = [self.links[name] for name in robot.hand]
        closing = [j for j in robot.joints.values() if robot.spec.gripper.joint in (j.name, j.mimic and j.mimic[0])]
        self.fingers = [
            link for name, link in self.links.items() if any(name in robot.beyond(j.child) for j in closing)
        ]
        self.parts = [(body, solid) for body in self.all for solid in body.solids if not solid.paint]
        """The convex collision shapes, each with its body."""
        self.owners: NDArray[np.int64] = np.array([body.index for body, _ in self.parts], dtype=np.int64)

    def poses(self, world: WorldState) -> Array:
        """A new array of poses for a state. The links are left at the origin."""
        poses = np.tile(np.eye(4), (len(self.all), 1, 1))
        self.update(poses, WorldState(), world)
        return poses

    def update(self, poses: Array, old: WorldState, new: WorldState) -> None:
        """Update in place the poses of the bodies that differ between two states."""
        if new.items is not old.items:
            for name, item in new.items.items():
                if item is not old.items.get(name):
                    poses[self.objects[name].index] = item.pose
        if new.joints is not old.joints:
            for name, position in new.joints.items():
                if position != old.joints.get(name):
                    poses[self.joints[name].index] = self.map.joints[name].pose(position)

    def mask(self, bodies: list[Body]) -> NDArray[np.bool_]:
        """Which parts belong to these bodies."""
        chosen = np.zeros(len(self.all), dtype=np.bool_)
        chosen[[body.index for body in bodies]] = True
        return chosen[self.owners]

    def _add(self, name: str, role: str, solids: tuple[Solid, ...], kind: str = "", alias: str = "") -> Body:
        self.all.append(Body(len(self.all), name, role, solids, kind, alias, self._appearances.get(kind)))
        return self.all[-1]


def link_colour(robot: RobotDescription, link: str) -> tuple[float, float, float]:
    return _DARK if link in robot.hand else _LIGHT


def _painted(robot: RobotDescription, link: str) -> tuple[Solid, ...]:
    colour = link_colour(robot, link)
    return tuple(replace(solid, colour=colour) for solid in robot.solids.get(link, ()))


def _floor(left: float, near: float, right: float, far: float) -> tuple[Solid, ...]:
    """A slab that reaches beyond the bounds, with every other tile painted on."""
    size = _TILE * max(1, round(max(right - left, far - near) / 15))
    columns, rows = (range(int(a // size) - 2, int(b // size) + 3) for a, b in ((left, right), (near, far)))
    low, high = (columns.start * size, rows.start * size, -0.2), (columns.stop * size, rows.stop * size, 0.0)
    tiles = (
        box((i * size, j * size, -0.125), ((i + 1) * size, (j + 1) * size, 2**-12), _TILE_COLOURS[1], paint=True)
        for i, j in product(columns, rows)
        if (i + j) % 2
    )
    return box(low, high, _TILE_COLOURS[0]), *tiles
