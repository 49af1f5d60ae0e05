"""Samplers of single pushes of an object: to the edge, along its support, or round. Lengths are in metres."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.random import Generator

from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.world.resting import UP, centre_of_mass
from eafg_core.world.transforms import Array, Transform, apply, invert, rotation, shift, transform, yaw_of
from eafg_tamp.manipulation.cartesian import CLOSE, line
from eafg_tamp.manipulation.grasp_choice import easiest_pitch
from eafg_tamp.manipulation.pushing import Contact, contact_of, is_centred, is_robust, turning
from eafg_tamp.manipulation.unseen import off_limits
from eafg_tamp.manipulation.workspace import Workspace

STRAY = 0.008
"""Metres that are kept around a pushed object, whose motion is only roughly known."""
PART_TURNS = (math.radians(45), math.radians(25))
"""A long turn is made in such parts."""
_INSIDE = 0.03
"""Metres between the centre of mass and the edges of its region."""


@dataclass(frozen=True, eq=False)
class Push:
    tool: Transform
    """Where the fingers first touch."""
    motions: Array
    """In the world, of the object and the hand together, step by step."""

    @property
    def angle(self) -> float:
        """By which it turns the object, in radians."""
        return abs(yaw_of(self.motions[-1]))


def footprint(workspace: Workspace, name: str) -> tuple[Array, Array]:
    """The level direction in which an object is longest, and its length and its width."""
    corners = apply(workspace.poses[name].matrix, workspace.kind(name).vertices)[:, :2]
    axes = np.linalg.svd(corners - corners.mean(axis=0), full_matrices=False)[2]
    return np.append(axes[0], 0.0), np.sort(np.ptp(corners @ axes.T, axis=0))[::-1]


def hiding_test(workspace: Workspace, name: str) -> Callable[[Array], bool]:
    """Tests whether an object at some poses nears a cell in which something could be.

    No view shows the last few cells behind an object, but nothing fits there.
    """
    coverage, region = workspace.request.coverage, workspace.regions[workspace.poses[name].region]
    if (grid := coverage.grids.get(region.name)) is None:
        return lambda _: False
    unseen, shape = off_limits(grid), shape_of(workspace.kind(name).solids)
    roomy = cache(lambda: unseen & coverage.hiding(workspace.map, workspace.world, region.name, ()))

    def nears(cells: Array, poses: Array) -> bool:
        return len(cells) > 0 and any(np.isfinite(shape.gaps(cells, STRAY, pose)).any() for pose in poses)

    # Where things could hide is dear to work out, and most pushes come near no unseen cell at all.
    centres = grid.centres(region)
    return lambda poses: nears(centres[unseen], poses) and nears(centres[roomy()], poses)


def to_the_edge(workspace: Workspace, name: str, distance: float, rng: Generator) -> Push | None:
    """It brings an object this far toward the front: aslant, where there is no room for the hand right behind it."""
    askew = rng.uniform(-1.2, 1.2) * math.sqrt(rng.random())
    direction = -apply(rotation(UP, askew), _inward(workspace, name))
    push = straight(workspace, name, direction * distance / math.cos(askew), rng)
    if push is None:
        return None
    region, pose = workspace.regions[workspace.poses[name].region], workspace.poses[name].matrix
    across = apply(invert(region.pose) @ push.motions[-1] @ pose, workspace.kind(name).vertices)[:, 0]
    return push if np.abs(across).max() <= region.size[0] / 2 - STRAY else None


def straight(workspace: Workspace, name: str, move: Array, rng: Generator) -> Push | None:
    """Through the centre of mass, so that the object does not turn."""
    kind, pose, direction = workspace.kind(name), workspace.poses[name].matrix, move / np.linalg.norm(move)
    contact = _contact(workspace, name, apply(pose, centre_of_mass(kind)), direction, rng)
    if contact is None or not is_centred(kind, pose, contact.point, direction):
        return None
    return Push(contact.tool, line(np.eye(4), move))


def shove(workspace: Workspace, name: str, rng: Generator, widest: float) -> Array | None:
    """A move within its region, at most `widest` radians from straight forward."""
    # In a row, an object has room only along it.
    angle = (
        rng.choice((-1.0, 1.0)) * rng.normal(math.pi / 2, 0.04) if rng.random() < 0.4 else rng.uniform(-widest, widest)
    )
    move = -apply(rotation(UP, angle), _inward(workspace, name)) * rng.uniform(0.04, 0.3)
    return move if _stays(workspace, name, shift(*move)[None]) else None


def twist(workspace: Workspace, name: str, rng: Generator) -> Push | None:
    """Against a long side, near one end."""
    kind, pose = workspace.kind(name), workspace.poses[name].matrix
    corners = apply(pose, kind.vertices)
    along, middle = footprint(workspace, name)[0] * rng.choice((-1.0, 1.0)), apply(pose, centre_of_mass(kind))
    aim = middle + along * ((corners - middle) @ along).max() * rng.uniform(0.4, 0.85)
    direction = apply(rotation(UP, rng.choice((-1.0, 1.0)) * math.pi / 2 + rng.uniform(-0.3, 0.3)), along)
    angle = rng.uniform(0.5, 1.5)
    contact = _contact(
        workspace, name, aim, direction, rng, math.copysign(min(angle, PART_TURNS[0]), np.cross(along, direction)[2])
    )
    if contact is None or (motions := turning(kind, pose, contact, angle)) is None:
        return None
    push = Push(contact.tool, motions)
    return push if _stays(workspace, name, motions) and is_robust(workspace.model, kind, pose, contact) else None


def _contact(
    workspace: Workspace, name: str, aim: Array, direction: Array, rng: Generator, swing: float = 0.0
) -> Contact | None:
    """With the hand turned at random. The more level it is, the more it points inward halfway through its `swing`."""
    kind, pose, (x, y, _) = workspace.kind(name), workspace.poses[name].matrix, _inward(workspace, name)
    heights = kind.vertices @ pose[2, :3] + pose[2, 3]
    steepest = min(math.pi / 2, 0.45 + 2 * float(easiest_pitch(workspace, name, workspace.poses[name], heights).max()))
    pitch = rng.uniform(0.05, steepest)
    heading = math.atan2(y, x) - swing / 2 + rng.uniform(-1.0, 1.0) * (math.pi if pitch > 1.1 else 0.15 + pitch)
    turn = transform(rpy=(rng.integers(2) * math.pi / 2, pitch, heading))
    # Low down, so that the object does not topple.
    lowest = heights.min() + CLOSE.hand + 0.001 + rng.uniform(0.0, min(0.3 * np.ptp(heights), 0.03))
    return contact_of(workspace.model, kind, pose, turn, np.append(aim[:2], lowest), direction)


def _stays(workspace: Workspace, name: str, motions: Array) -> bool:
    """Whether the object ends whole in its region, where it neither tips nor meets a door, and passes no wall."""
    kind, pose = workspace.kind(name), workspace.poses[name]
    region = workspace.regions[pose.region]
    path, half = invert(region.pose) @ motions @ pose.matrix, np.array(region.size[:2]) / 2
    spans = [
        np.abs(apply(each, kind.vertices)[:, :2]).max(axis=0) for each in (invert(region.pose) @ pose.matrix, *path)
    ]
    # It may start against a wall, and then gets no nearer to it.
    inside = (spans <= np.maximum(half - STRAY, spans[0] + 1e-6)).all()
    return bool(inside and (np.abs(apply(path[-1], centre_of_mass(kind))[:2]) <= half - _INSIDE).all())


def _inward(workspace: Workspace, name: str) -> Array:
    return workspace.regions[workspace.poses[name].region].pose[:3, 1]
