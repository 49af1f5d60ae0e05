"""Giving a path its times, within the speed and acceleration limits."""

from itertools import pairwise

import numpy as np

from eafg_core.world.transforms import Array

_RAMP_ROWS = 6


def timed_corners(path: Array, speeds: Array, acceleration: float) -> tuple[Array, Array]:
    """Rows and times for a path of straight lines, which comes to rest at each corner."""
    rows, times = [path[:1]], [np.zeros(1)]
    for a, b in pairwise(path):
        line = a + np.linspace(0.0, 1.0, 2 * _RAMP_ROWS + 1)[:, None] * (b - a)
        rows.append(line[1:])
        times.append(times[-1][-1] + timed_curve(line, speeds, acceleration)[1:])
    return np.vstack(rows), np.concatenate(times)


def timed_curve(path: Array, speeds: Array, acceleration: float) -> Array:
    """Times for the rows of a smooth path, from rest to rest."""
    moves = np.abs(np.diff(path, axis=0))
    lengths = np.maximum(moves.max(axis=1), 1e-9)
    fastest = lengths / np.maximum((moves / speeds).max(axis=1), 1e-9)
    # At a row the pace is bounded by the speed limits on both sides, and by how sharply the path bends there.
    bends = np.abs(np.diff(np.diff(path, axis=0) / lengths[:, None], axis=0)).max(axis=1, initial=1e-9)
    turning = np.sqrt(acceleration * np.minimum(lengths[1:], lengths[:-1]) / bends)
    pace = np.concatenate([[0.0], np.minimum(np.minimum(fastest[1:], fastest[:-1]), turning), [0.0]])
    for i, length in enumerate(lengths):
        pace[i + 1] = min(pace[i + 1], np.sqrt(pace[i] ** 2 + 2 * acceleration * length))
    for i in reversed(range(len(lengths))):
        pace[i] = min(pace[i], np.sqrt(pace[i + 1] ** 2 + 2 * acceleration * lengths[i]))
    mean = (pace[1:] + pace[:-1]) / 2
    mean = np.where(mean > 0, mean, np.minimum(fastest, np.sqrt(acceleration * lengths) / 2))
    return np.concatenate([[0.0], np.cumsum(lengths / mean)])
