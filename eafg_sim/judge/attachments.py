"""Kinematic attachments: how a grasped object, a held handle or a pushed object follows the gripper."""

import math
from dataclasses import dataclass, replace

import numpy as np

from eafg_core.world.map import Joint, Map
from eafg_core.world.state import Item, WorldState, with_joint
from eafg_core.world.transforms import Array, Transform, apply, invert, wrap

_STRAY = 0.02
"""The largest distance between the hand and a held handle's path, in metres."""
_TWIST = math.radians(4)
"""The same for the turn of a knob."""
_BEND = math.cos(math.radians(35))
"""How far a held bar may turn between the fingers."""
_PUSHING_SPEED = 0.12
_SHUT = 0.003


@dataclass(frozen=True, eq=False)
class Load:
    """Objects that are rigidly attached to a frame: the tool's, or a drawer's."""

    poses: dict[str, Transform]
    """In that frame."""

    @staticmethod
    def of(world: WorldState, names: list[str], frame: Transform) -> "Load":
        return Load({name: invert(frame) @ world.items[name].pose for name in names})

    def carried(self, world: WorldState, frame: Transform) -> WorldState:
        if not self.poses:
            return world
        moved = {name: Item(name, world.items[name].kind, frame @ pose) for name, pose in self.poses.items()}
        return WorldState({**world.items, **moved}, world.joints, world.held, world.marks)


class HeldHandle:
    """A joint that follows the hand: its position, or for a knob its roll."""

    def __init__(self, world_map: Map, world: WorldState, name: str, tool: Transform, *, jammed: bool) -> None:
        self._joint: Joint = world_map.joints[name]
        self._start = world.joints[name]
        self._limits = (self._start, self._start) if jammed else (0.0, self._joint.travel)
        self._inward = invert(self._joint.frame)
        moving = self._joint.pose(self._start)
        handle = moving @ self._joint.handle.pose
        # The hand may swivel about the bar, so the point that they share is on the bar's axis.
        along = 0.0 if self._joint.role == "knob" else float((tool[:3, 3] - handle[:3, 3]) @ handle[:3, 2])
        point = np.append(handle[:3, 3] + along * handle[:3, 2], 1.0)
        shared = np.column_stack([point, handle[:, 2]])
        self._in_tool, self._in_joint = invert(tool) @ shared, invert(moving) @ shared
        after = with_joint(world_map, world, name, self._start)
        self.load = Load.of(
            world, [other for other, item in world.items.items() if after.items[other] is not item], moving
        )

    def followed(self, world: WorldState, tool: Transform) -> WorldState | None:
        """The world with the joint where this hand puts it, or None if the joint cannot go there."""
        joint, now = self._joint, world.joints[self._joint.name]
        held = tool @ self._in_tool
        local = self._inward @ held
        if joint.slides:
            wanted = float(local[2, 0] - self._in_joint[2, 0])
        else:
            column = int(joint.role == "knob")
            (x, y), (x0, y0) = local[:2, column], self._in_joint[:2, column]
            wanted = now + wrap(math.atan2(y, x) - math.atan2(y0, x0) - now)
        position = min(max(wanted, self._limits[0]), self._limits[1])
        moving = joint.pose(position)
        possible = moving @ self._in_joint
        if math.dist(held[:3, 0], possible[:3, 0]) > _STRAY or held[:, 1] @ possible[:, 1] < _BEND:
            return None
        if joint.role == "knob" and abs(wanted - position) > _TWIST:
            return None
        if abs(position - now) < 1e-9:
            return world
        return replace(self.load.carried(world, moving), joints={**world.joints, joint.name: position})


def reach_of(world_map: Map, world: WorldState, load: Load) -> float:
    """How far a load extends from the origin of its frame."""
    corners = (apply(pose, world_map.kinds[world.items[name].kind].vertices) for name, pose in load.poses.items())
    return max((float(np.linalg.norm(points, axis=1).max()) for points in corners), default=0.0)


def is_slow(move: Array, seconds: float) -> bool:
    return math.hypot(*move) <= _PUSHING_SPEED * seconds * 1.05


def pushing(move: Array, seconds: float, opening: float) -> Array | None:
    """The direction in which empty fingers that make this move would push an object: shut, level and slow."""
    x, y, z = move.tolist()
    length = math.hypot(x, y)
    if opening > _SHUT or length == 0 or abs(z) > 0.25 * length or not is_slow(move[:2], seconds):
        return None
    return np.array([x / length, y / length, 0.0])
