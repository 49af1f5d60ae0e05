"""A robot's joints, links and shapes, and what follows from them."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np

from eafg_core.errors import InputError, unknown
from eafg_core.world.kinematics import Chain, Mounts, blank_poses, chain_of, forward
from eafg_core.world.robot_spec import RobotSpec
from eafg_core.world.solids import Solid
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array, Transform, apply, invert, transform
from eafg_core.world.urdf import RobotJoint

OPTICAL = transform(rpy=(-math.pi / 2, 0.0, -math.pi / 2))
"""The optical frame of a camera that looks along x, with z up."""
_SKID, _SKEW = 0.0002, 0.02
"""What is no sideways move yet: metres in a whole path, beyond this share of each step."""
_BEND = 0.25
"""The most that a differential base turns between two waypoints that lie apart."""


@dataclass(frozen=True, eq=False)
class RobotDescription:
    name: str
    spec: RobotSpec
    urdf_path: Path
    """The meshes are found from its folder."""
    joints: Mapping[str, RobotJoint]
    """All the URDF's joints, each after its parent's."""
    solids: Mapping[str, tuple[Solid, ...]]
    """Collision shapes by link."""
    harmless: frozenset[frozenset[str]]
    """Pairs of links whose contact is no collision."""
    urdf: str
    """The URDF's text, with xacro expanded and the robot file's frames added."""

    @property
    def root(self) -> str:
        return next(iter(self.joints.values())).parent

    @cached_property
    def driven(self) -> tuple[str, ...]:
        """The joints of a `RobotState`: the torso if there is one, the arm, and the head if there is one."""
        spec = self.spec
        return (*([spec.torso] if spec.torso else []), *spec.arm.joints, *(spec.head or ()))

    @cached_property
    def movable(self) -> dict[str, RobotJoint]:
        return {name: joint for name, joint in self.joints.items() if joint.type != "fixed"}

    @cached_property
    def hand(self) -> tuple[str, ...]:
        """The links beyond the arm's last joint."""
        return self.beyond(self.joints[self.spec.arm.joints[-1]].child)

    @cached_property
    def aimed_by(self) -> Literal["head", "arm", "base"]:
        """What turns the camera."""
        return "head" if self.spec.head else "arm" if self.spec.camera.link in self.hand else "base"

    @property
    def camera_mount(self) -> Transform:
        """The optical frame (z ahead, x right, y down) in the camera's link."""
        return transform(self.spec.camera.xyz, self.spec.camera.rpy) @ OPTICAL

    @cached_property
    def camera_housing(self) -> tuple[str, ...]:
        """The links around the camera. Their hulls are fuller than they are, and would hang into the picture."""
        if self.spec.head:
            return self.beyond(self.joints[self.spec.head[0]].child)
        rest = self.at_rest((0.0, 0.0, 0.0))
        poses, eye = self.link_poses(rest), self.camera_pose(rest)[:3, 3]
        return tuple(
            link
            for link, solids in self.solids.items()
            if any(solid.outside(apply(invert(poses[link]), eye)) < 0.0 for solid in solids)
        )

    def beyond(self, link: str) -> tuple[str, ...]:
        """A link, and all that hang on it."""
        links = [link]
        for joint in self.joints.values():
            if joint.parent in links:
                links.append(joint.child)
        return tuple(links)

    def movers(self, link: str) -> tuple[str, ...]:
        """The joints that move a link against the base, from the base outwards. Parked joints move nothing."""
        moving, found = (*self.driven, self.spec.gripper.joint), list[str]()
        for joint in reversed(list(self.joints.values())):
            if joint.child == link:
                link = joint.parent
                if (joint.mimic[0] if joint.mimic else joint.name) in moving:
                    found.insert(0, joint.name)
        return tuple(found)

    def at_rest(self, base: tuple[float, float, float]) -> RobotState:
        """The robot ready to drive: torso half up, arm in its carrying pose, head level and hand open."""
        spec, positions = self.spec, dict[str, float]()
        if spec.torso:
            positions[spec.torso] = (self.joints[spec.torso].lower + self.joints[spec.torso].upper) / 2
        positions |= zip(spec.arm.joints, spec.arm.carry, strict=True)
        positions |= {name: min(max(0.0, self.joints[name].lower), self.joints[name].upper) for name in spec.head or ()}
        return RobotState(base, positions, spec.gripper.width)

    def touching_itself(self, link: str, other: str) -> InputError:
        """The error for two links that collide at rest."""
        advice = "change arm.carry or parked, or list the pair under harmless"
        return InputError(f"{self.name}: at rest, the robot's {link} touches its {other}: {advice}")

    def finger_position(self, width: float) -> float:
        """The gripper joint's position for an opening."""
        closed, opened = self.spec.gripper.positions
        return closed + (opened - closed) * width / self.spec.gripper.width

    def positions(self, state: RobotState) -> dict[str, float]:
        """The position of every joint that is not fixed: parked, driven, and the fingers'."""
        known = {**self.spec.parked, **state.joints, self.spec.gripper.joint: self.finger_position(state.width)}
        return {
            name: known.get(joint.mimic[0], 0.0) * joint.mimic[1] + joint.mimic[2]
            if joint.mimic
            else known.get(name, 0.0)
            for name, joint in self.movable.items()
        }

    @cached_property
    def _tree(self) -> tuple[Chain, Mounts]:
        """The chain of every link, for configurations of the base and then the `positions`."""
        drives = {name: (column, 1.0, 0.0) for column, name in enumerate(self.movable, start=3)}
        return chain_of(self.joints, drives, {}, np.zeros((2, 0)), *self.beyond(self.root))

    def link_poses(self, state: RobotState) -> dict[str, Transform]:
        """Every link's pose in the world."""
        chain, mounts = self._tree
        poses = blank_poses(chain)
        forward(chain, np.array([*state.base, *self.positions(state).values()], dtype=float), poses, len(chain.parent))
        return {link: poses[frame] @ mount for link, (frame, mount) in mounts.items()}

    def tool_pose(self, state: RobotState) -> Transform:
        return self.link_poses(state)[self.spec.gripper.tool]

    def camera_pose(self, state: RobotState) -> Transform:
        """The optical frame in the world."""
        return self.link_poses(state)[self.spec.camera.link] @ self.camera_mount

    def drive_times(self, path: Array) -> Array:
        """When the base reaches each row (x, y, heading) of a path, at its speed limits."""
        moves, base = np.diff(path, axis=0), self.spec.base
        seconds = np.maximum(np.hypot(moves[:, 0], moves[:, 1]) / base.speed, np.abs(moves[:, 2]) / base.turn_rate)
        return np.concatenate([[0.0], np.cumsum(seconds)])

    def controllers(self) -> dict[str, tuple[str, ...]]:
        """The joints of each of its trajectory actions under ROS. A driven joint must have one, and any other may."""
        names = self.spec.interfaces
        needed = (*(() if names.wheels else names.base_joints), *self.driven)
        named = [joint for joints in names.controllers.values() for joint in joints or ()]
        if wrong := [joint for joint in named if joint not in (*needed, *self.movable)]:
            raise unknown("joint", wrong[0], {*needed, *self.movable})
        rest = tuple(joint for joint in needed if joint not in named)
        shares = {name: joints or rest for name, joints in names.controllers.items() if joints or rest}
        owned = [joint for joints in shares.values() for joint in joints]
        if wrong := [joint for joint in (*needed, *named) if owned.count(joint) != 1]:
            hint = ", or the base must take velocities" if wrong[0] in names.base_joints else ""
            raise InputError(f"exactly one controller must have the joint {wrong[0]}{hint}")
        return shares

    def can_drive(self, path: Array) -> bool:
        """Whether the base can follow rows (x, y, heading): a differential one only along its heading."""
        if self.spec.base.type == "holonomic":
            return True
        (dx, dy, turns), headings = np.diff(path, axis=0).T, (path[1:, 2] + path[:-1, 2]) / 2
        lengths, aside = np.hypot(dx, dy), np.abs(dy * np.cos(headings) - dx * np.sin(headings))
        # The chord of an arc lies along the mean heading, but only a short arc is as good as its chord.
        skids = np.where(np.abs(turns) > _BEND, lengths, np.maximum(aside - _SKEW * lengths, 0.0))
        return bool(skids.sum() <= _SKID)
