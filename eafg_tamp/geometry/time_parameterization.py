"""Giving a path its times, within the speed and acceleration limits."""

import math
from itertools import pairwise

import numpy as np

from eafg_core.jit import compiled
from eafg_core.world.transforms import Array

_RAMP_ROWS = 6
_SHARES = np.linspace(0.0, 1.0, 2 * _RAMP_ROWS + 1)[:, None]


def timed_corners(path: Array, speeds: Array, acceleration: float) -> tuple[Array, Array]:
    """Rows and times for a path of straight lines, which comes to rest at each corner."""
    rows, times = [path[:1]], [np.zeros(1)]
    for a, b in pairwise(path):
        line = a + _SHARES * (b - a)
        rows.append(line[1:])
        times.append(times[-1][-1] + timed_curve(line, speeds, acceleration)[1:])
    return np.vstack(rows), np.concatenate(times)


def timed_curve(path: Array, speeds: Array, acceleration: float) -> Array:
    """Times for the rows of a smooth path, from rest to rest."""
    return _times(np.diff(np.ascontiguousarray(path, float), axis=0), np.array(speeds, float), float(acceleration))


@compiled
def _times(moves: Array, speeds: Array, acceleration: float) -> Array:
    count = len(moves)
    lengths, fastest, pace, times = np.zeros(count), np.zeros(count), np.zeros(count + 1), np.zeros(count + 1)
    for i in range(count):
        length, seconds, bend = 1e-9, 1e-9, 1e-9
        for k in range(len(speeds)):
            length, seconds = max(length, abs(moves[i, k])), max(seconds, abs(moves[i, k]) / speeds[k])
        lengths[i], fastest[i] = length, length / seconds
        if i:
            # At a row the pace is bounded by the speed limits on both sides, and by how sharply the path bends there.
            for k in range(len(speeds)):
                bend = max(bend, abs(moves[i, k] / length - moves[i - 1, k] / lengths[i - 1]))
            turning = math.sqrt(acceleration * min(length, lengths[i - 1]) / bend)
            gained = math.sqrt(pace[i - 1] ** 2 + 2 * acceleration * lengths[i - 1])
            pace[i] = min(fastest[i], fastest[i - 1], turning, gained)
    for i in range(count - 1, -1, -1):
        pace[i] = min(pace[i], math.sqrt(pace[i + 1] ** 2 + 2 * acceleration * lengths[i]))
    for i in range(count):
        mean = (pace[i] + pace[i + 1]) / 2
        if mean <= 0.0:
            mean = min(fastest[i], math.sqrt(acceleration * lengths[i]) / 2)
        times[i + 1] = times[i] + lengths[i] / mean
    return times
