"""Glances at the unseen floor that a plan drives over, so that the base runs into nothing that lies there."""

from collections.abc import Iterator, Sequence
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from eafg_core.errors import InputError
from eafg_core.perception.floor_coverage import FARTHEST, SWATH, cells_near, densified, unseen_floor
from eafg_core.perception.pose_estimation.kernels import cast_rays
from eafg_core.perception.pose_estimation.signed_distance import furniture_of
from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.plans import Capture
from eafg_core.world.transforms import Array, apply, invert
from eafg_tamp.geometry.kinematics import BASE
from eafg_tamp.manipulation.base_placement import Checker
from eafg_tamp.manipulation.camera_aiming import aimed, glance
from eafg_tamp.manipulation.cartesian import upwards
from eafg_tamp.manipulation.values import Motion, RawStep
from eafg_tamp.manipulation.workspace import Workspace
from eafg_tamp.skills.move import Driving
from eafg_tamp.skills.skill import Performance

_NEAREST = 0.7
"""Metres from the base's middle. Nearer floor is behind the robot's own body."""
_FAR = FARTHEST - 0.1
_IN_FRAME = 0.95
_AIMS = 8


def with_floor_glances(workspace: Workspace, performances: Sequence[Performance]) -> Iterator[Performance]:
    """The same actions, with glances in the drives. Only a robot with a head can look down as it stands."""
    seen = workspace.request.seen_floor
    if seen is None or workspace.model.description.aimed_by != "head":
        yield from performances
        return
    if len(seen) < (count := len(unseen_floor(workspace.map))):
        raise InputError(f"seen_floor needs a flag for each of the floor's {count} cells")
    seen = seen.copy()
    for number, each in enumerate(performances):
        if not isinstance(each, Driving):
            yield each
            continue
        # The base also moves while it pulls a door, and then it cannot stop to look.
        work = takewhile(lambda later: not isinstance(later, Driving), performances[number + 1 :])
        pulls = [rows for later in work for step in later.pieces if (rows := _base_path(step)) is not None]
        steps: list[RawStep] = []
        for step in each.pieces:
            path = _base_path(step)
            steps += [step] if path is None else _watched(workspace, each.check, path, pulls, seen)
        yield Performance(each.action, tuple(steps))


def _base_path(step: RawStep) -> Array | None:
    motion = step.command
    return motion.rows if isinstance(motion, Motion) and np.ptp(motion.rows[:, BASE], axis=0).max() > 1e-6 else None


def _watched(workspace: Workspace, check: Checker, path: Array, pulls: list[Array], seen: Mask) -> list[RawStep]:
    """A drive with its glances: before it where they can be, else at stops on the way. Marks what they show."""
    rows = densified(path)
    route = np.vstack([rows, *pulls])[:, :2]
    numbers, cells = cells_near(workspace.map, route, SWATH)
    arrivals = (np.linalg.norm(cells[:, None, :2] - route, axis=2) <= SWATH + 1e-9).argmax(axis=1)
    steps, begun = list[RawStep](), 0
    for stop in range(len(rows)):
        wanted = ~seen[numbers] & (arrivals > stop)
        if not wanted.any():
            break
        wanted[wanted] = _in_sight(workspace, rows[stop], cells[wanted])
        # On the way, the robot stops only at its last chance to see some cell.
        sees_later = stop + 1 < len(rows) and _in_sight(workspace, rows[stop + 1], cells[wanted]).all()
        if not wanted.any() or (stop and sees_later):
            continue
        if glances := list(_glances(workspace, check, rows[stop], numbers[wanted], seen)):
            steps += [RawStep(Motion(rows[begun : stop + 1])), *glances]
            begun = stop
    seen[numbers] = True
    return [*steps, RawStep(Motion(rows[begun:] if begun else path))]


def _glances(
    workspace: Workspace, check: Checker, q: Array, numbers: NDArray[np.intp], seen: Mask
) -> Iterator[RawStep]:
    """A greedy cover of some cells by frames. Of two that serve as well, the one that shows more floor is taken."""
    around, centres = cells_near(workspace.map, q[None, :2], _FAR)
    visible = _in_sight(workspace, q, centres)
    around, centres = around[visible], centres[visible]
    wanted = np.isin(around, numbers)
    while (left := wanted & ~seen[around]).any():
        near, other = centres[left], centres[~seen[around]]
        targets = [near.mean(axis=0), *near[:: 1 + len(near) // _AIMS], *other[:: 1 + len(other) // (2 * _AIMS)]]
        looks = [aimed(workspace.model, q, target) for target in targets]
        shown = np.array([_in_frame(workspace, look, centres) for look in looks]) & ~seen[around]
        best = max(range(len(looks)), key=lambda n: (shown[n, left].sum(), shown[n].sum()))
        if not shown[best, left].any() or (steps := glance(check, q, looks[best], Capture())) is None:
            return
        yield from steps
        seen[around[shown[best]]] = True


def _in_sight(workspace: Workspace, q: Array, cells: Array) -> Mask:
    """Which cells are in range from a stance, and behind no furniture."""
    eye, distances = workspace.model.camera(q)[:3, 3], np.linalg.norm(cells[:, :2] - q[:2], axis=1)
    clear = cast_rays(furniture_of(workspace.map), np.eye(4), eye, cells + upwards(0.01) - eye) >= 1.0
    return clear & (distances >= _NEAREST) & (distances <= _FAR)


def _in_frame(workspace: Workspace, q: Array, cells: Array) -> Mask:
    camera, own = workspace.model.description.spec.camera, apply(invert(workspace.model.camera(q)), cells)
    return np.all(np.abs(own[:, :2]) * camera.focal < own[:, 2:] * _IN_FRAME * np.array(camera.size) / 2, axis=1)
