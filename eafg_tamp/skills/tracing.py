"""Moves a held object along a Cartesian path: the base placement and IK for a user's action with a tool."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from eafg_core.world.literals import Literal
from eafg_core.world.plans import Effect
from eafg_core.world.transforms import Array, Transform, invert
from eafg_tamp.manipulation.base_placement import sample_ik
from eafg_tamp.manipulation.carry_pose import carrying
from eafg_tamp.manipulation.cartesian import STEP, IkPath, Primitive, Segment, line, upwards
from eafg_tamp.manipulation.values import Grasp, Pose, Stance
from eafg_tamp.manipulation.workspace import Workspace

_TURN = math.radians(4)
"""Between two poses of the path."""
_RISE = 0.1
_LEAST_RISE = 3
"""In steps."""


def trace(
    workspace: Workspace,
    achieves: Literal,
    grasp: Grasp,
    draw: Callable[[np.random.Generator], Sequence[Transform]],
    *,
    touching: Collection[str] = (),
    near: Mapping[str, Pose] | None = None,
    speed: float = 0.15,
) -> Iterator[tuple[Stance, IkPath] | None]:
    """A stream of ways to lower a held object onto a path, move it along that, and lift it off.

    Args:
        achieves: What the robot believes afterwards. Its first argument is the held object, and its last is what an
            obstacle would be in the way of.
        grasp: How the object is held.
        draw: Gives two or more poses of the object in the world, which are joined by straight lines. It is called
            again whenever the robot finds no way to follow them.
        touching: The fixtures and objects that the held object need not keep clear of.
        near: The other objects that the action works on, with their poses in the plan. The robot looks at them again
            before it starts.
        speed: Of the hand along the path, in metres a second.
    """
    carry, held = carrying(workspace.model, workspace.load(achieves.args[0]), grasp), invert(grasp.matrix)
    if carry is None:
        return
    layout, ignored = dict(near or {}), tuple(touching)
    watched = tuple(workspace.item_at(name, pose) for name, pose in layout.items())

    def primitive(rng: np.random.Generator) -> Primitive:
        tools = _interpolated(draw(rng)) @ held
        down, up = (
            Segment(carry.hand, line(end, upwards(_RISE)), _LEAST_RISE, layout, load_ignores=ignored)
            for end in (tools[0], tools[-1])
        )
        work = Segment(carry.hand, tools[1:], layout=layout, load_ignores=ignored, pace=speed)
        effect = Effect(marks=(achieves,))
        return Primitive(achieves, tools[0], carry, carry, down, up, work, effect=effect, watched=watched)

    for ik in sample_ik(workspace, primitive, stances=150, patience=12):
        yield (ik.start, ik) if ik else None


def _interpolated(waypoints: Sequence[Transform]) -> Array:
    """The waypoints interpolated as densely as Cartesian tracking and the collision checks need."""
    corners = np.asarray(waypoints, dtype=np.float64)
    if corners.shape[1:] != (4, 4) or not np.isfinite(corners).all() or np.allclose(corners, corners[0]):
        raise ValueError("a path is two or more different poses, each a finite 4 x 4 matrix")
    poses = [corners[:1]]
    for a, b in pairwise(corners):
        move, turn = b[:3, 3] - a[:3, 3], Rotation.from_matrix(b[:3, :3] @ a[:3, :3].T).as_rotvec()
        if count := math.ceil(max(np.linalg.norm(move) / STEP, np.linalg.norm(turn) / _TURN) - 1e-6):
            shares, part = np.arange(1, count + 1)[:, None] / count, np.tile(a, (count, 1, 1))
            part[:, :3, :3] = Rotation.from_rotvec(shares * turn).as_matrix() @ a[:3, :3]
            part[:, :3, 3] += shares * move
            poses.append(part)
    return np.concatenate(poses)
