"""Approximate convex decomposition of a mesh, by V-HACD, and the mesh's rotational symmetry. Lengths are in metres."""

import math
from contextlib import suppress
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull, KDTree, QhullError

from eafg_core.disk_cache import cached_arrays
from eafg_core.randomness import keyed
from eafg_core.world.solids import Solid, hull
from eafg_core.world.transforms import Array, apply, upright

_DENT = 0.003
"""A mesh with no deeper dent is convex, and one that moves no farther off itself in a turn is symmetric."""
_SAG = 0.0005
"""How far a convex scan may stick out of the hull that stands for it."""
_FEW_CORNERS = 200
_VHACD = {
    "maxConvexHulls": 32,
    "resolution": 200_000,
    "minimumVolumePercentErrorAllowed": 3.0,
    "maxRecursionDepth": 7,
    "maxNumVerticesPerCH": 32,
    "asyncACD": False,  # threads would make the pieces differ from run to run
}
_DENSE, _SPARSE = 60_000, 2000
"""Numbers of points that are sampled on a surface."""


def convex_pieces(vertices: Array, faces: NDArray[np.int64]) -> tuple[Solid, ...]:
    """Convex solids that together fill a mesh, in its frame. A convex mesh gives its hull."""
    return _pieces(vertices.astype(np.float64).tobytes(), faces.astype(np.int64).tobytes())


def symmetry_of(triangles: Array) -> int:
    """How often a surface repeats in a turn about z: 0 when it is round, else 4, 2 or 1."""
    some = points_on(triangles, _SPARSE)
    for symmetry, turns in ((0, (1.0, 2.0, 4.0)), (4, (math.pi / 2,)), (2, (math.pi,))):
        if _lie_on(triangles, np.vstack([apply(upright(0.0, 0.0, 0.0, turn), some) for turn in turns])):
            return symmetry
    return 1


def points_on(triangles: Array, count: int) -> Array:
    """Points spread evenly over a surface, the same at each call."""
    rng, areas = keyed(0, "surface"), _areas(triangles)
    chosen = triangles[rng.choice(len(areas), count, p=areas / areas.sum())]
    return np.einsum("nc,ncx->nx", rng.dirichlet(np.ones(3), count), chosen)


@lru_cache(maxsize=128)
def _pieces(vertex_bytes: bytes, face_bytes: bytes) -> tuple[Solid, ...]:
    vertices, faces = np.frombuffer(vertex_bytes).reshape(-1, 3), np.frombuffer(face_bytes, np.int64).reshape(-1, 3)
    key = b"".join((repr((_DENT, _SAG, _VHACD)).encode(), vertex_bytes, face_bytes))
    return tuple(map(hull, cached_arrays("convex-pieces", key, lambda: _corners_of_pieces(vertices, faces))))


def _corners_of_pieces(vertices: Array, faces: NDArray[np.int64]) -> list[Array]:
    if _lie_on(vertices[faces], points_on(vertices[ConvexHull(vertices).simplices], _SPARSE)):
        return [_main_corners(vertices)]
    import vhacdx  # most scenes have no hollow mesh

    found = vhacdx.compute_vhacd(
        vertices.copy(),
        np.column_stack([np.full(len(faces), 3), faces]).astype(np.uint32).ravel(),
        **_VHACD,
    )
    pieces = []
    for corners, _ in found:
        # A piece of a single sheet of triangles may be flat.
        with suppress(QhullError):
            pieces.append(_main_corners(np.clip(corners, vertices.min(axis=0), vertices.max(axis=0))))
    return pieces or [_main_corners(vertices)]


def _main_corners(points: Array) -> Array:
    """The corners of the points' hull. Of a scan's thousands, only enough to come within `_SAG` of the rest."""
    corners = points[ConvexHull(points).vertices]
    if len(corners) <= _FEW_CORNERS:
        return corners
    kept = np.unique([*corners.argmin(axis=0), *corners.argmax(axis=0), *range(0, len(corners), len(corners) // 8)])
    while True:
        planes = ConvexHull(corners[kept], qhull_options="QJ").equations
        beyond = corners @ planes[:, :3].T + planes[:, 3]
        worst = np.argsort(-beyond.max(axis=0))[: 1 + len(planes) // 8]
        if not len(worst := worst[beyond[:, worst].max(axis=0) > _SAG]):
            return corners[kept]
        kept = np.union1d(kept, beyond[:, worst].argmax(axis=0))


def _lie_on(triangles: Array, points: Array) -> bool:
    """Whether all but stray points are on a surface."""
    spacing = math.sqrt(_areas(triangles).sum() / _DENSE)
    reach = math.hypot(_DENT, 1.5 * spacing)
    gaps = KDTree(points_on(triangles, _DENSE)).query(points, distance_upper_bound=reach)[0]
    return bool(np.isinf(gaps).mean() < 0.005)


def _areas(triangles: Array) -> Array:
    return np.linalg.norm(np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]), axis=1) / 2
