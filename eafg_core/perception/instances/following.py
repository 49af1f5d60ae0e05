"""Tracking: whether each instance is still where it is believed to be, has shifted, or is gone. In metres."""

from collections.abc import Sequence

import numpy as np

from eafg_core.perception.instances.proposals import FEWEST, Cloud, Surroundings
from eafg_core.perception.instances.registration import AGREES, aligned, conflict, seen_through
from eafg_core.perception.instances.track import Track
from eafg_core.perception.pose_estimation.signed_distance import shape_of
from eafg_core.world.state import riders, with_pose

_NEARBY = 0.03
_UNMOVED = 0.005
_BELIED = 0.2
"""With this share of it seen through, a scan begins anew."""
_GONE = 0.25
"""The least share of an instance that must be seen through, where next to none of it shows."""


def follow(
    around: Surroundings, cloud: Cloud, tracks: dict[str, Track], in_view: Sequence[str]
) -> tuple[list[Track], set[str]]:
    """Update `tracks` in place. Gives those that were dropped from it, and the names of those with a stale scan."""
    world, frame, lost, stale = around.world, around.frame, list[Track](), set[str]()
    carried = {world.held.name, *riders(around.world_map, world, world.held.name)} if world.held else set()
    gaps = {name: tracks[name].gaps(cloud.points, _NEARBY) for name in in_view}
    for name in (name for name in in_view if name not in carried):
        others = np.min([np.full(len(cloud.points), np.inf), *(g for n, g in gaps.items() if n != name)], axis=0)
        points = cloud.points[(gaps[name] <= _NEARBY) & (others > np.minimum(gaps[name], _UNMOVED))]
        track, pose = tracks[name], tracks[name].item.pose
        # What the robot has put down is always a little off, and what it has not touched seldom is.
        play = () if track.moved else (_UNMOVED + track.scan.best.error / 2,)
        if conflict(track.scan, pose, frame, points, *play) <= AGREES:
            continue
        before = conflict(track.scan, pose, frame, points)
        if len(points) >= FEWEST:
            fit, after = aligned(track.scan, shape_of(track.shape.solids), pose, frame, points)
            if after <= min(2 * AGREES, 0.6 * before):
                # With the instances that lie in it.
                moved = with_pose(around.world_map, world, name, fit).items
                tracks.update({n: t.at(moved[n].pose) for n, t in tracks.items() if moved[n] is not world.items[n]})
                continue
        through, there = seen_through(track.scan, pose, frame)
        if through >= max(_GONE, 4 * there):
            lost.append(tracks.pop(name))
        elif min(through, before) >= _BELIED:
            stale.add(name)
    return lost, stale
