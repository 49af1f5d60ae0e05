"""Which side of a grasped object can go down. One that lay on its side may be laid down again, or stood up."""

import math
from functools import lru_cache

import numpy as np

from eafg_core.world.kinds import Kind
from eafg_core.world.resting import Rest, rest_of, toppled, upright_rest
from eafg_core.world.transforms import Transform, invert, transform
from eafg_tamp.geometry.kinematics import FINGERS
from eafg_tamp.geometry.model import RobotModel
from eafg_tamp.manipulation.grasps import PITCHES, grasps_of
from eafg_tamp.manipulation.values import Grasp
from eafg_tamp.manipulation.workspace import Workspace

_ABOVE_SUPPORT = 0.004
_MOST_RISE, _MOST_ROLL = 0.1, 0.35
"""Sines: of a hand that points upward, and of one whose fingers do not close level."""


def can_set_down(model: RobotModel, rest: Rest, grasp: Grasp) -> bool:
    """Whether the hand is above the support, and does not come from below, when an object rests so."""
    tool = rest.offset @ invert(grasp.matrix)
    if tool[2, 0] > _MOST_RISE or abs(tool[2, 1]) > _MOST_ROLL:
        return False
    return bool(model.hand(float(model.rest[FINGERS])).at(tool).points[:, 2].min() >= _ABOVE_SUPPORT)


def rests_in_hand(model: RobotModel, kind: Kind, grasp: Grasp) -> tuple[Rest, ...]:
    """The stable poses in which a grasp can set an object down: upright first, and then the lowest."""
    return _rests_in_hand(model, kind, grasp.matrix.tobytes())


def carried_rest(model: RobotModel, kind: Kind, grasp: Grasp) -> Rest:
    """The way up in which an object is carried, if it must be kept level: upright where the grasp allows."""
    standing = upright_rest(kind)
    return standing if can_set_down(model, standing, grasp) else next(iter(rests_in_hand(model, kind, grasp)), standing)


def present_rest(workspace: Workspace, name: str) -> Rest:
    """An object's shape as it is turned now. One in the hand counts as upright."""
    pose = workspace.poses.get(name)
    return rest_of(workspace.kind(name), pose.matrix) if pose else upright_rest(workspace.kind(name))


def ways_to_rest(workspace: Workspace, name: str, grasp: Grasp | None = None) -> list[Rest]:
    """The ways to set an object down, as it lay first. What stood upright is never laid on its side."""
    model, kind, standing = workspace.model, workspace.kind(name), upright_rest(workspace.load(name))
    if workspace.grasp and workspace.world.is_held(name):
        if _was_upright(model, kind, workspace.grasp):
            return [standing]
        return list(rests_in_hand(model, kind, workspace.grasp)) or [standing]
    if present_rest(workspace, name).is_upright:
        return [standing]
    rests = dict.fromkeys([_settled(kind, workspace.poses[name].matrix), upright_rest(kind)])
    return [rest for rest in rests if grasp is None or can_set_down(model, rest, grasp)]


def grasps_now(workspace: Workspace, name: str) -> tuple[Grasp, ...]:
    """The grasps of an object as it is turned now, with which it can be set down again."""
    rest = present_rest(workspace, name)
    grasps = grasps_of(workspace.model, rest.kind)
    if rest.is_upright:
        return grasps
    own = (Grasp(grasp.matrix @ rest.offset, grasp.width) for grasp in grasps)
    return tuple(grasp for grasp in own if ways_to_rest(workspace, name, grasp))


def _was_upright(model: RobotModel, kind: Kind, grasp: Grasp) -> bool:
    return any(np.allclose(grasp.matrix, each.matrix, atol=1e-5) for each in grasps_of(model, kind))


def _settled(kind: Kind, pose: Transform) -> Rest:
    return rest_of(kind, pose if pose[2, 2] > math.cos(0.03) else toppled(kind, pose))


@lru_cache(maxsize=512)
def _rests_in_hand(model: RobotModel, kind: Kind, matrix: bytes) -> tuple[Rest, ...]:
    grasp = Grasp(np.frombuffer(matrix).reshape(4, 4), 0.0)
    turned = {_settled(kind, transform(rpy=(0.0, pitch, 0.0)) @ grasp.matrix): None for pitch in PITCHES}
    rests = dict.fromkeys([upright_rest(kind), *sorted(turned, key=lambda rest: rest.kind.size[2])])
    return tuple(rest for rest in rests if can_set_down(model, rest, grasp))
