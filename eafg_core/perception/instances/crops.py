"""An instance's crops: how good a view of it is, and which views are worth naming and keeping."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.frame import Frame
from eafg_core.perception.instances.proposals import Cloud
from eafg_core.perception.segments import Segment
from eafg_core.world.transforms import Array, Transform, apply, invert, wrap
from eafg_core.world.views import View

_MOST_VIEWS = 7
_SAME_SIDE, _SAME_SIDE_NEARBY = math.radians(40), math.radians(25)
_FINE, _CLEAR = 0.0023, 0.15
"""A view with pixels of so few metres, and so little hidden, counts as one more side from the smaller angle on."""
_NEARER, _BARER = 0.8, 0.06
"""A view is clearly better with pixels this much smaller, or with so much less of its outline hidden."""
_IN_FRONT = 0.025
"""Metres. Furniture that is nearer by less is what the object stands on."""
_OUT = 3
"""Pixels. What hides an outline is looked for this far outside it."""
_MARGIN = 0.15


@dataclass(frozen=True, eq=False)
class Crop:
    view: View
    image: NDArray[np.uint8]
    """The view's box with a margin, in RGB."""
    asked: frozenset[str]
    """The phrases that a segmenter was asked about, whether or not it answered."""

    @staticmethod
    def of(frame: Frame, view: View, phrases: Sequence[str]) -> "Crop":
        box = view.box
        margin = 4 + round(_MARGIN * max(box.right - box.left, box.bottom - box.top))
        rows = slice(max(box.top - margin, 0), box.bottom + margin + 1)
        image = frame.colour[rows, max(box.left - margin, 0) : box.right + margin + 1].copy()
        return Crop(view, image, frozenset(phrases))


def mended(frame: Frame, segment: Segment) -> Segment:
    """A segment with the holes filled that the depth has and the picture has not."""
    blank, own = frame.steady.depth[segment.window] == 0, np.pad(segment.mask, 12).astype(np.uint8)
    narrow, wide = (
        cv2.morphologyEx(own, cv2.MORPH_CLOSE, np.ones((side, side), np.uint8))[12:-12, 12:-12] > 0 for side in (3, 21)
    )
    return Segment(segment.box, narrow | (wide & blank), segment.scores)


def view_of(cloud: Cloud, segment: Segment, points: Array, pose: Transform, index: int) -> View:
    """What frame number `index` shows of the object at a pose. The segment is `mended`."""
    frame = cloud.frame
    distance = float(np.median(apply(invert(frame.pose), points)[:, 2]))
    x, y, _ = apply(invert(pose), frame.pose[:3, 3])
    hidden, pixels = _hidden(cloud, segment), int(np.count_nonzero(segment.mask))
    return View(index, segment.box, pixels, hidden, distance / frame.intrinsics.fx, math.atan2(y, x), segment.scores)


def is_worth_naming(view: View, crops: Sequence[Crop], phrases: Sequence[str]) -> bool:
    """Whether a view is clearly better than those kept, or a fair one of another side, or adds scores."""
    views = [crop.view for crop in crops if crop.asked.issuperset(phrases)]
    fair = all(view.pixel_size <= 1.5 * v.pixel_size and view.hidden <= v.hidden + 0.3 for v in views)
    same = _SAME_SIDE_NEARBY if view.pixel_size <= _FINE and view.hidden <= _CLEAR else _SAME_SIDE
    rivals = [v for v in views if not fair or abs(wrap(v.bearing - view.bearing)) <= same]
    return not any(_is_as_good(rival, view) for rival in rivals)


def with_crop(crops: Sequence[Crop], new: Crop) -> tuple[Crop, ...]:
    """The best first, and without those that the new one outdoes from the same side."""

    def is_outdone(crop: Crop) -> bool:
        alike = abs(wrap(crop.view.bearing - new.view.bearing)) <= _SAME_SIDE / 2
        return alike and _is_as_good(new.view, crop.view) and bool(new.view.scores or not crop.view.scores)

    kept = [new, *(crop for crop in crops if not is_outdone(crop))]
    kept.sort(key=lambda crop: crop.view.pixel_size * (1 + 4 * crop.view.hidden))
    return tuple(kept[:_MOST_VIEWS])


def _is_as_good(a: View, b: View) -> bool:
    return b.pixel_size > _NEARER * a.pixel_size and b.hidden > a.hidden - _BARER and b.pixels < 2 * a.pixels


def _hidden(cloud: Cloud, segment: Segment) -> float:
    """The share of the outer outline beyond which there is something nearer, no reading, or the picture's edge."""
    frame, box, pad = cloud.frame, segment.box, 3 * _OUT
    own = np.pad(segment.mask, pad).astype(np.uint8)
    whole = np.zeros_like(own)
    cv2.drawContours(whole, cv2.findContours(own, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], -1, (1,), -1)
    height, width = frame.depth.shape
    rows, columns = np.arange(box.top - pad, box.bottom + pad + 1), np.arange(box.left - pad, box.right + pad + 1)
    window = np.ix_(rows.clip(0, height - 1), columns.clip(0, width - 1))
    outside = ((rows < 0) | (rows >= height))[:, None] | (columns < 0) | (columns >= width)
    depth, read, loose = frame.steady.bridged[window], frame.steady.depth[window], cloud.numbers[window] >= 0

    def grown(image: NDArray[np.uint8], by: int) -> NDArray[np.bool_]:
        return cv2.dilate(image, np.ones((2 * by + 1,) * 2, np.uint8)) > 0

    ring = grown(whole, _OUT) & ~grown(whole, _OUT - 1)
    nearest = cv2.erode(np.where((own > 0) & (read > 0), read, np.float32(99)), np.ones((2 * _OUT + 3,) * 2, np.uint8))
    slack = frame.steady.doubt * depth**2
    nearer = (depth > 0) & (nearest < 99) & (nearest - depth > np.where(loose, 0.0, _IN_FRONT) + slack)
    # An arm that is too near to be measured leaves a wide blank.
    blank = ~grown((depth > 0).view(np.uint8), _OUT - 1)
    return float(np.mean((nearer | outside | blank)[ring]))
