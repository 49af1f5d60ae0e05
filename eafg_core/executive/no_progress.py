"""Why plans kept running and the subgoal still did not hold, from how each of them ended."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from eafg_core.evidence.phrases import state
from eafg_core.executive.state_estimator import StateEstimator
from eafg_core.perception.frame import Frame
from eafg_core.world.literals import Literal
from eafg_core.world.map import Map
from eafg_core.world.state import region_of, regions_named
from eafg_core.world.transforms import Array, apply, invert

RAN, PREPARED = "ran", "prepared"
"""A plan that ran to its end was to achieve the subgoal, or only to get nearer to it."""
_NEARER = 0.03
"""Metres by which a reading must be before a point, to hide it."""


def why_no_progress(
    world_map: Map, estimator: StateEstimator, subgoal: Literal, sought: Sequence[str], endings: Counter[str]
) -> str:
    """`endings` counts the plans by `RAN`, `PREPARED`, or a clause on what cut them short."""
    (ending, count), total = endings.most_common(1)[0], endings.total()
    if ending not in (RAN, PREPARED):
        return f"{ending}, which cut short {count} of {total} plans"
    if subgoal.predicate == "inspected":
        return _of_looks(world_map, estimator, subgoal.args[0], sought, total)
    if ending == PREPARED:
        return f"each of {count} plans only looked or cleared the way, and more was always in it"
    name, world = subgoal.args[0], estimator.world
    if subgoal.predicate in ("on", "in") and name in world.items and (region := region_of(world_map, world, name)):
        return f"{name} was let go there {count} times, and was then seen at {region.name}"
    return f"the motions for it ran to their end {count} times, and still {state(subgoal, true=False)}"


def _of_looks(world_map: Map, estimator: StateEstimator, place: str, sought: Sequence[str], looks: int) -> str:
    world, coverage = estimator.world, estimator.coverage
    left = {
        region: coverage.grids[region.name].centres(region)[coverage.hiding(world_map, world, region.name, sought)]
        for region in regions_named(world_map, world, place)
        if region.name in coverage.grids
    }
    if not (left := {region: points for region, points in left.items() if len(points)}):
        return f"{looks} looks never got {place} into view"
    region = max(left, key=lambda region: len(left[region]))
    x, y = np.median(apply(invert(region.pose), left[region])[:, :2], axis=0) / region.size[:2]
    sides = [word for word, far in (("back", y), ("front", -y), ("right", x), ("left", -x)) if far > 0.2]
    part = f"the {' '.join(sides) or 'middle'} of {region.name}"
    return f"after {looks} looks {_in_the_frame(estimator.frame, left[region]).format(part)}"


def _in_the_frame(frame: Frame | None, points: Array) -> str:
    """What the last frame has where the points should show, with a gap for their name."""
    if frame is None:
        return "{} is still unseen"
    x, y, z = apply(invert(frame.pose), points).T
    lens, (height, width), ahead = frame.intrinsics, frame.depth.shape, np.maximum(z, 1e-6)
    columns, rows = np.round([lens.fx * x / ahead + lens.cx, lens.fy * y / ahead + lens.cy])
    shown = (z > 0) & (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
    depth = frame.depth[rows[shown].astype(int), columns[shown].astype(int)]
    counts = {
        "{} was still out of the picture": np.count_nonzero(~shown),
        "the camera still had no depth reading toward {}": np.count_nonzero(depth == 0),
        "something nearer still hid {}": np.count_nonzero((depth > 0) & (depth < z[shown] - _NEARER)),
        "the depth was still too coarse to show that {} is empty": np.count_nonzero(depth >= z[shown] - _NEARER),
    }
    return max(counts, key=counts.__getitem__)
