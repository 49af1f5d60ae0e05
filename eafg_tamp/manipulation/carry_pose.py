"""The carry pose: the arm tucked for driving, with its load clear of the robot and upright if need be."""

import math
from functools import lru_cache

import numpy as np

from eafg_core.randomness import keyed
from eafg_core.world.kinds import Kind
from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Array, Transform, apply, invert, upright
from eafg_tamp.geometry.collision import free_rows
from eafg_tamp.geometry.kinematics import ARM, FINGERS, TORSO, solve
from eafg_tamp.geometry.model import NO_OBSTACLES, STRICT, Margins, RobotModel
from eafg_tamp.manipulation.reorientation import carried_rest
from eafg_tamp.manipulation.values import Carry, Grasp, Hand, Stance
from eafg_tamp.manipulation.workspace import Workspace, held_hulls

_ITSELF = Margins(-1.0, -1.0, -1.0, -1.0)
_TRIES = 250
_FOOTPRINT, _HEIGHT = (1.0, 0.7), 0.5
"""A carry pose's cost for each metre ahead and aside, and its gain for each metre of the load's height."""


def holding(model: RobotModel, kind: Kind, grasp: Grasp) -> Hand:
    # Nobody knows what an instance would spill.
    level = kind.is_measured or kind.traits & {"upright", "lid"}
    up = grasp.matrix[:3, :3] @ carried_rest(model, kind, grasp).up if level else None
    return Hand(grasp.width, held_hulls(kind).at(grasp.matrix), up)


def empty_handed(model: RobotModel) -> Carry:
    return Carry(Hand(float(model.rest[FINGERS])), model.rest)


def carrying(model: RobotModel, kind: Kind, grasp: Grasp) -> Carry | None:
    """The carry pose for a grasp, or None. It is deterministic, so the next plan starts where this one ends."""
    arm = _arm(model, kind, _unspun(kind, grasp.matrix).tobytes())
    if arm is None:
        return None
    q = model.rest.copy()
    q[ARM], q[FINGERS] = arm, grasp.width
    return Carry(holding(model, kind, grasp), q, tuple(solid.at(grasp.matrix) for solid in kind.body))


def _unspun(kind: Kind, held: Transform) -> Transform:
    """The same for all grasps that differ by a turn about a round object's axis, which share one carry pose."""
    if kind.symmetry or kind.cavity:
        return held
    across = held[0 if abs(held[1, 2]) > 0.7 else 1]
    return (held @ upright(0.0, 0.0, 0.0, math.atan2(across[1], across[0]))).round(6) + 0.0


def present_carry(workspace: Workspace) -> Carry:
    """The carry pose for what is in the hand now."""
    model, held, grasp = workspace.model, workspace.world.held, workspace.grasp
    if held is None or grasp is None:
        return empty_handed(model)
    kind = workspace.load(held.name)
    return carrying(model, kind, grasp) or Carry(holding(model, kind, grasp), workspace.q)


def carried_solids(model: RobotModel, carry: Carry) -> list[Solid]:
    """The solids of the robot and its load that can occlude the camera, with the base at the origin.

    A camera on the wrist has only the hand before it.
    """
    robot, q = model.description, carry.at(Stance(model.rest[:4]))
    poses, links = robot.link_poses(model.state(q)), robot.hand if robot.aimed_by == "arm" else robot.solids
    shown = [link for link in links if link in robot.solids and link not in robot.camera_housing]
    own = [solid.at(poses[link]) for link in shown for solid in robot.solids[link]]
    return own + [solid.at(model.tool(q)) for solid in carry.solids]


def random_arm(model: RobotModel, rng: np.random.Generator, count: int) -> Array:
    """Uniform random arm configurations, as IK seeds."""
    low, high = np.nan_to_num(model.chain.limits[:, ARM], neginf=-math.pi, posinf=math.pi)
    return rng.uniform(low, high, (count, len(low)))


@lru_cache(maxsize=256)
def _arm(model: RobotModel, kind: Kind, grasp: bytes) -> Array | None:
    held = np.frombuffer(grasp).reshape(4, 4)
    hand = holding(model, kind, Grasp(held, 0.0))
    body = model.body(_ITSELF, hand.load)
    # Room to spare, so that a path can leave this pose in any direction.
    spare = 1.0 + 1.5 / hand.load.caution
    body = body._replace(pair_margin=body.pair_margin * np.where(body.pairs[:, 1] >= body.first_load, spare, 1.0))
    if hand.up is None and free_rows(model.chain, body, NO_OBSTACLES, model.rest[None], STRICT):
        return model.rest[ARM]
    rng, best, least = keyed(0, "carry"), None, math.inf
    level = carried_rest(model, kind, Grasp(held, 0.0)).offset @ invert(held)
    shoulder = model.shoulder + np.array([0.0, 0.0, model.rest[TORSO]])
    places = shoulder + rng.uniform((0.25, -0.25, -0.15), (0.6, 0.15, 0.15), (_TRIES, 3))
    tools = np.array([upright(0.0, 0.0, 0.0, yaw) for yaw in rng.uniform(0, math.tau, _TRIES)]) @ level
    tools[:, :3, 3], seeds = places, random_arm(model, rng, _TRIES)
    # The load alone bounds a pose's cost from below, so most poses need no IK.
    loads = tools[:, :3, :3] @ hand.load.points.T + places[:, :, None]
    bounds = np.abs(loads[:, :2]).max(axis=2) @ _FOOTPRINT - _HEIGHT * loads[:, 2].min(axis=1)
    for index in np.argsort(bounds):
        if bounds[index] > least:
            break
        tool = tools[index]
        for start in (model.rest[ARM], seeds[index]):
            q = model.rest.copy()
            q[ARM] = start
            if solve(model.chain, q, tool, 48) and free_rows(model.chain, body, NO_OBSTACLES, q[None], STRICT):
                if (bulk := _carry_cost(model, q, apply(tool, hand.load.points))) < least:
                    best, least = q[ARM], bulk
                break
    return best


def _carry_cost(model: RobotModel, q: Array, load: Array) -> float:
    """A carry pose's cost: low for a small footprint, a load that clears the counters, and joints off their limits."""
    joints = model.poses(q)[: model.chain.tool + 1, :3, 3]
    reach = np.abs(np.vstack([joints, load])[:, :2]).max(axis=0)
    slack = np.minimum(q - model.chain.limits[0], model.chain.limits[1] - q)[ARM]
    return float(reach @ _FOOTPRINT - _HEIGHT * load[:, 2].min() + 0.3 * np.maximum(0.15 - slack, 0.0).sum())
