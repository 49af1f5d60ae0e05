"""The pick skill: streams for grasps, and for the base placement and IK of a pick."""

from collections.abc import Iterator
from itertools import cycle, islice

from eafg_core.world.literals import literal
from eafg_core.world.plans import Effect, Grip
from eafg_core.world.state import Hold, Item
from eafg_core.world.transforms import invert
from eafg_tamp.manipulation.base_placement import sample_ik
from eafg_tamp.manipulation.carry_pose import carrying, empty_handed
from eafg_tamp.manipulation.cartesian import IkPath, Primitive
from eafg_tamp.manipulation.extraction import drives_for, loaded_path, open_path
from eafg_tamp.manipulation.grasp_choice import hand_fits, handiest, promising_grasps
from eafg_tamp.manipulation.values import Grasp, Pose, RawStep, Stance
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.skill import Streams
from eafg_tamp.solver import from_gen_fn

_GRASPS = 14


def picking(workspace: Workspace, name: str, pose: Pose, grasp: Grasp, drive: float) -> Primitive | None:
    """`drive` is how many metres of the way in and out the base makes."""
    carry, tool = carrying(workspace.model, workspace.load(name), grasp), pose.matrix @ invert(grasp.matrix)
    if carry is None:
        return None
    return Primitive(
        literal("pick", name),
        tool,
        empty_handed(workspace.model),
        carry,
        open_path(workspace, name, pose, tool, grasp, drive),
        loaded_path(workspace, name, pose, tool, carry, drive, lifts_off=True),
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
        drives = drives_for(workspace, name, pose)
        ways = cycle([picking(workspace, name, pose, grasp, drive) for drive in drives])
        for ik in sample_ik(workspace, lambda _: next(ways), stances=400, patience=max(2, len(drives))):
            yield (ik.start, ik) if ik else None

    return {"sample-grasp": from_gen_fn(grasps), "solve-pick": from_gen_fn(picks)}


def is_within_reach(workspace: Workspace, name: str, pose: Pose) -> bool:
    """Whether a quick search finds a stance for one of the handiest grasps, were the object slid to a pose."""
    grasps, drives = islice(handiest(workspace, name, pose), 3), drives_for(workspace, name, pose)[:2]
    picks = (picking(workspace, name, pose, grasp, drive) for _, grasp in grasps for drive in drives)
    return any(first_ik(workspace, pick) for pick in picks if pick)


def first_ik(workspace: Workspace, primitive: Primitive, stances: int = 200) -> IkPath | None:
    """An IK solution from one batch of stances."""
    return next(sample_ik(workspace, lambda _: primitive, stances, patience=1), None)
