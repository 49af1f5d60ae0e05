"""Moving a door or a drawer in one or more strokes, with a drive and a new grasp between two.

In a narrow aisle a door that is pulled wide open shuts the robot out. So the robot pulls it ajar, goes round its edge,
and pushes it on from inside, with the handle held from the edge.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from eafg_core.world.literals import literal
from eafg_core.world.map import Joint
from eafg_core.world.plans import Effect
from eafg_core.world.transforms import Array, apply
from eafg_tamp.geometry.kinematics import TORSO
from eafg_tamp.manipulation.base_placement import Checker, on_the_floor, sample_ik
from eafg_tamp.manipulation.carry_pose import empty_handed
from eafg_tamp.manipulation.cartesian import FREE, IkPath, Primitive
from eafg_tamp.manipulation.handles import door_frame, stroke
from eafg_tamp.manipulation.motions import base_path, drive, perform
from eafg_tamp.manipulation.values import Carry, Layout, RawStep, Stance, Steps
from eafg_tamp.manipulation.workspace import Workspace

_STANCES = 150
_DRAWS = 4
"""Of grasps, for each stroke of one try."""
_GOALS = 3
_STOPS = {1: (), 2: ((0.3, 0.6),), 3: ((0.2, 0.4), (0.55, 0.8))}
"""By the number of strokes: where each but the last may end, as shares of the way."""


class Style(NamedTuple):
    strokes: int
    slanted: bool


STYLES = (Style(1, False), Style(2, True), Style(1, True), Style(2, True), Style(3, True))
"""In the order in which they are tried."""

Arrival = Callable[[Stance], bool]


@dataclass(frozen=True, eq=False)
class Strokes:
    """The IK solutions of a pull or a push, in the order in which they run."""

    iks: tuple[IkPath, ...]

    @property
    def start(self) -> Stance:
        return self.iks[0].start

    @property
    def end(self) -> Stance:
        return self.iks[-1].end

    def as_action(self, verb: str) -> "Strokes":
        """The same opening strokes under the name `pull`, or run backwards as `push`."""
        named = [replace(ik, primitive=_named(ik.primitive, verb)) for ik in self.iks]
        return Strokes(tuple(named) if verb == "pull" else tuple(map(closing, reversed(named))))


def opening_strokes(
    workspace: Workspace, verb: str, joint: Joint, way: tuple[float, float], style: Style, arrives: Arrival | None
) -> Strokes | None:
    """One try at strokes from the first position of `way` to the second, which end at a stance that `arrives`.

    The last stroke has the least choice, so it is found first. Closing is the same run backwards, whatever `verb` says.
    """
    rng, tally = workspace.rng("stops"), workspace.ledger.tally("reach", literal(verb, joint.name))
    stops = [way[0], *(way[0] + rng.uniform(*shares) * (way[1] - way[0]) for shares in _STOPS[style.strokes]), way[1]]
    iks, known = list[IkPath](), tally.succeeded
    for low, high in reversed(list(pairwise(stops))):
        draw = partial(_drawn, workspace, verb, joint, low, high, style.slanted, arrives)
        ik = next(filter(None, sample_ik(workspace, draw, _STANCES, _DRAWS)), None)
        # One stroke of several is no success, and what spoils the others must still be cleared away.
        tally.succeeded = known
        if ik is None:
            return None
        iks.insert(0, ik)
        arrives = partial(has_a_way, workspace, {**workspace.fixed, joint.name: low}, ik.start.values[None])
    tally.succeeded = True
    return Strokes(tuple(iks))


def performed(workspace: Workspace, strokes: Strokes, layout: Layout) -> Steps | None:
    """The steps of all strokes and of the drives between them, or None when one is infeasible in this layout."""
    steps, stance = list[RawStep](), strokes.start
    tally = workspace.ledger.tally("paths", strokes.iks[0].primitive.action)
    known = tally.succeeded
    for ik in strokes.iks:
        way = drive(workspace, ik.primitive.before, stance, ik.start, {**layout, **ik.primitive.approach.layout})
        work = None if way is None else perform(workspace, ik, layout)
        tally.succeeded = known
        if way is None or work is None:
            return None
        steps, stance = [*steps, *way, *work], ik.end
    tally.succeeded = True
    return tuple(steps)


def has_a_way(workspace: Workspace, layout: Layout, goals: Array, start: Stance, carry: Carry | None = None) -> bool:
    """Whether the base gets from a stance to one of the nearest of some others. By default the hand is empty."""
    model, obstacles = workspace.model, workspace.obstacles(layout)
    carry = carry or empty_handed(model)
    for goal in goals[np.argsort(np.linalg.norm(goals[:, :2] - start.values[:2], axis=1))[:_GOALS]]:
        ends = np.array([carry.at(start), model.near(carry.at(Stance(goal)), carry.at(start))])
        ends[:, TORSO] = ends[:, TORSO].max()
        if base_path(workspace, carry, obstacles, ends[0], ends[1], hastily=True) is not None:
            return True
    return False


def free_stances(workspace: Workspace, layout: Layout, spots: Array, heading: float, carry: Carry) -> Array:
    """The stances at some spots (x, y) where the robot has room, square to a heading and with its torso as it is."""
    model = workspace.model
    check = Checker(model.chain, model.body(FREE._replace(itself=False), carry.hand.load), workspace.obstacles(layout))
    stances = [(*spot[:2], heading + turn * math.pi / 2, workspace.q[TORSO]) for spot in spots for turn in range(4)]
    on_floor = on_the_floor(workspace, np.reshape(stances, (-1, 4)))
    return on_floor[[check.passes(carry.at(Stance(stance))[None]) for stance in on_floor]].reshape(-1, 4)


def getting_inside(workspace: Workspace, joint: Joint, position: float) -> Arrival:
    """Tells whether the robot gets from a stance to before the opening of a door that has swung to a position."""
    layout, shut, leaf = {**workspace.fixed, joint.name: position}, door_frame(joint, 0.0), door_frame(joint, position)
    spots = apply(shut, np.array(list(_before_the_opening(joint))))
    spots = spots[(spots - leaf[:3, 3]) @ leaf[:3, 1] > 0.0]
    goals = free_stances(workspace, layout, spots, math.atan2(shut[1, 1], shut[0, 1]), empty_handed(workspace.model))
    # One heading a spot, so that the nearest few are not all the same.
    goals = goals[np.unique(goals[:, :2], axis=0, return_index=True)[1]]
    return partial(has_a_way, workspace, layout, goals)


def _before_the_opening(joint: Joint) -> Iterator[Sequence[float]]:
    """Spots for the base, in the frame of the shut door."""
    width = math.hypot(*joint.handle.pose[:2, 3])
    return ((x, -y, 0.0) for x, y in product(np.arange(0.3, width + 0.65, 0.1), np.arange(0.4, 1.25, 0.1)))


def _drawn(
    workspace: Workspace,
    verb: str,
    joint: Joint,
    low: float,
    high: float,
    slanted: bool,
    arrives: Arrival | None,
    rng: np.random.Generator,
) -> Primitive:
    return replace(stroke(workspace, verb, joint, low, high, rng, slanted), may_end_at=arrives)


def _named(primitive: Primitive, verb: str) -> Primitive:
    # The test belongs to the search that is over, and would keep its workspace alive.
    return replace(primitive, action=literal(verb, *primitive.action.args), may_end_at=None)


def closing(ik: IkPath) -> IkPath:
    """An opening stroke run backwards."""
    opening = ik.primitive
    ((name, low),) = opening.approach.layout.items()
    assert isinstance(low, float)
    primitive = replace(opening, approach=opening.retreat, retreat=opening.approach, effect=Effect(joint=(name, low)))
    return IkPath(primitive, ik.retreat, ik.work[::-1], ik.approach)
