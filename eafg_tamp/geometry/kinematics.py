"""Inverse kinematics of the arm, by damped least squares.

A configuration is a vector: the base's x, y and heading, the torso, the arm's joints, the head's pan and tilt,
and the opening of the fingers.
"""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from eafg_core.jit import compiled, inner
from eafg_core.world.kinematics import Chain, blank_poses, forward
from eafg_core.world.transforms import Array, Transform

Indices: TypeAlias = NDArray[np.int64]
Scratch: TypeAlias = tuple[Array, Array, Array, Array]
"""The frames' poses, the Jacobian, the error and the linear system."""

BASE, TORSO, ARM, HEAD, FINGERS = slice(0, 3), 3, slice(4, -3), slice(-3, -1), -1


@compiled
def tool_path(chain: Chain, rows: Array) -> Array:
    """Where the tool is in each configuration."""
    poses, path = blank_poses(chain), np.zeros((len(rows), 3))
    for i in range(len(rows)):
        forward(chain, rows[i], poses, chain.tool + 1)
        for k in range(3):
            path[i, k] = poses[chain.tool, k, 3]
    return path


@inner
def _jacobian(chain: Chain, poses: Array, jacobian: Array) -> None:
    tool, count = chain.tool, jacobian.shape[1]
    for j in range(count):
        i = tool - count + j
        for k in range(3):
            m, n = (k + 1) % 3, (k + 2) % 3
            turning = poses[i, m, 2] * (poses[tool, n, 3] - poses[i, n, 3])
            turning -= poses[i, n, 2] * (poses[tool, m, 3] - poses[i, m, 3])
            slides = chain.drive[i, 3] > 0.0
            jacobian[k, j] = poses[i, k, 2] if slides else turning
            jacobian[3 + k, j] = 0.0 if slides else poses[i, k, 2]


@inner
def _descend(limits: Array, q: Array, jacobian: Array, error: Array, damping: float, work: Array) -> None:
    """One step of damped least squares on the arm. A joint that presses on its limit is left out."""
    count = jacobian.shape[1]
    for _ in range(2):
        for a in range(6):
            for b in range(a + 1):
                total = damping if a == b else 0.0
                for j in range(count):
                    total += jacobian[a, j] * jacobian[b, j]
                work[a, b] = work[b, a] = total
            work[a, 6] = error[a]
        for a in range(6):
            for b in range(6):
                if b != a:
                    factor = work[b, a] / work[a, a]
                    for k in range(a, 7):
                        work[b, k] -= factor * work[a, k]
        pressed = False
        for j in range(count):
            step = 0.0
            for a in range(6):
                step += jacobian[a, j] * work[a, 6] / work[a, a]
            work[6, j] = step
            if (step < 0.0 and q[4 + j] <= limits[0, 4 + j]) or (step > 0.0 and q[4 + j] >= limits[1, 4 + j]):
                pressed = True
                for a in range(6):
                    jacobian[a, j] = 0.0
        if not pressed:
            break
    longest = 0.5
    for j in range(count):
        longest = max(longest, abs(work[6, j]))
    for j in range(count):
        q[4 + j] = min(limits[1, 4 + j], max(limits[0, 4 + j], q[4 + j] + work[6, j] * 0.5 / longest))


@compiled
def solve(chain: Chain, q: Array, target: Transform, iterations: int) -> bool:
    """Move the arm's joints in `q` until the tool is at `target`, to 0.2 mm and 1 mrad."""
    return _solve(chain, q, target, iterations, _scratch(chain, q))


@compiled
def _scratch(chain: Chain, q: Array) -> Scratch:
    return blank_poses(chain), np.zeros((6, len(q) - 7)), np.zeros(6), np.zeros((7, len(q)))


@inner
def _solve(chain: Chain, q: Array, target: Transform, iterations: int, scratch: Scratch) -> bool:
    poses, jacobian, error, work = scratch
    tool, earlier = chain.tool, 1e9
    for iteration in range(iterations):
        forward(chain, q, poses, tool + 1)
        trace = 0.0
        for k in range(3):
            m, n = (k + 1) % 3, (k + 2) % 3
            error[k], error[3 + k] = target[k, 3] - poses[tool, k, 3], 0.0
            for axis in range(3):
                error[3 + k] += 0.5 * (poses[tool, m, axis] * target[n, axis] - poses[tool, n, axis] * target[m, axis])
                trace += poses[tool, k, axis] * target[k, axis]
        sine = math.sqrt(error[3] ** 2 + error[4] ** 2 + error[5] ** 2)
        angle, distance = math.atan2(sine, (trace - 1.0) / 2), math.sqrt(error[0] ** 2 + error[1] ** 2 + error[2] ** 2)
        if distance < 2e-4 and angle < 1e-3:
            return True
        if iteration % 6 == 5:
            if distance + 0.3 * angle > 0.9 * earlier:
                return False
            earlier = distance + 0.3 * angle
        for k in range(3):
            error[3 + k] *= angle / max(sine, 1e-9)
        _jacobian(chain, poses, jacobian)
        _descend(chain.limits, q, jacobian, error, 1e-5 + 0.02 * min(distance + 0.3 * angle, 0.5), work)
    return False


@compiled
def track(chain: Chain, start: Array, targets: Array, bases: Array) -> Array:
    """Configurations that take the tool through `targets` and the base through `bases`, as far as that goes."""
    path, q = np.zeros((len(targets), len(start))), start.copy()
    before, scratch = start.copy(), _scratch(chain, q)
    for i in range(len(targets)):
        q[0], q[1], q[2] = bases[i, 0], bases[i, 1], bases[i, 2]
        if not _solve(chain, q, targets[i], 18, scratch):
            return path[:i]
        for j in range(len(q)):
            if abs(q[j] - before[j]) > 0.25:
                return path[:i]
            path[i, j] = before[j] = q[j]
    return path


@inner
def rise(poses: Array, tool: int, up: Array, row: int) -> float:
    """One world coordinate of a direction that is given in the tool's frame."""
    return poses[tool, row, 0] * up[0] + poses[tool, row, 1] * up[1] + poses[tool, row, 2] * up[2]


@compiled
def level(chain: Chain, q: Array, up: Array) -> None:
    """Move the arm's joints in `q` so that `up`, in the tool's frame, comes near the vertical."""
    (poses, jacobian, error, work), tool = _scratch(chain, q), chain.tool
    for _ in range(6):
        forward(chain, q, poses, tool + 1)
        if rise(poses, tool, up, 2) > 0.998:
            return
        error[3], error[4] = rise(poses, tool, up, 1), -rise(poses, tool, up, 0)
        _jacobian(chain, poses, jacobian)
        for j in range(jacobian.shape[1]):
            jacobian[0, j] = jacobian[1, j] = jacobian[2, j] = jacobian[5, j] = 0.0
        _descend(chain.limits, q, jacobian, error, 1e-2, work)
