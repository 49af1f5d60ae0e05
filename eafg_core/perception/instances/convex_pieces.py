"""A few convex pieces, of few corners, round a point cloud. Lengths are in metres."""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from eafg_core.world.transforms import Array

_DIRECTIONS = np.array([each for each in product((-1.0, 0.0, 1.0), repeat=3) if any(each)])
_CUTS = np.array([(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.5**0.5, 0.5**0.5, 0), (0.5**0.5, -(0.5**0.5), 0)])
_UPRIGHT_CUTS = _CUTS[_CUTS[:, 2] == 0]
_STRETCH = np.array([1.0, 1.0, 4.0])
_CLOSE = 0.0015
"""How far a point may stick out of a piece that has corners to spare."""
_MOST_CORNERS = 40
_OVERLAP = 0.002
_DENT = 0.003
"""Empty space may lie this deep in a piece at no cost."""
_SAMPLE = 60
_WORTH = 0.2
"""The share of a piece's cost that a cut must save."""
_SPECK = 0.0003 * np.array([(1.0, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)])


class Piece(NamedTuple):
    seen: Array
    closure: Array
    """Points of the unseen side."""
    empty: Array
    """Points that should lie outside it."""
    cost: float


def corners_of(points: Array, most: int = _MOST_CORNERS) -> Array:
    """Some of the points, whose hull is nearly that of all. A flat cloud is given a little thickness."""
    outer = _hull(points)
    corners = outer.points[outer.vertices]
    kept = np.unique((corners @ _DIRECTIONS[np.abs(_DIRECTIONS).sum(axis=1) != 2].T).argmax(axis=0))
    while True:
        inner = _hull(corners[kept])
        beyond = corners @ inner.equations[:, :3].T + inner.equations[:, 3]
        worst = np.argsort(-beyond.max(axis=0))[:6]
        worst = worst[beyond[:, worst].max(axis=0) > _CLOSE]
        if not len(worst) or len(kept) >= most:
            return np.asarray(inner.points[inner.vertices])
        kept = np.union1d(kept, beyond[:, worst].argmax(axis=0))


def _depths(cloud: Array, points: Array) -> Array:
    """About how deep each point lies in the hull of a cloud: negative outside."""
    extremes = cloud[(_DIRECTIONS @ cloud.T).argmax(axis=1)]
    planes = _hull(np.vstack([extremes, cloud[:: 1 + len(cloud) // _SAMPLE]])).equations
    return -(points @ planes[:, :3].T + planes[:, 3]).max(axis=1)


def pieces_of(
    seen: Array, closure: Array, empty: Array, most: int, bearable: float, cuts: Array = _CUTS
) -> list[Piece]:
    """Approximate convex decomposition: cut by planes, until the pieces hold little of the `empty` points.

    A piece's cost is the sum of their depths in it. One that costs no more than `bearable` is left whole.
    """
    todo, done = [_piece(seen, closure, empty)], list[Piece]()
    while todo and len(todo) + len(done) < most:
        piece = todo.pop(int(np.argmax([each.cost for each in todo])))
        halves = _best_cut(piece, cuts) if piece.cost > bearable else []
        if halves and sum(half.cost for half in halves) < (1 - _WORTH) * piece.cost:
            todo += halves
        else:
            done.append(piece)
    return done + todo


def low_pieces_of(seen: Array, closure: Array, empty: Array, most: int, bearable: float) -> list[Piece]:
    """As `pieces_of`, by the outline from above. Level slices would each bridge a neck, where no dent is deep."""
    pieces = pieces_of(seen * _STRETCH, closure * _STRETCH, empty * _STRETCH, most, bearable, _UPRIGHT_CUTS)
    return [Piece(p.seen / _STRETCH, p.closure / _STRETCH, p.empty / _STRETCH, p.cost) for p in pieces]


def _piece(seen: Array, closure: Array, empty: Array) -> Piece:
    points = np.vstack([seen, closure])
    if len(empty):
        empty = empty[((points.min(axis=0) < empty) & (empty < points.max(axis=0))).all(axis=1)]
    if not len(empty):
        return Piece(seen, closure, empty, 0.0)
    depths = _depths(points, empty) - _DENT
    return Piece(seen, closure, empty[depths > 0], float(depths.clip(0).sum()))


def _best_cut(piece: Piece, normals: Array) -> list[Piece]:
    points, cuts = np.vstack([piece.seen, piece.closure]), []
    deepest = piece.empty[_depths(points, piece.empty).argmax()]
    for normal in normals:
        seen, closure = piece.seen @ normal, piece.closure @ normal
        # Through the worst dent, or along the foot of a step.
        for level in (deepest @ normal, *np.quantile(piece.empty @ normal, (0.01, 0.99))):
            sides = [(sign * (seen - level) <= _OVERLAP, sign * (closure - level) <= _OVERLAP) for sign in (1, -1)]
            if all(8 <= a.sum() + b.sum() <= len(points) - 8 for a, b in sides):
                cuts.append([_piece(piece.seen[a], piece.closure[b], piece.empty) for a, b in sides])
    return min(cuts, key=lambda halves: sum(half.cost for half in halves), default=[])


def _hull(points: Array) -> ConvexHull:
    centred = points - points.mean(axis=0)
    if np.linalg.eigvalsh(centred.T @ centred)[0] < 1e-8 * len(points):
        points = (points[:, None] + _SPECK).reshape(-1, 3)
    return ConvexHull(points, qhull_options="Qt Q12")
