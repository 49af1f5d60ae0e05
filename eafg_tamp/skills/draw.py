"""The draw skill: the closed fingers push an object that has no grasp as it lies to where it has one."""

import math
from collections.abc import Iterator

import numpy as np

from eafg_core.world.literals import literal
from eafg_core.world.plans import Effect
from eafg_core.world.resting import UP, centre_of_mass
from eafg_core.world.state import Item
from eafg_core.world.transforms import Array, Transform, apply, invert, rotation, shift, transform
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.hulls import alone
from eafg_tamp.geometry.model import STRICT, rigid
from eafg_tamp.manipulation.base_placement import sample_ik
from eafg_tamp.manipulation.carry_pose import empty_handed
from eafg_tamp.manipulation.cartesian import CLOSE, IkPath, Primitive, Segment, backwards, line
from eafg_tamp.manipulation.presenting import way_to_the_edge
from eafg_tamp.manipulation.values import Hand, Pose, Stance
from eafg_tamp.manipulation.workspace import Workspace, hulls_of
from eafg_tamp.skills.skill import Streams
from eafg_tamp.skills.slide import PACE, RUN_UP
from eafg_tamp.solver import from_gen_fn

_DRAWS = 80
_SQUARE = 0.87
"""The least cosine between a push and its contact normal, for the fingers not to slip off or ride up."""


def streams(workspace: Workspace) -> Streams:
    def draws(name: str, pose: Pose) -> Iterator[tuple[Pose, Stance, IkPath] | None]:
        distance = way_to_the_edge(workspace, name)

        def draw(rng: np.random.Generator) -> Primitive | None:
            pushes = (_forward(workspace, name, distance, rng) for _ in range(_DRAWS) if distance is not None)
            return next(filter(None, pushes), None)

        for ik in sample_ik(workspace, draw, stances=150, patience=30):
            handy = ik and ik.primitive.retreat.layout[name]
            yield (handy, ik.start, ik) if ik and isinstance(handy, Pose) else None

    return {"solve-draw": from_gen_fn(draws)}


def _forward(workspace: Workspace, name: str, distance: float, rng: np.random.Generator) -> Primitive | None:
    """A push from behind, through the centre of mass, that brings an object this far toward the front."""
    pose, kind, askew = workspace.poses[name], workspace.kind(name), rng.uniform(-0.5, 0.5) * rng.random()
    region = workspace.regions[pose.region]
    direction = -apply(rotation(UP, askew), region.pose[:3, 1])
    move, heights = direction * distance / math.cos(askew), kind.vertices @ pose.matrix[2, :3] + pose.matrix[2, 3]
    tool = transform(rpy=(rng.integers(2) * math.pi / 2, rng.uniform(0.9, math.pi / 2), rng.uniform(0, math.tau)))
    lowest = heights.min() + CLOSE.hand + 0.001 + rng.uniform(0.0, min(0.3 * np.ptp(heights), 0.03))
    aim = np.append(apply(pose.matrix, centre_of_mass(kind))[:2], lowest)
    if (contact := _contact(workspace, name, tool, aim, direction)) is None:
        return None
    end, touched = Pose(shift(*move) @ pose.matrix, pose.region), workspace.untouched()
    path, obstacles = line(pose.matrix, move), workspace.obstacles(workspace.staying, {name: None}, (region.owner,))
    if free_poses(rigid(hulls_of(workspace.load(name)), 0.006, load=True), obstacles, path, touched) < len(path):
        return None
    if touched.any():
        workspace.ledger.tally("reach", literal("draw", name)).note(workspace.blockers(touched))
        return None
    anchor, closed, empty = shift(*-direction * RUN_UP) @ contact, Hand(0.0), empty_handed(workspace.model)
    poses = line(anchor, direction * RUN_UP + move, -direction * RUN_UP)
    pushing = Hand(0.0, hulls_of(workspace.load(name)).at(invert(contact) @ pose.matrix))
    return Primitive(
        literal("draw", name),
        anchor,
        empty,
        empty,
        Segment(closed, backwards(anchor, 0.15), 4, {name: pose}),
        Segment(closed, backwards(poses[-1], 0.15), 4, {name: end}),
        Segment(pushing, poses, layout={name: None}, load_ignores=(region.owner,), pace=PACE),
        effect=Effect(puts=Item(name, kind.name, end.matrix)),
        watched=(Item(name, kind.name, pose.matrix),),
    )


def _contact(workspace: Workspace, name: str, turn: Transform, aim: Array, direction: Array) -> Transform | None:
    """Where a shut hand so turned, whose lowest point moves toward `aim`, meets an object, if it does so squarely."""
    hand, kind = workspace.model.hand(0.0), workspace.kind(name)
    body, shape = rigid(hand, 0.0), alone(hulls_of(kind).at(workspace.poses[name].matrix))
    corners = apply(turn, hand.points)
    tip = np.append(corners[hand.points[:, 0] > hand.points[:, 0].max() - 0.002, :2].mean(axis=0), corners[:, 2].min())
    start = shift(*aim - tip - direction * (2 * kind.reach + 0.15)) @ turn

    def travel(aside: Array) -> float:
        gone = 0.0
        for step, count in ((0.005, int(400 * kind.reach) + 40), (0.0002, 26)):
            path = np.tile(start, (count, 1, 1))
            path[:, :3, 3] += aside + np.outer(gone + step * np.arange(count), direction)
            if not 0 < (free := free_poses(body, shape, path, STRICT)) < count:
                return math.nan
            gone += step * (free - 1)
        return gone

    # The slopes of the travel, as the hand is moved across its way, give the contact normal.
    straight = travel(np.zeros(3))
    slopes = [(travel(way * 0.002) - travel(way * -0.002)) / 0.004 for way in (UP, np.cross(UP, direction))]
    return shift(*direction * straight) @ start if straight > 0 and 1 / math.hypot(1.0, *slopes) >= _SQUARE else None
