"""Which frames the model is shown: one for each look, and any other in which something shows for the first time."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import cv2
import numpy as np

from eafg_core.executive.options import Options
from eafg_core.perception.annotation import Image, annotate, worth_naming
from eafg_core.perception.fixture_segmentation import with_furniture
from eafg_core.perception.frame import Box, Frame
from eafg_core.reasoning.port import Picture
from eafg_core.world.map import Map

_CROP, _MOST_CROPS = 212, 3
"""Pixels, so that a row of crops is no wider than a frame."""


class _Keyframe(NamedTuple):
    frame: Frame
    boxes: Sequence[Box]
    joints: Mapping[str, float]
    gain: float


class Keyframes:
    def __init__(self, world_map: Map, options: Options) -> None:
        self._map, self._options = world_map, options
        self._pictures: list[Picture] = []
        self._news: list[_Keyframe] = []
        self._best: _Keyframe | None = None
        self._latest: _Keyframe | None = None

    def offer(
        self, frame: Frame, boxes: Sequence[Box], joints: Mapping[str, float], *, news: bool, gain: float
    ) -> None:
        """Consider a frame: whether it shows a new object, and how much space it was the first to show."""
        self._latest = _Keyframe(frame, boxes, joints, gain)
        if news:
            self._news.append(self._latest)
        if self._best is None or gain >= self._best.gain:
            self._best = self._latest

    def file(self, caption: str, *, look: bool) -> None:
        """Keep the frames offered since the last call that had news, or failing that, for a look, the best."""
        kept = self._news or ([self._best] if look and self._best else [])
        self._pictures += [self._picture(caption, shot) for shot in kept]
        self._news, self._best = [], None

    def take(self) -> tuple[Picture, ...]:
        """The pictures kept since the last call, or failing that, the latest frame."""
        pictures, self._pictures = self._pictures, []
        if not pictures and self._latest:
            pictures = [self._picture("now", self._latest)]
        return tuple(pictures if self._options.mosaic else pictures[-1:])

    def _picture(self, caption: str, shot: _Keyframe) -> Picture:
        if not self._options.labels:
            return Picture(caption, shot.frame.colour)
        frame, boxes = shot.frame, list(shot.boxes)
        if frame.labels is None:
            frame, furniture = with_furniture(self._map, frame, shot.joints)
            boxes = [box for box in boxes if all(box.name != other.name for other in furniture)] + furniture
        boxes = worth_naming(self._map, frame, boxes)
        return Picture(caption, annotate(frame, boxes), tuple(sorted({box.name for box in boxes})))


def side_by_side(crops: Sequence[Image]) -> Image:
    """One panel of an object's crops, each scaled to fill a square."""
    panel = np.zeros((_CROP, _CROP * min(len(crops), _MOST_CROPS), 3), np.uint8)
    for index, crop in enumerate(crops[:_MOST_CROPS]):
        height, width = (max(1, side * _CROP // max(crop.shape[:2])) for side in crop.shape[:2])
        scaled = cv2.resize(crop, (width, height), interpolation=cv2.INTER_CUBIC)
        panel[:height, index * _CROP : index * _CROP + width] = scaled
    return panel
