"""Giving a path its times, within the speed and acceleration limits."""

import math
from itertools import pairwise

import numpy as np

from eafg_core.jit import compiled
from eafg_core.world.transforms import Array

_RAMP_ROWS = 6
_HALVINGS = 30
_SHORTEST = 1e-6
"""The length that a move between two equal rows counts as, so that the times still increase."""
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
    moves = np.diff(np.ascontiguousarray(path, float), axis=0)
    return np.concatenate([[0.0], np.cumsum(_durations(moves, np.array(speeds, float), float(acceleration)))])


@compiled
def _durations(moves: Array, speeds: Array, acceleration: float) -> Array:
    """Seconds for each move. A move's pace is the speed of the joint that goes furthest in it."""
    # A move of no length before the first and after the last stands for rest.
    count = len(moves) + 2
    ways, lengths, pace = np.zeros((count, len(speeds))), np.zeros(count), np.full(count, np.inf)
    for i in range(1, count - 1):
        lengths[i] = max(np.abs(moves[i - 1]).max(), _SHORTEST)
        ways[i] = moves[i - 1] / lengths[i]
        pace[i] = 1 / max((np.abs(ways[i]) / speeds).max(), _SHORTEST)
    # Up to these paces each bend can be taken at a steady one.
    for i in range(count - 1):
        steady = 1 / math.sqrt(max(_peak(ways, lengths, i, 1.0, i + 1, 1.0) / acceleration, _SHORTEST))
        pace[i], pace[i + 1] = min(pace[i], steady), min(pace[i + 1], steady)
    for i in range(2, count - 1):
        pace[i] = _attainable(ways, lengths, i, pace[i], i - 1, pace[i - 1], acceleration)
    for i in range(count - 3, 0, -1):
        pace[i] = _attainable(ways, lengths, i, pace[i], i + 1, pace[i + 1], acceleration)
    # The second pass can undo a little of the first.
    excess = 1.0
    for i in range(count - 1):
        excess = max(excess, _peak(ways, lengths, i, pace[i], i + 1, pace[i + 1]) / acceleration)
    durations: Array = lengths[1:-1] / pace[1:-1] * math.sqrt(excess)
    return durations


@compiled
def _attainable(ways: Array, lengths: Array, i: int, wanted: float, j: int, beside: float, limit: float) -> float:
    """The greatest pace of move `i`, up to `wanted`, that the limit allows next to move `j` at the pace `beside`."""
    if wanted <= beside or _peak(ways, lengths, i, wanted, j, beside) <= limit:
        return wanted
    low, high = beside, wanted
    for _ in range(_HALVINGS):
        middle = (low + high) / 2
        low, high = (middle, high) if _peak(ways, lengths, i, middle, j, beside) <= limit else (low, middle)
    return low


@compiled
def _peak(ways: Array, lengths: Array, i: int, pace: float, j: int, beside: float) -> float:
    """The greatest acceleration of any joint where two moves meet, along the path and across it together."""
    change = 0.0
    for k in range(ways.shape[1]):
        change = max(change, abs(ways[i, k] * pace - ways[j, k] * beside))
    return float(2 * change / (lengths[i] / pace + lengths[j] / beside))
