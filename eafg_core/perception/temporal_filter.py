"""Temporal filtering: the mean of a few depth images from one pose shows free space nearer to a surface."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from eafg_core.perception.frame import Frame
from eafg_core.perception.point_cloud import slack_of, space_behind
from eafg_core.world.transforms import Array

FRAMES = 4
GAIN = FRAMES**0.5
"""By how much the mean of that many frames lessens the noise."""
_STILL = 3e-4
"""Metres and radians by which the camera may have moved."""
_SPREAD = 4.0
"""The slacks by which a pixel's readings may differ. More is the flicker of an edge, whose mean lies on nothing."""


def share_in_reach(frame: Frame, points: Array) -> float:
    """Of some points of the world, the share that only this frame's noise keeps from being seen through."""
    behind, slack = space_behind(frame, points, np.eye(4), sure=False), slack_of(frame, points)
    return float(np.mean((behind > slack / GAIN) & (behind <= 2 * slack))) if len(points) else 0.0


def averaged(frames: Sequence[Frame]) -> Frame:
    """The last frame with the mean depth of all, if the camera stood still. What noise is left is measured anew."""
    last = frames[-1]
    if any(frame.depth.shape != last.depth.shape or np.abs(frame.pose - last.pose).max() > _STILL for frame in frames):
        return last
    depths = np.array([frame.depth for frame in frames])
    valid = (depths > 0) & np.isfinite(depths)
    depths, count = np.where(valid, depths, np.float32(0)), valid.sum(axis=0)
    mean = depths.sum(axis=0) / np.maximum(count, 1)
    spread = depths.max(axis=0) - np.where(valid, depths, np.inf).min(axis=0)
    steady = (count >= len(frames) - 1) & (spread <= _SPREAD * last.steady.doubt * mean**2)
    return replace(last, depth=np.where(steady, mean, 0).astype(np.float32))
