"""Temporal filtering: the mean of a few frames from one pose shows free space nearer to a surface, and finer print."""

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from eafg_core.perception.frame import Frame
from eafg_core.perception.point_cloud import slack_of, space_behind
from eafg_core.world.transforms import Array

FRAMES, MOST_FRAMES = 4, 36
"""In a mean: as a rule, and as a last resort. It lessens the noise by the square root."""
_READ = 0.75
"""The share of the frames in which a pixel must have a reading."""
_STILL = 3e-4
"""Metres and radians by which the camera may have moved."""
_SPREAD = 4.0
"""The slacks by which a pixel's readings may differ. More is the flicker of an edge, whose mean lies on nothing."""
_SHARPENING = 1.2
_CHANGED = 12.0
"""The levels of 255 by which a patch of 5 by 5 pixels differs, in the mean, where something has moved."""


def share_in_reach(frame: Frame, points: Array, frames: int) -> float:
    """Of some points of the world, the share that this frame's noise hides, and a mean of so many may see through."""
    behind, slack = space_behind(frame, points, np.eye(4), sure=False), slack_of(frame, points)
    return float(np.mean((behind > slack / frames**0.5) & (behind <= 2 * slack))) if len(points) else 0.0


def averaged(frames: Sequence[Frame]) -> Frame:
    """The last frame with the mean depth of all, if the camera stood still. What noise is left is measured anew."""
    last = frames[-1]
    if not all(_is_from_the_same_pose(frame, last) for frame in frames):
        return last
    depths = np.array([frame.depth for frame in frames])
    valid = (depths > 0) & np.isfinite(depths)
    depths, count = np.where(valid, depths, np.float32(0)), valid.sum(axis=0)
    mean = depths.sum(axis=0) / np.maximum(count, 1)
    spread = depths.max(axis=0) - np.where(valid, depths, np.inf).min(axis=0)
    steady = (count >= _READ * len(frames)) & (spread <= _SPREAD * last.steady.doubt * mean**2)
    return replace(last, depth=np.where(steady, mean, 0).astype(np.float32))


def with_mean_colour(last: Frame, earlier: Sequence[Frame]) -> Frame:
    """The last frame with each pixel's mean colour over the frames in which neither it nor the camera had moved."""
    own = last.colour.astype(np.float32)
    total, count = np.zeros_like(own), np.ones((*own.shape[:2], 1), np.float32)
    for change in (frame.colour - own for frame in earlier if _is_from_the_same_pose(frame, last)):
        still = np.abs(cv2.blur(change, (5, 5))).max(axis=2, keepdims=True) < _CHANGED
        total += change * still
        count += still
    return replace(last, colour=np.rint(own + total / count).astype(np.uint8))


def sharpened(frame: Frame) -> Frame:
    """By an unsharp mask. It doubles the noise, which only a mean of frames can afford."""
    colour = frame.colour.astype(np.float32)
    colour += _SHARPENING * (colour - cv2.GaussianBlur(colour, (0, 0), 1.0))
    return replace(frame, colour=np.rint(colour.clip(0, 255)).astype(np.uint8))


def _is_from_the_same_pose(a: Frame, b: Frame) -> bool:
    return a.depth.shape == b.depth.shape and bool(np.abs(a.pose - b.pose).max() <= _STILL)
