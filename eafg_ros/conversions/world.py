"""How things stand: the robot's state, the belief and the coverage."""

import math
from collections.abc import Iterable, Mapping
from functools import lru_cache

import numpy as np

from eafg_core.errors import InputError
from eafg_core.perception.voxel_grid import Mask, VoxelGrid
from eafg_core.world.belief import Belief, Sighting
from eafg_core.world.state import Hold, Item, RobotState, WorldState
from eafg_ros.conversions.basics import (
    decode_literal,
    decode_points,
    decode_pose,
    decode_seconds,
    decode_vector,
    encode_pose,
    encode_seconds,
    encode_vector,
    finite,
    maybe,
    optional,
)
from eafg_ros.conversions.interning import same_grid
from eafg_ros.conversions.message_builder import Fields, Message, Reused


def encode_base(base: Iterable[float]) -> Fields:
    return dict(zip(("x", "y", "heading"), base, strict=True))


def encode_robot_state(state: RobotState) -> Fields:
    header = {"stamp": encode_seconds(state.stamp)}
    joints = {"header": header, "name": list(state.joints), "position": list(state.joints.values())}
    return {"joints": joints, "base": encode_base(state.base), "gripper_width": state.width}


def decode_robot_state(m: Message) -> RobotState:
    """A reading that is not a number stays so: it is how a failed motion may end."""
    names, positions = m.joints.name, m.joints.position.tolist()
    if len(names) != len(positions):
        raise InputError(f"the robot's state has {len(names)} joint names and {len(positions)} positions")
    joints, stamp = dict(zip(names, positions, strict=True)), decode_seconds(m.joints.header.stamp)
    return RobotState((m.base.x, m.base.y, m.base.heading), joints, m.gripper_width, stamp)


def encode_item(item: Item) -> Fields:
    return {"name": item.name, "kind": item.kind, "pose": encode_pose(item.pose)}


def decode_item(m: Message) -> Item:
    return Item(m.name, m.kind, decode_pose(m.pose))


def encode_hold(hold: Hold) -> Fields:
    return {"name": hold.name, "grasp": encode_pose(hold.grasp)}


def decode_hold(m: Message) -> Hold:
    return Hold(m.name, decode_pose(m.grasp))


def encode_positions(positions: Mapping[str, float]) -> list[Fields]:
    return [{"name": name, "position": position} for name, position in positions.items()]


def decode_positions(messages: Iterable[Message]) -> dict[str, float]:
    return {m.name: float(finite(m.position, f"the joint {m.name!r}")) for m in messages}


def encode_belief(belief: Belief) -> Fields:
    return {
        "items": [encode_item(item) for item in belief.world.items.values()],
        "joints": encode_positions(belief.world.joints),
        "held": maybe(encode_hold, belief.world.held),
        "marks": sorted(map(str, belief.world.marks)),
        "robot": encode_robot_state(belief.robot),
        "sightings": [
            {"name": name, "first_frame": each.first_frame, "last_frame": each.last_frame, "weight": each.weight}
            for name, each in belief.sightings.items()
        ],
    }


def decode_belief(m: Message) -> Belief:
    items = {item.name: decode_item(item) for item in m.items}
    marks = frozenset(map(decode_literal, m.marks))
    world = WorldState(items, decode_positions(m.joints), optional(decode_hold, m.held), marks)
    sightings = {each.name: Sighting(each.first_frame, each.last_frame, each.weight) for each in m.sightings}
    return Belief(world, decode_robot_state(m.robot), sightings)


@lru_cache(maxsize=64)
def encode_grid(region: str, grid: VoxelGrid) -> Fields:
    return Reused(
        region=region,
        shape=grid.free.shape,
        cell=encode_vector(grid.cell),
        free=np.packbits(grid.free),
        taken=np.packbits(grid.taken),
        split=grid.split,
        ruled_out=grid.ruled_out,
        strays=grid.strays,
    )


def decode_grid(m: Message) -> VoxelGrid:
    """An equal message gives the same object."""
    cell, shape, what = decode_vector(m.cell), m.shape.tolist(), f"the grid of {m.region!r}"
    cells = math.prod(shape)
    if not cells or min(cell) <= 0 or any(len(bits) != (cells + 7) // 8 for bits in (m.free, m.taken)):
        raise InputError(f"{what} needs a shape, a cell size, and in each mask a bit for every cell")
    columns = (shape[0] * m.split, shape[1] * m.split)
    if not m.split or len(m.ruled_out) != math.prod(columns):
        raise InputError(f"{what} needs a split, and in ruled_out a number for every column")
    ruled_out = np.array(m.ruled_out, dtype=np.int64).reshape(columns)

    def mask(bits: Message) -> Mask:
        return np.unpackbits(np.frombuffer(bits, np.uint8), count=cells).view(np.bool_).reshape(shape)

    return same_grid(VoxelGrid(cell, mask(m.free), mask(m.taken), ruled_out, decode_points(m.strays, what, 4)))
