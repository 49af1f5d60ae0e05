"""The hand's Cartesian paths to and from an object where it rests, empty or holding it. Lengths are in metres."""

import math

import numpy as np
from numpy.random import Generator

from eafg_core.world.map import Region
from eafg_core.world.resting import rest_of
from eafg_core.world.transforms import Array, Transform, apply, invert, shift
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.model import STRICT, Margins, rigid
from eafg_tamp.manipulation.backing_out import Exit
from eafg_tamp.manipulation.cartesian import CLOSE, Segment, backwards, line, upwards
from eafg_tamp.manipulation.fragments import fragments_of
from eafg_tamp.manipulation.reorientation import opening_for
from eafg_tamp.manipulation.values import Carry, Grasp, Hand, Pose
from eafg_tamp.manipulation.workspace import Workspace, held_hulls

_LEAST_APPROACH = 5
_NEAR_THE_FRONT, DEEP = 0.16, 0.27
"""Behind a shelf's edge. From the first the base may help the arm in and out, and from the second it is asked first."""
_BACKINGS, _LEAST_RISE = (0.06, 0.04), 0.004
_STEEP = 0.75
"""The sine of the pitch from which a hand can draw back only along itself."""
_TOUCHING, _PARTING = 0.004, 0.012
_OVER_A_FRAGMENT = 0.01
_BEARINGS = [np.array([math.cos(angle), math.sin(angle), 0.0]) for angle in np.arange(16) * math.tau / 16]


def depth_of(workspace: Workspace, name: str, pose: Pose) -> float:
    """How far an object's middle is behind the front edge of its region."""
    region, footing = workspace.regions[pose.region], rest_of(workspace.kind(name), pose.matrix).footing(pose.matrix)
    return float(apply(invert(region.pose), footing[:3, 3])[1] + region.size[1] / 2)


def drives_for(workspace: Workspace, name: str, pose: Pose) -> list[float]:
    """How far the base may drive in and out with the arm stretched into a shelf, the likeliest first."""
    region = workspace.regions.get(pose.region)
    if region is None or region.role != "shelf" or (depth := depth_of(workspace, name, pose)) <= _NEAR_THE_FRONT:
        return [0.0]
    # A narrow aisle has no room for the whole way.
    return [depth + 0.08, depth / 2, 0.0] if depth > DEEP else [0.0, depth + 0.08]


def way_out(workspace: Workspace, pose: Pose, tool: Transform) -> Array:
    """The empty hand's path away from an object that rests at a pose."""
    region = workspace.regions.get(pose.region)
    if region and region.role == "shelf":
        # Going on backwards would take a pitched hand into the shelf above.
        level = np.append(tool[:2, 0], 0.0) + 0.5 * region.pose[:3, 1]
        return line(tool, -0.07 * tool[:3, 0], -0.25 * level / np.linalg.norm(level))
    return backwards(tool, 0.26 if region and region.lip else 0.12)


def open_path(workspace: Workspace, name: str, pose: Pose, tool: Transform, grasp: Grasp, drive: float) -> Segment:
    """The open gripper's approach to a resting object, or its retreat from it."""
    region, hand = workspace.regions.get(pose.region), Hand(opening_for(workspace, name, pose, grasp))
    poses, bases, least = way_out(workspace, pose, tool), None, _LEAST_APPROACH
    if region and drive:
        whole = depth_of(workspace, name, pose) + 0.08
        poses, bases, least = _driven(region, backwards(tool, 0.05), drive, whole)
    return Segment(hand, poses, max(least, _on_the_shelf(region, poses)), {name: pose}, _margins(region), drive=bases)


def loaded_path(
    workspace: Workspace, name: str, pose: Pose, tool: Transform, carry: Carry, drive: float, *, lifts_off: bool
) -> Segment:
    """The held object's path out of its place, or into it: clear of what it touches, up, then toward the front."""
    region, bases, least = workspace.regions.get(pose.region), None, 3
    parting = _parting(workspace, name, pose) if lifts_off else np.zeros(3)
    beside = tuple(fragments_of(workspace.world, name)) if pose is workspace.poses.get(name) else ()
    if region is None or region.lip:
        poses = line(tool, parting, upwards(region.lip + 0.04 if region else 0.06))
    else:
        shape = workspace.load(name) if beside else rest_of(workspace.kind(name), pose.matrix).kind
        whole = depth_of(workspace, name, pose) + shape.radius + 0.04
        rise, way = (0.03, whole) if region.role == "shelf" else (0.06, whole / 2)
        # They may just as well stay, so the load rises clear of them.
        rise = max([rise, *(workspace.kind(other).size[2] + _OVER_A_FRAGMENT for other in beside)])
        poses = line(tool, parting, upwards(rise), -region.pose[:3, 1] * way)
        if drive:
            poses, bases, least = _driven(region, line(tool, parting, upwards(rise)), drive, whole)
    least = max(least, _on_the_shelf(region, poses))
    return Segment(carry.hand, poses, least, {name: None}, _margins(region), beside, lifts_off=lifts_off, drive=bases)


def exit_of(workspace: Workspace, name: str, pose: Pose) -> Exit:
    """The way in which an object leaves its region, and how far it must go."""
    region = workspace.regions[pose.region]
    front, corners = -region.pose[:3, 1], apply(invert(region.pose) @ pose.matrix, workspace.kind(name).vertices)
    if region.role == "shelf":
        return Exit(front, float(corners[:, 1].max()) + region.size[1] / 2, front)
    return Exit(upwards(1.0), max(region.lip - float(corners[:, 2].min()), 0.0) + 0.01, front)


def open_start(name: str, pose: Pose, tool: Transform, opening: float, rng: Generator) -> Segment:
    """As `open_path`, only until the fingers are off the object: back along the hand, or level."""
    back = -tool[:3, 0]
    back[2] *= tool[2, 0] < -_STEEP or rng.random() < 0.5
    poses = line(tool, back / np.linalg.norm(back) * rng.choice(_BACKINGS))
    return Segment(Hand(opening), poses, 3, {name: pose})


def loaded_start(
    workspace: Workspace, name: str, pose: Pose, tool: Transform, carry: Carry, *, lifts_off: bool
) -> Segment:
    """As `loaded_path`, only until the object is off its support. Under a low ceiling a few millimetres must do."""
    parting = _parting(workspace, name, pose) if lifts_off else np.zeros(3)
    first = parting if parting.any() else upwards(_LEAST_RISE)
    poses = line(tool, first, upwards(0.008), upwards(0.018))
    return Segment(carry.hand, poses, len(line(tool, first)), {name: None}, lifts_off=lifts_off)


def _margins(region: Region | None) -> Margins:
    """What is in no region may lie on the floor."""
    return CLOSE._replace(low=region is None)


def _parting(workspace: Workspace, name: str, pose: Pose) -> Array:
    """A short move away from the neighbours and walls that an object would rub on its way up. Zero with none."""
    body, step = rigid(held_hulls(workspace.load(name)), _TOUCHING, load=True), _TOUCHING + 0.002
    obstacles = workspace.obstacles(workspace.staying, {name: None}, fragments_of(workspace.world, name))
    obstacles = workspace.without(obstacles, workspace.untouched() + 1)

    def is_free(aside: Array) -> bool:
        rising = np.array([shift(*aside + upwards(rise)) @ pose.matrix for rise in (step, 0.018, 0.03)])
        return free_poses(body, obstacles, rising, STRICT) == len(rising)

    if is_free(np.zeros(3)) or not (free := [way for way in _BEARINGS if is_free(way * _PARTING)]):
        return np.zeros(3)
    # The middle one of the free directions leads away most squarely.
    return max(free, key=lambda way: way @ sum(free)) * _PARTING + upwards(step)


def _driven(region: Region, first: Array, drive: float, whole: float) -> tuple[Array, Array, int]:
    """After the `first` poses the base backs out of a shelf, and the arm does the rest of the `whole` way.

    Gives the poses, the base's travel at each, and how many it takes until the base stands.
    """
    out = -region.pose[:3, 1]
    driven = line(first[-1], out * drive)
    poses = np.concatenate([first, driven, line(driven[-1], out * (max(whole - drive, 0.0) + 0.05))])
    shares = np.clip((np.arange(len(poses)) + 1 - len(first)) / len(driven), 0.0, 1.0)
    return poses, np.outer(shares, out[:2] * drive), len(first) + len(driven)


def _on_the_shelf(region: Region | None, poses: Array) -> int:
    """How many poses are well inside a shelf, where there is no room to search for a free path."""
    if region is None or region.role != "shelf":
        return 0
    return int(np.count_nonzero(apply(invert(region.pose), poses[:, :3, 3])[:, 1] > 0.04 - region.size[1] / 2))
