"""The slide skill: a non-prehensile push of an object along its shelf, with the closed fingers."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from eafg_core.world.literals import Literal, literal
from eafg_core.world.plans import Effect
from eafg_core.world.resting import centre_of_mass
from eafg_core.world.state import Item
from eafg_core.world.transforms import Array, apply, invert, shift, transform
from eafg_tamp.geometry.collision import free_poses
from eafg_tamp.geometry.hulls import Hulls
from eafg_tamp.geometry.model import rigid
from eafg_tamp.manipulation.base_placement import sample_ik
from eafg_tamp.manipulation.carry_pose import empty_handed
from eafg_tamp.manipulation.cartesian import CLOSE, IkPath, Primitive, Segment, backwards, line
from eafg_tamp.manipulation.push_sampling import hiding_test
from eafg_tamp.manipulation.pushing import PACE, RUN_UP, Contact, contact_of, is_centred, reaches_the_centre
from eafg_tamp.manipulation.reorientation import present_rest
from eafg_tamp.manipulation.sampling_log import Blocker
from eafg_tamp.manipulation.values import Hand, Pose, Stance
from eafg_tamp.manipulation.workspace import Workspace, hulls_of
from eafg_tamp.skills.skill import Streams
from eafg_tamp.solver import from_gen_fn

_DRAWS = 40
_WRIST_ROOM, _SHORT_RUN_UP = 0.13, 0.011
"""Metres: what a slanted hand needs beside an object, and how far from it a straight one starts."""
_CLEAR = 0.006
"""Metres that are kept around the object."""
_LEAST_SHARE = 0.5
"""Of its own width, the least that an object is worth sliding."""
_SLID, _MOST_SLIDES = "slid", 2
"""Once an instance has been slid to and fro for a subgoal, it would only hide again what it hid before."""
EITHER_SIDE = (-1.0, 1.0)
"""To the left and to the right, for someone who faces the region."""

_Way: TypeAlias = Callable[[Workspace, str, Pose, Array, np.random.Generator], Primitive | None]


def streams(workspace: Workspace) -> Streams:
    def slides(name: str, pose: Pose, sides: Sequence[float]) -> Iterator[tuple[Pose, Stance, IkPath] | None]:
        moves = _moves(workspace, name, pose, sides) if may_slide(workspace, name) else []

        def draw(way: _Way, rng: np.random.Generator) -> Primitive | None:
            pushes = (way(workspace, name, pose, moves[rng.integers(len(moves))], rng) for _ in range(_DRAWS) if moves)
            return next((push for push in pushes if push and _has_room(workspace, name, push)), None)

        for way in (_push, _flush_push):
            for ik in sample_ik(workspace, partial(draw, way), stances=150, patience=20):
                aside = ik and ik.primitive.retreat.layout[name]
                yield (aside, ik.start, ik) if ik and isinstance(aside, Pose) else None
            if not moves or not _is_cornered(workspace, name, pose, moves[0]):
                return

    return {"solve-slide": from_gen_fn(slides)}


def may_slide(workspace: Workspace, name: str) -> bool:
    return sum(each.predicate == _SLID and each.args[0] == name for each in workspace.request.in_vain) < _MOST_SLIDES


def slides_spent(workspace: Workspace, actions: Iterable[Literal]) -> Iterator[Literal]:
    """Notes of a plan's slides of instances, for the subgoal's later requests. A search has a budget of its own."""
    request = workspace.request
    for action in actions if request.subgoal.predicate != "inspected" else ():
        if action.predicate == "slide" and workspace.kind(action.args[0]).is_measured:
            yield literal(_SLID, action.args[0], f"plan_{request.attempt}")


def ways_aside(workspace: Workspace, name: str, pose: Pose) -> dict[float, Array]:
    """By side, the move that takes an object out of its own shadow, or as far as its region lets it."""
    region = workspace.regions[pose.region]
    across = apply(invert(region.pose) @ pose.matrix, workspace.load(name).vertices)[:, 0]
    width = float(np.ptp(across))
    rooms = {side: min(width + 0.03, region.size[0] / 2 - (side * across).max() - 0.015) for side in EITHER_SIDE}
    return {side: side * room * region.pose[:3, 0] for side, room in rooms.items() if room >= _LEAST_SHARE * width}


def _moves(workspace: Workspace, name: str, pose: Pose, sides: Sequence[float]) -> list[Array]:
    """The free moves to the sides with the most room. A shorter one could leave the object stuck, and in the way."""
    obstacles = workspace.obstacles(workspace.staying, {name: None}, (workspace.regions[pose.region].owner,))
    whole, body = (
        rigid(hulls, _CLEAR, load=True) for hulls in (hulls_of(workspace.load(name)), _sliding(workspace, name, pose))
    )
    ways, hiding = [], hiding_test(workspace, name)
    for move in (move for side, move in ways_aside(workspace, name, pose).items() if side in sides):
        path, touched = line(pose.matrix, move), workspace.untouched()
        if free_poses(body, obstacles, path, touched) == len(path) and free_poses(whole, obstacles, path[-1:], touched):
            if workspace.blockers(touched) == [Blocker(pose.region, unseen=True)] and not hiding(path):
                touched[:] = 0
            ways.append((move, touched))
    longest = [way for way in ways if math.hypot(*way[0]) >= max(math.hypot(*move) for move, _ in ways) - 0.02]
    for _, touched in (way for way in longest if way[1].any()):
        workspace.ledger.tally("reach", literal("slide", name)).note(workspace.blockers(touched))
    return [move for move, touched in longest if not touched.any()]


def _is_cornered(workspace: Workspace, name: str, pose: Pose, move: Array) -> bool:
    """Whether the side that a move is pushed from is too near a shelf's wall for the wrist."""
    region = workspace.regions[pose.region]
    across = (apply(pose.matrix, workspace.kind(name).vertices) - region.pose[:3, 3]) @ move / np.linalg.norm(move)
    return region.role == "shelf" and bool(across.min() + region.size[0] / 2 < _WRIST_ROOM)


def _sliding(workspace: Workspace, name: str, pose: Pose) -> Hulls:
    """An object's solids. If it only just fits under a roof, they lack their top: a level push gets it no nearer."""
    hulls = hulls_of(workspace.load(name))
    obstacles = workspace.obstacles(workspace.staying, {name: None}, (workspace.regions[pose.region].owner,))
    if free_poses(rigid(hulls, _CLEAR, load=True), obstacles, pose.matrix[None], workspace.untouched()):
        return hulls
    heights = hulls.points @ pose.matrix[2, :3]
    excess = np.maximum(heights - (heights.max() - _CLEAR - 0.001), 0.0)
    return Hulls(hulls.points - np.outer(excess, pose.matrix[2, :3]), hulls.counts)


def _has_room(workspace: Workspace, name: str, push: Primitive) -> bool:
    """Whether the hand, where it starts, is clear of the furniture."""
    hand, obstacles = rigid(workspace.model.hand(0.0), CLOSE.hand), workspace.obstacles(workspace.fixed, {name: None})
    return bool(free_poses(hand, obstacles, push.anchor[None], workspace.untouched()))


def _push(workspace: Workspace, name: str, pose: Pose, move: Array, rng: np.random.Generator) -> Primitive | None:
    # The hand is turned toward the object, with one finger over the other, so that only the fingertips touch.
    # Beside a wall there is room only for a hand that is nearly straight.
    slant = rng.uniform(0.25, 0.6) if rng.random() < 0.6 else rng.uniform(0.0, 0.25)
    touch = _touch(workspace, name, pose, move, (slant, rng.uniform(0.0, 0.35), rng.uniform(-0.005, 0.01)), rng)
    # Off its centre of mass it would turn, and might hit a neighbour.
    if touch is None or not is_centred(workspace.kind(name), pose.matrix, touch.point, move / np.linalg.norm(move)):
        return None
    return _primitive(workspace, name, pose, touch, move, RUN_UP)


def _flush_push(workspace: Workspace, name: str, pose: Pose, move: Array, rng: np.random.Generator) -> Primitive | None:
    """With the hand straight and a finger flat along the object's side, which needs the least room by a wall."""
    way = rng.uniform(0.0, 0.02), rng.uniform(0.0, 0.1), rng.uniform(-0.009, -0.004)
    touch, direction = _touch(workspace, name, pose, move, way, rng), move / np.linalg.norm(move)
    if touch is None or not reaches_the_centre(workspace.model, workspace.kind(name), pose.matrix, touch, direction):
        return None
    return _primitive(workspace, name, pose, touch, move, _SHORT_RUN_UP)


def _touch(
    workspace: Workspace, name: str, pose: Pose, move: Array, way: tuple[float, float, float], rng: np.random.Generator
) -> Contact | None:
    """`way` is the hand's slant toward the object, its pitch, and the metres of its tip past the centre of mass."""
    (slant, pitch, depth), direction = way, move / np.linalg.norm(move)
    inward = workspace.regions[pose.region].pose[:3, 1]
    ahead = inward + direction * slant
    tool = transform(rpy=(math.pi / 2, pitch, math.atan2(ahead[1], ahead[0])))
    rest, own = present_rest(workspace, name), workspace.kind(name)
    height = min(rng.uniform(0.065, max(0.075, rest.kind.size[2] / 2)), rest.kind.size[2] - 0.005)
    lowest = max(height + apply(tool, workspace.model.hand(0.0).points)[:, 2].min(), CLOSE.hand + 0.001)
    aim = apply(pose.matrix, centre_of_mass(own)) + inward * depth
    aim[2] = rest.footing(pose.matrix)[2, 3] + lowest
    return contact_of(workspace.model, own, pose.matrix, tool, aim, direction)


def _primitive(workspace: Workspace, name: str, pose: Pose, touch: Contact, move: Array, run_up: float) -> Primitive:
    kind, region, empty = workspace.load(name), workspace.regions[pose.region], empty_handed(workspace.model)
    shape, contact, direction = _sliding(workspace, name, pose).at(pose.matrix), touch.tool, move / np.linalg.norm(move)
    anchor, aside = shift(*-direction * run_up) @ contact, Pose(shift(*move) @ pose.matrix, pose.region)
    poses, closed = line(anchor, direction * run_up + move, -direction * RUN_UP), Hand(0.0)
    pushing = Hand(0.0, shape.at(invert(contact)))
    return Primitive(
        literal("slide", name),
        anchor,
        empty,
        empty,
        Segment(closed, backwards(anchor, 0.2), 5, {name: pose}),
        Segment(closed, backwards(poses[-1], 0.2), 5, {name: aside}),
        Segment(pushing, poses, layout={name: None}, load_ignores=(region.owner, region.name), pace=PACE, level=True),
        effect=Effect(puts=Item(name, kind.name, aside.matrix)),
        watched=(workspace.item_at(name, pose),),
    )
