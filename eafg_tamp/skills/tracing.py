"""Moving a held object along a path: all the geometry that an action with a tool needs."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from eafg_core.world.literals import Literal
from eafg_core.world.plans import Effect
from eafg_core.world.state import Item
from eafg_core.world.transforms import Array, Transform, invert
from eafg_tamp.manipulation.base_placement import reaches
from eafg_tamp.manipulation.carry_pose import carrying
from eafg_tamp.manipulation.cartesian import STEP, Leg, Reach, Stroke, line, upwards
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
) -> Iterator[tuple[Stance, Reach] | None]:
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
    carry, held = carrying(workspace.model, workspace.kind(achieves.args[0]), grasp), invert(grasp.matrix)
    if carry is None:
        return
    layout, ignored = dict(near or {}), tuple(touching)
    watched = tuple(Item(name, workspace.kind(name).name, pose.matrix) for name, pose in layout.items())

    def stroke(rng: np.random.Generator) -> Stroke:
        tools = _finely(draw(rng)) @ held
        down, up = (
            Leg(carry.hand, line(end, upwards(_RISE)), _LEAST_RISE, layout, load_ignores=ignored)
            for end in (tools[0], tools[-1])
        )
        work = Leg(carry.hand, tools[1:], layout=layout, load_ignores=ignored, pace=speed)
        effect = Effect(marks=(achieves,))
        return Stroke(achieves, tools[0], carry, carry, down, up, work, effect=effect, watched=watched)

    for reach in reaches(workspace, stroke, stances=150, patience=12):
        yield (reach.start, reach) if reach else None


def _finely(waypoints: Sequence[Transform]) -> Array:
    """The poses, with as many between them as tracking and the collision checks need."""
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
