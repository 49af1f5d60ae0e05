"""A z-buffer rasterizer of solids and meshes for a pinhole camera. Depth comes from each face's plane: it is exact."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from eafg_core.jit import compiled
from eafg_core.perception.frame import Intrinsics
from eafg_core.world.solids import Colour, Solid, triangles_of
from eafg_core.world.transforms import Array, Transform, invert
from eafg_sim.assets.surfaces import Surface
from eafg_sim.camera.images import Images
from eafg_sim.camera.mesh_rasterizer import draw_surface

_SKY: Colour = (0.9, 0.92, 0.95)
_SUN = np.array([-0.35, -0.5, 0.79])
"""Towards the light."""
_AMBIENT, _SUNLIGHT, _HEADLIGHT = 0.55, 0.2, 0.36
_OUTLINE = 0.7
"""How bright a pixel stays at a sharp edge, and where a body ends."""


class Renderer:
    def __init__(self, bodies: Sequence[Sequence[Solid]], surfaces: Sequence[Sequence[Surface]] = ()) -> None:
        """Both have an entry for each body."""
        self._surfaces = [(index, surface) for index, own in enumerate(surfaces) for surface in own]
        meshes = [(index, solid, triangles_of(solid)) for index, solids in enumerate(bodies) for solid in solids]
        counts = [len(triangles) for _, _, triangles in meshes]
        self._triangles = np.vstack([triangles for _, _, triangles in meshes])
        self._owners = np.repeat([index for index, _, _ in meshes], counts).astype(np.int32)
        self._colours = np.repeat([solid.colour for _, solid, _ in meshes], counts, axis=0).clip(0.0, 1.0)

    def render(
        self, poses: Array, shown: NDArray[np.bool_], camera: Transform, lens: Intrinsics, size: tuple[int, int]
    ) -> Images:
        width, height = size
        xs, ys = (np.arange(width) - lens.cx) / lens.fx, (np.arange(height) - lens.cy) / lens.fy
        nearness, faces = np.zeros((height, width), np.float32), np.full((height, width), -1, np.int32)
        normals = np.zeros((len(self._owners), 3))
        _fill(self._triangles, self._owners, invert(camera) @ poses, shown, xs, ys, nearness, faces, normals)
        colour = np.empty((height, width, 3), np.uint8)
        _shade(faces, nearness, normals, self._owners, self._colours, _SUN @ camera[:3, :3], xs, ys, colour)
        lighting = np.array([_AMBIENT, _HEADLIGHT, *_SUNLIGHT * _SUN @ camera[:3, :3]])
        for body, surface in self._surfaces:
            if shown[body]:
                draw_surface(surface, body, invert(camera) @ poses[body], lens, lighting, (colour, nearness, faces))
        return colour, nearness, faces


@compiled
def _fill(
    triangles: Array,
    owners: NDArray[np.int32],
    poses: Array,
    shown: NDArray[np.bool_],
    xs: Array,
    ys: Array,
    nearness: NDArray[np.float32],
    faces: NDArray[np.int32],
    normals: Array,
) -> None:
    """The z-buffer pass: keep the nearest face at each pixel, and its inverse depth."""
    corners, edges = np.empty((3, 3)), np.empty((3, 3))
    pitch_x, pitch_y = (xs[-1] - xs[0]) / (len(xs) - 1), (ys[-1] - ys[0]) / (len(ys) - 1)
    for face in range(len(triangles)):
        body = owners[face]
        if not shown[body]:
            continue
        for i in range(3):
            x, y, z = triangles[face, i, 0], triangles[face, i, 1], triangles[face, i, 2]
            for k in range(3):
                corners[i, k] = (
                    poses[body, k, 0] * x + poses[body, k, 1] * y + poses[body, k, 2] * z + poses[body, k, 3]
                )
        # A pixel's ray meets the face when it is inside the three planes through the eye and an edge: no clipping.
        for i in range(3):
            for k in range(3):
                j, m, n = (i + 1) % 3, (k + 1) % 3, (k + 2) % 3
                edges[i, k] = corners[i, m] * corners[j, n] - corners[i, n] * corners[j, m]
        volume = edges[1, 0] * corners[0, 0] + edges[1, 1] * corners[0, 1] + edges[1, 2] * corners[0, 2]
        if volume > -1e-14 or max(corners[0, 2], corners[1, 2], corners[2, 2]) <= 0:
            continue
        for k in range(3):
            normals[face, k] = edges[0, k] + edges[1, k] + edges[2, k]
        length = math.sqrt(normals[face, 0] ** 2 + normals[face, 1] ** 2 + normals[face, 2] ** 2)
        for k in range(3):
            normals[face, k] /= length
        distance = volume / length
        top, bottom = ys[0], ys[-1]
        if min(corners[0, 2], corners[1, 2], corners[2, 2]) > 0:
            a, b, c = corners[0, 1] / corners[0, 2], corners[1, 1] / corners[1, 2], corners[2, 1] / corners[2, 2]
            top, bottom = min(max(top, min(a, b, c)), bottom), max(min(bottom, max(a, b, c)), top)
        slope = normals[face, 0] / distance
        for row in range(int((top - ys[0]) / pitch_y), min(int((bottom - ys[0]) / pitch_y) + 2, len(ys))):
            left, right = xs[0], xs[-1]
            for i in range(3):
                rest = edges[i, 1] * ys[row] + edges[i, 2]
                if edges[i, 0] > 0:
                    right = min(right, -rest / edges[i, 0])
                elif edges[i, 0] < 0:
                    left = max(left, -rest / edges[i, 0])
                elif rest > 0:
                    right = -math.inf
            if left > right:
                continue
            offset = (normals[face, 1] * ys[row] + normals[face, 2]) / distance
            for column in range(math.ceil((left - xs[0]) / pitch_x - 1e-7), int((right - xs[0]) / pitch_x + 1e-7) + 1):
                near = np.float32(slope * xs[column] + offset)
                if near > nearness[row, column]:
                    nearness[row, column], faces[row, column] = near, face


@compiled
def _shade(
    faces: NDArray[np.int32],
    nearness: NDArray[np.float32],
    normals: Array,
    owners: NDArray[np.int32],
    colours: Array,
    sun: Array,
    xs: Array,
    ys: Array,
    image: NDArray[np.uint8],
) -> None:
    """Light each pixel. On the way, `faces` becomes the bodies and `nearness` the depth."""
    height, width = faces.shape
    for row in range(height):
        for column in range(width):
            face, near = faces[row, column], nearness[row, column]
            if face < 0:
                for k in range(3):
                    image[row, column, k] = int(255 * _SKY[k])
                continue
            x, y, z = normals[face, 0], normals[face, 1], normals[face, 2]
            facing = -(x * xs[column] + y * ys[row] + z) / math.sqrt(xs[column] ** 2 + ys[row] ** 2 + 1)
            light = _AMBIENT + _SUNLIGHT * (x * sun[0] + y * sun[1] + z * sun[2]) + _HEADLIGHT * facing
            for down, across in ((min(row + 1, height - 1), column), (row, min(column + 1, width - 1))):
                other = faces[down, across]
                if other == face:
                    continue
                ends = other < 0 or owners[other] != owners[face] or abs(nearness[down, across] - near) > 0.04 * near
                if ends or x * normals[other, 0] + y * normals[other, 1] + z * normals[other, 2] < 0.1:
                    light *= _OUTLINE
                    break
            for k in range(3):
                image[row, column, k] = int(min(255.0, 255 * light * colours[face, k]))
            faces[row, column], nearness[row, column] = owners[face], 1 / near
