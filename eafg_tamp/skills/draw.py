"""The draw skill: the shut fingers push or turn an object that has no grasp as it lies, to where it has one."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np
from numpy.random import Generator

from eafg_core.world.literals import Literal, literal
from eafg_core.world.plans import Effect
from eafg_core.world.state import Item
from eafg_core.world.transforms import Array, Transform, invert, shift
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.hulls import alone
from eafg_tamp.geometry.kinematics import Indices
from eafg_tamp.geometry.model import rigid
from eafg_tamp.manipulation.base_placement import Checkers
from eafg_tamp.manipulation.carry_pose import empty_handed
from eafg_tamp.manipulation.cartesian import CLOSE, IkPath, Primitive, Segment, backwards, line
from eafg_tamp.manipulation.extraction import way_out
from eafg_tamp.manipulation.grasp_choice import handiest
from eafg_tamp.manipulation.presenting import way_to_the_edge
from eafg_tamp.manipulation.push_sampling import (
    PART_TURNS,
    STRAY,
    Push,
    footprint,
    hiding_test,
    shove,
    straight,
    to_the_edge,
    twist,
)
from eafg_tamp.manipulation.pushing import OFF_CENTRE, PACE, RUN_UP
from eafg_tamp.manipulation.sampling_log import Blocker, Tally
from eafg_tamp.manipulation.tight_places import Option, tight_iks
from eafg_tamp.manipulation.values import Hand, Pose, Stance
from eafg_tamp.manipulation.workspace import Workspace, hulls_of
from eafg_tamp.skills.pick import first_ik, is_within_reach
from eafg_tamp.skills.skill import Streams
from eafg_tamp.skills.slide import may_slide
from eafg_tamp.solver import from_gen_fn

_DRAWS, _COMPARED = 500, 36
"""How many pushes are sampled, and how many free ones are compared."""
_GROUP, _PLAIN = 12, 3
"""How many pushes share a whole-body search, and for how many of them stances are sampled first."""
_IN_VAIN = 3
"""How many pushes that the arm can make may lead to no grasp."""
_FORWARD, _CONTACTS = 1.9, 4
"""The widest angle of a push that is to bring a grasp, in radians, and how many hands are tried for one move."""
_OFF_THE_PATH = 0.01


def streams(workspace: Workspace) -> Streams:
    def draws(name: str, pose: Pose) -> Iterator[tuple[Pose, Stance, IkPath]]:
        distance, rng = way_to_the_edge(workspace, name), workspace.rng("pushes")
        if distance is None:
            found = _to_a_grasp(workspace, name, rng)
        else:
            found = _solved(
                workspace, "draw", name, (to_the_edge(workspace, name, distance, rng) for _ in range(_DRAWS))
            )
        return ((_end(workspace, name, push), ik.start, ik) for push, ik in found)

    def shoves(name: str, pose: Pose, blocked: IkPath) -> Iterator[tuple[Pose, Stance, IkPath]]:
        pushes = _off_the_path(workspace, name, blocked) if may_slide(workspace, name) else ()
        found = _solved(workspace, "slide", name, pushes)
        return ((_end(workspace, name, push), ik.start, ik) for push, ik in found)

    return {"solve-draw": from_gen_fn(draws), "solve-shove": from_gen_fn(shoves)}


def _solved(workspace: Workspace, verb: str, name: str, pushes: Iterable[Push | None]) -> Iterator[tuple[Push, IkPath]]:
    """IK solutions for those of the pushes that are free, a group at a time."""
    pose, tally = workspace.poses[name], workspace.ledger.tally("reach", literal(verb, name))
    hiding = hiding_test(workspace, name)
    free = islice((push for push in pushes if push and _is_free(workspace, name, push, hiding, tally)), _COMPARED)
    while group := list(islice(free, _GROUP)):
        for push in group[:_PLAIN]:
            if ik := first_ik(workspace, _primitive(workspace, tally.action, push), stances=400):
                yield push, ik
        options = [
            Option(_anchor(push), workspace.untouched(), partial(_begun, workspace, tally.action, push))
            for push in group
        ]
        yield from (
            (group[number], ik) for number, ik in islice(tight_iks(workspace, name, pose, options, tally), _PLAIN)
        )
    tally.short = tally.short or 0.0


def _to_a_grasp(workspace: Workspace, name: str, rng: Generator) -> Iterator[tuple[Push, IkPath]]:
    """Pushes after which the arm gets to a grasp, those that leave the handiest first, or their beginnings."""
    # What the object hides now can be seen once it has moved.
    hoped, tally = workspace.as_if_all_seen(), workspace.ledger.tally("reach", literal("draw", name))
    if is_within_reach(hoped, name, hoped.poses[name]):
        tally.short = 0.0
        return

    def draw() -> Push | None:
        if is_long and rng.random() < 0.65:
            return twist(hoped, name, rng)
        move = shove(hoped, name, rng, _FORWARD)
        return None if move is None else straight(hoped, name, move, rng)

    def cost(push: Push) -> float:
        return next(handiest(hoped, name, _end(hoped, name, push)), (math.inf,))[0] + 0.1 * push.angle

    is_long = footprint(workspace, name)[1][0] > 2 * OFF_CENTRE / 0.85
    drawn = (push for _ in range(_DRAWS) if (push := draw()) and _is_free(hoped, name, push, None, tally))
    costs, wholes = {push: cost(push) for push in islice(drawn, _COMPARED)}, dict[Push, Push]()
    for push in sorted((push for push in costs if costs[push] < math.inf), key=costs.__getitem__):
        # The wrist may not follow a whole turn. The robot then looks, and plans the rest afresh.
        shares = (part / push.angle for part in PART_TURNS if part < push.angle - 0.1)
        parts = (Push(push.tool, push.motions[: round(len(push.motions) * share)]) for share in shares)
        wholes |= dict.fromkeys((push, *parts), push)
    serves: dict[Push, bool] = {}
    for push, ik in _solved(workspace, "draw", name, wholes):
        if (whole := wholes[push]) not in serves:
            serves[whole] = is_within_reach(hoped, name, _end(hoped, name, whole))
        if serves[whole]:
            yield push, ik
        elif list(serves.values()).count(False) >= _IN_VAIN:
            break
    tally.short, tally.succeeded = tally.short or 0.0, any(serves.values())


def _off_the_path(workspace: Workspace, name: str, blocked: IkPath) -> Iterator[Push | None]:
    """Straight pushes after which an object is clear of all that the robot sweeps in another action."""
    rng, pose, tally = (
        workspace.rng("pushes"),
        workspace.poses[name],
        workspace.ledger.tally("reach", literal("slide", name)),
    )
    checks, shape = Checkers.of(workspace, blocked.primitive, {}), hulls_of(workspace.load(name))
    swept = ((checks.approach.close, blocked.approach[::2]), (checks.retreat.close, blocked.retreat[::2]))
    for move in (shove(workspace, name, rng, math.pi) for _ in range(_DRAWS)):
        if move is not None:
            there = alone(shape.at(shift(*move) @ pose.matrix))
            there = there._replace(padding=there.padding + _OFF_THE_PATH)
            clear = all(check._replace(obstacles=there).passes(rows) for check, rows in swept)
            if clear and _slides_freely(workspace, name, line(np.eye(4), move), touched := workspace.untouched()):
                if touched.any():
                    tally.note(workspace.blockers(touched))
                else:
                    yield from (straight(workspace, name, move, rng) for _ in range(_CONTACTS))


def _slides_freely(workspace: Workspace, name: str, motions: Array, touched: Indices) -> bool:
    """Whether an object meets nothing but blockers, which are noted in `touched`."""
    load, poses = rigid(hulls_of(workspace.load(name)), STRAY, load=True), motions @ workspace.poses[name].matrix
    obstacles = workspace.obstacles(workspace.staying, {name: None}, _bearers(workspace, name))
    return free_poses(load, obstacles, poses, touched) == len(poses)


def _is_free(workspace: Workspace, name: str, push: Push, hiding: Callable[[Array], bool] | None, tally: Tally) -> bool:
    """Whether neither the hand nor the object meets anything. What could be got out of the way is noted."""
    pose, touched, hand = workspace.poses[name], workspace.untouched(), rigid(workspace.model.hand(0.0), CLOSE.hand)
    tools = np.concatenate([backwards(push.tool, 0.04), push.motions @ push.tool])
    obstacles = workspace.obstacles(workspace.staying, {name: None}, _bearers(workspace, name))
    if free_poses(hand, obstacles, tools, touched) < len(tools) or not _slides_freely(
        workspace, name, push.motions, touched
    ):
        return False
    blockers = set(workspace.blockers(touched))
    if hiding and not blockers and hiding(push.motions @ pose.matrix):
        blockers.add(Blocker(pose.region, unseen=True))
    if blockers:
        tally.note(blockers)
    return not blockers


def _anchor(push: Push) -> Transform:
    """Where the hand starts its run-up."""
    return shift(*-_way(push.tool, push.motions[0] @ push.tool) * RUN_UP) @ push.tool


def _primitive(workspace: Workspace, action: Literal, push: Push) -> Primitive:
    name = action.args[0]
    pose, end, kind = workspace.poses[name], _end(workspace, name, push), workspace.kind(name)
    tools, closed, empty, anchor = push.motions @ push.tool, Hand(0.0), empty_handed(workspace.model), _anchor(push)
    run_up, parting = (push.tool - anchor)[:3, 3], _way(tools[-1], [push.tool, *tools][-2]) * RUN_UP
    poses = np.concatenate([line(anchor, run_up), tools, line(tools[-1], parting)])
    pushing = Hand(0.0, hulls_of(workspace.load(name)).at(invert(push.tool) @ pose.matrix))
    return Primitive(
        action,
        anchor,
        empty,
        empty,
        Segment(closed, way_out(workspace, pose, anchor), 4, {name: pose}),
        Segment(closed, way_out(workspace, pose, poses[-1]), 4, {name: end}),
        Segment(pushing, poses, layout={name: None}, load_ignores=_bearers(workspace, name), pace=PACE, level=True),
        effect=Effect(puts=Item(name, kind.name, end.matrix)),
        watched=(workspace.item_at(name, pose),),
    )


def _begun(workspace: Workspace, action: Literal, push: Push, _: Generator) -> Primitive:
    """With only the first poses of the ways in and out."""
    whole = _primitive(workspace, action, push)
    approach, retreat = (replace(each, poses=each.poses[:4], least=1) for each in (whole.approach, whole.retreat))
    return replace(whole, approach=approach, retreat=retreat)


def _end(workspace: Workspace, name: str, push: Push) -> Pose:
    return Pose(push.motions[-1] @ workspace.poses[name].matrix, workspace.poses[name].region)


def _bearers(workspace: Workspace, name: str) -> tuple[str, ...]:
    """What the object slides on, which is its fixture or its drawer, and its region, whose cells are checked apart."""
    region = workspace.regions[workspace.poses[name].region]
    return region.carrier or region.owner, region.name


def _way(start: Transform, end: Transform) -> Array:
    return (end[:3, 3] - start[:3, 3]) / math.dist(start[:3, 3], end[:3, 3])
