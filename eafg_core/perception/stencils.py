"""The poses in which a kind could lie hidden, and their stencils: the lattice points that each covers."""

import math
from dataclasses import replace
from functools import lru_cache
from itertools import product
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import ConvexHull
from scipy.spatial.distance import pdist

from eafg_core.jit import compiled
from eafg_core.perception.bit_columns import LAYERS, Columns, inside
from eafg_core.perception.pose_estimation.signed_distance import bulk_of, filling_of
from eafg_core.world.kinds import Kind
from eafg_core.world.map import Region
from eafg_core.world.resting import Rest, centre_of_mass, resting_on, resting_poses
from eafg_core.world.transforms import Array, shift, upright

Runs: TypeAlias = NDArray[np.int16]
"""Narrow, since a big kitchen's stencils have millions of rows."""

THIN = 0.012
"""Metres. Depth cannot tell a thing lower than this from the surface that it lies on."""
FLAT = 0.015
"""Metres. An object that lies on a thing this low may be believed to stand on what is under that."""
ANY_SIDE_UP = "any_side_up"
"""The trait of a shape that stands for any thing of its extents, which a box may rest on each of."""
_BULKY = 0.1
"""Metres. A kind at least this wide is tried at fewer poses."""
_MOST_YAWS = 96
_MOST_LEANING = 6
_SQUEEZE = 0.005
"""Metres by which a thing may be too big, and still be taken to fit."""
_COMPASS = np.array([(math.cos(angle), math.sin(angle)) for angle in np.arange(72) * math.tau / 72])


class Stencils(NamedTuple):
    """One shape at every yaw, and at every offset between columns. Its origin is its centre of mass."""

    rows: Runs
    """(i, j, first layer, last layer) for each run of points in each stencil, the outermost first."""
    starts: Columns
    outlines: Array
    """For each stencil, the footprint's farthest point toward +x, +y, -x, -y and between, from the origin's column."""
    play: float
    """How far a true pose may lie from the nearest that is tried."""


def is_thin(kind: Kind) -> bool:
    return _least_width(kind) < THIN


def is_flat(kind: Kind) -> bool:
    """Whether it could be under an object that seems to lie on nothing. The lattice adds half a layer of doubt."""
    return _least_width(kind) < FLAT + 0.003


def could_fit(kind: Kind, region: Region, headroom: float) -> bool:
    """False only when no turn of the kind fits in a region's walls and under `headroom`."""
    across = region.size[:1] if region.role == "container" else region.size[:2]
    # The faces' normals miss the least width of a few shapes, by a little.
    narrow_enough = 0.95 * _least_width(kind) <= min(*across, headroom) + _SQUEEZE
    return narrow_enough and _length(kind) <= math.hypot(*across, headroom) + _SQUEEZE


def shapes_in(kind: Kind, region: Region, headroom: float) -> tuple[Kind, ...]:
    """The kind with each side down on which it fits in a region, the lowest first. If there is none, it leans."""
    walls = region.size[:2] if region.role not in ("surface", "burner") else (math.inf, math.inf)
    if region.role == "sill" or (region.role == "shelf" and not region.doors):
        # Up to half of a thing may stick out in front, or from a sill onto the shelf behind.
        walls = (walls[0], 2 * walls[1])
    return _shapes_in(kind, walls, region.role == "container", headroom)


@lru_cache(maxsize=2048)
def core_of(shape: Kind, step: tuple[float, float, float]) -> Runs:
    """The rows that a shape covers at any yaw and offset: those of a ball about its centre of mass."""
    centre = centre_of_mass(shape)
    radius = -float(bulk_of(shape).gaps(centre[None], np.inf)[0]) - math.hypot(*step[:2]) / 2
    rows, reach = [], math.floor(radius / min(step[:2]))
    for i, j in product(range(-reach, reach + 1), repeat=2):
        half = math.sqrt(max(0.0, radius**2 - (i * step[0]) ** 2 - (j * step[1]) ** 2))
        first, last = math.ceil((centre[2] - half) / step[2] - 0.5), math.floor((centre[2] + half) / step[2] - 0.5)
        if half and first <= min(last, LAYERS - 1) and shape.size[2] >= THIN:
            rows.append((i, j, first, min(last, LAYERS - 1)))
    return np.array(rows, dtype=np.int16).reshape(-1, 4)


@lru_cache(maxsize=512)
def stencils_of(shape: Kind, step: tuple[float, float, float]) -> Stencils:
    """The shape is shrunk by the play. A thin one's stencils are its footprint, in layer 0."""
    bulky, thin = shape.size[:2].min() >= _BULKY, shape.size[2] < THIN
    offsets = (0.0,) if bulky else (-0.25, 0.25)
    play = 0.007 if bulky else 0.7 * max(step[:2]) / 2
    centring = shift(*-centre_of_mass(shape)[:2])
    footprint = shape.vertices[:, :2] + centring[:2, 3]
    radius = float(np.hypot(*footprint.T).max())
    turn = math.tau / shape.symmetry if shape.symmetry else 0.0
    yaws = np.linspace(0.0, turn, min(max(1, math.ceil(turn * radius / (2 * play))), _MOST_YAWS), endpoint=False)
    reach = math.ceil(radius / min(step[:2]))
    span, rows, outlines = np.arange(-reach, reach + 1), [], []
    spans, shifts = np.add.outer(offsets, span).ravel(), np.array(list(product(offsets, offsets)))[:, None] * step[:2]
    height = shape.size[2] / 4 if thin else step[2]
    # What is narrower than the lattice's spacing is tried as one column.
    needle = np.array([[0, 0, 0, 0 if thin else min(round(shape.size[2] / step[2]), LAYERS) - 1]])
    for yaw in yaws:
        pose = upright(0.0, 0.0, 0.0, yaw)
        turned = footprint @ pose[:2, :2].T
        outline = turned[(turned @ _COMPASS[::3].T).argmax(axis=0)]
        # The lattices of all offsets lie side by side.
        columns = inside(bulk_of(shape), pose @ centring, play, spans * step[0], spans * step[1], height)
        lattices = (np.minimum(columns, 1) if thin else columns).reshape(len(offsets), len(span), len(offsets), -1)
        for a, b in product(range(len(offsets)), repeat=2):
            runs = _runs(np.ascontiguousarray(lattices[a, :, b]))
            rows.append(runs if len(runs) else needle)
        outlines.append(outline - shifts)
    counts, every = list(map(len, rows)), np.concatenate(rows)
    outermost = np.lexsort((-(every[:, 0] ** 2) - every[:, 1] ** 2, np.repeat(np.arange(len(rows)), counts)))
    return Stencils(every.astype(np.int16)[outermost], np.cumsum([0, *counts]), np.concatenate(outlines), play)


@lru_cache(maxsize=1024)
def _shapes_in(kind: Kind, walls: tuple[float, ...], is_round: bool, headroom: float) -> tuple[Kind, ...]:
    def fits(corners: Array) -> bool:
        if np.ptp(corners[:, 2]) > headroom + _SQUEEZE:
            return False
        widths = np.ptp(corners[:, :2] @ _COMPASS.T, axis=0) - _SQUEEZE
        if is_round:
            return bool(widths.max() <= walls[0])
        return bool(((widths <= walls[0]) & (np.roll(widths, len(widths) // 4) <= walls[1])).any())

    if resting := tuple(shape for shape in _resting(kind) if fits(shape.vertices)):
        return resting
    hull = _hull(kind)
    ups = [up for up in _directions() if fits(hull @ _frame_with(up).T)]
    return tuple(_filled(kind, resting_on(kind, up)) for up in ups[:: 1 + len(ups) // _MOST_LEANING])


@lru_cache(maxsize=256)
def _resting(kind: Kind) -> tuple[Kind, ...]:
    """Its stable poses, and a long one's on either end, which a corner or a cup would hold up."""
    rests = list(resting_poses(kind))
    if ANY_SIDE_UP in kind.traits:
        rests = [resting_on(kind, up) for up in dict(zip(kind.size.round(3), np.eye(3), strict=True)).values()]
    elif kind.size.max() > 2 * np.median(kind.size):
        axis = np.eye(3)[kind.size.argmax()]
        rests += [resting_on(kind, up) for up in (axis, -axis) if all(rest.up @ up < 0.9 for rest in rests)]
    return tuple(sorted((_filled(kind, rest) for rest in rests), key=lambda shape: shape.size[2]))


def _filled(kind: Kind, rest: Rest) -> Kind:
    """A ray into a container ends on its inside, which gives it away. So its cavity is as good as solid."""
    filling = tuple(solid.at(rest.offset) for solid in filling_of(kind))
    return replace(rest.kind, solids=(*filling, *rest.kind.solids), cavity=None) if filling else rest.kind


@lru_cache(maxsize=256)
def _hull(kind: Kind) -> Array:
    return kind.vertices[ConvexHull(kind.vertices).vertices]


@lru_cache(maxsize=256)
def _least_width(kind: Kind) -> float:
    normals = ConvexHull(_hull(kind)).equations[:, :3]
    return float(np.ptp(_hull(kind) @ normals[:: 1 + len(normals) // 2000].T, axis=0).min())


@lru_cache(maxsize=256)
def _length(kind: Kind) -> float:
    """The greatest distance between two of its points, or a little less."""
    hull = _hull(kind)
    return float(pdist(hull[:: 1 + len(hull) // 1000]).max())


def _directions(count: int = 600) -> Array:
    """Unit vectors, evenly spread: a Fibonacci sphere."""
    z, angle = np.linspace(-1, 1, count + 2)[1:-1], np.arange(count) * math.pi * (3 - math.sqrt(5))
    return np.column_stack([np.sqrt(1 - z**2) * np.cos(angle), np.sqrt(1 - z**2) * np.sin(angle), z])


def _frame_with(up: Array) -> Array:
    """A rotation that takes a unit vector, not itself vertical, to the vertical."""
    x, y, z = up
    level = math.hypot(x, y)
    return np.array([[x * z / level, y * z / level, -level], [-y / level, x / level, 0.0], [x, y, z]])


@compiled
def _runs(columns: Columns) -> Columns:
    """The rows of a stencil that is centred in a square of columns."""
    reach, count = len(columns) // 2, 0
    rows = np.empty((2 * np.count_nonzero(columns), 4), dtype=np.int64)
    for i in range(len(columns)):
        for j in range(len(columns)):
            bits, layer = columns[i, j], 0
            # Of more than two runs in a column, the upper ones are left out.
            for _ in range(2):
                if bits >> layer:
                    while not bits >> layer & 1:
                        layer += 1
                    rows[count, 0], rows[count, 1], rows[count, 2] = i - reach, j - reach, layer
                    while bits >> layer & 1:
                        layer += 1
                    rows[count, 3] = layer - 1
                    count += 1
    return rows[:count]
