"""Pixels with no reading because their rays hit nothing in range, as over a counter with no wall behind it."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from eafg_core.perception.depth_filter import Depth
from eafg_core.perception.frame import Frame
from eafg_core.perception.point_cloud import project, rays
from eafg_core.perception.pose_estimation.kernels import cast_rays
from eafg_core.perception.pose_estimation.signed_distance import furniture_of, shape_of
from eafg_core.perception.voxel_grid import Mask
from eafg_core.world.map import Map
from eafg_core.world.robot import RobotDescription
from eafg_core.world.state import WorldState
from eafg_core.world.transforms import Array

_BLOCK = 8
"""Pixels. One ray is cast for each square of this side that has no reading at all."""


@dataclass(frozen=True, eq=False)
class OpenDepth:
    """A frame's depth for free-space carving, with the camera's greatest range where it looks into the open.

    A missing reading counts only in a wide patch of them where nothing known is in the way. A hole where furniture,
    an object or the robot should show is a fault of the sensor, or something too near to be measured.
    """

    world_map: Map
    robot: RobotDescription
    world: WorldState
    frame: Frame

    def around(self, corners: Array) -> Depth:
        """The image. It is only worked out if the convex hull of these world points shows against such a patch."""
        pixels = project(self.frame, corners)
        low, high = (
            np.clip(end[::-1] // _BLOCK, 0, 2**16).astype(int) for end in (pixels[:, :2].min(0), pixels[:, :2].max(0))
        )
        matters = self._open[low[0] : high[0] + 1, low[1] : high[1] + 1].any()
        return self._filled if matters else self.frame.steady.bridged

    @cached_property
    def _blank(self) -> Mask:
        """The squares with no reading."""
        read = cv2.dilate((self.frame.depth > 0).view(np.uint8), np.ones((_BLOCK, _BLOCK), np.uint8))
        return np.asarray(read[_BLOCK // 2 :: _BLOCK, _BLOCK // 2 :: _BLOCK] == 0)

    @cached_property
    def _open(self) -> Mask:
        """Those in which none is to be expected. A frame with no reading at all is a blinded camera's."""
        found, frame, world = np.zeros_like(self._blank), self.frame, self.world
        if self._blank.all() or not self._blank.any():
            return found
        rows, columns = np.nonzero(self._blank)
        beams, eye = rays(frame, (rows + 0.5) * _BLOCK, (columns + 0.5) * _BLOCK), frame.pose[:3, 3].copy()
        links, farthest = self.robot.link_poses(frame.robot), self.robot.spec.camera.range[1]
        bodies = [(furniture_of(self.world_map), np.eye(4))]
        bodies += [(shape_of(j.solids), j.pose(world.joints[name])) for name, j in self.world_map.joints.items()]
        bodies += [(shape_of(item.shape_in(self.world_map).solids), item.pose) for item in world.items.values()]
        bodies += [
            (shape_of(solids), links[n])
            for n, solids in self.robot.solids.items()
            if n not in self.robot.camera_housing
        ]
        for shape, pose in bodies:
            if len(beams) and len(shape.bounds):
                misses = cast_rays(shape, pose, eye, beams) > farthest
                rows, columns, beams = rows[misses], columns[misses], beams[misses]
        found[rows, columns] = True
        return found

    @cached_property
    def _filled(self) -> Depth:
        depth, near = self.frame.steady.bridged, np.ones((5, 5), np.uint8)
        # The squares along an outline have readings in part, and go with the squares beside them.
        beside_open, beside_hole = (cv2.dilate(m.view(np.uint8), near) for m in (self._open, self._blank & ~self._open))
        squares = (beside_open > beside_hole).repeat(_BLOCK, axis=0).repeat(_BLOCK, axis=1)
        missing = np.zeros(depth.shape, dtype=np.bool_)
        missing[: len(squares), : squares.shape[1]] = squares[: len(depth), : depth.shape[1]]
        missing &= (depth == 0) & ~(self.frame.depth > 0)
        return np.where(missing, np.float32(self.robot.spec.camera.range[1]), depth)
