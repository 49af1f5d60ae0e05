"""Which of an object's grasps have room where it rests, and in what order they are worth trying."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from eafg_core.world.resting import rest_of
from eafg_core.world.state import is_on_floor
from eafg_core.world.transforms import Array, Transform, invert
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.kinematics import TORSO, Indices
from eafg_tamp.geometry.model import STRICT, rigid
from eafg_tamp.grasping.clearance import snug_preshape
from eafg_tamp.grasping.measured import risk
from eafg_tamp.manipulation.cartesian import CLOSE, backwards
from eafg_tamp.manipulation.extraction import DEEP, depth_of
from eafg_tamp.manipulation.reorientation import grasps_now, odd_grasps, opening_for, present_rest
from eafg_tamp.manipulation.slipped_grasps import slips_of
from eafg_tamp.manipulation.values import Grasp, Pose
from eafg_tamp.manipulation.workspace import Workspace

_HANDY = 0.35
"""Where no square grasp with room is less awkward, those that are askew are tried too."""
_COMPARED = 40
_CAUTION = 1.5
"""The cost of a risky grasp of a measured shape, in radians of awkwardness."""


def hand_fits(workspace: Workspace, name: str, pose: Pose, grasp: Grasp, touched: Indices) -> bool:
    """Whether the open hand alone gets to a grasp, but for the blockers, which are noted in `touched`."""
    return _fits(
        workspace, name, pose.matrix @ invert(grasp.matrix), opening_for(workspace, name, pose, grasp), touched
    )


def best_opening(workspace: Workspace, name: str, pose: Pose, grasp: Grasp) -> tuple[float, Indices] | None:
    """The usual opening of the fingers, or a snug one if that meets less, with its blockers. None if neither fits."""
    tool, usual = pose.matrix @ invert(grasp.matrix), opening_for(workspace, name, pose, grasp)
    found = (usual, touched) if _fits(workspace, name, tool, usual, touched := workspace.untouched()) else None
    if found and not touched.any():
        return found
    rest = rest_of(workspace.kind(name), pose.matrix)
    snug = snug_preshape(workspace.model, rest.kind, rest.offset @ invert(grasp.matrix), grasp.width)
    if snug and snug < usual and _fits(workspace, name, tool, snug, fewer := workspace.untouched()):
        return found if found and fewer.sum() >= touched.sum() else (snug, fewer)
    return found


def _fits(workspace: Workspace, name: str, tool: Transform, opening: float, touched: Indices) -> bool:
    hand = rigid(workspace.model.hand(opening), CLOSE.hand)
    path = np.concatenate([tool[None], backwards(tool, 0.05)])
    return free_poses(hand, workspace.obstacles(workspace.staying, {name: None}), path, touched) == len(path)


def promising_grasps(workspace: Workspace, name: str) -> list[Grasp]:
    """In a random order that favours coming from the front, and from above the more the lower the object is."""
    pose, rng = workspace.poses.get(name), workspace.rng("grasps")
    grasps = _grasps_at(workspace, name, pose) if pose and pose.region else grasps_now(workspace, name)
    costs, matrices = rng.gumbel(scale=0.2, size=len(grasps)), _matrices(grasps)
    if pose and pose.region:
        costs += _costs(workspace, name, pose, grasps)
    elif pose and is_on_floor(workspace.map, workspace.world, name):
        costs += 3.0 * (pose.matrix @ np.linalg.inv(matrices))[:, 2, 0]
    if (kind := workspace.kind(name)).is_measured:
        costs += _CAUTION * np.array([risk(workspace.model, kind, grasp) for grasp in grasps])
    # What follows the pick may need another pitch, so each grasp makes the next of its pitch less urgent.
    pitches = (matrices[:, 0, :3] @ present_rest(workspace, name).up).round(2)
    for pitch in np.unique(pitches):
        alike = np.flatnonzero(pitches == pitch)
        costs[alike[np.argsort(costs[alike])]] += 0.25 * np.arange(len(alike))
    return [grasps[i] for i in np.argsort(costs)]


def handiest(workspace: Workspace, name: str, pose: Pose) -> Iterator[tuple[float, Grasp]]:
    """The grasps at which the hand has room, were the object slid to a pose, each with its cost: the cheapest first."""
    grasps = _grasps_at(workspace, name, pose)
    costs = _costs(workspace, name, pose, grasps)
    fitting = (i for i in np.argsort(costs)[:_COMPARED] if hand_fits(workspace, name, pose, grasps[i], STRICT))
    return ((float(costs[i]), grasps[i]) for i in fitting)


def easiest_pitch(workspace: Workspace, name: str, pose: Pose, heights: Array) -> Array:
    """Of a hand that works on an object at these heights, in radians below level."""
    region = workspace.regions[pose.region]
    if region.lip:
        return np.full_like(heights, math.pi / 2)
    shoulder, steepest = workspace.model.shoulder[2] + workspace.model.chain.limits[1, TORSO], 1.0
    if region.role == "shelf" and (depth := depth_of(workspace, name, pose)) > DEEP:
        # The forearm must pass under the shelf above, and a steep hand does not reach far.
        steepest = min(0.45, math.atan2(region.size[2] - 0.1, depth))
    return np.clip((shoulder + 0.05 - heights) / 0.45, 0.0, max(steepest, 0.0))


def _grasps_at(workspace: Workspace, name: str, pose: Pose) -> tuple[Grasp, ...]:
    grasps = grasps_now(workspace, name)
    handy = np.flatnonzero(_awkwardness(workspace, name, pose, grasps) <= _HANDY)
    fitting = (hand_fits(workspace, name, pose, grasps[i], workspace.untouched()) for i in handy)
    if not grasps or (any(fitting) and not slips_of(workspace, name)):
        return grasps
    return (*grasps, *odd_grasps(workspace, name))


def _costs(workspace: Workspace, name: str, pose: Pose, grasps: Sequence[Grasp]) -> Array:
    """The deeper in a shelf an object is, the less leeway the hand has."""
    region, tools = workspace.regions[pose.region], pose.matrix @ np.linalg.inv(_matrices(grasps))
    beyond = max(depth_of(workspace, name, pose) - DEEP, 0.0) if region.role == "shelf" else 0.0
    awkward = _awkwardness(workspace, name, pose, grasps)
    return (1.0 + 20.0 * beyond) * awkward + 4.0 * tools[:, :3, 3] @ region.pose[:3, 1]


def _awkwardness(workspace: Workspace, name: str, pose: Pose, grasps: Sequence[Grasp]) -> Array:
    """Of a pitch that is wrong for the height, and of a hand that comes from the side."""
    tools, inward = pose.matrix @ np.linalg.inv(_matrices(grasps)), workspace.regions[pose.region].pose[:3, 1]
    pitch, easiest = (
        np.arcsin(np.clip(-tools[:, 2, 0], -1.0, 1.0)),
        easiest_pitch(workspace, name, pose, tools[:, 2, 3]),
    )
    return np.abs(pitch - easiest) + np.cos(pitch) - tools[:, :3, 0] @ inward


def _matrices(grasps: Sequence[Grasp]) -> Array:
    return np.reshape([grasp.matrix for grasp in grasps], (-1, 4, 4))
