"""Grasps of boxes, cylinders and ellipsoids, square on and with the fingers closing level. Lengths are in metres."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

import numpy as np

from eafg_core.world.kinds import Kind
from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Array, Transform, invert, shift, transform
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.hulls import Hulls, Obstacles, alone
from eafg_tamp.geometry.model import STRICT, RobotModel, rigid
from eafg_tamp.grasping.clearance import LEAST_ROOM, SLACK, THINNEST, closed_width, headway
from eafg_tamp.grasping.contacts import holds
from eafg_tamp.manipulation.values import Grasp
from eafg_tamp.manipulation.workspace import hulls_of

PITCHES = np.radians([0, 12, 25, 40, 60, 90])
"""Of the hand at a grasp, from level to straight down."""
_FLAT_ON_A_RIM = math.radians(40)
_WANTED_ROOM = 0.012
_BITE = 0.012
"""How far into a solid the middle of the fingertips must reach."""
_PINCH = 0.003
"""As `_BITE`, for the very ends of the closed fingers, on what is too flat for more."""
_ERROR = 0.004
_RAISE = 0.003
"""A grasp that is too near the support by less than this is raised, not dropped."""


@dataclass(frozen=True)
class PrimitiveSampler:
    """A `GraspSampler` for the parts of a shape whose planes of symmetry are known."""

    pinching: bool = False

    def __call__(self, model: RobotModel, kind: Kind) -> Iterator[Grasp]:
        for solid in kind.body:
            for heading, width in closings(solid) if solid.grip and solid.shape != "hull" else ():
                yield from self._across(model, kind, solid, heading, width)

    def _across(self, model: RobotModel, kind: Kind, solid: Solid, heading: float, width: float) -> Iterator[Grasp]:
        opening = model.description.spec.gripper.width
        if (room := min(_WANTED_ROOM, (opening - width) / 2 - SLACK)) < LEAST_ROOM:
            return
        shape, hand = alone(hulls_of(kind)), model.hand(opening)
        bite = _PINCH - float(model.hand(round(width, 3)).points[:, 0].max()) if self.pinching else _BITE
        for tool in _aims(solid, heading, rim=kind.cavity is not None):
            if self.pinching:
                tool[2, 3] += max(0.0, 1e-4 - headway(model, tool, opening, width))
            backed = _backed_off(tool, solid, hand, shape, room, bite)
            if backed is not None and -_RAISE < (spare := headway(model, backed, opening, width)) < 0:
                backed = _backed_off(shift(z=1e-4 - spare) @ backed, solid, hand, shape, room, bite)
            if backed is not None and headway(model, backed, opening, width) >= 0:
                closed = closed_width(model, kind, backed, opening)
                # A wider opening means that the pads have met some other part first.
                if THINNEST < closed <= width + 0.014 and _holds_surely(model, kind, backed, closed):
                    yield Grasp(invert(backed), closed)


def _holds_surely(model: RobotModel, kind: Kind, tool: Transform, width: float) -> bool:
    """With an error across the pads too, where that could bring one onto a part that may not be gripped."""
    errors = (0.0,) if all(solid.grip for solid in kind.body) else (0.0, -_ERROR, _ERROR)
    return all(holds(model, kind, tool @ shift(z=error), width) for error in errors)


def is_square(solid: Solid) -> bool:
    """Whether it is a level box or is round about the vertical, so that there is no other way across it."""
    return _is_round(solid) or (solid.shape == "box" and bool(np.abs(solid.pose[2, :3]).max() > 0.99))


def closings(solid: Solid) -> Iterator[tuple[float, float]]:
    """The approach headings from which the gripper closes level across the solid, each with the solid's width."""
    if _is_round(solid):
        headings = [math.tau * i / 16 for i in range(16)]
    else:
        axes = [math.atan2(axis[1], axis[0]) for axis in solid.pose[:3, :3].T if abs(axis[2]) < 0.1]
        if len(axes) < 2 and solid.shape != "box":
            # It has rolled, so its own axes are not level. The longest still says which way it lies.
            x, y, _ = solid.pose[:3, 2 if solid.shape == "cylinder" else int(np.argmax(solid.size))]
            axes = [math.atan2(y, x), math.atan2(y, x) + math.pi / 2]
        askew = (0.0,) if solid.shape == "box" else (0.0, -0.3, 0.3)
        headings = [axis + side + turn for axis in axes for side in (-math.pi / 2, math.pi / 2) for turn in askew]
    for heading in headings:
        # Measured through the middle: a long solid that lies askew is wider as a whole than where it is held.
        across = solid.planes[:, :2] @ [-math.sin(heading), math.cos(heading)]
        room = -(solid.planes @ np.append(solid.pose[:3, 3], 1.0))
        yield heading, float(sum((room[side] / np.abs(across[side])).min() for side in (across > 1e-6, across < -1e-6)))


def _is_round(solid: Solid) -> bool:
    return solid.shape in ("cylinder", "ellipsoid") and solid.size[0] == solid.size[1] and abs(solid.pose[2, 2]) > 0.99


def _aims(solid: Solid, heading: float, *, rim: bool) -> Iterator[Transform]:
    """Tool poses near the solid's top and lower down: on its upright axis, and at its near end if it is long."""
    middle, top = solid.pose[2, 3], solid.vertices[:, 2].max()
    high = max(middle, top - 0.025)
    heights = [high] if top - middle < 0.035 else [high, (high + middle) / 2 - 0.005]
    if top - middle < 0.035 and middle < 0.04:
        heights.append(middle + min(0.01, (top - middle) / 2))
    ahead = np.array([math.cos(heading), math.sin(heading), 0.0])
    to_end = float(((solid.pose[:3, 3] - solid.vertices) @ ahead).max())
    for back, height, pitch in product((0.0, to_end - 0.024) if to_end > 0.05 else (0.0,), heights, PITCHES):
        x, y, _ = solid.pose[:3, 3] - back * ahead
        yield transform((x, y, height), (0.0, pitch, heading))
    if rim:
        # A flatter hand gets only its tips over a rim, and needs less room under the shelf above.
        yield transform((*solid.pose[:2, 3], top - _BITE), (0.0, _FLAT_ON_A_RIM, heading))


def _backed_off(
    tool: Transform, solid: Solid, hand: Hulls, shape: Obstacles, room: float, bite: float
) -> Transform | None:
    """The tool drawn back until the open hand has room, if the fingertips are then still on the solid."""
    body = rigid(hand, room)
    for back in np.arange(0.0, 0.15, 0.003):
        pose = tool @ shift(x=-back)
        entry: Array = pose[:3, 3] - bite * pose[:3, 0]
        if solid.outside(entry) > (0.001 if bite == _BITE else 0.0):
            return None
        if free_poses(body, shape, pose[None], STRICT):
            return pose
    return None
