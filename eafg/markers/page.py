"""The printable page: each marked body's picture, and its fiducial cards with their positions."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
import numpy as np

from eafg.report.images import photo
from eafg_core.perception.frame import Intrinsics
from eafg_core.perception.markers.layout import CELLS, MARGIN, Bearer, Card, bearers, cards_of, cells_of
from eafg_core.world.map import Map
from eafg_core.world.solids import Solid
from eafg_core.world.transforms import Transform, invert, shift, transform
from eafg_sim.camera.marker_cards import draw_cards
from eafg_sim.camera.rasterizer import Renderer

_PICTURE, _FOCAL = 360, 900.0
_SIDES = ("+x", "+x +y", "+y", "-x +y", "-x", "-x -y", "-y", "+x -y")


def page(title: str, world_map: Map, numbers: Sequence[int]) -> str:
    things = [_thing(world_map, number) for number in numbers if cards_of(world_map, bearers(world_map)[number])]
    template = (Path(__file__).parent / "templates" / "markers.html").read_text(encoding="utf-8")
    environment = jinja2.Environment(autoescape=True, trim_blocks=True, lstrip_blocks=True)
    return environment.from_string(template).render(title=title, things=things, cells=CELLS, margin=MARGIN)


def _thing(world_map: Map, number: int) -> dict[str, Any]:
    bearer, cells = bearers(world_map)[number], cells_of(world_map, number)
    solids, pose = _body(world_map, bearer)
    cards = [Card(card.side, pose @ card.pose) for card in cards_of(world_map, bearer)]
    place = _on_object if bearer.kind else _on_furniture
    return {
        "number": number,
        "bearer": bearer,
        "black": np.argwhere(~cells).tolist(),
        "cards": [{"side": 1000 * card.side, "place": place(card)} for card in cards],
        "pictures": [
            _picture(solids, cards, cells, turn) for turn in ((0.6, 0.6 + math.pi) if bearer.kind else (0.3,))
        ],
    }


def _body(world_map: Map, bearer: Bearer) -> tuple[list[Solid], Transform]:
    """The body's solids in the object's or fixture's frame, and the transform from the cards' frame to it."""
    if bearer.kind:
        return list(world_map.kinds[bearer.kind].solids), np.eye(4)
    joint = world_map.joints.get(bearer.name) if bearer.role == "joint" else None
    fixture = world_map.fixtures[joint.fixture if joint else bearer.name]
    moving = [s.at(j.frame) for j in world_map.joints.values() if j.fixture == fixture.name for s in j.solids]
    inward = invert(fixture.pose)
    return [solid.at(inward) for solid in (*fixture.solids, *moving)], inward @ joint.frame if joint else inward


def _on_object(card: Card) -> str:
    (x, y, z), out = _millimetres(card), card.pose[:3, 2]
    if out[2] > 0.5:
        return f"on top, with its middle at x {x}, y {y} mm, and its top edge towards +y"
    side = _SIDES[round(math.atan2(out[1], out[0]) / math.tau * 8) % 8]
    return f"upright on the {side} side, with its middle at x {x}, y {y} and {z} mm up"


def _on_furniture(card: Card) -> str:
    x, _, z = _millimetres(card)
    across = f"{abs(x)} mm {'right' if x > 0 else 'left'} of" if x else "at"
    where = f"upright, with its middle {z} mm above the floor and {across} the middle of the fixture's front"
    return where if card.pose[1, 2] < 0 else "upright on the inside, back to back with the other"


def _millimetres(card: Card) -> list[int]:
    return [round(1000 * length) for length in card.pose[:3, 3]]


def _picture(solids: list[Solid], cards: list[Card], cells: Any, turn: float) -> str:
    corners = np.vstack([solid.vertices for solid in solids])
    middle, span = (corners.min(axis=0) + corners.max(axis=0)) / 2, float(np.linalg.norm(np.ptp(corners, axis=0)))
    camera = transform(middle, (-math.radians(115), 0.0, turn)) @ shift(z=-1.1 * span * _FOCAL / _PICTURE)
    lens = Intrinsics(_FOCAL, _FOCAL, (_PICTURE - 1) / 2, (_PICTURE - 1) / 2)
    images = Renderer([solids]).render(np.eye(4)[None], np.ones(1, np.bool_), camera, lens, (_PICTURE, _PICTURE))
    draw_cards([(card, cells, 0) for card in cards], camera, lens, images)
    return photo(images[0])
