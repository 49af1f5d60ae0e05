"""Trajectories of the joints, and paths of the base."""

from collections.abc import Iterable, Sequence

import numpy as np

from eafg_core.errors import InputError
from eafg_core.world.plans import Trajectory
from eafg_core.world.transforms import Array
from eafg_ros.conversions.basics import decode_seconds, encode_seconds, finite
from eafg_ros.conversions.message_builder import Fields, Message


def encode_base(base: Iterable[float]) -> Fields:
    return dict(zip(("x", "y", "heading"), base, strict=True))


def encode_path(path: Array) -> list[Fields]:
    return [*map(encode_base, path.tolist())]


def decode_path(poses: Sequence[Message]) -> Array:
    if not poses:
        raise InputError("a drive needs at least one pose of the base")
    return finite([(pose.x, pose.y, pose.heading) for pose in poses], "the base's path")


def encode_trajectory(trajectory: Trajectory) -> Fields:
    """As fields of a `Step`."""
    rows = zip(trajectory.positions, trajectory.times.tolist(), strict=True)
    points = [{"positions": row, "time_from_start": encode_seconds(time)} for row, time in rows]
    base = [] if trajectory.base is None else encode_path(trajectory.base)
    return {"trajectory": {"joint_names": trajectory.joints, "points": points}, "base": base}


def decode_trajectory(step: Message) -> Trajectory:
    m, base = step.trajectory, decode_path(step.base) if step.base else None
    names = tuple(m.joint_names)
    if not m.points or any(len(point.positions) != len(names) for point in m.points):
        raise InputError("a trajectory needs at least one point, and in each a position for every joint")
    if base is not None and len(base) != len(m.points):
        raise InputError(f"a trajectory has {len(m.points)} points and {len(base)} poses of the base")
    times = np.array([decode_seconds(point.time_from_start) for point in m.points])
    if times[0] < 0 or (np.diff(times) < 0).any():
        raise InputError("a trajectory's times run backwards")
    return Trajectory(names, finite([point.positions for point in m.points], "a trajectory"), times, base)
