"""A robot is data: a YAML file beside its URDF and SRDF."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import PositiveFloat, PositiveInt

from eafg_core.errors import InputError, unknown
from eafg_core.files import DATA, Spec, read_yaml, validate
from eafg_core.world import urdf
from eafg_core.world.solids import Solid
from eafg_core.world.state import RobotState
from eafg_core.world.transforms import Array, Transform, transform, upright

_OPTICAL = transform(rpy=(-math.pi / 2, 0.0, -math.pi / 2))


class BaseSpec(Spec):
    type: Literal["holonomic"]
    speed: PositiveFloat
    turn_rate: PositiveFloat


class ArmSpec(Spec):
    joints: tuple[str, ...]
    carry: tuple[float, ...]
    """The arm's pose while the base drives."""
    acceleration: PositiveFloat
    reach: PositiveFloat
    """The farthest that the tool gets from the arm's first joint."""


class GripperSpec(Spec):
    tool: str
    """The link between the fingertips: x points out of the hand, and the fingers close along y."""
    joint: str
    """The joint that the other finger joints mimic."""
    positions: tuple[float, float]
    """Of that joint, when closed and when fully open."""
    width: PositiveFloat
    speed: PositiveFloat
    pads: tuple[str, str]
    """The two links that press on an object."""


class CameraSpec(Spec):
    link: str
    xyz: tuple[float, float, float]
    """Its place in that link. It looks along the link's x."""
    size: tuple[PositiveInt, PositiveInt]
    """Width and height in pixels."""
    focal: PositiveFloat
    """Pixels."""
    range: tuple[PositiveFloat, PositiveFloat]


class RobotSpec(Spec):
    urdf: str
    srdf: str
    base: BaseSpec
    torso: str
    head: tuple[str, str]
    """The pan and the tilt joint."""
    arm: ArmSpec
    gripper: GripperSpec
    camera: CameraSpec
    parked: Mapping[str, float] = {}
    """Joints that are never moved, where not at 0."""


@dataclass(frozen=True, eq=False)
class RobotDescription:
    name: str
    spec: RobotSpec
    urdf_path: Path
    joints: Mapping[str, urdf.RobotJoint]
    """All the URDF's joints, each after its parent's."""
    solids: Mapping[str, tuple[Solid, ...]]
    """Collision shapes by link."""
    harmless: frozenset[frozenset[str]]
    """Pairs of links whose contact is no collision."""

    @property
    def root(self) -> str:
        return next(iter(self.joints.values())).parent

    @property
    def driven(self) -> tuple[str, ...]:
        """The joints of a `RobotState`: the torso, the arm and the head."""
        return (self.spec.torso, *self.spec.arm.joints, *self.spec.head)

    @property
    def hand(self) -> tuple[str, ...]:
        """The links beyond the arm's last joint."""
        links = [self.joints[self.spec.arm.joints[-1]].child]
        for joint in self.joints.values():
            if joint.parent in links:
                links.append(joint.child)
        return tuple(links)

    @property
    def camera_mount(self) -> Transform:
        """The optical frame (z ahead, x right, y down) in the camera's link."""
        return transform(self.spec.camera.xyz) @ _OPTICAL

    def at_rest(self, base: tuple[float, float, float]) -> RobotState:
        """The robot ready to drive: torso half up, arm in its carrying pose, head level and hand open."""
        torso = self.joints[self.spec.torso]
        positions = ((torso.lower + torso.upper) / 2, *self.spec.arm.carry, 0.0, 0.0)
        return RobotState(base, dict(zip(self.driven, positions, strict=True)), self.spec.gripper.width)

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
            for name, joint in self.joints.items()
            if joint.type != "fixed"
        }

    def link_poses(self, state: RobotState) -> dict[str, Transform]:
        """Forward kinematics: every link's pose in the world."""
        positions = self.positions(state)
        poses = {self.root: upright(state.base[0], state.base[1], 0.0, state.base[2])}
        for name, joint in self.joints.items():
            poses[joint.child] = poses[joint.parent] @ joint.pose(positions.get(name, 0.0))
        return poses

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


def load_robot(name: str | Path) -> RobotDescription:
    """A bundled robot by name, or the one in a file."""
    bundled = {path.stem: path for path in (DATA / "robots").glob("*.yaml")}
    if str(name) in bundled:
        return _bundled(bundled[str(name)])
    if not Path(name).is_file():
        raise unknown("robot or file", str(name), bundled)
    return _read(Path(name))


@cache
def _bundled(path: Path) -> RobotDescription:
    return _read(path)


def _read(path: Path) -> RobotDescription:
    spec = validate(RobotSpec, read_yaml(path), path)
    urdf_path = urdf.locate(spec.urdf, path.parent)
    model = urdf.read_xml(urdf_path)
    joints = urdf.joints_of(model)
    movable = [name for name, joint in joints.items() if joint.type != "fixed"]
    links = [joint.child for joint in joints.values()]
    for what, names, valid in (
        ("joint", (spec.torso, *spec.head, *spec.arm.joints, spec.gripper.joint, *spec.parked), movable),
        ("link", (spec.gripper.tool, *spec.gripper.pads, spec.camera.link), links),
    ):
        if wrong := [name for name in names if name not in valid]:
            raise InputError(f"{path}: {unknown(what, wrong[0], valid)}")
    if len(spec.arm.carry) != len(spec.arm.joints):
        raise InputError(f"{path}: arm.carry needs {len(spec.arm.joints)} positions, one for each of arm.joints")
    harmless = urdf.harmless_pairs(urdf.read_xml(urdf.locate(spec.srdf, path.parent)))
    return RobotDescription(path.stem, spec, urdf_path, joints, urdf.solids_of(model, urdf_path.parent), harmless)
