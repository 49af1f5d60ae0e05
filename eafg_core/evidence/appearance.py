"""What tells objects apart when their names do not: the colour of a kind, and where they stand."""

import colorsys
from collections import Counter
from collections.abc import Sequence

import numpy as np

from eafg_core.world.kinds import Kind
from eafg_core.world.map import Map
from eafg_core.world.solids import GREY, Colour
from eafg_core.world.state import Item, WorldState, region_of

_HUES = ((15, "red"), (42, "orange"), (70, "yellow"), (165, "green"), (195, "teal"), (255, "blue"), (300, "purple"))
"""Degrees at which each colour ends. Pink follows, and then red again."""
_APART = 0.04
"""Metres by which one object must be further to a side than the others."""


def colour_of(kind: Kind) -> str:
    """The word for the colour of most of a kind, or an empty string if it has none or was given none."""
    areas: Counter[str] = Counter()
    for solid in kind.body:
        x, y, z = solid.size
        areas[_word_for(solid.colour) if tuple(solid.colour) != GREY else ""] += round(1e6 * (x * y + y * z + z * x))
    return next((word for word, area in areas.items() if area > 0.6 * areas.total()), "")


def outermost(world_map: Map, world: WorldState, items: Sequence[Item], side: str) -> Item | None:
    """The one furthest `left` or `right` for someone who faces their fixtures, if those all face one way."""
    homes = [region_of(world_map, world, item.name) for item in items]
    rights = [home.pose[:3, 0] for home in homes if home and home.name in world_map.regions]
    if len(items) < 2 or len(rights) < len(items) or any(right @ rights[0] < 0.9 for right in rights):
        return None
    reach = np.array([item.pose[:3, 3] @ rights[0] for item in items]) * (1 if side == "right" else -1)
    second, first = np.argsort(reach)[-2:]
    return items[first] if reach[first] - reach[second] >= _APART else None


def _word_for(colour: Colour) -> str:
    hue, saturation, value = colorsys.rgb_to_hsv(*colour)
    if value < 0.22:
        return "black"
    if saturation < 0.15:
        return "white" if value > 0.85 else "grey"
    word = next((word for end, word in (*_HUES, (340, "pink")) if hue * 360 < end), "red")
    if word == "orange" and (value < 0.7 or saturation < 0.7):
        return "brown"
    return "pink" if word == "red" and saturation < 0.5 else word
