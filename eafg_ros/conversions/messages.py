"""`encode` and `decode` for the core's dataclasses: the codec, and each place where a message departs from it."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from functools import lru_cache
from typing import Any, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray

from eafg_core import events
from eafg_core.errors import InputError, unknown
from eafg_core.executive.options import Options
from eafg_core.gate.port import Decision, GateRequest
from eafg_core.perception.frame import Detections, Frame
from eafg_core.perception.segments import Segment, Segmentation
from eafg_core.perception.voxel_grid import VoxelGrid
from eafg_core.ports import PlanRequest
from eafg_core.reasoning.port import Exchange, NamedFixture, NamedJoint, Proposal, Requirements, RequirementsReply
from eafg_core.world.belief import Belief
from eafg_core.world.kinds import Kind
from eafg_core.world.literals import Literal
from eafg_core.world.map import Map, Region
from eafg_core.world.plans import Command, Drive, Effect, Follow, Grip, Plan, Step, Trajectory, Unsolved
from eafg_core.world.solids import Solid
from eafg_core.world.state import Item, RobotState
from eafg_core.world.transforms import Transform
from eafg_ros.conversions import basics, frames, trajectories
from eafg_ros.conversions.checks import CHECKS
from eafg_ros.conversions.codec import ELSEWHERE, INLINE, SAME, Codec, Converter
from eafg_ros.conversions.interning import same_grid, same_map, same_shape
from eafg_ros.conversions.message_builder import Fields, Message, Reused
from eafg_ros.conversions.topics import CAMERA_FRAME

EXCHANGES = tuple[Exchange, ...]
EVENT_KINDS: dict[type[events.Event], str] = {
    kind: re.sub(r"(?<!^)(?=[A-Z])", "_", kind.__name__).lower()
    for kind in (*events.Event.__subclasses__(), *events.Answer.__subclasses__())
    if kind is not events.Answer
}
_PLAIN_OPTIONS = ("seed", "audit", "rounds", "mosaic", "findings", "labels", "open_vocabulary", "all_described")
OPTIONS_IN_SETTINGS = {field.name for field in fields(Options)} - {*_PLAIN_OPTIONS, "predicates"}
"""A record has these only among the settings of `Start`, so that a new option needs no new field."""
_COMMANDS = {kind.__name__.lower(): kind for kind in get_args(Command)}


def encode_frame(frame: Frame, stamp: int | None = None) -> Fields:
    """The images have the stamp of the robot's state, unless one is given in nanoseconds."""
    header = basics.encode_header(round(frame.robot.stamp * basics.NANO) if stamp is None else stamp, CAMERA_FRAME)
    labels = {} if frame.labels is None else frames.encode_image(frame.labels.astype(np.uint16, copy=False), header)
    return encode_fields(frame, "colour", "depth", "labels", "intrinsics") | {
        "color": frames.encode_image(frame.colour, header),
        "depth": frames.encode_image(frame.depth.astype(np.float32, copy=False), header),
        "labels": labels,
        "camera_info": frames.encode_camera_info(frame.intrinsics, frame.depth.shape, header),
    }


def decode_frame(m: Message, *, images: bool = True) -> Frame:
    """Without `images`, they are left empty."""
    colour, depth, labels = np.empty((0, 0, 3), np.uint8), np.empty((0, 0), np.float32), None
    if images:
        colour, depth = frames.decode_colour(m.color), frames.decode_depth(m.depth)
        labels = frames.decode_image(m.labels, ("16UC1", "mono16")) if m.labels.width else None
    lens = frames.decode_camera_info(m.camera_info)
    return decode_fields(Frame, m, colour=colour, depth=depth, labels=labels, intrinsics=lens)


_OPTIONAL_COLUMNS = ("aloft", "viewed", "bare")


@lru_cache(maxsize=256)
def encode_grid(region: str, grid: VoxelGrid) -> Fields:
    masks = {"free": np.packbits(grid.free), "taken": np.packbits(grid.taken)}
    arrays = masks | {name: getattr(grid, name) for name in ("ruled_out", "strays", *_OPTIONAL_COLUMNS)}
    return Reused(**encode_fields(grid, *arrays), **arrays, region=region, shape=grid.free.shape, split=grid.split)


def decode_grid(m: Message) -> VoxelGrid:
    """An equal message gives the same object."""
    cell, shape, what = basics.decode_vector(m.cell), m.shape.tolist(), f"the grid of {m.region!r}"
    cells = math.prod(shape)
    if not cells or min(cell) <= 0 or any(len(bits) != (cells + 7) // 8 for bits in (m.free, m.taken)):
        raise InputError(f"{what} needs a shape, a cell size, and in each mask a bit for every cell")
    columns = (shape[0] * m.split, shape[1] * m.split)
    if not m.split or len(m.ruled_out) != math.prod(columns):
        raise InputError(f"{what} needs a split, and in ruled_out a number for every column")
    free, taken = (
        np.unpackbits(np.frombuffer(bits, np.uint8), count=cells).view(np.bool_).reshape(shape)
        for bits in (m.free, m.taken)
    )
    lattices = {name: np.array(getattr(m, name), dtype=np.int64) for name in ("ruled_out", *_OPTIONAL_COLUMNS)}
    for name, numbers in lattices.items():
        if len(numbers) not in (0, math.prod(columns)):
            raise InputError(f"{what} needs in {name} a number for every column, or none")
        lattices[name] = numbers.reshape(columns if len(numbers) else (0, 0))
    strays = basics.decode_points(m.strays, what, 4)
    return same_grid(decode_fields(VoxelGrid, m, free=free, taken=taken, strays=strays, **lattices))


def _encode_segment(segment: Segment) -> Fields:
    return encode_fields(segment, "mask") | {"mask": np.packbits(segment.mask)}


def _decode_segment(m: Message) -> Segment:
    shape = (m.box.bottom - m.box.top + 1, m.box.right - m.box.left + 1)
    if min(shape) < 1 or len(m.mask) != (math.prod(shape) + 7) // 8:
        raise InputError("a segment's mask needs a bit for every pixel of its box")
    mask = np.unpackbits(np.frombuffer(m.mask, np.uint8), count=math.prod(shape)).view(np.bool_).reshape(shape)
    return decode_fields(Segment, m, mask=mask)


@lru_cache(maxsize=8)
def _encode_map(world_map: Map) -> Fields:
    return Reused(**encode_fields(world_map))


def _decode_map(m: Message) -> Map:
    """An equal message gives the same object."""
    return same_map(decode_fields(Map, m))


@lru_cache(maxsize=512)
def _encode_shape(shape: Kind | None) -> tuple[Fields, ...]:
    return (Reused(**encode_fields(shape)),) if shape else ()


def _decode_shape(field: Sequence[Message]) -> Kind | None:
    """An equal message gives the same object."""
    return same_shape(decode(Kind, field[0])) if field else None


def _encode_robot_state(state: RobotState) -> Fields:
    header = {"stamp": basics.encode_seconds(state.stamp)}
    joints = {"header": header, "name": list(state.joints), "position": list(state.joints.values())}
    return encode_fields(state, "joints", "stamp") | {"joints": joints}


def _decode_robot_state(m: Message) -> RobotState:
    """A reading that is not a number stays so: it is how a failed motion may end."""
    names, positions = m.joints.name, m.joints.position.tolist()
    if len(names) != len(positions):
        raise InputError(f"the robot's state has {len(names)} joint names and {len(positions)} positions")
    joints, stamp = dict(zip(names, positions, strict=True)), basics.decode_seconds(m.joints.header.stamp)
    return decode_fields(RobotState, m, joints=joints, stamp=stamp)


def _encode_positions(positions: Mapping[str, float]) -> list[Fields]:
    return [{"name": name, "position": position} for name, position in positions.items()]


def _decode_positions(messages: Sequence[Message]) -> dict[str, float]:
    return {m.name: float(basics.finite(m.position, f"the joint {m.name!r}")) for m in messages}


def _encode_steps(steps: Sequence[Step]) -> list[Fields]:
    return [
        encode_fields(step, "command") | encode(step.command) | {"command": type(step.command).__name__.lower()}
        for step in steps
    ]


def _decode_steps(messages: Sequence[Message]) -> tuple[Step, ...]:
    steps = []
    for number, m in enumerate(messages):
        try:
            if m.command not in _COMMANDS:
                raise unknown("command", m.command, _COMMANDS)
            action = basics.decode_literal(m.action or f"{m.command}()")
            steps.append(decode_fields(Step, m, action=action, command=decode(_COMMANDS[m.command], m)))
        except InputError as error:
            raise InputError(f"step {number} of the plan: {error}") from error
    return tuple(steps)


def _encode_answer(answer: Plan | Unsolved) -> Fields:
    return {"plan" if isinstance(answer, Plan) else "unsolved": [encode(answer)]}


def _decode_answer(m: Message) -> Plan | Unsolved:
    return decode(Plan, m.plan[0]) if m.plan else decode(Unsolved, m.unsolved[0])


def _one(hint: Any) -> Converter:
    """For a field of `Event` that is an array, and holds one value in this kind of event."""
    return Converter(lambda value: [encode(value, hint)], lambda field: decode(hint, field[0]))


_VECTOR = Converter(basics.encode_vector, basics.decode_vector)
_CONVERTERS: dict[Any, Converter] = {
    # Any other array of floats has this type too, and needs a line for its field.
    Transform: Converter(basics.encode_pose, basics.decode_pose),
    NDArray[np.uint8]: Converter(frames.encode_image, frames.decode_colour),
    Literal: Converter(str, basics.decode_literal),
    Frame: Converter(encode_frame, decode_frame),
    Map: Converter(_encode_map, _decode_map),
    RobotState: Converter(_encode_robot_state, _decode_robot_state),
    Segment: Converter(_encode_segment, _decode_segment),
    Trajectory: Converter(trajectories.encode_trajectory, trajectories.decode_trajectory),
    tuple[Step, ...]: Converter(_encode_steps, _decode_steps),
    Mapping[str, float]: Converter(_encode_positions, _decode_positions),
    Mapping[str, VoxelGrid]: Converter(
        lambda grids: [encode_grid(*each) for each in grids.items()],
        lambda messages: {m.region: decode_grid(m) for m in messages},
    ),
    Plan | Unsolved: Converter(_encode_answer, _decode_answer),
    (Item, "shape"): Converter(lambda shape: [*_encode_shape(shape)], _decode_shape),
    (Solid, "size"): _VECTOR,
    (Region, "size"): _VECTOR,
    (VoxelGrid, "cell"): _VECTOR,
    (Solid, "points"): Converter(tuple, lambda xyz: tuple(map(tuple, basics.decode_points(xyz, "a solid").tolist()))),
    (RobotState, "base"): Converter(trajectories.encode_base, lambda m: (m.x, m.y, m.heading)),
    (Drive, "path"): Converter(trajectories.encode_path, trajectories.decode_path),
    (Effect, "joint"): Converter(
        lambda joint: _encode_positions(dict([joint] if joint else [])),
        lambda field: (field[0].name, field[0].position) if field else None,
    ),
    (PlanRequest, "seen_floor"): Converter(
        lambda seen: np.empty(0, np.uint8) if seen is None else np.packbits(seen),
        lambda bits: np.unpackbits(np.frombuffer(bits, np.uint8)).view(np.bool_) if len(bits) else None,
    ),
    (PlanRequest, "subgoal"): Converter(str, Literal.parse),
    (RequirementsReply, "requirements"): _one(Requirements),
    (events.ModelFailed, "message"): _one(str),
    **{(Options, name): SAME for name in _PLAIN_OPTIONS},
    **{
        (kind, field): _one(hint)
        for kind in EVENT_KINDS.keys() - {events.Started, events.RequirementsAnswered}
        for field, hint in get_type_hints(kind).items()
        if is_dataclass(hint)
    },
}
_NAMES: dict[tuple[type, str], str | None] = {
    (Belief, "world"): INLINE,
    (Drive, "path"): "base",
    (Follow, "trajectory"): INLINE,
    (Frame, "pose"): "camera_pose",
    (Grip, "expected"): "expected_width",
    (NamedFixture, "type"): "role",
    (NamedJoint, "serves"): "store",
    (RobotState, "width"): "gripper_width",
    (Solid, "colour"): "color",
    (events.ModelFailed, "message"): "faults",
    (events.Perceived, "new_objects"): "names",
    (events.PlanAnswered, "plan"): INLINE,
    (events.PlanAsked, "request"): "plan_query",
    (events.RequirementsAnswered, "reply"): INLINE,
    (events.RequirementsAsked, "request"): "requirements_query",
    (events.SentBack, "instead"): "names",
    **{(Options, name): ELSEWHERE for name in OPTIONS_IN_SETTINGS},
    **{(kind, "index"): "frame_index" for kind in EVENT_KINDS},
    **{(kind, "exchanges"): ELSEWHERE for kind in (Decision, Detections, Proposal, Segmentation)},
    **{(kind, field): ELSEWHERE for kind in (GateRequest, PlanRequest) for field in ("map", "belief", "coverage")},
}
_CODEC: Codec = Codec(_CONVERTERS, _NAMES, CHECKS)
encode, decode = _CODEC.encode, _CODEC.decode
encode_fields, decode_fields = _CODEC.encode_fields, _CODEC.decode_fields
