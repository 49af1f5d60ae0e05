"""A mesh as a renderer takes it. Lengths are in metres, in the kind's frame."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Array

_CREASE = math.cos(math.radians(40))
"""Faces that meet at a sharper angle are not shaded into each other."""


@dataclass(frozen=True, eq=False)
class Surface:
    """Triangles of one material. A point's colour is the texture's times the tint."""

    vertices: Array
    faces: NDArray[np.int64]
    uv: Array
    """For each vertex: right and up in the texture, from 0 to 1. Beyond that, the texture repeats."""
    texture: NDArray[np.uint8]
    """RGB, with rows from the top."""
    tints: Array
    """For each corner of each face: red, green and blue, from 0 to 1."""

    @cached_property
    def reach(self) -> float:
        return float(np.linalg.norm(self.vertices, axis=1).max())

    @cached_property
    def normals(self) -> Array:
        """For each corner of each face: the mean normal of the faces there, on its own side of any crease."""
        sizes = np.linalg.norm(self._crossed, axis=1, keepdims=True)
        units = self._crossed / np.maximum(sizes, 1e-30)
        # A seam in the texture doubles vertices.
        places = np.unique(self.vertices.round(7) + 0.0, axis=0, return_inverse=True)[1].ravel()[self.faces.ravel()]
        count = len(places)
        at = sparse.csr_array((np.ones(count), (np.arange(count), places)))
        own, other = (at @ at.T).nonzero()
        smooth = np.einsum("nx,nx->n", units[own // 3], units[other // 3]) >= _CREASE
        shared = sparse.csr_array((smooth * 1.0, (own, other // 3)), shape=(count, len(self.faces)))
        sums = shared @ self._crossed
        return np.reshape(sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-30), (-1, 3, 3))

    @cached_property
    def mipmaps(self) -> tuple[NDArray[np.uint8], NDArray[np.int64]]:
        """The texels of the texture and of each half as wide, in one list, and each one's start, width and height."""
        levels = [self.texture]
        while max(shape := levels[-1].shape[:2]) > 1:
            half = (max(1, shape[1] // 2), max(1, shape[0] // 2))
            levels.append(np.asarray(cv2.resize(levels[-1], half, interpolation=cv2.INTER_AREA), np.uint8))
        texels = [level.reshape(-1, 3) for level in levels]
        starts = np.cumsum([0, *map(len, texels[:-1])])
        return np.vstack(texels), np.column_stack([starts, [level.shape[1::-1] for level in levels]])

    @cached_property
    def texel_densities(self) -> Array:
        """For each face: texels a metre."""
        a, b, c = (self.uv[self.faces] * self.texture.shape[1::-1]).transpose(1, 2, 0)
        texels = np.abs((b - a)[0] * (c - a)[1] - (b - a)[1] * (c - a)[0])
        return np.sqrt(texels / np.maximum(np.linalg.norm(self._crossed, axis=1), 1e-30))

    def baked(self) -> tuple[NDArray[np.uint8], Array]:
        """A texture, and `uv` for each corner of each face, for a renderer that knows no tints."""
        if self.texture.size > 3:
            return np.rint(self.texture * self.tints.mean(axis=(0, 1))).astype(np.uint8), self.uv[self.faces]
        # A texel for each face.
        side = math.isqrt(len(self.faces)) + 1
        image = np.resize(self.tints.mean(axis=1) * self.texture[0, 0], (side, side, 3))
        rows, columns = np.divmod(np.arange(len(self.faces)), side)
        uv = np.column_stack([(columns + 0.5) / side, 1 - (rows + 0.5) / side])
        return np.rint(image).astype(np.uint8), np.repeat(uv[:, None], 3, axis=1)

    @cached_property
    def _crossed(self) -> Array:
        """Each face's normal, as long as twice its area."""
        a, b, c = self.vertices[self.faces].transpose(1, 0, 2)
        return np.cross(b - a, c - a)


@dataclass(frozen=True, eq=False)
class Appearance:
    """All that is drawn of a body."""

    solids: tuple[Solid, ...]
    surfaces: tuple[Surface, ...] = ()
