"""Which side of a grasped object can go down. One that lay on its side may be laid down again, or stood up."""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

import numpy as np

from eafg_core.world.kinds import Kind
from eafg_core.world.resting import Rest, rest_of, resting_poses, toppled, upright_rest
from eafg_core.world.transforms import Array, Transform, apply, invert, transform
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.grasping.clearance import preshape, underhand
from eafg_tamp.grasping.primitives import PITCHES
from eafg_tamp.grasping.sampler import edge_grasps_of, grasps_of, is_grasp_of, odd_grasps_of
from eafg_tamp.manipulation.slipped_grasps import untried
from eafg_tamp.manipulation.values import Grasp, Pose
from eafg_tamp.manipulation.workspace import Workspace

_ABOVE_SUPPORT = 0.004
OFF_THE_EDGE = 0.007
"""Metres between a support's front edge and a finger that is under the object."""
_MOST_RISE, _MOST_ROLL = 0.1, 0.35
"""Sines: of a hand that points upward, and of one whose fingers do not close level."""


def can_set_down(model: RobotModel, rest: Rest, grasp: Grasp) -> bool:
    """Whether the hand is above the support, and does not come from below, when an object rests so."""
    tool = rest.offset @ invert(grasp.matrix)
    if tool[2, 0] > _MOST_RISE:
        return False
    if abs(tool[2, 1]) > _MOST_ROLL:
        # Fingers that close aslant need more of the shape and of its place, so only a grasp that was made so will do.
        return is_grasp_of(model, rest.kind, Grasp(invert(tool), grasp.width))
    return bool(model.hand(preshape(model, rest.kind, tool, grasp.width)).at(tool).points[:, 2].min() >= _ABOVE_SUPPORT)


def opening_for(workspace: Workspace, name: str, pose: Pose, grasp: Grasp) -> float:
    """How far the fingers open, in metres, to take an object that rests at a pose or to let it go there."""
    rest = rest_of(workspace.kind(name), pose.matrix)
    return preshape(workspace.model, rest.kind, rest.offset @ invert(grasp.matrix), grasp.width)


def under_the_floor(model: RobotModel, rest: Rest, grasp: Grasp) -> Array:
    """The corners of the hand that are under a resting object, in the object's frame. Only an edge grasp has any."""
    return apply(invert(rest.offset), underhand(model, rest.kind, rest.offset @ invert(grasp.matrix), grasp.width))


def rests_in_hand(model: RobotModel, kind: Kind, grasp: Grasp) -> tuple[Rest, ...]:
    """The stable poses in which a grasp can set an object down: upright first, and then the lowest."""
    return _rests_in_hand(model, kind, grasp.matrix.tobytes(), round(grasp.width, 3))


def carried_rest(model: RobotModel, kind: Kind, grasp: Grasp) -> Rest:
    """The way up in which an object is carried, if it must be kept level: upright where the grasp allows."""
    standing = upright_rest(kind)
    if kind.is_measured:
        return standing
    return standing if can_set_down(model, standing, grasp) else next(iter(rests_in_hand(model, kind, grasp)), standing)


def present_rest(workspace: Workspace, name: str) -> Rest:
    """An object's shape as it is turned now. One in the hand counts as upright."""
    pose = workspace.poses.get(name)
    return rest_of(workspace.kind(name), pose.matrix) if pose else upright_rest(workspace.kind(name))


def ways_to_rest(workspace: Workspace, name: str, grasp: Grasp | None = None) -> list[Rest]:
    """The ways to set an object down, as it lay first. What stood upright is never laid on its side."""
    model, kind, standing = workspace.model, workspace.kind(name), upright_rest(workspace.load(name))
    if workspace.grasp and workspace.world.is_held(name):
        if kind.is_measured or is_grasp_of(model, kind, workspace.grasp):
            return [standing]
        return list(rests_in_hand(model, kind, workspace.grasp)) or [standing]
    if present_rest(workspace, name).is_upright:
        return [standing]
    rests = dict.fromkeys([_settled(kind, workspace.poses[name].matrix), upright_rest(kind)])
    return [rest for rest in rests if grasp is None or can_set_down(model, rest, grasp)]


def grasps_now(workspace: Workspace, name: str) -> tuple[Grasp, ...]:
    """The grasps of an object as it is turned now, with which it can be set down again."""
    grasps = grasps_of(workspace.model, present_rest(workspace, name).kind)
    if grasps or name not in workspace.poses:
        return _own(workspace, name, grasps)
    return tuple(grasp for grasp in edge_grasps(workspace, name) if overhang_wanted(workspace, name, grasp) <= 0)


def odd_grasps(workspace: Workspace, name: str) -> tuple[Grasp, ...]:
    """As `grasps_now`, the further ones that are askew."""
    return _own(workspace, name, odd_grasps_of(workspace.model, present_rest(workspace, name).kind))


def edge_grasps(workspace: Workspace, name: str) -> tuple[Grasp, ...]:
    """The grasps that an object would have if it jutted out far enough over the front of its shelf or worktop."""
    region = workspace.regions.get(workspace.poses[name].region)
    if region is None or region.role not in ("shelf", "surface"):
        return ()
    return _own(workspace, name, edge_grasps_of(workspace.model, present_rest(workspace, name).kind))


def overhang_wanted(workspace: Workspace, name: str, grasp: Grasp) -> float:
    """How many metres an object must come forward for the finger that goes under it to clear its support."""
    pose = workspace.poses[name]
    region, corners = (
        workspace.regions[pose.region],
        under_the_floor(workspace.model, present_rest(workspace, name), grasp),
    )
    behind = apply(invert(region.pose) @ pose.matrix, corners)[:, 1] + region.size[1] / 2
    return float(behind.max(initial=-math.inf)) + OFF_THE_EDGE


def _own(workspace: Workspace, name: str, grasps: Iterable[Grasp]) -> tuple[Grasp, ...]:
    """Grasps of an object's present rest, in the object's own frame."""
    if (rest := present_rest(workspace, name)).is_upright:
        return untried(workspace, name, tuple(grasps))
    own = (Grasp(grasp.matrix @ rest.offset, grasp.width) for grasp in grasps)
    return tuple(grasp for grasp in own if ways_to_rest(workspace, name, grasp))


def _settled(kind: Kind, pose: Transform) -> Rest:
    return rest_of(kind, pose if pose[2, 2] > math.cos(0.03) else toppled(kind, pose))


@lru_cache(maxsize=512)
def _rests_in_hand(model: RobotModel, kind: Kind, matrix: bytes, width: float) -> tuple[Rest, ...]:
    grasp = Grasp(np.frombuffer(matrix).reshape(4, 4), width)
    turned = {_settled(kind, transform(rpy=(0.0, pitch, 0.0)) @ grasp.matrix): None for pitch in PITCHES}
    rests = dict.fromkeys([upright_rest(kind), *sorted(turned, key=lambda rest: rest.kind.size[2])])
    found = tuple(rest for rest in rests if can_set_down(model, rest, grasp))
    # With the fingers closing aslant, no pitch of the hand gives the side that was down.
    return found or tuple(islice((rest for rest in resting_poses(kind) if can_set_down(model, rest, grasp)), 1))
