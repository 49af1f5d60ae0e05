"""Resamples a trajectory to one set point per physics step, within the base's acceleration limit."""

import math

import numpy as np

from eafg_core.execution.path_tracking import at
from eafg_core.world.transforms import Array

_ACCELERATION = 0.8
_JOLT = 0.06
"""The most that the base's velocity changes at a corner, in metres a second."""
_LEVER = 0.7
"""Metres from the base's axis to its load: it turns radians into metres."""
_PIECE = 0.02
_SMOOTHING = 0.06
"""Seconds over which a controller rounds the steps in speed between waypoints."""
_BRAKING = 0.4
"""Seconds from a stop to rest."""


def set_points(waypoints: Array, seconds: Array, step: float, *, streamed: bool = False) -> Array:
    """Set points `step` seconds apart along the waypoints. `seconds` is the least duration of each segment.

    The rows start from rest and end at rest, unless the trajectory is `streamed`.
    """
    moving = seconds > 0
    waypoints, seconds = np.vstack([waypoints[:1], waypoints[1:][moving]]), seconds[moving]
    if not len(seconds):
        return waypoints
    planned = np.concatenate([[0.0], np.cumsum(seconds)])
    if streamed:
        return at(planned, waypoints, np.linspace(0, planned[-1], math.ceil(planned[-1] / step) + 1))
    marks, actual = _slowed(waypoints[:, :3] * (1, 1, _LEVER), planned)
    window = round(_SMOOTHING / step)
    ticks = np.arange(-window, math.ceil(actual[-1] / step) + window + 1) * step
    sums = np.cumsum(at(planned, waypoints, np.interp(ticks, actual, marks)), axis=0)
    return (sums[window:] - sums[:-window]) / window


def braking(rows: Array, step: float) -> Array:
    """Set points that decelerate to rest along the path of `rows`."""
    rates = np.linspace(1.0, 0.0, round(_BRAKING / step))
    return at(np.arange(len(rows), dtype=np.float64), rows, np.concatenate([[0.0], np.cumsum(rates)]))


def _slowed(base: Array, planned: Array) -> tuple[Array, Array]:
    """Time scaling: planned times, and when each is reached if the base brakes for corners on the same path."""
    seconds = np.diff(planned)
    velocities = np.diff(base, axis=0) / seconds[:, None]
    jolts = np.linalg.norm(np.diff(velocities, axis=0, prepend=0.0, append=0.0), axis=1)
    counts = np.ceil(seconds / _PIECE).astype(np.int64)
    pieces = np.repeat(seconds / counts, counts)
    gains = 2 * _ACCELERATION * pieces / np.maximum(np.repeat(np.linalg.norm(velocities, axis=1), counts), 1e-3)
    # Squares of the rate at which the plan's clock runs. From one moment to the next they change by at most a gain.
    limits = np.ones(len(pieces) + 1)
    limits[np.concatenate([[0], np.cumsum(counts)])] = (_JOLT / np.maximum(jolts, _JOLT)) ** 2
    reach = np.concatenate([[0.0], np.cumsum(np.minimum(gains, 1.0))])
    rising = np.minimum.accumulate(limits - reach) + reach
    falling = np.minimum.accumulate((limits + reach)[::-1])[::-1] - reach
    rates = np.sqrt(np.minimum(rising, falling))
    taken = 2 * pieces / (rates[1:] + rates[:-1])
    return np.concatenate([[0.0], np.cumsum(pieces)]), np.concatenate([[0.0], np.cumsum(taken)])
