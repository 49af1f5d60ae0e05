"""ArUco detection: OpenCV finds the markers in the colour image, and depth gives their 3D poses."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from eafg_core.perception.frame import Frame
from eafg_core.perception.markers.layout import Bearer, bearers, dictionary_of
from eafg_core.perception.point_cloud import points_at, rays
from eafg_core.world.map import Map
from eafg_core.world.transforms import Array, Transform

_ENLARGED = 1920
"""The width at which an image is read. OpenCV needs several pixels for each cell, and a far marker has two."""
_SHORTEST = 9.0
"""The mean side, in the frame's pixels, of the smallest marker that is tried."""
_LEAST_DEPTH = 0.3
"""The least fraction of a marker's pixels that must have valid depth."""
_SIZE_PLAY = 0.18


@dataclass(frozen=True, eq=False)
class Marker:
    bearer: Bearer
    pose: Transform
    """In the world, with the axes of a `Card`."""
    side: float
    """The measured side, in metres."""
    pixels: float

    def could_be(self, side: float) -> bool:
        """Whether the measured side matches `side`. If not, the marker was misread or printed at another scale."""
        return abs(self.side / side - 1) <= _SIZE_PLAY


def read_markers(world_map: Map, frame: Frame) -> list[Marker]:
    """The detected markers that belong to the map and have depth, the largest in the image first."""
    zoom = max(1, round(_ENLARGED / frame.colour.shape[1]))
    grey = cv2.cvtColor(np.ascontiguousarray(frame.colour), cv2.COLOR_RGB2GRAY)
    grey = cv2.resize(grey, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
    settings = cv2.aruco.DetectorParameters()
    settings.adaptiveThreshWinSizeMin = settings.adaptiveThreshWinSizeMax = 4 * zoom + 1
    settings.adaptiveThreshConstant = 10
    settings.minMarkerPerimeterRate = 4 * _SHORTEST / max(frame.colour.shape[:2])
    settings.polygonalApproxAccuracyRate = 0.05
    settings.minMarkerDistanceRate = 0.02
    settings.perspectiveRemovePixelPerCell, settings.perspectiveRemoveIgnoredMarginPerCell = 8, 0.3
    # A wrong name is worse than none.
    settings.errorCorrectionRate, settings.maxErroneousBitsInBorderRate = 0.0, 0.15
    quads, numbers, _ = cv2.aruco.ArucoDetector(dictionary_of(world_map), settings).detectMarkers(grey)
    known, readings = bearers(world_map), []
    for quad, number in zip(quads, map(int, np.ravel(numbers if quads else ())), strict=True):
        corners = (np.reshape(quad, (4, 2)).astype(np.float64) + 0.5) / zoom - 0.5
        if number in known and (reading := _with_pose(known[number], corners, frame)):
            readings.append(reading)
    return sorted(readings, key=lambda reading: -reading.pixels)


def _with_pose(bearer: Bearer, corners: Array, frame: Frame) -> Marker | None:
    """A marker's pose from a plane fit to its depth. `corners` are pixels, clockwise from its top left."""
    inside = np.zeros(frame.depth.shape, np.uint8)
    cv2.fillConvexPoly(inside, np.rint(corners * 16).astype(np.int32), (1,), shift=4)
    rows, columns = np.nonzero(inside)
    valid = frame.steady.depth[rows, columns] > 0
    if valid.mean() < _LEAST_DEPTH:
        return None
    eye, points = frame.pose[:3, 3], points_at(frame, rows[valid], columns[valid])
    depths = frame.steady.depth[rows[valid], columns[valid]].astype(np.float64)
    # The plane is fitted in one over the depth, where the noise is even: `ray @ plane` is that.
    beams, kept = (points - eye) / depths[:, None], np.ones(len(depths), np.bool_)
    for _ in range(3):
        plane = np.linalg.lstsq(beams[kept], 1 / depths[kept], rcond=None)[0]
        errors = np.abs(beams @ plane - 1 / depths)
        kept = errors <= 3 * np.median(errors) + 1e-6
    outline = rays(frame, corners[:, 1], corners[:, 0])
    if (outline @ plane).min() <= 0:
        return None
    a, b, c, d = eye + outline / (outline @ plane)[:, None]
    right, up, out = (b - a + c - d) / 2, (a - d + b - c) / 2, -plane / np.linalg.norm(plane)
    along = right + np.cross(up, out)
    pose = np.eye(4)
    pose[:3, 0] = along / np.linalg.norm(along)
    pose[:3, 1], pose[:3, 2], pose[:3, 3] = np.cross(out, pose[:3, 0]), out, (a + b + c + d) / 4
    return Marker(bearer, pose, math.sqrt(np.linalg.norm(np.cross(right, up))), float(len(rows)))
