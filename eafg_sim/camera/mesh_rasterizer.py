"""Draws a textured mesh into a frame, with smooth shading and trilinear filtering. A face shows from both sides."""

import math

import numpy as np
from numpy.typing import NDArray

from eafg_core.jit import compiled, inner
from eafg_core.perception.frame import Intrinsics
from eafg_core.world.transforms import Array, Transform
from eafg_sim.assets.surfaces import Surface
from eafg_sim.camera.images import Images

_NEAR = 1e-4
"""Metres. A corner that is nearer to the camera's plane is not projected."""


def draw_surface(
    surface: Surface, body: int, pose: Transform, lens: Intrinsics, lighting: Array, images: Images
) -> None:
    """`pose` is in the optical frame. `lighting` is the ambient light, the headlight and the vector towards the sun."""
    (height, width), pinhole = images[1].shape, np.array([lens.fx, lens.fy, lens.cx, lens.cy], dtype=np.float64)
    sides = np.array(
        [(lens.fx, 0, lens.cx), (-lens.fx, 0, width - lens.cx), (0, lens.fy, lens.cy), (0, -lens.fy, height - lens.cy)]
    )
    if (sides @ pose[:3, 3] < -surface.reach * np.linalg.norm(sides, axis=1)).any():
        return
    turn = np.ascontiguousarray(pose[:3, :3])
    points, (texels, levels) = surface.vertices @ turn.T + pose[:3, 3], surface.mipmaps
    faces, normals, densities = surface.faces, surface.normals, surface.texel_densities
    _draw(
        points,
        faces,
        normals,
        surface.uv,
        surface.tints,
        densities,
        texels,
        levels,
        turn,
        pinhole,
        lighting,
        body,
        *images,
    )


@compiled
def _draw(
    points: Array,
    faces: NDArray[np.int64],
    normals: Array,
    uv: Array,
    tints: Array,
    densities: Array,
    texels: NDArray[np.uint8],
    levels: NDArray[np.int64],
    turn: Array,
    lens: Array,
    lighting: Array,
    body: int,
    colour: NDArray[np.uint8],
    depth: NDArray[np.float32],
    owners: NDArray[np.int32],
) -> None:
    """`points` are in the optical frame, and `turn` takes the normals there."""
    height, width = depth.shape
    us, vs = points[:, 0] / points[:, 2] * lens[0] + lens[2], points[:, 1] / points[:, 2] * lens[1] + lens[3]
    edges, normal, rgb = np.empty((3, 3)), np.empty(3), np.empty(3)
    for face in range(len(faces)):
        a, b, c = faces[face, 0], faces[face, 1], faces[face, 2]
        if max(points[a, 2], points[b, 2], points[c, 2]) < _NEAR:
            continue
        left, right, top, bottom = 0, width - 1, 0, height - 1
        if min(points[a, 2], points[b, 2], points[c, 2]) >= _NEAR:
            left, right = (
                max(left, math.ceil(min(us[a], us[b], us[c]))),
                min(right, math.floor(max(us[a], us[b], us[c]))),
            )
            top, bottom = (
                max(top, math.ceil(min(vs[a], vs[b], vs[c]))),
                min(bottom, math.floor(max(vs[a], vs[b], vs[c]))),
            )
        # Most of a scan's faces fall between the pixels.
        if left > right or top > bottom:
            continue
        # A ray's product with the plane through the eye and an edge is the weight of the corner opposite.
        for i in range(3):
            p, q = faces[face, (i + 1) % 3], faces[face, (i + 2) % 3]
            for k in range(3):
                m, n = (k + 1) % 3, (k + 2) % 3
                edges[i, k] = points[p, m] * points[q, n] - points[p, n] * points[q, m]
        volume = edges[0, 0] * points[a, 0] + edges[0, 1] * points[a, 1] + edges[0, 2] * points[a, 2]
        if abs(volume) < 1e-18:
            continue
        for row in range(top, bottom + 1):
            y = (row - lens[3]) / lens[1]
            for column in range(left, right + 1):
                x = (column - lens[2]) / lens[0]
                wa = (edges[0, 0] * x + edges[0, 1] * y + edges[0, 2]) / volume
                wb = (edges[1, 0] * x + edges[1, 1] * y + edges[1, 2]) / volume
                wc = (edges[2, 0] * x + edges[2, 1] * y + edges[2, 2]) / volume
                if min(wa, wb, wc) < 0:
                    continue
                z = 1 / (wa + wb + wc)
                if 0 < depth[row, column] <= z:
                    continue
                wa, wb, wc = wa * z, wb * z, wc * z
                for k in range(3):
                    normal[k] = wa * normals[face, 0, k] + wb * normals[face, 1, k] + wc * normals[face, 2, k]
                light, facing = _light(normal, turn, volume < 0, x, y, lighting)
                texels_a_pixel = densities[face] * z / lens[0] / math.sqrt(max(facing, 0.25))
                u, v = wa * uv[a, 0] + wb * uv[b, 0] + wc * uv[c, 0], wa * uv[a, 1] + wb * uv[b, 1] + wc * uv[c, 1]
                _sample(texels, levels, u, v, texels_a_pixel, rgb)
                for k in range(3):
                    tint = wa * tints[face, 0, k] + wb * tints[face, 1, k] + wc * tints[face, 2, k]
                    colour[row, column, k] = int(min(255.0, light * tint * rgb[k]))
                depth[row, column], owners[row, column] = z, body


@inner
def _light(normal: Array, turn: Array, front: bool, x: float, y: float, lighting: Array) -> tuple[float, float]:
    """The light on a point that lies along the ray (x, y, 1), and the cosine of the angle at which it is seen."""
    scale = (1.0 if front else -1.0) / (math.sqrt(normal[0] ** 2 + normal[1] ** 2 + normal[2] ** 2) + 1e-12)
    p = scale * (turn[0, 0] * normal[0] + turn[0, 1] * normal[1] + turn[0, 2] * normal[2])
    q = scale * (turn[1, 0] * normal[0] + turn[1, 1] * normal[1] + turn[1, 2] * normal[2])
    r = scale * (turn[2, 0] * normal[0] + turn[2, 1] * normal[1] + turn[2, 2] * normal[2])
    facing = max(0.0, -(p * x + q * y + r) / math.sqrt(x * x + y * y + 1))
    return lighting[0] + lighting[1] * facing + p * lighting[2] + q * lighting[3] + r * lighting[4], facing


@inner
def _sample(texels: NDArray[np.uint8], levels: NDArray[np.int64], u: float, v: float, span: float, rgb: Array) -> None:
    """Set `rgb` to the texture's mean colour over `span` texels."""
    # Interpolation blurs by half a level of its own.
    level = min(max(math.log2(span + 1e-9) - 0.5, 0.0), len(levels) - 1.0)
    rgb[0] = rgb[1] = rgb[2] = 0.0
    for index in range(int(level), math.ceil(level) + 1):
        start, width, height = levels[index, 0], levels[index, 1], levels[index, 2]
        across, down = u * width - 0.5, (1 - v) * height - 0.5
        for row in range(math.floor(down), math.floor(down) + 2):
            for column in range(math.floor(across), math.floor(across) + 2):
                weight = (1 - abs(level - index)) * (1 - abs(down - row)) * (1 - abs(across - column))
                texel = start + row % height * width + column % width
                for k in range(3):
                    rgb[k] += weight * texels[texel, k]
