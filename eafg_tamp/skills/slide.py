"""The slide skill: a non-prehensile push of an object along its shelf, with the closed fingers."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from eafg_core.world.literals import literal
from eafg_core.world.plans import Effect
from eafg_core.world.resting import centre_of_mass
from eafg_core.world.state import Item
from eafg_core.world.transforms import Array, apply, invert, shift, transform
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.model import rigid
from eafg_tamp.manipulation.base_placement import sample_ik
from eafg_tamp.manipulation.carry_pose import empty_handed
from eafg_tamp.manipulation.cartesian import CLOSE, IkPath, Primitive, Segment, backwards, line
from eafg_tamp.manipulation.pushing import PACE, RUN_UP, contact_of, is_centred
from eafg_tamp.manipulation.reorientation import present_rest
from eafg_tamp.manipulation.values import Hand, Pose, Stance
from eafg_tamp.manipulation.workspace import Workspace, hulls_of
from eafg_tamp.skills.skill import Streams
from eafg_tamp.solver import from_gen_fn

_DRAWS = 30
_LEAST_SHARE = 0.5
"""Of its own width, the least that an object is worth sliding."""
EITHER_SIDE = (-1.0, 1.0)
"""To the left and to the right, for someone who faces the region."""


def streams(workspace: Workspace) -> Streams:
    def slides(name: str, pose: Pose, sides: Sequence[float]) -> Iterator[tuple[Pose, Stance, IkPath] | None]:
        moves = _moves(workspace, name, pose, sides)

        def draw(rng: np.random.Generator) -> Primitive | None:
            pushes = (
                _push(workspace, name, pose, moves[rng.integers(len(moves))], rng) for _ in range(_DRAWS) if moves
            )
            return next(filter(None, pushes), None)

        for ik in sample_ik(workspace, draw, stances=150, patience=20):
            aside = ik and ik.primitive.retreat.layout[name]
            yield (aside, ik.start, ik) if ik and isinstance(aside, Pose) else None

    return {"solve-slide": from_gen_fn(slides)}


def ways_aside(workspace: Workspace, name: str, pose: Pose) -> dict[float, Array]:
    """By side, the move that takes an object out of its own shadow, or as far as its region lets it."""
    region = workspace.regions[pose.region]
    across = apply(invert(region.pose) @ pose.matrix, workspace.load(name).vertices)[:, 0]
    width = float(np.ptp(across))
    rooms = {side: min(width + 0.03, region.size[0] / 2 - (side * across).max() - 0.015) for side in EITHER_SIDE}
    return {side: side * room * region.pose[:3, 0] for side, room in rooms.items() if room >= _LEAST_SHARE * width}


def _moves(workspace: Workspace, name: str, pose: Pose, sides: Sequence[float]) -> list[Array]:
    """The free moves to the sides with the most room. A shorter one could leave the object stuck, and in the way."""
    body = rigid(hulls_of(workspace.load(name)), 0.006, load=True)
    obstacles = workspace.obstacles(workspace.staying, {name: None}, (workspace.regions[pose.region].owner,))
    ways, moves = [move for side, move in ways_aside(workspace, name, pose).items() if side in sides], []
    for move in (move for move in ways if math.hypot(*move) >= max(math.hypot(*way) for way in ways) - 0.02):
        path, touched = line(pose.matrix, move), workspace.untouched()
        if free_poses(body, obstacles, path, touched) == len(path) and not touched.any():
            moves.append(move)
        elif touched.any():
            workspace.ledger.tally("reach", literal("slide", name)).note(workspace.blockers(touched))
    return moves


def _push(workspace: Workspace, name: str, pose: Pose, move: Array, rng: np.random.Generator) -> Primitive | None:
    kind, region, empty = workspace.load(name), workspace.regions[pose.region], empty_handed(workspace.model)
    direction, inward = move / np.linalg.norm(move), region.pose[:3, 1]
    # The hand is turned toward the object, with one finger over the other, so that only the fingertips touch.
    # Beside a wall there is room only for a hand that is nearly straight.
    ahead = inward + direction * (rng.uniform(0.25, 0.6) if rng.random() < 0.6 else rng.uniform(0.0, 0.25))
    tool = transform(rpy=(math.pi / 2, rng.uniform(0.0, 0.35), math.atan2(ahead[1], ahead[0])))
    rest, own = present_rest(workspace, name), workspace.kind(name)
    height = min(rng.uniform(0.065, max(0.075, rest.kind.size[2] / 2)), rest.kind.size[2] - 0.005)
    lowest = max(height + apply(tool, workspace.model.hand(0.0).points)[:, 2].min(), CLOSE.hand + 0.001)
    aim = apply(pose.matrix, centre_of_mass(own)) + inward * rng.uniform(-0.005, 0.01)
    aim[2] = rest.footing(pose.matrix)[2, 3] + lowest
    touch = contact_of(workspace.model, own, pose.matrix, tool, aim, direction)
    # Off its centre of mass it would turn, and might hit a neighbour.
    if touch is None or not is_centred(own, pose.matrix, touch.point, direction):
        return None
    shape, contact = hulls_of(kind).at(pose.matrix), touch.tool
    anchor, aside = shift(*-direction * RUN_UP) @ contact, Pose(shift(*move) @ pose.matrix, pose.region)
    poses, closed = line(anchor, direction * RUN_UP + move, -direction * RUN_UP), Hand(0.0)
    pushing = Hand(0.0, shape.at(invert(contact)))
    return Primitive(
        literal("slide", name),
        anchor,
        empty,
        empty,
        Segment(closed, backwards(anchor, 0.2), 5, {name: pose}),
        Segment(closed, backwards(poses[-1], 0.2), 5, {name: aside}),
        Segment(pushing, poses, layout={name: None}, load_ignores=(region.owner,), pace=PACE),
        effect=Effect(puts=Item(name, kind.name, aside.matrix)),
        watched=(Item(name, kind.name, pose.matrix),),
    )
