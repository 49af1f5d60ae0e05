"""Connected clusters in a depth image, and a test of convexity that tells whether one may be several objects.

Lengths are in metres. No model is used.
"""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.frame import Frame
from eafg_core.perception.segments import Segment
from eafg_core.world.views import Box

_STEP, _STEEPEST = 0.015, 0.06
"""Between neighbouring pixels of one surface: anywhere, and where it is flat and seen at a grazing angle."""
_CREASE, _CREASE_SPAN = math.radians(35), 0.007
"""A surface that turns towards the camera by this angle, within this length either way, has a crease."""
_DENT = 0.005
"""A chord is outside an object when it passes this far in front of the depth, and the depth's slack."""
_SAMPLES = 96
_ALONG = np.array([0.2, 0.35, 0.5, 0.65, 0.8])
_CONCAVE = 0.02
"""The share of its chords that a convex object may have outside it, through noise and ragged edges."""
_WIDEST, _TALLEST = 0.1, 0.16
"""Across and up the picture. What is larger may be things that stand flush, which depth cannot tell from one."""


def clusters(frame: Frame, mask: NDArray[np.bool_], least_pixels: int = 12) -> list[Segment]:
    """The parts of a mask of the whole frame that hang together in depth, the largest first.

    Pixels with no reading belong to none, but a narrow hole does not part a cluster.
    """
    steady = frame.steady
    mask = mask & (steady.depth > 0)
    if not mask.any():
        return []
    extent = Segment.of(mask)
    own, depth = extent.mask, steady.bridged[extent.window]
    near = cv2.dilate(own.astype(np.uint8), np.ones((7, 7), np.uint8)) > 0
    through = own | (near & (steady.depth[extent.window] == 0) & (depth > 0))
    # Pixels at the even places, and their links between them.
    graph = np.zeros((2 * own.shape[0] - 1, 2 * own.shape[1] - 1), np.uint8)
    graph[::2, ::2] = through
    graph[1::2, ::2] = _linked(depth, through, steady.doubt)
    graph[::2, 1::2] = _linked(depth.T, through.T, steady.doubt).T
    labels = np.where(own, cv2.connectedComponents(graph, connectivity=4)[1][::2, ::2], 0)
    counts = np.bincount(labels[own])
    largest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts >= max(least_pixels, 1))]
    return [part_of(extent.box, labels == label) for label in largest]


def may_be_clump(frame: Frame, cluster: Segment) -> bool:
    """Whether it has a concave crease, a step in depth or a waist, or is large enough for two things side by side."""
    pixels = spread_over(frame, cluster)
    if not len(pixels):
        return False
    distance = float(np.median(frame.steady.depth[pixels[:, 0], pixels[:, 1]]))
    height, width = np.array(cluster.mask.shape) * distance / (frame.intrinsics.fy, frame.intrinsics.fx)
    return bool(width > _WIDEST or height > _TALLEST) or concavity(frame, pixels, pixels) > _CONCAVE


def seams(frame: Frame, window: tuple[slice, slice]) -> NDArray[np.bool_]:
    """Where one object may end and another begin, in a window with a reading: at concave creases and steps in depth."""
    steady = frame.steady
    depth = np.where(steady.bridged[window] > 0, steady.bridged[window], np.nan)
    distance = float(np.nanmedian(depth))
    pixel = distance / frame.intrinsics.fx
    span, found = max(2, round(_CREASE_SPAN / pixel)), np.zeros(depth.shape, np.bool_)
    padded, slack = np.pad(depth, span, constant_values=np.nan), 0.5 * steady.doubt * depth**2

    def moved(down: int, right: int) -> NDArray[np.float32]:
        return padded[span + down :, span + right :][: depth.shape[0], : depth.shape[1]]

    slant = round(span / math.sqrt(2))
    for down, right in ((0, span), (span, 0), (slant, slant), (slant, -slant)):
        before, after = depth - moved(-down, -right), moved(down, right) - depth
        bend = np.arctan(before / (span * pixel)) - np.arctan(after / (span * pixel))
        found |= (bend > _CREASE) & (before - after > 2 * slack)
    for axis in (0, 1):
        own, marks = np.moveaxis(depth, axis, 0), np.moveaxis(found, axis, 0)
        read = np.isfinite(own)
        step = read[1:] & read[:-1] & ~_linked(own, read, steady.doubt, _STEP / 2)
        marks[1:] |= step
        marks[:-1] |= step
    return found


def part_of(box: Box, mask: NDArray[np.bool_]) -> Segment:
    """The segment of a mask that has the rows and columns of a box, and at least one pixel set."""
    inner = Segment.of(mask)
    at = inner.box
    return Segment(Box("", box.left + at.left, box.top + at.top, box.left + at.right, box.top + at.bottom), inner.mask)


def spread_over(frame: Frame, segment: Segment, count: int = _SAMPLES) -> NDArray[np.intp]:
    """Rows of (row, column): about so many pixels with a reading, off the segment's ragged rim if it has an inside."""
    own = segment.mask & (frame.steady.depth[segment.window] > 0)
    inside = cv2.erode(own.astype(np.uint8), np.ones((5, 5), np.uint8), borderValue=(0,)) > 0
    pixels = np.argwhere(inside if 3 * inside.sum() > own.sum() else own) + np.array(
        [segment.box.top, segment.box.left]
    )
    if len(pixels) <= count:
        return pixels
    # Steps of the golden ratio, which never fall in with the length of a row.
    return pixels[(np.arange(count) * 0.6180339887 % 1 * len(pixels)).astype(np.intp)]


def concavity(frame: Frame, starts: NDArray[np.intp], ends: NDArray[np.intp]) -> float:
    """The share of the chords, from each of some pixels' points to each of some others', that cross seen free space.

    No chord of a convex object does, however much of it is hidden.
    """
    if not len(starts) or not len(ends):
        return 0.0
    steady, along = frame.steady, _ALONG[:, None, None]
    first, last = (np.column_stack([each, 1 / steady.depth[each[:, 0], each[:, 1]]]) for each in (starts, ends))
    # One over the depth is linear along the image of a straight line.
    rows, columns, near = ((1 - along) * first[:, None, n] + along * last[None, :, n] for n in range(3))
    behind = steady.depth[np.rint(rows).astype(np.intp), np.rint(columns).astype(np.intp)] - 1 / near
    return float((behind > _DENT + steady.doubt / near**2).any(axis=0).mean())


def _linked(
    depth: NDArray[np.float32], mask: NDArray[np.bool_], doubt: float, step: float = _STEP
) -> NDArray[np.bool_]:
    """Whether each pixel is on one surface with the one below it."""
    steps, slack = np.diff(depth, axis=0), doubt * depth[1:] ** 2
    beside = np.pad(steps, ((1, 1), (0, 0)))
    in_line = np.minimum(np.abs(steps - beside[:-2]), np.abs(steps - beside[2:])) < 0.2 * np.abs(steps)
    return mask[1:] & mask[:-1] & (np.abs(steps) < np.where(in_line, _STEEPEST, step) + slack)
