"""Grasp detection for a parallel gripper. All is in the tool's frame: x out of the hand, y along the closing axis."""

import math
from dataclasses import dataclass, replace

import numpy as np

from eafg_core.world.resting import GRAVITY, centre_of_mass
from eafg_core.world.robot import RobotDescription
from eafg_core.world.transforms import Array, Transform, apply, invert
from eafg_sim.bodies import Bodies, Body
from eafg_sim.judge.collisions import BLOCKING
from eafg_sim.judge.friction import antipodal_contacts, bears
from eafg_sim.judge.rays import Chords, chords

_ACROSS = np.array([0.0, 1.0, 0.0])
_EDGE = 0.002
"""Metres. What touches only this rim of a pad slips out."""


@dataclass(frozen=True, eq=False)
class Pinch:
    """A body between the pads, and its extent from `low` to `high` along the closing axis, in metres."""

    body: Body
    low: float
    high: float
    firm: bool
    """Whether it is an object or a handle, and friction holds it by a part that may be gripped."""

    @property
    def width(self) -> float:
        return self.high - self.low

    @property
    def first_touch(self) -> float:
        """The opening at which the nearer pad meets it."""
        return 2 * max(self.high, -self.low)

    def centring(self, tool: Transform) -> Array:
        """The body's horizontal displacement in the world as the closing fingers centre it."""
        level = np.array([tool[0, 1], tool[1, 1], 0.0])
        return -(self.low + self.high) / 2 * level / max(float(level @ level), 0.5)


class Pads:
    def __init__(self, robot: RobotDescription, bodies: Bodies) -> None:
        self._bodies, self._widest = bodies, robot.spec.gripper.width
        self._closed, self._open = _pad_box(robot, 0.0), _pad_box(robot, self._widest)
        self._centres = np.array([solid.pose[:, 3] for _, solid in bodies.parts])
        self._radii = np.array([math.hypot(*solid.size) / 2 for _, solid in bodies.parts])

    def pinch(self, poses: Array, opening: float) -> Pinch | None:
        """What the fingers close on from this opening: something that can be held if there is any, the widest first."""
        local = invert(poses[self._bodies.tool.index]) @ poses
        near = self._near(local, opening)
        # The pads reach farther out as they close, so a thing is measured where they would first meet it.
        for width in np.linspace(opening, 0.0, 9):
            met = [pinch for pinch in self._between(poses, local, near, opening, width) if pinch.width >= width]
            if firm := [pinch for pinch in met if pinch.firm]:
                return max(firm, key=lambda pinch: pinch.width)
        return max(met, key=lambda pinch: pinch.first_touch, default=None)

    def _near(self, local: Array, opening: float) -> list[int]:
        """The parts, but for the robot's, whose AABBs meet the space that the pads sweep. `local` are the poses."""
        low, high = np.minimum(self._closed[0], self._open[0]), np.maximum(self._closed[1], self._open[1])
        low[1], high[1] = -opening / 2, opening / 2
        distances = np.linalg.norm(np.einsum("pij,pj->pi", local[self._bodies.owners, :3], self._centres), axis=1)
        near = []
        for part in np.flatnonzero(distances < self._radii + opening / 2 + np.abs([low[0], high[0]]).max()).tolist():
            body, solid = self._bodies.parts[part]
            corners = apply(local[body.index], solid.vertices)
            if body.role != "link" and (corners.min(axis=0) <= high).all() and (corners.max(axis=0) >= low).all():
                near.append(part)
        return near

    def _between(self, poses: Array, local: Array, near: list[int], opening: float, width: float) -> list[Pinch]:
        low, high = self._closed + (self._open - self._closed) * width / self._widest
        xs, zs = np.linspace(low[0], high[0] - _EDGE, 24), np.linspace(low[2] + _EDGE, high[2] - _EDGE, 5)
        origins = np.stack(np.meshgrid(xs, [0.0], zs), axis=-1).reshape(-1, 3)
        found: dict[Body, list[tuple[Chords, bool]]] = {}
        for part in near:
            body, solid = self._bodies.parts[part]
            met = chords(solid, local[body.index], origins, _ACROSS)
            first, last = met.enters.min(), met.leaves.max()
            if first <= opening / 2 and last >= -opening / 2 and max(last, -first) <= opening / 2 + BLOCKING:
                found.setdefault(body, []).append((met, solid.grip))
        pinches, tool = [], poses[self._bodies.tool.index]
        for body, parts in found.items():
            first, last = min(met.enters.min() for met, _ in parts), max(met.leaves.max() for met, _ in parts)
            pinch = Pinch(body, float(first), float(last), False)
            contacts = antipodal_contacts(parts, origins)
            firm = pinch.width <= opening + _EDGE and self._holds(pinch, contacts, tool, local[body.index])
            pinches.append(replace(pinch, firm=firm))
        return pinches

    def _holds(self, pinch: Pinch, contacts: Array, tool: Transform, pose: Transform) -> bool:
        """`pose` is the body's in the tool's frame. A handle's weight is on its joint."""
        if pinch.body.role != "object" or not len(contacts):
            return pinch.body.role == "joint" and len(contacts) > 0
        # Fingers that close from above and below cannot centre what lies on a support.
        if abs((pinch.low + pinch.high) / 2 + pinch.centring(tool) @ tool[:3, 1]) > BLOCKING:
            return False
        kind = self._bodies.map.kinds[pinch.body.kind]
        return bears(contacts, -GRAVITY * kind.mass * tool[2, :3], apply(pose, centre_of_mass(kind)))


def _pad_box(robot: RobotDescription, width: float) -> Array:
    """The AABB of the pads at an opening, as its least and its greatest corner."""
    links = robot.link_poses(replace(robot.at_rest((0.0, 0.0, 0.0)), width=width))
    tool, pads = invert(links[robot.spec.gripper.tool]), robot.spec.gripper.pads
    corners = np.vstack([apply(tool @ links[pad], solid.vertices) for pad in pads for solid in robot.solids[pad]])
    return np.array([corners.min(axis=0), corners.max(axis=0)])
