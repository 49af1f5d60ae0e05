"""Path tracking: velocity commands that keep a base on a timed path, alone or in step with the arm."""

import math
from itertools import pairwise

import numpy as np

from eafg_core.execution.se2 import compose, inverse
from eafg_core.world.robot_spec import BaseSpec
from eafg_core.world.transforms import Array, Vector

_CRUISE = 0.8
"""The share of the speed limits that a drive is timed for. The rest is for catching up."""
_LEVER = 0.5
"""Metres that a radian counts for."""
_GAIN = 3.0
"""The share of an error that is taken up in a second."""
_VEER, _DAMPING = 25.0, 8.0
"""How a differential base steers back onto its path: radians a metre driven, for a metre or a radian of error."""
_STRAY = 0.05
_ARRIVED = 0.001
_SLACK = 0.003
"""Radians by which an arm may be off its path before that says anything about its progress."""
_WINDOW = np.linspace(-1.0, 1.0, 401)
"""Seconds around the time at which the arm is expected."""


def timed(path: Array, base: BaseSpec, acceleration: float) -> tuple[Array, Array]:
    """Rows and times for a path of straight lines, which comes to rest at each corner."""
    rows, times = [path[:1]], [np.zeros(1)]
    for a, b in pairwise(_corners(path)):
        distance, turn = math.dist(a[:2], b[:2]), abs(b[2] - a[2])
        top = _CRUISE / max(distance / base.speed, turn / base.turn_rate)
        gain = acceleration / max(distance, _LEVER * turn)
        ramp = min(top / gain, math.sqrt(1 / gain))
        rising = np.linspace(0.0, ramp, 17)
        shares = gain * rising**2 / 2
        rows.append(a + np.concatenate([shares[1:], 1 - shares[::-1]])[:, None] * (b - a))
        times.append(times[-1][-1] + np.concatenate([rising[1:], ramp + 1 / (gain * ramp) - rising[::-1]]))
    return np.vstack(rows), np.maximum.accumulate(np.concatenate(times))


def _corners(path: Array) -> list[Array]:
    corners, way = [path[0]], np.zeros(3)
    for row in path[1:]:
        if (length := np.linalg.norm(row - corners[-1])) > 1e-9:
            before, way = way, (row - corners[-1]) / length
            corners = [*corners[:-1], row] if before @ way > 1 - 1e-9 else [*corners, row]
    return corners


def at(times: Array, rows: Array, seconds: float | Array) -> Array:
    """The row of a timed path at a time, or a row for each of several."""
    return np.array([np.interp(seconds, times, column) for column in rows.T]).T


def progress(times: Array, positions: Array, measured: Array, expected: float) -> float:
    """The time on a path at which its joints stand as measured: of several such times, the nearest to `expected`."""
    distances = np.linalg.norm(at(times, positions, expected + _WINDOW) - measured, axis=1)
    fitting = _WINDOW[distances <= distances.min() + _SLACK]
    return expected + float(fitting[np.argmin(np.abs(fitting))])


class PathTracker:
    """The path's own velocity, corrected by the measured pose. It keeps to the share `speed` of the base's limits."""

    def __init__(self, base: BaseSpec, speed: float, rows: Array, times: Array) -> None:
        self._rows, self._times, self._sideways = rows, times, base.type == "holonomic"
        self._speed, self._turn_rate = speed * base.speed, speed * base.turn_rate
        self.duration = float(times[-1])

    def velocity(self, pose: Vector, seconds: float, period: float, pace: float = 1.0) -> Array:
        """Forward, leftward and turning, to hold for `period`, while the path's time runs at `pace`."""
        now, then = at(self._times, self._rows, np.array([seconds, seconds + pace * period]))
        error = compose(inverse(pose), now)
        own = (then - now) / period
        # Over a period the base heads, on average, where it does half way through.
        own = compose((0.0, 0.0, -pose[2] - own[2] * period / 2), own)
        own[2] = (then[2] - now[2]) / period
        velocity = own + _GAIN * error
        if not self._sideways:
            velocity[1:] = 0.0, velocity[2] + _VEER * own[0] * error[1] + _DAMPING * abs(own[0]) * error[2]
        return velocity / max(1.0, math.hypot(*velocity[:2]) / self._speed, abs(velocity[2]) / self._turn_rate)

    def has_strayed(self, pose: Vector, seconds: float) -> bool:
        """Whether the base is too far from where it should be for the path to be safe."""
        x, y, heading = compose(inverse(pose), at(self._times, self._rows, seconds))
        return not (math.hypot(x, y) <= _STRAY and _LEVER * abs(heading) <= _STRAY)

    def has_arrived(self, pose: Vector) -> bool:
        """Whether no error is left that this base could take up."""
        x, y, heading = compose(inverse(pose), self._rows[-1])
        return bool(math.hypot(x, y if self._sideways else 0.0) <= _ARRIVED and abs(heading) <= _ARRIVED)
