"""What blocks what: how far each door and drawer opens in an empty kitchen, and which cannot be open together."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from eafg_core.evidence.words import listed
from eafg_core.world.map import Joint, Map
from eafg_core.world.solids import Solid, box
from eafg_core.world.transforms import Array

_TURN, _SLIDE = math.radians(1), 0.005
"""The steps of a sweep."""
_TOUCH = 0.001
"""Metres of overlap that are only a touch."""
_USELESS_TURN, _USELESS_SLIDE = math.radians(20), 0.1
"""What opens less than this is no store to anyone."""
_FLOOR = box((-1e3, -1e3, -1.0), (1e3, 1e3, 0.0))


class Clearance(NamedTuple):
    joint: Joint
    message: str
    useless: bool = False


class _Boxes(NamedTuple):
    """Oriented bounding boxes, one in each row."""

    poses: Array
    halves: Array

    @staticmethod
    def of(solids: Sequence[Solid]) -> "_Boxes":
        hard = [solid for solid in solids if not solid.paint]
        return _Boxes(np.array([solid.pose for solid in hard]), np.array([solid.size for solid in hard]) / 2)

    @staticmethod
    def swept(joint: Joint, positions: Sequence[float]) -> "_Boxes":
        """A joint's boxes at one position after another."""
        own, frames = _Boxes.of(joint.solids), np.array([joint.pose(position) for position in positions])
        return _Boxes((frames[:, None] @ own.poses).reshape(-1, 4, 4), np.tile(own.halves, (len(frames), 1)))


def clearances(world_map: Map) -> Iterator[Clearance]:
    """A finding for each door or drawer that something stops short, and for each that is in an open one's way."""
    joints = [joint for joint in world_map.joints.values() if not joint.is_switch]
    still = {name: _Boxes.of(fixture.solids) for name, fixture in world_map.fixtures.items()}
    still |= {name: _Boxes.swept(joint, [0.0]) for name, joint in world_map.joints.items()}
    still["the floor"] = _Boxes.of([_FLOOR])
    sweeps = {}
    for joint in joints:
        positions = np.linspace(0.0, joint.travel, math.ceil(joint.travel / (_SLIDE if joint.slides else _TURN)) + 1)
        sweep = _Boxes.swept(joint, positions.tolist())
        others = (name for name in still if name not in (joint.name, joint.fixture))
        hits = {name: rows.min() for name in others if len(rows := _hits(sweep, still[name]))}
        steps = {name: int(row) * len(positions) // len(sweep.poses) for name, row in hits.items()}
        free = positions[: max(1, min(steps.values(), default=len(positions)))]
        if steps:
            first = [name for name, step in steps.items() if step == min(steps.values())]
            there = _Boxes.swept(joint, [positions[min(steps.values())]])
            yield _stopped(joint, float(free[-1]), [_part_met(world_map, name, there) for name in first])
        # Beyond a right angle most neighbours' doors meet, and none needs to go there.
        needed = free if joint.slides else free[free <= math.pi / 2 + 1e-9]
        sweeps[joint.name] = _Boxes.swept(joint, needed[::-5].tolist()), _Boxes.swept(joint, [needed[-1]])
    for index, joint in enumerate(joints):
        sweep, opened = sweeps[joint.name]
        rivals = [
            other.name
            for other in joints[index + 1 :]
            if len(_hits(sweep, sweeps[other.name][1])) or len(_hits(opened, sweeps[other.name][0]))
        ]
        if rivals:
            yield Clearance(joint, f"{joint.name} and {listed(rivals, 'or')} are in each other's way when open")


def _part_met(world_map: Map, name: str, boxes: _Boxes) -> str:
    """What the boxes meet, or its handle if that is all: a filler or a knob then mends it."""
    if other := world_map.joints.get(name):
        rest = _Boxes.of([solid.at(other.frame) for solid in other.solids if not solid.grip])
        return name if len(_hits(boxes, rest)) else f"the handle of {name}"
    return name


def _stopped(joint: Joint, position: float, blockers: list[str]) -> Clearance:
    if joint.slides:
        how_far, useless = f"{position:.2f} m of {joint.travel:.2f}", position < min(_USELESS_SLIDE, joint.travel / 2)
    else:
        how_far, useless = (
            f"{math.degrees(position):.0f} degrees of {math.degrees(joint.travel):.0f}",
            position < _USELESS_TURN,
        )
    return Clearance(joint, f"{joint.name} opens only {how_far}: it then meets {listed(blockers)}", useless)


def _hits(these: _Boxes, those: _Boxes) -> Array:
    """The rows of the first boxes that overlap any of the second, by the separating axis test."""
    spans = [(np.abs(each.poses[:, :3, :3]) * each.halves[:, None]).sum(axis=2) for each in (these, those)]
    a, b = these.poses[:, :3, 3], those.poses[:, :3, 3]
    if ((a - spans[0]).min(0) >= (b + spans[1]).max(0)).any() or ((b - spans[1]).min(0) >= (a + spans[0]).max(0)).any():
        return np.empty(0)
    i, j = np.nonzero((np.abs(a[:, None] - b) < spans[0][:, None] + spans[1] - _TOUCH).all(axis=2))
    own, other = these.poses[i, :3, :3].swapaxes(1, 2), those.poses[j, :3, :3].swapaxes(1, 2)
    axes = np.concatenate([own, other, np.cross(own[:, :, None], other[:, None]).reshape(-1, 9, 3)], axis=1)
    lengths = np.linalg.norm(axes, axis=2)
    overlap = -np.abs(np.einsum("nak,nk->na", axes, a[i] - b[j]))
    for turns, halves in (own, these.halves[i]), (other, those.halves[j]):
        overlap += np.einsum("nab,nb->na", np.abs(np.einsum("nak,nbk->nab", axes, turns)), halves)
    return np.asarray(i[((overlap > _TOUCH * lengths) | (lengths < 1e-6)).all(axis=1)])
