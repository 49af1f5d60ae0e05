"""Grasps, worked out from a kind's shape and the hand's."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from eafg_core.world.kinds import Kind
from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Array, Transform, invert, shift, transform
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.hulls import Hulls, Obstacles, alone
from eafg_tamp.geometry.model import STRICT, RobotModel, rigid
from eafg_tamp.manipulation.values import Grasp
from eafg_tamp.manipulation.workspace import hulls_of

_PITCHES = np.radians([0, 15, 35, 60, 90])
_LEAST_ROOM = 0.0082
"""On each side, between an object and the open fingers."""
_WANTED_ROOM = 0.012
_BITE = 0.012
"""How far into a solid the middle of the fingertips must reach."""
_ABOVE_SUPPORT = 0.006


@lru_cache(maxsize=64)
def grasps_of(model: RobotModel, kind: Kind) -> tuple[Grasp, ...]:
    """The grasps of an object that stands on a level floor, alone. Empty when it is too wide."""
    opening = model.description.spec.gripper.width
    shape, hand = alone(hulls_of(kind)), model.hand(opening)
    found = []
    for solid in kind.body:
        for heading, width in _closings(solid) if solid.grip else ():
            room = min(_WANTED_ROOM, (opening - width) / 2 - 0.0005)
            for tool in _aims(solid, heading) if room >= _LEAST_ROOM else ():
                backed = _backed_off(tool, solid, hand, shape, room)
                if backed is not None and hand.at(backed).points[:, 2].min() >= _ABOVE_SUPPORT:
                    closed = _closed_width(model, backed, shape)
                    # A wider opening means that the pads have met some other part first.
                    if 0.004 < closed <= width + 0.009:
                        found.append(Grasp(invert(backed), closed))
    return tuple(found)


def _closings(solid: Solid) -> Iterator[tuple[float, float]]:
    """The headings from which the hand can come so that it closes level across the solid, and the solid's width."""
    if solid.shape in ("cylinder", "ellipsoid") and solid.size[0] == solid.size[1] and abs(solid.pose[2, 2]) > 0.99:
        headings = [math.tau * i / 16 for i in range(16)]
    else:
        axes = [math.atan2(axis[1], axis[0]) for axis in solid.pose[:3, :3].T if abs(axis[2]) < 0.1]
        askew = (0.0, -0.3, 0.3) if solid.shape == "ellipsoid" else (0.0,)
        headings = [axis + side + turn for axis in axes for side in (-math.pi / 2, math.pi / 2) for turn in askew]
    for heading in headings:
        yield heading, float(np.ptp(solid.vertices @ [-math.sin(heading), math.cos(heading), 0.0]))


def _aims(solid: Solid, heading: float) -> Iterator[Transform]:
    """Tool poses on the solid's upright axis: near its top, and lower down."""
    x, y, middle = solid.pose[:3, 3]
    top = solid.vertices[:, 2].max()
    high = max(middle, top - 0.025)
    heights = [high] if top - middle < 0.035 else [high, (high + middle) / 2 - 0.005]
    if top - middle < 0.035 and middle < 0.04:
        heights.append(middle + min(0.008, (top - middle) / 3))
    for height in heights:
        for pitch in _PITCHES:
            yield transform((x, y, height), (0.0, pitch, heading))


def _backed_off(tool: Transform, solid: Solid, hand: Hulls, shape: Obstacles, room: float) -> Transform | None:
    """The tool drawn back until the open hand has room, if the fingertips are then still on the solid."""
    body = rigid(hand, room)
    for back in np.arange(0.0, 0.15, 0.003):
        pose = tool @ shift(x=-back)
        entry: Array = pose[:3, 3] - _BITE * pose[:3, 0]
        if solid.outside(entry) > 0.001:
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
