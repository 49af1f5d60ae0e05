"""The names for writing a detector of your own: see docs/extending.md."""

from eafg_core.perception.frame import Box, Detection, Detections, Frame, Label
from eafg_core.perception.label_detector import LabelDetector
from eafg_core.ports import Detector

__all__ = ["Box", "Detection", "Detections", "Detector", "Frame", "Label", "LabelDetector"]
