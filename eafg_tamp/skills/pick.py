"""The pick skill: streams for grasps, and for the base placement and IK of a pick."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import cycle, islice

from numpy.random import Generator

from eafg_core.world.literals import literal
from eafg_core.world.plans import Effect, Grip
from eafg_core.world.state import Hold
from eafg_core.world.transforms import invert
from eafg_tamp.grasping.measured import slack
from eafg_tamp.manipulation.base_placement import sample_ik
from eafg_tamp.manipulation.carry_pose import carrying, empty_handed
from eafg_tamp.manipulation.cartesian import IkPath, Primitive, Segment
from eafg_tamp.manipulation.extraction import (
    drives_for,
    loaded_path,
    loaded_start,
    open_path,
    open_start,
)
from eafg_tamp.manipulation.grasp_choice import best_opening, hand_fits, promising_grasps
from eafg_tamp.manipulation.reorientation import grasps_now, odd_grasps
from eafg_tamp.manipulation.sampling_log import Tally
from eafg_tamp.manipulation.tight_places import Option, tight_iks
from eafg_tamp.manipulation.values import Carry, Grasp, Pose, RawStep, Stance
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.skill import Streams
from eafg_tamp.solver import from_gen_fn

_GRASPS, _PLAIN_FAILURES = 14, 2
"""How many grasps are given, and after how many with no sampled stance the whole-body search takes over."""


def picking(workspace: Workspace, name: str, pose: Pose, grasp: Grasp, drive: float) -> Primitive | None:
    """`drive` is how many metres of the way in and out the base makes."""
    carry, tool = carrying(workspace.model, workspace.load(name), grasp), pose.matrix @ invert(grasp.matrix)
    if carry is None:
        return None
    approach = open_path(workspace, name, pose, tool, grasp, drive)
    retreat = loaded_path(workspace, name, pose, tool, carry, drive, lifts_off=True)
    return _primitive(workspace, name, pose, grasp, carry, approach, retreat)


def tight_picks(workspace: Workspace, name: str, pose: Pose, tally: Tally) -> Iterator[tuple[Grasp, IkPath]]:
    """Grasps and their IK solutions from one whole-body search over all grasps at which the hand has room."""

    def begun(grasp: Grasp, opening: float, rng: Generator) -> Primitive | None:
        carry, tool = carrying(workspace.model, workspace.load(name), grasp), pose.matrix @ invert(grasp.matrix)
        if carry is None:
            return None
        approach = open_start(name, pose, tool, opening, rng)
        retreat = loaded_start(workspace, name, pose, tool, carry, lifts_off=True)
        return _primitive(workspace, name, pose, grasp, carry, approach, retreat)

    grasps, options = [], []
    for grasp in (*grasps_now(workspace, name), *odd_grasps(workspace, name)):
        if fit := best_opening(workspace, name, pose, grasp):
            opening, touched = fit
            grasps.append(grasp)
            options.append(Option(pose.matrix @ invert(grasp.matrix), touched, partial(begun, grasp, opening)))
    return ((grasps[number], ik) for number, ik in tight_iks(workspace, name, pose, options, tally))


def _primitive(
    workspace: Workspace, name: str, pose: Pose, grasp: Grasp, carry: Carry, approach: Segment, retreat: Segment
) -> Primitive:
    return Primitive(
        literal("pick", name),
        pose.matrix @ invert(grasp.matrix),
        empty_handed(workspace.model),
        carry,
        approach,
        retreat,
        first=(
            RawStep(Grip(0.0, grasp.width, slack(workspace.kind(name), grasp)), Effect(takes=Hold(name, grasp.matrix))),
        ),
        watched=(workspace.item_at(name, pose),),
    )


def streams(workspace: Workspace) -> Streams:
    solved: dict[Grasp, IkPath] = {}
    failures: Counter[str] = Counter()

    def plain_grasps(name: str, pose: Pose | None, tally: Tally) -> Iterator[Grasp]:
        for grasp in promising_grasps(workspace, name):
            touched = workspace.untouched()
            if pose and not hand_fits(workspace, name, pose, grasp, touched):
                continue
            if blockers := workspace.blockers(touched):
                # Whether it is any use to move an object, only a search with the whole arm can tell.
                if not (pose and pose.region) or all(blocker.unseen for blocker in blockers):
                    tally.note(blockers)
            elif carrying(workspace.model, workspace.kind(name), grasp):
                yield grasp

    def grasps(name: str) -> Iterator[tuple[Grasp]]:
        pose, tally = workspace.poses.get(name), workspace.ledger.tally("reach", literal("pick", name))
        given = 0
        for grasp in islice(plain_grasps(name, pose, tally), _GRASPS):
            yield (grasp,)
            given += 1
            if pose and pose.region and failures[name] >= _PLAIN_FAILURES:
                break
        for grasp, ik in islice(
            tight_picks(workspace, name, pose, tally) if pose and pose.region else (), _GRASPS - given
        ):
            # A value of its own, since the same grasp may come again with another stance.
            solved[fresh := replace(grasp)] = ik
            yield (fresh,)

    def picks(name: str, pose: Pose, grasp: Grasp) -> Iterator[tuple[Stance, IkPath] | None]:
        if grasp in solved:
            yield solved[grasp].start, solved[grasp]
            return
        drives, found = drives_for(workspace, name, pose), False
        ways = cycle([picking(workspace, name, pose, grasp, drive) for drive in drives])
        for ik in sample_ik(workspace, lambda _: next(ways), stances=400, patience=max(2, len(drives))):
            failures[name] += not (found := found or ik is not None)
            yield (ik.start, ik) if ik else None

    return {"sample-grasp": from_gen_fn(grasps), "solve-pick": from_gen_fn(picks)}


def is_within_reach(workspace: Workspace, name: str, pose: Pose) -> bool:
    """Whether an object could be picked up with nothing in the way, were it slid to a pose."""
    return next(tight_picks(workspace, name, pose, Tally(literal("pick", name))), None) is not None


def first_ik(workspace: Workspace, primitive: Primitive, stances: int = 200) -> IkPath | None:
    """An IK solution from one batch of stances."""
    return next(sample_ik(workspace, lambda _: primitive, stances, patience=1), None)
