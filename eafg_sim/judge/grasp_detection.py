"""Grasp detection for a parallel gripper. All is in the tool's frame: x out of the hand, y along the closing axis."""

import math
from dataclasses import dataclass, replace

import numpy as np

from eafg_core.world.robot import RobotDescription
from eafg_core.world.transforms import Array, Transform, apply, invert
from eafg_sim.bodies import Bodies, Body
from eafg_sim.judge.collisions import BLOCKING
from eafg_sim.judge.rays import crossing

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
    """Whether it is an object or a handle, and a part that can be gripped is between the pads."""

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
        # The pads reach farther out as they close, so a thing is measured where they would first meet it.
        for width in np.linspace(opening, 0.0, 9):
            met = [pinch for pinch in self._between(poses, opening, width) if pinch.width >= width]
            if firm := [pinch for pinch in met if pinch.firm]:
                return max(firm, key=lambda pinch: pinch.width)
        return max(met, key=lambda pinch: pinch.first_touch, default=None)

    def _between(self, poses: Array, opening: float, width: float) -> list[Pinch]:
        low, high = self._closed + (self._open - self._closed) * width / self._widest
        xs, zs = np.linspace(low[0], high[0] - _EDGE, 24), np.linspace(low[2] + _EDGE, high[2] - _EDGE, 5)
        origins = np.stack(np.meshgrid(xs, [0.0], zs), axis=-1).reshape(-1, 3)
        local = invert(poses[self._bodies.tool.index]) @ poses
        distances = np.linalg.norm(np.einsum("pij,pj->pi", local[self._bodies.owners, :3], self._centres), axis=1)
        found: dict[Body, Pinch] = {}
        for part in np.flatnonzero(distances < self._radii + opening / 2 + np.abs([low[0], high[0]]).max()):
            body, solid = self._bodies.parts[part]
            span = None if body.role == "link" else crossing(solid, local[body.index], origins, _ACROSS)
            if span is None or span[0] > opening / 2 or span[1] < -opening / 2:
                continue
            if max(span[1], -span[0]) <= opening / 2 + BLOCKING:
                known = found.get(body, Pinch(body, *span, False))
                firm = known.firm or (solid.grip and body.role in ("object", "joint"))
                found[body] = Pinch(body, min(known.low, span[0]), max(known.high, span[1]), firm)
        return [replace(p, firm=p.firm and p.width <= opening + _EDGE) for p in found.values()]


def _pad_box(robot: RobotDescription, width: float) -> Array:
    """The AABB of the pads at an opening, as its least and its greatest corner."""
    links = robot.link_poses(replace(robot.at_rest((0.0, 0.0, 0.0)), width=width))
    tool, pads = invert(links[robot.spec.gripper.tool]), robot.spec.gripper.pads
    corners = np.vstack([apply(tool @ links[pad], solid.vertices) for pad in pads for solid in robot.solids[pad]])
    return np.array([corners.min(axis=0), corners.max(axis=0)])
