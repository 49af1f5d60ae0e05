"""The pick skill: streams for grasps, and for the base placement and IK of a pick."""

import math
from collections.abc import Iterator

import numpy as np

from eafg_core.world.literals import literal
from eafg_core.world.map import Region
from eafg_core.world.plans import Effect, Grip
from eafg_core.world.resting import rest_of
from eafg_core.world.state import Hold, Item, is_on_floor
from eafg_core.world.transforms import Array, Transform, apply, invert
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.kinematics import TORSO, Indices
from eafg_tamp.geometry.model import Margins, rigid
from eafg_tamp.manipulation.base_placement import sample_ik
from eafg_tamp.manipulation.carry_pose import carrying, empty_handed
from eafg_tamp.manipulation.cartesian import CLOSE, IkPath, Primitive, Segment, backwards, line, upwards
from eafg_tamp.manipulation.reorientation import grasps_now, opening_for, present_rest
from eafg_tamp.manipulation.values import Carry, Grasp, Hand, Pose, RawStep, Stance
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.skill import Streams
from eafg_tamp.solver import from_gen_fn

_LEAST_APPROACH = 5
_GRASPS = 14


def open_path(workspace: Workspace, name: str, pose: Pose, tool: Transform, grasp: Grasp) -> Segment:
    """The open gripper's Cartesian approach to a resting object, or its retreat from it."""
    region = workspace.regions.get(pose.region)
    poses = backwards(tool, 0.26 if region and region.lip else 0.12)
    if region and region.role == "shelf":
        # Going on backwards would take a pitched hand into the shelf above.
        level = np.append(tool[:2, 0], 0.0) + 0.5 * region.pose[:3, 1]
        poses = line(tool, -0.07 * tool[:3, 0], -0.25 * level / np.linalg.norm(level))
    least = max(_LEAST_APPROACH, _on_the_shelf(region, poses))
    return Segment(Hand(opening_for(workspace, name, pose, grasp)), poses, least, {name: pose}, _margins(region))


def loaded_path(
    workspace: Workspace, name: str, pose: Pose, tool: Transform, carry: Carry, *, lifts_off: bool
) -> Segment:
    """The held object's Cartesian path out of its place, or into it: up, then toward the front edge."""
    region = workspace.regions.get(pose.region)
    moves = [upwards(0.06)]
    if region and region.lip:
        moves = [upwards(region.lip + 0.04)]
    elif region:
        rest = rest_of(workspace.kind(name), pose.matrix)
        behind_edge = apply(invert(region.pose), rest.footing(pose.matrix)[:3, 3])[1] + region.size[1] / 2
        out = -region.pose[:3, 1] * (behind_edge + rest.kind.radius + 0.04)
        moves = [upwards(0.03), out] if region.role == "shelf" else [*moves, out / 2]
    poses = line(tool, *moves)
    least = max(3, _on_the_shelf(region, poses))
    return Segment(carry.hand, poses, least, {name: None}, _margins(region), lifts_off=lifts_off)


def _margins(region: Region | None) -> Margins:
    """What is in no region may lie on the floor."""
    return CLOSE._replace(low=region is None)


def _on_the_shelf(region: Region | None, poses: Array) -> int:
    """How many poses are well inside a shelf, where there is no room to search for a free path."""
    if region is None or region.role != "shelf":
        return 0
    return int(np.count_nonzero(apply(invert(region.pose), poses[:, :3, 3])[:, 1] > 0.04 - region.size[1] / 2))


def hand_fits(workspace: Workspace, name: str, pose: Pose, grasp: Grasp, touched: Indices) -> bool:
    """Whether the open hand alone gets to a grasp, but for the blockers, which are noted in `touched`."""
    tool = pose.matrix @ invert(grasp.matrix)
    hand = rigid(workspace.model.hand(opening_for(workspace, name, pose, grasp)), CLOSE.hand)
    path = np.concatenate([tool[None], backwards(tool, 0.05)])
    return free_poses(hand, workspace.obstacles(workspace.staying, {name: None}), path, touched) == len(path)


def picking(workspace: Workspace, name: str, pose: Pose, grasp: Grasp) -> Primitive | None:
    carry, tool = carrying(workspace.model, workspace.load(name), grasp), pose.matrix @ invert(grasp.matrix)
    if carry is None:
        return None
    return Primitive(
        literal("pick", name),
        tool,
        empty_handed(workspace.model),
        carry,
        open_path(workspace, name, pose, tool, grasp),
        loaded_path(workspace, name, pose, tool, carry, lifts_off=True),
        first=(RawStep(Grip(0.0, grasp.width), Effect(takes=Hold(name, grasp.matrix))),),
        watched=(Item(name, workspace.kind(name).name, pose.matrix),),
    )


def streams(workspace: Workspace) -> Streams:
    model = workspace.model

    def grasps(name: str) -> Iterator[tuple[Grasp]]:
        kind, pose, given = workspace.kind(name), workspace.poses.get(name), 0
        tally = workspace.ledger.tally("reach", literal("pick", name))
        for grasp in promising_grasps(workspace, name):
            touched = workspace.untouched()
            if pose and not hand_fits(workspace, name, pose, grasp, touched):
                continue
            if touched.any():
                tally.note(workspace.blockers(touched))
            elif carrying(model, kind, grasp):
                yield (grasp,)
                if (given := given + 1) == _GRASPS:
                    return

    def picks(name: str, pose: Pose, grasp: Grasp) -> Iterator[tuple[Stance, IkPath] | None]:
        if (primitive := picking(workspace, name, pose, grasp)) is None:
            return
        for ik in sample_ik(workspace, lambda _: primitive, stances=400, patience=2):
            yield (ik.start, ik) if ik else None

    return {"sample-grasp": from_gen_fn(grasps), "solve-pick": from_gen_fn(picks)}


def promising_grasps(workspace: Workspace, name: str) -> list[Grasp]:
    """In a random order that favours coming from the front, and from above the more the lower the object is."""
    grasps, rng = grasps_now(workspace, name), workspace.rng("grasps")
    costs = rng.gumbel(scale=0.2, size=len(grasps))
    matrices = np.reshape([grasp.matrix for grasp in grasps], (-1, 4, 4))
    if (pose := workspace.poses.get(name)) and (region := workspace.regions.get(pose.region)):
        shoulder = workspace.model.shoulder[2] + workspace.model.chain.limits[1, TORSO]
        tools, inward = pose.matrix @ np.linalg.inv(matrices), region.pose[:3, 1]
        pitch = np.arcsin(np.clip(-tools[:, 2, 0], -1.0, 1.0))
        wanted = math.pi / 2 if region.lip else np.clip((shoulder + 0.05 - tools[:, 2, 3]) / 0.45, 0.0, 1.0)
        costs += np.abs(pitch - wanted) + (np.cos(pitch) - tools[:, :3, 0] @ inward)
        costs += 4.0 * (tools[:, :3, 3] - present_rest(workspace, name).footing(pose.matrix)[:3, 3]) @ inward
    elif pose and is_on_floor(workspace.map, workspace.world, name):
        costs += 3.0 * (pose.matrix @ np.linalg.inv(matrices))[:, 2, 0]
    # What follows the pick may need another pitch, so each grasp makes the next of its pitch less urgent.
    pitches = (matrices[:, 0, :3] @ present_rest(workspace, name).up).round(2)
    for pitch in np.unique(pitches):
        alike = np.flatnonzero(pitches == pitch)
        costs[alike[np.argsort(costs[alike])]] += 0.25 * np.arange(len(alike))
    return [grasps[i] for i in np.argsort(costs)]
