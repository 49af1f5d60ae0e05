"""A detector of your own: it finds the sponge by its colour, and reads none of the simulator's labels.

A segmentation network goes in the same place: it gives the masks, and `LabelDetector` fits the poses to the depth.

eafg run "pick up the sponge" --scene examples/sponge.yaml --cookbook examples/cookbook.yaml \
    --detector examples/colour_detector.py:ColourDetector
"""

from dataclasses import replace

import numpy as np

from eafg.detectors import Detections, Frame, Label, LabelDetector
from eafg.world import Map


class ColourDetector:
    def __init__(self, world_map: Map, kind: str = "sponge") -> None:
        self._poses, self._label = LabelDetector(world_map), Label(name=kind, kind=kind)
        colour = np.array(world_map.kinds[kind].solids[0].colour[:3])
        self._hue = colour / np.linalg.norm(colour)

    def detect(self, frame: Frame) -> Detections:
        # Shading changes the length of a pixel's RGB vector, and not its direction.
        pixels = frame.colour.astype(np.float32)
        mask = pixels @ self._hue > 0.995 * np.linalg.norm(pixels, axis=2)
        return self._poses.detect(replace(frame, labels=mask.astype(np.uint16), legend=(self._label,)))
