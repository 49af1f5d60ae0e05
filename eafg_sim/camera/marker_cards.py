"""Renders the ArUco cards on a scene's objects and furniture into a frame, with supersampling.

A far marker's cells are two pixels wide, so each pixel takes the mean of what it covers, as a real one does.
"""

import math
from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from eafg_core.jit import compiled
from eafg_core.perception.frame import Intrinsics
from eafg_core.perception.markers.layout import CELLS, MARGIN, Card, bearers, cards_of, cells_of
from eafg_core.world.transforms import Array, Transform, invert
from eafg_sim.bodies import Bodies, Body
from eafg_sim.camera.images import Images
from eafg_sim.scenes.scene_spec import Faults

_INK, _PAPER = 30.0, 245.0
_AMBIENT = 0.65
_SAMPLES = 4
"""Subsamples along each side of a pixel."""


def stuck_cards(bodies: Bodies, faults: Faults) -> list[tuple[int, Card, NDArray[np.bool_]]]:
    """Each card in the scene, with the index of its body and its cells."""
    return [
        (body.index, card, cells_of(bodies.prior, number))
        for number, body in (_numbered(bodies) if faults.markers else {}).items()
        if body.name not in faults.unmarked
        for card in cards_of(bodies.prior, bearers(bodies.prior)[number])
    ]


def draw_cards(
    cards: Iterable[tuple[Card, NDArray[np.bool_], int]], camera: Transform, lens: Intrinsics, images: Images
) -> None:
    """Add cards to `images`. Each is in the world, and comes with its cells and the index of its body."""
    inward, pinhole = invert(camera), np.array([lens.fx, lens.fy, lens.cx, lens.cy], dtype=np.float64)
    seen = [(inward @ card.pose, card.side, cells, body) for card, cells, body in cards]
    for pose, side, cells, body in sorted(seen, key=lambda each: -each[0][2, 3]):
        if pose[2, 3] > side * MARGIN:
            _draw(pose, side, cells, body, pinhole, *images)


def _numbered(bodies: Bodies) -> dict[int, Body]:
    """The body for each marker ID. An object gets the ID of its name, or else the next free one of its kind."""
    known, named = bearers(bodies.prior), {**bodies.fixtures, **bodies.joints, **bodies.objects}
    found = {n: named[b.name] for n, b in known.items() if b.name in named and named[b.name].kind == b.kind}
    for _, body in sorted(bodies.objects.items()):
        left = [number for number, bearer in known.items() if bearer.kind == body.kind and number not in found]
        if left and body not in found.values():
            found[left[0]] = body
    return found


@compiled
def _draw(
    pose: Transform,
    side: float,
    cells: NDArray[np.bool_],
    body: int,
    lens: Array,
    colour: NDArray[np.uint8],
    depth: NDArray[np.float32],
    owners: NDArray[np.int32],
) -> None:
    """`pose` is in the optical frame. A card's back is blank."""
    half, (height, width) = side * MARGIN / 2, depth.shape
    left, top, right, bottom = math.inf, math.inf, -math.inf, -math.inf
    for a, b in ((-half, -half), (-half, half), (half, -half), (half, half)):
        z = pose[2, 3] + a * pose[2, 0] + b * pose[2, 1]
        u = (pose[0, 3] + a * pose[0, 0] + b * pose[0, 1]) / z * lens[0] + lens[2]
        v = (pose[1, 3] + a * pose[1, 0] + b * pose[1, 1]) / z * lens[1] + lens[3]
        left, top, right, bottom = min(left, u), min(top, v), max(right, u), max(bottom, v)
    facing = -(pose[0, 2] * pose[0, 3] + pose[1, 2] * pose[1, 3] + pose[2, 2] * pose[2, 3])
    light = _AMBIENT + (1 - _AMBIENT) * abs(facing) / math.sqrt(pose[0, 3] ** 2 + pose[1, 3] ** 2 + pose[2, 3] ** 2)
    for row in range(max(0, int(top)), min(height, int(bottom) + 2)):
        for column in range(max(0, int(left)), min(width, int(right) + 2)):
            x, y, z = _met(pose, lens, column, row)
            if z <= 0 or 0 < depth[row, column] < z - 0.0005:
                continue
            if max(abs(x), abs(y)) <= half:
                depth[row, column], owners[row, column] = z, body
            shade, share = 0.0, 0.0
            for sample in range(_SAMPLES**2):
                across, down = (sample % _SAMPLES + 0.5) / _SAMPLES - 0.5, (sample // _SAMPLES + 0.5) / _SAMPLES - 0.5
                x, y, _ = _met(pose, lens, column + across, row + down)
                if max(abs(x), abs(y)) <= half:
                    printed = facing > 0 and max(abs(x), abs(y)) < side / 2
                    black = printed and not cells[int((0.5 - y / side) * CELLS), int((0.5 + x / side) * CELLS)]
                    shade, share = shade + (_INK if black else _PAPER) / _SAMPLES**2, share + 1 / _SAMPLES**2
            for k in range(3):
                colour[row, column, k] = round(colour[row, column, k] * (1 - share) + light * shade)


@compiled
def _met(pose: Transform, lens: Array, column: float, row: float) -> tuple[float, float, float]:
    """Where a pixel's ray meets a card's plane: x and y on the card, and the depth."""
    a, b = (column - lens[2]) / lens[0], (row - lens[3]) / lens[1]
    z = (pose[0, 2] * pose[0, 3] + pose[1, 2] * pose[1, 3] + pose[2, 2] * pose[2, 3]) / (
        pose[0, 2] * a + pose[1, 2] * b + pose[2, 2]
    )
    p, q, r = a * z - pose[0, 3], b * z - pose[1, 3], z - pose[2, 3]
    return pose[0, 0] * p + pose[1, 0] * q + pose[2, 0] * r, pose[0, 1] * p + pose[1, 1] * q + pose[2, 1] * r, z
