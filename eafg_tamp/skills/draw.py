"""The draw skill: the shut fingers push or turn an object that has no grasp as it lies, to where it has one."""

import math
from collections.abc import Iterator
from itertools import islice

import numpy as np
from numpy.random import Generator

from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.world.literals import literal
from eafg_core.world.plans import Effect
from eafg_core.world.state import Item
from eafg_core.world.transforms import Array, Transform, invert
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.model import rigid
from eafg_tamp.manipulation.carry_pose import empty_handed
from eafg_tamp.manipulation.cartesian import CLOSE, IkPath, Primitive, Segment, backwards, line
from eafg_tamp.manipulation.extraction import way_out
from eafg_tamp.manipulation.grasp_choice import handiest
from eafg_tamp.manipulation.presenting import way_to_the_edge
from eafg_tamp.manipulation.push_sampling import PART_TURNS, STRAY, Push, shove, to_the_edge, twist
from eafg_tamp.manipulation.pushing import PACE, RUN_UP
from eafg_tamp.manipulation.sampling_log import Blocker
from eafg_tamp.manipulation.unseen import off_limits
from eafg_tamp.manipulation.values import Hand, Pose, Stance
from eafg_tamp.manipulation.workspace import Workspace, hulls_of
from eafg_tamp.skills.pick import first_ik, is_within_reach
from eafg_tamp.skills.skill import Streams
from eafg_tamp.solver import from_gen_fn

_DRAWS, _COMPARED, _PATIENCE = 900, 60, 8
"""How many pushes are sampled, how many free ones are compared, and how many in a row may lead to no grasp."""
_NOWHERE = np.zeros((0, 3))


def streams(workspace: Workspace) -> Streams:
    def draws(name: str, pose: Pose) -> Iterator[tuple[Pose, Stance, IkPath] | None]:
        distance, rng = way_to_the_edge(workspace, name), workspace.rng("pushes")
        if distance is None:
            pushes = _to_a_grasp(workspace, name, rng)
        else:
            pushes = filter(None, (to_the_edge(workspace, name, distance, rng) for _ in range(_DRAWS)))
        hiding = _hiding_places(workspace, pose.region)
        for push in islice((push for push in pushes if _is_free(workspace, name, push, hiding)), _COMPARED):
            if ik := first_ik(workspace, _primitive(workspace, name, push), stances=400):
                yield _end(workspace, name, push), ik.start, ik

    return {"solve-draw": from_gen_fn(draws)}


def _to_a_grasp(workspace: Workspace, name: str, rng: Generator) -> Iterator[Push]:
    """Pushes after which the arm gets to a grasp, those that leave the handiest first, and their beginnings."""
    # What the object hides now can be seen once it has moved.
    hoped = workspace.as_if_all_seen()
    if is_within_reach(hoped, name, hoped.poses[name]):
        return

    def cost(push: Push) -> float:
        return next(handiest(hoped, name, _end(hoped, name, push)), (math.inf,))[0] + 0.1 * push.angle

    drawn = ((twist if rng.random() < 0.65 else shove)(hoped, name, rng) for _ in range(_DRAWS))
    in_vain = 0
    for push in sorted(
        islice((push for push in drawn if push and _is_free(hoped, name, push, _NOWHERE)), _COMPARED), key=cost
    ):
        in_vain = 0 if is_within_reach(hoped, name, _end(hoped, name, push)) else in_vain + 1
        if in_vain == _PATIENCE:
            return
        if not in_vain:
            yield push
            # The wrist may not follow a whole turn. The robot then looks, and plans the rest afresh.
            for part in (part / push.angle for part in PART_TURNS if part < push.angle - 0.1):
                yield Push(push.tool, push.motions[: round(len(push.motions) * part)])


def _hiding_places(workspace: Workspace, place: str) -> Array:
    """The cells in which something could be. No view shows the last few behind an object, but nothing fits there."""
    coverage, region = workspace.request.coverage, workspace.regions[place]
    grid, hiding = coverage.grids[place], coverage.hiding(workspace.map, workspace.world, place, ())
    return grid.centres(region)[hiding & off_limits(grid)]


def _is_free(workspace: Workspace, name: str, push: Push, hiding: Array) -> bool:
    """Whether neither the hand nor the object meets anything. What could be got out of the way is noted."""
    pose, touched = workspace.poses[name], workspace.untouched()
    tools, poses = np.concatenate([backwards(push.tool, 0.04), push.motions @ push.tool]), push.motions @ pose.matrix
    hand, load = rigid(workspace.model.hand(0.0), CLOSE.hand), rigid(hulls_of(workspace.load(name)), STRAY, load=True)
    obstacles = workspace.obstacles(workspace.staying, {name: None}, _bearers(workspace, name))
    if free_poses(hand, obstacles, tools, touched) < len(tools):
        return False
    if free_poses(load, obstacles, poses, touched) < len(poses):
        return False
    blockers, shape = set(workspace.blockers(touched)), shape_of(workspace.kind(name).solids)
    if any(np.isfinite(shape.gaps(hiding, STRAY, each)).any() for each in poses):
        blockers.add(Blocker(pose.region, unseen=True))
    if blockers:
        workspace.ledger.tally("reach", literal("draw", name)).note(blockers)
    return not blockers


def _primitive(workspace: Workspace, name: str, push: Push) -> Primitive:
    pose, end, kind = workspace.poses[name], _end(workspace, name, push), workspace.kind(name)
    tools, closed, empty = push.motions @ push.tool, Hand(0.0), empty_handed(workspace.model)
    first = _way(push.tool, tools[0]) * RUN_UP
    anchor = line(push.tool, -first)[-1]
    poses = np.concatenate(
        [line(anchor, first), tools, line(tools[-1], _way(tools[-1], [push.tool, *tools][-2]) * RUN_UP)]
    )
    pushing = Hand(0.0, hulls_of(workspace.load(name)).at(invert(push.tool) @ pose.matrix))
    return Primitive(
        literal("draw", name),
        anchor,
        empty,
        empty,
        Segment(closed, way_out(workspace, pose, anchor), 4, {name: pose}),
        Segment(closed, way_out(workspace, pose, poses[-1]), 4, {name: end}),
        Segment(pushing, poses, layout={name: None}, load_ignores=_bearers(workspace, name), pace=PACE),
        effect=Effect(puts=Item(name, kind.name, end.matrix)),
        watched=(Item(name, kind.name, pose.matrix),),
    )


def _end(workspace: Workspace, name: str, push: Push) -> Pose:
    return Pose(push.motions[-1] @ workspace.poses[name].matrix, workspace.poses[name].region)


def _bearers(workspace: Workspace, name: str) -> tuple[str, ...]:
    """What the object slides on, which is its fixture or its drawer, and its region, whose cells are checked apart."""
    region = workspace.regions[workspace.poses[name].region]
    return region.carrier or region.owner, region.name


def _way(start: Transform, end: Transform) -> Array:
    return (end[:3, 3] - start[:3, 3]) / math.dist(start[:3, 3], end[:3, 3])
