"""RGB-D frames of printed boxes and cylinders on a table, by ray casting that shares no code with the product."""

from typing import NamedTuple

import cv2
import numpy as np

from eafg_core.perception.frame import Frame, Intrinsics
from eafg_core.world.state import RobotState


class Thing(NamedTuple):
    foot: tuple
    """The middle of its underside. The table's top is at z = 0, and the camera looks along x at the origin."""
    size: tuple
    colour: tuple = (200, 60, 50)
    yaw: float = 0.0
    round: bool = False
    label: str = ""


TABLE = Thing((0, 0, -0.03), (0.9, 1.2, 0.03), (190, 170, 140))
FLOOR = Thing((0, 0, -0.8), (9, 9, 0.05), (110, 110, 120))
WALL = Thing((0.5, 0, -0.8), (0.1, 9, 3), (225, 225, 215))


def photograph(things, room=(TABLE, FLOOR, WALL), pitch=0.6, distance=0.8, noise=0.0, bend=0.0, rows=240, seed=0):
    """The frame, and which thing each pixel shows, from 1. `noise` is at 1 m, and `bend` at the picture's sides."""
    columns, random = rows * 4 // 3, np.random.default_rng(seed)
    lens = Intrinsics(1.28 * rows, 1.28 * rows, (columns - 1) / 2, (rows - 1) / 2)
    ahead, pose = np.array([np.cos(pitch), 0, -np.sin(pitch)]), np.eye(4)
    pose[:3] = np.column_stack([(0, -1, 0), np.cross(ahead, (0, -1, 0)), ahead, -distance * ahead])
    v, u = np.indices((rows, columns))
    rays = np.dstack([(u - lens.cx) / lens.fx, (v - lens.cy) / lens.fy, np.ones(u.shape)]) @ pose[:3, :3].T
    depth, colour, shown = np.full(u.shape, np.inf), np.zeros((*u.shape, 3)), np.zeros(u.shape, int)
    for number, thing in enumerate([*things, *room], 1):
        far, paint = _cast(thing, pose[:3, 3], rays)
        hit = far < depth
        depth[hit], colour[hit], shown[hit] = far[hit], paint[hit], number * (number <= len(things))
    depth[np.isinf(depth)] = 0
    depth += noise * depth**2 * random.normal(size=u.shape) + bend * (depth > 0) * (2 * u / columns - 1) ** 2
    colour = cv2.GaussianBlur(colour, (3, 3), 0.6) + random.normal(0, 2, colour.shape)
    still = RobotState((0.0, 0.0, 0.0), {}, 0.0)
    return Frame(colour.clip(0, 255).astype(np.uint8), depth.astype(np.float32), lens, pose, still), shown


def overlaps(segments, shown):
    """For each thing, its best intersection over union with a segment."""
    masks = [segment.whole(shown.shape) for segment in segments]
    truths = [shown == number for number in range(1, shown.max() + 1)]
    return [max(((mask & true).sum() / (mask | true).sum() for mask in masks), default=0) for true in truths]


def _cast(thing, eye, rays):
    cos, sin, half = np.cos(thing.yaw), np.sin(thing.yaw), np.array(thing.size) / 2
    turn = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    start, way = (eye - thing.foot - (0, 0, half[2])) @ turn / half, rays @ turn / half + 1e-12
    enter, leave = (-np.sign(way) - start) / way, (np.sign(way) - start) / way
    if thing.round:
        a, b = (way[..., :2] ** 2).sum(axis=2), way[..., :2] @ start[:2]
        root = np.sqrt(np.maximum(b * b - a * (start[:2] @ start[:2] - 1), 0))
        enter[..., :2], leave[..., :2] = ((-b - root) / a)[..., None], ((-b + root) / a)[..., None]
    far, face = enter.max(axis=2), enter.argmax(axis=2)
    at = start + far[..., None] * way
    normal = np.eye(3)[face] * np.sign(at)
    if thing.round:
        normal[face < 2] = at[face < 2] * (1, 1, 0)
    print_ = np.full((64, 64, 3), thing.colour, np.uint8)
    if thing.label:
        print_[20:46, 8:56] = (245, 240, 225)
        cv2.putText(print_, thing.label, (10, 39), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (20, 20, 60), 2)
    across, up = np.where(face == 1, at[..., 0], -at[..., 1]), np.where(face == 2, 1, at[..., 2])
    paint = print_[(31.5 * (1 - up)).clip(0, 63).astype(int), (31.5 * (1 + across)).clip(0, 63).astype(int)]
    light = 0.65 + 0.35 * (normal @ turn.T @ (-0.5, 0.35, 0.8)).clip(-1, 1)
    return np.where((far > 0) & (far < leave.min(axis=2)), far, np.inf), paint * light[..., None]
