"""What sizes say: how small a need may be, and whether an instance's measured shape could be it or hide it."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import combinations

import numpy as np
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist

from eafg_core.evidence.household import guises_of
from eafg_core.perception.shape_completion import CLUMP
from eafg_core.perception.stencils import THIN
from eafg_core.world.kinds import Kind
from eafg_core.world.views import View

_SLACK, _SHARE = 0.015, 0.1
"""A measured extent may be off by these metres and this share of itself."""
_MOST_HIDDEN = 0.1
_APART = math.radians(40)
"""Between two bearings, so that no long thing is seen end on from both."""
_BOXY = 0.82
"""The share of its extents that a box fills at least. A cylinder fills 0.79."""
_SMALLER = 0.6
"""The share of a least size under which a thing is far smaller."""
_TIMES, _MORE = 4.0, 0.15
"""A thing is far bigger than a least length at so many times that, and so many metres more."""


def is_far_from(shape: Kind, phrase: str) -> bool:
    """Whether a measured shape is far smaller or far bigger than each listed form of the thing."""
    lengths, own = [guise.size[0] for guise in guises_of(phrase)], _extents(shape)[0]
    return bool(lengths) and not _SMALLER * min(lengths) <= own <= max(_TIMES * max(lengths), _MORE + max(lengths))


def is_too_small(shape: Kind, views: Sequence[View], size: Sequence[float]) -> bool:
    """Whether enough of it was seen to tell that it is far under a size. Depth shows only bits of a thin thing."""
    if min(size) < THIN or not any(view.hidden < _MOST_HIDDEN for view in views):
        return False
    return _extents(shape)[0] < _SMALLER * (max(size) if is_seen_whole(views) else sorted(size)[1])


def is_too_low(shape: Kind, views: Sequence[View], size: Sequence[float]) -> bool:
    """Whether it has shown unhidden, and is far lower than a thing of that size is on any side."""
    is_shown = min(size) >= THIN and any(view.hidden < _MOST_HIDDEN for view in views)
    return is_shown and bool(shape.size[2] < _SMALLER * min(size))


def is_seen_whole(views: Sequence[View]) -> bool:
    """Whether it has shown unhidden from two bearings that are not in line."""
    bearings = [view.bearing for view in views if view.hidden < _MOST_HIDDEN]
    return any(abs(math.sin(a - b)) >= math.sin(_APART) for a, b in combinations(bearings, 2))


def could_be(shape: Kind, views: Sequence[View], kind: Kind) -> bool:
    """Whether an instance could be of a kind in some pose, or be a clump with one."""
    if is_too_small(shape, views, kind.size.tolist()):
        return False
    if all(own <= _most(known) for own, known in zip(_extents(shape), _extents(kind), strict=True)):
        return True
    in_pieces = shape.cavity is None and sum(not solid.guessed for solid in shape.body) > 1
    if in_pieces or CLUMP in shape.traits or not views:
        return True
    # Things that pass for one convex body stand flush, so each spans that body in two directions; boxes in one.
    spanned = 1 if _is_boxy(shape) and _is_boxy(kind) else 2
    return any(
        all(abs(a - b) <= _most(b) - b for a, b in zip(own, known, strict=True))
        for own in combinations(sorted(shape.size), spanned)
        for known in combinations(sorted(kind.size), spanned)
    )


def could_hide(shape: Kind, content: Kind) -> bool:
    """Whether there is room for one shape within the other's extents. A long thing may lie across them."""
    return bool((np.sort(shape.size)[:2] > np.sort(content.size)[:2]).all()) and (
        _extents(shape)[0] > _extents(content)[0]
    )


def _is_boxy(shape: Kind) -> bool:
    return bool(ConvexHull(shape.vertices, qhull_options="QJ").volume >= _BOXY * shape.size.prod())


def _most(extent: float) -> float:
    return extent * (1 + _SHARE) + _SLACK


@lru_cache(maxsize=512)
def _extents(shape: Kind) -> tuple[float, float]:
    """The greatest and the least width of what is not guessed. No pose changes these."""
    points = np.vstack([solid.vertices for solid in shape.body if not solid.guessed] or [shape.vertices])
    hull = ConvexHull(points, qhull_options="QJ")
    corners, normals = points[hull.vertices], hull.equations[:: 1 + len(hull.equations) // 1000, :3]
    return float(pdist(corners[:: 1 + len(corners) // 500]).max()), float(np.ptp(corners @ normals.T, axis=0).min())
