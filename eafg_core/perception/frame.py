"""An RGB-D frame with its intrinsics and pose, and what a detector finds in it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from eafg_core.perception.depth_filter import FilteredDepth, steadied
from eafg_core.reasoning.port import Exchange
from eafg_core.world.state import Item, RobotState
from eafg_core.world.transforms import Transform
from eafg_core.world.views import Box as Box


@dataclass(frozen=True)
class Intrinsics:
    """A pinhole camera, in pixels. The middle of the first pixel is (0, 0)."""

    fx: float
    fy: float
    cx: float
    cy: float


@dataclass(frozen=True)
class Label:
    """What one value of a label image stands for."""

    name: str
    kind: str = ""
    """The object's kind; empty for a fixture or a joint."""


@dataclass(frozen=True, eq=False)
class Frame:
    colour: NDArray[np.uint8]
    """Rows, columns, RGB."""
    depth: NDArray[np.float32]
    """Metres along the optical axis; 0 where there is no reading."""
    intrinsics: Intrinsics
    pose: Transform
    """The optical frame (z ahead, x right, y down) in the world."""
    robot: RobotState
    labels: NDArray[np.uint16] | None = None
    """Value n stands for `legend[n - 1]`, and 0 for nothing that has a name."""
    legend: tuple[Label, ...] = ()
    """Only what shows in this frame, sorted by name."""
    localized: bool = True
    """False while the robot has yet to measure its pose in the scene, so that `pose` may be centimetres off."""

    def usable(self) -> "Frame":
        """For perception. Misplaced depth would show objects that are not there and hide others, so it is left out."""
        return self if self.localized else replace(self, depth=np.zeros_like(self.depth))

    @cached_property
    def steady(self) -> FilteredDepth:
        """The depth as perception reads it."""
        return steadied(self.depth, self.intrinsics.fx)


@dataclass(frozen=True, eq=False)
class Detection:
    item: Item
    weight: float
    """How well the frame pins the pose down, from 0 to 1."""


@dataclass(frozen=True, eq=False)
class Detections:
    objects: tuple[Detection, ...] = ()
    joints: Mapping[str, float] = field(default_factory=dict)
    """The positions of the joints that showed well enough."""
    boxes: tuple[Box, ...] = ()
    """Of objects, fixtures and joints."""
    exchanges: tuple[Exchange, ...] = ()
    """The detector's calls of a model, for the record."""
