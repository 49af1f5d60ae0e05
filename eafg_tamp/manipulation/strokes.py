"""Moving a door or a drawer in one or more strokes, with a drive and a new grasp between two.

In a narrow aisle a door that is pulled wide open shuts the robot out. So the robot pulls it ajar, goes round its edge,
and pushes it on from inside, with the handle held from the edge.
"""

from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from eafg_core.world.literals import literal
from eafg_core.world.map import Joint
from eafg_core.world.plans import Effect
from eafg_tamp.geometry.lattice import Lattice
from eafg_tamp.manipulation.base_placement import sample_ik
from eafg_tamp.manipulation.cartesian import IkPath, Primitive
from eafg_tamp.manipulation.handles import stroke
from eafg_tamp.manipulation.motions import drive, perform
from eafg_tamp.manipulation.stroke_stances import between
from eafg_tamp.manipulation.values import Layout, RawStep, Stance, Steps
from eafg_tamp.manipulation.ways import beside, reached
from eafg_tamp.manipulation.workspace import Workspace

_STANCES = 40
_DRAWS = 4
"""Of grasps, for each stroke of one try."""
_STOPS = {1: (), 2: ((0.25, 0.6),), 3: ((0.2, 0.4), (0.55, 0.8))}
"""By the number of strokes: where each but the last may end, as shares of the way."""


class Style(NamedTuple):
    strokes: int
    slanted: bool


STYLES = (Style(1, False), Style(2, True), Style(1, True), Style(2, True), Style(3, True))
"""In the order in which they are tried."""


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
    workspace: Workspace, verb: str, joint: Joint, way: tuple[float, float], style: Style, room: Lattice, then: Lattice
) -> Strokes | None:
    """One try at strokes from the first position of `way` to the second, in a `room`, which end in its part `then`.

    The last stroke has the least choice, so it is found first. Closing is the same run backwards, whatever `verb` says.
    """
    rng, tally = workspace.rng("stops"), workspace.ledger.tally("reach", literal(verb, joint.name))
    stops = [way[0], *(way[0] + rng.uniform(*shares) * (way[1] - way[0]) for shares in _STOPS[style.strokes]), way[1]]
    iks, known = list[IkPath](), tally.succeeded
    for low, high in reversed(list(pairwise(stops))):
        before = beside(room, joint, low)
        if low == way[0] and not joint.is_at_rest(low):
            before = reached(before, workspace.q)
        draw = partial(_drawn, workspace, verb, joint, (low, high), style.slanted, (before, then))
        ik = next(filter(None, sample_ik(workspace, draw, _STANCES, _DRAWS)), None)
        # One stroke of several is no success, and what spoils the others must still be cleared away.
        tally.succeeded = known
        if ik is None:
            return None
        iks.insert(0, ik)
        if low != way[0]:
            then = before.connected_to(ik.start.values)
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


def _drawn(
    workspace: Workspace,
    verb: str,
    joint: Joint,
    way: tuple[float, float],
    slanted: bool,
    rooms: tuple[Lattice, Lattice],
    rng: np.random.Generator,
) -> Primitive:
    return between(workspace, stroke(workspace, verb, joint, *way, rng, slanted), *rooms)


def _named(primitive: Primitive, verb: str) -> Primitive:
    # The samplers belong to the search that is over, and would keep its workspace alive.
    return replace(primitive, action=literal(verb, *primitive.action.args), follow=None, stances=None, may_end_at=None)


def closing(ik: IkPath) -> IkPath:
    """An opening stroke run backwards."""
    opening = ik.primitive
    ((name, low),) = opening.approach.layout.items()
    assert isinstance(low, float)
    primitive = replace(opening, approach=opening.retreat, retreat=opening.approach, effect=Effect(joint=(name, low)))
    return IkPath(primitive, ik.retreat, ik.work[::-1], ik.approach)
