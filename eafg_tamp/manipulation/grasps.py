"""Parallel-jaw grasp generation from the shapes of an object and the gripper. Lengths are in metres."""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import product

import numpy as np

from eafg_core.world.kinds import Kind
from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Array, Transform, invert, shift, transform
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.hulls import Hulls, Obstacles, alone
from eafg_tamp.geometry.model import STRICT, RobotModel, rigid
from eafg_tamp.manipulation.values import Grasp
from eafg_tamp.manipulation.workspace import hulls_of

PITCHES = np.radians([0, 12, 25, 40, 60, 90])
"""Of the hand at a grasp, from level to straight down."""
_LEAST_ROOM = 0.0082
"""On each side, between an object and the open fingers."""
_WANTED_ROOM, _SLACK = 0.012, 0.0005
THINNEST = 0.004
"""Fingers that close on less cannot tell it from nothing."""
_BITE = 0.012
"""How far into a solid the middle of the fingertips must reach."""
_PINCH = 0.003
"""As `_BITE`, for the very ends of the closed fingers, on what is too flat for more."""
_ABOVE_SUPPORT, _CLOSED_ABOVE_SUPPORT = 0.006, 0.0025
"""Of the open hand, and of the closed one, whose fingers may reach farther out."""
_RAISE = 0.003
"""A grasp that is too near the support by less than this is raised, not dropped."""


@lru_cache(maxsize=128)
def grasps_of(model: RobotModel, kind: Kind) -> tuple[Grasp, ...]:
    """The grasps of an object that stands on a level floor, alone. Empty when it is too wide or too flat."""
    return _grasps(model, kind, pinching=False) or _grasps(model, kind, pinching=True)


def widest_grip(model: RobotModel) -> float:
    """The width of the widest thing that the open fingers go around."""
    return model.description.spec.gripper.width - 2 * (_LEAST_ROOM + _SLACK)


def _grasps(model: RobotModel, kind: Kind, *, pinching: bool) -> tuple[Grasp, ...]:
    opening = model.description.spec.gripper.width
    shape, hand = alone(hulls_of(kind)), model.hand(opening)
    found = []
    for solid in kind.body:
        for heading, width in closings(solid) if solid.grip else ():
            room = min(_WANTED_ROOM, (opening - width) / 2 - _SLACK)
            if room < _LEAST_ROOM:
                continue
            shut = model.hand(round(width, 3))
            bite = _PINCH - float(shut.points[:, 0].max()) if pinching else _BITE
            for tool in _aims(solid, heading):
                if pinching:
                    tool[2, 3] += max(0.0, 1e-4 - _headway(hand, shut, tool))
                backed = _backed_off(tool, solid, hand, shape, room, bite)
                if backed is not None and -_RAISE < (headway := _headway(hand, shut, backed)) < 0:
                    backed = _backed_off(shift(z=1e-4 - headway) @ backed, solid, hand, shape, room, bite)
                if backed is not None and _headway(hand, shut, backed) >= 0:
                    closed = _closed_width(model, backed, shape)
                    # A wider opening means that the pads have met some other part first.
                    if THINNEST < closed <= width + 0.014:
                        found.append(Grasp(invert(backed), closed))
    return tuple(found)


def _headway(hand: Hulls, shut: Hulls, tool: Transform) -> float:
    """How much lower the tool could be, before the hand is too near the support as it comes or as it closes."""
    lowest = [float((each.points @ tool[2, :3]).min() + tool[2, 3]) for each in (hand, shut)]
    return min(lowest[0] - _ABOVE_SUPPORT, lowest[1] - _CLOSED_ABOVE_SUPPORT)


def closings(solid: Solid) -> Iterator[tuple[float, float]]:
    """The approach headings from which the gripper closes level across the solid, each with the solid's width."""
    if solid.shape in ("cylinder", "ellipsoid") and solid.size[0] == solid.size[1] and abs(solid.pose[2, 2]) > 0.99:
        headings = [math.tau * i / 16 for i in range(16)]
    else:
        axes = [math.atan2(axis[1], axis[0]) for axis in solid.pose[:3, :3].T if abs(axis[2]) < 0.1]
        flat_sided = solid.shape in ("box", "hull")
        if len(axes) < 2 and solid.shape != "box":
            # It has rolled, so its own axes are not level. The longest still says which way it lies.
            x, y, _ = solid.pose[:3, 2 if solid.shape == "cylinder" else int(np.argmax(solid.size))]
            axes = [math.atan2(y, x), math.atan2(y, x) + math.pi / 2]
        askew = (0.0,) if flat_sided else (0.0, -0.3, 0.3)
        headings = [axis + side + turn for axis in axes for side in (-math.pi / 2, math.pi / 2) for turn in askew]
    for heading in headings:
        # Measured through the middle: a long solid that lies askew is wider as a whole than where it is held.
        across = solid.planes[:, :2] @ [-math.sin(heading), math.cos(heading)]
        room = -(solid.planes @ np.append(solid.pose[:3, 3], 1.0))
        yield heading, float(sum((room[side] / np.abs(across[side])).min() for side in (across > 1e-6, across < -1e-6)))


def _aims(solid: Solid, heading: float) -> Iterator[Transform]:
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


def _closed_width(model: RobotModel, tool: Transform, shape: Obstacles) -> float:
    """The opening at which the pads meet the object, to 2 mm."""
    low, high = 0, round(model.description.spec.gripper.width / 0.002)
    while high - low > 1:
        middle = (low + high) // 2
        if free_poses(rigid(model.hand(middle * 0.002, pads=True), 0.0), shape, tool[None], STRICT):
            high = middle
        else:
            low = middle
    return high * 0.002
